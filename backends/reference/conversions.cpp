#include "lanes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lazycl::reference {
namespace {

using clc::Rounding;

double round_to_integer(double x, Rounding rounding) {
    switch (rounding) {
    case Rounding::nearest_even: return std::nearbyint(x);
    case Rounding::toward_zero: return std::trunc(x);
    case Rounding::up: return std::ceil(x);
    default: return std::floor(x);
    }
}

bool rounds_down(Rounding rounding, bool negative) {
    return rounding == Rounding::down || (rounding == Rounding::toward_zero && !negative);
}

template <class To>
To float_to_integer(double x, Rounding rounding) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x)) return 0;
    if (rounding != Rounding::toward_zero) x = round_to_integer(x, rounding);
    if (x <= static_cast<double>(Limits::min())) return Limits::min();
    if (x >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<To>(x);
}

/// A directed rounding is the nearest value, or its neighbour if that lies on the wrong side.
template <class To, class From>
To number_to_float(From x, Rounding rounding) {
    const auto nearest = static_cast<To>(x);
    if (rounding == Rounding::nearest_even) return nearest;
    using Common = std::conditional_t<std::is_integral_v<From>, __int128_t, double>;
    const auto rounded = static_cast<Common>(nearest);
    const Common exact = +x;
    constexpr To infinity = std::numeric_limits<To>::infinity();
    if (rounds_down(rounding, exact < 0))
        return rounded > exact ? std::nextafter(nearest, -infinity) : nearest;
    return rounded < exact ? std::nextafter(nearest, infinity) : nearest;
}

template <class From, class To, bool saturate>
To converted(From x, Rounding rounding) {
    using Limits = std::numeric_limits<To>;
    if constexpr (std::is_floating_point_v<To>)
        return number_to_float<To>(x, rounding);
    else if constexpr (std::is_floating_point_v<From>)
        return float_to_integer<To>(x, rounding);
    else if constexpr (saturate)
        return static_cast<To>(std::clamp<__int128_t>(x, Limits::min(), Limits::max()));
    else
        return static_cast<To>(x);
}

template <class From>
std::uint16_t narrowed(From x, Rounding rounding) {
    return half_of(static_cast<double>(x), rounding);
}

template <auto function>
auto through_float(std::uint16_t half, Rounding rounding) {
    return function(float_of_half(half), rounding);
}

template <class From>
bool truth_of(From x, Rounding /*rounding*/) {
    return x != 0;
}

template <class From, auto function>
const Instruction* convert_lane(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    frame[self->out] =
        to_slot(function(from_slot<From>(frame[self->a]), static_cast<Rounding>(self->immediate)));
    return go_on(self + 1, frame, memory, fuel);
}

} // namespace

std::uint16_t half_of(double x, Rounding rounding) {
    const bool negative = std::signbit(x);
    const int sign = negative ? 0x8000 : 0;
    constexpr int infinity = 0x7c00;
    if (std::isnan(x)) return 0x7e00;
    if (std::isinf(x)) return sign | infinity;
    // Counted in units of the last place, a carry out of the significand steps the exponent by itself.
    const int exponent = std::max(std::ilogb(x), -14);
    const auto units = static_cast<int>(std::fabs(round_to_integer(std::ldexp(x, 10 - exponent), rounding)));
    const int magnitude = (exponent + 14) * 1024 + units;
    if (magnitude < infinity) return sign | magnitude;
    const bool inward = rounding != Rounding::nearest_even && rounds_down(rounding, negative) != negative;
    return sign | (inward ? infinity - 1 : infinity);
}

float float_of_half(std::uint16_t half) {
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    float magnitude =
        std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : 1024 + fraction), exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return half >> 15 != 0 ? -magnitude : magnitude;
}

Handler conversion(clc::Scalar from, clc::Scalar to, bool saturate) {
    if (from == clc::Scalar::f16) {
        if (to == clc::Scalar::boolean) return convert_lane<std::uint16_t, through_float<truth_of<float>>>;
        return for_number(to, []<class To>(To) -> Handler {
            return convert_lane<std::uint16_t, through_float<converted<float, To, false>>>;
        });
    }
    return for_number(from, [=]<class From>(From) -> Handler {
        if (to == clc::Scalar::boolean) return convert_lane<From, truth_of<From>>;
        if (to == clc::Scalar::f16) return convert_lane<From, narrowed<From>>;
        return for_number(to, [=]<class To>(To) -> Handler {
            if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
                if (saturate) return convert_lane<From, converted<From, To, true>>;
            }
            return convert_lane<From, converted<From, To, false>>;
        });
    });
}

} // namespace lazycl::reference
