// NVIDIA's compiler takes an integer's magnitude for never negative, though that of the least one is. It
// finds one in `x < 0 ? -x : x` and `(x ^ x >> 31) - (x >> 31)`. So it is shown no choice by a sign, and no
// sign that goes into an xor.
//
//     v1 = signed_less v0 0    ->    v1 = signed_less v0 zero
//     v3 = select v1 v2 v0           v3 = select v1 v2 v0
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

bool is_sign(const Instruction& it) {
    return (it.is(Opcode::signed_shift_right) || it.is(Opcode::shift_right)) &&
           it.operands[1]->is_constant(bits_of(it.type) - 1);
}

bool is_beside_zero(const Instruction* value) {
    return value->is_constant(0) || value->is_constant(1) ||
           value->is_constant(all_ones(bits_of(value->type)));
}

} // namespace

void hide_magnitudes(Unit& unit) {
    const auto tests = tests_of_integer_choices(unit);
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder& b, Instruction& it) {
            const bool chooses = it.is(Opcode::signed_less) && tests.contains(&it);
            for (Value& operand : it.operands)
                if ((chooses && is_beside_zero(operand)) || (it.is(Opcode::bit_xor) && is_sign(*operand)))
                    operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
