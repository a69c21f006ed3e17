// scatter_add, after compiler/sums/exact.cl. Value j goes to one bin: an element of the row of `width` that
// its index, of type INDEX, names.

#if BITS == 64
typedef double Real;
#define BITS_OF as_ulong
#define REAL_OF as_double
#else
typedef float Real;
#define BITS_OF as_uint
#define REAL_OF as_float
#endif

// A bad index stays outside the bins, however large it is, and so faults.
long bin_of(global const INDEX* indices, ulong width, long farthest) {
    ulong j = get_global_id(0), row = WIDE ? j / width : j;
    long index = sizeof(INDEX) == 8 || WIDE ? clamp((long)indices[row], -farthest, farthest) : indices[row];
    return WIDE ? index * width + (j - row * width) : index;
}
#define PLACES global const INDEX *indices, ulong width, long farthest
#define BIN bin_of(indices, width, farthest)

// With an accumulator for each bin.
kernel void scatter_add(global Real* bins, global const Real* values, PLACES) {
    atomic_add_exact(bins + BIN, values[get_global_id(0)]);
}

// Where that would take too much memory, the other three kernels run. A bin keeps up to LONGEST values in a
// list, which one work-item adds. A bin with more is crowded, and gets an accumulator. Lists and accumulators
// come in any order, which no exact sum shows.

// `bins` counts each bin's values. `heads` and `next` hold a value's number plus one.
kernel void scatter_lists(global uint* bins, global uint* heads, global uint* next, global uint* slots,
                          global uint* slots_taken, global Real* crowded, global const Real* x, PLACES) {
    long bin = BIN;
    uint earlier = atomic_inc(bins + bin);
    if (earlier < LONGEST) next[get_global_id(0)] = atomic_xchg(heads + bin, get_global_id(0) + 1);
    if (earlier != LONGEST) return;
    uint slot = slots[bin] = atomic_inc(slots_taken);
    crowded[slot] = x[bin];
}

kernel void scatter_crowded(global Real* crowded, global const uint* counts, global const uint* slots,
                            global const Real* values, PLACES) {
    long bin = BIN;
    if (counts[bin] > LONGEST) atomic_add_exact(crowded + slots[bin], values[get_global_id(0)]);
}

uint add_to(long* words, Real x) {
    Term term = term_of(BITS_OF(x));
    words[term.word] += term.low;
    words[term.word + 1] += term.high;
    return term.flags;
}

kernel void scatter_finish(global Real* out, global const Real* x, global const uint* counts,
                           global const uint* heads, global const uint* next, global const uint* slots,
                           global const Real* crowded, global const Real* values) {
    size_t bin = get_global_id(0);
    uint count = counts[bin];
    Real sum = x[bin];
    if (count > LONGEST) {
        sum = crowded[slots[bin]];
    } else if (count == 1) {
        sum += values[heads[bin] - 1];
    } else if (count != 0) {
        long words[DIGITS];
        uint flags = add_to(words, sum);
        for (uint j = heads[bin]; j != 0; j = next[j - 1]) flags |= add_to(words, values[j - 1]);
        Rounder rounder = NEW_ROUNDER;
        for (int k = 0; k < DIGITS; k++) take_word(&rounder, k, words[k]);
        sum = REAL_OF(rounded(&rounder, flags));
    }
    out[bin] = sum;
}
