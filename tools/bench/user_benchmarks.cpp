// Kernels as their authors wrote them, beside the vendor's compiler and beside tuned libraries.
#include "peers.hpp"
#include "published.hpp"
#include "recurrent_net.hpp"

#include <lazycl/ops.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

namespace bench {
namespace {

using lazycl::Blob;
using lazycl::Fusion;
using lazycl::Math;

constexpr double kernel_seconds = 0.15;

std::vector<PublishedKernel> chosen_kernels(const Context& context) {
    std::vector<PublishedKernel> chosen;
    for (const PublishedKernel& kernel : published_kernels())
        if (context.kernels.empty() || std::ranges::count(context.kernels, kernel.name) != 0)
            chosen.push_back(kernel);
    return chosen;
}

Extent extent_for(const Context& context) {
    return context.smoke ? Extent::tiny : context.on_gpu() ? Extent::gpu : Extent::cpu;
}

std::vector<Blob> outputs_of(const lazycl::Runtime& lz, const PublishedKernel& kernel, Invocation call,
                             Math math) {
    call.launch.math = math;
    const auto outputs = lz.call_all(fmt::format("opencl1.2:{}", kernel.source), call.launch, call.arguments);
    std::vector<Blob> blobs;
    // A pointer that isn't const is an output even if it is only read. Those are left out.
    for (const auto& entry : outputs.entries)
        if (entry.position == 0 ||
            std::holds_alternative<lazycl::Space>(call.arguments[entry.position].value))
            blobs.push_back(entry.blob);
    lz.eval(blobs);
    return blobs;
}

/// Host copies, so that the calls are gone and an equal one runs again.
std::vector<std::vector<std::uint32_t>> bits_of(const std::vector<Blob>& blobs) {
    std::vector<std::vector<std::uint32_t>> bits;
    bits.reserve(blobs.size());
    for (const Blob& blob : blobs) bits.push_back(blob.as<std::uint32_t>().to_vector<std::uint32_t>());
    return bits;
}

void compare_runs(const PublishedKernel& kernel, const Invocation& call, const lazycl::Runtime& lz,
                  const lazycl::Runtime& other, std::string_view others_name) {
    const auto expected = bits_of(outputs_of(other, kernel, call, Math::strict));
    if (bits_of(outputs_of(lz, kernel, call, Math::strict)) != expected)
        throw std::runtime_error(fmt::format("'{}' has other bits than {}", kernel.name, others_name));
}

Row geometric_mean(std::string work, const Rows& rows, std::optional<double> target) {
    double ours = 0, peer = 0;
    for (const Row& row : rows) {
        ours += std::log(row.ours) / static_cast<double>(rows.size());
        peer += std::log(row.peer.value_or(0)) / static_cast<double>(rows.size());
    }
    return {std::move(work), std::exp(ours), rows[0].peer_name, std::exp(peer), cost_at_most(target)};
}

Rows published(Context& context) {
    const lazycl::Runtime reference{{.backend = "reference"}};
    const auto lz = context.runtime(Fusion::always), untuned = context.runtime(Fusion::never);
    Rows rows;
    for (const PublishedKernel& kernel : chosen_kernels(context)) {
        compare_runs(kernel, kernel.prepare(reference, Extent::tiny), lz, reference, "on reference");
        const Invocation call = kernel.prepare(lz, extent_for(context));
        const auto [ours, peer] =
            in_turns([&] { outputs_of(lz, kernel, call, Math::strict); },
                     [&] { outputs_of(lz, kernel, call, Math::native); }, kernel_seconds);
        rows.push_back({std::string{kernel.name}, ours, "ours, native", peer, cost_at_most(std::nullopt)});
        compare_runs(kernel, call, lz, untuned, "untuned");
    }
    const bool whole = context.kernels.empty();
    const auto target = [&](bool applies, double bound) {
        return whole && applies ? std::optional{bound} : std::nullopt;
    };
    Row worst =
        *std::ranges::max_element(rows, {}, [](const Row& row) { return row.ours / row.peer.value_or(0); });
    worst.work = "published kernels, worst: " + worst.work;
    worst.target = cost_at_most(target(context.on_gpu(), 2.2));
    rows.push_back(geometric_mean("published kernels, geometric mean", rows,
                                  target(true, context.on_gpu() ? 1.05 : 0.6)));
    rows.push_back(worst);
    return rows;
}

Rows bounds_checks(Context& context) {
    const auto lz = context.runtime(Fusion::always);
    Rows rows;
    for (const PublishedKernel& kernel : chosen_kernels(context)) {
        const Invocation checked = kernel.prepare(lz, extent_for(context));
        Invocation unchecked = checked;
        unchecked.launch.bounds = lazycl::Bounds::off;
        if (bits_of(outputs_of(lz, kernel, checked, Math::strict)) !=
            bits_of(outputs_of(lz, kernel, unchecked, Math::strict)))
            throw std::runtime_error(fmt::format("'{}' has other bits with checks off", kernel.name));
        const auto [ours, peer] =
            in_turns([&] { outputs_of(lz, kernel, checked, Math::strict); },
                     [&] { outputs_of(lz, kernel, unchecked, Math::strict); }, kernel_seconds);
        rows.push_back({std::string{kernel.name}, ours, "checks off", peer, cost_at_most(std::nullopt)});
    }
    rows.push_back(geometric_mean("bounds checks, geometric mean", rows,
                                  context.kernels.empty() ? std::optional{1.06} : std::nullopt));
    return rows;
}

Rows first_run(Context& context) {
    const auto lz = context.runtime();
    Rows rows;
    for (const PublishedKernel& kernel : chosen_kernels(context)) {
        Invocation call = kernel.prepare(lz, extent_for(context));
        // The name reaches the driver, so neither its cache nor ours has the kernel.
        call.launch.options = fmt::format("-D{0}={0}_{1:x}", kernel.name, std::random_device{}());
        const auto seconds = [&](Math math) {
            const auto start = std::chrono::steady_clock::now();
            outputs_of(lz, kernel, call, math);
            return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
        };
        rows.push_back({.ours = seconds(Math::strict),
                        .peer_name = "ours, native",
                        .peer = seconds(Math::native),
                        .target = cost_at_most(std::nullopt)});
    }
    return {geometric_mean("published kernels, first run", rows, std::nullopt)};
}

constexpr std::string_view fma_product_code =
    R"(opencl1.2:(global float* out, global const float* a, global const float* b, int k, int n) {
    int i = get_global_id(0), row = i / n, column = i % n;
    float sum = 0;
    for (int j = 0; j < k; j++) sum = fma(a[row * k + j], b[j * n + column], sum);
    out[i] = sum;
})";

