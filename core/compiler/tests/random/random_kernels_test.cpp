// A few random kernels of each family give the bits of `reference` on the suite's backend. main.cpp makes
// long runs.
#include "element_chains.hpp"
#include "generator.hpp"
#include "loop_nests.hpp"
#include "tests/posing_port.hpp"

#include <lazycl/devices.hpp>

#include <boost/test/unit_test.hpp>

namespace random_kernels {

BOOST_AUTO_TEST_CASE(random_kernels_match_reference) {
    const Port port = lazycl::open_backend("");
    for (std::uint64_t seed = 0; seed < 15; ++seed) {
        Program program = generate(seed, 3, abilities_of(port->info()));
        program.as_gpu = seed % 3 == 1 && seed < 10;
        const Verdict verdict = judge(program, [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), verdict.detail << "\n" << to_text(program));
    }
}

// PoCL's own barriers can't be trusted with the form that a GPU gets, but `reference` checks that for races
// too.
BOOST_AUTO_TEST_CASE(a_port_that_knows_only_1_2_runs_the_later_language) {
    const auto port = std::make_shared<PosingPort>(lazycl::open_backend("reference"));
    port->claimed.later_language = false;
    port->before_prepare = [](const lazycl::KernelCode& code) {
        // Our own kernels, which round exact sums, name no version.
        BOOST_REQUIRE_MESSAGE(code.options.find("-cl-std=") == code.options.find("-cl-std=CL1.2"),
                              code.label);
    };
    for (const std::uint64_t seed : {10, 11, 13, 16, 40, 41}) {
        const Program program = generate(seed, 2, abilities_of(port->info()));
        const Verdict verdict = judge(program, [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), verdict.detail << "\n" << to_text(program));
    }
}

BOOST_AUTO_TEST_CASE(planted_overruns_are_met_as_on_reference) {
    const Port port = lazycl::open_backend("");
    unsigned overran = 0;
    for (const std::uint64_t seed : {0, 2, 4, 9}) {
        const Program program = generate(seed, 2, abilities_of(port->info()), true);
        const Verdict verdict = judge(program, [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), verdict.detail << "\n" << to_text(program));
        overran += verdict.overran ? 1 : 0;
    }
    BOOST_TEST(overran > 0U);
}

BOOST_AUTO_TEST_CASE(loop_nests_meet_each_pass_and_match_reference) {
    setenv("LAZYCL_FORCE_PASSES", "1", 1);
    const Port port = lazycl::open_backend("");
    std::map<std::string, unsigned> passes;
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        Program program = generate_loop_nests(seed, 5, abilities_of(port->info()), seed == 2);
        program.as_gpu = port->info().strict;
        const Verdict verdict = judge(program, [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), verdict.detail << "\n" << to_text(program));
        for (const auto& [pass, kernels] : verdict.passes) passes[pass] += kernels;
    }
    unsetenv("LAZYCL_FORCE_PASSES");
    const bool tiles = port->info().strict || port->info().kind == lazycl::DeviceInfo::Kind::gpu;
    for (const char* pass :
         {"forget_groups", "split_ids", "swap_dimensions", tiles ? "stage_loops" : "jam_rows"})
        BOOST_TEST(passes[pass] > 0U, pass);
}

BOOST_AUTO_TEST_CASE(element_chains_fuse_in_each_way_and_match_reference) {
    const Port port = lazycl::open_backend("");
    std::map<std::string, unsigned> passes;
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
        Program program = generate_element_chains(seed, 8, abilities_of(port->info()), seed == 2);
        program.as_gpu = port->info().strict;
        const Verdict verdict = judge(program, [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), verdict.detail << "\n" << to_text(program));
        for (const auto& [pass, kernels] : verdict.passes) passes[pass] += kernels;
    }
    for (const std::string kind : {"any index", "rows", "groups", "checks", "loops"})
        BOOST_TEST(passes["fuse_elements, " + kind] > 0U, kind);
    // Only the ops' kernels for a driver that we know take guests, and `reference` poses as one.
    if (!port->info().strict && port->info().backend != "pocl") return;
    for (const std::string kind : {"after an op", "before an op"})
        BOOST_TEST(passes["fuse_elements, " + kind] > 0U, kind);
}

// These have shown a driver's mistake.
BOOST_AUTO_TEST_CASE(saved_programs_match_reference) {
    const Port port = lazycl::open_backend("");
    for (const auto& file : std::filesystem::directory_iterator(
             std::filesystem::path(std::getenv("LAZYCL_TESTDATA")) / "random")) {
        if (file.path().extension() != ".cl") continue;
        const Verdict verdict = judge(load(file.path()), [&] { return Port{port}; });
        BOOST_TEST((verdict.outcome == Outcome::equal), file.path() << ": " << verdict.detail);
    }
}

} // namespace random_kernels
