// When Intel's CPU runtime makes one vector of several integers' `min` or `max`, it may put other values in
// the place of their operands, even in an address. So it isn't shown that a selection is either of those.
//
//     v2 = less v0 v1             v2 = less (v0 ^ zero) v1
//     v3 = select v2 v0 v1   ->   v3 = select v2 v0 v1
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_extremes(Unit& unit) {
    const auto tests = tests_of_integer_choices(unit);
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if (!it.is_order() || !tests.contains(&it)) return keep;
            Value& operand = it.operands[it.operands[0]->is(Opcode::constant) ? 1 : 0];
            operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
