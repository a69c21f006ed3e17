#include "math/bits.hpp"
#include "math/tests/oracle.hpp"
#include "math/tests/real.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>

namespace lazycl::oracle {
namespace {

using math::canonical_bits;
using math::from_bits;
using math::to_bits;

constexpr mpfr_rnd_t toward_zero = MPFR_RNDZ;

// These round more than once, at 384 bits: over twice what the hardest known input needs.
int sigmoid_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    const Real e = Real(-mpfr_get_d(x, mode)).then(mpfr_exp);
    return mpfr_set(result, (1 / (1 + e)).get(), mode);
}

int tanh_derivative_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_sqr(result, Real(mpfr_get_d(x, mode)).then(mpfr_sech).get(), mode);
}

int sigmoid_derivative_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_sqr(result, ((Real(mpfr_get_d(x, mode)) / 2).then(mpfr_sech) / 2).get(), mode);
}

int rsqrt_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_zero_p(x) ? mpfr_ui_div(result, 1, x, mode) : mpfr_rec_sqrt(result, x, mode);
}

int lgamma_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
    int sign = 0;
    return mpfr_lgamma(result, &sign, x, mode);
}

// MPFR lets powr(1, NaN) be 1 in some versions; OpenCL makes it NaN.
int powr_by_mpfr(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    return mpfr_nan_p(y) ? mpfr_set(result, y, mode) : mpfr_powr(result, x, y, mode);
}

template <int larger>
int by_magnitude(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
    const int order = mpfr_unordered_p(x, y) ? 0 : mpfr_cmpabs(x, y) * larger;
    if (order != 0) return mpfr_set(result, order > 0 ? x : y, mode);
    return (larger > 0 ? mpfr_max : mpfr_min)(result, x, y, mode);
}

// clang-format off
const std::map<std::string_view, decltype(&mpfr_exp)> mpfr_unary = {
    {"acos", mpfr_acos}, {"acosh", mpfr_acosh}, {"acospi", mpfr_acospi}, {"asin", mpfr_asin},
    {"asinh", mpfr_asinh}, {"asinpi", mpfr_asinpi}, {"atan", mpfr_atan}, {"atanh", mpfr_atanh},
    {"atanpi", mpfr_atanpi}, {"cbrt", mpfr_cbrt}, {"ceil", mpfr_rint_ceil}, {"cos", mpfr_cos},
    {"cosh", mpfr_cosh}, {"cospi", mpfr_cospi}, {"erf", mpfr_erf}, {"erfc", mpfr_erfc}, {"exp", mpfr_exp},
    {"exp10", mpfr_exp10}, {"exp2", mpfr_exp2}, {"expm1", mpfr_expm1}, {"fabs", mpfr_abs},
    {"floor", mpfr_rint_floor}, {"lgamma", lgamma_by_mpfr}, {"lgamma_r", lgamma_by_mpfr}, {"log", mpfr_log},
    {"log10", mpfr_log10}, {"log1p", mpfr_log1p}, {"log2", mpfr_log2}, {"modf", mpfr_frac},
    {"rint", mpfr_rint_roundeven}, {"round", mpfr_rint_round}, {"rsqrt", rsqrt_by_mpfr},
    {"sigmoid", sigmoid_by_mpfr}, {"sigmoid_derivative", sigmoid_derivative_by_mpfr}, {"sin", mpfr_sin},
    {"sincos", mpfr_sin}, {"sinh", mpfr_sinh}, {"sinpi", mpfr_sinpi}, {"sqrt", mpfr_sqrt}, {"tan", mpfr_tan},
    {"tanh", mpfr_tanh}, {"tanh_derivative", tanh_derivative_by_mpfr}, {"tanpi", mpfr_tanpi},
    {"tgamma", mpfr_gamma}, {"trunc", mpfr_rint_trunc},
};
const std::map<std::string_view, decltype(&mpfr_add)> mpfr_binary = {
    {"+", mpfr_add}, {"-", mpfr_sub}, {"*", mpfr_mul}, {"/", mpfr_div},
    {"atan2", mpfr_atan2}, {"atan2pi", mpfr_atan2pi}, {"fdim", mpfr_dim}, {"fmax", mpfr_max},
    {"fmin", mpfr_min}, {"fmod", mpfr_fmod}, {"hypot", mpfr_hypot}, {"maxmag", by_magnitude<1>},
    {"minmag", by_magnitude<-1>}, {"pow", mpfr_pow}, {"powr", powr_by_mpfr}, {"remainder", mpfr_remainder},
    {"remquo", mpfr_remainder},
};
const std::map<std::string_view, decltype(&mpfr_pow_si)> mpfr_with_int = {
    {"ldexp", mpfr_mul_2si}, {"pown", mpfr_pow_si}, {"rootn", mpfr_rootn_si},
};
// clang-format on

/// The functions that only take a number apart, from the C library.
template <class T>
T rearranged(std::string_view name, const std::uint64_t* arguments) {
    const T x = from_bits<T>(arguments[0]);
    int exponent = 0;
    if (name == "copysign") return std::copysign(x, from_bits<T>(arguments[1]));
    if (name == "nextafter") return std::nextafter(x, from_bits<T>(arguments[1]));
    if (name == "frexp") return std::frexp(x, &exponent);
    if (name == "logb") return std::logb(x);
    if (name == "nan") return std::numeric_limits<T>::quiet_NaN();
    if (name != "fract") throw std::invalid_argument("the oracle has no function " + std::string(name));
    if (x == 0 || std::isinf(x)) return std::copysign(T(0), x);
    return std::min(x - std::floor(x), std::nextafter(T(1), T(0)));
}

