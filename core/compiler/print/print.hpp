// From the IR to a small, dull subset of OpenCL C 1.2.
//
// Each instruction is one statement on bool, uint, ulong, float or double. Memory is bytes, reached by a cast
// at each access. Control is `if`, `for (;;)` and `break`. There is no struct but to pass bytes by value, no
// pointer in a variable, and no vector but in a wide load or store, or where `form_lanes` made one.
#pragma once

#include "compiler/compiler.hpp"
#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

/// Fills in `source`, `parameter_bytes` and `private_bytes`, and the name of the last entry.
void print(const Unit& unit, Lowered& lowered, const Views& views = {});

} // namespace lazycl::compiler
