constant int tens[3] = {10, 20, 30};

/// Each work-item reads every address space at its own index.
kernel void look(global int* out, global const int* index, global const int* far, constant int* given) {
    local int shared[3];
    int own[3] = {1000, 2000, 3000};
    int me = get_local_id(0), at = index[me];
    if (me < 3) shared[me] = 10000 * (me + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = far[at] + tens[at] + given[at] + own[at] + shared[at];
}

/// The last work-item writes at `at`, in the place that `where` picks.
kernel void touch(global int* out, int where, int at) {
    local int shared[4];
    int own[4] = {0};
    int me = get_local_id(0), i = me == 3 ? at : me;
    if (where == 0) out[i] = 1;
    if (where == 1) atomic_add(&out[i], 1);
    if (where == 2) shared[i] = 1;
    if (where == 3) own[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[me], shared[me] + own[me]);
}
