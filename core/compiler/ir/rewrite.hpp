// Ways to walk and change a routine.
#pragma once

#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <unordered_set>

namespace lazycl::compiler {

/// Every instruction in order, each before those beneath it.
template <class Visit>
void walk(const Region& region, const Visit& visit) {
    for (Instruction* instruction : region) {
        visit(*instruction);
        for (const Region& inner : instruction->regions) walk(inner, visit);
    }
}

template <class Visit>
void walk(const Unit& unit, const Visit& visit) {
    for (const Routine& routine : unit.routines) walk(routine.body, visit);
}

/// Whether the instruction, or one beneath it, is an `opcode`.
bool contains(const Instruction& instruction, Opcode opcode);
bool contains(const Region& region, Opcode opcode);
/// Whether it may leave the loop around it.
bool may_break(const Instruction& instruction);
inline bool ends_in_break(const Region& region) {
    return !region.empty() && region.back()->is(Opcode::break_);
}
/// Whether it is an `if` that leaves a loop on one side, and does nothing else.
inline bool is_bare_exit(const Instruction& it) {
    return it.is(Opcode::if_) && it.regions[0].size() + it.regions[1].size() == 1 &&
           (ends_in_break(it.regions[0]) || ends_in_break(it.regions[1]));
}

/// Of an `if` that leaves a loop on one side.
struct ExitTest {
    explicit ExitTest(const Instruction& branch);

    /// Its condition, with any negation taken off.
    Value value;
    /// The result at which the loop goes on.
    bool goes_on;
};

/// Whether it is a constant, of any type, with the bits of 1.0 or -1.0.
bool has_bits_of_one(const Instruction& value);

/// What a step of `rewrite` gives: nothing to keep the instruction, else the value that its users get
/// instead.
using Replacement = std::optional<Value>;
constexpr Replacement keep = std::nullopt;
constexpr Replacement removed = Value{nullptr};

/// Offers each instruction to `step`, after those beneath it. What `step` builds goes before it.
void rewrite(Routine& routine, const std::function<Replacement(Builder&, Instruction&)>& step);

/// Puts what `build` builds before the region's instructions.
void prepend(Routine& routine, Region& region, const std::function<void(Builder&)>& build);

/// Mends the uses that can't see their value since regions were rearranged. The value is computed again if it
/// depends on the launch alone, and else carried in a register.
void repair_scopes(Routine& routine);

/// Makes an access or a call use `to` in place of `from`, `distance` bytes further on.
void redirect(Builder& b, Instruction& instruction, const Object* from, Object* to, Value distance);

/// The objects that the routine's instructions name, in the order of their first use.
std::vector<Object*> objects_of(const Routine& routine);

/// The conditions of the `select`s between integers, with any negation taken off.
std::unordered_set<const Instruction*> tests_of_integer_choices(const Unit& unit);

} // namespace lazycl::compiler
