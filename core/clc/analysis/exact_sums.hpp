// The buffers that atomic_add_exact adds into. Until the kernel ends, their elements have no value to read.
#pragma once

#include "clc/analysis/aliases.hpp"
#include "clc/kernel.hpp"

namespace lazycl::clc {

/// In any of its functions, whether or not a kernel reaches that.
bool has_exact_sums(const Program& program);

/// Sets `Parameter::summed` and `Kernel::sums_exactly`. `functions` are those that the kernel
/// reaches. Throws CompileError for any other access that may be to such a buffer.
void find_exact_sums(Kernel& kernel, std::span<const Function* const> functions, const Aliases& aliases);

/// Puts atomic_add_exact in the place of each atomic_fetch_add of floats whose result is unused, if every
/// kernel that reaches it may then still do all that it does.
void make_adds_exact(Program& program, std::span<const Function* const> kernels);

/// How often one work-item may call atomic_add_exact, unless a loop leaves that open.
std::optional<std::uint32_t> most_exact_adds(const Kernel& kernel);

} // namespace lazycl::clc
