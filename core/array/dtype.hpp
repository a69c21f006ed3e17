// Element types, and how they meet.
#pragma once

#include <lazycl/array.hpp>

namespace lazycl::array {

/// A number of one kind can be held by the types of a later one.
enum class Kind : std::uint8_t { boolean, integer, real };

Kind kind_of(DType dtype);
inline bool is_real(DType dtype) { return kind_of(dtype) == Kind::real; }

/// What a blob of such elements holds.
Type storage_of(DType dtype);
/// Throws DTypeError for `bytes` and `half`.
DType dtype_of(Type type);
/// The unsigned type of the same size.
Type word_of(DType dtype);
/// The name in OpenCL C.
inline std::string_view spelling_of(DType dtype) { return lazycl::name_of(storage_of(dtype)); }

/// The type in which operands meet: that of the arrays, unless a number is of a later kind.
DType common_type(std::span<const Operand> operands);
/// What `sum` and `prod` work in: `asked`, or else a real type itself and 64 bits for the others.
DType total_type(std::string_view operation, DType dtype, std::optional<DType> asked);

/// The number's bytes as `dtype`. Throws ArgumentError if an integer type can't hold it.
std::uint64_t bits_of(std::string_view operation, const Scalar& scalar, DType dtype);

void require_real(std::string_view operation, DType dtype);

} // namespace lazycl::array
