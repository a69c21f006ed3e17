// A scan along the middle of three dense axes, with a work-item for each span. It follows scan_span.cl.

#define LOAD(i) v[i] = (i) < left ? x[first + (i)*inners] : NEUTRAL;
#define STORE(i)                                                                                             \
    if ((i) < left) out[first + (i)*inners] = v[i];
#define LOAD_SPAN                                                                                            \
    long inner = get_global_id(0), span = get_global_id(1), outer = get_global_id(2);                        \
    long inners = get_global_size(0), spans = get_global_size(1);                                            \
    long first = (outer * length + 16 * span) * inners + inner, left = length - 16 * span;                   \
    T v[16];                                                                                                 \
    EACH(LOAD)

// Gives each span's total and, with KEEP, the largest subtree that ends at each element.
kernel void gather_subtrees(global T* totals,
#if KEEP
                            global T* out,
#endif
                            global const T* x, long length) {
    LOAD_SPAN;
    SUBTREES(16, IN_SPAN);
    totals[(outer * spans + span) * inners + inner] = v[15];
#if KEEP
    EACH(STORE);
#endif
}

// `subtrees` has those of the spans' totals, then those of the totals of 16 spans, and so on.
kernel void scan(global T* out, global const T* x, global const T* subtrees, long length) {
    LOAD_SPAN;
    SCAN_SPAN;
    long level = 0;
    for (long at = span, count = spans; at != 0; at >>= 4, count = (count + 15) >> 4) {
        for (long end = at; (end & 15) != 0; end &= end - 1) {
            T subtree = subtrees[level + (outer * count + end - 1) * inners + inner];
            EACH(OUTSIDE);
        }
        level += get_global_size(2) * count * inners;
    }
    EACH(STORE);
}
