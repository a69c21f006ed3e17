// Which atomics a group's barriers keep apart.
#pragma once

#include "clc/tree/tree.hpp"

namespace lazycl::clc {

using AtomicPhases = std::map<const Expr*, std::vector<std::size_t>>;

/// The barriers that are statements of the kernel's outermost block cut it into phases. For each atomic that
/// it reaches: the phases in which that may run.
AtomicPhases phases_of_atomics(const Function& kernel);

} // namespace lazycl::clc
