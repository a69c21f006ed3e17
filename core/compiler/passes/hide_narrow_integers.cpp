// NVIDIA's compiler narrows arithmetic to 16 bits where the result is cut short, and its assembler then gets
// some of it wrong: -(-32768) comes out as 32768. So it isn't shown where a number is cut.
//
//     v1 = sign_extend_low v0 #16    ->    v1 = (v0 << (16 + zero)) >> (16 + zero)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_narrow_integers(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) -> Replacement {
            if (it.is(Opcode::bit_and) && it.type == i32 && it.operands[1]->is_constant(0xffff))
                it.operands[1] = b.hidden(it.operands[1]);
            if (!it.is(Opcode::sign_extend_low)) return keep;
            const Value count = b.hidden(b.constant(i32, 32 - it.bits));
            return b.apply(Opcode::signed_shift_right, b.apply(Opcode::shift_left, it.operands[0], count),
                           count);
        });
    }
}

} // namespace lazycl::compiler
