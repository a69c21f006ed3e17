// Float division by a divisor that serves many dividends: three operations each, once its inverse is known.

// NaN where the inverse, or the residue of a quotient over 2^-60, could underflow.
LZM_HOT float lzm_divisor_inverse(float b) {
    return (fabs(b) > 0x1p-40f) & (fabs(b) < 0x1p120f) ? 1 / b : NAN;
}

// Zeros are common dividends, and a GPU's own division is slow for them.
LZM_COLD float lzm_quotient_again(float a, float b) {
    return a == 0 && fabs(b) > 0 ? a * copysign(1.0f, b) : a / b;
}

// The product is within 1.5 ulp. Its correction is within 2^-23 of itself, so the sum is within 6 2^-25 ulp
// before it rounds. A quotient of two 24-bit integers that is so near a midpoint solves one of a few
// congruences, and the tests try every such pair. An overflow on the way gives NaN.
LZM_HOT float lzm_quotient(float a, float b, float inverse) {
    float q = a * inverse;
    q = fma(fma(-b, q, a), inverse, q);
    return fabs(q) > 0x1p-60f ? q : lzm_quotient_again(a, b);
}
