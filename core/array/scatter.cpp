// Adding into the places that index arrays name.
#include "array/indices.hpp"
#include "array/kernel.hpp"
#include "array/refuse.hpp"

#include <lazycl/ops.hpp>

namespace lazycl::array {
namespace {

constexpr std::string_view scatter_code = "opencl1.2:"
#include "scatter.cl.inc"
    ;

Array addends(std::string_view operation, const Array& x, const Operand& values, const Shape& shape) {
    if (x.dtype() == DType::boolean) refuse<DTypeError>(operation, "it adds to numbers, not to bool.");
    return assigned_values(operation, x, values, shape);
}

/// `indices` are in range, and each names a row of `x` that gets as many `values`.
Array add_rows(const Array& x, const Array& indices, const Array& values) {
    if (values.size() == 0) return x;
    const Runtime& lz = x.runtime();
    const std::int64_t width = values.size() / indices.size();
    if (is_real(x.dtype()))
        return stored(lz, lazycl::scatter_add(lz, x, indices, values, width), x.shape(), x.dtype());
    const DType word = size_of(storage_of(x.dtype())) < 4 ? DType::i32 : x.dtype();
    const Blob sums = lz.call(scatter_code, launch_of("scatter_integers", word, {width, indices.size()}),
                              {astype(x, word), astype(indices, DType::i64), astype(values, word)});
    return astype(stored(lz, sums, x.shape(), word), x.dtype());
}

} // namespace

Array scatter_add(const Array& x, const Array& indices, const Operand& values, int axis) {
    constexpr std::string_view operation = "scatter_add";
    const auto along = static_cast<int>(axis_in(operation, axis, x.ndim()));
    const Array checked = checked_indices(operation, indices, x.shape(), along);
    Shape taken = x.shape(), flat = x.shape();
    taken.insert(taken.erase(taken.begin() + along), indices.shape().begin(), indices.shape().end());
    flat[along] = indices.size();
    const Array rows = moveaxis(reshape(addends(operation, x, values, taken), flat), along, 0);
    return moveaxis(add_rows(moveaxis(x, along, 0), checked, rows), 0, along);
}

Array scatter_add_along_axis(const Array& x, const Array& indices, const Operand& values, int axis) {
    constexpr std::string_view operation = "scatter_add_along_axis";
    const Array places = places_along_axis(operation, x, c_order(x.shape()), indices, axis);
    return add_rows(x, places, addends(operation, x, values, places.shape()));
}

} // namespace lazycl::array
