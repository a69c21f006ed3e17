// Guesses that use no `double`, for a device on which it is slow or emulated. Each estimates a pair of floats
// to about 2^-35, and leaves one input in a thousand or two in doubt. A function that isn't correctly rounded
// keeps its bits as well, if the margin also covers the error of its own estimate.

// For a v within `margin`, which may have either sign.
LZM_HOT lzm_guess lzm_round_within(lzm_ff v, float margin) {
    float one_end = v.hi + (v.lo + margin);
    return lzm_guess_of(one_end, one_end == v.hi + (v.lo - margin));
}

// The same for a relative error.
LZM_HOT lzm_guess lzm_round_pair(lzm_ff v, float error) {
    float one_end = v.hi + fma(v.hi, error, v.lo);
    return lzm_guess_of(one_end, one_end == v.hi + fma(v.hi, -error, v.lo));
}

// k ln 2 + r.hi + r.lo, where |r.hi| < 0.3467 and |r.lo| < 2^-21.
typedef struct {
    lzm_ff r;
    uint scale; // k << 23
} lzm_reduced;

// For |x| < 89. Unless k is 0, x and ln 2's first part are multiples of 2^-25, so r.hi is exact.
LZM_HOT lzm_reduced lzm_reduce_float(float x) {
    float shifted = fma(x, LZM_LOG2_E_1, LZM_FLOAT_SHIFTER), n = shifted - LZM_FLOAT_SHIFTER;
    lzm_reduced reduced = {lzm_ff_pair(fma(n, -LZM_LN2_1, x), n * -LZM_LN2_2), as_uint(shifted) << 23};
    return reduced;
}

// For an x.lo under 2^-16, whose sum with r.lo rounds by 2^-40.
LZM_HOT lzm_reduced lzm_reduce_pair(lzm_ff x) {
    lzm_reduced reduced = lzm_reduce_float(x.hi);
    reduced.r = lzm_ff_ordered_sum(reduced.r.hi, reduced.r.lo + x.lo);
    return reduced;
}

// exp(r) = (1 + r.hi P(r.hi)) (1 + r.lo). |r P| / (1 + r P) < 0.42, so this is within 2^-37.4.
LZM_HOT lzm_ff lzm_exp_of_reduced(lzm_ff r) {
    lzm_ff e = lzm_ff_step(lzm_expm1_ratio_ff(r.hi), r.hi, 1);
    return lzm_ff_pair(e.hi, fma(e.hi, r.lo, e.lo));
}

LZM_HOT lzm_guess lzm_round_exp(lzm_reduced x, float error) {
    return lzm_scale_guess(lzm_round_pair(lzm_exp_of_reduced(x.r), error), x.scale);
}

LZM_HOT lzm_guess lzm_exp_from_floats(float x) {
    return lzm_only_if(lzm_round_exp(lzm_reduce_float(x), 0x1p-37f), fabs(x) < 87);
}

// x less its whole part is exact.
LZM_HOT lzm_guess lzm_exp2_from_floats(float x) {
    float shifted = x + LZM_FLOAT_SHIFTER;
    lzm_ff r = lzm_ff_times(lzm_ff_pair(LZM_LN2_1, LZM_LN2_2), x - (shifted - LZM_FLOAT_SHIFTER));
    lzm_reduced reduced = {r, as_uint(shifted) << 23};
    return lzm_only_if(lzm_round_exp(reduced, 0x1p-37f), fabs(x) < 125);
}

// The product is within 2^-40.
LZM_HOT lzm_guess lzm_exp10_from_floats(float x) {
    lzm_reduced reduced = lzm_reduce_pair(lzm_ff_times(lzm_ff_pair(LZM_LN10_1, LZM_LN10_2), x));
    return lzm_only_if(lzm_round_exp(reduced, 0x1p-36f), fabs(x) < 37);
}

LZM_HOT float lzm_power_of(lzm_reduced x) { return as_float(x.scale + as_uint(1.0f)); }

// From here on, |x| < 72 keeps the low parts and the margins clear of underflow.
LZM_HOT lzm_ff lzm_exp_pair(float x) {
    lzm_reduced reduced = lzm_reduce_float(x);
    lzm_ff e = lzm_exp_of_reduced(reduced.r);
    return lzm_ff_pair(e.hi * lzm_power_of(reduced), e.lo * lzm_power_of(reduced));
}

