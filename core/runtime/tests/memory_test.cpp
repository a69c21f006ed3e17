#include "tests/support.hpp"

#include <atomic>
#include <thread>

using namespace lazycl;
using namespace lazycl::test;

BOOST_AUTO_TEST_SUITE(memory)

constexpr std::size_t items = 4096;
constexpr std::size_t blob_bytes = items * sizeof(int);

BOOST_AUTO_TEST_CASE(a_chain_of_any_length_takes_three_buffers_beside_its_input) {
    const Runtime lz{{.fusion = Fusion::never}};
    auto x = lz.wrap(counting(items));
    for (int i = 0; i < 200; ++i) x = add(lz, x, 1);
    check_equal(x, counting(items, 200));
    BOOST_TEST(lz.stats().peak_device_bytes <= 4 * blob_bytes);
}

BOOST_AUTO_TEST_CASE(independent_subtrees_finish_without_spilling) {
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = 4 * blob_bytes}};
    std::vector<Blob> lasts(100);
    for (int i = 0; i < 100; ++i)
        lasts[i] = add(lz, add(lz, lz.wrap(counting(items, i)), 1), 1).slice(items - 1, 1);
    check_equal(concat(lasts), counting(100, items + 1));
    BOOST_TEST(lz.stats().spills == 0U);
    BOOST_TEST(lz.stats().peak_device_bytes <= 4 * blob_bytes);
}

BOOST_AUTO_TEST_CASE(a_forest_of_many_times_the_limit_spills_and_comes_back) {
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = 4 * blob_bytes}};
    std::vector<Blob> held{lz.wrap(counting(items))};
    for (int i = 1; i < 16; ++i) held.push_back(add(lz, held.back(), 1));
    lz.eval(held);
    for (auto& blob : held) blob = add(lz, blob, 100);
    lz.eval(held);
    for (int i = 0; i < 16; ++i) check_equal(held[i], counting(items, 100 + i));
    BOOST_TEST(lz.stats().spills > 0U);
    BOOST_TEST(lz.stats().peak_device_bytes <= 4 * blob_bytes);
}

BOOST_AUTO_TEST_CASE(a_call_that_cannot_fit_gets_both_sizes) {
    const Runtime lz{{.memory_limit = 20000}};
    const auto x = lz.wrap(counting(items));
    check_throws<OutOfMemory>([&] { lz.eval({add(lz, x, 1)}); }, {"32768", "20000"});
    check_equal(add(lz, x.slice(0, 100), 1), counting(100, 1));
}

BOOST_AUTO_TEST_CASE(a_device_that_is_full_gets_spills_and_retries_then_a_typed_error) {
    const auto port = std::make_shared<Relay>();
    const Runtime lz{port, {.fusion = Fusion::never}};
    const auto resident = add(lz, lz.wrap(counting(items)), 1);
    lz.eval({resident});
    const auto later = add(lz, add(lz, lz.wrap(counting(3)), 1), 1);
    port->before_dependnet = [] { throw OutOfMemory{"full"}; };
    check_throws<OutOfMemory>([&] { lz.eval({later}); });
    BOOST_TEST(lz.stats().spills == 1U);
    port->before_dependnet = nullptr;
    check_equal(later, counting(3, 2));
    check_equal(resident, counting(items, 1));
}

BOOST_AUTO_TEST_CASE(dropped_blobs_give_their_memory_back) {
    const Runtime lz;
    for (std::size_t size = 1; size < 20000; size += 100)
        BOOST_TEST(add(lz, lz.wrap(counting(size)), 1).at<int>(size - 1) == static_cast<int>(size));
    BOOST_TEST(lz.stats().device_bytes == 0U);
    BOOST_TEST(lz.stats().pending_nodes == 0U);
    BOOST_TEST(lz.stats().pending_bytes == 0U);
}

BOOST_AUTO_TEST_CASE(a_large_blob_is_read_in_parts_and_whole) {
    constexpr std::size_t size = 1 << 19;
    const Runtime lz;
    const auto x = add(lz, lz.generate<int>(size, [](std::size_t i) { return i; }), 1);
    for (int i = 0; i < 100; ++i) BOOST_TEST(x.at<int>(5000 * i) == 5000 * i + 1);
    BOOST_TEST(lz.stats().downloads < 20U);
    BOOST_TEST((x.to_vector<int>() == counting(size, 1)));
}

/// Large enough for a device that shares the host's memory to lend it to views.
constexpr std::size_t lent_items = 1 << 19;

/// Its first three elements are `k`.
Blob large_blob_of(const Runtime& lz, int k) {
    return lz.call("opencl1.2:(global int* o, int k) { o[get_global_id(0)] = k; }", {.global = 3},
                   {out(lent_items), k});
}

Blob negated_in_place(const Runtime& lz, Blob x) {
    return lz.call("opencl1.2:(global int* x) { x[get_global_id(0)] *= -1; }", {.global = 2},
                   {consume(std::move(x))});
}

