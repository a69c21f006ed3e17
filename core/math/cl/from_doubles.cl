// Guesses for a device whose `double` is quick. Each estimates to about 2^-37, with short polynomials and no
// division, and leaves one input in a few thousand in doubt. Roundings in double are too small to count.

// For a v within 2^-bits, whose float is normal or exact. The 29 bits that the float drops must lie clear of
// one half. Testing them as an integer spares a GPU its slowest instruction, a second conversion.
LZM_HOT lzm_guess lzm_round_double(double v, int bits) {
    uint margin = 1u << (53 - bits + 3);
    return lzm_guess_of((float)v, ((uint)as_ulong(v) << 3) + (0x80000000u + margin) > 2 * margin);
}

// 1 / x within 2^-38.7, as lzm_rough_inverse finds it but with the error cubed twice.
LZM_HOT double lzm_short_inverse(double x) {
    double y = as_double((ulong)(0x7fde6238u - (uint)(as_ulong(x) >> 32)) << 32);
    double e = fma(-x, y, 1.0);
    y = fma(y, fma(e, e, e), y);
    e = fma(-x, y, 1.0);
    return fma(y, fma(e, e, e), y);
}

// 2^(a b), for |a b| < 126 and an a b within 2^-39. Adding 1664 puts the product in fixed point, to 2^-43,
// and a mask takes its whole part. What is left gives a power from 1 to 2, within 2^-37.3 in all. The
// polynomial adds half a float's ulp to that, and a margin of 2^-37. So the double's leading bits are the
// rounded float, unless the rest are under twice the margin.
LZM_HOT lzm_guess lzm_two_to_product(double a, double b) {
    double shifted = fma(a, b, 1536.0 + 128);
    ulong whole = as_ulong(shifted) >> 42 << 42;
    ulong bits = as_ulong(lzm_exp2_raised(shifted - as_double(whole)));
    // The shifts leave nine bits of each exponent, -1 and the whole part + 128, whose sum is the float's.
    return lzm_guess_of(as_float((uint)(bits >> 29) + (uint)(whole >> 19)), ((uint)bits & 0x1fff0000u) != 0);
}

LZM_HOT lzm_guess lzm_exp_from_doubles(float x) {
    return lzm_only_if(lzm_two_to_product(x, LZM_LOG2_E_HI), fabs(x) < 87);
}
LZM_HOT lzm_guess lzm_exp2_from_doubles(float x) {
    return lzm_only_if(lzm_two_to_product(x, 1), fabs(x) < 125);
}

LZM_HOT lzm_guess lzm_exp10_from_doubles(float x) {
    return lzm_only_if(lzm_two_to_product(x, LZM_LN10_HI * LZM_LOG2_E_HI), fabs(x) < 37);
}

// x = k ln 2 + r. Without ln 2's low part r is off by 2^-48, but not where k is 0. `power` receives 2^k.
LZM_HOT double lzm_exp_reduce_short(double x, double* power) {
    double shifted = fma(x, LZM_LOG2_E_HI, LZM_SHIFTER + 1023);
    *power = as_double(as_ulong(shifted) << 52);
    return fma(shifted - (LZM_SHIFTER + 1023), -LZM_LN2_HI, x);
}

// e / (1 + e)^2 doesn't enlarge the error of e = exp(x), so with the inverse's it is within 2^-37.6.
LZM_HOT lzm_guess lzm_bell_guess(float x) {
    double power;
    double r = lzm_exp_reduce_short(x, &power), e = fma(lzm_expm1_ratio_short(r), r, 1.0) * power;
    return lzm_only_if(lzm_round_double(e * lzm_short_inverse((1 + e) * (1 + e)), 37), fabs(x) < 87);
}

LZM_HOT lzm_guess lzm_sigmoid_derivative_from_doubles(float x) { return lzm_bell_guess(x); }
LZM_HOT lzm_guess lzm_tanh_derivative_from_doubles(float x) {
    return lzm_scale_guess(lzm_bell_guess(2 * x), 2 << 23);
}

// As in lzm_expm1_dd, the polynomial's error grows by 1.42 at most, to 2^-36.9.
LZM_HOT lzm_guess lzm_expm1_from_doubles(float x) {
    double power;
    double r = lzm_exp_reduce_short(x < -20 ? -20 : x, &power);
    double v = fma(lzm_expm1_ratio_short(r), r * power, power - 1);
    return lzm_only_if(lzm_with_sign_of(lzm_round_double(v, 36), x), x < 88);
}

// With exp(2 x) = 2^k (R + r) / (R - r), as in lzm_tanh_f32. R's error grows by 1.1 at most, and with the
// inverse's makes 2^-37.9. Past 10 the result is 1.
LZM_HOT lzm_guess lzm_tanh_from_doubles(float x) {
    double power;
    double r = lzm_exp_reduce_short(fabs(x) > 10 ? 20 : 2 * fabs(x), &power);
    double below = lzm_coth_ratio_short(r * r) - r;
    double half_above = fma(fma(power, 0.5, -0.5), below, power * r);
    double v = half_above * lzm_short_inverse(half_above + below);
    return lzm_only_if(lzm_with_sign_of(lzm_round_double(v, 37), x), x == x);
}

// x = 2^e (1 + f), and log(x) = e ln 2 + f P(f). The second term never exceeds the sum, so P's error bounds
// the result's.
LZM_HOT double lzm_log_estimate(float x, bool is_long) {
    uint binade = lzm_binade(x, 0x1.6a09e6p-1f);
    double f = as_float(as_uint(x) - binade) - 1;
    return fma(is_long ? lzm_log1p_ratio_long(f) : lzm_log1p_ratio_short(f), f,
               ((int)binade >> 23) * LZM_LN2_HI);
}

