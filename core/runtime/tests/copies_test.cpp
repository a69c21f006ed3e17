// Work that must not be repeated, and bytes that must not be copied.
#include "tests/support.hpp"

#include <lazycl/job.hpp>
#include <lazycl/ops.hpp>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(copies)

BOOST_AUTO_TEST_CASE(a_leaf_is_hashed_once) {
    const Runtime lz;
    const auto numbers = std::make_shared<std::vector<int>>(counting(8));
    const Blob leaf = lz.borrow(std::span{*numbers}, numbers);
    const auto ids = merkle_ids({add(lz, leaf, 1)});
    // No program may do this. Here it shows whether the bytes are read again.
    numbers->front() = -1;
    BOOST_CHECK(merkle_ids({add(lz, leaf, 1)}) == ids);
    BOOST_TEST(leaf.as<float>().digest() == lz.wrap(counting(8)).digest());
}

BOOST_AUTO_TEST_CASE(a_value_that_is_updated_in_place_gets_a_new_digest) {
    const Runtime lz;
    Blob x = add(lz, lz.wrap(counting(8)), 1);
    BOOST_TEST(x.digest() == lz.wrap(counting(8, 1)).digest());
    x = lz.call("opencl1.2:(global int* x) { x[get_global_id(0)]++; }", {.global = 8},
                {consume(std::move(x))});
    BOOST_TEST(x.digest() == lz.wrap(counting(8, 2)).digest());
}

/// Counts the copies that a device is asked to make of its own buffers.
struct CopyCounter : Relay {
    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs) override {
        copies += std::ranges::count(ops, DependOp::Kind::copy, &DependOp::kind);
        zeroings += std::ranges::count(ops, DependOp::Kind::zero, &DependOp::kind);
        return Relay::call_dependnet(ins, ops, outs);
    }
    /// So that any driver runs what is planned for a GPU.
    void pose_as_gpu() {
        claimed.kind = DeviceInfo::Kind::gpu;
        claimed.vendor = "NVIDIA Corporation";
        claimed.driver = "580.1";
    }
    std::ptrdiff_t copies = 0, zeroings = 0;
};

constexpr std::size_t items = 4096;
constexpr std::size_t blob_bytes = items * sizeof(int);
/// Large enough for a device that shares the host's memory to lend it.
constexpr std::size_t lent_items = 1 << 19;

/// `size` elements made by the device, of which the first `items` count from 0.
Blob made_on_device(const Runtime& lz, std::size_t size) {
    Blob blob = lz.call("opencl1.2:(global int* o) { o[get_global_id(0)] = get_global_id(0); }",
                        {.global = items}, {out(size)});
    lz.eval({blob});
    return blob;
}

int element(const Runtime& lz, const Blob& x, int index) {
    return lz
        .call("opencl1.2:(global int* o, global const int* x, int i) { o[0] = x[i]; }", {.global = 1},
              {out(1), x, index})
        .at<int>(0);
}

BOOST_AUTO_TEST_CASE(weights_stay_on_every_runtime_that_uses_them) {
    for (const std::size_t size : {items, lent_items}) {
        const std::array<Runtime, 3> runtimes;
        std::vector weights{runtimes[0].wrap(counting(size)), made_on_device(runtimes[0], size)};
        for (int frame = 0; frame < 4; ++frame)
            for (const Runtime& lz : runtimes)
                for (const Blob& blob : weights) BOOST_TEST(element(lz, blob, frame) == frame);
        BOOST_TEST(runtimes[0].stats().uploads == 1U);
        BOOST_TEST(runtimes[1].stats().uploads == 2U);
        BOOST_TEST(runtimes[2].stats().uploads == 2U);
        weights.clear();
        for (const Runtime& lz : runtimes) BOOST_TEST(lz.stats().device_bytes == 0U);
    }
}