constexpr std::string_view rows_code =
    R"(opencl1.2:(global float* out, global const float* a, global const float* x, int n, int unused) {
    int i = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a[i * n + j] * x[j];
    out[i] = sum;
})";

/// Times `code` on a square matrix times one that is `columns` wide, and checks it.
double time_product(const Context& context, std::string_view code, std::size_t n, std::size_t columns) {
    const auto lz = context.runtime(Fusion::always);
    const Blob a = random_floats(lz, 1, n * n), b = random_floats(lz, 2, n * columns);
    const auto call = [&] {
        return lz.call(code, {.global = n * columns}, {lazycl::out(n * columns), a, b, n, columns});
    };
    const double seconds = median_seconds([&] { lz.eval({call()}); });
    const auto left = a.view<float>(), right = b.view<float>();
    check_bits<float>(call(), [&](std::size_t at) {
        float sum = 0;
        for (std::size_t i = 0; i < n; ++i) {
            const float x = left[at / columns * n + i], y = right[i * columns + at % columns];
            sum = code == fma_product_code ? std::fma(x, y, sum) : sum + x * y;
        }
        return sum;
    });
    return seconds;
}

Rows plain_product_on_gpu(Context& context) {
    const auto row = [&](std::string_view name, std::string_view code, std::size_t side,
                         double target) -> Row {
        const std::size_t n = context.size(side, 40);
        return {fmt::format("{}, {}", name, side), time_product(context, code, n, n), "cuBLAS",
                torch_seconds(context, fmt::format("matmul_{}", side)), cost_at_most(target)};
    };
    return {row("plain product", recurrent_net::product_code, 4096, 2.3),
            row("plain product", recurrent_net::product_code, 1000, 2.4),
            row("plain product with fma", fma_product_code, 4096, 1.3)};
}

Rows plain_product_on_cpu(Context& context) {
    const std::size_t n = context.size(1008, 40);
    const auto lz = context.runtime();
    const Blob a = random_floats(lz, 1, n * n), b = random_floats(lz, 2, n * n);
    const double op = median_seconds([&] { lz.eval({lazycl::matmul(lz, a, b, {n, n, n})}); });
    return {{"plain product, 1008", time_product(context, recurrent_net::product_code, n, n), "op:matmul", op,
             cost_at_most(1.5)}};
}

Rows row_an_item(Context& context) {
    return {{"a row an item, 16384", time_product(context, rows_code, context.size(16384, 70), 1), "cuBLAS",
             torch_seconds(context, "matvec_16384"), cost_at_most(1.15)}};
}

} // namespace

std::vector<Benchmark> user_benchmarks() {
    using enum Benchmark::Devices;
    return {{"published", any, published},
            {"bounds", any, bounds_checks},
            {"first-run", any, first_run},
            {"plain-product", gpu, plain_product_on_gpu},
            {"plain-product", cpu, plain_product_on_cpu},
            {"rows", gpu, row_an_item}};
}

} // namespace bench
