// Products that use each element many times, in tiles.
#include "ops/product.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace lazycl::ops {
namespace {

constexpr std::string_view matmul_cpu_source =
#include "matmul_cpu.cl.inc"
    ;
constexpr std::string_view matmul_gpu_source =
#include "matmul_gpu.cl.inc"
    ;

Step multiply_step(graph::KernelSourcePtr kernel, const ForkSize& fork, Step::Operand a, Step::Operand b,
                   const Product& product, std::size_t a_batch, std::size_t b_batch) {
    return {std::move(kernel),
            fork,
            {Step::Result{}, a, b, Step::Constant{product.a.lines}, Step::Constant{product.k},
             Step::Constant{product.b.lines}, Step::Constant{a_batch}, Step::Constant{b_batch}},
            true,
            true,
            {},
            product.guests()};
}

using compiler::Tiling;

std::size_t group_items(const Tiling& tiling) {
    return tiling.m * tiling.n / (tiling.item_m * tiling.item_n);
}

std::size_t local_bytes(const Tiling& tiling) {
    return 2 * tiling.depth * (tiling.m + tiling.n + 8) * size_of(tiling.type);
}

std::size_t tiles_of(const Product& product, const Tiling& tiling) {
    return divide_up(product.a.lines, tiling.m) * divide_up(product.b.lines, tiling.n) * product.batch;
}

/// The tiling with which the busiest compute unit finishes first.
std::optional<Tiling> best_tiling(const Product& product, const DeviceInfo& device) {
    std::optional<Tiling> best;
    double least = std::numeric_limits<double>::infinity();
    const auto tilings = compiler::target_for(device).tuning.tilings;
    for (Tiling tiling : tilings) {
        const std::size_t rounds =
            divide_up(tiles_of(product, tiling), std::max<std::size_t>(device.compute_units, 1));
        if (rounds == 1 && tiling.lone_depth != 0) tiling.depth = tiling.lone_depth;
        if (tiling.type != product.type || !runs_group(device, group_items(tiling), local_bytes(tiling)))
            continue;
        const double time = static_cast<double>(rounds * tiling.m * tiling.n) / tiling.speed;
        if (time < least) {
            least = time;
            best = tiling;
        }
    }
    return best;
}

} // namespace

std::optional<graph::OpPlan> tiled_cpu_product(const Product& product, const DeviceInfo& device) {
    const compiler::Tuning tuning = compiler::target_for(device).tuning;
    const std::size_t panel_m = tuning.panel_rows, panels_m = tuning.panels_m, panels_n = tuning.panels_n;
    const std::size_t panel_n = tuning.panel_bytes / size_of(product.type);
    // With so few results, most of each panel would be padding.
    if (product.a.lines * product.b.lines < 16) return std::nullopt;

    const std::string options = fmt::format(
        "-DPANEL_M={} -DPANEL_N={} -DPANELS_M={} -DPANELS_N={} -DA_FORMAT={} -DB_FORMAT={}", panel_m, panel_n,
        panels_m, panels_n, product.a.format_number(), product.b.format_number());
    const auto kernel = [&](std::string_view name) {
        return product_kernel(product.type, matmul_cpu_source, name, options, device);
    };
    graph::OpPlan plan;
    // Gives the packed matrices, and their `batch_stride`.
    const auto pack = [&](std::string_view name, const Factor& factor, std::size_t width) {
        const std::size_t panels = divide_up(factor.lines, width), elements = panels * width * product.k;
        const std::size_t matrices = factor.batch_stride != 0 ? product.batch : 1;
        const auto packed = temporary(plan, matrices * elements * size_of(product.type));
        plan.steps.push_back({kernel(name),
                              groups(matrices * panels, 1),
                              {packed, factor.parameter, Step::Constant{factor.lines},
                               Step::Constant{product.k}, factor.line_stride(product.k), factor.k_stride()},
                              true,
                              true});
        return std::pair{packed, matrices > 1 ? elements : 0};
    };
    const auto [a, a_batch] = pack("matmul_pack_a", product.a, panel_m);
    const auto [b, b_batch] = pack("matmul_pack_b", product.b, panel_n);
    if (device.max_allocation != 0 && std::ranges::max(plan.temporary_bytes) > device.max_allocation)
        return std::nullopt;
    const std::size_t tiles =
        divide_up(product.a.lines, panel_m * panels_m) * divide_up(product.b.lines, panel_n * panels_n);
    plan.steps.push_back(multiply_step(kernel("matmul_cpu"), groups(tiles * product.batch, 1), a, b, product,
                                       a_batch, b_batch));
    return plan;
}

std::optional<graph::OpPlan> tiled_gpu_product(const Product& product, const DeviceInfo& device) {
    const auto& [type, k, a, b, batch] = product;
    const auto tiling = best_tiling(product, device);
    if (!tiling || std::max({a.lines, k, b.lines, tiles_of(product, *tiling)}) > longest_side)
        return std::nullopt;
    const std::string options = fmt::format(
        "-DTILE_M={} -DTILE_N={} -DDEPTH={} -DITEM_M={} -DITEM_N={} -DA_ALONG_K={:d} -DB_ALONG_K={:d} "
        "-DA_ALIGNED={:d} -DB_ALIGNED={:d} -DUNROLL={} -DA_FORMAT={} -DB_FORMAT={} -DBATCHED={:d}",
        tiling->m, tiling->n, tiling->depth, tiling->item_m, tiling->item_n, a.along_k, b.along_k,
        a.is_aligned(k), b.is_aligned(k), tiling->unroll, a.format_number(), b.format_number(), batch > 1);
    return graph::OpPlan{
        .steps = {multiply_step(product_kernel(type, matmul_gpu_source, "matmul_gpu", options, device),
                                groups(tiles_of(product, *tiling), group_items(*tiling)), a.parameter,
                                b.parameter, product, a.batch_stride, b.batch_stride)}};
}

} // namespace lazycl::ops
