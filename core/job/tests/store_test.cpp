#include "support.hpp"

#include <lazycl/store.hpp>

#include <thread>

namespace lazycl::job_tests {
namespace {

struct StoreWorkspace : Workspace {
    struct Run {
        std::vector<float> values;
        std::uint64_t launches = 0;
        ResultStore::Counts counts;
    };

    /// Evaluates through the store on a runtime of its own.
    [[nodiscard]] Run run(const std::function<Blob(const Runtime&)>& make) const {
        const Runtime runtime{{.backend = "reference"}};
        const auto blob = make(runtime);
        const auto counts = store.eval(runtime, {blob});
        return {blob.as<float>().to_vector<float>(), runtime.stats().launches, counts};
    }
    /// Five launches: two chains of two, joined, and one more.
    [[nodiscard]] Run run_chains(float left, float right) const {
        return run([=](const Runtime& runtime) {
            const auto chain = [&](float x) {
                return add(runtime, add(runtime, runtime.wrap(std::vector{x}), 1), 2);
            };
            return add(runtime, concat({chain(left), chain(right)}), 10);
        });
    }

    ResultStore store{folder / "store"};
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(result_store, StoreWorkspace)

BOOST_AUTO_TEST_CASE(only_what_lies_above_a_change_runs_again) {
    const auto first = run_chains(1, 2);
    BOOST_TEST(first.launches == 5U);
    BOOST_TEST(first.counts.stored == 6U);
    const auto second = run_chains(1, 2);
    BOOST_TEST(second.launches == 0U);
    BOOST_TEST(second.counts.found == 1U);
    BOOST_TEST(second.values == (std::vector{14.f, 15.f}));
    const auto changed = run_chains(1, 7);
    BOOST_TEST(changed.launches == 3U);
    BOOST_TEST(changed.values == (std::vector{14.f, 20.f}));
}

BOOST_AUTO_TEST_CASE(an_entry_is_found_by_its_id_with_its_type) {
    const auto blob = add(lz, lz.wrap(std::vector{1.f}), 1);
    const auto id = merkle_ids({blob})[0];
    BOOST_TEST(!store.find(lz, id).has_value());
    store.eval(lz, {blob.as<int>()});
    const auto found = store.find(lz, id).value();
    BOOST_TEST(name_of(found.type()) == "float");
    BOOST_TEST(found.at<float>(0) == 2);
    check_refused<ArgumentError>([&] { (void)store.find(lz, "../x"); }, {"not a Merkle id"});
    check_refused<FileError>([&] { (void)ResultStore{write("file", "")}; }, {"can't make the folder"});
}

BOOST_AUTO_TEST_CASE(a_broken_entry_is_computed_and_written_again) {
    const auto make = [](const Runtime& runtime) { return add(runtime, runtime.wrap(std::vector{1.f}), 1); };
    (void)run(make);
    const auto path = files_under("store").at(0);
    const auto good = base::read_file(path);
    fs::remove(path);
    store.eval(lz, {add(lz, lz.wrap(std::vector{1.f}), 5)});
    std::vector<std::string> broken{"", good.substr(0, good.size() - 1), good + "x",
                                    base::read_file(files_under("store").at(0))};
    for (std::size_t at = 0; at < good.size(); at += 7) broken.emplace_back(good)[at] ^= 4;
    for (const auto& bytes : broken) {
        base::write_file(path, {bytes});
        const auto again = run(make);
        BOOST_TEST(again.launches == 1U);
        BOOST_TEST(again.values == std::vector{2.f});
        BOOST_TEST(base::read_file(path) == good);
    }
}

BOOST_AUTO_TEST_CASE(nothing_above_an_unreproducible_call_is_stored) {
    const auto native = [](const Runtime& runtime) {
        return runtime.call(add_code, {.global = 1, .math = Math::native},
                            {out(1), runtime.wrap(std::vector{1.f}), 1});
    };
    BOOST_TEST(run([&](const Runtime& runtime) { return add(runtime, native(runtime), 1); }).counts.stored ==
               0U);
    BOOST_TEST(run([](const Runtime& runtime) { return add(runtime, tickets(runtime), 1); }).counts.stored ==
               0U);
    BOOST_TEST(files_under("store").empty());
}

BOOST_AUTO_TEST_CASE(an_entry_vouches_for_no_equal_bytes_that_are_not_reproducible) {
    const auto x = lz.wrap(std::vector{1.f});
    store.eval(lz, {lz.call("try:", {x})});
    const auto doubtful = lz.call("try:", {not_reproducible(x)});
    store.eval(lz, {doubtful});
    BOOST_TEST(!doubtful.reproducible());
}

BOOST_AUTO_TEST_CASE(try_still_survives_a_failure_and_skips_the_rest) {
    const auto result = run([](const Runtime& runtime) {
        const auto x = runtime.wrap(std::vector{1.f});
        const auto faulty =
            runtime.call("opencl1.2:(global float* o, global const float* i) { o[(int)i[0] * 9] = 1; }",
                         {.global = 1}, {out(1), x});
        return runtime.call("try:", {faulty, add(runtime, x, 1), add(runtime, x, 2)});
    });
    BOOST_TEST(result.values == std::vector{2.f});
    BOOST_TEST(result.launches <= 2U);
}

BOOST_AUTO_TEST_CASE(code_in_a_blob_sees_an_edited_include) {
    const auto make = [&](const Runtime& runtime) {
        const std::string_view code =
            "opencl1.2:#include \"k.h\"\nkernel void f(global float* o) { o[0] = K; }";
        const auto made = runtime.call(runtime.wrap(std::span{code}),
                                       {.global = 1, .file = (folder / "f.cl").string()}, {out(1)});
        return runtime.call(add_code, {.global = 1}, {out(1), made, 0});
    };
    for (const int k : {1, 2}) {
        write("k.h", "#define K " + std::to_string(k) + "\n");
        BOOST_TEST(run(make).values.at(0) == k);
    }
}

BOOST_AUTO_TEST_CASE(threads_share_a_store) {
    std::array<Run, 4> runs;
    std::vector<std::thread> threads;
    threads.reserve(runs.size());
    for (auto& result : runs) threads.emplace_back([&] { result = run_chains(1, 2); });
    for (auto& thread : threads) thread.join();
    for (const auto& result : runs) BOOST_TEST(result.values == (std::vector{14.f, 15.f}));
    BOOST_TEST(files_under("store").size() == 6U);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::job_tests