BOOST_AUTO_TEST_CASE(a_view_keeps_its_bytes_whatever_becomes_of_its_blob) {
    const Runtime lz{{.fusion = Fusion::never}};
    const std::string own = lz.device().backend;
    const auto other = open_backend("reference");
    const auto first_two = [&](const Blob& x) { lz.eval({x.slice(0, 2)}); };
    const std::function<void(Blob&)> events[] = {
        [](Blob&) {},
        [&](Blob& x) { first_two(x); },
        [&](Blob& x) {
            lz.use(other);
            first_two(x);
            lz.use(own);
        },
        [&](Blob& x) { lz.eval({x = lz.apply([](const auto& inputs) { return inputs[0]; }, {x})}); },
    };
    for (const auto& before : events) {
        for (const auto& after : events) {
            auto x = large_blob_of(lz, 3);
            const auto view = x.view<int>();
            before(x);
            after(x);
            const auto updated = negated_in_place(lz, std::move(x));
            BOOST_TEST(updated.at<int>(1) == -3);
            BOOST_TEST(updated.at<int>(2) == 3);
            BOOST_TEST(view[1] == 3);
        }
    }
}

BOOST_AUTO_TEST_CASE(a_value_is_updated_in_place_once_its_views_are_gone) {
    const Runtime lz;
    auto x = large_blob_of(lz, 3);
    BOOST_TEST(x.view<int>()[1] == 3);
    const auto uploads = lz.stats().uploads;
    const auto updated = negated_in_place(lz, std::move(x));
    BOOST_TEST(updated.at<int>(1) == -3);
    BOOST_TEST(lz.stats().uploads == uploads);
}

BOOST_AUTO_TEST_CASE(two_blobs_of_one_value_are_not_updated_together) {
    const Runtime lz;
    const auto x = add(lz, lz.wrap(counting(2)), 1);
    auto same = lz.apply([](const auto& inputs) { return inputs[0]; }, {x});
    lz.eval({same});
    const auto updated = negated_in_place(lz, std::move(same));
    check_equal(updated, std::vector{-1, -2});
    check_equal(x, std::vector{1, 2});
}

BOOST_AUTO_TEST_CASE(a_large_value_that_turns_out_to_be_a_scalar_argument_is_refused) {
    const Runtime lz;
    const auto large = lz.apply([&](const auto&) { return large_blob_of(lz, 3); }, {});
    const auto sum = add(lz, lz.wrap(counting(2)), large);
    check_throws<ArgumentError>([&] { lz.eval({sum}); }, {"parameter 'k'"});
}

BOOST_AUTO_TEST_CASE(spare_copies_give_way_first_and_then_the_least_recently_used) {
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = 4 * blob_bytes}};
    const auto made = [&](int seed) {
        auto blob = lz.call("opencl1.2:(global int* o, int k) { o[get_global_id(0)] = k; }",
                            {.global = items}, {{"k", seed}});
        lz.eval({blob});
        return blob;
    };
    const auto is_resident = [&](const Blob& blob) {
        const auto uploads = lz.stats().uploads;
        lz.eval(
            {lz.call("opencl1.2:(global int* o, global const int* x) {}", {.global = 1}, {out(0), blob})});
        return lz.stats().uploads == uploads;
    };
    std::vector held{made(0), made(1), made(2), made(3)};
    BOOST_TEST(held[2].at<int>(0) == 2);
    held.push_back(made(4));
    BOOST_TEST(lz.stats().spills == 0U);
    held[4] = {};
    BOOST_TEST(is_resident(held[0]));
    held.insert(held.end(), {made(5), made(6)});
    BOOST_TEST(lz.stats().spills == 1U);
    held.resize(4);
    BOOST_TEST(is_resident(held[0]));
    BOOST_TEST(is_resident(held[3]));
    BOOST_TEST(!is_resident(held[1]));
}

BOOST_AUTO_TEST_CASE(a_value_is_spilled_while_other_threads_read_it) {
    constexpr std::size_t bytes = lent_items * sizeof(int);
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = bytes + 64}};
    std::atomic<int> right = 0;
    for (int k = 0; k < 20; ++k) {
        const Blob x = large_blob_of(lz, k);
        lz.eval({x});
        const std::jthread copier{[&] { right += x.to_vector<int>()[0] == k ? 1 : 0; }};
        const std::jthread viewer{[&] { right += x.view<int>()[0] == k ? 1 : 0; }};
        BOOST_TEST(large_blob_of(lz, -1).at<int>(0) == -1);
    }
    BOOST_TEST(right == 40);
    BOOST_TEST(lz.stats().peak_device_bytes <= bytes + 64);
}

BOOST_AUTO_TEST_CASE(consuming_an_uploaded_blob_needs_no_room_for_a_second_copy) {
    constexpr std::size_t count = 10'000;
    const Runtime lz{{.fusion = Fusion::never, .memory_limit = 7 * count * sizeof(int) / 2}};
    Blob x = lz.wrap(counting(count));
    Blob y = add(lz, x, 1);
    const Blob bystander = add(lz, x, 2);
    lz.eval({y, bystander});
    const Outputs both = lz.call_all("opencl1.2:(global int* x, global int* y) {"
                                     "x[get_global_id(0)] += 5; y[get_global_id(0)] += 5; }",
                                     {.global = count}, {consume(std::move(x)), consume(std::move(y))});
    check_equal(both["x"], counting(count, 5));
    check_equal(both["y"], counting(count, 6));
}

BOOST_AUTO_TEST_SUITE_END()
