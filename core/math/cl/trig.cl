// sin, cos, tan and their pi forms. All come from sin(a + phase pi/2), for a >= 0 and a phase of 0 or 1.
// Write a = n pi/2 + r, with n of the phase's parity and |r| <= pi/2. The result is then sin(r), negated if
// (n + phase) / 2 is odd: one polynomial, so a GPU's work-items don't diverge. No double lies within 2^-62 of
// a multiple of pi/2 but zero, and no float within 2^-30.

// floor(2/pi 2^position) mod 2^32.
uint lzm_two_over_pi_at(int position) {
    if (position < 0) return 0;
    ulong pair =
        (ulong)lzm_two_over_pi_limbs[position >> 5] << 32 | lzm_two_over_pi_limbs[(position >> 5) + 1];
    return (uint)(pair << (position & 31) >> 32);
}

// r / (pi/2) with the result's sign, within 2 units, for any normal a: the significand times those bits of
// 2/pi that matter modulo 2^32.
LZM_COLD lzm_wide lzm_quarter_turns(double a, uint phase) {
    ulong significand = (as_ulong(a) & 0xfffffffffffff) | 0x10000000000000;
    int exponent = (int)(as_ulong(a) >> 52) - 1075;
    uint sum[10] = {0};
    for (int shift = 0; shift < 64; shift += 32) {
        ulong carry = 0;
        for (int i = 9; i >= 0; --i) {
            carry +=
                (ulong)(uint)(significand >> shift) * lzm_two_over_pi_at(exponent + shift + 32 * i) + sum[i];
            sum[i] = (uint)carry;
            carry >>= 32;
        }
    }
    uint half_turns = (sum[0] + phase + 1) >> 1;
    sum[0] += phase - 2 * half_turns;
    lzm_wide turns;
    for (int i = 0; i < 9; ++i) turns.limb[i] = sum[i];
    return lzm_wide_negate_if(turns, half_turns & 1);
}

// Five limbs give 2^-98 of the smallest r. While leading limbs cancel, the sums are exact.
LZM_COLD lzm_dd lzm_trig_reduce_large(double a, uint phase) {
    lzm_wide turns = lzm_quarter_turns(a, phase);
    lzm_dd sum = lzm_exact((int)turns.limb[0]);
    for (int i = 1; i < 6; ++i) sum = lzm_plus(sum, turns.limb[i] * lzm_two_to_b64(-32 * i));
    return lzm_mul(sum, lzm_pair(LZM_PI_HI / 2, LZM_PI_LO / 2));
}

// Returns n / 2, and in `sign` the result's.
double lzm_half_turns(double a, uint phase, double* sign) {
    double shifted = fma(a, LZM_INVERSE_PI_HI, 0.5 * phase) + LZM_SHIFTER;
    *sign = lzm_shifted_integer(shifted) & 1 ? -1 : 1;
    return shifted - LZM_SHIFTER - 0.5 * phase;
}

// r with the result's sign. Under 2^20, three parts of pi leave an error of 2^-138 or a part in 2^100. The
// first fma is exact unless a < 1, and then `lost` is what it dropped.
lzm_dd lzm_trig_reduce(double a, uint phase) {
    if (a >= 0x1p20) return lzm_trig_reduce_large(a, phase);
    double sign;
    double n = lzm_half_turns(a, phase, &sign);
    double head = fma(-n, LZM_PI_HI, a);
    double lost = a - fma(n, LZM_PI_HI, head);
    lzm_dd middle = lzm_product(-n, LZM_PI_LO);
    lzm_dd r = lzm_sum(head, middle.hi);
    return lzm_times(lzm_ordered_sum(r.hi, r.lo + lost + fma(-n, LZM_PI_TAIL, middle.lo)), sign);
}

// Within 2^-76, and with r's error 2^-75.
lzm_dd lzm_sin_reduced(lzm_dd r) { return lzm_mul(lzm_sin_ratio_dd(lzm_mul(r, r)), r); }
lzm_dd lzm_sin_dd(double a, uint phase) { return lzm_sin_reduced(lzm_trig_reduce(a, phase)); }

