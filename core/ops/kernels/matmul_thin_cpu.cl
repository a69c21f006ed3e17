// For CPUs, where one factor, `x`, has at most ROWS lines: its "rows". The other, `w`, is read once, where it
// lies. A work-item takes `width` of its lines, which is at most LINES, and each lane of a vector is one
// chain.
//
// Rows and lines past the end repeat the last one. Their results are never stored.

#define FOR(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)

typedef JOIN(real, LANES) Lanes;

typedef struct {
    Place from[ROWS];
    long step;
} Rows;

INLINE Lanes x_at(const Rows* x, int row, ulong step) {
    return element(x->from[row], step * x->step, X_FORMAT);
}

#if !W_ALONG_K

INLINE Lanes neighbours(Place from) {
    if (W_FORMAT == REALS) return JOIN(vload, LANES)(0, (global const real*)from);
    const JOIN(uint, LANES) bits =
        JOIN(convert_uint, LANES)(JOIN(vload, LANES)(0, (global const ushort*)from));
    return JOIN(convert_, JOIN(real, LANES))(W_FORMAT == HALVES
                                                 ? JOIN(vload_half, LANES)(0, (global const half*)from)
                                                 : JOIN(as_float, LANES)(bits << 16));
}

// Where lines are neighbours in memory: `count` steps of all of them, with their sums waiting in the cache.
INLINE void sweep(Lanes* sums, const Rows* x, Place w, ulong lines, int width, ulong first, const int count) {
    Lanes held[ROWS][SWEEP];
    FOR(row, ROWS) FOR(i, count) held[row][i] = x_at(x, row, first + i);
    w = advanced(w, first * lines, W_FORMAT);
    for (int line = 0; line < width; line += LANES, sums += ROWS) {
        // The last vector may overlap the one before.
        const Place from = advanced(w, min(line, width - LANES), W_FORMAT);
        Lanes steps[SWEEP];
        FOR(i, count) steps[i] = neighbours(advanced(from, i * lines, W_FORMAT));
        FOR(row, ROWS) {
            Lanes sum = sums[row];
            FOR(i, count) sum = fma(held[row][i], steps[i], sum);
            sums[row] = sum;
        }
    }
}

#else // and LANES is 8

// Where steps are neighbours: four steps of eight lines, which are turned so that each line has a lane.
INLINE void turn(real8* sums, const Rows* x, Place w, ulong k, ulong first) {
    real8 pairs[4];
    FOR(i, 4)
    pairs[i] = (real8)(four_elements(advanced(w, i * k + first, W_FORMAT), W_FORMAT, false),
                       four_elements(advanced(w, (i + 4) * k + first, W_FORMAT), W_FORMAT, false));
#define LOW_LANES(a, b) (real8)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5)
#define HIGH_LANES(a, b) (real8)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7)
    const real8 a = LOW_LANES(pairs[0], pairs[1]), b = LOW_LANES(pairs[2], pairs[3]);
    const real8 c = HIGH_LANES(pairs[0], pairs[1]), d = HIGH_LANES(pairs[2], pairs[3]);
    const real8 steps[4] = {(real8)(a.s01, b.s01, a.s45, b.s45), (real8)(a.s23, b.s23, a.s67, b.s67),
                            (real8)(c.s01, d.s01, c.s45, d.s45), (real8)(c.s23, d.s23, c.s67, d.s67)};
    FOR(row, ROWS) FOR(i, 4) sums[row] = fma(x_at(x, row, first + i), steps[i], sums[row]);
}

// Two vectors of lines take turns, so that one works while the other waits for its fma.
INLINE void walk(real8* sums, const Rows* x, Place w, ulong k, int width) {
    for (int line = 0; line < width; line += 8 * PAIR, sums += PAIR * ROWS) {
        Place from[PAIR];
        real8 held[PAIR][ROWS];
        FOR(i, PAIR) {
            from[i] = advanced(w, min(line + 8 * i, width - 8) * (long)k, W_FORMAT);
            FOR(row, ROWS) held[i][row] = 0;
        }
        ulong step = 0;
        for (; step + 16 <= k; step += 16) FOR(i, PAIR) FOR(j, 4) turn(held[i], x, from[i], k, step + 4 * j);
        for (; step < k; step++) FOR(i, PAIR) {
                real column[8];
                FOR(j, 8) column[j] = element(from[i], j * k + step, W_FORMAT);
                FOR(row, ROWS) held[i][row] = fma(x_at(x, row, step), vload8(0, column), held[i][row]);
            }
        FOR(i, PAIR) FOR(row, ROWS) sums[i * ROWS + row] = held[i][row];
    }
}

#endif

INLINE real result(const Lanes* sums, int row, int line, int width) {
    const int lane = line - min(line / LANES * LANES, width - LANES);
    return CANONICAL(((const real*)&sums[line / LANES * ROWS + row])[lane]);
}

// There are at least LANES lines, so a vector may start before the work-item's own.
kernel GUEST_ATTRIBUTES void matmul_thin_cpu(FIRST_PARAMETERS global real* out, global const uchar* all_x,
                                             global const uchar* all_w, ulong rows, ulong k, ulong lines,
                                             ulong x_batch, ulong w_batch, long x_line, long x_step,
                                             ulong out_row, ulong out_line,
                                             ulong most_width LAST_PARAMETERS) {
    LEAVE_IF_WARMING_UP(rows);
    const ulong across = (lines - 1) / most_width + 1, product = get_global_id(0) / across;
    const ulong left = get_global_id(0) % across * most_width;
    const int width = min(lines - left, most_width);
    const Place w =
        advanced(VIEWED_1(Place, all_w), product * w_batch + left * (W_ALONG_K ? k : 1), W_FORMAT);
    Rows x = {.step = x_step};
    FOR(row, ROWS)
    x.from[row] =
        advanced(VIEWED_0(Place, all_x), product * x_batch + min((ulong)row, rows - 1) * x_line, X_FORMAT);

    Lanes sums[LINES / LANES * ROWS];
#if W_ALONG_K
    walk(sums, &x, w, k, width);
#else
    for (int i = 0; i < (width + LANES - 1) / LANES * ROWS; i++) sums[i] = 0;
    ulong step = 0;
    for (; step + SWEEP <= k; step += SWEEP) sweep(sums, &x, w, lines, width, step, SWEEP);
    for (; step < k; step++) sweep(sums, &x, w, lines, width, step, 1);
#endif

    const ulong first = product * rows * lines + left * out_line;
#ifdef GUEST_NAMES
    // Guests take neighbours in the result: those are one row at a time, or else all rows together.
    real results[LINES * ROWS];
    const bool by_rows = out_line == 1;
    for (int row = 0; row < rows; row++) {
        for (int line = 0; line < width; line++)
            results[by_rows ? line : line * rows + row] = result(sums, row, line, width);
        if (by_rows || row == rows - 1)
            RUN_GUESTS(by_rows ? first + row * out_row : first, by_rows ? width : width * rows,
                       HANDED(results));
    }
#else
    for (int row = 0; row < rows; row++)
        for (int line = 0; line < width; line++)
            out[first + row * out_row + line * out_line] = result(sums, row, line, width);
#endif
}
