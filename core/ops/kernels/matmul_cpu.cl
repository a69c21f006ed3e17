// For CPUs. Both factors are first packed into panels, PANEL_M rows of `a` or PANEL_N columns of `b` side by
// side for each step of k. Then each work-item computes PANELS_M x PANELS_N blocks, one at a time in
// registers. Sums wait in memory between slabs of k, so each is still one chain.

#define line JOIN(real, PANEL_N)
// A slab of one panel of `b` stays in the first cache while the panels of `a` pass by.
#define SLAB 256

// Lines past the end repeat the last one. Their results are never stored.
INLINE void pack(global real* restrict packed, Place from, ulong lines, ulong k, ulong line_stride,
                 ulong k_stride, const int width, const int format) {
    const ulong panels = (lines - 1) / width + 1, first = get_global_id(0) % panels * width;
    packed += get_global_id(0) * width * k;
    from = advanced(from, get_global_id(0) / panels * lines * k + first * line_stride, format);
    if (line_stride == 1 && first + width <= lines) {
        for (ulong i = 0; i < k; i++)
            for (int j = 0; j < width; j++) packed[i * width + j] = element(from, i * k_stride + j, format);
        return;
    }
    ulong last = lines - 1 - first;
    for (ulong i = 0; i < k; i++)
        for (int j = 0; j < width; j++)
            packed[i * width + j] = element(from, i * k_stride + min((ulong)j, last) * line_stride, format);
}

#define PACKER(name, width, format)                                                                          \
    kernel void name(global real* packed, global const uchar* from, ulong lines, ulong k, ulong line_stride, \
                     ulong k_stride SHIFTS) {                                                                \
        pack(packed, VIEWED_0(Place, from), lines, k, line_stride, k_stride, width, format);                 \
    }
PACKER(matmul_pack_a, PANEL_M, A_FORMAT)
PACKER(matmul_pack_b, PANEL_N, B_FORMAT)

INLINE void multiply_block(line* sums, global const real* a, global const line* b, int steps, bool fresh) {
    line held[PANEL_M];
#pragma unroll
    for (int row = 0; row < PANEL_M; row++) held[row] = fresh ? (line)0 : sums[row];
#pragma unroll 4
    for (int i = 0; i < steps; i++, a += PANEL_M, b++) {
#pragma unroll
        for (int row = 0; row < PANEL_M; row++) held[row] = fma((line)a[row], *b, held[row]);
    }
#pragma unroll
    for (int row = 0; row < PANEL_M; row++) sums[row] = held[row];
}

INLINE void store_line(global real* to, const line* sums, ulong room) {
    if (room >= PANEL_N)
        JOIN(vstore, PANEL_N)(CANONICAL(*sums), 0, to);
    else
        for (int i = 0; i < room; i++) to[i] = CANONICAL(((const real*)sums)[i]);
}

kernel GUEST_ATTRIBUTES void matmul_cpu(FIRST_PARAMETERS global real* out, global const real* a,
                                        global const real* b, ulong m, ulong k, ulong n, ulong a_batch,
                                        ulong b_batch LAST_PARAMETERS) {
    LEAVE_IF_WARMING_UP(m);
    const ulong tiles_m = (m - 1) / (PANEL_M * PANELS_M) + 1, tiles_n = (n - 1) / (PANEL_N * PANELS_N) + 1;
    const ulong product = get_global_id(0) / tiles_m / tiles_n;
    a += product * a_batch;
    b += product * b_batch;
    const ulong top = get_global_id(0) % tiles_m * PANEL_M * PANELS_M;
    const ulong left = get_global_id(0) / tiles_m % tiles_n * PANEL_N * PANELS_N;
    const int rows = min(m - top, (ulong)PANEL_M * PANELS_M);
    const int columns = min(n - left, (ulong)PANEL_N * PANELS_N);

    line sums[PANELS_N][PANELS_M * PANEL_M];
    for (ulong done = 0; done < k; done += SLAB)
        for (int column = 0; column < columns; column += PANEL_N)
            for (int row = 0; row < rows; row += PANEL_M)
                multiply_block(&sums[column / PANEL_N][row], a + (top + row) * k + done * PANEL_M,
                               (global const line*)(b + (left + column) * k) + done,
                               min(k - done, (ulong)SLAB), done == 0);

    for (int row = 0; row < rows; row++) {
        const ulong first = (product * m + top + row) * n + left;
#ifdef GUEST_NAMES
        line results[PANELS_N];
        for (int i = 0; i * PANEL_N < columns; i++) results[i] = CANONICAL(sums[i][row]);
        RUN_GUESTS(first, columns, HANDED(results));
#else
        for (int column = 0; column < columns; column += PANEL_N)
            store_line(out + first + column, &sums[column / PANEL_N][row], columns - column);
#endif
    }
}
