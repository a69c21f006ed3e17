#include "lanes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <stdexcept>

namespace lazycl::reference {
namespace {

template <class F, class T>
const Instruction* compute_lane(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    const auto operand = [frame](Reg reg) { return from_slot<T>(frame[reg]); };
    if constexpr (std::is_invocable_v<F, T>)
        frame[self->out] = to_slot(F{}(operand(self->a)));
    else if constexpr (std::is_invocable_v<F, T, T>)
        frame[self->out] = to_slot(F{}(operand(self->a), operand(self->b)));
    else
        frame[self->out] = to_slot(F{}(operand(self->a), operand(self->b), operand(self->c)));
    return go_on(self + 1, frame, memory, fuel);
}

/// An operator. The double is exact, or for a quotient has so many digits that it rounds as the exact one
/// does.
template <class F>
const Instruction* compute_half(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    const auto operand = [frame](Reg reg) -> double { return float_of_half(frame[reg]); };
    const auto store = [&]<class T>(T result) {
        frame[self->out] =
            std::is_same_v<T, bool> ? to_slot(result) : half_of(result, clc::Rounding::nearest_even);
    };
    if constexpr (std::is_invocable_v<F, double>)
        store(F{}(operand(self->a)));
    else if constexpr (std::is_invocable_v<F, double, double>)
        store(F{}(operand(self->a), operand(self->b)));
    return go_on(self + 1, frame, memory, fuel);
}

template <class F, class T>
const Instruction* compare_and_jump(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    if (F{}(from_slot<T>(frame[self->a]), from_slot<T>(frame[self->b])) != (self->immediate != 0))
        return go_on(self + 1, frame, memory, fuel);
    return go_on(self + self->out, frame, memory, fuel);
}

template <class F>
Handler on_integers(clc::Scalar scalar, F /*function*/) {
    return for_integer(scalar, []<class T>(T) -> Handler { return compute_lane<F, T>; });
}
template <class F>
Handler on_floats(clc::Scalar scalar, F /*function*/) {
    return for_float(scalar, []<class T>(T) -> Handler { return compute_lane<F, T>; });
}
template <class F>
Handler on_numbers(clc::Scalar scalar, F function) {
    if (scalar == clc::Scalar::f16) return compute_half<F>;
    return clc::is_float(scalar) ? on_floats(scalar, function) : on_integers(scalar, function);
}

template <class Choose>
Handler for_comparison(clc::Operator op, Choose choose) {
    switch (op) {
    case clc::Operator::equal: return choose(std::equal_to{});
    case clc::Operator::not_equal: return choose(std::not_equal_to{});
    case clc::Operator::less: return choose(std::less{});
    case clc::Operator::less_equal: return choose(std::less_equal{});
    case clc::Operator::greater: return choose(std::greater{});
    default: return choose(std::greater_equal{});
    }
}

template <class T>
constexpr unsigned bits_of = 8 * sizeof(T);
template <class T>
using Unsigned = std::make_unsigned_t<T>;
/// Holds any product of two T, plus a third.
template <class T>
using Exact = std::conditional_t<std::is_same_v<T, std::uint64_t>, __uint128_t, __int128_t>;

/// The type in which + - * are defined for every T: modulo 2^64 for integers.
template <class T>
auto ring(T x) {
    if constexpr (std::is_integral_v<T>)
        return static_cast<std::uint64_t>(x);
    else
        return x;
}

template <class T>
T saturated(Exact<T> x) {
    return static_cast<T>(
        std::clamp<Exact<T>>(x, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class T>
T quotient(T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        if (b == 0) return 0;
        if (std::is_signed_v<T> && b == T(-1)) return T(0 - ring(a));
    }
    return a / b;
}

template <class T>
T high_half(T a, T b) {
    return T(Exact<T>{a} * b >> bits_of<T>);
}

template <class T>
T least(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(a) || (a == b && std::signbit(b))) return b;
    }
    return b < a ? b : a;
}

template <class T>
T greatest(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(a) || (a == b && std::signbit(a))) return b;
    }
    return b > a ? b : a;
}

template <class T>
constexpr T by_precision(float single, double wide) {
    if constexpr (std::is_same_v<T, float>)
        return single;
    else
        return wide;
}

