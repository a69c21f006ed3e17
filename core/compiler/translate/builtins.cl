// The built-in functions that are formulas. Our own front end compiles this file, so the strict rules hold in
// it: integers wrap, and a computed NaN is canonical. No driver sees it.
//
// It is compiled once for each scalar type T, which has BITS bits and is REAL, SIGNED or neither. U and S are
// the unsigned and the signed integer of its size. A `rounding` is 0 to nearest, 1 toward zero, 2 up or 3
// down.

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define AS(type, x) JOIN(as_, type)(x)

kernel void unused(global T* out) {}

T lz_bitselect(T a, T b, T c) { return AS(T, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c)))); }
T lz_clamp(T x, T low, T high) { return min(max(x, low), high); }

#if !REAL
#define MIN ((T)(SIGNED ? 1UL << (BITS - 1) : 0))
#define MAX ((T)~MIN)

T lz_min(T a, T b) { return b < a ? b : a; }
T lz_max(T a, T b) { return b > a ? b : a; }
U lz_abs(T x) { return x < 0 ? -x : x; }
U lz_abs_diff(T a, T b) { return a < b ? b - a : a - b; }
T lz_add_sat(T a, T b) { return b < 0 ? (a < MIN - b ? MIN : a + b) : a > MAX - b ? MAX : a + b; }
T lz_sub_sat(T a, T b) { return b < 0 ? (a > MAX + b ? MAX : a - b) : a < MIN + b ? MIN : a - b; }
T lz_hadd(T a, T b) { return (a & b) + ((a ^ b) >> 1); }
T lz_rhadd(T a, T b) { return (a | b) - ((a ^ b) >> 1); }
T lz_rotate(T x, T n) { return (U)x << (n & (BITS - 1)) | (U)x >> (-n & (BITS - 1)); }
T lz_ctz(T x) { return popcount((T)(~x & (x - 1))); }
T lz_mul24(T a, T b) { return a * b; }
T lz_mad24(T a, T b, T c) { return a * b + c; }
T lz_mad_hi(T a, T b, T c) { return mul_hi(a, b) + c; }

#if BITS < 32
T lz_mul_hi(T a, T b) { return a * b >> BITS; }
#elif SIGNED
T lz_mul_hi(T a, T b) { return mul_hi((U)a, (U)b) - (a < 0 ? b : 0) - (b < 0 ? a : 0); }
#endif

T lz_mad_sat(T a, T b, T c) {
    U low = a * b + c;
    T high = mul_hi(a, b) + (low < (U)c) - (c < 0);
    return high == ((T)low < 0 ? -1 : 0) ? (T)low : high < 0 ? MIN : MAX;
}

#else
#define T4 JOIN(T, 4)
#if BITS == 32
#define BY_SIZE(single, double) single
#else
#define BY_SIZE(single, double) double
#endif

T lz_min(T a, T b) { return fmin(a, b); }
T lz_max(T a, T b) { return fmax(a, b); }
T lz_degrees(T x) { return x * BY_SIZE(0x1.ca5dc2p+5f, 0x1.ca5dc1a63c1f8p+5); }
T lz_radians(T x) { return x * BY_SIZE(0x1.1df46ap-6f, 0x1.1df46a2529d39p-6); }
T lz_sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : AS(T, x == x ? AS(U, x) : 0); }
T lz_step(T edge, T x) { return x < edge ? 0 : 1; }
T lz_mix(T x, T y, T a) { return x + (y - x) * a; }
T lz_smoothstep(T low, T high, T x) {
    T t = clamp((x - low) / (high - low), (T)0, (T)1);
    return (t * t) * (3 - 2 * t);
}

bool lz_isequal(T a, T b) { return a == b; }
bool lz_isnotequal(T a, T b) { return a != b; }
bool lz_isgreater(T a, T b) { return a > b; }
bool lz_isgreaterequal(T a, T b) { return a >= b; }
bool lz_isless(T a, T b) { return a < b; }
bool lz_islessequal(T a, T b) { return a <= b; }
bool lz_islessgreater(T a, T b) { return a < b || a > b; }
bool lz_isordered(T a, T b) { return a == a && b == b; }
bool lz_isunordered(T a, T b) { return a != a || b != b; }
bool lz_isfinite(T x) { return fabs(x) < INFINITY; }
bool lz_isinf(T x) { return fabs(x) == INFINITY; }
bool lz_isnan(T x) { return x != x; }
bool lz_isnormal(T x) { return fabs(x) >= BY_SIZE(0x1p-126f, 0x1p-1022) && isfinite(x); }
bool lz_signbit(T x) { return AS(S, x) < 0; }

