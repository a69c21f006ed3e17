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

// A tuned kernel's first two inputs may be views. If VIEW_0 is defined, the first starts `shift_0` bytes into
// its buffer. With LOOSE_VIEWS, one of them is aligned only for its elements.
#ifdef VIEW_0
#define SHIFT_0 , ulong shift_0
#define VIEWED_0(type, pointer) (type)((global const uchar*)pointer + shift_0)
#else
#define SHIFT_0
#define VIEWED_0(type, pointer) pointer
#endif
#ifdef VIEW_1
#define SHIFT_1 , ulong shift_1
#define VIEWED_1(type, pointer) (type)((global const uchar*)pointer + shift_1)
#else
#define SHIFT_1
#define VIEWED_1(type, pointer) pointer
#endif
// After the kernel's other parameters.
#define SHIFTS SHIFT_0 SHIFT_1
#ifdef LOOSE_VIEWS
#define LOAD_ALIGNED(type, width, from) JOIN(vload, width)(0, (global const type*)(from))
#else
#define LOAD_ALIGNED(type, width, from) (*(global const JOIN(type, width)*)(from))
#endif

// Element-wise calls may join a tuned kernel as its guests. Their code then stands before this file, with the
// macros GUEST_* and the function
//
//     lz_guest(GUEST_NAMES, first, count, array...)
//
// That runs them on `count` elements from `first` on, which the private arrays give to them or take from
// them. The kernel's own pointers to those buffers are then of no use. It passes each element on once, with
// its NaN canonical, and on a GPU one at a time, or four from a multiple of four.
//
// OpenCL C 1.2 has no variadic macros, so the kernel's parameters stand between two plain ones.
#ifdef GUEST_NAMES
#define FIRST_PARAMETERS GUEST_OWN
#define LAST_PARAMETERS GUEST_SHIFTS SHIFTS GUEST_HIDDEN
#define RUN_GUESTS(first, count, arrays) lz_guest(GUEST_NAMES, first, count, arrays)
#define HANDED(array) (private uchar*)(array)
// A CPU's kernel with guests is launched once with all arguments 0, to warm the driver up.
#define LEAVE_IF_WARMING_UP(size)                                                                            \
    if (size == 0) return
#else
#define FIRST_PARAMETERS
#define LAST_PARAMETERS SHIFTS
#define LEAVE_IF_WARMING_UP(size)
#endif
#ifndef GUEST_ATTRIBUTES
#define GUEST_ATTRIBUTES
#endif
