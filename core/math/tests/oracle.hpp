// Expected values for the math functions, computed without any of the library's code.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace lazycl::oracle {

// Correctly rounded, on GMP's integers alone: the precision rises until the rounding is certain.
float exp(float x);
double exp(double x);
float sigmoid(float x);
double sigmoid(double x);

/// The sum of GMP's fractions, rounded once, with IEEE 754's rules for infinities, NaN and zeros.
float exact_sum(std::span<const float> terms);
double exact_sum(std::span<const double> terms);

/// The correctly rounded result of any function but exp_fdlibm, from MPFR, with OpenCL's edge cases. The name
/// ("lzm_pow_f32") and the bit patterns are those of math::HostFunction. Throws for an unknown name.
std::uint64_t evaluate(std::string_view name, const std::uint64_t* arguments,
                       std::uint64_t* stored = nullptr);

/// The value of the nearest half to the function `name` ("pow") of doubles, with the same `arguments`.
double nearest_half(std::string_view name, const std::uint64_t* arguments);

/// How far `result` lies from the true value, in ulps of the larger of that value and `floor`. It is 0 for
/// the correctly rounded result, and infinite if a NaN or a sign is wrong.
double error_in_ulps(std::string_view name, const std::uint64_t* arguments, std::uint64_t result,
                     double floor = 0);

} // namespace lazycl::oracle
