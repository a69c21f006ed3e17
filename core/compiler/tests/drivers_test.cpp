// Kernels that some driver gets wrong without its workaround. `lazycl conform` has more.
#include "support.hpp"

using namespace compiler_test;

// Each kernel is the core of a random one that some driver once got wrong.
BOOST_AUTO_TEST_CASE(narrow_integers_caches_and_receding_loops) {
    constexpr std::string_view code = R"(opencl1.2:
        typedef struct { uint a, b; } pair;
        kernel void mistakes(global int* out, global pair* pairs, global const pair* from, global const short* x) {
            int i = get_global_id(0);
            short3 v = vload3(i, x);
            vstore3(convert_int3(-v), 4 * i, out);
            vstore3(convert_int3(v * (short3)(-1) >> 3), 4 * i + 1, out);
            vstore3((int3)((short)-v.x, (short)(~v.y + 1) < 0, (short)abs_diff(v.z, (short)0)), 4 * i + 2, out);
            char3 c = convert_char3(v), none = 0;
            c = c / clamp(none, none, c.yzx) + (!convert_uchar3_sat(c) ? ~c : clamp(c, c, c.zxy));
            short rest = (short)popcount((short)(i >> 4)) % min((short)0, v.y);
            vstore3(convert_int3(v) % 1000 + convert_int3(c) / 7 + rest, 4 * i + 3, out);
            pairs[i] = from[i];
            pairs[i].a += v.x < 0 ? pairs[i].a : from[0].b;
        })";
    // Counters that move away from their bounds.
    constexpr std::string_view loops = R"(opencl1.2:
        kernel void recede(global int* out) {
            int i = get_global_id(0), down = i, up = i, n = 0;
            global int* row = out + 16 * i;
            do {
                --down;
                if (i < down) break;
                row[0] += 1;
            } while (++n < (i & 3));
            row[1] = down;
            uint size = i & 7;
            for (uint k = size - 1; k <= size; --k) row[2] += k * k + 1;
            for (n = 0; up >= i && n < i; ++n) up = up + 3;
            row[3] = up;
            int j = 7;
            do row[4] += j * j;
            while (--j < -i);
            for (j = INT_MIN + 8; j < 16 * i; j -= 259) row[5] += (uchar)j;
            for (j = -2000000000 + i; j < 2000000000 - i; j += 10000000) row[6] ^= j;
            j = 1 + i % 5;
            for (bool more = true; more; more = j < 0) row[7] += 4 * j-- + 1;
            for (j = 3 * i; j >= 0 && j < 16; j--) row[8] += j * j;
            global int* last = row + 15;
            for (global int* p = last - 1; !(p > last) && size-- > 0; p--) *p = size + 1;
        })";
    // Private memory that is kept across a barrier, and goes out of scope before other memory is used.
    constexpr std::string_view scopes = R"(opencl1.2:
        typedef struct { char c[4]; } word;
        int called(global const short* x, int i, word w) {
            const char kept[4] = {x[i], x[i + 1], i, 5};
            int whole = i, *p = &whole;
            barrier(CLK_LOCAL_MEM_FENCE);
            return kept[i & 3] + 256 * w.c[x[i + 1] & 3] + *p;
        }
        int after(global const short* x, int i) {
            long a = x[i + 1] * 7L, b = x[i + 2] * 9L, c = x[i + 3];
            for (int k = 0; k < (i & 3); ++k) a += b * c, b ^= a, c += a;
            barrier(CLK_GLOBAL_MEM_FENCE);
            return a * b + c;
        }
        kernel void scopes(global int* out, global const short* x) {
            int i = get_global_id(0);
            out[4 * i] = called(x, i, (word){{i, 2, 3, -i}});
            out[4 * i + 1] = after(x, i);
            do {
                char nested[4] = {x[i + 2], i, 7, x[i + 3]};
                barrier(CLK_GLOBAL_MEM_FENCE);
                out[4 * i + 2] = nested[i & 3];
            } while (0);
            out[4 * i + 3] = after(x, i + 1);
        })";
    check_forest([&](const Runtime& lz) {
        const Blob x = lz.generate<short>(48, [](std::size_t i) { return i % 2 == 0 ? -32768 : 777 * i; });
        const Blob from = lz.generate<std::uint32_t>(32, [](std::size_t i) { return i + 1; }).as(Type::bytes);
        const Outputs outputs = lz.call_all(code, {.global = 16}, {out(192), out(16), from, x});
        return std::vector{outputs["out"], outputs["pairs"], lz.call(loops, {.global = 16}, {out(256)}),
                           lz.call(scopes, {.global = 16, .local = 8}, {out(64), x})};
    });
}