// None of the next four enlarges exp's error, and a division adds 2^-41.
LZM_HOT lzm_guess lzm_sigmoid_from_floats(float x) {
    return lzm_only_if(lzm_round_pair(lzm_ff_inverse(lzm_ff_plus(lzm_exp_pair(-x), 1)), 0x1p-37f),
                       fabs(x) < 72);
}

LZM_HOT lzm_guess lzm_sigmoid_derivative_from_floats(float x) {
    lzm_ff e = lzm_exp_pair(-fabs(x)), sum = lzm_ff_ordered_sum(1, e.hi);
    sum.lo += e.lo;
    return lzm_only_if(lzm_round_pair(lzm_ff_div(e, lzm_ff_mul(sum, sum)), 0x1p-37f), fabs(x) < 72);
}

LZM_HOT lzm_guess lzm_tanh_derivative_from_floats(float x) {
    return lzm_scale_guess(lzm_sigmoid_derivative_from_floats(2 * x), 2 << 23);
}

LZM_HOT lzm_guess lzm_cosh_from_floats(float x) {
    lzm_ff e = lzm_exp_pair(fabs(x)), inverse = lzm_ff_inverse(e), sum = lzm_ff_ordered_sum(e.hi, inverse.hi);
    sum.lo += e.lo + inverse.lo;
    return lzm_only_if(lzm_scale_guess(lzm_round_pair(sum, 0x1p-37f), 0u - (1 << 23)), fabs(x) < 72);
}

// (2^k - 1) + 2^k (exp(r) - 1), whose second term is at most 1.42 times the sum: within 2^-35.7, if the first
// is exact. That needs |k| <= 24.
LZM_HOT lzm_ff lzm_expm1_of_reduced(lzm_reduced x) {
    lzm_ff m = lzm_ff_times(lzm_expm1_ratio_ff(x.r.hi), x.r.hi);
    m.lo = fma(x.r.lo, 1 + m.hi, m.lo);
    return lzm_ff_step(m, lzm_power_of(x), lzm_power_of(x) - 1);
}

LZM_HOT lzm_ff lzm_expm1_pair(float x) {
    lzm_reduced reduced = lzm_reduce_float(x);
    lzm_ff m = lzm_expm1_of_reduced(reduced);
    return lzm_ff_pair(m.hi, m.lo + lzm_ff_sum(lzm_power_of(reduced), -1).lo);
}

LZM_HOT lzm_guess lzm_expm1_from_floats(float x) {
    lzm_guess g = lzm_round_pair(lzm_expm1_pair(x < -20 ? -20 : x), 0x1.8p-36f);
    return lzm_only_if(lzm_with_sign_of(g, x), x < 88);
}

// m / (m + 2) with m = expm1(2 |x|). Its error is under m's, by so much where k > 24 that 2^k - 1 may round.
// Past 10 the result is 1.
LZM_HOT lzm_guess lzm_tanh_from_floats(float x) {
    lzm_ff m = lzm_expm1_of_reduced(lzm_reduce_float(fabs(x) > 10 ? 20 : 2 * fabs(x)));
    return lzm_with_sign_of(lzm_round_pair(lzm_ff_div(m, lzm_ff_plus(m, 2)), 0x1.8p-36f), x);
}

// (m + m / (m + 1)) / 2 with m = expm1(|x|), which doesn't enlarge m's error. lzm_sinh_f32 strays by 2^-40.
LZM_HOT lzm_guess lzm_sinh_from_floats(float x) {
    lzm_ff m = lzm_expm1_pair(fabs(x)), ratio = lzm_ff_div(m, lzm_ff_plus(m, 1));
    lzm_ff sum = lzm_ff_ordered_sum(m.hi, ratio.hi);
    sum.lo += m.lo + ratio.lo;
    lzm_guess g = lzm_round_pair(sum, 0x1.8p-36f);
    return lzm_guess_of(fabs(x) < 0x1p-12f ? x : copysign(g.value / 2, x), g.is_sure & (fabs(x) < 72));
}

// A logarithm, and how far it may be from the truth.
typedef struct {
    lzm_ff value;
    float margin;
} lzm_logarithm;

