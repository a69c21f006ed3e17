// Arrays with shapes, on top of blobs and calls. Everything is checked at once and computed when read.
// docs/arrays.md states each order of arithmetic.
#pragma once

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>
#include <lazycl/varying.hpp>

namespace lazycl::array {

/// A `boolean` is stored as a `uchar` that is 0 or 1.
enum class DType : std::uint8_t { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };
using Shape = std::vector<std::int64_t>;

constexpr std::size_t most_axes = 64;

/// An index or an axis is outside its range.
class LAZYCL_API IndexError : public ArgumentError {
public:
    using ArgumentError::ArgumentError;
};

/// An operation doesn't take that element type.
class LAZYCL_API DTypeError : public ArgumentError {
public:
    using ArgumentError::ArgumentError;
};

/// NumPy's name, as in "float32".
LAZYCL_API std::string_view name_of(DType dtype);
/// The type in which the two meet. Throws DTypeError for `u64` with a signed integer.
LAZYCL_API DType result_type(DType a, DType b);

/// A number that takes the type of the arrays that it meets, if they are of its kind or a wider one.
struct Scalar {
    template <std::integral T>
    Scalar(T number) : number(number), alone(std::is_same_v<T, bool> ? DType::boolean : DType::i64) {}
    Scalar(double number) : number(number), alone(DType::f64) {}
    template <class T>
    Scalar(const Varying<T>& varying) : number(varying.number), alone(Scalar{T{}}.alone) {}

    VaryingNumber number;
    /// Its type where no array decides.
    DType alone;
};

/// A cheap, thread-safe handle to an immutable array: a view of a blob, or an expression of such views.
class LAZYCL_API Array {
public:
    /// The blob's elements in C order. One size may be -1, as for `reshape`.
    Array(const Runtime& lz, const Blob& blob, const Shape& shape = {-1});
    // Declared so that a move copies, and no handle is ever empty.
    Array(const Array&) = default;
    Array& operator=(const Array&) = default;
    ~Array() = default;

    [[nodiscard]] const Runtime& runtime() const;
    [[nodiscard]] DType dtype() const;
    [[nodiscard]] const Shape& shape() const;
    [[nodiscard]] int ndim() const { return static_cast<int>(shape().size()); }
    [[nodiscard]] std::int64_t size() const;

    /// The elements in C order. It is lazy too: an expression becomes one call, once.
    [[nodiscard]] Blob blob() const;
    /// So an array is an argument wherever a blob is.
    operator Blob() const { return blob(); }
    template <Element T>
    [[nodiscard]] std::vector<T> to_vector() const {
        return blob().to_vector<T>();
    }
    /// The same array, whose further work is done by `lz`.
    [[nodiscard]] Array on(const Runtime& lz) const;
    /// An array of the same shape and type, whose elements are those of `blob`.
    [[nodiscard]] Array with_elements(const Blob& blob) const;

private:
    friend struct Expression;
    struct State;
    explicit Array(std::shared_ptr<State> state) : state_(std::move(state)) {}
    std::shared_ptr<State> state_;
};

/// An array or a number.
struct Operand {
    Operand(const Array& array) : value(array) {}
    Operand(Scalar number) : value(std::move(number)) {}
    template <class T>
    Operand(T number) requires(std::is_arithmetic_v<T> || detail::is_varying<T>) : value(Scalar{number}) {}

    std::variant<Array, Scalar> value;
};

/// One axis, several, or by default all. Here and everywhere, -1 is the last axis.
struct Axes {
    Axes() = default;
    Axes(int axis) : list(std::vector{axis}) {}
    Axes(std::initializer_list<int> axes) : list(axes) {}
    Axes(std::vector<int> axes) : list(std::move(axes)) {}

    std::optional<std::vector<int>> list;
};

/// Python's `start:stop:step`.
struct Slice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::int64_t step = 1;
};
struct NewAxis {};
/// For one axis. Axes that get none are taken whole.
using Index = std::variant<std::int64_t, Slice, NewAxis>;

// Making arrays.

LAZYCL_API Array full(const Runtime& lz, const Shape& shape, const Scalar& value, DType dtype);
/// 0, 1, ..., count - 1, as `i64`.
LAZYCL_API Array arange(const Runtime& lz, std::int64_t count);
/// The numbers of the ops of the same names, in C order.
LAZYCL_API Array uniform(const Runtime& lz, std::uint64_t seed, const Shape& shape, DType dtype = DType::f32);
LAZYCL_API Array normal(const Runtime& lz, std::uint64_t seed, const Shape& shape, DType dtype = DType::f32);
/// `i64` from `low` up to, but without, `high`.
LAZYCL_API Array integers(const Runtime& lz, std::uint64_t seed, const Shape& shape, std::int64_t low,
                          std::int64_t high);

// Views.

