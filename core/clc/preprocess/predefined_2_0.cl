// The macros that -cl-std=CL2.0 and CL3.0 add. None may move to predefined.cl, where it would change the way
// that a source for 1.2 takes through its conditionals.
// clang-format off
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300

#define __opencl_c_fp64 1
#define __opencl_c_int64 1
#define cl_khr_fp16 1
#define __opencl_c_generic_address_space 1
#define __opencl_c_atomic_order_acq_rel 1
#define __opencl_c_atomic_order_seq_cst 1
#define __opencl_c_atomic_scope_device 1
#define __opencl_c_atomic_scope_all_devices 1
#define __opencl_c_work_group_collective_functions 1
#define __opencl_c_subgroups 1
#define cl_khr_subgroups 1
#define cl_khr_subgroup_extended_types 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define cl_ext_float_atomics 1
#define __opencl_c_ext_fp32_global_atomic_add 1
#define __opencl_c_ext_fp32_global_atomic_min_max 1
#define __opencl_c_ext_fp32_local_atomic_add 1
#define __opencl_c_ext_fp32_local_atomic_min_max 1
#define __opencl_c_ext_fp64_global_atomic_add 1
#define __opencl_c_ext_fp64_global_atomic_min_max 1
#define __opencl_c_ext_fp64_local_atomic_add 1
#define __opencl_c_ext_fp64_local_atomic_min_max 1

#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0

#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define M_E_H 2.7182818284h
#define M_LOG2E_H 1.4426950408h
#define M_LOG10E_H 0.4342944819h
#define M_LN2_H 0.6931471805h
#define M_LN10_H 2.3025850929h
#define M_PI_H 3.1415926535h
#define M_PI_2_H 1.5707963267h
#define M_PI_4_H 0.7853981633h
#define M_1_PI_H 0.3183098861h
#define M_2_PI_H 0.6366197723h
#define M_2_SQRTPI_H 1.1283791670h
#define M_SQRT2_H 1.4142135623h
#define M_SQRT1_2_H 0.7071067811h

#define __IMAGE_SUPPORT__ 1
#define cl_khr_3d_image_writes 1
#define __opencl_c_images 1
#define __opencl_c_3d_image_writes 1
#define __opencl_c_read_write_images 1
