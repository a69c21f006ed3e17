// An integer as a constant plus multiples of other values, modulo the size of its type.
#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

struct Affine {
    /// Each value and its factor, which is not 0, in the order of their ids.
    std::vector<std::pair<Value, std::uint64_t>> terms;
    std::uint64_t constant = 0;
};

/// It looks through sums, differences, and products with constants.
Affine affine(Value value);

} // namespace lazycl::compiler
