// sigmoid, tanh and their derivatives. All are ratios of terms in e = exp(-|x|) that don't cancel, so e's
// error of 2^-77 at most doubles. tanh, whose numerator would cancel, goes through expm1.

lzm_dd lzm_one_plus(lzm_scaled e) {
    return lzm_plus(lzm_times(e.value, lzm_two_to_b64(max(e.scale, -200))), 1);
}

LZM_COLD double lzm_sigmoid_wide(double x, lzm_bracket b, int scale) {
    lzm_wide denominator = lzm_wide_add(lzm_widen(1), lzm_wide_exp(lzm_widen(-fabs(x)), 0));
    return lzm_choose_ratio(b, lzm_wide_exp(lzm_widen(x < 0 ? x : 0), scale), denominator);
}

// Near zero the result is 1/2 + x/4 (1 - x^2/12 ...). Midpoints lie on the grid of x/4, so any factor that
// pulls x/4 towards zero by less than its ulp rounds as the true one does.
double lzm_sigmoid_f64(double x) {
    if (!(fabs(x) >= 0x1p-26)) return fma(x, 0x1.fffffffffffffp-3, 0.5);
    if (fabs(x) > 746) return x > 0;
    lzm_scaled e = lzm_exp_dd(lzm_exact(-fabs(x)));
    lzm_scaled s = {lzm_div(x < 0 ? e.value : lzm_exact(1), lzm_one_plus(e)), x < 0 ? e.scale : 0};
    lzm_bracket b = lzm_enclose_scaled(s, LZM_EXP_ERROR);
    return lzm_scale_b64(lzm_is_certain(b) ? b.low : lzm_sigmoid_wide(x, b, s.scale), s.scale);
}

// 2^shift e / (1 + e)^2: the sigmoid's derivative at x if shift is 0, and tanh's at x/2 if it is 2.
lzm_scaled lzm_bell_dd(double x, int shift) {
    lzm_scaled e = lzm_exp_dd(lzm_exact(-fabs(x)));
    lzm_dd sum = lzm_one_plus(e);
    lzm_scaled bell = {lzm_div(e.value, lzm_mul(sum, sum)), e.scale + shift};
    return bell;
}

LZM_COLD double lzm_bell_wide(double x, lzm_bracket b, int scale) {
    lzm_wide minus_x = lzm_widen(-fabs(x));
    lzm_wide sum = lzm_wide_add(lzm_widen(1), lzm_wide_exp(minus_x, 0));
    return lzm_choose_ratio(b, lzm_wide_exp(minus_x, scale), lzm_wide_mul(sum, sum));
}

double lzm_bell(double x, int shift) {
    if (!(fabs(x) < 748)) return lzm_exp_extreme(-fabs(x));
    lzm_scaled bell = lzm_bell_dd(x, shift);
    lzm_bracket b = lzm_enclose_scaled(bell, LZM_EXP_ERROR);
    return lzm_scale_b64(lzm_is_certain(b) ? b.low : lzm_bell_wide(x, b, bell.scale - shift), bell.scale);
}

double lzm_sigmoid_derivative_f64(double x) { return lzm_bell(x, 0); }
double lzm_tanh_derivative_f64(double x) { return lzm_bell(2 * x, 2); }

// m / (m + 2) with m = expm1(2x), for 0 < x < 20. The ratio's error is under m's.
lzm_dd lzm_tanh_dd(double x) {
    lzm_scaled m = lzm_expm1_dd(2 * x);
    return lzm_div(m.value, lzm_plus(m.value, lzm_two_to_b64(1 - m.scale)));
}

LZM_COLD double lzm_tanh_wide(double x, lzm_bracket b) {
    lzm_wide one = lzm_widen(1), e = lzm_wide_exp(lzm_widen(-2 * x), 0);
    return lzm_choose_ratio(b, lzm_wide_sub(one, e), lzm_wide_add(one, e));
}

double lzm_tanh_f64(double x) {
    if (!(fabs(x) >= 0x1p-27)) return x;
    if (fabs(x) >= 20) return copysign(1.0, x);
    lzm_bracket b = lzm_enclose(lzm_tanh_dd(fabs(x)), LZM_EXP_ERROR);
    return copysign(lzm_is_certain(b) ? b.low : lzm_tanh_wide(fabs(x), b), x);
}

// The float functions divide anyway, so they take exp(r) as (R + r) / (R - r), where R = r coth(r/2) is even
// and needs half the terms. Each estimate but the sigmoid's is within 2^-49.

// No rounding test: the check of all 2^32 inputs shows that the estimate always rounds the right way. That
// holds for this very order of operations; a plain quotient misrounds -0x1.250c02p-10. The low bits of
// `biased` are n + 1023. Without ln 2's low part, r is off by up to 2^-48.
LZM_HOT float lzm_sigmoid_reduced(float x, double minus_x, double minus_n, ulong biased) {
    double r = fma(minus_n, LZM_LN2_HI, minus_x), power = as_double(biased << 52);
    double even = lzm_coth_ratio(r * r);
    float estimate = (float)((even - r) * (1 / fma(even + r, power, even - r)));
    float near_zero = fma(x, 0x1.fffffep-3f, 0.5f);
    return fabs(x) < 0x1p-11f ? near_zero : estimate;
}

// On a GPU the time follows the operations in double, so this finds n in float.
LZM_HOT float lzm_sigmoid_f32(float x) {
    float minus_x = -lzm_limit(x, 110);
    ulong shifted = as_uint(fma(minus_x, (float)LZM_LOG2_E_HI, 0x1.8p23f + 1023));
    double minus_n = (0x1p52 + 0x4b4003ff) - as_double(0x4330000000000000UL | shifted);
    return lzm_sigmoid_reduced(x, minus_x, minus_n, shifted);
}

// The same n, since either fma rounds the same exact product. A CPU's vectors are spared a widening.
LZM_HOT float lzm_sigmoid_lanes_f32(float x) {
    double minus_x = -lzm_limit(x, 110);
    double shifted = fma(minus_x, (double)(float)LZM_LOG2_E_HI, LZM_SHIFTER + 1023);
    return lzm_sigmoid_reduced(x, minus_x, (LZM_SHIFTER + 1023) - shifted, as_ulong(shifted));
}

LZM_COLD float lzm_bell_doubtful(float x, int shift) { return lzm_narrow_scaled(lzm_bell_dd(x, shift)); }

float lzm_bell_float(float x, int shift) {
    double power;
    double r = lzm_exp_reduce_plain(lzm_limit(x, 110), &power);
    double even = lzm_coth_ratio(r * r);
    double above = (even + r) * power, below = even - r;
    double v = above * below * (1 << shift) / ((above + below) * (above + below));
    return lzm_is_doubtful(v) ? lzm_bell_doubtful(x, shift) : lzm_narrow_estimate(v);
}

float lzm_sigmoid_derivative_f32(float x) { return lzm_bell_float(x, 0); }
float lzm_tanh_derivative_f32(float x) { return lzm_bell_float(2 * x, 2); }

LZM_COLD float lzm_tanh_doubtful(float x) { return lzm_narrow(lzm_tanh_dd(x)); }

float lzm_tanh_f32(float x) {
    double power;
    double r = lzm_exp_reduce_plain(2 * lzm_limit(fabs(x), 10), &power);
    double even = lzm_coth_ratio(r * r);
    double v = fma(power - 1, even, (power + 1) * r) / fma(power + 1, even, (power - 1) * r);
    return copysign(lzm_is_doubtful(v) ? lzm_tanh_doubtful(fabs(x)) : lzm_narrow_estimate(v), x);
}
