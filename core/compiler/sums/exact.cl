// Exact sums of floats or doubles, as BITS says, in integer arithmetic alone.
//
// A finite number is a whole number of units, where a unit is the least subnormal number. A sum is kept in
// signed words, of which word k counts 2^(32k) units. accumulators.hpp explains the flags.

#if BITS == 64
typedef ulong Bits;
#define FRACTION_BITS 52
#define DIGITS 68
#else
typedef uint Bits;
#define FRACTION_BITS 23
#define DIGITS 11
#endif
#define SIGN ((Bits)1 << (BITS - 1))
#define ONE ((Bits)1 << FRACTION_BITS)
#define INFINITE (SIGN - ONE)

enum { PLUS_INFINITY = 1, MINUS_INFINITY = 2, NOT_MINUS_ZERO = 4, MINUS_ZERO = 8 };

// A number as words `word` and `word + 1`. Each has at most 53 bits.
typedef struct {
    int word;
    long low, high;
    uint flags;
} Term;

Term term_of(Bits x) {
    Bits magnitude = x & ~SIGN;
    bool negative = x >= SIGN;
    uint shift = max((uint)(magnitude >> FRACTION_BITS), 1u) - 1;
    ulong units = magnitude < INFINITE ? magnitude - ((Bits)shift << FRACTION_BITS) : 0;
    long low = (uint)(units << shift % 32), high = units >> (32 - shift % 32);
    uint flags = magnitude > INFINITE    ? PLUS_INFINITY | MINUS_INFINITY
                 : magnitude == INFINITE ? (negative ? MINUS_INFINITY : PLUS_INFINITY)
                 : x == SIGN             ? MINUS_ZERO
                                         : NOT_MINUS_ZERO;
    return (Term){shift / 32, negative ? -low : low, negative ? -high : high, flags};
}

// Takes a sum's words from the lowest up, and makes digits of 32 bits of them, in two's complement. The sign
// shows only at the end, so it keeps the leading digits for both signs.
typedef struct {
    uint digits[3]; // the most significant first
    int place;      // of digits[0]
    bool inexact;   // some digit below these is not zero
} Leading;

typedef struct {
    long carry;
    Leading latest, if_positive, if_negative;
} Rounder;

void take_word(Rounder* r, int place, long word) {
    long sum = r->carry + (uint)word;
    r->carry = (sum >> 32) + (word >> 32);
    Leading before = r->latest;
    Leading now = {
        {sum, before.digits[0], before.digits[1]}, place, before.inexact | (before.digits[2] != 0)};
    r->latest = now;
    if (now.digits[0] != 0) r->if_positive = now;
    if (now.digits[0] != UINT_MAX) r->if_negative = now;
}

// After all DIGITS words.
Bits rounded(const Rounder* r, uint flags) {
    if ((flags & PLUS_INFINITY) && (flags & MINUS_INFINITY)) return INFINITE | ONE >> 1;
    if (flags & (PLUS_INFINITY | MINUS_INFINITY)) return flags & MINUS_INFINITY ? INFINITE | SIGN : INFINITE;
    bool negative = r->carry < 0;
    Leading top = r->if_positive;
    if (negative) top = r->if_negative;
    // The magnitude is high * 2^64 + low, and a bit more if it is inexact.
    ulong high = top.digits[0], low = upsample(top.digits[1], top.digits[2]);
    if (negative) {
        low = ~low + !top.inexact;
        high = (uint)~high + (ulong)(!top.inexact && low == 0);
    }
    if (high == 0) return flags == MINUS_ZERO ? SIGN : 0;

    int excess = 64 - clz(high); // from 1 to 33
    ulong leading = high << (64 - excess) | low >> excess;
    leading |= top.inexact | (low << (64 - excess) != 0);
    int highest_bit = 32 * top.place + excess - 1;
    int kept = min(highest_bit, FRACTION_BITS) + 1;
    ulong significand = leading >> (64 - kept), rest = leading << kept;
    significand += rest > 1UL << 63 || (rest == 1UL << 63 && (significand & 1));
    // The significand's leading bit adds one to the exponent.
    ulong bits = ((ulong)(highest_bit + 1 - kept) << FRACTION_BITS) + significand;
    return min(bits, (ulong)INFINITE) | (negative ? SIGN : 0);
}

// A sum of -1 unit has no digit but UINT_MAX, so the digits start with a zero below the lowest.
#define NEW_ROUNDER                                                                                          \
    { .if_negative.place = -1 }
