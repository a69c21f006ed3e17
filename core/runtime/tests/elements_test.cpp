// Calls with other launches and operands than the plainest fuse element by element, and only where they may.
#include "tests/support.hpp"

#include <lazycl/ops.hpp>

#include <algorithm>
#include <mutex>
#include <random>
#include <thread>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(elements)

constexpr std::string_view elements_code = "opencl1.2:"
#include "elements.cl.inc"
    ;
constexpr int w = 67, h = 39, n = w * h;

Blob numbers(const Runtime& lz, std::size_t count, unsigned seed = 1) {
    std::mt19937 random{seed};
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<float>(random() % 2001) / 300 - 3;
    return lz.wrap(values);
}

Blob run(const Runtime& lz, const char* kernel, Launch launch, const std::vector<Argument>& arguments) {
    launch.kernel = kernel;
    return lz.call(elements_code, launch, arguments);
}

Blob twice(const Runtime& lz, const Blob& x) {
    return run(lz, "twice", {.global = x.size()}, {out(x.size()), x});
}

Blob add_bias(const Runtime& lz, const Blob& x, int width) {
    return run(lz, "add_bias", {.global = x.size()}, {out(x.size()), x, numbers(lz, width, 2), width});
}

/// Its table has 100 elements, and one index is `odd`.
Blob add_gathered(const Runtime& lz, const Blob& x, int odd = 0, Bounds bounds = Bounds::unset) {
    std::vector<int> index = counting(x.size());
    for (int& each : index) each = each * 37 % 100;
    index[w + 5] = odd;
    return run(lz, "add_gathered", {.global = x.size(), .bounds = bounds},
               {out(x.size()), x, numbers(lz, 100, 3), lz.wrap(index)});
}

Blob scale_rows(const Runtime& lz, const Blob& x, int width = w, int height = h) {
    return run(lz, "scale_rows", {.global = {w + 5, h + 1}}, {out(n), x, numbers(lz, h, 4), width, height});
}

/// The suite's device. `reference` runs what NVIDIA would get.
struct Fusing {
    static std::shared_ptr<OpenCL> port() {
        const auto relay = std::make_shared<Relay>();
        if (std::exchange(relay->claimed.strict, false)) {
            relay->claimed.kind = DeviceInfo::Kind::gpu;
            relay->claimed.vendor = "NVIDIA";
            relay->claimed.driver = "580";
        }
        return relay;
    }

    /// Checks the bits of `make`'s blobs, fused and not, and gives the launches that they took when fused.
    std::uint64_t launches(const std::function<std::vector<Blob>(const Runtime&)>& make) const {
        const auto digests = [&](const Runtime& lz) {
            const std::vector<Blob> blobs = make(lz);
            lz.eval(blobs);
            std::vector<std::string> all(blobs.size());
            std::ranges::transform(blobs, all.begin(), &Blob::digest);
            return all;
        };
        const auto expected = digests(reference);
        BOOST_CHECK(digests(unfused) == expected);
        const std::uint64_t before = fused.stats().launches;
        BOOST_CHECK(digests(fused) == expected);
        return fused.stats().launches - before;
    }

    [[nodiscard]] bool has_noted(std::string_view pass) const {
        return std::ranges::any_of(notes, [&](const std::string& note) {
            return note.starts_with(pass) && note.find("fused calls") != std::string::npos;
        });
    }

    std::mutex mutex;
    std::vector<std::string> notes;
    const std::shared_ptr<OpenCL> device = port();
    const Runtime reference{{.backend = "reference"}};
    const Runtime unfused{device, {.fusion = Fusion::never}};
    const Runtime fused{device, {.fusion = Fusion::always, .trace = [this](const TraceEvent& event) {
                                     const std::lock_guard lock{mutex};
                                     if (event.name.starts_with("not fused")) BOOST_ERROR(event.name);
                                     if (event.track == "compiler") notes.push_back(event.name);
                                 }}};
};

BOOST_FIXTURE_TEST_CASE(broadcasts_gathers_rows_and_groups_are_one_launch, Fusing) {
    BOOST_TEST(launches([](const Runtime& lz) {
                   return std::vector{add_gathered(lz, add_bias(lz, twice(lz, numbers(lz, n)), w))};
               }) == 1U);
    BOOST_TEST(
        launches([](const Runtime& lz) {
            const Blob held = scale_rows(lz, twice(lz, numbers(lz, n)));
            Blob x = run(lz, "rows_first", {.global = {h, w}}, {out(n), held});
            x = run(lz, "in_planes", {.global = {w, 13, 3}}, {out(n), x});
            return std::vector{run(lz, "by_groups", {.global = 41 * 64, .local = 64}, {out(n), x, n}), held};
        }) == 1U);
}

