#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace lazycl::ops {
namespace {

constexpr std::string_view matmul_plain_source =
#include "matmul_plain.cl.inc"
    ;
constexpr std::string_view matmul_cpu_source =
#include "matmul_cpu.cl.inc"
    ;
constexpr std::string_view matmul_gpu_source =
#include "matmul_gpu.cl.inc"
    ;

/// One of the two matrices, seen as lines of length k: the rows of `a` or the columns of `b`.
struct Factor {
    Step::Parameter parameter;
    std::size_t lines;
    /// A line's elements are neighbours in memory.
    bool along_k;

    [[nodiscard]] Step::Constant line_stride(std::size_t k) const { return {along_k ? k : 1}; }
    [[nodiscard]] Step::Constant k_stride() const { return {along_k ? 1 : lines}; }
};

struct Product {
    Type type;
    std::size_t k;
    Factor a, b;
};

bool is_set(const graph::OpArgument& flag, std::string_view name) {
    if (flag.number > 1)
        throw ArgumentError(fmt::format("parameter '{}' is 0 or 1, but it is {}.", name, flag.number));
    return flag.number == 1;
}

Product product_of(Arguments arguments) {
    const Product product{real_type(arguments, {"a", "b"}),
                          arguments[3].number,
                          {{0}, arguments[2].number, !is_set(arguments[5], "transpose_a")},
                          {{1}, arguments[4].number, is_set(arguments[6], "transpose_b")}};
    const auto require_size = [&](const Factor& factor, std::string_view name, std::string_view lines) {
        const std::size_t elements = arguments[factor.parameter.index].bytes / size_of(product.type);
        if (elements != saturating_product(factor.lines, product.k))
            throw ArgumentError(fmt::format("parameter '{}' has {} elements, but {} is {} and k is {}.", name,
                                            elements, lines, factor.lines, product.k));
    };
    require_size(product.a, "a", "m");
    require_size(product.b, "b", "n");
    return product;
}

graph::OpResult check_matmul(Arguments arguments) {
    const Product product = product_of(arguments);
    return result_of(product.type, saturating_product(product.a.lines, product.b.lines));
}

graph::OpPlan plain_product(const Product& product) {
    const auto& [type, k, a, b] = product;
    return {.steps = {{real_kernel(type, matmul_plain_source, "matmul_plain"),
                       items(a.lines * b.lines),
                       {Step::Result{}, a.parameter, b.parameter, Step::Constant{k}, Step::Constant{b.lines},
                        a.line_stride(k), a.k_stride(), b.line_stride(k), b.k_stride()}}}};
}

Step multiply_step(graph::KernelSourcePtr kernel, const ForkSize& fork, Step::Operand a, Step::Operand b,
                   const Product& product) {
    return {std::move(kernel),
            fork,
            {Step::Result{}, a, b, Step::Constant{product.a.lines}, Step::Constant{product.k},
             Step::Constant{product.b.lines}}};
}

std::optional<graph::OpPlan> cpu_product(const Product& product, const DeviceInfo& device) {
    const compiler::Tuning tuning = compiler::target_for(device).tuning;
    const std::size_t panel_m = tuning.panel_rows, panels_m = tuning.panels_m, panels_n = tuning.panels_n;
    const std::size_t panel_n = tuning.panel_bytes / size_of(product.type);
    // With so few results, most of each panel would be padding.
    if (product.a.lines * product.b.lines < 16) return std::nullopt;

    const std::string options = fmt::format("-DPANEL_M={} -DPANEL_N={} -DPANELS_M={} -DPANELS_N={}", panel_m,
                                            panel_n, panels_m, panels_n);
    const auto kernel = [&](std::string_view name) {
        return real_kernel(product.type, matmul_cpu_source, name, options, &device);
    };
    graph::OpPlan plan;
    const auto pack = [&](std::string_view name, const Factor& factor, std::size_t width) {
        const std::size_t panels = divide_up(factor.lines, width);
        const auto packed = temporary(plan, panels * width * product.k * size_of(product.type));
        plan.steps.push_back({kernel(name),
                              groups(panels, 1),
                              {packed, factor.parameter, Step::Constant{factor.lines},
                               Step::Constant{product.k}, factor.line_stride(product.k), factor.k_stride()}});
        return packed;
    };
    const auto a = pack("matmul_pack_a", product.a, panel_m);
    const auto b = pack("matmul_pack_b", product.b, panel_n);
    if (device.max_allocation != 0 && std::ranges::max(plan.temporary_bytes) > device.max_allocation)
        return std::nullopt;
    const std::size_t tiles =
        divide_up(product.a.lines, panel_m * panels_m) * divide_up(product.b.lines, panel_n * panels_n);
    plan.steps.push_back(multiply_step(kernel("matmul_cpu"), groups(tiles, 1), a, b, product));
    return plan;
}

using compiler::Tiling;

std::size_t group_items(const Tiling& tiling) {
    return tiling.m * tiling.n / (tiling.item_m * tiling.item_n);
}

std::size_t local_bytes(const Tiling& tiling) {
    return 2 * tiling.depth * (tiling.m + tiling.n + 8) * size_of(tiling.type);
}

std::size_t tiles_of(const Product& product, const Tiling& tiling) {
    return divide_up(product.a.lines, tiling.m) * divide_up(product.b.lines, tiling.n);
}

/// The tiling with which the busiest compute unit finishes first.
const Tiling* best_tiling(const Product& product, const DeviceInfo& device) {
    const Tiling* best = nullptr;
    double least = std::numeric_limits<double>::infinity();
    const auto tilings = compiler::target_for(device).tuning.tilings;
    for (const Tiling& tiling : tilings) {
        if (tiling.type != product.type || !runs_group(device, group_items(tiling), local_bytes(tiling)))
            continue;
        const std::size_t rounds =
            divide_up(tiles_of(product, tiling), std::max<std::size_t>(device.compute_units, 1));
        const double time = static_cast<double>(rounds * tiling.m * tiling.n) / tiling.speed;
        if (time < least) {
            least = time;
            best = &tiling;
        }
    }
    return best;
}

std::optional<graph::OpPlan> gpu_product(const Product& product, const DeviceInfo& device) {
    const auto& [type, k, a, b] = product;
    const Tiling* tiling = best_tiling(product, device);
    // The kernel counts lines and steps in `int`; only its addresses are wider.
    constexpr std::size_t longest_side = std::size_t{1} << 30;
    if (tiling == nullptr || std::max({a.lines, k, b.lines}) > longest_side) return std::nullopt;

    const auto aligned = [&](const Factor& factor) {
        return (factor.along_k ? product.k : factor.lines) % 4 == 0;
    };
    const std::string options = fmt::format(
        "-DTILE_M={} -DTILE_N={} -DDEPTH={} -DITEM_M={} -DITEM_N={} -DA_ALONG_K={:d} -DB_ALONG_K={:d} "
        "-DA_ALIGNED={:d} -DB_ALIGNED={:d} -DUNROLL={}",
        tiling->m, tiling->n, tiling->depth, tiling->item_m, tiling->item_n, a.along_k, b.along_k, aligned(a),
        aligned(b), tiling->unroll);
    return graph::OpPlan{
        .steps = {multiply_step(real_kernel(type, matmul_gpu_source, "matmul_gpu", options, &device),
                                groups(tiles_of(product, *tiling), group_items(*tiling)), a.parameter,
                                b.parameter, product)}};
}

graph::OpPlan expand_matmul(Arguments arguments, const DeviceInfo& device) {
    const Product product = product_of(arguments);
    // Up to here a launch costs more than the arithmetic, and the plain kernel fuses with its neighbours.
    constexpr std::uint64_t few_steps = 1 << 15;
    const bool small = saturating_product(product.a.lines * product.b.lines, product.k) <= few_steps;
    const Path path = small ? Path::plain : path_for(device);
    std::optional<graph::OpPlan> tuned;
    if (path == Path::cpu) tuned = cpu_product(product, device);
    if (path == Path::gpu) tuned = gpu_product(product, device);
    return tuned ? std::move(*tuned) : plain_product(product);
}

} // namespace

std::vector<graph::Op> matmul_ops() {
    return {{"matmul",
             {{"a"},
              {"b"},
              {"m", Kind::shape},
              {"k", Kind::shape},
              {"n", Kind::shape},
              {"transpose_a", Kind::shape, 0},
              {"transpose_b", Kind::shape, 0}},
             check_matmul,
             expand_matmul}};
}

} // namespace lazycl::ops
