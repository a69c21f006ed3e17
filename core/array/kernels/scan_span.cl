// What the scans share, where JOIN is + or * and joining NEUTRAL changes nothing.
//
// In the tree over elements 0 to i, the finished subtrees to the left of i are one for each set bit of i. So
// result i is element i, joined with each of those, the smallest first. A work-item holds a span of 16
// elements in `v`.

#define FOUR(step, i) step(i) step(i + 1) step(i + 2) step(i + 3)
#define EACH(step) FOUR(step, 0) FOUR(step, 4) FOUR(step, 8) FOUR(step, 12)

// In each run of 2 * width elements, the second half joins the last of the first.
#define LEVEL(i, width)                                                                                      \
    if ((i) & (width)) v[i] = v[((i) | (width)-1) & ~(width)] JOIN v[i];
#define LEVEL_1(i) LEVEL(i, 1)
#define LEVEL_2(i) LEVEL(i, 2)
#define LEVEL_4(i) LEVEL(i, 4)
#define LEVEL_8(i) LEVEL(i, 8)
// Joining NEUTRAL makes a NaN the canonical one, as a reduction of one element does.
#define SCAN_SPAN EACH(LEVEL_1) EACH(LEVEL_2) EACH(LEVEL_4) EACH(LEVEL_8) v[0] = NEUTRAL JOIN v[0]
#define OUTSIDE(i) v[i] = subtree JOIN v[i];

// Only the last of each run joins, so that element i becomes the largest subtree that ends at i.
#define SUBTREES(count, AT)                                                                                  \
    _Pragma("unroll") for (int width = 1; width < count; width *= 2)                                         \
        _Pragma("unroll") for (int i = 2 * width - 1; i < count; i += 2 * width) AT(i) =                     \
            AT(i - width) JOIN AT(i)
#define IN_SPAN(i) v[i]
