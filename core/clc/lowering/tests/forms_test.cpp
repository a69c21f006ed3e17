// Each form of entry against `reference`, as it is written for the suite's device and as it is for a GPU.
#include "tests/posing_port.hpp"

#include <lazycl/lazycl.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>

namespace {

using namespace lazycl;
using Forest = std::function<std::vector<Blob>(const Runtime&)>;

std::vector<std::string> digests(const Runtime& lz, const Forest& forest) {
    const std::vector<Blob> blobs = forest(lz);
    lz.eval(blobs);
    std::vector<std::string> result;
    result.reserve(blobs.size());
    for (const Blob& blob : blobs) result.push_back(blob.digest());
    return result;
}

/// `launches`, if not 0, is how many a device that fuses may take.
void check_forest(const Forest& forest, std::uint64_t launches = 0) {
    const auto expected = digests(Runtime{{.backend = "reference"}}, forest);
    const Options options{.fusion = launches != 0 ? Fusion::always : Fusion::never};
    for (const Runtime& lz : {Runtime{options}, Runtime{std::make_shared<PosingPort>(), options}}) {
        const std::uint64_t before = lz.stats().launches;
        BOOST_TEST(digests(lz, forest) == expected, boost::test_tools::per_element());
        if (launches != 0 && !lz.device().strict) BOOST_TEST(lz.stats().launches - before <= launches);
    }
}

/// Floats of every kind; a quarter are NaNs with payloads.
Blob awkward_floats(const Runtime& lz, std::size_t count) {
    const auto bits = [](std::size_t i) { return i * 2654435761U | (i % 4 == 1 ? 0x7f800000 : 0); };
    return lz.generate<std::uint32_t>(count, bits).as<float>();
}

constexpr std::string_view forms_code = R"(opencl1.2:
kernel void where(global uint* out, int stride) {
    size_t at = 0, code = get_work_dim();
    for (int d = 3; d >= 0; --d) {
        at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        code = code * 1009 + get_global_id(d);
    }
    atomic_add(out + at * stride, code);
}
kernel void mixed(global float* out, global uchar* flags, global const float* x, global const short* unused) {
    int i = get_global_id(0);
    out[i] = i % 3 ? x[i] : x[i] * 2 + out[i];
    flags[i] = get_global_size(0) - i;
}
kernel void guarded(global float* out, global const float* x, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] -= x[i];
}
kernel void to_bits(global long* out, global const uint* x) {
    out[get_global_id(0)] = -(long)x[get_global_id(0)];
}
float sum(global const float* p, int count) {
    float s = p[0];
    for (int k = 1; k < count; ++k) s += p[k];
    return s;
}
kernel void row_sums(global float* out, global const float* x, int count) {
    out[get_global_id(0)] = sum(x + get_global_id(0) * count, count);
}
kernel void product(global float* out, global const float* w, global const float* x, int n) {
    int row = get_global_id(0);
    for (int k = 0; k < n; ++k) out[row] += w[row * n + k] * x[k];
}
kernel void transpose(global float* out, global const float* x) {
    size_t i = get_global_id(0) - 5, j = get_global_id(1);
    out[i * get_global_size(1) + j] = x[j * get_global_size(0) + i];
}
kernel void inner(global int* out) {
    local int seen;
    atomic_add(&seen, 1);
    barrier(0);
    out[get_global_id(0) - 7] += seen;
}
kernel void outer(global int* out, local char* bytes) {
    if (get_group_id(0) == 2) return;
    out[get_global_id(0) - 7] = bytes[get_local_id(0)] + bytes[10];
    barrier(0);
    bytes[get_local_id(0)] = 99;
    if (get_local_id(0) == 0) bytes[10] = 5;
    inner(out);
}
)";

Blob run_kernel(const Runtime& lz, const std::string& kernel, Launch launch, Arguments arguments) {
    launch.kernel = kernel;
    return lz.call(forms_code, launch, arguments);
}

} // namespace

BOOST_AUTO_TEST_CASE(queries_describe_the_users_launch) {
    check_forest([](const Runtime& lz) {
        const Launch launches[] = {{.global = 37, .offset = 5},
                                   {.global = {1, 70001}},
                                   {.global = {33, 3, 2}, .offset = {1, 2, 3}},
                                   {.global = 37, .offset = std::size_t{1} << 40}};
        std::vector<Blob> blobs;
        for (const Launch& launch : launches)
            blobs.push_back(run_kernel(lz, "where", launch, {out(70001), 1}));
        return blobs;
    });
}

