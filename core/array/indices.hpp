// What reading and adding by index arrays share.
#pragma once

#include "array/expression.hpp"

namespace lazycl::array {

/// The indices along `axis` of `shape`, as `i64` from 0. They are read here if need be, to refuse a bad one.
Array checked_indices(std::string_view operation, const Array& indices, const Shape& shape, std::size_t axis);

/// Where each element of `shape` lies under `layout`.
Array places_of(const Runtime& lz, const Shape& shape, Layout layout);
/// Where the elements that `take_along_axis` chooses lie, if `x` has this layout.
Array places_along_axis(std::string_view operation, const Array& x, Layout layout, const Array& indices,
                        int axis);

} // namespace lazycl::array
