// Transforms of 512 complex points. 64 items hold eight points each, and trade them through local memory
// between three passes of radix 8.
#define HALF_ROOT 0.70710678118654752440f

inline float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
inline float2 turn(float angle) { return (float2)(cos(angle), sin(angle)); }

inline void butterfly(float2* a, float2* b) {
    float2 first = *a;
    *a = first + *b;
    *b = first - *b;
}

inline void radix4(float2* a) {
    butterfly(&a[0], &a[2]);
    butterfly(&a[1], &a[3]);
    a[3] = times(a[3], (float2)(0, -1));
    butterfly(&a[0], &a[1]);
    butterfly(&a[2], &a[3]);
}

inline void radix8(float2* a) {
    for (int i = 0; i < 4; i++) butterfly(&a[i], &a[i + 4]);
    a[5] = times(a[5], (float2)(1, -1)) * HALF_ROOT;
    a[6] = times(a[6], (float2)(0, -1));
    a[7] = times(a[7], (float2)(-1, -1)) * HALF_ROOT;
    radix4(a);
    radix4(a + 4);
}

inline void twiddle(float2* a, int i, int n) {
    const int reversed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    for (int j = 1; j < 8; j++) a[j] = times(a[j], turn((-2 * M_PI_F * reversed[j] / n) * i));
}

inline void trade(float2* a, __local float* to, int to_stride, __local float* from, int from_stride) {
    const int reversed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    for (int i = 0; i < 8; i++) to[i * to_stride] = a[reversed[i]].x;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) a[i].x = from[i * from_stride];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) to[i * to_stride] = a[reversed[i]].y;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 8; i++) a[i].y = from[i * from_stride];
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void fft(__global float2* out, __global const float2* in) {
    const int reversed[8] = {0, 4, 2, 6, 1, 5, 3, 7};
    __local float shared[8 * 8 * 9];
    int tid = get_local_id(0);
    int first = get_group_id(0) * 512 + tid;
    int hi = tid >> 3;
    int lo = tid & 7;
    float2 a[8];

    for (int i = 0; i < 8; i++) a[i] = in[first + i * 64];
    radix8(a);
    twiddle(a, tid, 512);
    trade(a, &shared[hi * 8 + lo], 66, &shared[lo * 66 + hi], 8);
    radix8(a);
    twiddle(a, hi, 64);
    trade(a, &shared[hi * 8 + lo], 8 * 9, &shared[hi * 8 * 9 + lo], 8);
    radix8(a);
    for (int i = 0; i < 8; i++) out[first + i * 64] = a[reversed[i]];
}
