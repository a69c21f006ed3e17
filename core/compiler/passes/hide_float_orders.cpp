// NVIDIA's compiler reasons about a comparison of floats as if there were no NaN and one zero. It takes
// `fabs(x) >= 0` for true. It takes `x < 0 ? x : 0` for a minimum, which keeps a -0 and changes a NaN's bits.
// So it knows nothing of one operand. The math library is linked later, and its clamps are quicker as minima,
// so there it is the argument that is hidden.
//
//     v1 = less v0 0f    ->    v1 = less v0 (bitcast (0 + zero))
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

bool is_zero_or_one(const Instruction* value) {
    const bool is_zero =
        value->is(Opcode::constant) && (value->bits & all_ones(bits_of(value->type) - 1)) == 0;
    return is_zero || has_bits_of_one(*value);
}

/// Whether the driver could find it to be `fabs` of something, or minus that.
bool may_be_magnitude(const Instruction& it) {
    switch (it.opcode) {
    case Opcode::negate:
    case Opcode::canonical:
    case Opcode::part: return may_be_magnitude(*it.operands[0]);
    case Opcode::add:
    case Opcode::subtract:
    case Opcode::multiply:
    case Opcode::divide:
    case Opcode::fma: return std::ranges::any_of(it.operands, is_zero_or_one);
    case Opcode::load: return !it.object() || !it.object()->read_only;
    case Opcode::constant: return false;
    default: return true;
    }
}

} // namespace

void hide_float_orders(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& it) {
            if (it.is(Opcode::less) || it.is(Opcode::less_equal)) {
                Value& operand = it.operands[it.operands[0]->is(Opcode::constant) ? 0 : 1];
                operand = b.hidden(operand);
            } else if (it.is(Opcode::math) && !is_devices_own(it.builtin)) {
                for (Value& operand : it.operands)
                    if (is_float(operand->type) && may_be_magnitude(*operand)) operand = b.hidden(operand);
            }
            return keep;
        });
    }
}

} // namespace lazycl::compiler
