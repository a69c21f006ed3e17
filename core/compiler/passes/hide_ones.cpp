// Mesa 22 takes a choice between the bits of 1.0 or -1.0 and those of a zero for a conversion, even among
// integers, and gives the zero the wrong sign. It comes to such choices by itself, from branches and by
// inlining. So it is shown those bits nowhere, and no constant from which a function could make them.
//
//     v1 = select c 0xbf800000 0    ->    v1 = select c (0xbf800000 + zero) 0
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_ones(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            for (Value& operand : it.operands)
                if (operand->is(Opcode::constant) && bits_of(operand->type) >= 32 &&
                    (it.is(Opcode::call) || has_bits_of_one(*operand)))
                    operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
