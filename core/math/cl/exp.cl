// exp, exp2, exp10, expm1 and exp_fdlibm. There are no tables: a GPU serialises reads of `constant` memory
// that differ between work-items, and a CPU can't vectorise them.

// With x = k ln 2 + r and |r| < 0.3467, exp(x) = 2^k (1 + r P(r)). For |x| < 1600 the first fma is exact, and
// r is within 2^-94, or exact if k is 0. P is within 2^-76.
lzm_dd lzm_exp_reduce(lzm_dd x, int* k) {
    double shifted = fma(x.hi, LZM_LOG2_E_HI, LZM_SHIFTER);
    double n = shifted - LZM_SHIFTER;
    *k = lzm_shifted_integer(shifted);
    return lzm_ordered_sum(fma(-n, LZM_LN2_HI, x.hi), fma(-n, LZM_LN2_LO, x.lo));
}

// |r P| / (1 + r P) < 0.42, so this is within 2^-77.
lzm_scaled lzm_exp_dd(lzm_dd x) {
    lzm_scaled e;
    lzm_dd r = lzm_exp_reduce(x, &e.scale);
    e.value = lzm_step(lzm_expm1_ratio_dd(r), r, 1, 0);
    return e;
}

// (2^k - 1) + 2^k r P, whose second term is at most 1.42 times the sum: within 2^-75. For x > -40.
lzm_scaled lzm_expm1_dd(double x) {
    int k;
    lzm_dd r = lzm_exp_reduce(lzm_exact(x), &k);
    double power = lzm_two_to_b64(min(k, 0)), one = lzm_two_to_b64(-min(max(k, 0), 200));
    lzm_scaled e = {lzm_add(lzm_sum(power, -one), lzm_times(lzm_mul(lzm_expm1_ratio_dd(r), r), power)),
                    max(k, 0)};
    return e;
}

// Covers these two, and the sigmoid family's use of them.
#define LZM_EXP_ERROR 0x1p-74

// exp of a NaN, or of a number that is far enough out to give zero or infinity.
double lzm_exp_extreme(double x) { return x < 0 ? 0 : x * INFINITY; }

LZM_COLD double lzm_exp_wide(double x, lzm_bracket b, int scale) {
    return lzm_choose(b, lzm_wide_sub(lzm_wide_exp(lzm_widen(x), scale), lzm_midpoint(b)));
}

LZM_COLD double lzm_exp_anywhere(double x) {
    lzm_scaled e = lzm_exp_dd(lzm_exact(x));
    lzm_bracket b = lzm_enclose_scaled(e, LZM_EXP_ERROR);
    return lzm_scale_b64(lzm_is_certain(b) ? b.low : lzm_exp_wide(x, b, e.scale), e.scale);
}

// A result that is certain and normal only needs the scale added to its exponent. The margin is as narrow as
// may be, since a GPU's whole launch waits for its last wide path.
double lzm_exp_f64(double x) {
    lzm_scaled e = lzm_exp_dd(lzm_exact(x));
    lzm_bracket b = lzm_enclose(e.value, 0x1p-76);
    if (lzm_is_certain(b) & (fabs(x) < 704)) return as_double(as_ulong(b.low) + ((ulong)e.scale << 52));
    return fabs(x) < 746 ? lzm_exp_anywhere(x) : lzm_exp_extreme(x);
}

lzm_scaled lzm_exp2_dd(double x) {
    double n = rint(x);
    lzm_scaled e = lzm_exp_dd(lzm_mul(lzm_exact(x - n), lzm_pair(LZM_LN2_HI, LZM_LN2_LO)));
    e.scale += (int)n;
    return e;
}

LZM_COLD double lzm_exp2_wide(double x, lzm_bracket b, int scale) {
    lzm_wide power = lzm_wide_exp(lzm_wide_mul(lzm_widen(x), lzm_wide_constant(lzm_ln2_limbs)), scale);
    return lzm_choose(b, lzm_wide_sub(power, lzm_midpoint(b)));
}

// 2^-1075 is the only midpoint, and rounds to zero.
double lzm_exp2_f64(double x) {
    if (!(fabs(x) < 1075)) return lzm_exp_extreme(x);
    lzm_scaled e = lzm_exp2_dd(x);
    lzm_bracket b = lzm_enclose_scaled(e, LZM_EXP_ERROR);
    return lzm_scale_b64(lzm_is_certain(b) ? b.low : lzm_exp2_wide(x, b, e.scale), e.scale);
}

LZM_COLD double lzm_expm1_wide(double x, lzm_bracket b, int scale) {
    lzm_wide one = lzm_widen(lzm_scale_b64(1, -scale));
    return lzm_choose(b, lzm_wide_sub(lzm_wide_sub(lzm_wide_exp(lzm_widen(x), scale), one), lzm_midpoint(b)));
}

