// The build option BITS chooses the type.
#if BITS == 32
#define real float
#define real4 float4
#define word uint
#define AS_REAL as_float
#define AS_WORD as_uint
#else
#define real double
#define real4 double4
#define word ulong
#define AS_REAL as_double
#define AS_WORD as_ulong
#endif
