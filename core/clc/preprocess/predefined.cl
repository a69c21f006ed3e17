// The macros that every kernel starts with, the same on every backend.
// clang-format off
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __ENDIAN_LITTLE__ 1
#define __kernel_exec(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))
#define kernel_exec(X, typen) __kernel_exec(X, typen)
#define NULL ((void*)0)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

#define cl_khr_fp64 1
#define cl_khr_byte_addressable_store 1
#define cl_khr_global_int32_base_atomics 1
#define cl_khr_global_int32_extended_atomics 1
#define cl_khr_local_int32_base_atomics 1
#define cl_khr_local_int32_extended_atomics 1
#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-127 - 1)
#define SCHAR_MAX 127
#define SCHAR_MIN (-127 - 1)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32767 - 1)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffff
#define LONG_MAX 0x7fffffffffffffffL
#define LONG_MIN (-0x7fffffffffffffffL - 1)
#define ULONG_MAX 0xffffffffffffffffUL

#define MAXFLOAT 0x1.fffffep127f
#define HUGE_VALF (as_float(0x7f800000))
#define HUGE_VAL (as_double(0x7ff0000000000000L))
#define INFINITY (as_float(0x7f800000))
#define NAN (as_float(0x7fc00000))
#define FP_ILOGB0 (-2147483647 - 1)
#define FP_ILOGBNAN 2147483647

#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f

#define DBL_DIG 15
#define DBL_MANT_DIG 53
#define DBL_MAX_10_EXP 308
#define DBL_MAX_EXP 1024
#define DBL_MIN_10_EXP (-307)
#define DBL_MIN_EXP (-1021)
#define DBL_RADIX 2
#define DBL_MAX (as_double(0x7fefffffffffffffL))
#define DBL_MIN (as_double(0x0010000000000000L))
#define DBL_EPSILON 0x1p-52

#define M_E 2.7182818284590452353602875
#define M_LOG2E 1.4426950408889634073599247
#define M_LOG10E 0.4342944819032518276511289
#define M_LN2 0.6931471805599453094172321
#define M_LN10 2.3025850929940456840179915
#define M_PI 3.1415926535897932384626434
#define M_PI_2 1.5707963267948966192313217
#define M_PI_4 0.7853981633974483096156608
#define M_1_PI 0.3183098861837906715377675
#define M_2_PI 0.6366197723675813430755351
#define M_2_SQRTPI 1.1283791670955125738961589
#define M_SQRT2 1.4142135623730950488016887
#define M_SQRT1_2 0.7071067811865475244008444

#define M_E_F 2.7182818284590452353602875f
#define M_LOG2E_F 1.4426950408889634073599247f
#define M_LOG10E_F 0.4342944819032518276511289f
#define M_LN2_F 0.6931471805599453094172321f
#define M_LN10_F 2.3025850929940456840179915f
#define M_PI_F 3.1415926535897932384626434f
#define M_PI_2_F 1.5707963267948966192313217f
#define M_PI_4_F 0.7853981633974483096156608f
#define M_1_PI_F 0.3183098861837906715377675f
#define M_2_PI_F 0.6366197723675813430755351f
#define M_2_SQRTPI_F 1.1283791670955125738961589f
#define M_SQRT2_F 1.4142135623730950488016887f
#define M_SQRT1_2_F 0.7071067811865475244008444f
