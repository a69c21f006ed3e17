// The calls that random forests are made of. Each takes the same arguments.
#define STEP(name)                                                                                           \
    kernel void name(global float* p, global float* q, global const float* a, global const float* b, float k)
#define I get_global_id(0)
#define N get_global_size(0)

STEP(scale) { p[I] = a[I] * k + b[I]; }
STEP(divide) {
    p[I] = a[I] / b[I];
    q[I] = a[I] - a[I];
}
STEP(squash) { p[I] = tanh(a[I]) * k; }
STEP(move) { p[I] = a[I] < k ? b[I] : a[I]; }
STEP(bits) {
    p[I] = as_uint(a[I]) >> 16;
    q[I] = copysign(k, b[I]);
}
STEP(guarded) {
    if (a[I] > k) p[I] = b[I];
}
STEP(leaves_early) {
    if (I % 3 == 0) return;
    q[I] = -a[I];
    p[I] += k;
}
STEP(accumulate) {
    p[I] += a[I];
    q[I] *= k;
}
STEP(reads_an_output) { p[I] = a[I] - q[I]; }
STEP(does_nothing) {}
STEP(rewrites) {
    p[I] = k;
    p[I] += q[I];
    q[I] = a[I];
}
STEP(one_byte) { ((global uchar*)p)[4 * I + 3] = as_uint(q[N - 1 - I]) >> 24; }
STEP(stencil) { p[I] = a[(I + N - 1) % N] + a[I] * k + b[(I + 1) % N]; }
STEP(shifted) {
    if (I + 1 < N) p[I + 1] = a[I];
    q[N - 1 - I] = b[I];
}
STEP(window) {
    float sum = 0;
    for (size_t j = I; j < min(I + 4, N); j++) sum += a[j] * b[j];
    p[I] = sum;
}
STEP(in_groups) {
    local float tile[256];
    tile[get_local_id(0)] = a[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    p[I] = tile[get_local_size(0) - 1 - get_local_id(0)] + get_group_id(0);
}
