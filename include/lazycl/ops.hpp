// The built-in ops, on `float` or `double` blobs. Each is lazy, and is also the code `op:NAME`. The order of
// arithmetic depends on the shape alone, so every backend gives the same bits.
#pragma once

#include <lazycl/runtime.hpp>

namespace lazycl {

/// (m x k) times (k x n), all row-major.
struct MatmulShape {
    std::size_t m = 0;
    std::size_t k = 0;
    std::size_t n = 0;
    /// `a` is stored as k x m.
    bool transpose_a = false;
    /// `b` is stored as n x k.
    bool transpose_b = false;
    /// So many products. A factor has a matrix for each, one after another, or one matrix for all.
    std::size_t batch = 1;
    /// A factor of `ushort` holds the bits of bfloat16 numbers.
    bool bfloat16 = false;
};

/// Each element is a chain of `fma` from +0, in rising k. A factor of `half` or bfloat16 is widened exactly.
LAZYCL_API Blob matmul(const Runtime& lz, const Blob& a, const Blob& b, const MatmulShape& shape);

// These cut `x` into `rows` rows of equal length, and give one value a row.

/// Adds neighbours, then neighbouring sums, and so on. An empty row gives +0.
LAZYCL_API Blob sum(const Runtime& lz, const Blob& x, std::size_t rows = 1);
/// The `sum` of the rounded products.
LAZYCL_API Blob dot(const Runtime& lz, const Blob& x, const Blob& y, std::size_t rows = 1);
/// `min` and `max` skip NaN and put -0 below +0. A row with no number gives NaN.
LAZYCL_API Blob min(const Runtime& lz, const Blob& x, std::size_t rows = 1);
LAZYCL_API Blob max(const Runtime& lz, const Blob& x, std::size_t rows = 1);
/// Where in its row the first greatest number stands, as `std::int64_t`; -1 for a row with no number.
LAZYCL_API Blob argmax(const Runtime& lz, const Blob& x, std::size_t rows = 1);

// These two add exactly and round once, so no order of the terms shows.

/// One value for each of `rows` rows. An empty row gives +0.
LAZYCL_API Blob exact_sum(const Runtime& lz, const Blob& x, std::size_t rows = 1);
/// `x` after `x[indices[i]] += values[i]` for every i. With a `width`, each index names a row of that many
/// elements, and has as many values. An index outside `x` makes the evaluation throw KernelFault.
LAZYCL_API Blob scatter_add(const Runtime& lz, const Blob& x, const Blob& indices, const Blob& values,
                            std::size_t width = 1);

// Element-wise and correctly rounded.

LAZYCL_API Blob exp(const Runtime& lz, const Blob& x);
LAZYCL_API Blob sigmoid(const Runtime& lz, const Blob& x);
LAZYCL_API Blob tanh(const Runtime& lz, const Blob& x);
LAZYCL_API Blob sigmoid_derivative(const Runtime& lz, const Blob& x);
LAZYCL_API Blob tanh_derivative(const Runtime& lz, const Blob& x);

// For one seed, a shorter result is the start of a longer one.

/// Philox 4x32-10 words, as `std::uint32_t`.
LAZYCL_API Blob random(const Runtime& lz, std::uint64_t seed, std::size_t count);
/// In [0, 1). `type` is `Type::f32` or `Type::f64`.
LAZYCL_API Blob uniform(const Runtime& lz, std::uint64_t seed, std::size_t count, Type type = Type::f32);
/// With mean 0 and variance 1.
LAZYCL_API Blob normal(const Runtime& lz, std::uint64_t seed, std::size_t count, Type type = Type::f32);

} // namespace lazycl
