// Strict results keep the bits that release 0.1.0 gave. testdata/released/README.md says how they were taken.
#include <lazycl/job.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <fstream>
#include <map>

namespace lazycl::test {
namespace {

/// Runs the job NAME.json, and compares each output with the digest that NAME.txt gives for it.
void check_released_digests(const std::string& name) {
    const auto stem = std::filesystem::path{std::getenv("LAZYCL_TESTDATA")} / "released" / name;
    std::map<std::string, std::string> digests;
    std::ifstream list{stem.string() + ".txt"};
    for (std::string output, digest; list >> output >> digest;) digests[output] = digest;

    const Runtime lz;
    const Job job = load_job(lz, stem.string() + ".json");
    BOOST_REQUIRE_EQUAL(job.outputs.size(), digests.size());
    lz.eval(job.blobs());
    for (const auto& output : job.outputs)
        BOOST_CHECK_MESSAGE(output.blob.digest() == digests.at(output.name),
                            output.name << " has other bits");
}

} // namespace

BOOST_AUTO_TEST_CASE(math_functions_keep_the_released_bits) { check_released_digests("digests/math"); }
BOOST_AUTO_TEST_CASE(ops_keep_the_released_bits) { check_released_digests("digests/ops"); }

} // namespace lazycl::test
