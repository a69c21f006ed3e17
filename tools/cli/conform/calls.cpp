// The rules that concern whole calls: launch shapes, fusion, options and refusals.
#include "trial.hpp"

#include <fmt/core.h>

#include <cfenv>
#include <cmath>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace lazycl::cli {
namespace {

using Triple = std::array<std::size_t, 3>;

constexpr const char* calls_code = "opencl1.2:"
#include "calls.cl.inc"
    ;

struct Shape {
    Sizes global;
    Sizes local{};
    Sizes offset{};
    /// What the rules choose where `local` is left out.
    Sizes chosen = local;
};

Triple filled(const Sizes& sizes, std::size_t beyond) {
    Triple all{beyond, beyond, beyond};
    std::copy_n(sizes.values.begin(), sizes.dimensions, all.begin());
    return all;
}

std::vector<std::uint32_t> expected_queries(const Shape& shape, bool of_groups) {
    const Triple global = filled(shape.global, 1);
    const Triple local = filled(shape.chosen, 1);
    const Triple offset = filled(shape.offset, 0);
    std::vector<std::uint32_t> words;
    const auto add = [&](auto query) { words.push_back(query(0) + (query(1) << 12) + (query(2) << 24)); };
    for (std::size_t i = 0; i < global[0] * global[1] * global[2]; ++i) {
        const Triple id{i % global[0], i / global[0] % global[1], i / global[0] / global[1]};
        add([&](int d) { return id[d] + offset[d]; });
        if (of_groups) {
            add([&](int d) { return id[d] % local[d]; });
            add([&](int d) { return local[d]; });
            add([&](int d) { return id[d] / local[d]; });
            add([&](int d) { return global[d] / local[d]; });
        } else {
            add([&](int d) { return global[d]; });
            words.push_back(shape.global.dimensions);
        }
    }
    return words;
}

void check_shape(Trial& trial, const Shape& shape, bool of_groups) {
    const auto expected = expected_queries(shape, of_groups);
    const Launch launch{shape.global, shape.local, shape.offset,
                        of_groups ? "group_queries" : "global_queries"};
    const Triple global = filled(shape.global, 1);
    const Triple local = filled(shape.chosen, 1);
    const std::string what = fmt::format("{} over {}x{}x{}", launch.kernel, global[0], global[1], global[2]);
    const auto run = [&] {
        trial.expect_equal(what, expected, trial.lz.call(calls_code, launch, {out(expected.size())}));
    };
    if (of_groups && local[0] * local[1] * local[2] > trial.port->info().max_group_items)
        return trial.expect_refusal<Unsupported>(what, "", run);
    run();
}

void check_shapes(Trial& trial) {
    const Shape unobserved[] = {
        {4099}, {4099, {}, 5}, {{67, 13}, {}, {3, 100}}, {{5, 7, 3}, {}, {1, 2, 3}}, {0}};
    for (const Shape& shape : unobserved) check_shape(trial, shape, false);
    const std::size_t too_many = 2 * trial.port->info().max_group_items;
    const Shape observed[] = {
        {1000, {}, {}, 250},     {{26, 9}, {13, 3}, {7, 1}}, {{6, 50, 4}, {}, {1, 2, 3}, {6, 25, 1}},
        {{4, 6, 10}, {2, 3, 5}}, {too_many, too_many},
    };
    for (const Shape& shape : observed) check_shape(trial, shape, true);

    trial.expect_equal("reqd_work_group_size", std::vector<std::uint32_t>(12, 3),
                       trial.lz.call(calls_code, {.global = 12, .kernel = "required_size"}, {out(12)}));
    trial.expect_refusal<ArgumentError>("a local size that doesn't divide the global", "345", [&] {
        check_shape(trial, {{345, 2}, {13, 1}}, true);
    });
}

/// Fusing must neither make an fma of two calls nor let a vendor's NaN through between them.
void check_fused_elements(Trial& trial, const Runtime& lz) {
    constexpr std::size_t count = 70001;
    Noise noise;
    auto a = noise.reals<float>(count);
    auto b = noise.reals<float>(count);
    const auto c = noise.reals<float>(count);
    a[3] = INFINITY;
    b[3] = 0;
    std::vector<std::uint32_t> expected;
    for (std::size_t i = 0; i < count; ++i)
        expected.push_back(i == 3 ? 0x7fc00000 : std::bit_cast<std::uint32_t>(a[i] * b[i] + c[i]));

    Blob x =
        lz.call(calls_code, {.global = count, .kernel = "multiply"}, {out(count), lz.wrap(a), lz.wrap(b)});
    x = lz.call(calls_code, {.global = count, .kernel = "add"}, {out(count), x, lz.wrap(c)});
    x = lz.call(calls_code, {.global = count, .kernel = "bits"}, {out(count), x});
    trial.expect_equal("element-wise calls", expected, x);
}

/// Each step reads all of the one before, so a missing barrier shows.
void check_fused_steps(Trial& trial, const Runtime& lz) {
    constexpr std::size_t n = 50;
    Noise noise;
    const auto weights = noise.reals<float>(n * n);
    auto state = noise.reals<float>(n);
    const Blob matrix = lz.wrap(weights);
    Blob x = lz.wrap(state);
    for (int step = 0; step < 4; ++step) {
        x = lz.call(calls_code, {.global = n, .kernel = "weigh"}, {out(n), matrix, x, n});
        std::vector<float> next(n);
        for (std::size_t i = 0; i < n * n; ++i) next[i / n] += weights[i] * state[i % n];
        state = next;
    }
    trial.expect_equal("small calls in a row", state, x);
}

void check_fusion(Trial& trial) {
    const Runtime fusing(trial.port, {.fusion = Fusion::always});
    check_fused_elements(trial, fusing);
    check_fused_steps(trial, fusing);
}

/// While it lives, this thread rounds upward, and on x86 also flushes subnormals to zero.
class OddFlags {
public:
    OddFlags() {
        std::fegetenv(&saved_);
        std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
        _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
    }
    ~OddFlags() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

void check_environment(Trial& trial) {
    const char* const code = R"(opencl1.2:(global float* out, global const float* in) {
        out[0] = in[0] + 0x1p-30f;
        out[1] = 1.0f + 0x1p-30f;
        out[2] = 0.7f;
        out[3] = in[1] / 2;
        out[4] = sizeof(0.1);
        out[5] = (size_t)in % 128;
    })";
    const std::vector<float> expected{1, 1, 0x1.666666p-1F, 0x1p-149F, 4, 0};
    const Blob slice = trial.lz.wrap(std::vector<float>{0, 1, 0x1p-148F}).slice(1, 2);
    const OddFlags flags;
    trial.expect_equal(
        "the caller's flags, single-precision constants and a slice's alignment", expected,
        trial.lz.call(code, {.global = 1, .options = "-cl-single-precision-constant"}, {out(6), slice}));
}

