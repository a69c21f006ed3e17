// The functions that work in their own precision, so that the float ones need no double. This file is
// compiled twice; assemble.py lists the names that stand for the type and its sizes.

lzm_real lzm_copysign_fN(lzm_real x, lzm_real y) { return copysign(x, y); }
lzm_real lzm_fabs_fN(lzm_real x) { return fabs(x); }
lzm_real lzm_fma_fN(lzm_real a, lzm_real b, lzm_real c) { return fma(a, b, c); }
lzm_real lzm_sqrt_fN(lzm_real x) { return sqrt(x); }

lzm_real lzm_ceil_fN(lzm_real x) { return ceil(x); }
lzm_real lzm_floor_fN(lzm_real x) { return floor(x); }
lzm_real lzm_rint_fN(lzm_real x) { return rint(x); }
lzm_real lzm_trunc_fN(lzm_real x) { return trunc(x); }

lzm_real lzm_nan_fN(lzm_bits code) {
    (void)code;
    return NAN;
}

lzm_real lzm_round_fN(lzm_real x) {
    lzm_real whole = lzm_trunc_fN(x);
    return fabs(x - whole) >= 0.5f ? whole + copysign((lzm_real)1, x) : whole;
}

lzm_real lzm_fdim_fN(lzm_real x, lzm_real y) { return x <= y ? 0 : x - y; }

// Equal operands differ at most in the sign of zero, which the bitwise operator settles.
lzm_real lzm_fmin_fN(lzm_real x, lzm_real y) {
    lzm_real either = lzm_as_real(lzm_as_bits(x) | lzm_as_bits(y));
    return x == y ? either : (x < y || y != y) ? x : y;
}

lzm_real lzm_fmax_fN(lzm_real x, lzm_real y) {
    lzm_real both = lzm_as_real(lzm_as_bits(x) & lzm_as_bits(y));
    return x == y ? both : (x > y || y != y) ? x : y;
}

lzm_real lzm_minmag_fN(lzm_real x, lzm_real y) {
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : lzm_fmin_fN(x, y);
}

lzm_real lzm_maxmag_fN(lzm_real x, lzm_real y) {
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : lzm_fmax_fN(x, y);
}

lzm_real lzm_modf_fN(lzm_real x, lzm_real* whole) {
    *whole = lzm_trunc_fN(x);
    return copysign(x == *whole ? 0 : x - *whole, x);
}

lzm_real lzm_fract_fN(lzm_real x, lzm_real* whole) {
    *whole = lzm_floor_fN(x);
    if (x == 0 || fabs(x) == INFINITY) return copysign((lzm_real)0, x);
    lzm_real part = x - *whole;
    return part == 1 ? lzm_as_real(lzm_as_bits(part) - 1) : part;
}

lzm_real lzm_nextafter_fN(lzm_real x, lzm_real y) {
    if (x != x || y != y) return NAN;
    if (x == y) return y;
    if (x == 0) return copysign(lzm_as_real((lzm_bits)1), y);
    return lzm_as_real((x < y) == (x > 0) ? lzm_as_bits(x) + 1 : lzm_as_bits(x) - 1);
}

// 2^n, which must be a normal number.
lzm_real lzm_two_to_bN(int n) { return lzm_as_real((lzm_bits)(n + LZM_BIAS) << LZM_FRACTION_BITS); }

bool lzm_is_ordinary_bN(lzm_real x) { return x != 0 && fabs(x) < INFINITY; }

lzm_real lzm_frexp_fN(lzm_real x, int* exponent) {
    *exponent = 0;
    if (!lzm_is_ordinary_bN(x)) return x;
    int lift = fabs(x) < lzm_two_to_bN(1 - LZM_BIAS) ? LZM_FRACTION_BITS : 0;
    lzm_bits bits = lzm_as_bits(x * lzm_two_to_bN(lift));
    int excess = (int)(bits >> LZM_FRACTION_BITS & (2 * LZM_BIAS + 1)) - (LZM_BIAS - 1);
    *exponent = excess - lift;
    return lzm_as_real(bits - ((lzm_bits)excess << LZM_FRACTION_BITS));
}

