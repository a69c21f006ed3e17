// Calls the math library in place of each `math` instruction, but for those that are a device's own. Where
// the library has several ways to a float function's bits, the target gets the quickest.
//
//     v1 f32 = math exp v0     ->    v2 = call lzm_exp_doubles_f32 v0
//                                    v1 f32 = part v2 #0
#include "compiler/ir/rewrite.hpp"
#include "compiler/library/library.hpp"
#include "compiler/passes/passes.hpp"
#include "math/library.hpp"

#include <fmt/core.h>

#include <unordered_set>

namespace lazycl::compiler {
namespace {

/// The one place that chooses which of the library's functions a target gets.
std::string function_for(const Instruction& it, const Target& target) {
    if (it.operands[0]->type != f32) return math_name(it);
    const bool in_floats =
        target.math_in_floats || std::ranges::count(target.tuning.quicker_in_floats, it.builtin) != 0;
    // The plain `exp` has no rare call, which vector lanes would make one by one for each result that
    // underflows.
    if (!in_floats && target.tuning.loops_over_items && it.builtin == Builtin::exp) return math_name(it);
    if (!in_floats && target.tuning.lanes > 1 && it.builtin == Builtin::sigmoid)
        return "lzm_sigmoid_lanes_f32";
    std::string guessed =
        fmt::format("lzm_{}_{}_f32", clc::info(it.builtin).name, in_floats ? "floats" : "doubles");
    return math::has_function(guessed) ? guessed : math_name(it);
}

/// Those that give what the instruction just before them stores through its pointer.
void find_second_results(const Region& region, std::unordered_set<const Instruction*>& found) {
    const Instruction* last = nullptr;
    for (const Instruction* it : region) {
        for (const Region& inner : it->regions) find_second_results(inner, found);
        if (last && last->is(Opcode::math) && it->is(Opcode::math) && last->builtin == it->builtin &&
            last->operands == it->operands)
            found.insert(it);
        last = it;
    }
}

} // namespace

void link_math(Unit& unit, const Target& target) {
    Library library(unit);
    for (Routine& routine : unit.routines) {
        std::unordered_set<const Instruction*> seconds;
        find_second_results(routine.body, seconds);
        std::vector<Value> results;
        rewrite(routine, [&](Builder& b, const Instruction& it) -> Replacement {
            if (!it.is(Opcode::math) || is_devices_own(it.builtin)) return keep;
            if (!seconds.contains(&it)) results = library.call(b, function_for(it, target), it.operands);
            return results.at(it.bits);
        });
    }
}

} // namespace lazycl::compiler
