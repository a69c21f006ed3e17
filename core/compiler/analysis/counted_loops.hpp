// The loops of a kernel that every work-item runs for the same number of rounds, if it runs them at all.
#pragma once

#include "compiler/analysis/probe.hpp"

#include <string_view>

namespace lazycl::compiler {

/// A loop that stands in no other.
struct OuterLoop {
    /// One side of an `if`.
    struct Guard {
        Instruction* branch;
        unsigned side;
    };
    Instruction* loop = nullptr;
    /// The branches around it, outermost first.
    std::vector<Guard> guards;
    /// Why its rounds can't be counted, or empty.
    std::string_view obstacle;
    /// The one `if` that leaves it. Nothing but counting comes before that in a round.
    const Instruction* test = nullptr;
    /// With its counters.
    std::optional<Sources> sources;
};

std::vector<OuterLoop> outer_loops(const Routine& kernel);

/// What a register holds when the loop starts, if that is certain: a value, or null for zero.
std::optional<Value> value_before(const Routine& kernel, const OuterLoop& outer, const Register* held);

/// The rounds of each work-item that passes the loop's first test, in one call. 0 if that isn't certain, or
/// is 2^30 or more.
std::uint32_t count_rounds(const OuterLoop& outer, const Probe& probe);

} // namespace lazycl::compiler