// e ln 2 + log(1 + f), for -1/4 <= f <= 1/2. The second term is 2 atanh(t / 2) with t = 2 f / (2 + f). A
// rough inverse gives t to 2^-19.5, and the residue of that quotient to 2^-39. The polynomial fits to 2^-37,
// and its roundings, which are 2^-34.4 at most, fall faster than t^2. The sum rounds by 2^-44.
LZM_HOT lzm_logarithm lzm_log_of_reduced(int e, float f) {
    float inverse = lzm_mean_inverse(f), t_hi = f * inverse;
    lzm_ff t = lzm_ff_pair(t_hi, fma(-0.5f * f, t_hi, f - t_hi) * inverse);
    lzm_ff square = lzm_ff_mul(t, t), rest = lzm_ff_mul(lzm_atanh_ratio_ff(square), t);
    lzm_ff whole = lzm_ff_times(lzm_ff_pair(LZM_LN2_1, LZM_LN2_2), (float)e);
    lzm_ff sum = lzm_ff_ordered_sum(whole.hi, rest.hi);
    float margin = fma(fabs(t_hi), fma(square.hi, 0x1.8p-32f, 0x1p-36f), 0x1p-42f * fabs(sum.hi));
    lzm_logarithm l = {lzm_ff_pair(sum.hi, sum.lo + (whole.lo + rest.lo)), margin};
    return l;
}

LZM_HOT lzm_logarithm lzm_log_of_float(float x) {
    uint binade = lzm_binade(x, 0.75f);
    return lzm_log_of_reduced((int)binade >> 23, as_float(as_uint(x) - binade) - 1);
}

LZM_HOT lzm_guess lzm_log_from_floats(float x) {
    lzm_logarithm l = lzm_log_of_float(x);
    return lzm_only_if(lzm_round_within(l.value, l.margin), lzm_is_plain_positive(x));
}

LZM_HOT lzm_guess lzm_log_in_unit(float x, lzm_ff unit) {
    lzm_logarithm l = lzm_log_of_float(x);
    return lzm_only_if(lzm_round_within(lzm_ff_mul(l.value, unit), l.margin * unit.hi),
                       lzm_is_plain_positive(x));
}

LZM_HOT lzm_guess lzm_log2_from_floats(float x) {
    return lzm_log_in_unit(x, lzm_ff_pair(LZM_LOG2_E_1, LZM_LOG2_E_2));
}
LZM_HOT lzm_guess lzm_log10_from_floats(float x) {
    return lzm_log_in_unit(x, lzm_ff_pair(LZM_LOG10_E_1, LZM_LOG10_E_2));
}

// Only e comes from the rounded 1 + x. Unless e is 0, x / 2^e is a multiple of 2^-25, so f is exact. The one
// exception is the float before 1/2.
LZM_HOT lzm_guess lzm_log1p_from_floats(float x) {
    uint binade = lzm_binade(1 + x, 0.75f);
    float scale = as_float(as_uint(1.0f) - binade);
    lzm_logarithm l = lzm_log_of_reduced((int)binade >> 23, fma(x, scale, scale - 1));
    return lzm_only_if(lzm_with_sign_of(lzm_round_within(l.value, l.margin), x),
                       (x > -1) & (x < 0x1p23f) & (x != 0x1.fffffep-2f));
}

// exp(y log(a)). The logarithm's margin, times y, is a relative error of the result. It covers the product's
// rounding too, and 2^-36 covers exp and the 2^-43 by which the functions that aren't correctly rounded
// stray.
LZM_HOT lzm_guess lzm_power_of_floats(float a, lzm_ff y) {
    lzm_logarithm l = lzm_log_of_float(a);
    lzm_ff t = lzm_ff_mul(lzm_ff_ordered_sum(l.value.hi, l.value.lo), y);
    lzm_guess g = lzm_round_exp(lzm_reduce_pair(t), fma(fabs(y.hi), l.margin, 0x1p-36f));
    return lzm_only_if(g, lzm_is_plain_positive(a) & (fabs(t.hi) < 87));
}

LZM_HOT lzm_guess lzm_powr_from_floats(float x, float y) { return lzm_power_of_floats(x, lzm_ff_pair(y, 0)); }