BOOST_FIXTURE_TEST_CASE(another_work_items_element_is_waited_for, Fusing) {
    BOOST_TEST(
        launches([](const Runtime& lz) {
            return std::vector{run(lz, "shifted", {.global = n}, {out(n), twice(lz, numbers(lz, n)), 1, n})};
        }) == 2U);
    BOOST_TEST(launches([](const Runtime& lz) {
                   const Blob x = twice(lz, numbers(lz, n));
                   return std::vector{run(lz, "transposed", {.global = {w, h}}, {out(n), x, w, h})};
               }) == 2U);
    // What a call reads from elsewhere doesn't matter to those after it.
    BOOST_TEST(launches([](const Runtime& lz) {
                   const Blob x = run(lz, "transposed", {.global = {w, h}}, {out(n), numbers(lz, n), w, h});
                   return std::vector{twice(lz, x)};
               }) == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_plan_serves_only_the_scalars_that_it_is_right_for, Fusing) {
    const auto with_pitch = [](int pitch) {
        return [=](const Runtime& lz) {
            return std::vector{
                run(lz, "pitched", {.global = {w, h}}, {out(n), twice(lz, numbers(lz, n)), w, pitch})};
        };
    };
    BOOST_TEST(launches(with_pitch(w)) == 1U);
    BOOST_TEST(launches(with_pitch(w)) == 1U);
    BOOST_TEST(fused.stats().plans == 1U);
    // A scalar that has changed once is taken to change again, so it costs no more plans.
    for (const int pitch : {w - 1, w, 0}) BOOST_TEST(launches(with_pitch(pitch)) == 2U);
    BOOST_TEST(fused.stats().plans == 2U);

    // Nothing rests on the width of a bias, or on a guard that only leaves more out.
    for (const int width : {w, 3})
        BOOST_TEST(
            launches([=](const Runtime& lz) {
                const Blob x = twice(lz, numbers(lz, n));
                return std::vector{run(lz, "add_bias", {.global = n}, {out(n), x, numbers(lz, w), width})};
            }) == 1U);
    BOOST_TEST(fused.stats().plans == 3U);
}

BOOST_FIXTURE_TEST_CASE(automatic_fusion_lets_go_of_a_plan_whose_scalars_change, Fusing) {
    const Runtime lz{device};
    const auto launches_with = [&](int width) {
        const auto make = [=](const Runtime& each) {
            return scale_rows(each, twice(each, numbers(each, n)), width);
        };
        const auto before = lz.stats().launches;
        BOOST_TEST(make(lz).digest() == make(reference).digest());
        return lz.stats().launches - before;
    };
    for (int frame = 0; frame < 3000 && launches_with(w) != 1; ++frame)
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
    BOOST_TEST(launches_with(w) == 1U);
    BOOST_TEST(launches_with(w - 2) == 2U);
}

BOOST_FIXTURE_TEST_CASE(updates_consumed_blobs_and_views_keep_their_bits, Fusing) {
    BOOST_TEST(
        launches([](const Runtime& lz) {
            const Blob x = twice(lz, numbers(lz, n));
            const Blob state = run(lz, "add_to", {.global = {w, h}}, {consume(numbers(lz, n, 5)), x, w});
            return std::vector{run(lz, "add_to", {.global = {w, h}}, {x, state, w}), x};
        }) == 1U);
    for (const std::size_t start : {3, 64}) {
        BOOST_TEST(launches([=](const Runtime& lz) {
                       const Blob whole = twice(lz, numbers(lz, n + 100));
                       return std::vector{scale_rows(lz, twice(lz, whole.slice(start, n)))};
                   }) == 2U);
    }
}

BOOST_FIXTURE_TEST_CASE(an_overrun_in_a_fused_call_is_put_down_to_that_call, Fusing) {
    const auto make = [](const Runtime& lz, Bounds bounds) {
        return scale_rows(lz, add_gathered(lz, twice(lz, numbers(lz, n)), 100, bounds));
    };
    check_throws<KernelFault>([&] { fused.eval({make(fused, Bounds::fault)}); },
                              {"'add_gathered'", ":15, work-item 72: ", "at byte 400 of buffer 'table'"});
    BOOST_TEST(fused.stats().launches == 1U);
    BOOST_TEST(make(fused, Bounds::unset).digest() == make(reference, Bounds::zero).digest());
    BOOST_TEST(fused.stats().launches == 2U);
    BOOST_TEST(fused.stats().stray_loads == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_users_product_takes_what_follows_and_keeps_its_schedule, Fusing) {
    constexpr int rows = 261, k = 33, columns = 259;
    const auto make = [=](const Runtime& lz) {
        const Blob x =
            run(lz, "product", {.global = {272, 272}},
                {out(rows * columns), numbers(lz, rows * k), numbers(lz, k * columns, 2), rows, k, columns});
        return run(lz, "rectify", {.global = x.size()}, {out(x.size()), add_bias(lz, x, columns)});
    };
    // Only the plan, since `reference` would take long over it. The random kernels run such chains there.
    BOOST_TEST(fused.fused_groups({make(fused)}).at(0).size() == 3U);
    if (Runtime{}.device().strict) return;
    const Blob result = make(fused);
    fused.eval({result});
    BOOST_TEST(fused.stats().launches == 1U);
    BOOST_TEST(result.digest() == make(unfused).digest());
    if (device->info().kind == DeviceInfo::Kind::cpu) BOOST_TEST(has_noted("jam_rows"));
    if (device->info().kind == DeviceInfo::Kind::gpu) BOOST_TEST(has_noted("stage_loops"));
}

BOOST_FIXTURE_TEST_CASE(what_would_cost_a_product_its_schedule_stays_apart, Fusing) {
    constexpr int side = 1024;
    const Blob a = numbers(fused, side * side);
    const auto product = [&] {
        return run(fused, "product", {.global = {side, side}}, {out(side * side), a, a, side, side, side});
    };
    const Blob light = twice(fused, product());
    BOOST_TEST(fused.fused_groups({light}).size() == 1U);
    // A kernel whose addresses follow from its data can't be timed.
    const Blob gathering = add_gathered(fused, run(fused, "product", {.global = {side, side}},
                                                   {out(side * side), a, a, side, side - 1, side}));
    BOOST_TEST(fused.fused_groups({gathering}).empty());
}

BOOST_AUTO_TEST_SUITE_END()
