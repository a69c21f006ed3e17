// What drivers are most likely to get wrong. Each line that starts with RESULT is one case, and a work-item
// gives it one pair of edge values, or of arbitrary ones. DOUBLES and ATOMICS64 say what the device claims to
// have.
// LONG_LOOP is the number of rounds of a loop that a driver might cut short.
#define RESULT(bits) out[n++ * get_global_size(0) + id] = (bits)

constant float floats[8] = {-0.0f, 0x1p-149f, -0x1.8p-127f, 0x1.fffffep-1f, -2.5f, 0x1p127f, INFINITY, NAN};

kernel void self_test(global ulong* out, global ulong* total) {
    const uint id = get_global_id(0), place = get_local_id(0);
    const ulong p = (id + 1) * 0x9e3779b97f4a7c15, q = rotate(p, 23UL) * p;
    const float a = id < 64 ? floats[id / 8] : as_float((uint)p >> 5 ^ 0x3c000000 * (id & 1));
    const float b = id < 64 ? floats[id % 8] : as_float((uint)(q >> 38) ^ 0xbe000000);
    uint n = 0;

    RESULT(as_uint(a + b));
    RESULT(as_uint(a - a * b));
    RESULT(as_uint((a + b) - a));
    RESULT(as_uint(a * 0.0f + 0.0f));
    RESULT(as_uint(fma(a, b, -(a * b))));
    RESULT(as_uint(fma(b, b, a)));
    RESULT(as_uint(a / b));
    RESULT(as_uint(sqrt(a)));
    RESULT(as_uint(floor(a)));
    RESULT((a < b) + 2 * (a == b) + 4 * (a != a));
    RESULT(as_uint((float)(long)q));
    RESULT((int)(a * 1e9f));
#if DOUBLES
    const double x = a * 1.1, y = as_double(q >> 2);
    RESULT(as_ulong(x - x * y));
    RESULT(as_ulong(fma(x, y, -(x * y))));
    RESULT(as_ulong(sqrt(y) / x));
    RESULT(as_uint((float)x));
#endif
    RESULT(mul_hi(p, q) + clz(q >> id));
    RESULT((long)p / (int)q + p % (id & 3));
    RESULT(min(~(short)p, -(short)(q << id)));

    uint chain = id;
    for (uint i = 0; i < (id == 0 ? LONG_LOOP : 3); ++i) chain = chain * chain + i;
    RESULT(chain);

    local uint sums[256];
    sums[place] = q >> 20;
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = place >= step ? sums[place - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[place] += before;
    }
    RESULT(sums[place]);
    atomic_add((global uint*)total, p >> 32);
#if ATOMICS64
    atom_add(total + 1, q);
#endif
}
