// For GPUs, where one factor, `x`, has few lines: its "rows". A chain takes four cycles a step however many
// work-items there are, so few of them compute, and all of them fetch. A group takes LINES lines of the other
// factor, `w`, and ROWS rows. Both pass through local memory in slabs of DEPTH steps, the next one loading
// while this one is used. A work-item that computes has one line and EACH rows.
//
// Lines, rows and steps past the end repeat earlier ones, and are never used.

#define QUADS (LINES * DEPTH / 4 / ITEMS)
#if QUADS * ITEMS * 4 != LINES * DEPTH || LINES * ROWS > EACH * ITEMS
#error The work-items must share a slab evenly, and be enough for its results.
#endif
#define X_ELEMENTS ((ROWS * DEPTH - 1) / ITEMS + 1)
// In quads. The spare one spreads the lines over the banks.
#define PITCH (DEPTH / 4 + 1)
#define FOR_EACH(count, action) _Pragma("unroll") for (int i = 0; i < (count); i++) action

INLINE int line_of(uint quad) { return W_ALONG_K ? quad / (DEPTH / 4) : quad % (LINES / 4) * 4; }
INLINE int step_of(uint quad) { return W_ALONG_K ? quad % (DEPTH / 4) * 4 : quad / (LINES / 4); }

INLINE real4 fetch_quad(Place w, int line, int step, int lines, int k) {
    const int length = W_ALONG_K ? k : lines;
    const long major = W_ALONG_K ? min(line, lines - 1) : min(step, k - 1);
    const int minor = min(W_ALONG_K ? step : line, length - (W_ALIGNED ? 4 : 1));
    const Place from = advanced(w, major * length + minor, W_FORMAT);
#define OR_THE_LAST(i) element_or_last(from, i, length - 1 - minor, W_FORMAT)
    return W_ALIGNED ? four_elements(from, W_FORMAT, true)
                     : (real4)(OR_THE_LAST(0), OR_THE_LAST(1), OR_THE_LAST(2), OR_THE_LAST(3));
}

INLINE void deposit_quad(local real4* slab, uint index, real4 quad) {
    local real* to = (local real*)(slab + line_of(index) * PITCH) + step_of(index);
    if (W_ALONG_K) {
        *(local real4*)to = quad;
    } else {
        to[0] = quad.x;
        to[4 * PITCH] = quad.y;
        to[8 * PITCH] = quad.z;
        to[12 * PITCH] = quad.w;
    }
}

#define FETCH_SLAB(first)                                                                                    \
    FOR_EACH(QUADS, quads[i] = fetch_quad(w, left + line_of(item + i * ITEMS),                               \
                                          (first) + step_of(item + i * ITEMS), lines, k));                   \
    FOR_EACH(X_ELEMENTS,                                                                                     \
             xs[i] = element(x,                                                                              \
                             min(top + (int)((item + i * ITEMS) / DEPTH), rows - 1) * x_line +               \
                                 min((first) + (int)((item + i * ITEMS) % DEPTH), k - 1) * x_step,           \
                             X_FORMAT))

INLINE void take_four_steps(real* sums, local const real4* x, real4 w){
    FOR_EACH(EACH,
             {
                 const real4 own = x[i * PITCH];
                 sums[i] = fma(own.w, w.w, fma(own.z, w.z, fma(own.y, w.y, fma(own.x, w.x, sums[i]))));
             })}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) GUEST_ATTRIBUTES
    void matmul_thin_gpu(FIRST_PARAMETERS global real* restrict out, global const uchar* restrict all_x,
                         global const uchar* restrict all_w, ulong size_rows, ulong size_k, ulong size_lines,
                         ulong x_batch, ulong w_batch, long x_line, long x_step, ulong out_row,
                         ulong out_line LAST_PARAMETERS) {
    local real4 w_slab[LINES * PITCH], x_slab[ROWS * PITCH];
    const int rows = size_rows, k = size_k, lines = size_lines;
    const uint item = get_local_id(0), group = get_group_id(0);
    const uint down = (rows - 1) / ROWS + 1, across = (lines - 1) / LINES + 1,
               product = group / down / across;
    const int top = group % down * ROWS, left = group / down % across * LINES;
    const Place x = advanced(VIEWED_0(Place, all_x), product * x_batch, X_FORMAT),
                w = advanced(VIEWED_1(Place, all_w), product * w_batch, W_FORMAT);

    const bool computes = item < LINES * ROWS / EACH;
    const int line = item % LINES, row = item / LINES * EACH;
    real4 quads[QUADS];
    real xs[X_ELEMENTS], sums[EACH] = {0};
    FETCH_SLAB(0);
    for (int done = 0; done < k; done += DEPTH) {
        FOR_EACH(QUADS, deposit_quad(w_slab, item + i * ITEMS, quads[i]));
        FOR_EACH(X_ELEMENTS, {
            const uint at = item + i * ITEMS;
            if (at < ROWS * DEPTH) ((local real*)(x_slab + at / DEPTH * PITCH))[at % DEPTH] = xs[i];
        })
        barrier(CLK_LOCAL_MEM_FENCE);
        if (done + DEPTH < k) {
            FETCH_SLAB(done + DEPTH);
        }
        if (computes) {
            local const real4 *own_x = x_slab + row * PITCH, *own_w = w_slab + line * PITCH;
            const int steps = min(k - done, DEPTH);
            int quad = 0;
            for (; quad + RUN <= steps / 4; quad += RUN) {
#pragma unroll
                for (int j = 0; j < RUN; j++) take_four_steps(sums, own_x + quad + j, own_w[quad + j]);
            }
            for (; quad < steps / 4; quad++) take_four_steps(sums, own_x + quad, own_w[quad]);
            for (int step = 4 * quad; step < steps; step++)
                FOR_EACH(EACH, sums[i] = fma(((local const real*)(own_x + i * PITCH))[step],
                                             ((local const real*)own_w)[step], sums[i]));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#ifdef GUEST_NAMES
    const ulong first = product * size_rows * size_lines + (left + line) * out_line;
    if (computes && left + line < lines)
        FOR_EACH(
            EACH, if (top + row + i < rows) {
                real result = CANONICAL(sums[i]);
                RUN_GUESTS(first + (top + row + i) * out_row, 1, HANDED(&result));
            })
#else
    out += product * size_rows * size_lines + (left + line) * out_line;
    if (computes && left + line < lines)
        FOR_EACH(EACH, if (top + row + i < rows) out[(top + row + i) * out_row] = CANONICAL(sums[i]));
#endif
}