int lzm_ilogb_fN(lzm_real x) {
    int exponent;
    lzm_frexp_fN(x, &exponent);
    return lzm_is_ordinary_bN(x) ? exponent - 1 : x == 0 ? INT_MIN : INT_MAX;
}

lzm_real lzm_logb_fN(lzm_real x) {
    return lzm_is_ordinary_bN(x) ? (lzm_real)lzm_ilogb_fN(x) : x == 0 ? -INFINITY : fabs(x);
}

// x 2^n with one rounding, if x 2^(n/2) is normal or zero and |n| < 2 LZM_BIAS - 2.
lzm_real lzm_scale_bN(lzm_real x, int n) { return x * lzm_two_to_bN(n >> 1) * lzm_two_to_bN(n - (n >> 1)); }

lzm_real lzm_ldexp_fN(lzm_real x, int n) {
    int exponent;
    lzm_real fraction = lzm_frexp_fN(x, &exponent);
    int limit = LZM_BIAS + LZM_FRACTION_BITS + 4;
    return lzm_scale_bN(fraction, max(-limit, min(limit, exponent + max(-4096, min(4096, n)))));
}

// |x| mod |y| for ordinary operands with |x| >= |y|, by long division of the significands. `quotient`
// receives the low bits of the truncated quotient.
lzm_real lzm_divide_bN(lzm_real x, lzm_real y, uint* quotient) {
    int x_exponent, y_exponent;
    lzm_real unit = lzm_two_to_bN(LZM_FRACTION_BITS + 1);
    ulong rest = (lzm_bits)(lzm_frexp_fN(fabs(x), &x_exponent) * unit);
    ulong divisor = (lzm_bits)(lzm_frexp_fN(fabs(y), &y_exponent) * unit);
    ulong digits = 0;
    int left = x_exponent - y_exponent;
    do {
        int step = min(left, 63 - LZM_FRACTION_BITS);
        ulong digit = (rest << step) / divisor;
        rest = (rest << step) - digit * divisor;
        digits = (digits << step) + digit;
        left -= step;
    } while (left > 0);
    *quotient = (uint)digits;
    return lzm_ldexp_fN((lzm_real)(lzm_bits)rest, y_exponent - LZM_FRACTION_BITS - 1);
}

lzm_real lzm_fmod_fN(lzm_real x, lzm_real y) {
    if (!(fabs(x) < INFINITY && fabs(y) > 0)) return NAN;
    uint quotient;
    return fabs(x) < fabs(y) ? x : copysign(lzm_divide_bN(x, y, &quotient), x);
}

lzm_real lzm_remquo_fN(lzm_real x, lzm_real y, int* quotient) {
    *quotient = 0;
    if (!(fabs(x) < INFINITY && fabs(y) > 0)) return NAN;
    uint digits = 0;
    lzm_real rest = fabs(x) < fabs(y) ? fabs(x) : lzm_divide_bN(x, y, &digits);
    // Doubling is exact, or overflows and still compares as it should.
    if ((2 * rest > fabs(y) || (2 * rest == fabs(y) && (digits & 1))) && fabs(y) < INFINITY) {
        rest -= fabs(y);
        ++digits;
    }
    *quotient = (x < 0) == (y < 0) ? (int)(digits & 127) : -(int)(digits & 127);
    return rest * copysign((lzm_real)1, x);
}

lzm_real lzm_remainder_fN(lzm_real x, lzm_real y) {
    int quotient;
    return lzm_remquo_fN(x, y, &quotient);
}

// 1 / sqrt(x) rounds twice. The fmas recover both residues exactly, and correcting for them to first order
// leaves little more than the half ulp of the last rounding. Lifting keeps the first residue from underflow.
lzm_real lzm_rsqrt_fN(lzm_real x) {
    lzm_real lift = x < 1 ? lzm_two_to_bN(LZM_FRACTION_BITS + 2) : 1;
    lzm_real lifted = x * lift * lift;
    lzm_real root = sqrt(lifted);
    lzm_real r = 1 / root;
    lzm_real error = fma(fma(root, root, -lifted) * r, 0.5f * r, fma(-r, root, (lzm_real)1));
    return lzm_is_ordinary_bN(x) ? fma(r, error, r) * lift : r;
}