double lzm_expm1_f64(double x) {
    if (!(fabs(x) >= 0x1p-54)) return x;
    if (x < -38 || x > 710) return x < 0 ? -1 : INFINITY;
    lzm_scaled e = lzm_expm1_dd(x);
    lzm_bracket b = lzm_enclose(e.value, LZM_EXP_ERROR);
    return lzm_scale_b64(lzm_is_certain(b) ? b.low : lzm_expm1_wide(x, b, e.scale), e.scale);
}

double lzm_exp10_f64(double x) {
    if (!(fabs(x) < 330)) return lzm_exp_extreme(x);
    return lzm_unscale(lzm_exp_dd(lzm_mul(lzm_exact(x), lzm_pair(LZM_LN10_HI, LZM_LN10_LO))));
}

// The same reduction in plain doubles, for |x| < 700 or NaN. `power` receives 2^k.
LZM_HOT double lzm_exp_reduce_plain(double x, double* power) {
    double shifted = fma(x, LZM_LOG2_E_HI, LZM_SHIFTER + 1023);
    double n = shifted - (LZM_SHIFTER + 1023);
    *power = as_double(as_ulong(shifted) << 52);
    return fma(-n, LZM_LN2_LO, fma(-n, LZM_LN2_HI, x));
}

// Within 2^-52.
LZM_HOT double lzm_exp_plain(double x) {
    double power;
    double r = lzm_exp_reduce_plain(x, &power);
    return fma(lzm_expm1_ratio(r), r, 1.0) * power;
}

// Within 2^-51.
double lzm_expm1_plain(double x) {
    double power;
    double r = lzm_exp_reduce_plain(x, &power);
    return fma(lzm_expm1_ratio(r), r * power, power - 1);
}

// No rounding test: the check of all 2^32 inputs shows that the estimate always rounds the right way.
LZM_HOT float lzm_exp_f32(float x) { return (float)lzm_exp_plain(lzm_limit(x, 110)); }

LZM_COLD float lzm_exp2_doubtful(float x) { return lzm_narrow_scaled(lzm_exp2_dd(x)); }

float lzm_exp2_f32(float x) {
    x = lzm_limit(x, 160);
    double shifted = x + (LZM_SHIFTER + 1023);
    double r = (x - (shifted - (LZM_SHIFTER + 1023))) * LZM_LN2_HI;
    double v = fma(lzm_expm1_ratio(r), r, 1.0) * as_double(as_ulong(shifted) << 52);
    return lzm_is_doubtful(v) ? lzm_exp2_doubtful(x) : lzm_narrow_estimate(v);
}

LZM_COLD float lzm_expm1_doubtful(float x) { return lzm_narrow_scaled(lzm_expm1_dd(x)); }

float lzm_expm1_f32(float x) {
    double v = lzm_expm1_plain(lzm_limit(x, 110));
    return x == 0 ? x : lzm_is_doubtful(v) ? lzm_expm1_doubtful(x) : lzm_narrow_estimate(v);
}

float lzm_exp10_f32(float x) { return (float)lzm_exp_plain(lzm_limit(x, 50) * LZM_LN10_HI); }

// fdlibm's algorithm, whose constants and order of operations are the specification: reduce by a 32-bit
// head and a tail of ln 2, then exp(r) = 1 + r + r c / (2 - c), where c is r less an even polynomial.
double lzm_exp_fdlibm_f64(double x) {
    if (!(x >= -0x1.74910d52d3051p9 && x <= 0x1.62e42fefa39efp9)) return lzm_exp_extreme(x);
    if (fabs(x) < 0x1p-28) return 1 + x;
    // fdlibm compares high words, so these limits lie a little off ln 2 / 2 and 3 ln 2 / 2.
    double sign = copysign(1.0, x);
    double k = fabs(x) < 0x1.62e43p-2  ? 0
               : fabs(x) < 0x1.0a2b2p0 ? sign
                                       : trunc(LZM_LOG2_E_HI * x + sign / 2);
    double head = x - k * 0x1.62e42feep-1, tail = k * 0x1.a39ef35793c76p-33;
    double r = head - tail, z = r * r;
    double even = 0x1.6376972bea4d0p-25 * z - 0x1.bbd41c5d26bf1p-20;
    even = even * z + 0x1.1566aaf25de2cp-14;
    even = even * z - 0x1.6c16c16bebd93p-9;
    even = even * z + 0x1.555555555553ep-3;
    double c = r - z * even;
    return lzm_scale_b64(1 - ((tail - r * c / (2 - c)) - head), (int)k);
}
