// The OpenCL C sources, compiled as C++. Each file that includes this gets a copy of its own.
#pragma once

#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>

namespace lazycl::math::opencl_c {

// All that the sources ask of a vendor. The standard makes each of these exact.
using uint = std::uint32_t;
using ulong = std::uint64_t;
static_assert(sizeof(long) == 8);
using std::ceil, std::copysign, std::fabs, std::floor, std::fma, std::rint, std::sqrt, std::trunc;

inline uint as_uint(float x) { return std::bit_cast<uint>(x); }
inline ulong as_ulong(double x) { return std::bit_cast<ulong>(x); }
inline float as_float(uint x) { return std::bit_cast<float>(x); }
inline double as_double(ulong x) { return std::bit_cast<double>(x); }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __clang__ // The kernels join tests with `&`, which has no branch.
#pragma clang diagnostic ignored "-Wbitwise-instead-of-logical"
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"
#endif
namespace {
#define constant const
#include "math/host_source.inc"
#undef constant
} // namespace
#pragma GCC diagnostic pop

} // namespace lazycl::math::opencl_c
