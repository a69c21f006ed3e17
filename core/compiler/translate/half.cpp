// Halves. No driver sees one: a half is held as the f32 of the same value, and a NaN as the f32 that has its
// sign and payload. A float has over twice the digits, so `+ - * /` and sqrt, rounded again, are rounded
// once.
#include "compiler/translate/translator.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::compiler {
namespace {

constexpr std::uint32_t half_bias = (127 - 15) << 23;
constexpr std::uint32_t least_normal_half = 0x38800000;

Value float_constant(Builder& b, float x) { return b.constant(f32, std::bit_cast<std::uint32_t>(x)); }

/// Whether the float function's result needs no rounding, or can be rounded again.
bool float_will_do(Builtin builtin) {
    using enum Builtin;
    constexpr Builtin exact[] = {ceil,      copysign, fabs,  fdim,  floor, fmax,   fmin,   fmod,
                                 fract,     frexp,    ilogb, ldexp, logb,  maxmag, minmag, modf,
                                 remainder, remquo,   rint,  round, sqrt,  trunc};
    return std::ranges::count(exact, builtin) != 0;
}

} // namespace

Value half_from_bits(Builder& b, Value bits) {
    const Value size = b.with(Opcode::bit_and, bits, 0x7fff);
    const Value bias = b.select(b.below(size, b.constant(i32, 0x7c00)), b.constant(i32, half_bias),
                                b.constant(i32, 2 * half_bias));
    const Value normal = b.add(b.with(Opcode::shift_left, size, 13), bias);
    const Value tiny = b.multiply(b.make(Opcode::from_signed, f32, {size}), float_constant(b, 0x1p-24F));
    const Value sign = b.with(Opcode::shift_left, b.with(Opcode::bit_and, bits, 0x8000), 16);
    const Value result = b.select(b.below(size, b.constant(i32, 0x400)), b.bits_as(tiny, i32), normal);
    return b.bits_as(b.apply(Opcode::bit_or, result, sign), f32);
}

Value bits_of_half(Builder& b, Value half) {
    const Value bits = b.bits_as(half, i32);
    const Value size = b.with(Opcode::bit_and, bits, 0x7fffffff);
    const Value bias = b.select(b.below(size, b.constant(i32, 0x7f800000)), b.constant(i32, half_bias),
                                b.constant(i32, 2 * half_bias));
    const Value normal = b.with(Opcode::shift_right, b.apply(Opcode::subtract, size, bias), 13);
    // The last place of 0.5 is that of a subnormal half.
    const Value tiny = b.bits_as(b.add(b.bits_as(size, f32), float_constant(b, 0.5F)), i32);
    const Value result = b.select(b.below(size, b.constant(i32, least_normal_half)),
                                  b.with(Opcode::bit_and, tiny, 0x3ff), normal);
    return b.apply(Opcode::bit_or, result,
                   b.with(Opcode::bit_and, b.with(Opcode::shift_right, bits, 16), 0x8000));
}

Value nearest_half(Builder& b, Value x) {
    const Value bits = b.bits_as(x, i32);
    const Value least = b.constant(i32, least_normal_half);
    const Value most = b.bits_as(float_constant(b, 0x1p16F), i32);
    Value exponent = b.with(Opcode::bit_and, bits, 0x7f800000);
    exponent = b.select(b.below(exponent, least), least, exponent);
    exponent = b.select(b.below(most, exponent), most, exponent);
    // 1.5 * 2^13 times that power of two has the half's last place, so adding it rounds.
    const Value shifter = b.bits_as(b.with(Opcode::add, exponent, 13 << 23 | 1 << 22), f32);
    Value rounded = b.apply(Opcode::subtract, b.add(x, shifter), shifter);
    // What is too large for a half overflows here.
    rounded = b.multiply(b.multiply(rounded, float_constant(b, 0x1p112F)), float_constant(b, 0x1p-112F));
    const Value sign = b.with(Opcode::bit_and, bits, 0x80000000);
    return canonical(b, b.bits_as(b.apply(Opcode::bit_or, b.bits_as(rounded, i32), sign), f32));
}

Value FunctionTranslator::to_half(Value x, Scalar from, clc::Rounding rounding) {
    // An integer that a float can't hold is far too large either way.
    if (!is_float(from)) x = convert(x, from, Scalar::f32, clc::Rounding::nearest_even, false);
    if (x->type == f32 && rounding == clc::Rounding::nearest_even) return nearest_half(b, x);
    const Lanes given{x, b.constant(i32, static_cast<unsigned>(rounding))};
    return half_from_bits(b, helper("to_half", x->type == f32 ? Scalar::f32 : Scalar::f64, given)[0]);
}

Value FunctionTranslator::math_of_halves(Instruction call) {
    const Builtin builtin = call.builtin;
    if (builtin == Builtin::fma) return helper("half_fma", Scalar::f32, call.operands)[0];
    if (builtin == Builtin::nextafter) return helper("half_nextafter", Scalar::f32, call.operands)[0];
    const Scalar wide = float_will_do(builtin) ? Scalar::f32 : Scalar::f64;
    for (Value& operand : call.operands)
        if (is_float(operand->type) && wide == Scalar::f64)
            operand = b.make(Opcode::resize_float, f64, {operand});
    if (!is_float(call.type)) return b.emit(std::move(call));
    call.type = type_for(wide);
    const bool is_fraction = builtin == Builtin::fract && call.bits == 0;
    const Value result = to_half(b.emit(std::move(call)), wide, clc::Rounding::nearest_even);
    if (!is_fraction) return result;
    return b.select(b.compare(Opcode::equal, result, float_constant(b, 1)), float_constant(b, 0x1.ffcp-1F),
                    result);
}

} // namespace lazycl::compiler