BOOST_AUTO_TEST_CASE(a_shared_blob_gives_way_under_a_limit_and_stays_elsewhere) {
    const Runtime roomy;
    const Runtime cramped{{.memory_limit = blob_bytes + 64}};
    const std::array weights{made_on_device(roomy, items), roomy.wrap(counting(items))};
    for (int frame = 0; frame < 3; ++frame)
        for (const Blob& blob : weights)
            for (const Runtime& lz : {roomy, cramped}) BOOST_TEST(element(lz, blob, frame) == frame);
    BOOST_TEST(roomy.stats().uploads == 1U);
    BOOST_TEST(cramped.stats().uploads == 6U);
    BOOST_TEST(cramped.stats().peak_device_bytes <= blob_bytes + 64);
}

BOOST_AUTO_TEST_CASE(a_blob_does_not_pile_up_on_runtimes_that_are_gone) {
    const Blob weights = Runtime{}.wrap(counting(items));
    const auto port = open_backend("");
    for (int frame = 0; frame < 5; ++frame) BOOST_TEST(element(Runtime{port}, weights, frame) == frame);
    BOOST_TEST(port->stats().device_bytes < 2 * blob_bytes);
}

BOOST_AUTO_TEST_CASE(a_full_device_takes_back_what_another_runtime_has_of_a_shared_blob) {
    const Runtime first;
    const Blob weights = first.wrap(counting(items));
    BOOST_TEST(element(first, weights, 1) == 1);
    const auto port = std::make_shared<Relay>();
    port->before_dependnet = [&] {
        if (first.stats().device_bytes != 0) throw OutOfMemory{"full"};
    };
    BOOST_TEST(element(Runtime{port}, weights, 2) == 2);
}

BOOST_AUTO_TEST_CASE(a_sliding_window_is_planned_once) {
    for (const Fusion fusion : {Fusion::never, Fusion::always}) {
        const Runtime lz{{.fusion = fusion}};
        const Blob x = made_on_device(lz, items);
        const auto plans = lz.stats().plans;
        for (int frame = 0; frame < 50; ++frame) {
            const int first = (frame + 7) % 20;
            const Blob window = add(lz, x.slice(first, 100), 1).slice(frame, 10);
            BOOST_CHECK(add(lz, add(lz, window, 1), 1).to_vector<int>() == counting(10, first + frame + 3));
        }
        BOOST_TEST(lz.stats().plans == plans + 1);
    }
}

BOOST_AUTO_TEST_CASE(a_slice_of_host_bytes_points_into_them_unless_it_would_keep_too_many_alive) {
    const Runtime lz;
    const Blob whole = lz.wrap(counting(16 * items));
    const int* const start = whole.view<int>().data();
    const Blob part = whole.slice(3, 2 * items);
    BOOST_TEST(part.view<int>().data() == start + 3);
    BOOST_TEST(part.slice(5, items).view<int>().data() == start + 8);
    BOOST_TEST(whole.slice(3, items).view<int>().data() != start + 3);
    const Blob misalignment =
        lz.call("opencl1.2:(global ulong* o, global const int* x) { o[0] = (ulong)x % 128; }",
                {.global = 1, .math = Math::native}, {out(1), part});
    BOOST_TEST(misalignment.at<std::uint64_t>(0) == 0U);
    BOOST_TEST(element(lz, part, 1) == 4);
}

BOOST_AUTO_TEST_CASE(an_evaluated_slice_lets_go_of_borrowed_bytes) {
    const Runtime lz;
    const auto numbers = std::make_shared<std::vector<int>>(counting(items));
    Blob whole = lz.borrow(std::span{*numbers}, numbers);
    const std::vector parts{whole.slice(1, items - 1), whole.slice(2, items - 2).slice(1, items - 3)};
    lz.eval(parts);
    whole = {};
    BOOST_TEST(numbers.use_count() == 1);
    std::ranges::fill(*numbers, 0);
    BOOST_TEST(parts[0].at<int>(4) == 5);
    BOOST_TEST(parts[1].at<int>(4) == 7);
}

