// The jobs and the store of release 0.1.0; see testdata/released/README.md.
#include "support.hpp"

#include <lazycl/store.hpp>
#include <lazycl/version.hpp>

#include <fstream>
#include <map>

namespace lazycl::job_tests {
namespace {

struct Released : Workspace {
    struct Facts {
        std::string digest;
        std::string id;
    };

    Released() {
        fs::copy(source / "store", folder / "store", fs::copy_options::recursive);
        std::ifstream list{source / "job/saved.txt"};
        for (std::string name, digest, id; list >> name >> digest >> id;) outputs[name] = {digest, id};
    }

    /// Evaluates a job through the copy of the store, and checks its results.
    ResultStore::Report run(const std::string& name, const ResultStore::Older& older = {}) const {
        const Job job = load_job(lz, source / "job" / name);
        const auto report = store.eval(lz, job.blobs(), {}, older);
        BOOST_REQUIRE(job.outputs.size() == outputs.size());
        for (const auto& output : job.outputs)
            BOOST_TEST((output.name == "int_for_float"
                            ? holds<float>(output.blob, {2})
                            : output.blob.digest() == outputs.at(output.name).digest),
                       output.name);
        return report;
    }

    void check_that_the_entries_stay() const {
        for (const auto& [name, facts] : outputs)
            BOOST_TEST(store.find(lz, facts.id).value().digest() == facts.digest, name);
    }

    fs::path source = testdata() / "released";
    ResultStore store{folder / "store"};
    std::map<std::string, Facts> outputs;
};

/// The store has one more, for `int_for_float`. That one is wrong, and no later id leads to it.
constexpr std::size_t sound_entries = 8;

} // namespace

BOOST_FIXTURE_TEST_SUITE(upgrade, Released)

BOOST_AUTO_TEST_CASE(older_entries_are_reported_and_left_alone) {
    std::vector<std::size_t> told;
    const auto tell = [&](std::size_t count) {
        BOOST_TEST(lz.stats().launches == 0U);
        told.push_back(count);
    };
    const auto first = run("saved.json", {.on_unused = tell});
    BOOST_TEST(first.found == 0U);
    BOOST_TEST(first.older == sound_entries);
    BOOST_TEST(run("written.json", {.on_unused = tell}).stored == 0U);
    BOOST_TEST(told == std::vector{sound_entries});
    check_that_the_entries_stay();
}

BOOST_AUTO_TEST_CASE(trusted_entries_are_taken_over) {
    const auto first = run("written.json", {.trust_strict_version = 1});
    BOOST_TEST(first.taken_over == sound_entries);
    BOOST_TEST(first.older == 0U);
    BOOST_TEST(lz.stats().launches == 1U);
    BOOST_TEST(run("saved.json").found == outputs.size());
    BOOST_TEST(lz.stats().launches == 1U);
    check_that_the_entries_stay();
}

BOOST_AUTO_TEST_CASE(a_broken_entry_is_not_taken_over) {
    for (const auto& path : files_under("store")) fs::resize_file(path, fs::file_size(path) - 1);
    const Job job = load_job(lz, source / "job/saved.json");
    const auto report = store.eval(lz, job.blobs(), {}, {.trust_strict_version = 1});
    BOOST_TEST(report.taken_over == 0U);
    BOOST_TEST(report.stored == sound_entries + 1);
}

BOOST_AUTO_TEST_CASE(only_a_known_version_can_be_trusted) {
    for (const int version : {-1, strict_version() + 1})
        check_refused<ArgumentError>([&] { run("saved.json", {version}); }, {"can't be trusted"});
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::job_tests
