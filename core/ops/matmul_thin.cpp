// Products in which one factor has few lines, so that reading the other is most of the work.
#include "ops/product.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::ops {
namespace {

constexpr std::string_view thin_cpu_source =
#include "matmul_thin_cpu.cl.inc"
    ;
constexpr std::string_view thin_gpu_source =
#include "matmul_thin_gpu.cl.inc"
    ;

/// `x` is the factor with fewer lines, which are the "rows". An fma doesn't care which of the two is which.
struct Thin {
    explicit Thin(const Product& whole)
        : product(whole), swapped(whole.b.lines < whole.a.lines), x(swapped ? whole.b : whole.a),
          w(swapped ? whole.a : whole.b) {}

    [[nodiscard]] std::string options(std::size_t rows) const {
        return fmt::format("-DX_FORMAT={} -DW_FORMAT={} -DW_ALONG_K={:d} -DROWS={}", x.format_number(),
                           w.format_number(), w.along_k, rows);
    }

    [[nodiscard]] std::vector<Step::Operand> operands() const {
        using Constant = Step::Constant;
        return {Step::Result{},
                x.parameter,
                w.parameter,
                Constant{x.lines},
                Constant{product.k},
                Constant{w.lines},
                Constant{x.batch_stride},
                Constant{w.batch_stride},
                x.line_stride(product.k),
                x.k_stride(),
                Constant{swapped ? 1 : w.lines},
                Constant{swapped ? x.lines : 1}};
    }

    const Product& product;
    bool swapped;
    const Factor &x, &w;
};

/// How matmul_thin_gpu cuts the work. The depth is for float; double has half of it.
struct Slab {
    std::size_t rows, each, lines, depth;
};

/// With few lines the time is that of one chain, so the groups are narrow and many, and their slabs deep.
/// With many it is that of the memory.
Slab slab_for(std::size_t rows, std::size_t lines_to_a_unit) {
    if (rows == 1)
        return lines_to_a_unit > 64  ? Slab{1, 1, 32, 128}
               : lines_to_a_unit > 8 ? Slab{1, 1, 16, 256}
                                     : Slab{1, 1, 8, 512};
    if (lines_to_a_unit > 16) return {rows <= 4 ? 4U : 8U, 2, 32, 128};
    return {8, 1, 8, 512};
}

} // namespace

std::optional<graph::OpPlan> thin_cpu_product(const Product& product, const DeviceInfo& device) {
    constexpr std::size_t most_rows = 8, lanes = 8, most_width = 2048;
    // A piece of less work than this many elements of `w` isn't worth waking a thread for.
    constexpr std::size_t least_piece = std::size_t{1} << 16;
    const Thin thin{product};
    const std::size_t lines = thin.w.lines;
    if (thin.x.lines > most_rows || lines < lanes) return std::nullopt;

    // Long runs of each row of `w` are read fastest, so the pieces are as few as keep the threads even.
    const std::size_t threads =
        divide_up(std::clamp<std::size_t>(lines * product.k * product.batch / least_piece, 1,
                                          std::max<std::size_t>(device.compute_units, 1)),
                  product.batch);
    const std::size_t pieces = divide_up(lines, most_width * threads) * threads;
    const std::size_t width = divide_up(lines, pieces * 2 * lanes) * 2 * lanes;

    const std::size_t rows = std::bit_ceil(thin.x.lines);
    // Loads of whole cache lines keep more of them on their way. With more rows AVX2 runs out of registers.
    const bool is_wide = rows == 1 && !thin.w.along_k && product.type == Type::f32 && lines >= 2 * lanes;
    const std::string options =
        fmt::format("{} -DLINES={} -DLANES={} -DSWEEP={} -DPAIR={}", thin.options(rows), most_width,
                    is_wide ? 2 * lanes : lanes, rows <= 2 ? 8 : 4, rows <= 4 ? 2 : 1);
    auto operands = thin.operands();
    operands.emplace_back(Step::Constant{width});
    return graph::OpPlan{
        .steps = {{product_kernel(product.type, thin_cpu_source, "matmul_thin_cpu", options, device),
                   groups(divide_up(lines, width) * product.batch, 1),
                   std::move(operands),
                   true,
                   true,
                   {},
                   product.guests()}}};
}

std::optional<graph::OpPlan> thin_gpu_product(const Product& product, const DeviceInfo& device) {
    constexpr std::size_t items = 256;
    const Thin thin{product};
    const std::size_t all_lines = thin.w.lines * product.batch;
    const std::size_t units = std::max<std::size_t>(device.compute_units, 1);
    // Past these the tiles do better, even though some of their rows are padding.
    if (thin.x.lines > (all_lines <= 8 * units ? 16 : 8)) return std::nullopt;

    const Slab slab = slab_for(thin.x.lines, divide_up(all_lines, units));
    const std::size_t depth = slab.depth * sizeof(float) / size_of(product.type);
    const std::size_t count =
        divide_up(thin.x.lines, slab.rows) * divide_up(thin.w.lines, slab.lines) * product.batch;
    if (std::max({thin.w.lines, product.k, count}) > longest_side ||
        !runs_group(device, items, (slab.lines + slab.rows) * (depth + 4) * size_of(product.type)))
        return std::nullopt;
    const std::string options = fmt::format(
        "{} -DW_ALIGNED={:d} -DEACH={} -DLINES={} -DDEPTH={} -DITEMS={} -DRUN={}", thin.options(slab.rows),
        thin.w.is_aligned(product.k), slab.each, slab.lines, depth, items, slab.rows == 1 ? 16 : 8);
    return graph::OpPlan{
        .steps = {{product_kernel(product.type, thin_gpu_source, "matmul_thin_gpu", options, device),
                   groups(count, items),
                   thin.operands(),
                   true,
                   true,
                   {},
                   product.guests()}}};
}

} // namespace lazycl::ops