BOOST_AUTO_TEST_CASE(a_slice_of_shared_memory_is_a_view_that_no_update_reaches) {
    const auto port = std::make_shared<CopyCounter>();
    const Runtime lz{port};
    Blob whole = made_on_device(lz, lent_items);
    for (int first = 0; first < 320; first += 32) {
        const Blob sum = add(lz, whole.slice(first, 1024), 1);
        BOOST_TEST(sum.at<int>(2) == first + 3);
    }
    const Blob half = whole.slice(32, lent_items / 2);
    lz.eval({half});
    BOOST_TEST(port->copies == (lz.device().shares_host_memory ? 0 : 1));
    if (lz.device().shares_host_memory) BOOST_TEST(half.view<int>().data() == whole.view<int>().data() + 32);

    whole = lz.call("opencl1.2:(global int* x) { x[33] = -1; }", {.global = 1}, {consume(std::move(whole))});
    BOOST_TEST(whole.at<int>(33) == -1);
    BOOST_TEST(half.at<int>(1) == 33);
    BOOST_TEST(element(lz, half, 1) == 33);
}

BOOST_AUTO_TEST_CASE(kernels_read_slices_where_they_lie) {
    const auto port = std::make_shared<CopyCounter>();
    port->pose_as_gpu();
    const Runtime lz{port, {.fusion = Fusion::always}};
    const Blob whole = made_on_device(lz, items);
    const auto difference = [&](const Blob& a, const Blob& b) {
        return lz.call("opencl1.2:(global const int* a, global int* out, int k, global const int* b) {"
                       "    int i = get_global_id(0); out[i] = a[i] * k - b[i]; }",
                       {.global = a.size()}, {a, out(a.size()), 2, b});
    };
    for (const int first : {0, 1, 8, 7}) {
        const Blob alone = difference(whole.slice(first, 2000), whole.slice(16, 2000));
        check_equal(alone, counting(2000, 2 * first - 16));
        const Blob fused = add(lz, add(lz, whole.slice(first, 2000), 1), 2);
        check_equal(fused, counting(2000, first + 3));
    }
    BOOST_TEST(port->copies == (lz.device().strict ? 12 : 0));

    // A kernel that loads more than an element at once gets a copy, which is aligned.
    const Blob pair =
        lz.call("opencl1.2:(global long* out, global const int* x) { *out = *(global const long*)x; }",
                {.global = 1}, {out(1), whole.slice(1, 2000)});
    check_equal(pair.as<int>(), counting(2, 1));
}

BOOST_AUTO_TEST_CASE(ops_read_slices_where_they_lie) {
    const auto results = [](const Runtime& lz, const Blob& whole) {
        return std::array{matmul(lz, whole.slice(3, 1024), whole.slice(8, 40960), {1, 1024, 40}),
                          matmul(lz, whole.slice(16, 2048), whole.slice(5, 2048), {32, 64, 32}),
                          dot(lz, whole.slice(8, 9000), whole.slice(1, 9000))};
    };
    const Runtime reference{{.backend = "reference"}};
    const auto expected = results(reference, uniform(reference, 1, 50000));
    for (const bool as_gpu : {false, true}) {
        const auto port = std::make_shared<CopyCounter>();
        if (port->claimed.strict) return;
        if (as_gpu) port->pose_as_gpu();
        const Runtime lz{port, {.fusion = Fusion::never}};
        const Blob whole = uniform(lz, 1, 50000);
        lz.eval({whole});
        const auto got = results(lz, whole);
        for (std::size_t i = 0; i < got.size(); ++i) BOOST_TEST(got[i].digest() == expected[i].digest());
        BOOST_TEST(port->copies == 0);
    }
}

