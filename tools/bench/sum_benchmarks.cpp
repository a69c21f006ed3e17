// Exact sums of 2^26 floats. The times include clearing the accumulators and rounding them.
#include "peers.hpp"

#include <lazycl/ops.hpp>

#include <fmt/core.h>

namespace bench {
namespace {

constexpr std::string_view add_to_bins = R"(opencl1.2:
    (global float* bins, global const uint* words, global const float* x, uint mask) {
        atomic_add_exact(bins + (words[get_global_id(0)] & mask), x[get_global_id(0)]);
    })";

Rows exact_sums(Context& context) {
    const lazycl::Runtime lz = context.runtime();
    const std::size_t count = context.size(1 << 26, 1 << 14);
    const lazycl::Blob x = random_floats(lz, 1, count), words = lazycl::random(lz, 2, count);
    const auto values = x.view<float>();
    const auto places = words.view<std::uint32_t>();
    // The values are multiples of 2^-24 below 1, so their sums in double are exact.
    const auto check = [&](const lazycl::Blob& sums) {
        std::vector<double> expected(sums.size());
        for (std::size_t i = 0; i < count; ++i) expected[places[i] & (expected.size() - 1)] += values[i];
        check_bits<float>(sums, [&](std::size_t i) { return static_cast<float>(expected[i]); });
    };

    Rows rows;
    for (const std::size_t bins : {std::size_t{4096}, context.size(1 << 20, 1 << 13)}) {
        const auto add = [&] {
            return lz.call(add_to_bins, {.global = count}, {lazycl::out(bins), words, x, bins - 1});
        };
        check(add());
        rows.push_back({fmt::format("exact sums into {} bins", bins),
                        median_seconds([&] { lz.eval({add()}); }), "PyTorch's index_add_",
                        torch_seconds(context, fmt::format("index_add_{}", bins)), cost_at_most(1.1)});
    }
    check(lazycl::exact_sum(lz, x));
    rows.push_back({"exact_sum, 2^26 floats", median_seconds([&] { lz.eval({lazycl::exact_sum(lz, x)}); }),
                    "op:sum", median_seconds([&] { lz.eval({lazycl::sum(lz, x)}); }), cost_at_most({})});
    return rows;
}

} // namespace

std::vector<Benchmark> sum_benchmarks() { return {{"exact-sums", Benchmark::Devices::gpu, exact_sums}}; }

} // namespace bench
