// For GPUs. A group computes TILE_M x TILE_N results and each work-item ITEM_M x ITEM_N of them, in
// registers. The factors pass through local memory in slabs of DEPTH steps, the next one loading while this
// one is used.
//
// A "line" is a row of `a` or a column of `b`, and a "quad" is four neighbours in memory. A_ALONG_K says that
// they lie in one line, and A_ALIGNED that they can be loaded as a vector.
//
// Where DEPTH doesn't divide k, zeros pad the first slab. The sums are +0 then, and stay so; padding the last
// slab would turn a sum of -0 into +0.

#define ITEMS (TILE_M * TILE_N / (ITEM_M * ITEM_N))
#define A_QUADS (TILE_M * DEPTH / 4 / ITEMS)
#define B_QUADS (TILE_N * DEPTH / 4 / ITEMS)
#if A_QUADS * ITEMS * 4 != TILE_M * DEPTH || B_QUADS * ITEMS * 4 != TILE_N * DEPTH ||                        \
    (DEPTH & (DEPTH - 1)) != 0
#error The work-items must share a slab evenly, and its depth be a power of two.
#endif
// In quads. The spare one spreads the stores of one line over the banks.
#define A_PITCH (TILE_M / 4 + 1)
#define B_PITCH (TILE_N / 4 + 1)
#define SIDE (DEPTH * (A_PITCH + B_PITCH))
// 32 work-items that run together cover a compact patch, so that they share what they read.
#define LANES_M 4
#define LANES_N 8
#define PATCHES_N (TILE_N / (LANES_N * ITEM_N))
// Groups go down a band of this many tiles before they go right, so that those in flight share lines.
#define BAND 8
#define FOR_EACH(count, action) _Pragma("unroll") for (int i = 0; i < (count); i++) action

// Where element `place` of a step of `b` lies in local memory. A double's quad is read in two halves, so the
// first halves of LANES_N quads lie together, in different banks.
#define B_PLACE(place)                                                                                       \
    (BITS == 64 ? (place) / 32 * 32 + (place) % 4 / 2 * 16 + (place) % 32 / 4 * 2 + (place) % 2 : (place))
#define real2 JOIN(real, 2)
// `b` is read in pieces of 16 bytes.
#if BITS == 64
typedef real2 Piece;
#define QUAD_OF_B(from) (real4)(*(from), (from)[B_PLACE(2) / 2])
#else
typedef real4 Piece;
#define QUAD_OF_B(from) *(from)
#endif
#define PIECES (BITS / 32) // to a quad

// The part that one work-item plays in moving a quad of each slab.
typedef struct {
    Place from;
    local real* to;
    int step;  // in the slab
    int spare; // lines after `from`'s
} Mover;

// Lines past the end repeat an earlier one. Their results are never stored.
INLINE Mover mover(Place matrix, local real4* slab, int quad, int first_line, int lines, int k, int padding,
                   const int tile, const bool along_k, const bool aligned, const int format,
                   const bool of_b) {
    Mover it;
    it.step = along_k ? quad / (2 * tile) * 8 + quad % 2 * 4 : quad / (tile / 4);
    int place = along_k ? quad / 2 % tile : quad % (tile / 4) * 4;
    long line = min(first_line + place, lines - (aligned && !along_k ? 4 : 1));
    long step = it.step - padding;
    it.from = advanced(matrix, along_k ? line * k + step : step * lines + line, format);
    it.to = (local real*)slab + it.step * (tile + 4) + (of_b ? B_PLACE(place) : place);
    it.spare = along_k ? 3 : lines - 1 - (int)line;
    return it;
}

INLINE real4 fetch(Mover it, const bool aligned, const int format) {
    return aligned ? four_elements(it.from, format, true) : up_to_four_elements(it.from, it.spare, format);
}

INLINE real4 fetch_padded(Mover it, int padding, const bool along_k, const bool aligned, const int format) {
    if (it.step >= padding) return fetch(it, aligned, format);
    real4 quad = 0;
    if (along_k && !aligned) {
        if (it.step + 1 >= padding) quad.y = element(it.from, 1, format);
        if (it.step + 2 >= padding) quad.z = element(it.from, 2, format);
        if (it.step + 3 >= padding) quad.w = element(it.from, 3, format);
    }
    return quad;
}