LZM_HOT lzm_guess lzm_pow_from_floats(float x, float y) {
    return lzm_unless_squared(lzm_signed_power(lzm_powr_from_floats(fabs(x), y), x, y), x, y);
}

LZM_HOT lzm_guess lzm_pown_from_floats(float x, int n) {
    return lzm_only_if(lzm_signed_power(lzm_powr_from_floats(fabs(x), (float)n), x, (float)n),
                       fabs((float)n) < 0x1p24f);
}

LZM_HOT lzm_guess lzm_cbrt_from_floats(float x) {
    lzm_ff third = lzm_ff_pair(1.0f / 3, fma(1.0f / 3, -3.0f, 1.0f) / 3);
    return lzm_with_sign_of(lzm_power_of_floats(fabs(x), third), x);
}

// Halving and negating the bits gives a y within 2^-4.8. With e = 1 - x y^2, the factor 1 + e / 2 + 3 e^2 / 8
// brings it to 2^-13.2 and then to 2^-38. The five roundings of the last correction add 2^-34.9, and
// lzm_rsqrt_f32 strays by 2^-44.
LZM_HOT lzm_guess lzm_rsqrt_from_floats(float x) {
    float y = as_float(0x5f375a86u - (as_uint(x) >> 1));
    float e = fma(-x * y, y, 1.0f);
    y = fma(y * e, fma(e, 0.375f, 0.5f), y);
    float root = x * y;
    e = fma(fma(-x, y, root), y, fma(-root, y, 1.0f));
    return lzm_only_if(lzm_round_pair(lzm_ff_pair(y, y * e * fma(e, 0.375f, 0.5f)), 0x1p-34f),
                       lzm_is_plain_positive(x));
}

// head - n (pi - LZM_PI_1) for an exact head = x - n LZM_PI_1 and |x| < 2^16. The head is a multiple of the
// product's ulp, so head - hi is exact, and the result is within 2^-70 n. That is more
// than 2^-38 of the result for a few dozen floats next to multiples of pi/2, for which the proof is the check
// of all inputs.
LZM_HOT lzm_ff lzm_less_rest_of_pi(float head, float n) {
    float hi = head - n * LZM_PI_2;
    return lzm_ff_pair(hi, fma(n, -LZM_PI_3, fma(n, -LZM_PI_2, head - hi)));
}

// For |r| < 1.58. The margin is relative to r, which is no less than its sine, so the last product needn't be
// made as a pair. It is half of the errors' bound, which the check of all inputs shows to be enough.
LZM_HOT lzm_guess lzm_round_sine(lzm_ff r) {
    lzm_ff square = lzm_ff_mul(r, r), ratio = lzm_sin_ratio_ff(square.hi);
    ratio.lo = fma(lzm_sin_ratio_slope(square.hi), square.lo, ratio.lo);
    float rest = fma(ratio.lo, r.hi, ratio.hi * r.lo);
    float one_end = fma(ratio.hi, r.hi, fma(r.hi, 0x1p-37f, rest));
    return lzm_guess_of(one_end, one_end == fma(ratio.hi, r.hi, fma(r.hi, -0x1p-37f, rest)));
}

// x = n pi + r, as in trig.cl. Unless n is 0, x and n LZM_PI_1 are multiples of 2^-23, so the head is exact.
// The sign goes on last, since the sum of two zeros would lose it.
LZM_HOT lzm_guess lzm_sin_from_floats(float x) {
    float a = fabs(x), shifted = fma(a, LZM_INVERSE_PI_1, LZM_FLOAT_SHIFTER), n = shifted - LZM_FLOAT_SHIFTER;
    lzm_guess g = lzm_round_sine(lzm_less_rest_of_pi(fma(n, -LZM_PI_1, a), n));
    return lzm_only_if(lzm_flip_guess(lzm_negate_if_odd(g, as_uint(shifted)), as_uint(x)), a < 0x1p16f);
}