/// One size may be -1, for what is left. It copies only if no strides can give the shape.
LAZYCL_API Array reshape(const Array& x, const Shape& shape);
LAZYCL_API bool reshape_copies(const Array& x, const Shape& shape);
LAZYCL_API Array permute_dims(const Array& x, const std::vector<int>& axes);
LAZYCL_API Array moveaxis(const Array& x, int source, int destination);
LAZYCL_API Array matrix_transpose(const Array& x);
LAZYCL_API Array broadcast_to(const Array& x, const Shape& shape);
LAZYCL_API Shape broadcast_shapes(const Shape& a, const Shape& b);
/// NumPy's `x[indices]`.
LAZYCL_API Array slice(const Array& x, const std::vector<Index>& indices);

// Moving elements.

/// `x` as it would be after NumPy's `x[indices] = value`.
LAZYCL_API Array assign(const Array& x, const std::vector<Index>& indices, const Operand& value);
LAZYCL_API Array concat(const std::vector<Array>& parts, int axis);
LAZYCL_API Array stack(const std::vector<Array>& parts, int axis = 0);
/// NumPy's `x[i, j, ...]` for integer arrays. This and the next two evaluate the indices to check them,
/// unless they come from `arange` or from a sort or search.
LAZYCL_API Array gather(const Array& x, const std::vector<Array>& indices);
LAZYCL_API Array take(const Array& x, const Array& indices, int axis);
LAZYCL_API Array take_along_axis(const Array& x, const Array& indices, int axis = -1);

/// `x` after each of `values` is added to the element that `take` would have put in its place. Real numbers
/// are added exactly and rounded once, and integers wrap. `values` are broadcast, and converted as by
/// `assign`.
LAZYCL_API Array scatter_add(const Array& x, const Array& indices, const Operand& values, int axis = 0);
/// The same for the places of `take_along_axis`.
LAZYCL_API Array scatter_add_along_axis(const Array& x, const Array& indices, const Operand& values,
                                        int axis = -1);

// Element by element.

LAZYCL_API Array astype(const Array& x, DType dtype);
/// The function of that name, of operands that are broadcast together. At least one is an array.
LAZYCL_API Array elementwise(std::string_view function, const std::vector<Operand>& operands);