BOOST_AUTO_TEST_CASE(small_outputs_are_zeroed_together) {
    const auto port = std::make_shared<CopyCounter>();
    port->pose_as_gpu();
    const Runtime lz{port, {.fusion = Fusion::always}};
    Blob x = lz.wrap(counting(3));
    Blob held;
    for (std::size_t size = 4; size < 12; ++size) {
        x = lz.call("opencl1.2:(global int* out, global const int* x) { out[get_global_id(0)] = "
                    "x[get_global_id(0)] + 1; }",
                    {.global = size - 1, .math = Math::native}, {out(size), x});
        if (size == 6) held = x;
    }
    check_equal<int>(x, {8, 9, 10, 7, 6, 5, 4, 3, 2, 1, 0});
    check_equal<int>(held, {3, 4, 5, 2, 1, 0});
    BOOST_TEST(port->zeroings == (lz.device().strict ? 8 : 0));
    BOOST_TEST(port->copies == 0);
}

Outputs doubled(const Runtime& lz, const Argument::Value& x, const std::string& body = "",
                const std::string& options = "") {
    return lz.call_all("opencl1.2:kernel void twice(global int* x, global int* o) { o[0] = 2 * x[3];\n" +
                           body + "\n}",
                       {.global = 1, .options = options, .math = Math::native}, {{"x", x}, {"o", out(1)}});
}

BOOST_AUTO_TEST_CASE(a_native_call_copies_no_input_that_it_only_reads) {
    const auto port = std::make_shared<CopyCounter>();
    const Runtime lz{port};
    const Blob x = made_on_device(lz, items);
    const Blob pending = add(lz, x, 1);
    const Blob alone = doubled(lz, pending)["o"];
    BOOST_TEST(alone.at<int>(0) == 8);
    const Outputs both = doubled(lz, x, "#define UNUSED 1", "-DN=2 -cl-fast-relaxed-math");
    BOOST_TEST(both.entries.size() == 2U);
    BOOST_TEST(both.primary == 0U);
    BOOST_TEST(!both["x"].evaluated());
    BOOST_TEST(both["o"].at<int>(0) == 6);
    BOOST_CHECK(both["x"].to_vector<int>() == counting(items));
    BOOST_TEST(!both["x"].reproducible());
    BOOST_TEST(x.reproducible());
    BOOST_TEST(port->copies == 0);
}

BOOST_AUTO_TEST_CASE(a_native_call_copies_an_input_that_any_compiler_might_write) {
    const auto port = std::make_shared<CopyCounter>();
    const Runtime lz{port};
    const Blob x = made_on_device(lz, items);
    for (const char* body :
         {"x[0] = 1;", "#ifdef SOME_VENDOR\nx[0] = 1;\n#endif", "sizeof(size_t) == 4 && (x[0] = 1);",
          "(sizeof(size_t) == 4 ? x : o)[0] = 6;", "#define JOIN(a, b) a ## b", "// ?\?/\nx[0] = 1;",
          "o[0] += 0 * __OPENCL_VERSION__;"}) {
        port->copies = 0;
        const Blob result = doubled(lz, x, body)["o"];
        BOOST_TEST(result.at<int>(0) == 6);
        BOOST_TEST(port->copies == 1, body);
    }
    BOOST_CHECK(x.to_vector<int>() == counting(items));
}

BOOST_AUTO_TEST_CASE(an_unchanged_output_keeps_its_bytes_when_its_start_is_consumed) {
    const Runtime lz;
    for (const bool together : {false, true}) {
        Blob x = made_on_device(lz, items);
        const Blob same = doubled(lz, x)["x"];
        if (!together) lz.eval({same});
        x = lz.call("opencl1.2:(global int* x) { x[3] = -1; }", {.global = 1}, {consume(std::move(x))});
        lz.eval({same, x});
        BOOST_TEST(x.at<int>(3) == -1);
        BOOST_TEST(same.at<int>(3) == 3);
    }
}

BOOST_AUTO_TEST_SUITE_END()