// The series up to r^65 leaves out 2^-270, and the result is within 2^-249.
LZM_COLD double lzm_sin_wide(double a, uint phase, lzm_bracket b) {
    lzm_wide r = lzm_wide_mul(lzm_quarter_turns(a, phase), lzm_wide_constant(lzm_half_pi_limbs));
    lzm_wide square = lzm_wide_mul(r, r), one = lzm_widen(1);
    lzm_wide sum = one;
    for (uint n = 64; n > 0; n -= 2)
        sum = lzm_wide_sub(one, lzm_wide_over(lzm_wide_mul(sum, square), n * (n + 1)));
    return lzm_choose(b, lzm_wide_sub(lzm_wide_mul(sum, r), lzm_midpoint(b)));
}

double lzm_sine(double a, uint phase) {
    if (!(a < INFINITY)) return NAN;
    if (a < 0x1p-27) return phase ? 1 : a;
    lzm_bracket b = lzm_enclose(lzm_sin_dd(a, phase), 0x1p-74);
    return lzm_is_certain(b) ? b.low : lzm_sin_wide(a, phase, b);
}

double lzm_sin_f64(double x) { return copysign(1.0, x) * lzm_sine(fabs(x), 0); }
double lzm_cos_f64(double x) { return lzm_sine(fabs(x), 1); }

LZM_COLD double lzm_sine_again(double a, uint phase) { return lzm_sine(a, phase); }

// The r in a = quarters pi/2 + r with |r| <= pi/4, for a < 2^20. Its error is lzm_trig_reduce's, and here the
// first fma is always exact.
lzm_dd lzm_octant_reduce(double a, uint* quarters) {
    double shifted = fma(a, 2 * LZM_INVERSE_PI_HI, LZM_SHIFTER), n = (shifted - LZM_SHIFTER) / 2;
    *quarters = lzm_shifted_integer(shifted);
    lzm_dd middle = lzm_product(-n, LZM_PI_LO), r = lzm_sum(fma(-n, LZM_PI_HI, a), middle.hi);
    return lzm_ordered_sum(r.hi, r.lo + fma(-n, LZM_PI_TAIL, middle.lo));
}

// The two share a reduction, to a range on which their polynomials are shorter. Each is within 2^-75.
double lzm_sincos_f64(double x, double* cosine) {
    double a = fabs(x);
    uint quarters;
    lzm_dd r = lzm_octant_reduce(a, &quarters), square = lzm_mul(r, r);
    lzm_bracket s = lzm_enclose(lzm_mul(lzm_sin_ratio_octant_dd(square), r), 0x1p-74);
    lzm_bracket c = lzm_enclose(lzm_cos_octant_dd(square), 0x1p-74);
    double sine = a < 0x1p-27 ? a : (quarters & 1 ? c.low : s.low) * (quarters & 2 ? -1 : 1);
    *cosine = (quarters & 1 ? -s.low : c.low) * (quarters & 2 ? -1 : 1);
    if (!(lzm_is_certain(s) & lzm_is_certain(c) & (a < 0x1p20))) {
        sine = lzm_sine_again(a, 0);
        *cosine = lzm_sine_again(a, 1);
    }
    return copysign(1.0, x) * sine;
}

double lzm_tan_f64(double x) {
    if (!(fabs(x) < INFINITY)) return NAN;
    if (fabs(x) < 0x1p-27) return x;
    return copysign(1.0, x) * lzm_nearest(lzm_div(lzm_sin_dd(fabs(x), 0), lzm_sin_dd(fabs(x), 1)));
}

// As lzm_quarter_turns, on a 24-bit significand: `top` has two bits before the point and 62 after, and 32
// more follow in `next`, which is 2^-63 of the smallest r.
double lzm_trig_reduce_large_float(float a, uint phase) {
    ulong significand = (as_uint(a) & 0x7fffff) | 0x800000;
    int position = (int)(as_uint(a) >> 23) - 150 + 30;
    ulong next = significand * lzm_two_over_pi_at(position + 64) +
                 (significand * lzm_two_over_pi_at(position + 96) >> 32);
    ulong top =
        (significand * lzm_two_over_pi_at(position) << 32) + significand * lzm_two_over_pi_at(position + 32);
    top += (next >> 32) + ((ulong)phase << 62);
    double turns = fma((double)(uint)next, 0x1p-94, (double)(long)(top << 1) * 0x1p-63);
    return turns * ((top + ((ulong)1 << 62)) >> 63 ? -LZM_PI_HI / 2 : LZM_PI_HI / 2);
}

