// Rules that make a pure instruction simpler without changing a bit. None touches float arithmetic.
#include "compiler/ir/builder.hpp"
#include "compiler/ir/range.hpp"

#include <bit>

namespace lazycl::compiler {
namespace {

bool commutes(Opcode opcode) {
    return opcode == Opcode::add || opcode == Opcode::multiply || opcode == Opcode::equal ||
           (opcode >= Opcode::bit_and && opcode <= Opcode::bit_xor);
}

/// It is `opcode`, with a constant second operand.
bool has_constant(Value value, Opcode opcode) {
    return value->is(opcode) && value->operands[1]->is(Opcode::constant);
}

Value with_constant(Builder& b, Opcode opcode, Value x, Value constant) {
    const std::uint64_t k = constant->bits;
    const std::uint64_t ones = all_ones(bits_of(x->type));
    if (commutes(opcode) && opcode != Opcode::equal && has_constant(x, opcode))
        return b.apply(opcode, x->operands[0], b.apply(opcode, x->operands[1], constant));
    switch (opcode) {
    case Opcode::add:
    case Opcode::bit_xor: return k == 0 ? x : nullptr;
    case Opcode::subtract: return b.with(Opcode::add, x, -k);
    case Opcode::multiply: return k == 0 ? constant : k == 1 ? x : nullptr;
    case Opcode::bit_or: return k == 0 ? x : k == ones ? constant : nullptr;
    case Opcode::bit_and:
        if (k == 0) return constant;
        if (x->is(Opcode::sign_extend_low) && k <= all_ones(x->bits))
            return b.apply(opcode, x->operands[0], constant);
        return (k & (k + 1)) == 0 && upper_bound(x) <= k ? x : nullptr;
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::signed_shift_right: return k % bits_of(x->type) == 0 ? x : nullptr;
    case Opcode::unsigned_divide:
        if (upper_bound(x) < k) return b.constant(x->type, 0);
        [[fallthrough]];
    case Opcode::signed_divide: return k == 0 ? constant : k == 1 ? x : nullptr;
    case Opcode::unsigned_remainder:
        if (upper_bound(x) < k) return x;
        [[fallthrough]];
    case Opcode::signed_remainder: return k == 0 ? x : k == 1 ? b.constant(x->type, 0) : nullptr;
    case Opcode::unsigned_less: return k == 0 || upper_bound(x) < k ? b.constant(boolean, k != 0) : nullptr;
    case Opcode::equal:
        if (x->type == boolean) return k == 1 ? x : b.negation(x);
        if (has_constant(x, Opcode::select) && x->operands[2]->is(Opcode::constant))
            return b.select(x->operands[0], b.equals(x->operands[1], k), b.equals(x->operands[2], k));
        return nullptr;
    default: return nullptr;
    }
}

/// The condition that a number stands for, if it is always 1 or 0, as C makes of a comparison. Else null.
Value truth_in(Builder& b, Value x) {
    if (!x->is(Opcode::select) || !is_integer(x->type)) return nullptr;
    if (x->operands[1]->is_constant(1) && x->operands[2]->is_constant(0)) return x->operands[0];
    return x->operands[1]->is_constant(0) && x->operands[2]->is_constant(1) ? b.negation(x->operands[0])
                                                                            : nullptr;
}

/// The boolean x, for where `condition` is known to be `truth`. When `a && b` has lost its branch, this frees
/// the result from the register that b's side didn't set.
Value given(Builder& b, Value x, Value condition, bool truth, unsigned depth = 3) {
    if (condition->is_negation()) return given(b, x, condition->operands[0], !truth, depth);
    if (x == condition) return b.constant(boolean, truth);
    if (x->is_negation() && x->operands[0] == condition) return b.constant(boolean, !truth);
    if (depth == 0 || (!x->is(Opcode::select) && !x->is(Opcode::bit_and) && !x->is(Opcode::bit_or))) return x;
    std::vector<Value> operands = x->operands;
    for (Value& operand : operands) operand = given(b, operand, condition, truth, depth - 1);
    return operands == x->operands ? x : b.make(x->opcode, boolean, std::move(operands));
}

Value simpler_binary(Builder& b, Instruction& it) {
    if (commutes(it.opcode) && it.operands[0]->is(Opcode::constant))
        std::swap(it.operands[0], it.operands[1]);
    const Value x = it.operands[0];
    const Value y = it.operands[1];
    if (y->is(Opcode::constant)) return with_constant(b, it.opcode, x, y);
    if (it.is(Opcode::bit_and) || it.is(Opcode::bit_or))
        if (const Value first = truth_in(b, x), second = first ? truth_in(b, y) : nullptr; second)
            return b.select(b.apply(it.opcode, first, second), b.constant(it.type, 1),
                            b.constant(it.type, 0));
    if (it.type == boolean && (it.is(Opcode::bit_and) || it.is(Opcode::bit_or)) && x != y)
        if (const Value simpler = given(b, y, x, it.is(Opcode::bit_and)); simpler != y)
            return b.apply(it.opcode, x, simpler);
    if (x != y) return nullptr;
    switch (it.opcode) {
    case Opcode::bit_and:
    case Opcode::bit_or: return x;
    case Opcode::equal: return b.constant(boolean, 1);
    case Opcode::subtract:
    case Opcode::bit_xor:
    case Opcode::signed_less:
    case Opcode::unsigned_less: return b.constant(it.type, 0);
    default: return nullptr;
    }
}

Value simpler_select(Builder& b, Value condition, Value yes, Value no) {
    if (condition->is(Opcode::constant)) return condition->bits != 0 ? yes : no;
    if (yes == no) return yes;
    if (condition->is_negation()) return b.select(condition->operands[0], no, yes);
    const auto repeats = [&](Value arm) { return arm->is(Opcode::select) && arm->operands[0] == condition; };
    if (repeats(yes)) return b.select(condition, yes->operands[1], no);
    if (repeats(no)) return b.select(condition, yes, no->operands[2]);
    if (yes->type != boolean) return nullptr;
    // As `x >= w || y >= h` leaves it.
    const auto denies = [&](Value arm) { return arm->is_negation() && arm->operands[0] == condition; };
    if (denies(yes)) yes = b.constant(boolean, 0);
    if (denies(no)) no = b.constant(boolean, 1);
    if (yes == condition || yes->is_constant(1)) return b.apply(Opcode::bit_or, condition, no);
    if (no == condition || no->is_constant(0)) return b.apply(Opcode::bit_and, condition, yes);
    if (yes->is_constant(0)) return b.apply(Opcode::bit_and, b.negation(condition), no);
    if (no->is_constant(1)) return b.apply(Opcode::bit_or, b.negation(condition), yes);
    return nullptr;
}

Value simpler_unary(Builder& b, const Instruction& it) {
    const Value x = it.operands[0];
    const Value inner = x->operands.empty() ? nullptr : x->operands[0];
    switch (it.opcode) {
    case Opcode::bitcast: return x->is(Opcode::bitcast) ? inner : nullptr;
    case Opcode::canonical:
    case Opcode::uniform: return x->is(it.opcode) ? x : nullptr;
    case Opcode::truncate: return x->is(Opcode::zero_extend) || x->is(Opcode::sign_extend) ? inner : nullptr;
    case Opcode::zero_extend:
        return x->is(Opcode::truncate) && upper_bound(inner) <= UINT32_MAX ? inner : nullptr;
    case Opcode::sign_extend: return upper_bound(x) <= INT32_MAX ? b.bits_as(x, i64) : nullptr;
    case Opcode::sign_extend_low:
        if (upper_bound(x) <= all_ones(it.bits - 1) || (x->is(it.opcode) && x->bits <= it.bits)) return x;
        if (has_constant(x, Opcode::bit_and) && x->operands[1]->bits == all_ones(it.bits))
            return b.make(it.opcode, i32, {inner}, it.bits);
        return nullptr;
    case Opcode::at_most: return upper_bound(x) <= it.bits ? x : nullptr;
    case Opcode::pointer_tag: return x->is(Opcode::pack_pointer) ? inner : nullptr;
    case Opcode::pointer_offset: return x->is(Opcode::pack_pointer) ? x->operands[1] : nullptr;
    default: return nullptr;
    }
}

} // namespace

Value simplified(Builder& b, Instruction& it) {
    it.lanes = it.is(Opcode::lane_number) || it.is(Opcode::with_lane) ? it.bits : 1;
    if (it.is(Opcode::lane) || it.is(Opcode::any_lane))
        return it.operands[0]->lanes == 1 ? it.operands[0] : nullptr;
    if (it.lanes > 1) return nullptr;
    for (const Instruction* operand : it.operands) it.lanes = std::max(it.lanes, operand->lanes);
    if (const auto bits = fold(it)) return b.constant(it.type, *bits);
    if (it.is(Opcode::select)) return simpler_select(b, it.operands[0], it.operands[1], it.operands[2]);
    if (it.operands.size() == 1) return simpler_unary(b, it);
    const bool on_integers = it.operands.size() == 2 && !is_float(it.operands[0]->type);
    return on_integers && !it.is(Opcode::pack_pointer) ? simpler_binary(b, it) : nullptr;
}

} // namespace lazycl::compiler
