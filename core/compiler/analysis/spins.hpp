// A spin is a loop whose end may hang on what an atomic gives. An exact sum's carries are one, and so is
// the wait for an emulated atomic's lock.
#pragma once

#include "compiler/ir/ir.hpp"
#include "compiler/targets.hpp"

namespace lazycl::compiler {

/// Whether a work-item of the kernel may come to one of the driver's barriers after a spin.
bool spins_before_a_barrier(const Unit& unit, const Target& target);

} // namespace lazycl::compiler
