// A scan along the middle of three dense axes, where JOIN is + or * and joining NEUTRAL changes nothing.
//
// In the tree over elements 0 to i, the finished subtrees to the left of i are one for each set bit of i. So
// result i is element i, joined with each of those, the smallest first. A work-item takes 16 elements.

#define FOUR(step, i) step(i) step(i + 1) step(i + 2) step(i + 3)
#define EACH(step) FOUR(step, 0) FOUR(step, 4) FOUR(step, 8) FOUR(step, 12)

#if STAGED
// For long rows. A group of 128 passes its elements through local memory, so that neighbouring work-items
// load and store neighbouring ones. A gap after every 16 spreads the spans over its banks.
#define KERNEL kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
#define PLACE                                                                                                \
    local T staged[128 * 17];                                                                                \
    int item = get_local_id(0);                                                                              \
    long inner = 0, span = get_global_id(0), outer = get_global_id(2), inners = 1,                           \
         spans = (length + 15) >> 4;                                                                         \
    long start = 2048 * get_group_id(0) + item, first = outer * length + start, left = length - start
#define STAGE(i) staged[item + (item >> 4) + 136 * (i)] = 128 * (i) < left ? x[first + 128 * (i)] : NEUTRAL;
#define TAKE(i) v[i] = staged[17 * item + i];
#define GIVE(i) staged[17 * item + i] = v[i];
#define UNSTAGE(i)                                                                                           \
    if (128 * (i) < left) out[first + 128 * (i)] = staged[item + (item >> 4) + 136 * (i)];
#define LOAD_SPAN                                                                                            \
    EACH(STAGE) barrier(CLK_LOCAL_MEM_FENCE);                                                                \
    EACH(TAKE)
#define STORE_SPAN                                                                                           \
    EACH(GIVE) barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    EACH(UNSTAGE)
#else
#define KERNEL kernel void
#define PLACE                                                                                                \
    long inner = get_global_id(0), span = get_global_id(1), outer = get_global_id(2);                        \
    long inners = get_global_size(0), spans = get_global_size(1);                                            \
    long first = (outer * length + 16 * span) * inners + inner, left = length - 16 * span
#define LOAD(i) v[i] = (i) < left ? x[first + (i)*inners] : NEUTRAL;
#define STORE(i)                                                                                             \
    if ((i) < left) out[first + (i)*inners] = v[i];
#define LOAD_SPAN EACH(LOAD)
#define STORE_SPAN EACH(STORE)
#endif

// In each run of 2 * width elements, the second half joins the last of the first.
#define LEVEL(i, width)                                                                                      \
    if ((i) & (width)) v[i] = v[((i) | (width)-1) & ~(width)] JOIN v[i];
#define LEVEL_1(i) LEVEL(i, 1)
#define LEVEL_2(i) LEVEL(i, 2)
#define LEVEL_4(i) LEVEL(i, 4)
#define LEVEL_8(i) LEVEL(i, 8)
#define OUTSIDE(i) v[i] = subtree JOIN v[i];

// Only the last of each run joins, so that v[i] becomes the largest subtree that ends at i.
#define SUBTREES(width)                                                                                      \
    for (int i = 2 * width - 1; i < 16; i += 2 * width) v[i] = v[i - width] JOIN v[i]

// Gives each span's total and, with KEEP, the largest subtree that ends at each element.
KERNEL gather_subtrees(global T* totals,
#if KEEP
                       global T* out,
#endif
                       global const T* x, long length) {
    PLACE;
    T v[16];
    LOAD_SPAN;
    SUBTREES(1);
    SUBTREES(2);
    SUBTREES(4);
    SUBTREES(8);
    if (span < spans) totals[(outer * spans + span) * inners + inner] = v[15];
#if KEEP
    STORE_SPAN;
#endif
}

// `subtrees` has those of the spans' totals, then those of the totals of 16 spans, and so on.
KERNEL scan(global T* out, global const T* x, global const T* subtrees, long length) {
    PLACE;
    T v[16];
    LOAD_SPAN;
    EACH(LEVEL_1);
    EACH(LEVEL_2);
    EACH(LEVEL_4);
    EACH(LEVEL_8);
    long level = 0;
    for (long at = span < spans ? span : 0, count = spans; at != 0; at >>= 4, count = (count + 15) >> 4) {
        for (long end = at; (end & 15) != 0; end &= end - 1) {
            T subtree = subtrees[level + (outer * count + end - 1) * inners + inner];
            EACH(OUTSIDE);
        }
        level += get_global_size(2) * count * inners;
    }
    v[0] = NEUTRAL JOIN v[0]; // makes a NaN the canonical one, as a reduction of one element does
    STORE_SPAN;
}
