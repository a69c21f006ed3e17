// What the planner asks so that fusing makes no call slower.
#pragma once

#include "compiler/compiler.hpp"

namespace lazycl::compiler {

/// Whether a work-item of the call has only a few rounds of loops, none of which stands in another.
bool is_brief(const Study& study, const Call& call);

/// About how many instructions the driver gets for one work-item.
std::size_t weight_of(const Study& study);

/// Whether the kernel that a chain has become still has the schedules and the lanes that its first step has
/// by itself. That `updates` a buffer, whose elements then take up registers all through its loops.
bool keeps_pace(const Study& chain, const Call& call, const Fit& plain, const Study& step, const Call& own,
                bool updates);

} // namespace lazycl::compiler
