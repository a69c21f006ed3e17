// What runs before and after a kernel that calls atomic_add_exact. It follows compiler/sums/exact.cl.
// An accumulator has a WORD of flags, and then WORDS more that lie SPACING bits apart.

// As in compiler/sums/accumulators.hpp.
typedef struct {
    ulong word_step;
    uint element_step, spacing, reciprocal, watches_zeros;
} Header;

kernel void start_sums(global Header* header, ulong word_step, uint element_step) {
    if (get_global_id(0) != 0) return;
    header->word_step = word_step;
    header->element_step = element_step;
    header->spacing = SPACING;
    header->reciprocal = 65536 / SPACING + 1;
}

// For close words, which can't tell addends that cancel from none. Only for a -0 or a NaN does that matter.
kernel void start_close_sums(global Header* header, ulong word_step, uint element_step,
                             global const Bits* starts) {
    start_sums(header, word_step, element_step);
    Bits start = starts[get_global_id(0)];
    if (start == SIGN || (start & ~SIGN) > INFINITE) header->watches_zeros = 1;
}

// The number of words that count less than 2^(32k) units.
#define WORDS_BELOW(k) min((32 * (k) + SPACING - 1) / SPACING, WORDS)
#define WORD_AT(j) flags_word[((j) + 1) * (word_step / sizeof(WORD))]

// Adds each element's accumulator to its starting value.
kernel void round_sums(global Bits* elements, ulong word_step, uint element_step,
                       global const WORD* accumulators) {
    size_t i = get_global_id(0);
    global const WORD* flags_word =
        accumulators + HEADER_BYTES / sizeof(WORD) + i * (element_step / sizeof(WORD));
    uint flags = *flags_word;
    WORD any = 0;
#pragma unroll 34
    for (int j = 0; j < WORDS; j++) any |= WORD_AT(j);
    if (any != 0) flags |= NOT_MINUS_ZERO;
    // An element that had no addend keeps its bits, which need not be a number's.
    if (flags == 0) return;

    Term start = term_of(elements[i]);
    Rounder rounder = NEW_ROUNDER;
    long above = 0;
#pragma unroll 11
    for (int k = 0; k < DIGITS; k++) {
        long here = above + (k == start.word ? start.low : 0);
        above = k == start.word ? start.high : 0;
#pragma unroll
        for (int n = 0; n < (32 + SPACING - 1) / SPACING; n++) {
            int j = WORDS_BELOW(k) + n, shift = j * SPACING % 32;
            long word = j < WORDS_BELOW(k + 1) ? WORD_AT(j) : 0;
            here += (uint)(word << shift);
            above += word >> (32 - shift);
        }
        take_word(&rounder, k, here);
    }
    elements[i] = rounded(&rounder, flags | start.flags);
}