Handler integer_lane(clc::Builtin builtin, clc::Scalar s) {
    using enum clc::Builtin;
    // clang-format off
    switch (builtin) {
    case abs: return on_integers(s, []<class T>(T a) { return T(a > 0 ? ring(a) : 0 - ring(a)); });
    case abs_diff: return on_integers(s, []<class T>(T a, T b) { return T(ring(greatest(a, b)) - ring(least(a, b))); });
    case clz: return on_integers(s, []<class T>(T a) { return T(std::countl_zero(Unsigned<T>(a))); });
    case ctz: return on_integers(s, []<class T>(T a) { return T(std::countr_zero(Unsigned<T>(a))); });
    case popcount: return on_integers(s, []<class T>(T a) { return T(std::popcount(Unsigned<T>(a))); });
    case add_sat: return on_integers(s, []<class T>(T a, T b) { return saturated<T>(Exact<T>{a} + b); });
    case sub_sat: return on_integers(s, []<class T>(T a, T b) { return std::is_unsigned_v<T> && a < b ? T(0) : saturated<T>(Exact<T>{a} - b); });
    case hadd: return on_integers(s, []<class T>(T a, T b) { return T((Exact<T>{a} + b) >> 1); });
    case rhadd: return on_integers(s, []<class T>(T a, T b) { return T((Exact<T>{a} + b + 1) >> 1); });
    case mul_hi: return on_integers(s, []<class T>(T a, T b) { return high_half(a, b); });
    case mad_hi: return on_integers(s, []<class T>(T a, T b, T c) { return T(ring(high_half(a, b)) + ring(c)); });
    case mad_sat: return on_integers(s, []<class T>(T a, T b, T c) { return saturated<T>(Exact<T>{a} * b + c); });
    case rotate: return on_integers(s, []<class T>(T a, T b) { return std::rotl(Unsigned<T>(a), int(ring(b) % bits_of<T>)); });
    case upsample: return on_integers(s, []<class T>(T a, T b) { return to_slot(a) << bits_of<T> % 64 | to_slot(b); });
    case mul24: return operator_lane(clc::Operator::multiply, s);
    default: return on_integers(s, []<class T>(T a, T b, T c) { return T(ring(a) * ring(b) + ring(c)); }); // mad24
    }
    // clang-format on
}

Handler common_lane(clc::Builtin builtin, clc::Scalar s) {
    using enum clc::Builtin;
    // clang-format off
    switch (builtin) {
    case min: return on_numbers(s, []<class T>(T a, T b) { return least(a, b); });
    case max: return on_numbers(s, []<class T>(T a, T b) { return greatest(a, b); });
    case clamp: return on_numbers(s, []<class T>(T x, T low, T high) { return least(greatest(x, low), high); });
    case degrees: return on_floats(s, []<class T>(T x) { return x * by_precision<T>(0x1.ca5dc2p+5F, 0x1.ca5dc1a63c1f8p+5); });
    case radians: return on_floats(s, []<class T>(T x) { return x * by_precision<T>(0x1.1df46ap-6F, 0x1.1df46a2529d39p-6); });
    case sign: return on_floats(s, []<class T>(T x) { return std::isnan(x) ? T(0) : std::copysign(T(x != 0), x); });
    case step: return on_floats(s, []<class T>(T edge, T x) { return T(x < edge ? 0 : 1); });
    case mix: return on_floats(s, []<class T>(T x, T y, T a) { return x + (y - x) * a; });
    default: return on_floats(s, []<class T>(T low, T high, T x) { // smoothstep
        const T t = least(greatest((x - low) / (high - low), T(0)), T(1));
        return t * t * (3 - 2 * t);
    });
    }
    // clang-format on
}

Handler relational_lane(clc::Builtin builtin, clc::Scalar s) {
    using enum clc::Builtin;
    switch (builtin) {
    case isequal: return operator_lane(clc::Operator::equal, s);
    case isnotequal: return operator_lane(clc::Operator::not_equal, s);
    case isgreater: return operator_lane(clc::Operator::greater, s);
    case isgreaterequal: return operator_lane(clc::Operator::greater_equal, s);
    case isless: return operator_lane(clc::Operator::less, s);
    case islessequal: return operator_lane(clc::Operator::less_equal, s);
    case islessgreater: return on_floats(s, [](auto a, auto b) { return std::islessgreater(a, b); });
    case isordered: return on_floats(s, [](auto a, auto b) { return !std::isunordered(a, b); });
    case isunordered: return on_floats(s, [](auto a, auto b) { return std::isunordered(a, b); });
    case isfinite: return on_floats(s, [](auto a) { return std::isfinite(a); });
    case isinf: return on_floats(s, [](auto a) { return std::isinf(a); });
    case isnan: return on_floats(s, [](auto a) { return std::isnan(a); });
    case isnormal: return on_floats(s, [](auto a) { return std::isnormal(a); });
    case signbit: return on_floats(s, [](auto a) { return std::signbit(a); });
    default: // bitselect
        return on_integers(clc::Scalar::u64, [](Slot a, Slot b, Slot c) { return (a & ~c) | (b & c); });
    }
}

} // namespace

