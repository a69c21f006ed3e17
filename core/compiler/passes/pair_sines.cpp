// The sine and the cosine of one angle become the two results of one `sincos`, which reduces the angle once.
// Half of a `sincos` becomes the plain function. Only those of one region pair up, so that no path does more
// work.
//
//     v1 = math cos v0           v3 = math sincos v0
//     ...                  ->    v1 = math sincos v0 #1
//     v2 = math sin v0           ...
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>
#include <utility>

namespace lazycl::compiler {
namespace {

/// Of a sine or a cosine, the first in its region of either for the same angle.
using FirstOfPair = std::unordered_map<const Instruction*, const Instruction*>;

void find_pairs(const Region& region, FirstOfPair& firsts) {
    std::unordered_map<Value, std::vector<const Instruction*>> by_angle;
    for (Instruction* it : region) {
        for (const Region& inner : it->regions) find_pairs(inner, firsts);
        if (!it->is(Opcode::math)) continue;
        if (it->builtin == Builtin::sincos)
            it->builtin = std::exchange(it->bits, 0) == 1 ? Builtin::cos : Builtin::sin;
        if (it->builtin == Builtin::sin || it->builtin == Builtin::cos)
            by_angle[it->operands[0]].push_back(it);
    }
    for (const auto& [angle, uses] : by_angle) {
        if (std::ranges::count(uses, uses[0]->builtin, &Instruction::builtin) == std::ssize(uses)) continue;
        for (const Instruction* it : uses) firsts[it] = uses[0];
    }
}

} // namespace

void pair_sines(Unit& unit) {
    for (Routine& routine : unit.routines) {
        FirstOfPair firsts;
        find_pairs(routine.body, firsts);
        std::unordered_map<const Instruction*, std::array<Value, 2>> results;
        rewrite(routine, [&](Builder& b, const Instruction& it) -> Replacement {
            const auto first = firsts.find(&it);
            if (first == firsts.end()) return keep;
            std::array<Value, 2>& pair = results[first->second];
            for (unsigned half = 0; half < 2 && first->second == &it; ++half)
                pair[half] = b.emit({.opcode = Opcode::math,
                                     .type = it.type,
                                     .builtin = Builtin::sincos,
                                     .bits = half,
                                     .operands = it.operands});
            return pair[it.builtin == Builtin::cos ? 1 : 0];
        });
    }
}

} // namespace lazycl::compiler
