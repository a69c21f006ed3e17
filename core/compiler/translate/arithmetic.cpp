// The strict rules for operators and for conversions between integers, on one lane.
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {
namespace {

Opcode opcode_for(Operator op, Scalar scalar) {
    const bool with_sign = is_signed(scalar);
    switch (op) {
    case Operator::add: return Opcode::add;
    case Operator::subtract: return Opcode::subtract;
    case Operator::multiply: return Opcode::multiply;
    case Operator::divide:
        return is_float(scalar) ? Opcode::divide
               : with_sign      ? Opcode::signed_divide
                                : Opcode::unsigned_divide;
    case Operator::remainder: return with_sign ? Opcode::signed_remainder : Opcode::unsigned_remainder;
    case Operator::bit_and: return Opcode::bit_and;
    case Operator::bit_or: return Opcode::bit_or;
    case Operator::bit_xor: return Opcode::bit_xor;
    case Operator::shift_left: return Opcode::shift_left;
    default: return with_sign ? Opcode::signed_shift_right : Opcode::shift_right;
    }
}

/// The bits of the largest value that are set.
unsigned magnitude_bits(Scalar scalar) { return 8 * size_of(scalar) - (is_signed(scalar) ? 1 : 0); }

} // namespace

Value normalized(Builder& b, Value value, Scalar scalar) {
    const unsigned bits = 8 * size_of(scalar);
    if (bits >= 32) return value;
    return is_signed(scalar) ? b.make(Opcode::sign_extend_low, i32, {value}, bits)
                             : b.with(Opcode::bit_and, value, all_ones(bits));
}

Value canonical(Builder& b, Value value) {
    return is_float(value->type) ? b.make(Opcode::canonical, value->type, {value}) : value;
}

Value arithmetic(Builder& b, Operator op, Scalar scalar, Value x, Value y) {
    if (scalar == Scalar::f16) return nearest_half(b, b.apply(opcode_for(op, scalar), x, y));
    if (is_float(scalar)) return canonical(b, b.apply(opcode_for(op, scalar), x, y));
    if ((op == Operator::shift_left || op == Operator::shift_right) && size_of(scalar) < 4)
        y = b.with(Opcode::bit_and, y, 8 * size_of(scalar) - 1);
    return normalized(b, b.apply(opcode_for(op, scalar), x, y), scalar);
}

Value comparison(Builder& b, Operator op, Scalar scalar, Value x, Value y) {
    if (x->type == boolean) {
        x = convert_integer(b, x, scalar, Scalar::u32, false);
        y = convert_integer(b, y, scalar, Scalar::u32, false);
    }
    const Opcode less = is_float(scalar)    ? Opcode::less
                        : is_signed(scalar) ? Opcode::signed_less
                                            : Opcode::unsigned_less;
    switch (op) {
    case Operator::equal: return b.compare(Opcode::equal, x, y);
    case Operator::not_equal: return b.negation(b.compare(Opcode::equal, x, y));
    case Operator::less: return b.compare(less, x, y);
    case Operator::greater: return b.compare(less, y, x);
    case Operator::less_equal:
        return is_float(scalar) ? b.compare(Opcode::less_equal, x, y) : b.negation(b.compare(less, y, x));
    default: return comparison(b, Operator::less_equal, scalar, y, x);
    }
}

Value truth_as(Builder& b, Value truth, const CType& type) {
    const ValueType result = type_for(type.scalar);
    if (result == boolean) return truth;
    return b.select(truth, b.constant(result, type.is_vector() ? -1 : 1), b.constant(result, 0));
}

Value top_bit(Builder& b, Value value, Scalar scalar) {
    if (size_of(scalar) < 4 && !is_signed(scalar))
        return b.below(b.constant(i32, all_ones(8 * size_of(scalar) - 1)), value);
    return b.compare(Opcode::signed_less, value, b.constant(value->type, 0));
}

Value convert_integer(Builder& b, Value value, Scalar from, Scalar to, bool saturate) {
    const ValueType type = type_for(to);
    if (from == Scalar::boolean) return b.select(value, b.constant(type, 1), b.constant(type, 0));
    if (saturate && is_signed(from) && (!is_signed(to) || size_of(to) < size_of(from))) {
        const Value least = b.constant(value->type, is_signed(to) ? ~all_ones(magnitude_bits(to)) : 0);
        value = b.select(b.compare(Opcode::signed_less, value, least), least, value);
    }
    if (saturate && magnitude_bits(to) < magnitude_bits(from)) {
        const Value most = b.constant(value->type, all_ones(magnitude_bits(to)));
        value = b.select(comparison(b, Operator::greater, from, value, most), most, value);
    }
    if (type == i64 && value->type == i32 && is_signed(from))
        return b.make(Opcode::sign_extend, i64, {value});
    const bool fits = magnitude_bits(from) <= magnitude_bits(to) && (is_signed(to) || !is_signed(from));
    value = b.bits_as(value, type);
    return fits || saturate ? value : normalized(b, value, to);
}

Lanes reinterpreted(Builder& b, Lanes lanes, const CType& from, const CType& to) {
    if (from.lanes == 3) lanes.push_back(b.constant(lanes[0]->type, 0));
    if (from.scalar == Scalar::f16)
        for (Value& lane : lanes) lane = bits_of_half(b, lane);
    const unsigned from_bytes = size_of(from.scalar);
    const unsigned to_bytes = size_of(to.scalar);
    const ValueType word = integer_of(std::max(from_bytes, to_bytes));
    Lanes result;
    for (unsigned at = 0; result.size() < to.lanes; at += to_bytes) {
        Value lane =
            b.with(Opcode::shift_right, b.bits_as(lanes[at / from_bytes], word), 8 * (at % from_bytes));
        for (unsigned more = from_bytes; more < to_bytes; more += from_bytes) {
            const Value next = b.bits_as(lanes[(at + more) / from_bytes], word);
            const Value low = b.with(Opcode::bit_and, lane, all_ones(8 * more));
            lane = b.apply(Opcode::bit_or, low, b.with(Opcode::shift_left, next, 8 * more));
        }
        result.push_back(to.scalar == Scalar::f16
                             ? half_from_bits(b, b.bits_as(lane, i32))
                             : normalized(b, b.bits_as(lane, type_for(to.scalar)), to.scalar));
    }
    return result;
}

Value pick(Builder& b, const Lanes& choices, Value index) {
    Value result = choices[0];
    for (std::size_t i = 1; i < choices.size(); ++i)
        result = b.select(b.equals(index, i), choices[i], result);
    return result;
}

} // namespace lazycl::compiler
