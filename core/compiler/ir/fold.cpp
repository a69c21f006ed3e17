// Instructions on constants. Working them out here keeps them from drivers, whose own folding of NaNs and
// conversions has been wrong. The thread must be in the default floating-point mode.
#include "compiler/ir/builder.hpp"
#include "math/library.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace lazycl::compiler {
namespace {

std::uint64_t pattern(float x) { return std::bit_cast<std::uint32_t>(x); }
std::uint64_t pattern(double x) { return std::bit_cast<std::uint64_t>(x); }

std::uint64_t saturated(double x, unsigned bits, bool with_sign) {
    if (std::isnan(x)) return 0;
    const unsigned magnitude = with_sign ? bits - 1 : bits;
    const double limit = std::ldexp(1.0, static_cast<int>(magnitude));
    if (x >= limit) return all_ones(magnitude);
    if (x <= (with_sign ? -limit : 0)) return with_sign ? ~all_ones(magnitude) : 0;
    return with_sign ? static_cast<std::uint64_t>(static_cast<std::int64_t>(x))
                     : static_cast<std::uint64_t>(x);
}

template <class Real, class Bits>
std::optional<std::uint64_t> fold_reals(const Instruction& it, const std::array<std::uint64_t, 3>& bits) {
    const auto real = [&](unsigned i) { return std::bit_cast<Real>(static_cast<Bits>(bits[i])); };
    const Real a = real(0);
    const Real b = real(1);
    switch (it.opcode) {
    case Opcode::add: return pattern(a + b);
    case Opcode::subtract: return pattern(a - b);
    case Opcode::multiply: return pattern(a * b);
    case Opcode::divide: return pattern(a / b);
    case Opcode::negate: return pattern(-a);
    case Opcode::fma: return pattern(std::fma(a, b, real(2)));
    case Opcode::canonical:
        return !std::isnan(a) ? bits[0] : it.type == f32 ? 0x7fc00000 : 0x7ff8000000000000;
    case Opcode::equal: return a == b;
    case Opcode::less: return a < b;
    case Opcode::less_equal: return a <= b;
    case Opcode::to_signed: return saturated(a, bits_of(it.type), true);
    case Opcode::to_unsigned: return saturated(a, bits_of(it.type), false);
    case Opcode::resize_float: return it.type == f32 ? pattern(static_cast<float>(a)) : pattern(double{a});
    default: return std::nullopt;
    }
}

template <class Integer>
std::uint64_t real_of(Integer x, ValueType type) {
    return type == f32 ? pattern(static_cast<float>(x)) : pattern(static_cast<double>(x));
}

std::optional<std::uint64_t> fold_integers(const Instruction& it, std::uint64_t a, std::uint64_t b) {
    const unsigned width = bits_of(it.operands[0]->type);
    const std::int64_t signed_a = as_signed(a, width);
    const std::int64_t signed_b = as_signed(b, width);
    switch (it.opcode) {
    case Opcode::add: return a + b;
    case Opcode::subtract: return a - b;
    case Opcode::multiply: return a * b;
    case Opcode::signed_divide: return b == 0 ? 0 : signed_b == -1 ? -a : signed_a / signed_b;
    case Opcode::unsigned_divide: return b == 0 ? 0 : a / b;
    case Opcode::signed_remainder: return b == 0 ? a : signed_b == -1 ? 0 : signed_a % signed_b;
    case Opcode::unsigned_remainder: return b == 0 ? a : a % b;
    case Opcode::bit_and: return a & b;
    case Opcode::bit_or: return a | b;
    case Opcode::bit_xor: return a ^ b;
    case Opcode::shift_left: return a << b % width;
    case Opcode::shift_right: return a >> b % width;
    case Opcode::signed_shift_right: return signed_a >> b % width;
    case Opcode::multiply_high: return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> width);
    case Opcode::leading_zeros: return std::countl_zero(a) - (64 - width);
    case Opcode::count_ones: return std::popcount(a);
    case Opcode::equal: return a == b;
    case Opcode::signed_less: return signed_a < signed_b;
    case Opcode::unsigned_less: return a < b;
    case Opcode::zero_extend:
    case Opcode::truncate: return a;
    case Opcode::sign_extend: return signed_a;
    case Opcode::sign_extend_low: return as_signed(a, it.bits);
    case Opcode::from_signed: return real_of(signed_a, it.type);
    case Opcode::from_unsigned: return real_of(a, it.type);
    case Opcode::pack_pointer: return (a << 48) + b;
    case Opcode::pointer_tag: return (a + (std::uint64_t{1} << 47)) >> 48;
    case Opcode::pointer_offset: return as_signed(a, 48);
    default: return std::nullopt;
    }
}

} // namespace

std::string math_name(const Instruction& instruction) {
    return fmt::format("lzm_{}_f{}", clc::info(instruction.builtin).name,
                       bits_of(instruction.operands[0]->type));
}

std::optional<std::uint64_t> fold(const Instruction& it) {
    if (it.operands.empty()) return std::nullopt;
    std::array<std::uint64_t, 3> bits{};
    for (std::size_t i = 0; i < it.operands.size(); ++i) {
        if (!it.operands[i]->is(Opcode::constant)) return std::nullopt;
        bits[i] = it.operands[i]->bits;
    }
    return fold(it, bits);
}

std::optional<std::uint64_t> fold(const Instruction& it, const std::array<std::uint64_t, 3>& bits) {
    if (it.is(Opcode::bitcast) || it.is(Opcode::at_most) || it.is(Opcode::uniform)) return bits[0];
    if (it.is(Opcode::math)) {
        std::uint64_t stored = 0;
        const std::uint64_t result = math::host_function(math_name(it))(bits.data(), &stored);
        return it.bits == 1 ? stored : result;
    }
    switch (it.operands[0]->type) {
    case f32: return fold_reals<float, std::uint32_t>(it, bits);
    case f64: return fold_reals<double, std::uint64_t>(it, bits);
    default: return fold_integers(it, bits[0], bits[1]);
    }
}

} // namespace lazycl::compiler
