#pragma once

#include "array/expression.hpp"

namespace lazycl::array {

/// The elements of a view in C order, if it is a large transposed matrix or a batch of them.
std::optional<Blob> transposed_copy(const Runtime& lz, const Node& load, Shape shape);

} // namespace lazycl::array
