// The same as scan.cl, for long, dense rows. A group of 128 takes a tile of 2048 elements, which stands where
// a span does there. It follows scan_span.cl.

// The tile passes through local memory, so that neighbouring work-items load and store neighbouring elements.
// A gap after every 16 spreads the spans over its banks.
#define KERNEL kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
#define STAGE(i) staged[item + (item >> 4) + 136 * (i)] = v[i];
#define LOAD(i) v[i] = 128 * (i) < left ? x[first + 128 * (i)] : NEUTRAL;
#define TAKE(i) v[i] = staged[17 * item + i];
#define GIVE(i) staged[17 * item + i] = v[i];
#define STORE(i)                                                                                             \
    if (128 * (i) < left) out[first + 128 * (i)] = staged[item + (item >> 4) + 136 * (i)];
#define PLACE                                                                                                \
    local T staged[128 * 17], spans[128 + 16];                                                               \
    int item = get_local_id(0);                                                                              \
    long tile = get_group_id(0), tiles = get_num_groups(0), row = get_global_id(2);                          \
    long start = 2048 * tile + item, first = row * length + start;                                           \
    int left = min(length - start, 2048L);                                                                   \
    T v[16]
#define LOAD_TILE                                                                                            \
    EACH(LOAD) EACH(STAGE) barrier(CLK_LOCAL_MEM_FENCE);                                                     \
    EACH(TAKE)
#define STORE_TILE                                                                                           \
    EACH(GIVE) barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    EACH(STORE)

// Makes ENDING_AT(s) the largest subtree of the tile that ends at span s, where v[15] is this span's total.
#define ENDING_AT(s) spans[(s) + ((s) >> 3)]
#define IN_EIGHT(i) spans[9 * item + (i)]
#define OF_EIGHTS(i) spans[9 * (i) + 7]
#define JOIN_SPANS                                                                                           \
    ENDING_AT(item) = v[15];                                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    if (item < 16) SUBTREES(8, IN_EIGHT);                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    if (item == 0) SUBTREES(16, OF_EIGHTS);                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE)

KERNEL gather_subtrees(global T* totals,
#if KEEP
                       global T* out,
#endif
                       global const T* x, long length) {
    PLACE;
    LOAD_TILE;
    SUBTREES(16, IN_SPAN);
    JOIN_SPANS;
    v[15] = ENDING_AT(item);
    if (item == 127) totals[row * tiles + tile] = v[15];
#if KEEP
    STORE_TILE;
#endif
}

KERNEL scan(global T* out, global const T* x, global const T* subtrees, long length) {
    PLACE;
    // The subtrees to the left of the tile, smallest first. A work-item fetches each, so that none waits for
    // another.
    local T before[64];
    T fetched = NEUTRAL;
    int subtrees_before = popcount(tile);
    if (item < subtrees_before) {
        long end = tile, level = 0, count = tiles;
        for (int i = 0; i < item; i++) end &= end - 1;
        for (; (end & 2047) == 0; end >>= 11, count = (count + 2047) >> 11)
            level += get_global_size(2) * count;
        fetched = subtrees[level + row * count + end - 1];
    }
    LOAD_TILE;
    if (item < subtrees_before) before[item] = fetched;
    SCAN_SPAN;
    JOIN_SPANS;
    for (int end = item; end != 0; end &= end - 1) {
        T subtree = ENDING_AT(end - 1);
        EACH(OUTSIDE);
    }
    for (int i = 0; i < subtrees_before; i++) {
        T subtree = before[i];
        EACH(OUTSIDE);
    }
    STORE_TILE;
}
