// A mask is an int for each lane, with all bits set or none. Only drivers that are built on Clang get
// vectors.
#define LZ_CAST(x, T) __builtin_convertvector(x, T)
#define LZ_OR4(m) ((m).lo | (m).hi).lo | ((m).lo | (m).hi).hi
#define LZ_OR8(m) LZ_OR4((m).lo | (m).hi)
#define LZ_OR16(m) LZ_OR8((m).lo | (m).hi)
#define LZ_NUMBERS4 0, 1, 2, 3
#define LZ_NUMBERS8 LZ_NUMBERS4, 4, 5, 6, 7
#define LZ_NUMBERS16 LZ_NUMBERS8, 8, 9, 10, 11, 12, 13, 14, 15
#define LZ_MASKS(N)                                                                                          \
    static bool lz_any##N(int##N m) { return (LZ_OR##N(m)) < 0; }                                            \
    static uint lz_bits##N(int##N m) { return LZ_OR##N(m & (int##N)1 << (int##N)(LZ_NUMBERS##N)); }
// The language has no masked load or store, but LLVM makes one of these two loops where the processor has it.
#define LZ_PRAGMA(text) _Pragma(#text)
#define LZ_LOAD(SPACE, T, N)                                                                                 \
    __attribute__((noinline)) static T##N lz_LOAD_##SPACE##_##T##N(const SPACE uchar* p, ulong at,           \
                                                                   int##N m) {                               \
        typedef T __attribute__((may_alias)) element;                                                        \
        union {                                                                                              \
            T##N all;                                                                                        \
            T each[N];                                                                                       \
        } x;                                                                                                 \
        const union {                                                                                        \
            int##N all;                                                                                      \
            int each[N];                                                                                     \
        } mask = {m};                                                                                        \
        const SPACE element* first = (const SPACE element*)(p + at);                                         \
        LZ_PRAGMA(clang loop vectorize_width(N) unroll(disable))                                             \
        for (uint lane = 0; lane < N; ++lane) x.each[lane] = mask.each[lane] < 0 ? first[lane] : (T)0;       \
        return x.all;                                                                                        \
    }
#define LZ_STORE(SPACE, T, N)                                                                                \
    __attribute__((noinline)) static void lz_STORE_##SPACE##_##T##N(SPACE uchar* p, ulong at, int##N m,      \
                                                                    T##N all) {                              \
        typedef T __attribute__((may_alias)) element;                                                        \
        const union {                                                                                        \
            T##N all;                                                                                        \
            T each[N];                                                                                       \
        } x = {all};                                                                                         \
        const union {                                                                                        \
            int##N all;                                                                                      \
            int each[N];                                                                                     \
        } mask = {m};                                                                                        \
        SPACE element* first = (SPACE element*)(p + at);                                                     \
        LZ_PRAGMA(clang loop vectorize_width(N) unroll(disable))                                             \
        for (uint lane = 0; lane < N; ++lane)                                                                \
            if (mask.each[lane] < 0) first[lane] = x.each[lane];                                             \
    }
// A lane outside the mask loads what the first one inside it does.
#define LZ_GATHER(SPACE, T, N)                                                                               \
    __attribute__((noinline)) static T##N lz_GATHER_##SPACE##_##T##N(const SPACE uchar* p, ulong##N at,      \
                                                                     int##N m) {                             \
        typedef T __attribute__((may_alias)) element;                                                        \
        const uint lanes = lz_bits##N(m);                                                                    \
        T##N x = 0;                                                                                          \
        if (lanes == 0) return x;                                                                            \
        if (lanes != (1U << N) - 1) at = LZ_CAST(m, long##N) ? at : (ulong##N)at[__builtin_ctz(lanes)];      \
        LZ_PRAGMA(unroll)                                                                                    \
        for (uint lane = 0; lane < N; ++lane) x[lane] = *(const SPACE element*)(p + at[lane]);               \
        return x;                                                                                            \
    }
// This visits the lanes of the mask, upwards.
#define LZ_SCATTER(SPACE, T, N)                                                                              \
    __attribute__((noinline, cold)) static void lz_SCATTER_##SPACE##_##T##N(SPACE uchar* p, ulong##N at,     \
                                                                            int##N m, T##N all) {            \
        typedef T __attribute__((may_alias)) element;                                                        \
        const union {                                                                                        \
            T##N all;                                                                                        \
            T each[N];                                                                                       \
        } x = {all};                                                                                         \
        const union {                                                                                        \
            ulong##N all;                                                                                    \
            ulong each[N];                                                                                   \
        } offsets = {at};                                                                                    \
        for (uint left = lz_bits##N(m); left != 0; left &= left - 1) {                                       \
            const uint lane = __builtin_ctz(left);                                                           \
            *(SPACE element*)(p + offsets.each[lane]) = x.each[lane];                                        \
        }                                                                                                    \
    }
// As in helpers.cl, but a vector's `?:` evaluates both sides.
#define LZ_VECTOR_DIVISION(U, S)                                                                             \
    static U lz_unsigned_divide_##U(U a, U b) { return b == (U)0 ? b : a / (b == (U)0 ? (U)1 : b); }         \
    static U lz_unsigned_remainder_##U(U a, U b) { return b == (U)0 ? a : a % (b == (U)0 ? (U)1 : b); }      \
    static U lz_signed_divide_##U(U a, U b) {                                                                \
        const S odd = b + (U)1 <= (U)1;                                                                      \
        return odd ? a * b : as_##U(as_##S(a) / as_##S(odd ? (U)1 : b));                                     \
    }                                                                                                        \
    static U lz_signed_remainder_##U(U a, U b) {                                                             \
        const S odd = b + (U)1 <= (U)1;                                                                      \
        return odd ? a & ~b : as_##U(as_##S(a) % as_##S(odd ? (U)1 : b));                                    \
    }
#define LZ_VECTOR_CONVERSION(F, U, S, LIMIT)                                                                 \
    static U lz_to_signed_##F##_##U(F x) {                                                                   \
        const U inside = as_##U(LZ_CAST((x > (F)-LIMIT) & (x < (F)LIMIT) ? x : (F)0, S));                    \
        const U most = ~(U)0 >> (U)1;                                                                        \
        return LZ_CAST(x >= (F)LIMIT, S) ? most : LZ_CAST(x <= (F)-LIMIT, S) ? ~most : inside;               \
    }                                                                                                        \
    static U lz_to_unsigned_##F##_##U(F x) {                                                                 \
        const U inside = LZ_CAST((x > (F)0) & (x < (F)(2 * LIMIT)) ? x : (F)0, U);                           \
        return LZ_CAST(x >= (F)(2 * LIMIT), S) ? ~(U)0 : inside;                                             \
    }