T lz_dot(T4 a, T4 b, int lanes) {
    T sum = a.x * b.x;
    if (lanes > 1) sum += a.y * b.y;
    if (lanes > 2) sum += a.z * b.z;
    if (lanes > 3) sum += a.w * b.w;
    return sum;
}
T4 lz_cross(T4 a, T4 b, int lanes) { return (T4)(a.yzx * b.zxy - a.zxy * b.yzx, (T)0); }
T scale_for(T4 v) {
    if (any(fabs(v) > BY_SIZE(0x1p60f, 0x1p500))) return BY_SIZE(0x1p-66f, 0x1p-514);
    return any(fabs(v) >= BY_SIZE(0x1p-50f, 0x1p-450)) ? 1 : BY_SIZE(0x1p100f, 0x1p700);
}
T lz_length(T4 v, int lanes) {
    T s = scale_for(v);
    return sqrt(lz_dot(v * s, v * s, lanes)) * (1 / s);
}
T lz_distance(T4 a, T4 b, int lanes) { return lz_length(a - b, lanes); }
T4 lz_normalize(T4 v, int lanes) {
    if (any(isinf(v))) v = isinf(v) ? copysign((T4)1, v) : 0 * v;
    T4 w = v * scale_for(v);
    T d = sqrt(lz_dot(w, w, lanes));
    return d == 0 ? w : w / d;
}

// `error` has the sign of `nearest` less the exact value.
T rounded(T nearest, int error, int rounding) {
    int outward = AS(S, nearest) < 0 ? -error : error;
    bool wrong = rounding == 1 ? outward > 0 : rounding == 2 ? error < 0 : error > 0;
    return wrong ? AS(T, AS(S, nearest) - outward) : nearest;
}
T lz_from_long(long x, int rounding) {
    T nearest = x;
    return rounded(nearest, nearest >= 0x1p63f ? 1 : ((long)nearest > x) - ((long)nearest < x), rounding);
}
T lz_from_ulong(ulong x, int rounding) {
    T nearest = x;
    return rounded(nearest, nearest >= 0x1p64f ? 1 : ((ulong)nearest > x) - ((ulong)nearest < x), rounding);
}
T lz_from_double(double x, int rounding) {
    T nearest = x;
    return rounded(nearest, (nearest > x) - (nearest < x), rounding);
}

#if BITS == 32
// The product is exact. The sum is rounded to odd, which keeps it off the point between two halves.
half lz_half_fma(half a, half b, half c) {
    float product = (float)a * b, sum = product + c, part = sum - product;
    float error = (product - (sum - part)) + (c - part);
    int step = error > 0 == sum > 0 ? 1 : -1;
    return as_float(as_int(sum) + (islessgreater(error, 0) && !(as_int(sum) & 1) ? step : 0));
}
half lz_half_nextafter(half x, half y) {
    if (x != x || y != y) return NAN;
    if (x == y) return y;
    return as_half(
        (ushort)(x == 0 ? (as_ushort(y) & 0x8000) + 1 : as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1)));
}
half lz_half_bitselect(half a, half b, half c) {
    return as_half(bitselect(as_ushort(a), as_ushort(b), as_ushort(c)));
}
bool lz_half_isnormal(half x) { return fabs((float)x) >= HALF_MIN && isfinite((float)x); }
#endif

T lz_from_half(ushort bits) { return as_half(bits); }
ushort lz_to_half(T x, int rounding) {
    const int fraction_bits = BY_SIZE(23, 52), bias = BY_SIZE(127, 1023);
    U magnitude = AS(U, x) << 1 >> 1, one = 1;
    uint sign = AS(S, x) < 0 ? 0x8000u : 0;
    int exponent = (int)(magnitude >> fraction_bits) - bias;
    if (x != x) return 0x7e00;
    if (magnitude == 0 || exponent > bias) return sign | (magnitude == 0 ? 0 : 0x7c00u);
    bool outward = rounding == (sign ? 3 : 2);
    if (exponent > 15) return sign | (rounding == 0 || outward ? 0x7c00u : 0x7bffu);
    U significand = (magnitude & ((one << fraction_bits) - 1)) | one << fraction_bits;
    int dropped = fraction_bits - 10 + clamp(-14 - exponent, 0, 12);
    uint kept = (uint)(significand >> dropped) + ((uint)max(exponent + 14, 0) << 10);
    U rest = significand & ((one << dropped) - 1), middle = one << (dropped - 1);
    return sign | (kept + (rounding == 0 ? rest + (kept & 1) > middle : outward && rest != 0));
}
#endif