BOOST_AUTO_TEST_CASE(wide_loads_stop_at_the_last_element) {
    check_forest([](const Runtime& lz) {
        std::vector<Blob> blobs;
        for (const std::size_t n : {1, 4, 1023}) {
            const Blob x = awkward_floats(lz, n);
            const auto outputs =
                lz.call_all(forms_code, {.global = n, .kernel = "mixed"},
                            {awkward_floats(lz, n + 3), out(n + 3), x, lz.wrap(std::vector<short>{})});
            blobs.insert(blobs.end(), {outputs["out"], outputs["flags"]});
        }
        return blobs;
    });
}

BOOST_AUTO_TEST_CASE(fused_elements_keep_their_bits) {
    constexpr std::size_t n = 100003;
    check_forest(
        [&](const Runtime& lz) {
            const Blob x = awkward_floats(lz, n);
            const Blob negated = run_kernel(lz, "guarded", {.global = n}, {out(n), x, n - 2});
            const Blob lessened = run_kernel(lz, "guarded", {.global = n}, {x, negated, n / 2});
            return std::vector{
                negated, run_kernel(lz, "to_bits", {.global = n}, {out(n), lessened.as<std::uint32_t>()})};
        },
        1);
}

BOOST_AUTO_TEST_CASE(small_calls_share_a_group) {
    check_forest(
        [](const Runtime& lz) {
            const Blob weights = lz.generate<float>(35 * 35, [](std::size_t i) { return 0.01F * (i % 17); });
            Blob state = lz.generate<float>(35, [](std::size_t i) { return i; });
            for (int cycle = 0; cycle < 3; ++cycle) {
                state = run_kernel(lz, "product", {.global = 35}, {state, weights, state, 35});
                state = run_kernel(lz, "transpose", {.global = {7, 5}, .offset = {5, 0}}, {out(35), state});
            }
            return std::vector{run_kernel(lz, "row_sums", {.global = 7}, {out(9), state, 5})};
        },
        2);
}

BOOST_AUTO_TEST_CASE(an_accumulator_keeps_a_loaded_nan_until_it_adds) {
    check_forest([](const Runtime& lz) {
        const Blob x = awkward_floats(lz, 64);
        return std::vector{run_kernel(lz, "row_sums", {.global = 16}, {out(16), x, 1}),
                           run_kernel(lz, "row_sums", {.global = 16}, {out(16), x, 3})};
    });
}

BOOST_AUTO_TEST_CASE(local_memory_starts_as_zeros_in_every_group) {
    check_forest([](const Runtime& lz) {
        return std::vector{
            run_kernel(lz, "outer", {.global = 400, .local = 4, .offset = 7}, {out(400), bytes(11)})};
    });
}

// Each kernel is the core of a random one that some driver once got wrong.
BOOST_AUTO_TEST_CASE(drivers_mistakes_are_avoided) {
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

BOOST_AUTO_TEST_CASE(awkward_source_survives_the_drivers_compiler) {
    std::string chain = "i";
    for (int level = 0; level < 300; ++level) chain.insert(0, level % 2 == 0 ? "(3 - " : "(i * ").append(")");
    const std::string code = R"(opencl1.2:
        typedef struct node { constant struct node* next; float weight; } node;
        constant node tails[2] = {{0, NAN}, {0, -0.0f}};
        constant node heads[2] = {{&tails[1], 1}, {&tails[0], 2}};
        constant char* constant word = "a\"b";
        int (*row_of(int (*rows)[2], int i))[2] { return rows + i % 2; }
        int lz_item(int __x, int x_, int x) { return __x - x_ * x; }
        kernel void item(global int* buffer0, uint3 range0) {
            int i = get_global_id(0), t1 = i, rows[2][2] = {{1, 2}, {3}}, _Alignas_ = 0;
            global int* out = buffer0 + 6 * i;
            *out++ = as_int(heads[i & 1].next->weight);
            *out++ = word[i & 3] + (*row_of(rows, i))[1];
            *out++ = lz_item(t1++, t1, range0.z) + _Alignas_;
            *out++ = (range0 + 1)[i] + (struct { char c; long l; }){.l = i}.l;
            *out++ = printf("", t1++) + t1;
            *out = )" + chain +
                             ";}";
    check_forest([&](const Runtime& lz) {
        return std::vector{lz.call(code, {.global = 4}, {out(24), vec(1, 2, 3)})};
    });
}
