// The range of an integer, as far as the instructions that make it show.
#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

/// The most that it can be, as an unsigned number. It looks only `depth` instructions deep.
std::uint64_t upper_bound(const Instruction* value, unsigned depth = 6);

} // namespace lazycl::compiler
