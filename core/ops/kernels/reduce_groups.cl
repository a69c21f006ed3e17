// For GPUs. A group of ITEMS reduces LONGEST elements: one span of a long row, or several short rows, each
// padded to `span`. Neighbouring work-items load neighbouring vectors, and the tree goes on in local memory.

#define QUADS (LONGEST / 4)
#define LOAD_QUAD(p) LOAD_ALIGNED(real, 4, p)

// Four terms from element i on, of which `left` are inside the row.
#ifdef GUEST_NAMES
INLINE real4 take_quad(GUEST_PARAMETERS, ulong i, long left) {
    if (left >= 4 && i % 4 == 0) {
        ARRAYS(4);
        RUN_GUESTS(i, 4, HANDED_ARRAYS);
        return (real4)(TERMS(LOAD_ONE, 0), TERMS(LOAD_ONE, 1), TERMS(LOAD_ONE, 2), TERMS(LOAD_ONE, 3));
    }
    real4 terms = NEUTRAL;
#pragma unroll 1
    for (int lane = clamp(left, 0L, 4L) - 1; lane >= 0; lane--) {
        ARRAYS(1);
        RUN_GUESTS(i + lane, 1, HANDED_ARRAYS);
        terms = (real4)(TERMS(LOAD_ONE, 0), terms.xyz);
    }
    return terms;
}
#else
INLINE real4 load_quad(INPUTS, ulong i, long left) {
    if (left >= 4 && i % 4 == 0) return TERMS(LOAD_QUAD, i);
    real4 terms = NEUTRAL;
    if (left > 0) terms.x = TERMS(LOAD_ONE, i);
    if (left > 1) terms.y = TERMS(LOAD_ONE, i + 1);
    if (left > 2) terms.z = TERMS(LOAD_ONE, i + 2);
    if (left > 3) terms.w = TERMS(LOAD_ONE, i + 3);
    return terms;
}
#endif

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) GUEST_ATTRIBUTES void
reduce_groups(FIRST_PARAMETERS OUTPUTS, INPUTS_IN(global), SIZES LAST_PARAMETERS) {
    // Each level lies after the one below it.
    local Node nodes[QUADS * 3 / 2];
    const uint item = get_local_id(0);
    const uint shift = 31 - clz((uint)span);
    const uint results = LONGEST >> shift;
    const ulong first_result = get_group_id(0) * results;
    const ulong first_row = rows == 1 ? 0 : spans == 1 ? first_result : first_result / spans;
    const ulong start = (first_result - first_row * spans) * span;
    const ulong first = first_row * length + start;

#ifdef GUEST_NAMES
#pragma unroll 1
    for (uint quad = item; quad < QUADS; quad += ITEMS) {
        const uint row = 4 * quad >> shift, at = 4 * quad & (span - 1);
        const long left = first_row + row < rows ? (long)(length - start - at) : 0;
        nodes[quad] = join_leaves(take_quad(GUEST_NAMES, first + row * length + at, left), at);
    }
#else
    FIND_VIEWS;
    real4 quads[QUADS / ITEMS];
    if (start + LONGEST <= length && first % 4 == 0) {
        // With no test between them, the loads are all in flight at once.
#pragma unroll
        for (uint i = 0; i < QUADS / ITEMS; i++) quads[i] = TERMS(LOAD_QUAD, first + 4 * (i * ITEMS + item));
    } else {
#pragma unroll
        for (uint i = 0; i < QUADS / ITEMS; i++) {
            uint place = 4 * (i * ITEMS + item), row = place >> shift, at = place & (span - 1);
            long left = first_row + row < rows ? (long)(length - start - at) : 0;
            quads[i] = load_quad(INPUT_NAMES, first + row * length + at, left);
        }
    }
#pragma unroll
    for (uint i = 0; i < QUADS / ITEMS; i++)
        nodes[i * ITEMS + item] = join_leaves(quads[i], 4 * (i * ITEMS + item) & (span - 1));
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    local Node* level = nodes;
    uint count = QUADS;
    for (; count >= 4 * results; level += count, count /= 4) {
        for (uint i = item; i < count / 4; i += ITEMS)
            level[count + i] =
                join(join(level[4 * i], level[4 * i + 1]), join(level[4 * i + 2], level[4 * i + 3]));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (uint i = item; i < results && first_row + i < rows; i += ITEMS) {
        Node node = count == results ? level[i] : join(level[2 * i], level[2 * i + 1]);
        STORE(first_result + i, node, first_row + i, start);
    }
}
