// What runs before and after a kernel that calls atomic_add_exact. It follows compiler/sums/exact.cl.
// An accumulator has a WORD of flags, and then WORDS more that lie SPACING bits apart.

// As in compiler/sums/accumulators.hpp.
typedef struct {
    ulong word_step;
    uint element_step, spacing, reciprocal, watches_zeros;
    uint4 used[8];
} Header;

// Writes all of the buffer: the header, and zeros.
kernel void start_sums(global uint4* pieces, ulong word_step, uint element_step) {
    size_t i = get_global_id(0);
    uint4 steps = (uint4)(as_uint2(word_step), element_step, SPACING);
    pieces[i] = i == 0 ? steps : (uint4)(i == 1 ? 65536 / SPACING + 1 : 0, 0, 0, 0);
}

// For close words, which can't tell addends that cancel from none. Only for a -0 or a NaN does that matter.
kernel void watch_zeros(global Header* header, global const Bits* starts) {
    Bits start = starts[get_global_id(0)];
    if (start == SIGN || (start & ~SIGN) > INFINITE) atomic_or(&header->watches_zeros, 1);
}

#define WORD_AT(j) flags_word[((j) + 1) * (word_step / sizeof(WORD))]
// Of close words few are used, so the loops over them are short and stay rolled.
#if SPACING == 32
#define UNROLLED_IF_ALL(pragma) _Pragma(pragma)
#else
#define UNROLLED_IF_ALL(pragma) _Pragma("unroll 1")
#endif

// Adds each element's accumulator to its starting value. With STARTS_AS_ZERO it reads none of those.
kernel void round_sums(global Bits* elements, ulong word_step, uint element_step,
                       global const WORD* accumulators) {
    size_t i = get_global_id(0);
    global const WORD* flags_word =
        accumulators + HEADER_BYTES / sizeof(WORD) + i * (element_step / sizeof(WORD));
    uint flags = *flags_word;
    int first = 0, end = WORDS;
    if (SPACING != 32) {
        uint4 marks = 0;
#pragma unroll
        for (int j = 0; 4 * j < WORDS; j++) marks |= ((global const Header*)accumulators)->used[j];
        uint used = marks.x | marks.y | marks.z | marks.w;
        end = 32 - clz(used);
        first = max(31 - (int)clz(used & -used), 0);
    }
    Term start = term_of(STARTS_AS_ZERO ? 0 : elements[i]);
    WORD any = 0;
    UNROLLED_IF_ALL("unroll 32")
    for (int j = first; j < end; j++) any |= WORD_AT(j);
    if (any != 0) flags |= NOT_MINUS_ZERO;
    // An element that had no addend keeps its bits, which need not be a number's.
    if (flags == 0) {
        if (STARTS_AS_ZERO) elements[i] = 0;
        return;
    }

    // The digits that the sum can reach. It is under four times the most that its top word can count.
    int lowest = first * SPACING / 32, highest = ((end - 1) * SPACING + 65) / 32;
    if (SPACING != 32 && (start.low | start.high) != 0) {
        lowest = min(lowest, start.word);
        highest = max(highest, start.word + 2);
    }
    Rounder rounder = NEW_ROUNDER;
    rounder.if_negative.place += lowest;
    long above = 0;
    UNROLLED_IF_ALL("unroll 16")
    for (int k = lowest, j = first; k <= min(highest, DIGITS - 1); k++) {
        long here = above + (k == start.word ? start.low : 0);
        above = k == start.word ? start.high : 0;
#pragma unroll 1
        for (; j < end && j * SPACING < 32 * (k + 1); j++) {
            uint shift = j * SPACING & 31;
            here += (uint)(WORD_AT(j) << shift);
            above += (long)WORD_AT(j) >> (32 - shift);
        }
        take_word(&rounder, k, here);
    }
    elements[i] = rounded(&rounder, flags | start.flags);
}
