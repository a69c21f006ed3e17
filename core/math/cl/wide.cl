// Fixed-point numbers with 256 bits after the point, behind the quick paths. They only ever decide on which
// side of a midpoint a result lies, so they need no division and no way back to a double.
// A unit is 2^-256. The first limb is the whole part, in two's complement.
//
// The loops stay rolled, which keeps the limbs in memory: a GPU gives a kernel the registers of its hungriest
// path, however rare, and unrolling cost exp a tenth of its speed.

typedef struct {
    uint limb[9];
} lzm_wide;

bool lzm_wide_is_negative(lzm_wide a) { return a.limb[0] >> 31; }

// a + b, or a - b if `flip` is all ones.
lzm_wide lzm_wide_combine(lzm_wide a, lzm_wide b, uint flip) {
    ulong carry = flip & 1;
#pragma unroll 1
    for (int i = 8; i >= 0; --i) {
        carry += (ulong)a.limb[i] + (b.limb[i] ^ flip);
        a.limb[i] = (uint)carry;
        carry >>= 32;
    }
    return a;
}

lzm_wide lzm_wide_add(lzm_wide a, lzm_wide b) { return lzm_wide_combine(a, b, 0); }
lzm_wide lzm_wide_sub(lzm_wide a, lzm_wide b) { return lzm_wide_combine(a, b, ~0u); }

lzm_wide lzm_wide_negate_if(lzm_wide a, bool negate) {
    lzm_wide zero = {{0}};
    return negate ? lzm_wide_sub(zero, a) : a;
}

// |x| < 2^31. Exact, but for bits under a unit.
lzm_wide lzm_widen(double x) {
    lzm_wide result;
    double rest = fabs(x);
#pragma unroll 1
    for (int i = 0; i < 9; ++i) {
        result.limb[i] = (uint)rest;
        rest = (rest - result.limb[i]) * 0x1p32;
    }
    return lzm_wide_negate_if(result, x < 0);
}

lzm_wide lzm_wide_constant(constant uint* limbs) {
    lzm_wide result;
#pragma unroll 1
    for (int i = 0; i < 9; ++i) result.limb[i] = limbs[i];
    return result;
}

// Within 8 units: seven partial products of under a unit each are left out, and so is the guard limb.
LZM_COLD lzm_wide lzm_wide_mul(lzm_wide a, lzm_wide b) {
    bool negative = lzm_wide_is_negative(a) != lzm_wide_is_negative(b);
    a = lzm_wide_negate_if(a, lzm_wide_is_negative(a));
    b = lzm_wide_negate_if(b, lzm_wide_is_negative(b));
    uint sum[11] = {0}; // sum[i + 1] goes with limb i
#pragma unroll 1
    for (int i = 8; i >= 0; --i) {
        ulong carry = 0;
#pragma unroll 1
        for (int j = min(8, 9 - i); j >= 0; --j) {
            carry += (ulong)a.limb[i] * b.limb[j] + sum[i + j + 1];
            sum[i + j + 1] = (uint)carry;
            carry >>= 32;
        }
        sum[i] = (uint)carry;
    }
#pragma unroll 1
    for (int i = 0; i < 9; ++i) a.limb[i] = sum[i + 1];
    return lzm_wide_negate_if(a, negative);
}

// a / n within a unit, for a >= 0 and n < 2^16. Half a limb at a time, since GPUs divide 64 bits slowly.
lzm_wide lzm_wide_over(lzm_wide a, uint n) {
    uint rest = 0;
#pragma unroll 1
    for (int i = 0; i < 9; ++i) {
        uint high = rest << 16 | a.limb[i] >> 16;
        uint low = high % n << 16 | (a.limb[i] & 0xffff);
        a.limb[i] = high / n << 16 | low / n;
        rest = low % n;
    }
    return a;
}

// exp(x) 2^-scale, which must be under 2, within 2^-241; |x| < 1600.
// r = x - k ln 2 is within 2,400 units and under 0.35. At r / 256 the series leaves out 2^-265 and gathers
// 17 units of error, which eight squarings raise to under 10,000.
LZM_COLD lzm_wide lzm_wide_exp(lzm_wide x, int scale) {
    double k = rint(((int)x.limb[0] + x.limb[1] * 0x1p-32) * LZM_LOG2_E_HI);
    lzm_wide r = lzm_wide_sub(x, lzm_wide_mul(lzm_widen(k), lzm_wide_constant(lzm_ln2_limbs)));
    lzm_wide one = {{1}};
    lzm_wide sum = one;
#pragma unroll 1
    for (uint n = 20; n > 0; --n) sum = lzm_wide_add(one, lzm_wide_mul(r, lzm_wide_over(sum, n << 8)));
#pragma unroll 1
    for (int i = 0; i < 8; ++i) sum = lzm_wide_mul(sum, sum);
    return lzm_wide_mul(sum, lzm_widen(lzm_two_to_b64(max((int)k - scale, -300))));
}
