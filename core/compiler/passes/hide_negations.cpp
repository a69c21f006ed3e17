// Intel's CPU runtime gives 0 for `-x >> 31` where x is the least `int`, and NVIDIA's compiler takes
// `max(x, -x)` for never negative. So neither is shown that an integer is negated.
//
//     v1 = subtract 0 v0    ->    v1 = subtract zero v0
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_negations(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            if (it.is(Opcode::subtract) && is_integer(it.type) && it.operands[0]->is_constant(0))
                it.operands[0] = b.hidden(it.operands[0]);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
