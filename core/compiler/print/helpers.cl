#define LZ_DIVISION(U, S)                                                                                    \
    static U lz_unsigned_divide_##U(U a, U b) { return b == 0 ? 0 : a / b; }                                 \
    static U lz_unsigned_remainder_##U(U a, U b) { return b == 0 ? a : a % b; }                              \
    static U lz_signed_divide_##U(U a, U b) { return b + 1 <= 1 ? a * b : (U)((S)a / (S)b); }                \
    static U lz_signed_remainder_##U(U a, U b) { return b + 1 <= 1 ? a & ~b : (U)((S)a % (S)b); }
// Only a number that is in range reaches the cast. LIMIT is the magnitude of the least S.
#define LZ_CONVERSION(F, U, S, LIMIT)                                                                        \
    static U lz_to_signed_##F##_##U(F x) {                                                                   \
        const U inside = (S)(fabs(x) < LIMIT ? x : 0);                                                       \
        return x >= LIMIT ? (U)-1 >> 1 : x <= -LIMIT ? ~((U)-1 >> 1) : inside;                               \
    }                                                                                                        \
    static U lz_to_unsigned_##F##_##U(F x) {                                                                 \
        const U inside = (U)(x > 0 && x < 2 * LIMIT ? x : 0);                                                \
        return x >= 2 * LIMIT ? (U)-1 : inside;                                                              \
    }