INLINE void deposit(local real* to, real4 quad, const int pitch, const bool along_k, const bool of_b) {
    if (along_k) {
        to[0] = quad.x;
        to[4 * pitch] = quad.y;
        to[8 * pitch] = quad.z;
        to[12 * pitch] = quad.w;
    } else if (of_b && BITS == 64) {
        *(local real2*)to = quad.xy;
        *(local real2*)(to + B_PLACE(2)) = quad.zw;
    } else {
        *(local real4*)to = quad;
    }
}

INLINE void spread(real* to, real4 quad) {
    to[0] = quad.x;
    to[1] = quad.y;
    to[2] = quad.z;
    to[3] = quad.w;
}

INLINE void store_quad(global real* to, const real* sums, int room, bool aligned) {
    real4 quad = (real4)(CANONICAL(sums[0]), CANONICAL(sums[1]), CANONICAL(sums[2]), CANONICAL(sums[3]));
    if (aligned) {
        if (room > 0) *(global real4*)to = quad;
    } else {
        if (room > 0) to[0] = quad.x;
        if (room > 1) to[1] = quad.y;
        if (room > 2) to[2] = quad.z;
        if (room > 3) to[3] = quad.w;
    }
}

#ifdef GUEST_NAMES
INLINE void give_quad(GUEST_PARAMETERS, ulong first, const real* sums, int room, bool aligned) {
    real4 quad = (real4)(CANONICAL(sums[0]), CANONICAL(sums[1]), CANONICAL(sums[2]), CANONICAL(sums[3]));
    if (aligned) {
        real four[4];
        spread(four, quad);
        if (room > 0) RUN_GUESTS(first, 4, HANDED(four));
        return;
    }
#pragma unroll 1
    for (int i = 0; i < min(room, 4); i++, quad = quad.yzwx) {
        real one = quad.x;
        RUN_GUESTS(first + i, 1, HANDED(&one));
    }
}
#endif

#define DEPOSIT_SLAB                                                                                         \
    FOR_EACH(A_QUADS, deposit(a_movers[i].to + 4 * side, a_quads[i], A_PITCH, A_ALONG_K, false));            \
    FOR_EACH(B_QUADS, deposit(b_movers[i].to + 4 * side, b_quads[i], B_PITCH, B_ALONG_K, true));             \
    barrier(CLK_LOCAL_MEM_FENCE)

#define FETCH_SLAB(wanted)                                                                                   \
    FOR_EACH(A_QUADS, a_movers[i].from += (A_ALONG_K ? DEPTH : DEPTH * size_m) * ELEMENT_BYTES(A_FORMAT));   \
    FOR_EACH(B_QUADS, b_movers[i].from += (B_ALONG_K ? DEPTH : DEPTH * size_n) * ELEMENT_BYTES(B_FORMAT));   \
    if (wanted) {                                                                                            \
        FOR_EACH(A_QUADS, a_quads[i] = fetch(a_movers[i], A_ALIGNED, A_FORMAT));                             \
        FOR_EACH(B_QUADS, b_quads[i] = fetch(b_movers[i], B_ALIGNED, B_FORMAT));                             \
    }

