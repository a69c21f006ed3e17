// Reductions and scans for random kernels, one to a paragraph. Each item has just stored ARRAY[me]. ABOVE and
// BELOW are the nearest powers of two to SIZE.

barrier(CLK_LOCAL_MEM_FENCE);
for (int d = ABOVE / 2; d > 0; d >>= 1) {
    if (me < d && me + d < SIZE) ARRAY[me] = COMBINE(ARRAY[me], ARRAY[me + d]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

for (int left = SIZE; left > 1; left = (left + 1) / 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < left / 2) ARRAY[me] = COMBINE(ARRAY[me], ARRAY[me + (left + 1) / 2]);
}
barrier(CLK_LOCAL_MEM_FENCE);

barrier(CLK_LOCAL_MEM_FENCE);
for (int d = 1; d < SIZE; d *= 2) {
    if (me % (2 * d) == 0 && me + d < SIZE) ARRAY[me] = COMBINE(ARRAY[me], ARRAY[me + d]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

barrier(CLK_LOCAL_MEM_FENCE);
for (uint d = 1; d < SIZE; d <<= 1) {
    uint at = 2 * d * me;
    if (at + d < SIZE) ARRAY[at] = COMBINE(ARRAY[at], ARRAY[at + d]);
    barrier(CLK_LOCAL_MEM_FENCE);
}

barrier(CLK_LOCAL_MEM_FENCE);
if (me == 0)
    for (int i = 1; i < SIZE; ++i) ARRAY[0] = COMBINE(ARRAY[0], ARRAY[i]);
barrier(CLK_LOCAL_MEM_FENCE);

// The items take turns.
for (int turn = 1; turn < SIZE; ++turn) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (turn == me) ARRAY[me] = COMBINE(ARRAY[me - 1], ARRAY[me]);
}
barrier(CLK_LOCAL_MEM_FENCE);

// Hillis and Steele
barrier(CLK_LOCAL_MEM_FENCE);
for (int d = 1; d < SIZE; d <<= 1) {
    TYPE mine = ARRAY[me];
    if (me >= d) mine = COMBINE(ARRAY[me - d], mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    ARRAY[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Blelloch
{
    int gap = 1;
    for (int d = BELOW >> 1; d > 0; d >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int a = gap * (2 * me + 1) - 1, b = a + gap;
        if (me < d) ARRAY[b] = COMBINE(ARRAY[a], ARRAY[b]);
        gap *= 2;
    }
    if (me == 0) ARRAY[BELOW - 1] = 0;
    for (int d = 1; d < BELOW; d *= 2) {
        gap >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < d) {
            int a = gap * (2 * me + 1) - 1, b = a + gap;
            TYPE left = ARRAY[a];
            ARRAY[a] = ARRAY[b];
            ARRAY[b] = COMBINE(ARRAY[b], left);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
