#include "tests/support.hpp"

#include <cfenv>
#include <limits>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(launches)

BOOST_AUTO_TEST_CASE(every_work_item_runs_once) {
    constexpr std::string_view code = R"(opencl1.2:(global int* runs) {
        atomic_inc(&runs[(get_global_id(2) * 16 + get_global_id(1)) * 16 + get_global_id(0)]);
    })";
    const Runtime lz;
    for (const Launch& launch :
         std::vector<Launch>{{.global = 13},
                             {.global = 12, .local = 4, .offset = 3},
                             {.global = {7, 5}},
                             {.global = {1, 13}, .offset = {2, 3}},
                             {.global = {6, 10}, .local = {3, 5}, .offset = {1, 2}},
                             {.global = {3, 5, 7}},
                             {.global = {4, 6, 2}, .local = {2, 3, 1}, .offset = {5, 6, 7}}}) {
        std::vector<int> expected(4096);
        for (std::size_t i = 0; i < expected.size(); ++i) {
            bool inside = true;
            for (std::size_t d = 0; d < 3; ++d)
                inside = inside && (i >> (4 * d) & 15) - launch.offset.values[d] <
                                       std::max<std::size_t>(launch.global.values[d], 1);
            expected[i] = inside ? 1 : 0;
        }
        check_equal(lz.call(code, launch, {out(expected.size())}), expected);
    }
}

BOOST_AUTO_TEST_CASE(every_scalar_and_vector_type_arrives_whole) {
    constexpr std::string_view code = R"(opencl1.2:
        typedef struct { char c; double d; } Pair;
        kernel void echo(global long* n, global double* x, global const ushort* data, char a, uchar b, short c,
                         ushort d, int e, uint f, long g, ulong h, float p, double q, char2 v2, float3 v3,
                         ulong4 v4, short8 v8, double16 v16, Pair pair) {
            n[0] = a; n[1] = b; n[2] = c; n[3] = d; n[4] = e; n[5] = f; n[6] = g; n[7] = h;
            n[8] = v2.y; n[9] = v4.w; n[10] = v8.s7; n[11] = pair.c; n[12] = data[1]; n[13] = as_int(p);
            x[0] = q; x[1] = v3.z; x[2] = v16.sf; x[3] = pair.d;
        })";
    struct Pair {
        char c;
        std::array<char, 7> padding;
        double d;
    };
    constexpr auto most = std::numeric_limits<std::int64_t>::max();
    const Runtime lz;
    const auto results = lz.call_all(
        code, {.global = 1},
        {out(14), out(4), lz.wrap(std::vector<std::uint16_t>{1, 65535}), -128, 255, -32768, 65535,
         -2147483648L, 4294967295U, most, std::uint64_t{most} + 1, 0x1p-149F, 0.1, vec(1, -2), vec(1, 2, 0.5),
         vec(1, 2, 3, most), vec(1, 2, 3, 4, 5, 6, 7, -8), 2.5, lz.wrap(std::vector{Pair{'a', {}, 1e300}})});
    check_equal<std::int64_t>(results["n"], {-128, 255, -32768, 65535, -2147483648L, 4294967295, most,
                                             -most - 1, -2, most, -8, 'a', 65535, 1});
    check_equal<double>(results["x"], {0.1, 0.5, 2.5, 1e300});
}

BOOST_AUTO_TEST_CASE(the_callers_rounding_mode_changes_nothing) {
    std::fesetround(FE_DOWNWARD);
    const auto y = Runtime{}.call("opencl1.2:(global float* o, float a, float b) { o[0] = a; o[1] = 1 / b; }",
                                  {.global = 1}, {out(2), 0.1, 3});
    const auto bits = y.as<std::uint32_t>().to_vector<std::uint32_t>();
    BOOST_TEST(std::fegetround() == FE_DOWNWARD);
    std::fesetround(FE_TONEAREST);
    BOOST_TEST(bits[0] == 0x3dcccccdU);
    BOOST_TEST(bits[1] == 0x3eaaaaabU);
}

BOOST_AUTO_TEST_CASE(one_kernel_at_several_sizes_compiles_once) {
    const Runtime lz;
    int k = 0;
    for (const std::size_t size : {10, 1000, 10, 1009}) {
        ++k;
        check_equal(add(lz, lz.wrap(counting(size)), k), counting(size, k));
    }
    BOOST_TEST(lz.stats().compiles <= 1U);
}

constexpr std::string_view reverse_groups = R"(opencl1.2:(global int* x, global int* size, local int* tile) {
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    *size = get_local_size(0);
})";

BOOST_AUTO_TEST_CASE(local_memory_in_out_parameters_and_the_default_group) {
    const Runtime lz;
    const auto x = lz.wrap(counting(6));
    check_equal<int>(lz.call(reverse_groups, {.global = 6, .local = 3}, {x, out(1), local(3)}),
                     {2, 1, 0, 5, 4, 3});
    check_equal(x, counting(6));
    const auto results =
        lz.call_all(reverse_groups, {.global = 1000}, {lz.wrap(counting(1000)), out(1), 256});
    BOOST_TEST(results["size"].at<int>(0) == 250);
    BOOST_TEST(results["x"].at<int>(250) == 499);
}

