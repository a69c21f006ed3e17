// The table of element-wise functions.
#pragma once

#include "array/dtype.hpp"

namespace lazycl::array {

/// The type that a function works in, and the type of its result. Unless said otherwise, both are the
/// operands' common type.
enum class Rule : std::uint8_t {
    common,
    /// Integers become the smallest real type that holds them.
    real,
    /// Integers become `f64`.
    quotient,
    /// The result is a `boolean`.
    test,
    /// As `real`, and the result is an `i32`.
    real_to_int,
    /// As `real` for the first operand. The second is an integer, and keeps its type.
    real_and_int,
    /// Operands become `boolean`.
    logical,
    /// The first operand becomes a `boolean`, and the others decide the type.
    choice,
};

struct Function {
    std::string_view name;
    std::size_t arity;
    Rule rule;
    /// OpenCL C for each kind of working type, or empty where it is refused. {0} to {2} are the operands, {T}
    /// is the type, {U} the unsigned one of its size, and {S} its sign bit. `name_{T}` is a helper.
    std::string_view for_real, for_integer = {}, for_boolean = {};

    [[nodiscard]] std::string_view form(DType working) const;
    [[nodiscard]] std::string text(DType working, const std::array<std::string, 3>& operands) const;
    [[nodiscard]] bool needs_helpers(DType working) const;
    /// It takes more than a few instructions.
    [[nodiscard]] bool is_costly(DType working) const;
};

/// Throws ArgumentError for an unknown name.
const Function& function_named(std::string_view name);

/// OpenCL C that defines the helpers for one type.
std::string helpers_for(DType dtype);

} // namespace lazycl::array
