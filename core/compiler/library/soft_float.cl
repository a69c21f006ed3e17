// IEEE 754 arithmetic in integers, rounding to nearest even. It is compiled once with BITS at 32 and once at
// 64, and NAME(add) is then lzs_add_f32 or lzs_add_f64. Operands and results are bit patterns. There is no
// loop.

#if BITS == 32
typedef uint word;
typedef int signed_word;
#define NAME(operation) lzs_##operation##_f32
#define FRACTION_BITS 23
#else
typedef ulong word;
typedef long signed_word;
#define NAME(operation) lzs_##operation##_f64
#define FRACTION_BITS 52
#endif

#define EXPONENT_BITS (BITS - 1 - FRACTION_BITS)
#define BIAS ((1 << (EXPONENT_BITS - 1)) - 1)
#define SIGN ((word)1 << (BITS - 1))
#define LEAST_NORMAL ((word)1 << FRACTION_BITS)
#define INF (SIGN - LEAST_NORMAL)
#define QUIET_NAN (INF + LEAST_NORMAL / 2)
// One copy serves all of a kernel's uses, which keeps the driver's compile short.
#define LONG __attribute__((noinline))

word magnitude(word x) { return x & ~SIGN; }
int exponent_field(word x) { return magnitude(x) >> FRACTION_BITS; }
bool is_nan(word x) { return magnitude(x) > INF; }
// Neither zero, infinite nor a NaN.
bool is_ordinary(word x) { return magnitude(x) - 1 < INF - 1; }

// Of an ordinary number, with its leading bit at the top. The exponent is biased, and under 1 for a
// subnormal.
word significand(word x, int* exponent) {
    int lift = max((int)clz(magnitude(x)) - EXPONENT_BITS, 0);
    word lifted = magnitude(x) << lift;
    *exponent = (int)(lifted >> FRACTION_BITS) - lift;
    return lifted << EXPONENT_BITS | SIGN;
}

// Here and below, a lowest bit that is set stands for all that was lost beneath it. m's top bit is clear.
word shift_down(word m, int count) {
    count = min(count, BITS - 1);
    return m >> count | (m >> count << count != m);
}

// m 2^(exponent - BIAS - (BITS - 2)), where m's leading bit is the second from the top.
word rounded(word sign, int exponent, word m) {
    const int extra = EXPONENT_BITS - 1;
    m = shift_down(m, max(1 - exponent, 0));
    word kept = (m + ((word)1 << (extra - 1)) - 1 + (m >> extra & 1)) >> extra;
    // The leading bit adds one to the exponent, and so does a carry out of the rounding.
    return sign | (exponent > 2 * BIAS ? INF : ((word)(max(exponent, 1) - 1) << FRACTION_BITS) + kept);
}

// The same where the leading bit may be lower: by two places, or by any number if m is exact.
word normalized(word sign, int exponent, word m) {
    int lift = (int)clz(m) - 1;
    return rounded(sign, exponent - lift, m << lift);
}

// With room for a carry, and in units that make the exponent max(its field, 1) + 1.
word addend(word x) {
    word leading = exponent_field(x) != 0 ? LEAST_NORMAL : 0;
    return ((x & (LEAST_NORMAL - 1)) | leading) << (EXPONENT_BITS - 2);
}

LONG word NAME(add)(word a, word b) {
    bool swap = magnitude(a) < magnitude(b);
    word large = swap ? b : a, small = swap ? a : b;
    int exponent = max(exponent_field(large), 1);
    word aligned = shift_down(addend(small), exponent - max(exponent_field(small), 1));
    word m = (a ^ b) & SIGN ? addend(large) - aligned : addend(large) + aligned;
    word sum = normalized(large & SIGN, exponent + 1, m);
    return magnitude(large) >= INF ? ((a ^ b) == SIGN ? QUIET_NAN : large) : m == 0 ? a & b & SIGN : sum;
}

// Where an operand isn't ordinary.
word odd_product(word a, word b) {
    word large = max(magnitude(a), magnitude(b)), small = min(magnitude(a), magnitude(b));
    return ((a ^ b) & SIGN) | (large < INF ? 0 : small == 0 ? QUIET_NAN : large);
}

LONG word NAME(multiply)(word a, word b) {
    int a_exponent, b_exponent;
    word x = significand(a, &a_exponent), y = significand(b, &b_exponent) >> 1;
    word product =
        normalized((a ^ b) & SIGN, a_exponent + b_exponent - BIAS + 1, mul_hi(x, y) | (x * y != 0));
    word odd = odd_product(a, b);
    return is_ordinary(a) & is_ordinary(b) ? product : odd;
}

typedef struct {
    word high, low;
} two_words;