BOOST_AUTO_TEST_CASE(a_group_that_the_device_cannot_run_is_refused) {
    const Runtime lz;
    const std::size_t too_many = 2 * lz.device().max_group_items;
    check_throws<Unsupported>(
        [&] {
            lz.eval({lz.call(reverse_groups, {.global = too_many, .local = too_many},
                             {out(too_many), out(1), too_many})});
        },
        {"dimension 0", std::to_string(too_many)});
    check_throws<Unsupported>(
        [&] {
            lz.eval({lz.call(reverse_groups, {.global = 1}, {out(1), out(1), 1 << 28})});
        },
        {"'local' memory"});
}

BOOST_AUTO_TEST_CASE(empty_blobs_and_launches_succeed) {
    const Runtime lz;
    const auto nothing = lz.wrap(std::vector<int>{});
    check_equal<int>(add(lz, add(lz, nothing, 1), 2), {});
    const auto untouched = lz.call_all(reverse_groups, {.global = 0}, {lz.wrap(counting(2)), out(1), 0});
    check_equal<int>(untouched["x"], {0, 1});
    check_equal<int>(untouched["size"], {0});
    BOOST_TEST(lz.stats().launches == 0U);
    const auto guarded =
        lz.call_all("opencl1.2:(global int* o, global int* more, global const int* x, int n) {"
                    "*o = 7; for (int i = 0; i < n; i++) more[i] = x[i]; }",
                    {.global = 1}, {out(1), out(0), nothing, 0});
    check_equal<int>(concat({guarded["more"], guarded["o"], nothing}), {7});
}

BOOST_AUTO_TEST_CASE(slices_and_concats_stay_on_the_device) {
    const Runtime lz;
    const auto x = add(lz, lz.wrap(counting(100)), 1);
    check_equal<int>(add(lz, concat({x.slice(97, 3), x.slice(1, 2)}), 1), {99, 100, 101, 3, 4});
    BOOST_TEST(lz.stats().batches == 1U);
    BOOST_TEST(lz.stats().downloads == 1U);
}

BOOST_AUTO_TEST_CASE(large_private_arrays_give_the_result_or_an_error) {
    constexpr std::string_view code = R"(opencl1.2:(global double* o) {
        double a[N], b[N], c[N], d[N], e[N], f[N], g[N];
        int id = get_global_id(0);
        for (int i = 0; i < N; i++) { a[i] = i; b[i] = 2 * i; c[i] = 3 * i; d[i] = id; e[i] = 1; f[i] = 2; g[i] = -i; }
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = id % N;
        o[id] = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + g[i];
    })";
    const Runtime lz;
    const auto check = [&](int length, std::size_t items) {
        std::vector<double> expected(items);
        for (std::size_t id = 0; id < items; ++id)
            expected[id] = static_cast<double>(5 * (id % length) + id + 3);
        check_equal(
            lz.call(code, {.global = items, .local = 128, .options = "-DN=" + std::to_string(length)}, {}),
            expected);
    };
    check(512, 4096);
    try {
        check(1 << 20, 128);
    } catch (const Error& error) {
        BOOST_TEST_MESSAGE("refused: " << error.what());
    }
}

BOOST_AUTO_TEST_CASE(native_and_order_dependent_calls_are_not_reproducible) {
    const Runtime lz;
    const auto native = lz.call("opencl1.2:(global int* o) { o[get_global_id(0)] = 4; }",
                                {.global = 2, .math = Math::native}, {out(2)});
    const auto tickets =
        lz.call("opencl1.2:(global int* n, global int* o) { o[get_global_id(0)] = atomic_inc(n); }",
                {.global = 9}, {out(1)});
    const auto later = add(lz, native, 1);
    BOOST_TEST(!later.reproducible());
    BOOST_TEST(!tickets.reproducible());
    BOOST_TEST(!later.evaluated());
    check_equal<int>(later, {5, 5});
    BOOST_TEST(tickets.at<int>(0) == 9);
    BOOST_TEST(add(lz, lz.wrap(counting(2)), 1).reproducible());

    // The cause outlives the call that it names.
    BOOST_TEST(later.why_not_reproducible().starts_with("call to a nameless kernel: it has 'math = native'"));
    BOOST_TEST(
        add(lz, tickets, 1)
            .why_not_reproducible()
            .starts_with("call to a nameless kernel: <code>:1: the value that atomic_inc returns is used"));
    BOOST_TEST(not_reproducible(later).why_not_reproducible() == later.why_not_reproducible());
    BOOST_TEST(lz.wrap(counting(2)).why_not_reproducible().empty());
}

BOOST_AUTO_TEST_SUITE_END()
