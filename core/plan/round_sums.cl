// Adds each element's accumulator, of WORDS words and one of flags, to its starting value. It follows
// compiler/sums/exact.cl.

kernel void round_sums(global Bits* elements, global const WORD* accumulators) {
    size_t i = get_global_id(0);
    global const WORD* words = accumulators + i / INTERLEAVED * INTERLEAVED * (WORDS + 1) + i % INTERLEAVED;
    uint flags = words[WORDS * INTERLEAVED];
    WORD any = flags;
#pragma unroll 11
    for (int k = 0; k < WORDS; k++) any |= words[k * INTERLEAVED];
    // An element that had no addend keeps its bits, which need not be a number's.
    if (any == 0) return;

    Term start = term_of(elements[i]);
    Rounder rounder = NEW_ROUNDER;
#pragma unroll 11
    for (int k = 0; k < DIGITS; k++) {
        long word = k < WORDS ? words[k * INTERLEAVED] : 0;
        if (word != 0) flags |= NOT_MINUS_ZERO;
        rounder.carry += k == start.word ? start.low : k == start.word + 1 ? start.high : 0;
        take_word(&rounder, k, word);
    }
    elements[i] = rounded(&rounder, flags | start.flags);
}
