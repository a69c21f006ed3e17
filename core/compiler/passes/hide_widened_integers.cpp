// When Mesa 22 compares an `int` that was widened to a `long` with a constant, it takes the least `int` for
// 2^31, so `(long)i < 0` is never true. It makes such comparisons itself when it divides. So it isn't shown
// where the operands of either come from.
//
//     v2 = signed_less v1 0    ->    v2 = signed_less (v1 ^ zero) 0
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_widened_integers(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            const bool tests_signs =
                it.is(Opcode::signed_less) || it.is(Opcode::signed_divide) || it.is(Opcode::signed_remainder);
            if (!tests_signs || it.operands[0]->type != i64) return keep;
            for (Value& operand : it.operands)
                if (!operand->is(Opcode::constant)) operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
