// Every operator that may be emulated, on operands that are made from their number. A work-item takes
// `rounds` of them, and leaves for each operator a hash of the results. With one round that is the result
// itself. T has BITS bits, U and S are its integers, and OTHER is the other float type.
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define AS(type, x) JOIN(as_, type)(x)
#define FRACTION_BITS (BITS == 32 ? 23 : 52)
#define BIAS (BITS == 32 ? 127 : 1023)

ulong next(ulong* state) {
    ulong bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Often with long runs of ones or zeros, which make ties and carries.
ulong pattern(ulong* state, int bits) {
    ulong noise = next(state), choice = next(state);
    ulong first = 1UL << (uint)(choice >> 8 & 0xff) % bits,
          second = 1UL << (uint)(choice >> 16 & 0xff) % bits;
    ulong sparse = choice & 8    ? first - second
                   : choice & 16 ? first | second
                   : choice & 32 ? noise & -first
                                 : 0;
    return choice & 3 ? (choice & 64 && choice & 128 ? ~sparse : sparse) : noise;
}

// The exponent is anything, or close to `near` or to an end of the range.
T operand(ulong* state, int near) {
    ulong choice = next(state);
    int step = (int)(choice >> 8 & 127) - 64 >> (choice >> 16 & 7), kind = choice & 7;
    int exponent = kind == 0   ? choice >> 24 & (2 * BIAS + 1)
                   : kind == 1 ? step
                   : kind == 2 ? 2 * BIAS + step
                               : near + step;
    U fraction = pattern(state, FRACTION_BITS) & ((1UL << FRACTION_BITS) - 1);
    return AS(T, (U)(choice >> 63) << (BITS - 1) | (U)clamp(exponent, 0, 2 * BIAS + 1) << FRACTION_BITS |
                     fraction);
}

int exponent_of(T x) { return AS(U, x) << 1 >> (FRACTION_BITS + 1); }

#define REAL(x) hashes[n] = hashes[n] * 0x100000001b3 + AS(U, x), ++n
#define WHOLE(x) hashes[n] = hashes[n] * 0x100000001b3 + (x), ++n

kernel void operators(global ulong* out, ulong first, uint rounds) {
    ulong hashes[COUNT] = {0};
    for (uint round = 0; round < rounds; ++round) {
        ulong state = (first + get_global_id(0) * rounds + round) * 0xd1342543de82ef95;
        const ulong choice = next(&state), whole = pattern(&state, 64);
        const T a = operand(&state, choice & 64 ? BIAS : BIAS + 32);
        // Near a, or such that a product or a quotient is at an end of the range.
        const int ea = exponent_of(a), edge = choice & 4 ? 0 : 2 * BIAS;
        const T b = operand(&state, choice & 1 ? ea : choice & 2 ? edge + BIAS - ea : ea + BIAS - edge);
        const T near_product = operand(&state, ea + exponent_of(b) - BIAS);
        const T c = choice & 24 ? near_product : AS(T, AS(U, -(a * b)) + (U)(choice >> 62) - 1);
        int n = 0;
        WHOLE(AS(U, a));
        WHOLE(AS(U, b));
        WHOLE(AS(U, c));
        WHOLE(whole);
        REAL(a + b);
        REAL(a - b);
        REAL(a * b);
        REAL(a / b);
        REAL(fma(a, b, c));
        REAL(sqrt(choice & 32 ? a : b * b));
        REAL(copysign(-a, b));
        REAL(fabs(a));
        REAL(rint(a));
        REAL(trunc(a));
        REAL(ceil(a));
        REAL(floor(a));
        WHOLE((a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a == a));
        REAL((T)(int)whole);
        REAL((T)(uint)whole);
        REAL((T)(long)whole);
        REAL((T)whole);
        WHOLE((int)a);
        WHOLE((uint)a);
        WHOLE((long)a);
        WHOLE((ulong)a);
        WHOLE(as_ulong((double)(OTHER)a));
        REAL((T)(OTHER)(as_double(whole & 0x800fffffffffffff | (choice >> 32 & 511) + 768 << 52)));
    }
#pragma unroll
    for (int n = 0; n < COUNT; ++n) out[get_global_id(0) * COUNT + n] = hashes[n];
}