double lzm_sin_reduced_plain(double r) { return r * lzm_sin_ratio(r * r); }

// r is within 2^-51, and the result within 2^-50.
double lzm_sin_plain(float a, uint phase) {
    double sign;
    double n = lzm_half_turns(a, phase, &sign);
    double r = sign * fma(-n, LZM_PI_LO, fma(-n, LZM_PI_HI, (double)a));
    if (a >= 0x1p20f && a < INFINITY) r = lzm_trig_reduce_large_float(a, phase);
    return lzm_sin_reduced_plain(r);
}

LZM_COLD float lzm_sin_doubtful(float a, uint phase) { return lzm_narrow(lzm_sin_dd(a, phase)); }

float lzm_sine_float(float a, uint phase) {
    double v = lzm_sin_plain(a, phase);
    return lzm_is_doubtful(v) ? lzm_sin_doubtful(a, phase) : lzm_narrow_estimate(v);
}

float lzm_sin_f32(float x) { return copysign(1.0f, x) * lzm_sine_float(fabs(x), 0); }
float lzm_cos_f32(float x) { return lzm_sine_float(fabs(x), 1); }

float lzm_sincos_f32(float x, float* cosine) {
    *cosine = lzm_cos_f32(x);
    return lzm_sin_f32(x);
}

float lzm_tan_f32(float x) {
    return copysign(1.0f, x) * (float)(lzm_sin_plain(fabs(x), 0) / lzm_sin_plain(fabs(x), 1));
}

// The pi forms reduce exactly. These return the t in [-1/2, 1/2] whose sinpi is x's sinpi or cospi, with the
// zeros that the standard asks for.
double lzm_sinpi_reduce(double x) {
    double n = lzm_rint_f64(x);
    return x - n == 0 ? copysign(0.0, x) : lzm_is_odd(n) ? n - x : x - n;
}

lzm_dd lzm_cospi_reduce(double x) {
    double n = lzm_rint_f64(x);
    return lzm_is_odd(n) ? lzm_sum(fabs(x - n), -0.5) : lzm_sum(0.5, -fabs(x - n));
}

lzm_dd lzm_sinpi_dd(lzm_dd t) { return lzm_sin_reduced(lzm_mul(t, lzm_pair(LZM_PI_HI, LZM_PI_LO))); }

// x c for a tiny x, whose product's low part would underflow.
double lzm_tiny_times(double x, lzm_dd c) {
    return copysign(lzm_nearest(lzm_mul(lzm_exact(x * 0x1p200), c)) * 0x1p-200, x);
}

double lzm_sinpi_f64(double x) {
    double t = lzm_sinpi_reduce(x);
    return fabs(t) < 0x1p-60 ? lzm_tiny_times(t, lzm_pair(LZM_PI_HI, LZM_PI_LO))
                             : lzm_nearest(lzm_sinpi_dd(lzm_exact(t)));
}

double lzm_cospi_f64(double x) { return lzm_nearest(lzm_sinpi_dd(lzm_cospi_reduce(x))); }

double lzm_tanpi_f64(double x) {
    double t = lzm_sinpi_reduce(x);
    lzm_dd cosine = lzm_sinpi_dd(lzm_cospi_reduce(x));
    if (fabs(t) < 0x1p-60)
        return lzm_tiny_times(t, lzm_pair(LZM_PI_HI, LZM_PI_LO)) * copysign(1.0, cosine.hi);
    return fabs(t) == 0.5 ? t * INFINITY : lzm_nearest(lzm_div(lzm_sinpi_dd(lzm_exact(t)), cosine));
}

double lzm_sinpi_plain(double x) { return lzm_sin_reduced_plain(lzm_sinpi_reduce(x) * LZM_PI_HI); }
double lzm_cospi_plain(double x) { return lzm_sin_reduced_plain(lzm_cospi_reduce(x).hi * LZM_PI_HI); }

float lzm_sinpi_f32(float x) { return (float)lzm_sinpi_plain(x); }
float lzm_cospi_f32(float x) { return (float)lzm_cospi_plain(x); }
float lzm_tanpi_f32(float x) { return (float)(lzm_sinpi_plain(x) / lzm_cospi_plain(x)); }
