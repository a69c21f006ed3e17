// For GPUs. A group computes TILE_M x TILE_N results and each work-item ITEM_M x ITEM_N of them, in
// registers. The factors pass through local memory in slabs of DEPTH steps, the next one loading while this
// one is used.
//
// A "line" is a row of `a` or a column of `b`, and a "piece" is the WIDTH neighbours in memory that fill 16
// bytes, the most that one instruction moves. A_ALONG_K says that they lie in one line, and A_ALIGNED that
// they can be loaded as a vector.
//
// Where DEPTH doesn't divide k, zeros pad the first slab. The sums are +0 then, and stay so; padding the last
// slab would turn a sum of -0 into +0.

#if BITS == 64
#define WIDTH 2
#define ALL_OF(f) f(0), f(1)
#else
#define WIDTH 4
#define ALL_OF(f) f(0), f(1), f(2), f(3)
#endif
typedef JOIN(real, WIDTH) Piece;

#define ITEMS (TILE_M * TILE_N / (ITEM_M * ITEM_N))
#define A_PIECES (TILE_M * DEPTH / WIDTH / ITEMS)
#define B_PIECES (TILE_N * DEPTH / WIDTH / ITEMS)
#if A_PIECES * ITEMS * WIDTH != TILE_M * DEPTH || B_PIECES * ITEMS * WIDTH != TILE_N * DEPTH ||              \
    (DEPTH & (DEPTH - 1)) != 0
#error The work-items must share a slab evenly, and its depth be a power of two.
#endif
// In pieces. The spare one spreads the stores of one line over the banks.
#define A_PITCH (TILE_M / WIDTH + 1)
#define B_PITCH (TILE_N / WIDTH + 1)
#define SIDE (DEPTH * (A_PITCH + B_PITCH))
// 32 work-items that run together cover a compact patch, so that they share what they read.
#define LANES_M 4
#define LANES_N 8
#define PATCHES_N (TILE_N / (LANES_N * ITEM_N))
// Groups go down a band of this many tiles before they go right, so that those in flight share lines.
#define BAND 8
#define FOR_EACH(count, action) _Pragma("unroll") for (int i = 0; i < (count); i++) action

// The part that one work-item plays in moving a piece of each slab.
typedef struct {
    Place from;
    local real* to;
    int step;  // in the slab
    int spare; // lines after `from`'s
} Mover;

// Neighbouring work-items take eight steps of one line, since a load costs by the cache lines that it meets.
// Lines past the end repeat an earlier one. Their results are never stored.
INLINE Mover mover(Place matrix, local Piece* slab, int piece, int first_line, int lines, int k, int padding,
                   const int tile, const bool along_k, const bool aligned, const int format) {
    const int run = 8 / WIDTH;
    Mover it;
    it.step = along_k ? piece / (run * tile) * 8 + piece % run * WIDTH : piece / (tile / WIDTH);
    int place = along_k ? piece / run % tile : piece % (tile / WIDTH) * WIDTH;
    long line = min(first_line + place, lines - (aligned && !along_k ? WIDTH : 1));
    long step = it.step - padding;
    it.from = advanced(matrix, along_k ? line * k + step : step * lines + line, format);
    it.to = (local real*)slab + it.step * (tile + WIDTH) + place;
    it.spare = along_k ? WIDTH - 1 : lines - 1 - (int)line;
    return it;
}

INLINE Piece fetch(Mover it, const bool aligned, const int format) {
#if WIDTH == 4
    if (aligned) return four_elements(it.from, format, true);
#else
    if (aligned && format == REALS) return LOAD_ALIGNED(real, 2, it.from);
#endif
#define OR_THE_LAST(i) element_or_last(it.from, i, it.spare, format)
    return (Piece)(ALL_OF(OR_THE_LAST));
}

INLINE Piece fetch_padded(Mover it, int padding, const bool along_k, const bool aligned, const int format) {
    if (it.step >= padding) return fetch(it, aligned, format);
#define OR_ZERO(i) along_k && !aligned && it.step + i >= padding ? element(it.from, i, format) : 0
    return (Piece)(ALL_OF(OR_ZERO));
}

INLINE void deposit(local real* to, Piece piece, const int pitch, const bool along_k) {
#define TO_ITS_STEP(i) to[i * WIDTH * pitch] = piece.s##i
    if (along_k)
        ALL_OF(TO_ITS_STEP);
    else
        *(local Piece*)to = piece;
}

INLINE void spread(real* to, Piece piece) {
#define TO_ITS_PLACE(i) to[i] = piece.s##i
    ALL_OF(TO_ITS_PLACE);
}

INLINE Piece results(const real* sums) {
#define RESULT(i) CANONICAL(sums[i])
    return (Piece)(ALL_OF(RESULT));
}

INLINE void store(global real* to, Piece piece, int room, bool aligned) {
    real each[WIDTH];
    spread(each, piece);
    if (!aligned) {
        FOR_EACH(WIDTH, if (room > i) to[i] = each[i]);
    } else if (room > 0) {
        *(global Piece*)to = piece;
    }
}

