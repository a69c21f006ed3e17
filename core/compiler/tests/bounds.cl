kernel void gather(global float* out, global const float* src, global const int* index) {
    int i = get_global_id(0);
    out[i] = src[index[i]];
}

kernel void scatter(global int* out, global const int* index) {
    out[index[get_global_id(0)]] = get_global_id(0) + 1;
}

kernel void count(global int* bins, global const int* index) { atomic_inc(&bins[index[get_global_id(0)]]); }

kernel void shift(global int* out, global const int* x, int n, int by) {
    int i = get_global_id(0);
    if (i < n) out[clamp(i, 0, n - 1)] = x[max(i + by, 0)];
}

kernel void look_up(global int* out, global const int* x) {
    int squares[4] = {0, 1, 4, 9};
    out[get_global_id(0)] = squares[x[get_global_id(0)]];
}

constant short primes[3] = {2, 3, 5};

/// Work-item (1, 1) goes out of bounds by `by` in the way that `which` picks.
kernel void ways(global int* out, constant int* given, local int* shared, global const float4* vectors,
                 int which, int by) {
    local int tile[8];
    int own[4] = {1, 2, 3, 4}, other[2] = {5, 6};
    int k = get_global_id(0) == 1 && get_global_id(1) == 1 ? by : 0, sum = 0;
    global int* maybe = k != 0 ? 0 : out;
    if (which == 0) sum = given[1 + k];
    if (which == 1) sum = primes[2 + k];
    if (which == 2) sum = tile[7 + k];
    if (which == 3) sum = shared[-k];
    if (which == 4) sum = (k != 0 ? other : own)[1 + k];
    if (which == 5) sum = length(vectors[1 + k]);
    if (which == 6) sum = maybe[4];
    if (which == 7) sum = vectors[(long)k << 60].x;
    if (which == 8) {
        int unused = given[1 + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (which == 9) tile[7 + k] = 1;
    if (which == 10) atomic_add(shared - k, 1);
    if (which == 11) own[3 + k] = 1;
    if (which == 12 && k != 0) vstore2((int2)(1, 2), 0, out + 4);
    out[2 * get_global_id(1) + get_global_id(0)] = sum;
}

kernel void tails(global uint4* out, global const uchar* text) {
    out[0] = vload4(0, (global const uint*)text);
    out[1] = (uint4)(((global const uint*)text)[-1], ((global const uint4*)text)->y, text[6], text[5]);
}

kernel void runaway(global int* out, uint n) {
    for (uint i = n; i >= 0; --i) out[i] = 1;
}

/// A work-item that finds no count of its own skips the barriers.
kernel void rounds(global int* out, global const int* counts, global const int* index) {
    local int tile[64];
    int me = get_local_id(0), turns = counts[index[me]];
    for (int turn = 0; turn < turns; ++turn) {
        tile[me] += turn;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[me] += tile[63 - me];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
