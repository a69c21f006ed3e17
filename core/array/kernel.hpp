// What the hand-written kernels in kernels/ share.
#pragma once

#include "array/expression.hpp"

namespace lazycl::array {

/// In its second and third dimension, some drivers launch no more than this of a kernel that sets its groups.
constexpr std::size_t most_items_across = 65535;

/// A launch of `kernel`, whose source sees the element type as T, and REAL as 1 if that is a real type.
Launch launch_of(std::string_view kernel, DType dtype, const Sizes& global, std::string_view options = {});

/// For a call that stores every element of its outputs, in a way that the analysis can't follow. It spares
/// them being zeroed first.
Blob filled(Blob output);
Outputs filled(Outputs outputs);

/// A blob seen as three axes.
struct Block {
    Blob blob;
    std::array<std::int64_t, 3> sizes;
    std::int64_t offset;
    std::array<std::int64_t, 3> strides;

    /// The elements of `x` in C order, copied only if no strides give them.
    static Block of(const Array& x, const std::array<std::int64_t, 3>& sizes);
    static Block dense(Blob blob, const std::array<std::int64_t, 3>& sizes);
    /// The matrices of `x`, after its leading axes are broadcast to `batch`.
    static Block matrices(const Array& x, Shape batch);

    /// Adds the blob, the offset and the strides.
    void pass(std::vector<Argument>& arguments) const;
    /// Its elements are the whole blob, in C order.
    [[nodiscard]] bool is_whole() const;
};

/// The axes before the last two.
Shape batch_of(const Array& x);
/// A size counted from the end: 1 for the last axis.
inline std::int64_t size_back(const Array& x, std::size_t back) { return x.shape()[x.shape().size() - back]; }

} // namespace lazycl::array