/// Rounded to odd at 80 bits, so that rounding it again gives the correctly rounded result.
template <class T>
Real true_value(std::string_view name, const std::uint64_t* arguments) {
    const auto operand = [arguments](int i) { return Real(from_bits<T>(arguments[i]), 53); };
    Real result(0, 80);
    int inexact = 0;
    if (mpfr_unary.contains(name)) {
        inexact = mpfr_unary.at(name)(result.get(), operand(0).get(), toward_zero);
    } else if (mpfr_binary.contains(name)) {
        inexact = mpfr_binary.at(name)(result.get(), operand(0).get(), operand(1).get(), toward_zero);
    } else if (mpfr_with_int.contains(name)) {
        inexact =
            mpfr_with_int.at(name)(result.get(), operand(0).get(), from_bits<int>(arguments[1]), toward_zero);
    } else if (name == "fma") {
        inexact = mpfr_fma(result.get(), operand(0).get(), operand(1).get(), operand(2).get(), toward_zero);
    } else {
        return rearranged<T>(name, arguments);
    }
    if (inexact != 0 && mpfr_regular_p(result.get()) && mpfr_min_prec(result.get()) < 80)
        (mpfr_signbit(result.get()) ? mpfr_nextbelow : mpfr_nextabove)(result.get());
    return result;
}

template <class T>
T nearest_to_real(const Real& value) {
    return sizeof(T) == 4 ? mpfr_get_flt(value.get(), MPFR_RNDN) : static_cast<T>(value.nearest());
}

/// What the function stores through its pointer.
template <class T>
std::uint64_t second_result(std::string_view name, const std::uint64_t* arguments) {
    const T x = from_bits<T>(arguments[0]);
    if (name == "sincos") return canonical_bits(nearest_to_real<T>(true_value<T>("cos", arguments)));
    if (name == "modf") return canonical_bits(std::trunc(x));
    if (name == "fract") return canonical_bits(std::floor(x));
    if (name == "frexp") return to_bits(std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0);
    if (name == "lgamma_r") {
        if (std::isnan(x) || (x <= 0 && x == std::floor(x))) return 0;
        return to_bits(x < 0 && std::fmod(std::floor(x), 2) != 0 ? -1 : 1);
    }
    if (name != "remquo") return 0;
    Real rest;
    long quotient = 0;
    mpfr_remquo(rest.get(), &quotient, Real(x).get(), Real(from_bits<T>(arguments[1])).get(), MPFR_RNDN);
    return mpfr_nan_p(rest.get()) ? 0 : to_bits(static_cast<int>(quotient % 128));
}

template <class T>
std::uint64_t evaluate_as(std::string_view name, const std::uint64_t* arguments, std::uint64_t* stored) {
    if (name == "ilogb") {
        const T x = from_bits<T>(arguments[0]);
        return to_bits(x == 0 ? INT_MIN : std::isfinite(x) ? std::ilogb(x) : INT_MAX);
    }
    if (stored) *stored = second_result<T>(name, arguments);
    return canonical_bits(nearest_to_real<T>(true_value<T>(name, arguments)));
}

template <class T>
double error_as(std::string_view name, const std::uint64_t* arguments, std::uint64_t bits, double floor) {
    using Limits = std::numeric_limits<T>;
    const Real value = true_value<T>(name, arguments);
    const T expected = nearest_to_real<T>(value);
    const T result = from_bits<T>(bits);
    if (bits == canonical_bits(expected)) return 0;
    const bool wrong_sign = floor == 0 && std::signbit(result) != std::signbit(expected);
    if (!std::isfinite(result) || !std::isfinite(expected) || wrong_sign) return INFINITY;
    const double size =
        std::max({std::abs(mpfr_get_d(value.get(), toward_zero)), floor, double{Limits::min()}});
    return std::abs(((value - result) / std::ldexp(double{Limits::epsilon()}, std::ilogb(size))).nearest());
}

/// "exp" of "lzm_exp_f32".
std::string_view bare_name(std::string_view name) { return name.substr(4, name.size() - 8); }

/// MPFR caches constants for each thread, and leaves freeing them to the thread.
void free_cache_at_thread_exit() {
    thread_local const struct Cache {
        ~Cache() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
    } cache;
}

} // namespace

std::uint64_t evaluate(std::string_view name, const std::uint64_t* arguments, std::uint64_t* stored) {
    free_cache_at_thread_exit();
    return (name.ends_with("_f32") ? evaluate_as<float> : evaluate_as<double>)(bare_name(name), arguments,
                                                                               stored);
}

double nearest_half(std::string_view name, const std::uint64_t* arguments) {
    free_cache_at_thread_exit();
    Real value = true_value<double>(name, arguments);
    if (!mpfr_regular_p(value.get())) return value.nearest();
    const long last_place = std::max<long>(mpfr_get_exp(value.get()) - 11, -24);
    mpfr_mul_2si(value.get(), value.get(), -last_place, MPFR_RNDN);
    mpfr_rint(value.get(), value.get(), MPFR_RNDN);
    mpfr_mul_2si(value.get(), value.get(), last_place, MPFR_RNDN);
    return std::fabs(value.nearest()) > 65504 ? value.nearest() * INFINITY : value.nearest();
}

double error_in_ulps(std::string_view name, const std::uint64_t* arguments, std::uint64_t result,
                     double floor) {
    free_cache_at_thread_exit();
    return (name.ends_with("_f32") ? error_as<float> : error_as<double>)(bare_name(name), arguments, result,
                                                                         floor);
}

} // namespace lazycl::oracle
