// The macros that -cl-std=CL2.0 and CL3.0 add. None may move to predefined.cl, where it would change the way
// that a source for 1.2 takes through its conditionals.
// clang-format off
#define CL_VERSION_2_0 200
#define CL_VERSION_3_0 300

#define __opencl_c_fp64 1
#define __opencl_c_int64 1
