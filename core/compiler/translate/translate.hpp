// From the typed tree to the IR. This is the one place in the compiler that knows the strict rules.
#pragma once

#include "clc/kernel.hpp"
#include "compiler/ir/builder.hpp"

namespace lazycl::compiler {

/// The root has a parameter for each of the kernel's: a value for a scalar, and an object for all others. The
/// questions that it asks follow. Its `local` memory is not zeroed. Call this inside with_large_stack().
/// With `watches`, each access through a pointer is watched.
Unit translate(const clc::Kernel& kernel, bool watches = false);

/// For a function of our own library. The root takes a struct as its fragments, and a pointer as the one
/// element that it points to, which it gives back after its result. Callees that are `noinline` get that
/// shape too, and no body. All others are marked to be inlined.
Unit translate_by_value(const clc::Function& function);

/// Every byte of the type, padding included, cut as its members suggest. Empty if it is large.
std::vector<Fragment> fragments_of(const clc::CType& type);

} // namespace lazycl::compiler