// The first two loops leap over their bounds, and come round again for a million rounds. The last one's step
// is a constant once the loop around it is unrolled.
BOOST_AUTO_TEST_CASE(counters_wrap_and_go_on) {
    constexpr std::string_view code = R"(opencl1.2:(global uint* out, uint n, int m) {
        uint i = get_global_id(0), s = 0, t = 0, u = 0;
        for (uint j = n - 4095 * i - 50; j < n; j += 4095) s = 31 * s + j;
        for (int j = m - 4095 * i - 50; j < m; j += 4095) t = 31 * t + j;
        for (int up = 0; up < 2; up++)
            for (uint j = up ? n - i : i; j < n; j += 2 * up - 1) u = 31 * u + j;
        vstore3((uint3)(s, t, u), i, out);
    })";
    constexpr std::uint32_t items = 4, n = UINT32_MAX - 4000;
    constexpr std::int32_t m = INT32_MAX - 4000;
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < items; ++i) {
        std::uint32_t s = 0, t = 0, u = 0;
        for (std::uint32_t j = n - 4095 * i - 50; j < n; j += 4095) s = 31 * s + j;
        for (std::uint32_t j = m - 4095 * i - 50; static_cast<std::int32_t>(j) < m; j += 4095) t = 31 * t + j;
        for (std::uint32_t j = i; j < n; --j) u = 31 * u + j;
        for (std::uint32_t j = n - i; j < n; ++j) u = 31 * u + j;
        expected.insert(expected.end(), {s, t, u});
    }
    const Blob got = Runtime{}.call(code, {.global = items}, {out(expected.size()), n, m});
    BOOST_TEST(got.to_vector<std::uint32_t>() == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_counter_is_at_most_the_largest_int) {
    const Runtime lz;
    const Blob sum =
        lz.call(R"(opencl1.2:(global long* out, global const long* x, int n, int last) {
        long s = 0;
        for (int j = 0; j < n; j++) if (j <= last) s += x[j & 3];
        *out = s;
    })",
                {.global = 1}, {out(1), lz.wrap(std::vector<std::int64_t>{1, 10, 100, 1000}), 6, INT32_MAX});
    BOOST_TEST(sum.at<std::int64_t>(0) == 1122);
}

// Work-items leave the loop in different rounds, which hangs NVIDIA's own barrier. The counters recede
// through a flag and a function.
BOOST_AUTO_TEST_CASE(uneven_loops_and_hidden_comparisons) {
    constexpr std::string_view code = R"(opencl1.2:
        bool within(uint k, uint size) { return k <= size; }
        kernel void uneven(global int* out, int n) {
            local int box[8];
            int me = get_local_id(0), total = 0;
            for (int round = 0; round < me + n; round++) {
                total += 1;
                if (round >= n) continue;
                box[me] = 10 * me + round;
                barrier(CLK_LOCAL_MEM_FENCE);
                total += box[(me + 1) % 8];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            for (uint k = me - 1; within(k, me); --k) total = total * 3 + k;
            bool more = true;
            for (uint k = me; more; more = --k <= me) total = total * 5 + k;
            out[get_global_id(0)] = total;
        })";
    // Not as for a GPU too: PoCL gets even one barrier in a loop wrong.
    check_as_it_is([&](const Runtime& lz) {
        return std::vector{lz.call(code, {.global = 16, .local = 8}, {out(16), 2})};
    });
}

BOOST_AUTO_TEST_CASE(a_chosen_zero_keeps_its_sign) {
    check_forest([](const Runtime& lz) {
        return std::vector{lz.call(R"(opencl1.2:(global float8* out) {
            int i = get_global_id(0);
            bool c = i & 1;
            float stored = -0.0f;
            if (i > 2) stored = 1, out[i].s7 = 5;
            out[i].lo = (float4)(c ? 1 : -0.0f, i ? -1 : -0.0f, -(float)(i > 1), (i > 1 ? 2.0f : 0.0f) * -0.5f);
            out[i].s456 = (float3)(stored, copysign(step(2.0f, (float)i), -1.0f), trunc(c ? 1.5f : -0.5f));
        })",
                                   {.global = 4}, {out(4)})};
    });
}

