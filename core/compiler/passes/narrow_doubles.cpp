// Does in `float` what a kernel does in `double` between floats, as it does for `x * 0.5`, where the bits are
// the same.
//
//     v1 f64 = resize_float v0
//     v2 f64 = multiply v1 0.5      ->    v3 f32 = multiply v0 0.5f
//     v3 f32 = resize_float v2
//
// A double has more than twice a float's bits, so one + - * / or sqrt of floats rounds to the same float
// through a double as directly, subnormal results too. Two operations in a row don't, unless the first is
// exact.
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <bit>
#include <cmath>

namespace lazycl::compiler {
namespace {

/// How far up from a conversion it looks.
constexpr unsigned narrowing_depth = 5;

double double_in(Value constant) { return std::bit_cast<double>(constant->bits); }
Value narrow_constant(Builder& b, float x) { return b.constant(f32, std::bit_cast<std::uint32_t>(x)); }

/// Rounding its operands first gives what rounding its result would.
bool keeps_order_or_sign(const Instruction& it) {
    if (it.is(Opcode::math)) return it.builtin == Builtin::fabs;
    return it.is(Opcode::negate) || it.is(Opcode::canonical) || it.is(Opcode::select);
}

/// Of floats, it gives a float.
bool is_exact_on_floats(const Instruction& it) {
    using enum Builtin;
    constexpr Builtin exact[] = {fmin, fmax, floor, ceil, rint, round, trunc};
    return keeps_order_or_sign(it) || (it.is(Opcode::math) && std::ranges::count(exact, it.builtin) != 0);
}

bool rounds_once(const Instruction& it) {
    return it.is(Opcode::add) || it.is(Opcode::subtract) || it.is(Opcode::multiply) ||
           it.is(Opcode::divide) || (it.is(Opcode::math) && it.builtin == Builtin::sqrt);
}

bool holds_for_doubles_in(const Instruction& it, bool (*holds)(Value, unsigned), unsigned depth) {
    return depth != 0 &&
           std::ranges::all_of(it.operands, [&](Value x) { return x->type != f64 || holds(x, depth - 1); });
}

/// The double is always one that a float can hold.
bool is_a_float(Value value, unsigned depth) {
    if (value->is(Opcode::resize_float)) return true;
    if (value->is(Opcode::constant)) return static_cast<float>(double_in(value)) == double_in(value);
    return is_exact_on_floats(*value) && holds_for_doubles_in(*value, is_a_float, depth);
}

bool is_float_power_of_two(Value value) {
    int exponent = 0;
    return value->is(Opcode::constant) && is_a_float(value, 0) &&
           std::abs(std::frexp(double_in(value), &exponent)) == 0.5;
}

/// In a sum of a float and a float's product with a power of two, the operand that is the product. That has a
/// float's bits but maybe not its range, so the sum is an fma.
std::optional<unsigned> scaled_term(const Instruction& it, unsigned depth) {
    if (!it.is(Opcode::add) && !it.is(Opcode::subtract)) return std::nullopt;
    for (const unsigned side : {0U, 1U}) {
        const Instruction& term = *it.operands[side];
        if (term.is(Opcode::multiply) && std::ranges::any_of(term.operands, is_float_power_of_two) &&
            holds_for_doubles_in(term, is_a_float, depth) && is_a_float(it.operands[1 - side], depth))
            return side;
    }
    return std::nullopt;
}

/// Floats alone can give the float that the double rounds to.
bool rounds_in_floats(Value value, unsigned depth) {
    if (value->is(Opcode::constant) || is_a_float(value, depth)) return true;
    if (value->is(Opcode::from_signed) || value->is(Opcode::from_unsigned))
        return value->operands[0]->type == i32;
    if (keeps_order_or_sign(*value)) return holds_for_doubles_in(*value, rounds_in_floats, depth);
    return rounds_once(*value) &&
           (holds_for_doubles_in(*value, is_a_float, depth) || scaled_term(*value, depth));
}

/// That float.
Value narrowed(Builder& b, Value value) {
    if (value->type != f64) return value;
    if (value->is(Opcode::resize_float)) return value->operands[0];
    if (value->is(Opcode::constant)) return narrow_constant(b, static_cast<float>(double_in(value)));
    if (const auto side = scaled_term(*value, narrowing_depth)) {
        const auto signed_term = [&](Value x, unsigned at) {
            return value->is(Opcode::subtract) && at == 1 ? b.make(Opcode::negate, f32, {narrowed(b, x)})
                                                          : narrowed(b, x);
        };
        const std::vector<Value>& factors = value->operands[*side]->operands;
        return b.make(Opcode::fma, f32,
                      {signed_term(factors[0], *side), narrowed(b, factors[1]),
                       signed_term(value->operands[1 - *side], 1 - *side)});
    }
    Instruction narrow = *value;
    narrow.type = f32;
    for (Value& operand : narrow.operands) operand = narrowed(b, operand);
    return b.emit(std::move(narrow));
}

/// A constant between two floats gives way to the one of them that divides the floats in the same place.
Replacement narrowed_comparison(Builder& b, const Instruction& it) {
    std::array<Value, 2> sides{};
    for (const unsigned side : {0U, 1U}) {
        const Value x = it.operands[side];
        if (is_a_float(x, narrowing_depth)) continue;
        if (!x->is(Opcode::constant) || !is_a_float(it.operands[1 - side], narrowing_depth)) return keep;
        if (it.is(Opcode::equal)) return b.constant(boolean, 0);
        const bool upward = it.is(Opcode::less) == (side == 1);
        const auto nearest = static_cast<float>(double_in(x));
        const bool is_on_that_side = (nearest > double_in(x)) == upward;
        sides[side] = narrow_constant(
            b, is_on_that_side ? nearest : std::nextafter(nearest, upward ? INFINITY : -INFINITY));
    }
    for (const unsigned side : {0U, 1U})
        if (!sides[side]) sides[side] = narrowed(b, it.operands[side]);
    return b.compare(it.opcode, sides[0], sides[1]);
}

} // namespace

void narrow_doubles(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            if (it.operands.empty() || it.operands[0]->type != f64) return keep;
            if (it.is(Opcode::equal) || it.is(Opcode::less) || it.is(Opcode::less_equal))
                return narrowed_comparison(b, it);
            if (!it.is(Opcode::resize_float) || !rounds_in_floats(it.operands[0], narrowing_depth))
                return keep;
            return narrowed(b, it.operands[0]);
        });
    }
}

} // namespace lazycl::compiler
