// The kernels of drivers.cpp. Each has the shape of one that a driver got wrong. A mistake often goes away in
// a larger kernel, so they stand alone.
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)

kernel void barriers_in_both_branches(global int* out, int a, int b) {
    int me = get_local_id(0);
    if (a) {
        BARRIER;
        if (me == 3) out[0] = 1;
    } else {
        for (int i = 0; i < b; i++) BARRIER;
        if (me == b) out[0] = 2;
    }
}

kernel void local_scalar_in_a_loop(global int* out) {
    local int count;
    int me = get_local_id(0);
    count = 0;
    BARRIER;
    for (int round = 0; round < 3; round++) {
        out[round * 4 + me] = count;
        BARRIER;
        if (me == 0) count += 1;
        BARRIER;
    }
}

kernel void interleaved_sum(global int* out) {
    local int part[256];
    int me = get_local_id(0);
    part[me] = me + 1;
    BARRIER;
    for (int stride = 1; stride < get_local_size(0); stride *= 2) {
        if (me % (2 * stride) == 0) part[me] += part[me + stride];
        BARRIER;
    }
    if (me == 0) out[0] = part[0];
}

// Each group leaves something behind for the next.
kernel void local_starts_at_zero(global int* out, local int* given) {
    local int count;
    int me = get_local_id(0);
    out[get_global_id(0)] = 1 + count + given[me];
    BARRIER;
    if (me == 0) count = 7;
    given[me] = 9;
    BARRIER;
    out[get_global_id(0)] += 100 * count + 10 * given[0];
}

kernel void early_returns(global int* out) {
    local int box[4];
    int me = get_local_id(0);
    if (get_group_id(0) == 1) return;
    box[me] = me + 1;
    BARRIER;
    if (me == 2) return;
    out[get_global_id(0)] = box[3 - me];
}

kernel void barrier_in_the_first_round(global int* out) {
    local int box[4];
    int me = get_local_id(0), total = 0;
    for (int round = 0; round <= me; round++) {
        if (round == 0) {
            box[me] = 10 * me;
            BARRIER;
            total += box[(me + 1) % 4];
        }
        total += 1;
    }
    out[me] = total;
}

kernel void barriers_in_the_first_rounds(global int* out, int n) {
    local int box[4];
    int me = get_local_id(0), total = 0;
    for (int round = 0; round < me + n; round++) {
        total += 1;
        if (round < n) {
            box[me] = 10 * me;
            BARRIER;
            total += box[(me + 1) % 4];
            BARRIER;
        }
    }
    out[me] = total;
}

kernel void barrier_in_no_round(global int* out, int n) {
    int me = get_local_id(0), total = 0;
    for (int round = 0; round < me; round++) {
        total += 1;
        if (n > 5) BARRIER;
    }
    out[me] = total;
}

bool is_at_most(uint a, uint b) { return a <= b; }
void count_down(uint* i) { --*i; }

// Only wrapping around ends these loops. Each runs n rounds.
kernel void receding_counters(global int* out, uint n) {
    for (uint i = n - 1; i <= n; --i) out[0]++;
    for (uint i = -n; i >= -n; ++i) out[1]++;
    for (int i = INT_MIN + (int)n - 1; i <= (int)n; --i) out[2]++;
    for (uint i = n - 1; is_at_most(i, n); --i) out[3]++;
    for (uint i = n - 1; i <= n; count_down(&i)) out[4]++;
    bool goes_on = true;
    for (uint i = n - 1; goes_on; goes_on = --i <= n) out[5]++;
}

// The distance from each counter to its bound says nothing of the rounds that are left.
kernel void distant_bounds(global int* out, uint nearly_largest, int largest, int three) {
    uint digits = 0;
    for (int up = 0; up < 2; up++)
        for (uint j = up ? nearly_largest - 2 : three; j < nearly_largest; j += 2 * up - 1)
            digits = 10 * digits + (j & 7);
    out[0] = digits;
    int j = three + 6;
    digits = 0;
    do digits = 10 * digits + j;
    while (--j < three);
    for (bool more = true; more; more = j < 0) digits = 10 * digits + j--;
    out[1] = digits;
    digits = 0;
    for (j = 0; j < three; j++)
        if (j <= largest) digits = 10 * digits + j + 1;
    out[2] = digits;
}

// Each counter starts so far beyond its bound that their difference overflows.
kernel void far_beyond_bounds(global int* out, int largest, int least, int nine) {
    int j = largest, sum = 0;
    for (;; j++) {
        sum += j % 4;
        if (j > -nine) break;
    }
    out[0] = sum;
    for (j = nine & 31; j < least;) j += 4;
    out[1] = j;
    for (j = nine & 31;; j++) {
        out[2 + (j & 1)] = j;
        if (j > least) break;
    }
    for (j = largest; j < -99;) j++;
    out[4] = j;
}

// A driver may split the first loop where its test changes its answer. The second is left in mid-round.
kernel void split_and_unrolled(global int* out, global const long* x) {
    const int i = get_global_id(0);
    uint sum = 0;
    for (uint j = x[i] + 1; j > 0; j--)
        if (j < 33) sum += x[j & 15];
    out[i] = sum;
    long k = x[i];
    sum = 0;
#pragma unroll 16
    for (;; k += 5) {
        sum += k / 16;
        if (k > 2) break;
    }
    out[4 + i] = 100 * sum + k;
}

// The rounds are no multiple of the counts by which these are unrolled.
kernel void unrolled_to_a_minimum(global int* out, uint n) {
    uint sum = 0;
#pragma unroll 3
    for (uint i = 0; i < min(n, 20u); i++) sum = 10 * sum + i + 1;
    out[0] = sum;
    sum = 0;
#pragma unroll 5
    for (uint i = 0; i < min(n + 3, 20u); i++) sum = 10 * sum + i + 1;
    out[1] = sum;
}

