// One pass of exact_sum, after compiler/sums/exact.cl. Each row's `length` inputs are shared among `spans`
// work-items: each starts `gap` after the one before, and takes up to `each` inputs that lie `step` apart.
//
// The FIRST pass reads numbers, and the LAST writes them. Between passes a sum is DIGITS digits in two's
// complement and then its flags, with the same digit of all sums together.

#if FIRST
typedef Bits Input;
#else
typedef uint Input;
#endif
#if LAST
typedef Bits Output;
#else
typedef uint Output;
#endif

kernel void exact_sum(global Output* out, global const Input* x, ulong length, ulong spans, ulong gap,
                      ulong step, ulong each) {
    ulong id = get_global_id(0), row = id / spans, first = row * length + id % spans * gap;
    ulong end = min(first + each * step, (row + 1) * length);
    long words[DIGITS];
    uint flags = 0;
#if FIRST
    // Neighbours are mostly of like size, so the words that they go to stay in registers.
    int held = 0;
    long low = 0, middle = 0, high = 0;
#define PUT_AWAY                                                                                             \
    words[held] += low, words[held + 1] += middle, words[held + 2] += high, low = middle = high = 0
    for (ulong i = first; i < end; i += step) {
        Term term = term_of(x[i]);
        if (term.word != held && (term.low | term.high) != 0) PUT_AWAY, held = term.word;
        flags |= term.flags;
        low += term.low;
        middle += BITS == 64 ? (long)(uint)term.high : term.high;
        high += BITS == 64 ? term.high >> 32 : 0;
    }
    PUT_AWAY;
#else
    ulong inputs = get_global_size(0) / spans * length;
    for (ulong i = first; i < end; i += step) {
        for (int k = 0; k < DIGITS - 1; k++) words[k] += x[k * inputs + i];
        words[DIGITS - 1] += (int)x[(DIGITS - 1) * inputs + i];
        flags |= x[DIGITS * inputs + i];
    }
#endif

    Rounder rounder = NEW_ROUNDER;
    for (int k = 0; k < DIGITS; k++) {
        take_word(&rounder, k, words[k]);
        if (!LAST) out[k * get_global_size(0) + id] = rounder.latest.digits[0];
    }
#if LAST
    out[id] = rounded(&rounder, flags);
#else
    out[DIGITS * get_global_size(0) + id] = flags;
#endif
}
