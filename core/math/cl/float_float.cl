// Numbers of about 44 bits, as unevaluated sums of two floats. While `lo` stays within a few ulps of `hi`,
// and barring underflow, each operation here is within 2^-44. The error bounds elsewhere leave out such
// terms.

typedef struct {
    float hi, lo;
} lzm_ff;

LZM_HOT lzm_ff lzm_ff_pair(float hi, float lo) {
    lzm_ff pair = {hi, lo};
    return pair;
}

// Exact if `a` is a multiple of b's ulp, as it is if |a| >= |b|, and otherwise within an ulp of b.
LZM_HOT lzm_ff lzm_ff_ordered_sum(float a, float b) {
    float hi = a + b;
    return lzm_ff_pair(hi, b - (hi - a));
}

LZM_HOT lzm_ff lzm_ff_sum(float a, float b) {
    float hi = a + b;
    float b_part = hi - a;
    return lzm_ff_pair(hi, (a - (hi - b_part)) + (b - b_part));
}

LZM_HOT lzm_ff lzm_ff_plus(lzm_ff a, float b) {
    lzm_ff sum = lzm_ff_sum(a.hi, b);
    return lzm_ff_pair(sum.hi, sum.lo + a.lo);
}

LZM_HOT lzm_ff lzm_ff_times(lzm_ff a, float b) {
    float hi = a.hi * b;
    return lzm_ff_pair(hi, fma(a.lo, b, fma(a.hi, b, -hi)));
}

LZM_HOT lzm_ff lzm_ff_mul(lzm_ff a, lzm_ff b) {
    lzm_ff product = lzm_ff_times(a, b.hi);
    return lzm_ff_pair(product.hi, fma(a.hi, b.lo, product.lo));
}

// a b + c, for a result within a factor of two of c: then c - hi is exact.
LZM_HOT lzm_ff lzm_ff_fma(float a, float b, float c) {
    float hi = fma(a, b, c);
    return lzm_ff_pair(hi, fma(a, b, c - hi));
}

// Steps of Horner's rule, p x + c, on the same condition.
LZM_HOT lzm_ff lzm_ff_step(lzm_ff p, float x, float c) {
    lzm_ff q = lzm_ff_fma(p.hi, x, c);
    return lzm_ff_pair(q.hi, fma(p.lo, x, q.lo));
}

LZM_HOT lzm_ff lzm_ff_pair_step(lzm_ff p, lzm_ff x, float c) {
    lzm_ff q = lzm_ff_step(p, x.hi, c);
    return lzm_ff_pair(q.hi, fma(p.hi, x.lo, q.lo));
}

// 1 / x within 2^-23, for 2^-120 < |x| < 2^120. An exact division costs more, and some devices lack one.
// Negating the bits negates their logarithm to within 2^-4.3. One step then cubes that error, and one squares
// it.
LZM_HOT float lzm_rough_inverse(float x) {
    float y = as_float(0x7ef311c7u - as_uint(x));
    float e = fma(-x, y, 1.0f);
    y = fma(y, fma(e, e, e), y);
    return fma(y, fma(-x, y, 1.0f), y);
}

// Within 2^-41, if the low parts are under 2^-21 of the high ones.
LZM_HOT lzm_ff lzm_ff_div(lzm_ff a, lzm_ff b) {
    float inverse = lzm_rough_inverse(b.hi);
    float hi = a.hi * inverse;
    return lzm_ff_pair(hi, fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo) * inverse);
}

LZM_HOT lzm_ff lzm_ff_inverse(lzm_ff b) {
    float hi = lzm_rough_inverse(b.hi);
    return lzm_ff_pair(hi, fma(-hi, b.lo, fma(-hi, b.hi, 1.0f)) * hi);
}

// Adding this rounds a number under 2^22 to an integer, which the low bits of the sum then hold.
#define LZM_FLOAT_SHIFTER 0x1.8p23f