void check_refusals(Trial& trial) {
    const Blob input = trial.lz.wrap(std::vector<int>(4));
    const auto call = [&](const std::string& body, Math math = Math::strict, const std::string& before = "") {
        return trial.lz.call("opencl1.2:" + before +
                                 "kernel void k(global int* out, global const int* in) {" + body + "}",
                             {.global = 4, .math = math}, {out(4), input});
    };
    trial.expect_refusal<CompileError>("recursion", "recurs", [&] {
        call("*out = f(3);", Math::strict, "int f(int n) { return n ? f(n - 1) : 0; }");
    });
    trial.expect_refusal<CompileError>("a write through a cast-away const", "const",
                                       [&] { call("*(global int*)in = 1;"); });
    trial.expect_refusal<CompileError>("OpenCL C 2.0", "2.0",
                                       [&] { call("*out = work_group_reduce_add(1);"); });
    trial.expect_refusal<ArgumentError>("a certain overrun", "'in'",
                                        [&] { call("out[get_global_id(0)] = in[get_global_id(0) + 1];"); });

    for (const char* body : {"out[1] = atomic_inc(out);", "atomic_xchg(out, 1);",
                             "atomic_add(out, 1); atomic_max(out, 1);", "*out = (size_t)in;"})
        trial.expect(!call(body).reproducible(), fmt::format("`{}` is marked as not reproducible", body));
    const Blob native = call("*out = 1;", Math::native);
    trial.expect(!concat({native, input}).reproducible(),
                 "what comes from a native call is marked as not reproducible");
    trial.expect(call("atomic_add(out, *in);").reproducible(), "a sum by atomics is marked as reproducible");
}

} // namespace

std::vector<Group> call_groups() {
    return {
        {"calls: launch shapes", check_shapes},
        {"calls: fusion", check_fusion},
        {"calls: environment", check_environment},
        {"calls: refusals and marks", check_refusals},
    };
}

} // namespace lazycl::cli