two_words shift_both_down(two_words x, int count) {
    count = min(count, 2 * BITS - 1);
    word high = count < BITS ? x.high : 0, low = count < BITS ? x.low : x.high | (x.low != 0);
    count &= BITS - 1;
    int back = BITS - 1 - count;
    return (two_words){high >> count, low >> count | high << 1 << back | (low << 1 << back != 0)};
}

two_words negated_if(two_words x, bool negate) {
    word high = -x.high - (x.low != 0);
    return (two_words){negate ? high : x.high, negate ? -x.low : x.low};
}

// The product is exact in two words. Both terms end in at least 14 zeros, so a shift loses bits only where
// the terms are too far apart to cancel.
LONG word NAME(fma)(word a, word b, word c) {
    if (!is_ordinary(a) | !is_ordinary(b)) {
        word product = odd_product(a, b);
        if (magnitude(product) == 0) return magnitude(c) == 0 ? product & c : c;
        return is_nan(c) | ((product ^ c) == SIGN) ? QUIET_NAN : product;
    }
    int a_exponent, b_exponent, c_exponent;
    word x = significand(a, &a_exponent) >> 1, y = significand(b, &b_exponent) >> 1;
    word z = significand(c, &c_exponent) >> 3;
    int product_exponent = a_exponent + b_exponent - BIAS;
    int lead = magnitude(c) == 0 ? 4 * BITS : product_exponent - c_exponent;
    word high = mul_hi(x, y), low = x * y;
    z = magnitude(c) == 0 ? 0 : z;

    two_words large = {lead >= 0 ? high : z, lead >= 0 ? low : 0};
    two_words small = {lead >= 0 ? z : high, lead >= 0 ? 0 : low};
    small = negated_if(shift_both_down(small, abs(lead)), (a ^ b ^ c) & SIGN);
    low = large.low + small.low;
    high = large.high + small.high + (low < small.low);
    word sign = ((lead >= 0 ? a ^ b : c) ^ high) & SIGN;
    two_words sum = negated_if((two_words){high, low}, high & SIGN);

    // Both words move up by BITS - 1 places if the higher is empty, and then by what is left.
    int far = sum.high == 0 ? BITS - 1 : 0;
    high = far ? sum.low >> 1 : sum.high;
    low = sum.low << far;
    int lift = (int)clz(high) - 1;
    word m = high << lift | low >> 1 >> (BITS - 1 - lift) | (low << lift != 0);
    word result = rounded(sign, (lead >= 0 ? product_exponent : c_exponent) + 2 - far - lift, m);
    return magnitude(c) >= INF ? c : m == 0 ? 0 : result;
}

// x / y with its leading bit second from the top, for y <= x < 2 y and y of FRACTION_BITS + 1 bits.
word quotient(ulong x, ulong y) {
#if BITS == 32
    ulong q = (x << 30) / y;
    return q | (q * y != x << 30);
#else
    // Dividing by y's first 32 bits, rounded up, gives 31 bits and then 25, each less than 2 too few.
    ulong head = (y >> 21) + 1;
    ulong first = (x << 9) / head;
    ulong rest = (x << 30) - first * y;
    ulong second = (rest << 4) / head;
    rest = (rest << 25) - second * y;
    return ((first << 25) + second + (rest >= y)) << 7 | ((rest != 0) & (rest != y));
#endif
}

LONG word NAME(divide)(word a, word b) {
    word sign = (a ^ b) & SIGN;
    if (!is_ordinary(a) | !is_ordinary(b)) {
        if (is_nan(a) | is_nan(b) | (magnitude(a) == magnitude(b))) return QUIET_NAN;
        return magnitude(a) > magnitude(b) ? sign | INF : sign;
    }
    int a_exponent, b_exponent;
    word x = significand(a, &a_exponent) >> EXPONENT_BITS, y = significand(b, &b_exponent) >> EXPONENT_BITS;
    return rounded(sign, a_exponent - b_exponent + BIAS - (x < y), quotient(x << (x < y), y));
}

// For x of at least 2^62: the root rounded down, or 1 more. Newton's method never falls short, and from a
// tangent its errors are 2.5%, 0.03%, 2^-15 and 2^-31.
ulong rough_root(ulong x) {
    uint head = x >> 32;
    uint root = (head >> 17) + 0x8000;
    root = (root + head / root) >> 1;
    root = (root + head / root) >> 1;
    root = (root + head / root) >> 1;
    ulong wide = (ulong)root << 16;
    return (wide + x / wide) >> 1;
}

