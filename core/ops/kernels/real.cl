// Stands before every op's kernels: `real` is float or double, as BITS says.
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define real double
#define word long
#define CANONICAL_NAN as_double(0x7ff8000000000000L)
#else
#define real float
#define word int
#define CANONICAL_NAN as_float(0x7fc00000)
#endif

#define real4 JOIN(real, 4)
#define real8 JOIN(real, 8)

// Tuned kernels may not be lowered, so they apply this to each result themselves.
#define CANONICAL(x) ((x) != (x) ? CANONICAL_NAN : (x))
#define INLINE static inline __attribute__((always_inline))