Handler operator_lane(clc::Operator op, clc::Scalar s) {
    using enum clc::Operator;
    // clang-format off
    switch (op) {
    case negate: return on_numbers(s, []<class T>(T a) { return T(-ring(a)); });
    case bit_not: return on_integers(s, []<class T>(T a) { return T(~a); });
    case logical_not: return on_numbers(s, []<class T>(T a) { return a == 0; });
    case add: return on_numbers(s, []<class T>(T a, T b) { return T(ring(a) + ring(b)); });
    case subtract: return on_numbers(s, []<class T>(T a, T b) { return T(ring(a) - ring(b)); });
    case multiply: return on_numbers(s, []<class T>(T a, T b) { return T(ring(a) * ring(b)); });
    case divide: return on_numbers(s, []<class T>(T a, T b) { return quotient(a, b); });
    case remainder: return on_integers(s, []<class T>(T a, T b) { return T(ring(a) - ring(quotient(a, b)) * ring(b)); });
    case bit_and: return compute_lane<std::bit_and<Slot>, Slot>;
    case bit_or: return compute_lane<std::bit_or<Slot>, Slot>;
    case bit_xor: return compute_lane<std::bit_xor<Slot>, Slot>;
    case shift_left: return on_integers(s, []<class T>(T a, T b) { return T(ring(a) << ring(b) % bits_of<T>); });
    case shift_right: return on_integers(s, []<class T>(T a, T b) { return T(a >> ring(b) % bits_of<T>); });
    case logical_and: return on_numbers(s, []<class T>(T a, T b) { return a != 0 && b != 0; });
    case logical_or: return on_numbers(s, []<class T>(T a, T b) { return a != 0 || b != 0; });
    default: return for_comparison(op, [s](auto compare) { return on_numbers(s, compare); });
    }
    // clang-format on
}

Handler comparing_jump(clc::Operator op, clc::Scalar scalar) {
    return for_comparison(op, [scalar]<class F>(F) {
        return for_number(scalar, []<class T>(T) -> Handler { return compare_and_jump<F, T>; });
    });
}

Handler builtin_lane(clc::Builtin builtin, clc::Scalar scalar) {
    switch (clc::info(builtin).group) {
    case clc::BuiltinGroup::integer: return integer_lane(builtin, scalar);
    case clc::BuiltinGroup::common: return common_lane(builtin, scalar);
    case clc::BuiltinGroup::relational: return relational_lane(builtin, scalar);
    default: throw std::logic_error("no lane function for " + std::string(clc::info(builtin).name));
    }
}

Handler combining_lane(clc::Collective::Operation operation, clc::Scalar scalar) {
    if (operation == clc::Collective::Operation::add) return operator_lane(clc::Operator::add, scalar);
    return common_lane(operation == clc::Collective::Operation::min ? clc::Builtin::min : clc::Builtin::max,
                       scalar);
}

Slot run_lane(Handler lane, Slot a, Slot b, Memory& memory) {
    const Instruction instruction{.run = lane, .b = 1};
    Slot frame[] = {a, b};
    lane(&instruction, frame, memory, 0);
    return frame[0];
}

Handler length_scale(clc::Scalar scalar) {
    return on_floats(scalar, []<class T>(T largest) {
        if (largest > by_precision<T>(0x1p60F, 0x1p500)) return by_precision<T>(0x1p-66F, 0x1p-514);
        if (largest < by_precision<T>(0x1p-50F, 0x1p-450)) return by_precision<T>(0x1p100F, 0x1p700);
        return T(1);
    });
}

Handler tame_infinity(clc::Scalar scalar) {
    return on_floats(scalar, []<class T>(T x, T largest) {
        if (!std::isinf(largest)) return x;
        return std::isinf(x) ? std::copysign(T(1), x) : 0 * x;
    });
}

} // namespace lazycl::reference
