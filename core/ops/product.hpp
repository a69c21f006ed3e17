// A call of `op:matmul`, as its paths see it.
#pragma once

#include "ops/common.hpp"

namespace lazycl::ops {

/// What a factor is stored as. kernels/factor.cl has the same numbers.
enum class Format : std::uint8_t { reals, halves, bfloats };

/// One of the two matrices, seen as lines of length k: the rows of `a` or the columns of `b`.
struct Factor {
    Step::Parameter parameter;
    std::size_t lines;
    /// A line's elements are neighbours in memory.
    bool along_k;
    Format format = Format::reals;
    /// The elements from one product's matrix to the next; 0 if one serves all.
    std::size_t batch_stride = 0;

    [[nodiscard]] Step::Constant line_stride(std::size_t k) const { return {along_k ? k : 1}; }
    [[nodiscard]] Step::Constant k_stride() const { return {along_k ? 1 : lines}; }
    /// Whether it can be loaded as vectors of four.
    [[nodiscard]] bool is_aligned(std::size_t k) const { return (along_k ? k : lines) % 4 == 0; }
    [[nodiscard]] int format_number() const { return static_cast<int>(format); }
};

struct Product {
    Type type;
    std::size_t k;
    Factor a, b;
    std::size_t batch;

    [[nodiscard]] graph::Guests guests() const { return {graph::Guests::Place::after, type}; }
};

/// The GPU's kernels count lines, steps and groups in `int`; only their addresses are wider.
inline constexpr std::size_t longest_side = std::size_t{1} << 30;

/// A kernel of `text`, which sees kernels/factor.cl too.
graph::KernelSourcePtr product_kernel(Type type, std::string_view text, std::string_view name,
                                      std::string_view options, const DeviceInfo& device);

// Each path gives nothing for a product that doesn't suit it.
std::optional<graph::OpPlan> thin_cpu_product(const Product& product, const DeviceInfo& device);
std::optional<graph::OpPlan> thin_gpu_product(const Product& product, const DeviceInfo& device);
std::optional<graph::OpPlan> tiled_cpu_product(const Product& product, const DeviceInfo& device);
std::optional<graph::OpPlan> tiled_gpu_product(const Product& product, const DeviceInfo& device);

} // namespace lazycl::ops
