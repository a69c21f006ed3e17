// Each form of entry against `reference`, as it is written for the suite's device and as it is for a GPU.
#include "support.hpp"

#include <atomic>

namespace {

using namespace compiler_test;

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
                                   {.global = {1, 1, 140001}},
                                   {.global = {1, 530001}},
                                   {.global = {33, 3, 2}, .offset = {1, 2, 3}},
                                   {.global = 37, .offset = std::size_t{1} << 40}};
        std::vector<Blob> blobs;
        for (const Launch& launch : launches)
            blobs.push_back(run_kernel(lz, "where", launch, {out(530001), 1}));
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

// Work-items from 12 on run no round, and have no element.
BOOST_AUTO_TEST_CASE(an_accumulator_in_memory_is_touched_only_if_its_loop_runs) {
    check_forest([](const Runtime& lz) {
        return std::vector{lz.call(R"(opencl1.2:(global float2* out, global const float* x) {
            int i = get_global_id(0), rounds = 0;
            for (int k = i; k < 12; ++k) {
                out[i].x += k;
                if (k == 9) break;
                if (k & 1) out[i].y = out[i].y * x[k] + out[i].x;
            }
            if (i < 12) do out[i].y = i & 1 ? x[i] : -out[i].y; while (++rounds < 3);
        })",
                                   {.global = 4096}, {awkward_floats(lz, 24), awkward_floats(lz, 12)})};
    });
}

BOOST_AUTO_TEST_CASE(local_memory_starts_as_zeros_in_every_group) {
    check_forest([](const Runtime& lz) {
        return std::vector{
            run_kernel(lz, "outer", {.global = 400, .local = 4, .offset = 7}, {out(400), bytes(11)})};
    });
}

// Each work-item has another number of rounds, and the last round reads a buffer's first or last element.
BOOST_AUTO_TEST_CASE(a_sparse_launch_loads_ahead_and_stays_inside) {
    const auto make = [](const Runtime& lz) {
        constexpr std::size_t count = 140;
        const Blob x = lz.generate<float>(count, [](std::size_t i) { return 1.F / (i % 13 + 1) - 0.3F; });
        return std::vector{lz.call(R"(opencl1.2:(global float4* out, global const float* x, int n) {
            local float weights[140];
            int l = get_local_id(0), down = l;
            weights[l] = x[n - 1 - l];
            barrier(CLK_LOCAL_MEM_FENCE);
            float a = 0, b = 1, before = 2;
            for (int k = l; k < n; k++) a = fma(weights[k], x[k], a);
            for (; down >= 0; down -= 3) {
                float next = b * x[down] + before;
                before = b;
                b = next - x[l - down];
            }
            uint hash = 0;
            for (global const float* p = x + l; p != x + n; p++) hash = hash * 31 + as_uint(*p);
            out[l] = (float4)(a, b, down, hash);
        })",
                                   {.global = count, .local = count, .bounds = Bounds::off},
                                   {out(count), x, count})};
    };
    const auto port = std::make_shared<PosingPort>();
    port->claimed.vendor = "NVIDIA";
    port->claimed.driver = "580";
    port->claimed.compute_units = 16;
    port->claimed.strict = false;
    std::atomic<int> loops = 0;
    const auto count = [&](const TraceEvent& event) {
        loops += event.name.starts_with("load_ahead") ? 1 : 0;
    };
    BOOST_TEST(digests(Runtime{port, {.trace = count}}, make) ==
                   digests(Runtime{{.backend = "reference"}}, make),
               boost::test_tools::per_element());
    BOOST_TEST(loops == 3);
}
