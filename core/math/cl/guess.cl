// A guess is a float function's result by a short way with no branch and no table, and whether it is sure.
// It is sure only if all numbers within its error bound round alike, so it never changes a bit.
//
// For each lzm_NAME_from_floats and lzm_NAME_from_doubles, assemble.py adds a function lzm_NAME_floats_f32 or
// lzm_NAME_doubles_f32, which gives a sure guess's value and else calls lzm_NAME_again.

typedef struct {
    float value;
    bool is_sure;
} lzm_guess;

LZM_HOT lzm_guess lzm_guess_of(float value, bool is_sure) {
    lzm_guess guess = {value, is_sure};
    return guess;
}

LZM_HOT lzm_guess lzm_only_if(lzm_guess g, bool applies) {
    return lzm_guess_of(g.value, g.is_sure & applies);
}

// `scale` is k << 23, for a product with 2^k that is normal.
LZM_HOT lzm_guess lzm_scale_guess(lzm_guess g, uint scale) {
    return lzm_guess_of(as_float(as_uint(g.value) + scale), g.is_sure);
}

// Negates it if the top bit of `sign` is set.
LZM_HOT lzm_guess lzm_flip_guess(lzm_guess g, uint sign) {
    return lzm_guess_of(as_float(as_uint(g.value) ^ (sign & 0x80000000u)), g.is_sure);
}

LZM_HOT lzm_guess lzm_negate_if_odd(lzm_guess g, uint n) { return lzm_scale_guess(g, n << 31); }

LZM_HOT lzm_guess lzm_with_sign_of(lzm_guess g, float x) {
    return lzm_guess_of(copysign(g.value, x), g.is_sure);
}

// Positive, normal and finite.
LZM_HOT bool lzm_is_plain_positive(float x) { return as_uint(x) - 0x00800000u < 0x7f000000u; }

// x = 2^e m with least <= m < 2 least, for a plain positive x. Gives e << 23.
LZM_HOT uint lzm_binade(float x, float least) { return (as_uint(x) - as_uint(least)) & 0xff800000u; }

// From a guess of |x|^y to one of x^y. A negative x needs a whole y, and here one under 2^22.
LZM_HOT lzm_guess lzm_signed_power(lzm_guess g, float x, float y) {
    float shifted = y + LZM_FLOAT_SHIFTER;
    bool is_whole = (shifted - LZM_FLOAT_SHIFTER == y) & (fabs(y) < 0x1p22f);
    return lzm_only_if(lzm_flip_guess(g, as_uint(x) & as_uint(shifted) << 31), (x > 0) | is_whole);
}

// Squares are common, and are often midpoints.
LZM_HOT lzm_guess lzm_unless_squared(lzm_guess g, float x, float y) {
    return lzm_guess_of(y == 2 ? x * x : g.value, g.is_sure | (y == 2));
}

// The sine of an angle from its sine and cosine in the first octants, and its count of quarter turns.
LZM_HOT lzm_guess lzm_turn_guess(lzm_guess sine, lzm_guess cosine, uint quarters) {
    lzm_guess g = {quarters & 1 ? cosine.value : sine.value, (bool)(sine.is_sure & cosine.is_sure)};
    return lzm_flip_guess(g, quarters << 30);
}

// A masked softmax or a Gaussian weight asks for many results that are plainly 0 or 1, so those need no
// double.
LZM_COLD float lzm_exp_again(float x) { return x < -104 ? 0 : x > 89 ? INFINITY : lzm_exp_f32(x); }
LZM_COLD float lzm_exp2_again(float x) { return x < -150 ? 0 : lzm_exp2_f32(x); }
LZM_COLD float lzm_exp10_again(float x) { return lzm_exp10_f32(x); }
LZM_COLD float lzm_expm1_again(float x) { return lzm_expm1_f32(x); }
LZM_COLD float lzm_sigmoid_again(float x) { return x < -104 ? 0 : x > 18 ? 1 : lzm_sigmoid_f32(x); }
LZM_COLD float lzm_sigmoid_derivative_again(float x) {
    return fabs(x) > 104 ? 0 : lzm_sigmoid_derivative_f32(x);
}
LZM_COLD float lzm_tanh_derivative_again(float x) { return fabs(x) > 53 ? 0 : lzm_tanh_derivative_f32(x); }
LZM_COLD float lzm_tanh_again(float x) { return lzm_tanh_f32(x); }
LZM_COLD float lzm_cosh_again(float x) { return lzm_cosh_f32(x); }
LZM_COLD float lzm_sinh_again(float x) { return lzm_sinh_f32(x); }
LZM_COLD float lzm_log_again(float x) { return x == 0 ? -INFINITY : lzm_log_f32(x); }
LZM_COLD float lzm_log2_again(float x) { return x == 0 ? -INFINITY : lzm_log2_f32(x); }
LZM_COLD float lzm_log10_again(float x) { return x == 0 ? -INFINITY : lzm_log10_f32(x); }
LZM_COLD float lzm_log1p_again(float x) { return lzm_log1p_f32(x); }
LZM_COLD float lzm_pow_again(float x, float y) { return as_uint(x) == 0 && y > 0 ? 0 : lzm_pow_f32(x, y); }
LZM_COLD float lzm_powr_again(float x, float y) { return as_uint(x) == 0 && y > 0 ? 0 : lzm_powr_f32(x, y); }
LZM_COLD float lzm_pown_again(float x, int n) { return as_uint(x) == 0 && n > 0 ? 0 : lzm_pown_f32(x, n); }
LZM_COLD float lzm_cbrt_again(float x) { return x == 0 ? x : lzm_cbrt_f32(x); }
LZM_COLD float lzm_rsqrt_again(float x) { return lzm_rsqrt_f32(x); }
LZM_COLD float lzm_sin_again(float x) { return lzm_sin_f32(x); }
LZM_COLD float lzm_cos_again(float x) { return lzm_cos_f32(x); }
LZM_COLD float lzm_tan_again(float x) { return lzm_tan_f32(x); }
LZM_COLD float lzm_sinpi_again(float x) { return lzm_sinpi_f32(x); }
LZM_COLD float lzm_cospi_again(float x) { return lzm_cospi_f32(x); }
