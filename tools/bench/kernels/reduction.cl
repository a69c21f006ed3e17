// A sum for each group: every item strides over the input, and a tree in local memory adds them up.
__kernel void reduction(__global float* sums, __global const float* x, __local float* part,
                        const unsigned int n) {
    const unsigned int tid = get_local_id(0);
    const unsigned int size = get_local_size(0);
    const unsigned int stride = size * 2 * get_num_groups(0);
    unsigned int i = get_group_id(0) * (size * 2) + tid;

    part[tid] = 0;
    while (i < n) {
        part[tid] += x[i] + x[i + size];
        i += stride;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (unsigned int s = size / 2; s > 0; s >>= 1) {
        if (tid < s) part[tid] += part[tid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tid == 0) sums[get_group_id(0)] = part[0];
}