#define READ_STEP(step)                                                                                      \
    FOR_EACH(ITEM_M / 4, spread(a_held[(step) % 2] + 4 * i, a_read[(step)*A_PITCH + i * LANES_M]));          \
    FOR_EACH(ITEM_N / 4, spread(b_held[(step) % 2] + 4 * i,                                                  \
                                QUAD_OF_B(b_read + PIECES * ((step)*B_PITCH + i * LANES_N))))

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) GUEST_ATTRIBUTES void
matmul_gpu(FIRST_PARAMETERS global real* restrict out, global const uchar* restrict all_a,
           global const uchar* restrict all_b, ulong size_m, ulong size_k, ulong size_n, ulong a_batch,
           ulong b_batch LAST_PARAMETERS) {
    // Two sides, each with a slab of `a` and then one of `b`.
    local real4 slabs[2 * SIDE];
    local real4* const b_slab = slabs + DEPTH * A_PITCH;
    const int m = size_m, k = size_k, n = size_n;
    const uint tiles_m = (m - 1) / TILE_M + 1, tiles_n = (n - 1) / TILE_N + 1, band_tiles = tiles_n * BAND;
    const uint item = get_local_id(0), product = BATCHED ? (uint)get_group_id(0) / (tiles_m * tiles_n) : 0;
    const uint group = get_group_id(0) - product * tiles_m * tiles_n;
    const Place a = advanced(VIEWED_0(Place, all_a), product * a_batch, A_FORMAT),
                b = advanced(VIEWED_1(Place, all_b), product * b_batch, B_FORMAT);
#ifndef GUEST_NAMES
    out += product * size_m * size_n;
#endif

    const uint band_top = group / band_tiles * BAND, band_height = min(tiles_m - band_top, (uint)BAND);
    const int top = (band_top + group % band_tiles % band_height) * TILE_M;
    const int left = group % band_tiles / band_height * TILE_N;
    // Neighbours form 2 x 2 squares, so that four of them read only two quads of each factor.
    const int lane_m = item % 2 + item % 32 / 16 * 2, lane_n = item % 16 / 2;
    const int quad_m = item / 32 / PATCHES_N * (LANES_M * ITEM_M / 4) + lane_m;
    const int quad_n = item / 32 % PATCHES_N * (LANES_N * ITEM_N / 4) + lane_n;

    const int padding = -k & (DEPTH - 1);
    Mover a_movers[A_QUADS], b_movers[B_QUADS];
    real4 a_quads[A_QUADS], b_quads[B_QUADS];
#pragma unroll
    for (int i = 0; i < A_QUADS; i++) {
        a_movers[i] = mover(a, slabs, item + i * ITEMS, top, m, k, padding, TILE_M, A_ALONG_K, A_ALIGNED,
                            A_FORMAT, false);
        a_quads[i] = fetch_padded(a_movers[i], padding, A_ALONG_K, A_ALIGNED, A_FORMAT);
    }
#pragma unroll
    for (int i = 0; i < B_QUADS; i++) {
        b_movers[i] = mover(b, b_slab, item + i * ITEMS, left, n, k, padding, TILE_N, B_ALONG_K, B_ALIGNED,
                            B_FORMAT, true);
        b_quads[i] = fetch_padded(b_movers[i], padding, B_ALONG_K, B_ALIGNED, B_FORMAT);
    }

    real sums[ITEM_M][ITEM_N] = {{0}};
    real a_held[2][ITEM_M], b_held[2][ITEM_N];
    int side = 0;
    local const real4* a_read = slabs + quad_m;
    local const Piece* b_read = (local const Piece*)b_slab + B_PLACE(4 * quad_n) / (4 / PIECES);
    DEPOSIT_SLAB;
    FETCH_SLAB(k > DEPTH);
    READ_STEP(0);
#pragma unroll UNROLL
    for (int remaining = (k + padding) / DEPTH; remaining > 0; remaining--) {
#pragma unroll
        for (int step = 0; step < DEPTH; step++) {
            // The last step's operands are in registers already, so its arithmetic hides the change of slabs.
            if (step == DEPTH - 1) {
                side ^= SIDE;
                DEPOSIT_SLAB;
                a_read += 2 * side - SIDE;
                b_read += PIECES * (2 * side - SIDE);
                // Asked for here, a turn of the loop ahead, the loads can't be moved down to their use.
                FETCH_SLAB(remaining > 2);
            }
            READ_STEP((step + 1) % DEPTH);
            // To and fro, so that each fma shares an operand with the one before.
#pragma unroll
            for (int i = 0; i < ITEM_M; i++)
#pragma unroll
                for (int turn = 0; turn < ITEM_N; turn++) {
                    int j = i % 2 ? ITEM_N - 1 - turn : turn;
                    sums[i][j] = fma(a_held[step % 2][i], b_held[step % 2][j], sums[i][j]);
                }
        }
    }

#ifdef GUEST_NAMES
    // The rows move up in turn. So the guests' code is there for one row only, and no sum leaves its
    // register.
#pragma unroll 1
    for (int turn = 0; turn < ITEM_M; turn++) {
        const long row = top + 4 * (quad_m + turn / 4 * LANES_M) + turn % 4;
#pragma unroll
        for (int j = 0; j < ITEM_N; j += 4) {
            const int column = left + 4 * quad_n + j * LANES_N;
            if (row < m)
                give_quad(GUEST_NAMES, (product * size_m + row) * n + column, sums[0] + j, n - column,
                          n % 4 == 0);
        }
#pragma unroll
        for (int above = 0; above < ITEM_M - 1; above++)
            FOR_EACH(ITEM_N, sums[above][i] = sums[above + 1][i]);
    }
#else
#pragma unroll
    for (int i = 0; i < ITEM_M; i++) {
        const long row = top + 4 * (quad_m + i / 4 * LANES_M) + i % 4;
#pragma unroll
        for (int j = 0; j < ITEM_N; j += 4) {
            const int column = left + 4 * quad_n + j * LANES_N;
            if (row < m) store_quad(out + row * n + column, sums[i] + j, n - column, n % 4 == 0);
        }
    }
#endif
}