// The same with an n that ends in a half. Adding 2^15 leaves the fraction in the low eight bits, to be
// dropped. The head of an x under 1 drops some of its bits too, which are added back.
LZM_HOT lzm_guess lzm_cos_from_floats(float x) {
    float a = fabs(x);
    uint whole = as_uint(fma(a, LZM_INVERSE_PI_1, 0x1p15f + 1)) & ~255u;
    float n = as_float(whole) - (0x1p15f + 0.5f), head = fma(n, -LZM_PI_1, a);
    lzm_ff r = lzm_less_rest_of_pi(head, n);
    r.lo += a - fma(n, LZM_PI_1, head);
    return lzm_only_if(lzm_flip_guess(lzm_round_sine(r), whole << 23), a < 0x1p16f);
}

// The sine, within 2^-36.6, and the cosine, within 2^-35.3, of the r in |x| = quarters pi/2 + r.
typedef struct {
    lzm_ff sine, cosine;
    uint quarters;
} lzm_octant;

LZM_HOT lzm_octant lzm_octant_of_float(float x) {
    float shifted = fma(fabs(x), 2 * LZM_INVERSE_PI_1, LZM_FLOAT_SHIFTER),
          n = fma(shifted, 0.5f, -LZM_FLOAT_SHIFTER / 2);
    lzm_ff r = lzm_less_rest_of_pi(fma(n, -LZM_PI_1, fabs(x)), n), square = lzm_ff_mul(r, r);
    lzm_octant o = {lzm_ff_mul(lzm_sin_ratio_octant_ff(square), r), lzm_cos_octant_ff(square),
                    as_uint(shifted)};
    return o;
}

LZM_HOT lzm_guess lzm_sincos_from_floats(float x, float* cosine) {
    lzm_octant o = lzm_octant_of_float(x);
    lzm_guess s = lzm_round_pair(o.sine, 0x1p-36f), c = lzm_round_pair(o.cosine, 0x1p-35f);
    *cosine = lzm_turn_guess(s, c, o.quarters + 1).value;
    return lzm_only_if(lzm_flip_guess(lzm_turn_guess(s, c, o.quarters), as_uint(x)), fabs(x) < 0x1p16f);
}

// The two errors make 2^-34.8. Next to a pole a low part can be too large for the division, so the sine is
// first summed again.
LZM_HOT lzm_guess lzm_tan_from_floats(float x) {
    lzm_octant o = lzm_octant_of_float(x);
    lzm_ff s = lzm_ff_ordered_sum(o.sine.hi, o.sine.lo), c = o.cosine;
    bool is_odd = o.quarters & 1;
    lzm_ff ratio = lzm_ff_div(lzm_ff_pair(is_odd ? c.hi : s.hi, is_odd ? c.lo : s.lo),
                              lzm_ff_pair(is_odd ? s.hi : c.hi, is_odd ? s.lo : c.lo));
    return lzm_only_if(lzm_flip_guess(lzm_round_pair(ratio, 0x1.8p-35f), as_uint(x) ^ o.quarters << 31),
                       fabs(x) < 0x1p16f);
}

// These reduce exactly. Their zeros have the signs that the standard asks for, and a tiny x's product would
// underflow.
LZM_HOT lzm_guess lzm_sinpi_from_floats(float x) {
    float shifted = x + LZM_FLOAT_SHIFTER, t = x - (shifted - LZM_FLOAT_SHIFTER);
    lzm_guess g =
        lzm_negate_if_odd(lzm_round_sine(lzm_ff_times(lzm_ff_pair(LZM_PI_1, LZM_PI_2), t)), as_uint(shifted));
    return lzm_guess_of(t == 0 ? copysign(0.0f, x) : g.value,
                        g.is_sure & (fabs(x) < 0x1p22f) & ((fabs(t) > 0x1p-100f) | (t == 0)));
}

LZM_HOT lzm_guess lzm_cospi_from_floats(float x) {
    float shifted = x + LZM_FLOAT_SHIFTER;
    lzm_ff t = lzm_ff_ordered_sum(0.5f, -fabs(x - (shifted - LZM_FLOAT_SHIFTER)));
    lzm_guess g =
        lzm_negate_if_odd(lzm_round_sine(lzm_ff_mul(lzm_ff_pair(LZM_PI_1, LZM_PI_2), t)), as_uint(shifted));
    return lzm_guess_of(t.hi == 0 ? 0 : g.value, g.is_sure & (fabs(x) < 0x1p22f));
}