LZM_HOT lzm_guess lzm_logarithm_guess(float x, double unit) {
    return lzm_only_if(lzm_round_double(lzm_log_estimate(x, false) * unit, 37), lzm_is_plain_positive(x));
}

LZM_HOT lzm_guess lzm_log_from_doubles(float x) { return lzm_logarithm_guess(x, 1); }
LZM_HOT lzm_guess lzm_log2_from_doubles(float x) { return lzm_logarithm_guess(x, LZM_LOG2_E_HI); }
LZM_HOT lzm_guess lzm_log10_from_doubles(float x) { return lzm_logarithm_guess(x, LZM_LOG10_E_HI); }

// Only e comes from the rounded 1 + x. Where e is 0, f is x itself.
LZM_HOT lzm_guess lzm_log1p_from_doubles(float x) {
    int e = (int)lzm_binade(1 + x, 0x1.6a09e6p-1f) >> 23;
    double scale = lzm_two_to_b64(-e), f = fma((double)x, scale, scale - 1);
    double v = fma(lzm_log1p_ratio_short(f), f, e * LZM_LN2_HI);
    return lzm_only_if(lzm_with_sign_of(lzm_round_double(v, 37), x), lzm_is_plain_positive(1 + x));
}

// The logarithm's 2^-46 grows by |y log(a)| < 87 to 2^-39.6. The functions that aren't correctly
// rounded stray by 2^-43 more.
LZM_HOT lzm_guess lzm_power_guess(float a, double y) {
    double t = lzm_log_estimate(a, true) * y;
    bool is_in_range = ((uint)(as_ulong(t) >> 32) & 0x7fffffffu) < (uint)(as_ulong(87.0) >> 32);
    return lzm_only_if(lzm_two_to_product(t, LZM_LOG2_E_HI), lzm_is_plain_positive(a) & is_in_range);
}

LZM_HOT lzm_guess lzm_pow_from_doubles(float x, float y) {
    return lzm_unless_squared(lzm_signed_power(lzm_power_guess(fabs(x), y), x, y), x, y);
}

LZM_HOT lzm_guess lzm_powr_from_doubles(float x, float y) { return lzm_power_guess(x, y); }
LZM_HOT lzm_guess lzm_pown_from_doubles(float x, int n) {
    return lzm_flip_guess(lzm_power_guess(fabs(x), n), as_uint(x) & (uint)n << 31);
}
LZM_HOT lzm_guess lzm_cbrt_from_doubles(float x) {
    return lzm_with_sign_of(lzm_power_guess(fabs(x), 1.0 / 3), x);
}

// As in trig.cl, x = n pi + r with a whole n for the sine, and one that ends in a half for the cosine. Adding
// 0x1.8p20 leaves the fraction in the low word, to be replaced. The first fma is exact unless r is over 1/2.
LZM_HOT lzm_guess lzm_sine_guess(float x, uint phase) {
    uint whole = (uint)(as_ulong(fma((double)x, LZM_INVERSE_PI_HI, 0x1.8p20 + 0.5 * (1 - phase))) >> 32);
    double n = as_double((ulong)whole << 32 | phase << 31) - 0x1.8p20;
    double r = fma(n, -LZM_PI_LO, fma(n, -LZM_PI_HI, (double)x));
    lzm_guess g = lzm_round_double(r * lzm_sin_ratio_short(r * r), 42);
    return lzm_only_if(lzm_negate_if_odd(g, whole + phase), fabs(x) < 0x1p20f);
}

LZM_HOT lzm_guess lzm_sin_from_doubles(float x) { return lzm_sine_guess(x, 0); }
LZM_HOT lzm_guess lzm_cos_from_doubles(float x) { return lzm_sine_guess(x, 1); }

// x = n pi/2 + r, for |x| < 2^20. `quarters` receives n.
LZM_HOT double lzm_octant_of_double(double x, uint* quarters) {
    double shifted = fma(x, 2 * LZM_INVERSE_PI_HI, LZM_SHIFTER), n = shifted - LZM_SHIFTER;
    *quarters = (uint)as_ulong(shifted);
    return fma(n, -LZM_PI_LO / 2, fma(n, -LZM_PI_HI / 2, x));
}

LZM_HOT lzm_guess lzm_sincos_from_doubles(float x, float* cosine) {
    uint quarters;
    double r = lzm_octant_of_double(x, &quarters);
    lzm_guess s = lzm_round_double(r * lzm_sin_ratio_octant(r * r), 37),
              c = lzm_round_double(lzm_cos_octant(r * r), 42);
    *cosine = lzm_turn_guess(s, c, quarters + 1).value;
    return lzm_only_if(lzm_turn_guess(s, c, quarters), fabs(x) < 0x1p20f);
}

// The two polynomials and the inverse make 2^-37.
LZM_HOT lzm_guess lzm_tan_from_doubles(float x) {
    uint quarters;
    double r = lzm_octant_of_double(x, &quarters);
    double s = r * lzm_sin_ratio_octant(r * r), c = lzm_cos_octant(r * r);
    double v = (quarters & 1 ? c : s) * lzm_short_inverse(quarters & 1 ? s : c);
    return lzm_only_if(lzm_negate_if_odd(lzm_round_double(v, 36), quarters), fabs(x) < 0x1p20f);
}
