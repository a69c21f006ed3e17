// For a device that is right about floats but for flushing subnormals to zero. It does the operation itself,
// and soft_float.cl, which stands before this, does it again where a subnormal may have had a part.

bool is_subnormal(uint x) { return magnitude(x) - 1 < LEAST_NORMAL - 1; }

// Beside 2^-95 or more, a subnormal is too small to matter, and what is left of a difference is normal or 0.
uint lzs_flushing_add_f32(uint a, uint b) {
    if (magnitude(a | b) - 1 < (32 << FRACTION_BITS) - 1) return lzs_add_f32(a, b);
    return as_uint(as_float(a) + as_float(b));
}

uint lzs_flushing_subtract_f32(uint a, uint b) { return lzs_flushing_add_f32(a, b ^ SIGN); }

// Whether the device's result from two factors is in doubt. A zero factor, which is common, leaves none.
bool may_have_flushed(uint result, uint a, uint b) {
    uint least = min(magnitude(a), magnitude(b));
    return is_subnormal(a) | is_subnormal(b) | ((magnitude(result) <= LEAST_NORMAL) & (least != 0));
}

uint lzs_flushing_multiply_f32(uint a, uint b) {
    uint result = as_uint(as_float(a) * as_float(b));
    return may_have_flushed(result, a, b) ? lzs_multiply_f32(a, b) : result;
}

uint lzs_flushing_fma_f32(uint a, uint b, uint c) {
    uint result = as_uint(fma(as_float(a), as_float(b), as_float(c)));
    return may_have_flushed(result, a, b) | is_subnormal(c) ? lzs_fma_f32(a, b, c) : result;
}

uint lzs_flushing_divide_f32(uint a, uint b) {
    uint result = as_uint(as_float(a) / as_float(b));
    return may_have_flushed(result, a, b) ? lzs_divide_f32(a, b) : result;
}

uint lzs_flushing_sqrt_f32(uint a) { return is_subnormal(a) ? lzs_sqrt_f32(a) : as_uint(sqrt(as_float(a))); }
