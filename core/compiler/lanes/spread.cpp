// Values and registers. A stepping value is computed both as a vector and from its first lane, and whichever
// turns out not to be needed is dead code.
#include "compiler/ir/range.hpp"
#include "compiler/lanes/lane_writer.hpp"

namespace lazycl::compiler {

LaneWriter::Spread LaneWriter::plain(Value value) {
    return {value, value, b.constant(boolean, 1), b.constant(boolean, 1)};
}

LaneWriter::Spread LaneWriter::spread(Value value) {
    const auto found = spreads_.find(value);
    return found == spreads_.end() ? plain(value) : found->second;
}

Value LaneWriter::steps_from(Value first, std::int64_t step) {
    const Value numbers = b.make(Opcode::lane_number, first->type, {}, lanes_);
    return b.add(b.with(Opcode::multiply, numbers, step), first);
}

Value LaneWriter::with_operands(const Instruction& it, Value Spread::*part) {
    // What is known of a value needn't hold in a lane that takes no part.
    if ((it.is(Opcode::at_most) || it.is(Opcode::uniform)) && !strides_.of(&it).is_uniform())
        return spread(it.operands[0]).*part;
    Instruction copy = it;
    for (Value& operand : copy.operands) operand = spread(operand).*part;
    return b.emit(std::move(copy));
}

LaneWriter::Spread LaneWriter::compute(const Instruction& it) {
    Spread result = plain(b.constant(it.type, 0));
    const Stride stride = strides_.of(&it);
    if (!it.is(Opcode::lane_number)) {
        result.whole =
            stride.steps() && divides_by_variable(it) ? quotients(it) : with_operands(it, &Spread::whole);
        if (stride.varies()) return {result.whole};
        result = is_linear(it) ? follow(it, result) : verify(it, result);
    }
    if (result.holds->is_constant(1) && result.unwrapped->is_constant(1))
        result.whole = steps_from(result.first, stride.step);
    return result;
}

LaneWriter::Spread LaneWriter::follow(const Instruction& it, Spread result) {
    result.first = with_operands(it, &Spread::first);
    for (const Value operand : it.operands) {
        result.holds = b.apply(Opcode::bit_and, result.holds, spread(operand).holds);
        if (it.type == i64)
            result.unwrapped = b.apply(Opcode::bit_and, result.unwrapped, spread(operand).unwrapped);
    }
    const std::int64_t span = (lanes_ - 1) * strides_.of(&it).step;
    if ((!it.is(Opcode::zero_extend) && !it.is(Opcode::sign_extend)) || span == 0) return result;
    const Value narrow = spread(it.operands[0]).first;
    if (span > 0 && upper_bound(it.operands[0]) <= INT32_MAX) {
        // The first lane may take no part, and lie a little below zero.
        result.first = b.make(Opcode::sign_extend, i64, {narrow});
        return result;
    }
    const bool is_signed = it.is(Opcode::sign_extend);
    const Opcode less = is_signed ? Opcode::signed_less : Opcode::unsigned_less;
    const Value limit = b.constant(i32, (is_signed ? INT32_MIN : 0) - span - (span < 0 ? 1 : 0));
    result.unwrapped = span > 0 ? b.compare(less, narrow, limit) : b.compare(less, limit, narrow);
    return result;
}

LaneWriter::Spread LaneWriter::verify(const Instruction& it, Spread result) {
    const std::int64_t step = strides_.of(&it).step;
    if (it.is(Opcode::select)) {
        const Spread yes = spread(it.operands[1]), no = spread(it.operands[2]);
        const bool yes_fits = strides_.of(it.operands[1]).step == step && strides_.of(it.operands[1]).steps();
        const bool no_fits = strides_.of(it.operands[2]).step == step && strides_.of(it.operands[2]).steps();
        const Value condition = spread(it.operands[0]).whole;
        const Value in_first = b.make(Opcode::lane, boolean, {condition, b.constant(i32, 0)});
        result.first = yes_fits && no_fits ? b.select(in_first, yes.first, no.first)
                       : yes_fits          ? yes.first
                                           : no.first;
        if (yes_fits && no_fits && condition->lanes == 1)
            return {result.whole, result.first, b.select(condition, yes.holds, no.holds),
                    b.select(condition, yes.unwrapped, no.unwrapped)};
    } else {
        result.first = with_operands(it, &Spread::first);
    }
    result.holds = b.compare(Opcode::equal, result.whole, steps_from(result.first, step));
    return result;
}

/// A processor divides one lane at a time. One division serves all unless they straddle a multiple.
Value LaneWriter::quotients(const Instruction& it) {
    const Spread x = spread(it.operands[0]), y = spread(it.operands[1]);
    const std::int64_t step = strides_.of(it.operands[0]).step;
    if (step < 0 || !strides_.of(it.operands[1]).is_uniform()) return with_operands(it, &Spread::whole);
    const Value rest = b.apply(Opcode::unsigned_remainder, x.first, y.first);
    // With both so far from the sign bit, signed division is unsigned, and nothing wraps.
    const Value limit = b.constant(it.type, all_ones(bits_of(it.type)) >> 2);
    Value is_even = b.apply(Opcode::bit_and, b.below(x.first, limit), b.below(y.first, limit));
    is_even =
        b.apply(Opcode::bit_and, is_even, b.below(b.with(Opcode::add, rest, (lanes_ - 1) * step), y.first));
    is_even = b.apply(Opcode::bit_and, is_even, b.apply(Opcode::bit_and, x.unwrapped, holds_under_mask(x)));
    const bool is_remainder = it.is(Opcode::signed_remainder) || it.is(Opcode::unsigned_remainder);
    Register* result = vector_register(it.type);
    const auto once = [&] {
        b.set(result,
              is_remainder ? steps_from(rest, step) : b.apply(Opcode::unsigned_divide, x.first, y.first));
    };
    b.if_(is_even, once, [&] { b.set(result, with_operands(it, &Spread::whole)); });
    return b.get(result);
}

Value LaneWriter::holds_under_mask(const Spread& value) {
    return b.negation(any(b.apply(Opcode::bit_and, mask_.lanes, b.negation(value.holds))));
}

Register* LaneWriter::vector_register(ValueType type, std::string name) {
    Register* held = b.routine.new_register(type, std::move(name));
    held->lanes = lanes_;
    return held;
}

LaneWriter::Spread LaneWriter::get(Register* held) {
    const Stride stride = strides_.of(held);
    if (stride.is_uniform()) return plain(b.get(held));
    const auto& mirrors = mirrors_of(held);
    if (stride.varies()) return {b.get(mirrors[0])};
    return {b.get(mirrors[0]), b.get(mirrors[1]), b.get(mirrors[2]), b.get(mirrors[3])};
}

void LaneWriter::set(Register* held, const Spread& value) {
    const Stride stride = strides_.of(held);
    if (stride.is_uniform()) return b.set(held, value.whole);
    const Value members[] = {value.whole, value.first, value.holds, value.unwrapped};
    for (unsigned i = 0; i < (stride.varies() ? 1 : 4); ++i) b.set(mirrors_of(held)[i], members[i]);
}

const std::array<Register*, 4>& LaneWriter::mirrors_of(const Register* held) {
    auto& mirrors = mirrors_[held];
    if (mirrors[0]) return mirrors;
    mirrors[0] = vector_register(held->type, held->name);
    if (strides_.of(held).varies()) return mirrors;
    mirrors[1] = b.routine.new_register(held->type, held->name);
    mirrors[2] = vector_register(boolean, "holds");
    mirrors[3] = b.routine.new_register(boolean, "unwrapped");
    return mirrors;
}

} // namespace lazycl::compiler
