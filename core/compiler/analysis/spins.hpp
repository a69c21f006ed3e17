// A spin is a loop whose end may hang on what an atomic gives. An exact sum's carries are one.
#pragma once

#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

/// Whether a work-item of the kernel may come to a barrier after a spin.
bool spins_before_a_barrier(const Unit& unit);

} // namespace lazycl::compiler
