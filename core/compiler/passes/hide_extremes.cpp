// When Intel's CPU runtime makes one vector of several integers' `min` or `max`, it may put other values in
// the place of their operands, even in an address. So it isn't shown that a selection is either of those.
//
//     v2 = less v0 v1             v2 = less (v0 ^ zero) v1
//     v3 = select v2 v0 v1   ->   v3 = select v2 v0 v1
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_set>

namespace lazycl::compiler {

void hide_extremes(Unit& unit) {
    std::unordered_set<const Instruction*> tests;
    walk(unit, [&](const Instruction& it) {
        if (!it.is(Opcode::select) || !is_integer(it.type)) return;
        const Instruction* test = it.operands[0];
        tests.insert(test->is(Opcode::bit_xor) ? test->operands[0] : test);
    });
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if ((!it.is(Opcode::signed_less) && !it.is(Opcode::unsigned_less)) || !tests.contains(&it))
                return keep;
            Value& operand = it.operands[it.operands[0]->is(Opcode::constant) ? 1 : 0];
            operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