// Work-items take the branch in different rounds, so each must have its own `turns`.
kernel void exit_in_a_branch(global int* out, uint n) {
    uint bits = 0x11111111u << get_global_id(0), turns = 0, rounds = 0;
    for (;;) {
        bits = bits >> 1 | bits << 31;
        if (bits & 1)
            if (++turns > n) break;
        rounds = 2 * rounds + 1;
    }
    out[get_global_id(0)] = rounds;
}

// The counter's last value but one is used after the loop, which work-items leave in different rounds.
kernel void tests_come_last(global int* out, int n) {
    int sum = 0, i = get_global_id(0);
    do sum = 10 * sum + i;
    while (++i != n);
    out[get_global_id(0)] = sum;
}

kernel void widened_comparisons(global int* out, int minus_five) {
    const long wide = minus_five;
    vstore4((int4)(wide<0, wide <= -3, wide> - 3, wide >= 5), 0, out);
    vstore2(convert_int2((long2)(min(wide, 2L), max(wide, -1L))), 2, out);
    out[6] = wide % 2;
}

// The bits of 1.0 and -1.0, and of zeros.
kernel void ones_or_zeros(global int* out, int no) {
    out[0] = no ? 0xbf800000 : 0;
    out[1] = no ? 0x3f800000 : 0x80000000;
    out[2] = (no ? 0xbff0000000000000 : 0) >> 32;
    out[3] = fma(no + 2.0f, no + 2.0f, -1.0f);
}

kernel void signs_of_negations(global int* out, int least) {
    out[0] = -least >> 31;
    out[1] = (short)-(short)(least >> 16) >> 15;
    out[2] = -((long)least << 32) >> 63;
    out[3] = convert_half_rtz(~(least < 5));
}

// The magnitude of the least number is negative.
kernel void least_magnitudes(global int* out, int a, int b, int c, int d, int seven) {
    out[0] = (int)abs(a) % seven;
    out[1] = max(b, -b) % seven;
    out[2] = ((c ^ c >> 31) - (c >> 31)) % seven;
    out[3] = add_sat((long)seven, (long)abs((long)d << 32)) >> 32;
}

kernel void bytes_of_a_constant(global int* out) {
    uchar4 bytes = as_uchar4(0x04030201u);
    vstore4(convert_int4(bytes), 0, out);
    out[4] = as_int((uchar4)(1, 0, 2, 0));
    out[5] = as_ushort4(0x0008000700060005ul).z;
}

#define IF_3(x)                                                                                              \
    if (yes) {                                                                                               \
        if (yes) {                                                                                           \
            if (yes) {                                                                                       \
                x                                                                                            \
            }                                                                                                \
        }                                                                                                    \
    }
#define IF_30(x) IF_3(IF_3(IF_3(IF_3(IF_3(IF_3(IF_3(IF_3(IF_3(IF_3(x))))))))))
#define IF_300(x) IF_30(IF_30(IF_30(IF_30(IF_30(IF_30(IF_30(IF_30(IF_30(IF_30(x))))))))))

// Clang allows 256.
kernel void nested_blocks(global int* out, int yes) { IF_300(out[0] = 1;) }

kernel void row_sums(global float* out, global const float* x, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[row * n + i];
    out[row] = sum;
}

kernel void truncated_to_zero(global int* out, float minus_half) {
    out[0] = as_int((float)(int)minus_half);
    out[1] = as_int((float)(uint)minus_half);
    // Only the driver sees that this is a constant.
    out[2] = as_int(rint(INFINITY < minus_half ? minus_half : INFINITY));
}

kernel void unordered_floats(global int* out, float minus_zero, int nan_bits) {
    const float nan = as_float(nan_bits);
    out[0] = as_int(minus_zero < 0 ? minus_zero : 0);
    out[1] = as_int(nan > 0 ? 0 : nan);
    out[2] = as_int(nan < 1 ? 1 : nan);
    out[3] = fabs(nan) >= 0;
    out[4] = fabs(nan) > -2.5f;
    out[5] = as_int(sign(fabs(nan)));
    out[6] = -fabs(nan) < 2.5f;
}

kernel void clamped_and_resized(global int* out, float a, double b, float c, float d) {
    out[0] = signbit(a < 0 ? 0.0 : (double)a);
    out[1] = as_int(b > 0 ? 0.0f : (float)b);
    out[2] = as_long(sign((double)c)) >> 32;
    out[3] = signbit(-c > 0 ? 0.0 : (double)c * 1.0);
    ((global double*)out)[2] = d;
    if (d < 0) ((global double*)out)[2] = 0;
}

kernel void zero_over_zero(global int* out, int zero, double x) { out[0] = isnan(0.0 / zero * x); }

// Converting these is undefined in C, so a driver that folds it may drop the code around it.
#define CONVERT_CONSTANTS(type)                                                                              \
    for (int i = 0; i < 9; i++) out[i] = 123;                                                                \
    out[0] = convert_int_rtp((type)NAN);                                                                     \
    out[1] = (int)(type)NAN;                                                                                 \
    out[2] = convert_uchar_sat_rte((type)NAN);                                                               \
    out[3] = convert_long_rtn((type)NAN) != 0;                                                               \
    out[4] = convert_uint2_rtz((type##2)(1, NAN)).y;                                                         \
    vstore3(convert_uint3_sat_rte((type##3)(0x1.000002p63f)), 0, (global uint*)out + 5);                     \
    out[8] = 7

kernel void float_constants(global int* out) { CONVERT_CONSTANTS(float); }
kernel void double_constants(global int* out) { CONVERT_CONSTANTS(double); }
