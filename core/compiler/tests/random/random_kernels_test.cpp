// Random kernels give the bits of `reference` on the suite's backend. For a long run:
//     LAZYCL_BACKEND=icd random_kernels_test -t random_kernels_match_reference -- FIRST_SEED PROGRAMS
// Each program has eight kernels. One that differs is saved as random_SEED.cl.
#include "generator.hpp"
#include "tests/posing_port.hpp"

#include <lazycl/lazycl.hpp>

#include <boost/test/unit_test.hpp>
#include <fmt/core.h>

#include <cstring>
#include <fstream>

namespace random_kernels {
namespace {

std::size_t element_bytes(unsigned scalar) {
    return scalar == record ? record_bytes : Shape{scalar}.lane_bytes();
}

std::vector<std::vector<std::byte>> run(const lazycl::Runtime& lz, const Program& program,
                                        std::uint64_t seed) {
    std::vector<lazycl::Argument> arguments;
    for (unsigned scalar = 0; scalar <= record; ++scalar)
        arguments.emplace_back(
            lazycl::bytes((program.stores[scalar].size() + 1) * items * element_bytes(scalar)));
    std::mt19937_64 random(seed);
    for (unsigned scalar = 0; scalar <= record; ++scalar) {
        const unsigned kind = scalar == record ? f32 : scalar;
        const std::size_t step = element_bytes(kind);
        std::vector<std::byte> input(scalar == record ? 2 * items * record_bytes : input_count * step);
        for (std::size_t at = 0; at < input.size(); at += step) {
            const std::uint64_t bits = special_value(random, kind);
            std::memcpy(&input[at], &bits, step);
        }
        arguments.emplace_back(lz.wrap(lazycl::Type::bytes, input));
    }
    const auto outputs = lz.call_all("opencl1.2:" + program.source,
                                     {.global = items, .local = group_items, .kernel = "every"}, arguments);
    std::vector<lazycl::Blob> blobs;
    for (const auto& entry : outputs.entries) blobs.push_back(entry.blob.as(lazycl::Type::bytes));
    lz.eval(blobs);
    std::vector<std::vector<std::byte>> bytes;
    bytes.reserve(blobs.size());
    for (const lazycl::Blob& blob : blobs) bytes.push_back(blob.to_vector<std::byte>());
    return bytes;
}

/// Empty if there is none.
std::string first_difference(const lazycl::Runtime& reference, const lazycl::Runtime& device,
                             const Program& program, std::uint64_t seed) try {
    const auto expected = run(reference, program, seed);
    const auto actual = run(device, program, seed);
    for (unsigned scalar = 0; scalar <= record; ++scalar) {
        const std::size_t step = scalar == record ? 1 : element_bytes(scalar);
        for (std::size_t at = 0; at < expected[scalar].size(); at += step) {
            std::uint64_t want = 0;
            std::uint64_t got = 0;
            std::memcpy(&want, &expected[scalar][at], step);
            std::memcpy(&got, &actual[scalar][at], step);
            if (want == got) continue;
            if (scalar == record)
                return fmt::format("byte {} of the structs is {:#x}, not {:#x}", at, got, want);
            return fmt::format("out_{}[{}] is {:#x}, not {:#x}, from {}", scalar_names[scalar], at / step,
                               got, want, program.stores[scalar].at(at / step / items));
        }
    }
    return {};
} catch (const lazycl::Error& error) {
    return error.what();
}

} // namespace

BOOST_AUTO_TEST_CASE(random_kernels_match_reference) {
    const auto& suite = boost::unit_test::framework::master_test_suite();
    // Seeds, and how many kernels to take. The last three once broke PoCL 5.
    std::vector<std::pair<std::uint64_t, unsigned>> programs{{1, 4}, {2, 4}, {508, 2}, {616, 3}, {11422, 2}};
    const bool long_run = suite.argc > 2;
    if (long_run) programs.clear();
    while (long_run && programs.size() < std::stoull(suite.argv[2]))
        programs.emplace_back(std::stoull(suite.argv[1]) + programs.size(), 8);
    const lazycl::Runtime reference{{.backend = "reference"}};
    const lazycl::Runtime devices[] = {lazycl::Runtime{}, lazycl::Runtime{std::make_shared<PosingPort>()}};
    std::size_t equal = 0;
    for (const auto& entry : programs) {
        const std::uint64_t seed = entry.first;
        const unsigned kernels = entry.second;
        const Program program = generate(seed, kernels);
        const std::string difference = first_difference(reference, devices[seed % 2], program, seed);
        BOOST_TEST(difference.empty(), "seed " << seed << ": " << difference);
        if (!difference.empty()) std::ofstream(fmt::format("random_{}.cl", seed)) << program.source;
        equal += difference.empty() ? kernels : 0;
        if (!long_run) continue;
        fmt::print("seed {}: {} kernels equal so far on {}\n", seed, equal, devices[0].device().name);
        std::fflush(stdout);
    }
}

} // namespace random_kernels
