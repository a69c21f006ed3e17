// Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Each work-item turns one counter into 16 bytes.

uint4 philox(ulong seed, ulong counter) {
    uint c0 = (uint)counter, c1 = (uint)(counter >> 32), c2 = 0, c3 = 0;
    uint key0 = (uint)seed, key1 = (uint)(seed >> 32);
#pragma unroll
    for (int i = 0; i < 10; i++) {
        ulong p0 = 0xD2511F53UL * c0, p2 = 0xCD9E8D57UL * c2;
        c0 = (uint)(p2 >> 32) ^ c1 ^ key0;
        c1 = (uint)p2;
        c2 = (uint)(p0 >> 32) ^ c3 ^ key1;
        c3 = (uint)p0;
        key0 += 0x9E3779B9u;
        key1 += 0xBB67AE85u;
    }
    return (uint4)(c0, c1, c2, c3);
}

// STORE writes this work-item's block at once, or as much of it as `count` leaves.
#if BITS == 64
#define block double2
#define TWO_PI 0x1.921fb54442d18p2
#define STORE(type, lanes)                                                                                   \
    size_t i = 2 * get_global_id(0);                                                                         \
    if (i + 1 < count)                                                                                       \
        ((global type*)out)[get_global_id(0)] = lanes;                                                       \
    else                                                                                                     \
        out[i] = lanes.x

block uniform_block(uint4 words) { return convert_double2(as_ulong2(words) >> 11) * 0x1p-53; }
#else
#define block float4
#define TWO_PI 0x1.921fb6p2f
#define STORE(type, lanes)                                                                                   \
    size_t i = 4 * get_global_id(0);                                                                         \
    if (i + 3 < count) {                                                                                     \
        ((global type*)out)[get_global_id(0)] = lanes;                                                       \
        return;                                                                                              \
    }                                                                                                        \
    out[i] = lanes.x;                                                                                        \
    if (i + 1 < count) out[i + 1] = lanes.y;                                                                 \
    if (i + 2 < count) out[i + 2] = lanes.z

block uniform_block(uint4 words) { return convert_float4(words >> 8) * 0x1p-24f; }

kernel void random_words(global uint* out, ulong seed, ulong count) {
    uint4 words = philox(seed, get_global_id(0));
    STORE(uint4, words);
}
#endif

kernel void random_uniform(global real* out, ulong seed, ulong count) {
    block values = uniform_block(philox(seed, get_global_id(0)));
    STORE(block, values);
}

// Box and Muller's transform. 1 - u is exact, and never zero.
JOIN(real, 2) normal_pair(JOIN(real, 2) u) {
    real radius = sqrt(-2 * log(1 - u.x));
    real angle = TWO_PI * u.y;
    return (JOIN(real, 2))(radius * cos(angle), radius * sin(angle));
}

kernel void random_normal(global real* out, ulong seed, ulong count) {
    block values = uniform_block(philox(seed, get_global_id(0)));
    values.xy = normal_pair(values.xy);
#if BITS == 32
    values.zw = normal_pair(values.zw);
#endif
    STORE(block, values);
}
