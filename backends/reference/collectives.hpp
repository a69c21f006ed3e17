// Work-group and sub-group functions.
#pragma once

#include "bytecode.hpp"

#include <span>

namespace lazycl::reference {

/// `frames` are those of the work-items that have met there, in the order of their linear ids.
void compute_together(const Instruction& meeting, std::span<Slot* const> frames, Memory& memory);

} // namespace lazycl::reference
