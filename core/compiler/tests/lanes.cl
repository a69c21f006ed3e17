// Kernels that a CPU runs in lanes. Each takes the same arguments: `x` and `k` have exactly `n` elements, and
// `k` is in 0..99.
#define ARGUMENTS global float *out, global const float *x, global const int *k, int n

float churn(float y, int rounds) {
    for (int j = 0; j < rounds; j++) y = y * 0.75f + 0.5f;
    return y;
}

// The lanes that are left out would reach before a buffer, or far beyond it.
kernel void guards(ARGUMENTS) {
    const uint i = get_global_id(0);
    float y = churn(x[i], n & 7);
    if (i > 0) y += x[i - 1];
    if (i + 3 < n) y += x[i + 3];
    if (k[i] < 50) y += x[k[i] < 50 ? k[i] : INT_MAX];
    y += x[clamp((int)i - 5, 0, n - 9)] + x[(i + 7) % n] + x[i / (n / 4)] + x[n - 1 - i];
    if (k[i] % 3 != 0) out[i] = y;
}

kernel void uneven_loops(ARGUMENTS) {
    const int i = get_global_id(0);
    float y = x[i];
    int found = -1, rounds = 0;
    for (int a = 0; a < k[i] % 7; a++) {
        if (a == k[i] % 5) continue;
        int b = a;
        while (true) {
            y = churn(y, n & 3) * 0.4f + x[b];
            if (y > 1.2f) {
                if (k[i] & 8) {
                    found = b;
                    break;
                }
                y -= 0.7f;
                if (rounds > 30) break;
            } else if (++b > 9) {
                break;
            }
            rounds++;
        }
        if (found == 3) return;
        y += b;
    }
    out[i] = y + 100 * found + rounds / (k[i] % 4) + rounds % (k[i] % 3 - 1);
}

// Each lane has its own array, and the rare paths of `sin` run for some lanes only.
kernel void arrays_and_math(ARGUMENTS) {
    const int i = get_global_id(0);
    union {
        float reals[6];
        uchar bytes[24];
    } own;
    for (int j = 0; j < 6; j++) own.reals[j] = churn(x[i], j + (n & 1));
    if (k[i] > 30) own.bytes[4 * (k[i] % 6)] ^= k[i];
    out[i] =
        own.reals[k[i] % 6] + own.reals[n % 6] + sin(k[i] > 90 ? x[i] * 1e30f : x[i]) + (int)(x[i] * 4e9f);
}

kernel void interleaved(ARGUMENTS) {
    const int i = get_global_id(0);
    if (i >= n / 4) return;
    const float4 near = ((global const float4*)x)[i], far = ((global const float4*)x)[k[i] % (n / 4)];
    const float2 pair = ((global const float2*)x)[2 * i + 1];
    const uchar4 bytes = ((global const uchar4*)k)[i];
    const float y = churn(near.x + far.y + pair.x + bytes.x + bytes.y, n & 15);
    if (i < 32 || k[i] > 9) ((global float4*)out)[i] = (near + far).wzyx * y + pair.y + bytes.z + bytes.w;
}

// In groups of 29. The lanes of a vector take turns at an atomic.
kernel void groups(ARGUMENTS) {
    local float tile[29];
    local int counts[4];
    const int i = get_global_id(0), l = get_local_id(0);
    float kept[3];
    for (int j = 0; j < 3; j++) kept[j] = churn(x[i], n % 9 + j);
    tile[l] = kept[n % 3];
    atomic_add(&counts[k[i] & 3], k[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 16; s > 0; s >>= 1) {
        if (l < s && l + s < 29) tile[l] += tile[l + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = tile[l > 0 ? l - 1 : 28] + kept[k[i] % 3] + counts[l & 3];
}

// Full vectors get a loop of their own, whose scalar loads step, also where their indices wrap on the way.
kernel void counted_loops(ARGUMENTS) {
    int i = get_global_id(0);
    global const float* either = k[i] < 50 ? x : (global const float*)k;
    float sum = 0, other = 0;
    for (uint j = 0; j < n / 8; j++) sum += x[i] * x[2 * (j + 0x7ffffffdU) + 6] + x[n - 1 - (int)j];
    for (uint j = 0; j < n / 8; j++) other = fma(other, x[j], either[j]);
    out[i] = sum + other;
}
