// Intel's CPU runtime gets `min(~x, y)` wrong, or crashes, when it makes one vector of several. So it isn't
// shown that an integer is inverted, nor a -1 from which it could make a negation.
//
//     v1 = bit_xor v0 -1    ->    v1 = bit_xor v0 (-1 + zero)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_complements(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            if (!is_integer(it.type)) return keep;
            if (it.is(Opcode::bit_xor) || it.is(Opcode::subtract) || it.is(Opcode::multiply) ||
                it.is(Opcode::signed_divide))
                for (Value& operand : it.operands)
                    if (operand->is_constant(all_ones(bits_of(it.type)))) operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
