// NVIDIA's compiler gives +0 for the -0 of `c ? 1.0f : -0.0f`, and comes to such a choice by itself, as from
// `-(float)(a < b)`. Intel's gives -0 for `(float)(int)-0.5f`, and 0 for `0.0 / n * x` even where n is 0. So
// they are shown no -0, no dividend of 0, no choice between two float constants, and no origin of an integer
// that becomes a float.
//
//     v1 = select c 1f -0f    ->    v1 = select c 1f (bitcast (0x80000000 + zero))
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_negative_zeros(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            const auto is_real_constant = [](Value value) {
                return is_float(value->type) && value->is(Opcode::constant);
            };
            for (Value& operand : it.operands)
                if (is_real_constant(operand) && operand->bits == std::uint64_t{1}
                                                                      << (bits_of(operand->type) - 1))
                    operand = b.hidden(operand);
            if (it.is(Opcode::divide) && it.operands[0]->is_constant(0))
                it.operands[0] = b.hidden(it.operands[0]);
            const bool chooses =
                it.is(Opcode::select) && is_real_constant(it.operands[1]) && is_real_constant(it.operands[2]);
            if (chooses || it.is(Opcode::from_signed) || it.is(Opcode::from_unsigned))
                it.operands.back() = b.hidden(it.operands.back());
            return keep;
        });
    }
}

} // namespace lazycl::compiler
