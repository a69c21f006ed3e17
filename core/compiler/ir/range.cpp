#include "compiler/ir/range.hpp"

#include <algorithm>

namespace lazycl::compiler {

std::uint64_t upper_bound(const Instruction* value, unsigned depth) {
    const std::uint64_t most = all_ones(bits_of(value->type));
    if (value->is(Opcode::constant) || value->is(Opcode::at_most)) return value->bits;
    if (value->is(Opcode::load)) return all_ones(8 * value->access.bytes);
    if (depth == 0) return most;
    const auto operand = [&](unsigned i) { return upper_bound(value->operands[i], depth - 1); };
    const auto unless_it_wraps = [&](__uint128_t exact) {
        return static_cast<std::uint64_t>(std::min<__uint128_t>(exact, most));
    };
    switch (value->opcode) {
    case Opcode::add: return unless_it_wraps(__uint128_t{operand(0)} + operand(1));
    case Opcode::multiply: return unless_it_wraps(__uint128_t{operand(0)} * operand(1));
    case Opcode::bit_and: return std::min(operand(0), operand(1));
    case Opcode::select: return std::max(operand(1), operand(2));
    case Opcode::shift_right:
        if (!value->operands[1]->is(Opcode::constant)) return operand(0);
        return operand(0) >> value->operands[1]->bits % bits_of(value->type);
    case Opcode::unsigned_remainder:
        if (!value->operands[1]->is(Opcode::constant)) return operand(0);
        return std::min(operand(0), value->operands[1]->bits - 1);
    case Opcode::unsigned_divide:
    case Opcode::zero_extend:
    case Opcode::truncate: return unless_it_wraps(operand(0));
    case Opcode::leading_zeros:
    case Opcode::count_ones: return bits_of(value->type);
    default: return most;
    }
}

} // namespace lazycl::compiler