#ifdef GUEST_NAMES
INLINE void give(GUEST_PARAMETERS, ulong first, Piece piece, int room, bool aligned) {
#if WIDTH == 4
#define ROTATED yzwx
    if (aligned) {
        real four[4];
        spread(four, piece);
        if (room > 0) RUN_GUESTS(first, 4, HANDED(four));
        return;
    }
#else
#define ROTATED yx
#endif
#pragma unroll 1
    for (int i = 0; i < min(room, WIDTH); i++, piece = piece.ROTATED) {
        real one = piece.x;
        RUN_GUESTS(first + i, 1, HANDED(&one));
    }
}
#endif

#define DEPOSIT_SLAB                                                                                         \
    FOR_EACH(A_PIECES, deposit(a_movers[i].to + WIDTH * side, a_pieces[i], A_PITCH, A_ALONG_K));             \
    FOR_EACH(B_PIECES, deposit(b_movers[i].to + WIDTH * side, b_pieces[i], B_PITCH, B_ALONG_K));             \
    barrier(CLK_LOCAL_MEM_FENCE)

#define FETCH_SLAB(wanted)                                                                                   \
    FOR_EACH(A_PIECES, a_movers[i].from += (A_ALONG_K ? DEPTH : DEPTH * size_m) * ELEMENT_BYTES(A_FORMAT));  \
    FOR_EACH(B_PIECES, b_movers[i].from += (B_ALONG_K ? DEPTH : DEPTH * size_n) * ELEMENT_BYTES(B_FORMAT));  \
    if (wanted) {                                                                                            \
        FOR_EACH(A_PIECES, a_pieces[i] = fetch(a_movers[i], A_ALIGNED, A_FORMAT));                           \
        FOR_EACH(B_PIECES, b_pieces[i] = fetch(b_movers[i], B_ALIGNED, B_FORMAT));                           \
    }

#define READ_STEP(step)                                                                                      \
    FOR_EACH(ITEM_M / WIDTH, spread(a_held[(step) % 2] + WIDTH * i, a_read[(step)*A_PITCH + i * LANES_M]));  \
    FOR_EACH(ITEM_N / WIDTH, spread(b_held[(step) % 2] + WIDTH * i, b_read[(step)*B_PITCH + i * LANES_N]))

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) GUEST_ATTRIBUTES void
matmul_gpu(FIRST_PARAMETERS global real* restrict out, global const uchar* restrict all_a,
           global const uchar* restrict all_b, ulong size_m, ulong size_k, ulong size_n, ulong a_batch,
           ulong b_batch LAST_PARAMETERS) {
    // Two sides, each with a slab of `a` and then one of `b`.
    local Piece slabs[2 * SIDE];
    local Piece* const b_slab = slabs + DEPTH * A_PITCH;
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
    // Neighbours form 2 x 2 squares, so that four of them read only two pieces of each factor.
    const int lane_m = item % 2 + item % 32 / 16 * 2, lane_n = item % 16 / 2;
    const int piece_m = item / 32 / PATCHES_N * (LANES_M * ITEM_M / WIDTH) + lane_m;
    const int piece_n = item / 32 % PATCHES_N * (LANES_N * ITEM_N / WIDTH) + lane_n;

    const int padding = -k & (DEPTH - 1);
    Mover a_movers[A_PIECES], b_movers[B_PIECES];
    Piece a_pieces[A_PIECES], b_pieces[B_PIECES];
#pragma unroll
    for (int i = 0; i < A_PIECES; i++) {
        a_movers[i] =
            mover(a, slabs, item + i * ITEMS, top, m, k, padding, TILE_M, A_ALONG_K, A_ALIGNED, A_FORMAT);
        a_pieces[i] = fetch_padded(a_movers[i], padding, A_ALONG_K, A_ALIGNED, A_FORMAT);
    }
#pragma unroll
    for (int i = 0; i < B_PIECES; i++) {
        b_movers[i] =
            mover(b, b_slab, item + i * ITEMS, left, n, k, padding, TILE_N, B_ALONG_K, B_ALIGNED, B_FORMAT);
        b_pieces[i] = fetch_padded(b_movers[i], padding, B_ALONG_K, B_ALIGNED, B_FORMAT);
    }

    real sums[ITEM_M][ITEM_N] = {{0}};
    real a_held[2][ITEM_M], b_held[2][ITEM_N];
    int side = 0;
    local const Piece* a_read = slabs + piece_m;
    local const Piece* b_read = b_slab + piece_n;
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
                b_read += 2 * side - SIDE;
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
        const long row = top + WIDTH * (piece_m + turn / WIDTH * LANES_M) + turn % WIDTH;
#pragma unroll
        for (int j = 0; j < ITEM_N; j += WIDTH) {
            const int column = left + WIDTH * piece_n + j * LANES_N;
            if (row < m)
                give(GUEST_NAMES, (product * size_m + row) * n + column, results(sums[0] + j), n - column,
                     n % WIDTH == 0);
        }
#pragma unroll
        for (int above = 0; above < ITEM_M - 1; above++)
            FOR_EACH(ITEM_N, sums[above][i] = sums[above + 1][i]);
    }
#else
#pragma unroll
    for (int i = 0; i < ITEM_M; i++) {
        const long row = top + WIDTH * (piece_m + i / WIDTH * LANES_M) + i % WIDTH;
#pragma unroll
        for (int j = 0; j < ITEM_N; j += WIDTH) {
            const int column = left + WIDTH * piece_n + j * LANES_N;
            if (row < m) store(out + row * n + column, results(sums[i] + j), n - column, n % WIDTH == 0);
        }
    }
#endif
}
