#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

/// Whether neither an address nor a loop's length depends on data, so that zeros are a fair and safe input.
/// Nor has such a kernel atomics, which may need a batch's records or locks.
bool is_oblivious(const Routine& kernel);

} // namespace lazycl::compiler
