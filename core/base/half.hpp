// The 16-bit floating type, as bit patterns on the host.
#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

namespace lazycl::base {

constexpr std::uint16_t half_infinity = 0x7c00;
constexpr std::uint16_t half_nan = 0x7e00;

/// Rounded to nearest even, whatever the thread's mode. A NaN is canonical.
inline std::uint16_t half_bits(double value) {
    if (std::isnan(value)) return half_nan;
    const unsigned sign = std::signbit(value) ? 0x8000 : 0;
    const double size = std::fabs(value);
    if (size >= 0x1p16) return sign | half_infinity;
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    const double units = std::scalbn(size, 10 - exponent);
    const auto whole = static_cast<unsigned>(units);
    const bool up = units - whole > 0.5 || (units - whole == 0.5 && whole % 2 != 0);
    return sign | (((exponent + 14) << 10) + whole + (up ? 1 : 0));
}

/// A NaN is canonical.
inline float half_value(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31 && fraction != 0) return NAN;
    const auto units = static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction);
    return std::copysign(exponent == 31 ? INFINITY : std::scalbn(units, exponent - 25),
                         bits >> 15 ? -1.F : 1.F);
}

/// Of the two doubles around the number that `read` rounds, the odd one: rounding that to a half is like
/// rounding the number itself. The thread must round to nearest.
template <class Read>
double rounded_to_odd(const Read& read) {
    std::fesetround(FE_DOWNWARD);
    const double below = read();
    std::fesetround(FE_UPWARD);
    const double above = read();
    std::fesetround(FE_TONEAREST);
    return (std::bit_cast<std::uint64_t>(below) & 1) != 0 ? below : above;
}

} // namespace lazycl::base