LONG word NAME(sqrt)(word a) {
    if (a - 1 >= INF - 1) return (magnitude(a) == 0) | (a == INF) ? a : QUIET_NAN;
    int exponent;
    ulong x = (ulong)significand(a, &exponent) << (64 - BITS);
    x >>= exponent & 1;
    ulong root = rough_root(x);
#if BITS == 64
    // One more step gives 55 bits, at most 2 too many. The remainders are small, so they may wrap.
    root = (root << 23) + ((long)(x - root * root) << 22) / (long)root;
    x <<= 46;
#endif
    root -= (long)(x - root * root) < 0;
    root -= (long)(x - root * root) < 0;
    word m = BITS == 32 ? root >> 1 | (root & 1) : root << 8;
    return rounded(0, (exponent + BIAS) >> 1, m | (root * root != x));
}

word NAME(negate)(word x) { return x ^ SIGN; }
word NAME(subtract)(word a, word b) { return NAME(add)(a, b ^ SIGN); }
word NAME(fabs)(word x) { return magnitude(x); }
word NAME(copysign)(word x, word y) { return magnitude(x) | (y & SIGN); }
word NAME(canonical)(word x) { return is_nan(x) ? QUIET_NAN : x; }

signed_word rank(word x) { return x & SIGN ? -magnitude(x) : x; }
bool are_ordered(word a, word b) { return !is_nan(a) & !is_nan(b); }
bool NAME(equal)(word a, word b) { return ((a == b) & !is_nan(a)) | (magnitude(a | b) == 0); }
bool NAME(less)(word a, word b) { return are_ordered(a, b) & (rank(a) < rank(b)); }
bool NAME(less_equal)(word a, word b) { return are_ordered(a, b) & (rank(a) <= rank(b)); }

// A whole number: the nearest, or the next that is `outward` from zero, or else the next toward it.
word whole(word x, bool nearest, bool outward) {
    int exponent = exponent_field(x) - BIAS;
    word one = (word)BIAS << FRACTION_BITS, fraction = (LEAST_NORMAL - 1) >> exponent;
    bool reaches_one = nearest ? magnitude(x) > one - LEAST_NORMAL : outward & (magnitude(x) != 0);
    word push = nearest ? fraction / 2 + (x >> (FRACTION_BITS - exponent) & 1) : outward ? fraction : 0;
    return exponent < 0               ? (x & SIGN) | (reaches_one ? one : 0)
           : exponent < FRACTION_BITS ? (x + push) & ~fraction
                                      : x;
}

word NAME(rint)(word x) { return whole(x, true, false); }
word NAME(trunc)(word x) { return whole(x, false, false); }
word NAME(ceil)(word x) { return whole(x, false, !(x & SIGN)); }
word NAME(floor)(word x) { return whole(x, false, x & SIGN); }

LONG word NAME(from_unsigned)(ulong x) {
    int lift = clz(x);
    x <<= lift;
    word result = rounded(0, BIAS + 63 - lift, x >> (65 - BITS) | (x << (BITS - 1) != 0));
    return x == 0 ? 0 : result;
}

word NAME(from_signed)(long x) { return NAME(from_unsigned)(abs(x)) | (x < 0 ? SIGN : 0); }

// The magnitude, truncated and saturated. 0 for a NaN.
ulong whole_part(word x) {
    int exponent = exponent_field(x) - BIAS;
    ulong top = (ulong)x << (63 - FRACTION_BITS) | 1UL << 63;
    return (exponent < 0) | is_nan(x) ? 0 : exponent > 63 ? ULONG_MAX : top >> (63 - exponent);
}

// To an integer of so many bits.
ulong NAME(to_unsigned)(word x, uint bits) {
    return min(whole_part(x), x & SIGN ? 0 : ULONG_MAX >> (64 - bits));
}
ulong NAME(to_signed)(word x, uint bits) {
    ulong kept = min(whole_part(x), (1UL << (bits - 1)) - !(x & SIGN));
    return x & SIGN ? -kept : kept;
}

// From the other size.
#if BITS == 32
word NAME(resize_float)(ulong x) {
    word sign = x >> 32 & SIGN;
    int exponent = (int)(x >> 52 & 0x7ff) - 1023 + BIAS;
    word result = rounded(sign, exponent, (x << 11 | 1UL << 63) >> 33 | (x << 42 != 0));
    return x << 1 > 0xffe0000000000000 ? QUIET_NAN : result;
}
#else
word NAME(resize_float)(uint x) {
    uint size = x & 0x7fffffff;
    int lift = max((int)clz(size) - 8, 0);
    word excess = size >= 0x7f800000 ? 0x700 : size == 0 ? 0 : BIAS - 127 - lift;
    return (word)(x ^ size) << 32 | (((word)(size << lift) << 29) + (excess << FRACTION_BITS));
}
#endif