// NVIDIA's compiler decides some comparisons as if a magnitude were never a NaN. These functions compare too.
BOOST_AUTO_TEST_CASE(a_magnitude_may_be_a_nan) {
    constexpr std::string_view code = R"(opencl1.2:
        #define BOTH(f) *out++ = f(fabs(*x++)), *out++ = f(-fabs(*x++))
        kernel void magnitudes(global float* out, global const float* x) {
            BOTH(acos), BOTH(acosh), BOTH(atan), BOTH(atanh), BOTH(cbrt), BOTH(cosh), BOTH(erf), BOTH(erfc);
            BOTH(exp), BOTH(exp2), BOTH(expm1), BOTH(log), BOTH(log1p), BOTH(round), BOTH(rsqrt);
            BOTH(sigmoid), BOTH(sin), BOTH(tanh), BOTH(convert_int_sat), BOTH(convert_ulong_sat_rte);
        })";
    check_as_it_is([&](const Runtime& lz) {
        const Blob x = lz.wrap(std::vector(40, std::numeric_limits<float>::quiet_NaN()));
        return std::vector{lz.call(code, {.global = 1}, {out(40), x})};
    });
}

// PoCL would make vectors of the loop, and read on past element 63.
BOOST_AUTO_TEST_CASE(an_index_wraps_at_a_few_bits) {
    check_as_it_is([](const Runtime& lz) {
        const Blob x = lz.generate<int>(256, [](std::size_t i) { return i; });
        return std::vector{lz.call(R"(opencl1.2:(global int* out, global const int* x) {
            out[get_local_id(0)] = x[3 * get_local_id(0) % 64];
            barrier(CLK_GLOBAL_MEM_FENCE);
            if (get_local_id(0) == 0)
                for (int i = 0; i < 64; ++i) out[64 + i] = x[3 * i & 63];
        })",
                                   {.global = 64, .local = 64}, {out(128), x})};
    });
}

// Intel's CPU runtime would give other numbers, or crash, when it made one vector of the eight lanes.
BOOST_AUTO_TEST_CASE(neighbouring_lanes_are_clamped) {
    check_as_it_is([](const Runtime& lz) {
        const Blob x =
            lz.generate<std::int64_t>(512, [](std::size_t i) { return 40 - static_cast<std::int64_t>(i); });
        return std::vector{lz.call(R"(opencl1.2:(global long* out, global const long* x) {
            int i = get_global_id(0);
            vstore8(clamp((long8)0, (long8)i, ~vload8(i, x)), i, out);
        })",
                                   {.global = 64}, {out(512), x})};
    });
}

// Intel's CPU runtime would add these in another order.
BOOST_AUTO_TEST_CASE(a_sum_keeps_its_order) {
    check_forest([](const Runtime& lz) {
        const Blob x =
            lz.generate<float>(4000, [](std::size_t i) { return 1.0F / static_cast<float>(i % 997 + 3); });
        return std::vector{lz.call(R"(opencl1.2:(global float* out, global const float* x, int n) {
            float s = 0;
            for (int i = 0; i < n; i++) s += x[get_global_id(0) * n + i];
            out[get_global_id(0)] = s;
        })",
                                   {.global = 4}, {out(4), x, 1000})};
    });
}

BOOST_AUTO_TEST_CASE(a_clamp_by_an_id_is_stored_at_that_id) {
    constexpr std::string_view code = R"(opencl1.2:(global ulong* out, global const ulong* x) {
        const int i = get_global_id(0) - 1;
        vstore4(clamp(vload4(1, x), vload4(0, x), i), i, out);
    })";
    check_as_it_is([&](const Runtime& lz) {
        const Blob x = lz.generate<std::uint64_t>(8, [](std::size_t i) { return i << i % 2 * 40; });
        return std::vector{
            lz.call(code, {.global = 72, .offset = 8, .bounds = Bounds::off}, {out(std::size_t{4} * 80), x})};
    });
}
