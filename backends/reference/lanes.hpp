// The instructions that compute one lane: `out` from `a`, `b` and `c`. They are the rules of docs/strict.md.
#pragma once

#include "bytecode.hpp"

#include <bit>
#include <type_traits>

namespace lazycl::reference {

template <class T>
T from_slot(Slot slot) {
    if constexpr (std::is_same_v<T, float>) return std::bit_cast<float>(static_cast<std::uint32_t>(slot));
    if constexpr (std::is_same_v<T, double>) return std::bit_cast<double>(slot);
    return static_cast<T>(slot);
}

constexpr Slot canonical_nan(clc::Scalar scalar) {
    if (scalar == clc::Scalar::f16) return 0x7e00;
    return scalar == clc::Scalar::f32 ? 0x7fc00000 : 0x7ff8000000000000;
}

/// Whatever was computed comes through here, so this is where a NaN becomes canonical.
inline Slot to_slot(float x) {
    return x != x ? canonical_nan(clc::Scalar::f32) : std::bit_cast<std::uint32_t>(x);
}
inline Slot to_slot(double x) { return x != x ? canonical_nan(clc::Scalar::f64) : std::bit_cast<Slot>(x); }
inline Slot to_slot(bool x) { return x ? 1 : 0; }
template <class T>
Slot to_slot(T x) {
    return static_cast<std::make_unsigned_t<T>>(x);
}

/// Each of these three gives `choose(T{})` for the C++ type T of `scalar`.
template <class Choose>
Handler for_integer(clc::Scalar scalar, Choose choose) {
    switch (scalar) {
    case clc::Scalar::i8: return choose(std::int8_t{});
    case clc::Scalar::boolean:
    case clc::Scalar::u8: return choose(std::uint8_t{});
    case clc::Scalar::i16: return choose(std::int16_t{});
    case clc::Scalar::u16: return choose(std::uint16_t{});
    case clc::Scalar::i32: return choose(std::int32_t{});
    case clc::Scalar::u32: return choose(std::uint32_t{});
    case clc::Scalar::i64: return choose(std::int64_t{});
    default: return choose(std::uint64_t{}); // pointers and events too
    }
}
template <class Choose>
Handler for_float(clc::Scalar scalar, Choose choose) {
    return scalar == clc::Scalar::f32 ? choose(float{}) : choose(double{});
}
template <class Choose>
Handler for_number(clc::Scalar scalar, Choose choose) {
    return clc::is_float(scalar) ? for_float(scalar, choose) : for_integer(scalar, choose);
}

/// A unary or binary operator. A comparison and `!` give 0 or 1.
Handler operator_lane(clc::Operator op, clc::Scalar scalar);
/// Jumps by `out` if the comparison gives `immediate`. Not for halves.
Handler comparing_jump(clc::Operator op, clc::Scalar scalar);
/// An integer, common or relational function that goes lane by lane. A test gives 0 or 1.
Handler builtin_lane(clc::Builtin builtin, clc::Scalar scalar);

Handler combining_lane(clc::Collective::Operation operation, clc::Scalar scalar);
/// What one of these gives for a and b.
Slot run_lane(Handler lane, Slot a, Slot b, Memory& memory);

/// The power of two by which `length` scales a vector whose largest magnitude is a.
Handler length_scale(clc::Scalar scalar);
/// A lane a of the vector that `normalize` works on, whose largest magnitude is b.
Handler tame_infinity(clc::Scalar scalar);

/// These take a clc::Rounding in `immediate`.
Handler conversion(clc::Scalar from, clc::Scalar to, bool saturate);

/// A slot holds a half's 16 bits.
std::uint16_t half_of(double x, clc::Rounding rounding);
float float_of_half(std::uint16_t half);

} // namespace lazycl::reference