// clang-format off
#define LAZYCL_1(name) inline Array name(const Array& x) { return elementwise(#name, {x}); }
#define LAZYCL_2(name) inline Array name(const Operand& x, const Operand& y) { return elementwise(#name, {x, y}); }
#define LAZYCL_3(name) \
    inline Array name(const Operand& x, const Operand& y, const Operand& z) { return elementwise(#name, {x, y, z}); }
#define LAZYCL_OPERATOR(symbol, name) \
    LAZYCL_2(name) inline Array operator symbol(const Operand& x, const Operand& y) { return name(x, y); }
LAZYCL_OPERATOR(+, add) LAZYCL_OPERATOR(-, subtract) LAZYCL_OPERATOR(*, multiply) LAZYCL_OPERATOR(/, divide)
LAZYCL_OPERATOR(%, remainder) LAZYCL_OPERATOR(&, bitwise_and) LAZYCL_OPERATOR(|, bitwise_or)
LAZYCL_OPERATOR(^, bitwise_xor) LAZYCL_OPERATOR(<<, bitwise_left_shift) LAZYCL_OPERATOR(>>, bitwise_right_shift)
LAZYCL_OPERATOR(==, equal) LAZYCL_OPERATOR(!=, not_equal) LAZYCL_OPERATOR(<, less) LAZYCL_OPERATOR(<=, less_equal)
LAZYCL_OPERATOR(>, greater) LAZYCL_OPERATOR(>=, greater_equal)
LAZYCL_1(abs) LAZYCL_1(acos) LAZYCL_1(acosh) LAZYCL_1(acospi) LAZYCL_1(asin) LAZYCL_1(asinh) LAZYCL_1(asinpi)
LAZYCL_1(atan) LAZYCL_1(atanh) LAZYCL_1(atanpi) LAZYCL_1(bitwise_invert) LAZYCL_1(cbrt) LAZYCL_1(ceil) LAZYCL_1(cos)
LAZYCL_1(cosh) LAZYCL_1(cospi) LAZYCL_1(erf) LAZYCL_1(erfc) LAZYCL_1(exp) LAZYCL_1(exp10) LAZYCL_1(exp2)
LAZYCL_1(exp_fdlibm) LAZYCL_1(expm1) LAZYCL_1(floor) LAZYCL_1(fract) LAZYCL_1(frexp_exponent)
LAZYCL_1(frexp_fraction) LAZYCL_1(ilogb) LAZYCL_1(isfinite) LAZYCL_1(isinf) LAZYCL_1(isnan) LAZYCL_1(lgamma)
LAZYCL_1(lgamma_sign) LAZYCL_1(log) LAZYCL_1(log10) LAZYCL_1(log1p) LAZYCL_1(log2) LAZYCL_1(logb)
LAZYCL_1(logical_not) LAZYCL_1(modf_fraction) LAZYCL_1(negative) LAZYCL_1(positive) LAZYCL_1(reciprocal)
LAZYCL_1(round) LAZYCL_1(round_away) LAZYCL_1(rsqrt) LAZYCL_1(sigmoid) LAZYCL_1(sigmoid_derivative) LAZYCL_1(sign)
LAZYCL_1(signbit) LAZYCL_1(sin) LAZYCL_1(sinh) LAZYCL_1(sinpi) LAZYCL_1(sqrt) LAZYCL_1(square) LAZYCL_1(tan)
LAZYCL_1(tanh) LAZYCL_1(tanh_derivative) LAZYCL_1(tanpi) LAZYCL_1(tgamma) LAZYCL_1(trunc)
LAZYCL_2(atan2) LAZYCL_2(atan2pi) LAZYCL_2(copysign) LAZYCL_2(fdim) LAZYCL_2(floor_divide) LAZYCL_2(fmax)
LAZYCL_2(fmin) LAZYCL_2(fmod) LAZYCL_2(hypot) LAZYCL_2(ieee_remainder) LAZYCL_2(ldexp) LAZYCL_2(logaddexp)
LAZYCL_2(logical_and) LAZYCL_2(logical_or) LAZYCL_2(logical_xor) LAZYCL_2(maximum) LAZYCL_2(maxmag) LAZYCL_2(minimum)
LAZYCL_2(minmag) LAZYCL_2(mul_hi) LAZYCL_2(nextafter) LAZYCL_2(pow) LAZYCL_2(pown) LAZYCL_2(powr)
LAZYCL_2(remquo_quotient) LAZYCL_2(rootn)
LAZYCL_3(fma) LAZYCL_3(where)
#undef LAZYCL_1
#undef LAZYCL_2
#undef LAZYCL_3
#undef LAZYCL_OPERATOR
    // clang-format on
    inline Array
    operator-(const Array& x) {
    return negative(x);
}
inline Array operator~(const Array& x) { return bitwise_invert(x); }

// Reductions. With `keepdims`, the reduced axes stay, with size 1.

/// Integers are added as 64 bits, unless `dtype` says otherwise.
LAZYCL_API Array sum(const Array& x, const Axes& axes = {}, bool keepdims = false,
                     std::optional<DType> dtype = {});
/// For real numbers: the exact sum, rounded once.
LAZYCL_API Array exact_sum(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array prod(const Array& x, const Axes& axes = {}, bool keepdims = false,
                      std::optional<DType> dtype = {});
/// Unlike the ops, these give NaN if any element is NaN, and refuse to choose among no elements.
LAZYCL_API Array min(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array max(const Array& x, const Axes& axes = {}, bool keepdims = false);
/// The first NaN, or else the first of the best, counted in C order through `axes`.
LAZYCL_API Array argmin(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array argmax(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array all(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array any(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array mean(const Array& x, const Axes& axes = {}, bool keepdims = false);
LAZYCL_API Array var(const Array& x, const Axes& axes = {}, bool keepdims = false, double correction = 0);

/// Element i has the bits of the `sum`, or `prod`, of elements 0 to i.
LAZYCL_API Array cumulative_sum(const Array& x, int axis, std::optional<DType> dtype = {});
LAZYCL_API Array cumulative_prod(const Array& x, int axis, std::optional<DType> dtype = {});

// Products.

/// NumPy's `a @ b`, with the order of `op:matmul`.
LAZYCL_API Array matmul(const Array& a, const Array& b);
/// The `sum` of the rounded products along `axis`, which counts back from the last.
LAZYCL_API Array vecdot(const Array& a, const Array& b, int axis = -1);

// Sorting and searching. Sorts are stable; NaN is greater than every number, and -0 equals +0.

struct Sorted {
    Array values, indices;
};
LAZYCL_API Array sort(const Array& x, int axis = -1, bool descending = false);
LAZYCL_API Array argsort(const Array& x, int axis = -1, bool descending = false);
/// The first `k` of a sort, which by default is descending.
LAZYCL_API Sorted top_k(const Array& x, std::int64_t k, int axis = -1, bool largest = true);
/// Where each value would go in the 1-D array `sorted`: before its equals, or with `right` after them.
LAZYCL_API Array searchsorted(const Array& sorted, const Array& values, bool right = false);

// The shapes of these results depend on the elements, so they evaluate what decides them.

/// The positions, in C order, of the elements that are not zero.
LAZYCL_API Array flatnonzero(const Array& x);
struct Unique {
    Array values, indices, inverse_indices, counts;
};
/// The values rise. Each NaN is a value of its own.
LAZYCL_API Unique unique(const Array& x);
/// `counts` has one element, or one for each place along `axis`.
LAZYCL_API Array repeat(const Array& x, const Array& counts, int axis);

} // namespace lazycl::array

namespace lazycl {
using array::Array;
} // namespace lazycl
