// The loops whose rounds follow from constants alone, which is found by running them.
#pragma once

#include "compiler/ir/ir.hpp"

#include <functional>
#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {

using KnownRegisters = std::unordered_map<const Register*, std::uint64_t>;

struct FixedLoop {
    /// The whole rounds before it is left, or one more than were asked for. Another exit may come sooner.
    std::size_t rounds = 0;
    /// The registers that are constants until then.
    KnownRegisters known;
};

/// `most_rounds` says how far to follow a loop, or 0 for not at all.
std::unordered_map<const Instruction*, FixedLoop>
fixed_loops(const Routine& routine, const std::function<std::size_t(const Instruction& loop)>& most_rounds);

/// The integer comparisons that only ever meet small numbers which follow from constants, as in a
/// nest of short loops whose outer counter is the inner one's step.
std::unordered_set<const Instruction*> tests_of_small_constants(const Routine& routine);

} // namespace lazycl::compiler
