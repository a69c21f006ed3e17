// For a device whose float division and square root aren't correctly rounded. Those of `double` always are,
// and with more than twice the bits, rounding the result again gives the correctly rounded float.
//
//     v2 f32 = divide v0 v1    ->    v2 f32 = resize_float (divide (resize_float v0) (resize_float v1))
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void divide_in_double(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            const bool is_root = it.is(Opcode::math) && it.builtin == Builtin::sqrt;
            if (it.type != f32 || (!it.is(Opcode::divide) && !is_root)) return keep;
            Instruction wide = it;
            wide.type = f64;
            for (Value& operand : wide.operands) operand = b.make(Opcode::resize_float, f64, {operand});
            // The driver knows the same rule, and would go back to its own float operation.
            return b.make(Opcode::resize_float, f32, {b.hidden(b.emit(std::move(wide)))});
        });
    }
}

} // namespace lazycl::compiler
