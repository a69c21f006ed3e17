// LLVM takes `x < 0 ? 0.0 : (double)x` for a maximum, and then gives +0 for an x of -0. It comes to such
// choices by itself, from branches and stores. So no driver is shown that a number was a float of the other
// size. The math library is linked later, and its tests have that zero.
//
//     v1 = resize_float v0    ->    v1 = (resize_float v0) ^ zero
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_resized_floats(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            return it.is(Opcode::resize_float) ? b.hidden(b.make(it.opcode, it.type, it.operands)) : keep;
        });
    }
}

} // namespace lazycl::compiler
