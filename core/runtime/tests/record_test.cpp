#include "tests/support.hpp"

#include <lazycl/lazycl.hpp>

#include <map>
#include <random>
#include <thread>

namespace lazycl::test {
namespace {

struct RecordFixture {
    Runtime lz{{.fusion = Fusion::never}};
    Blob x = lz.wrap(counting(4));
    int runs = 0;

    Blob put(Argument::Value into, const Argument::Value& at, const Argument::Value& value) const {
        return lz.call("opencl1.2:(global int* out, int at, int value) { out[at] = value; }", {.global = 1},
                       {std::move(into), at, value});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(recording, RecordFixture)

BOOST_AUTO_TEST_CASE(a_frame_is_one_node_with_one_plan) {
    const auto step = lz.record([&](Blob y, Varying<int> k) {
        ++runs;
        for (int i = 0; i < 100; ++i) y = add(lz, y, k);
        return y;
    });
    for (int k = 0; k < 5; ++k) {
        const Blob y = step(lz.wrap(counting(4, k)), k);
        BOOST_TEST(lz.stats().pending_nodes == 1U);
        check_equal(y, counting(4, 101 * k));
    }
    BOOST_TEST(runs == 1);
    BOOST_TEST(lz.stats().plans == 1U);
    const auto batches = lz.stats().batches;
    check_equal(add(lz, step(step(add(lz, x, 1), 2), 3), 4), counting(4, 505));
    BOOST_TEST(lz.stats().batches == batches + 1);
}

BOOST_AUTO_TEST_CASE(numbers_that_were_equal_at_first_stay_apart) {
    const auto step = lz.record([&](const Blob& y, Varying<int> a, Varying<int> b) {
        return std::array{add(lz, y, a), add(lz, y, b), add(lz, y, 1)};
    });
    (void)step(x, 1, 1);
    const auto [a, b, one] = step(x, 5, 7);
    check_equal(a, counting(4, 5));
    check_equal(b, counting(4, 7));
    check_equal(one, counting(4, 1));
}

BOOST_AUTO_TEST_CASE(it_is_recorded_again_for_what_the_function_looked_at) {
    const auto step = lz.record([&](const Blob& y, Varying<int> k, bool twice) {
        ++runs;
        return add(lz, add(lz, y, k), twice ? k * 2 : 0);
    });
    for (int round = 0; round < 2; ++round) {
        check_equal(step(x, 1, false), counting(4, 1));
        check_equal(step(x, 2, false), counting(4, 2));
        check_equal(step(x, 1, true), counting(4, 3));
        check_equal(step(x, 2, true), counting(4, 6));
        check_equal(step(lz.wrap(counting(5)), 2, true), counting(5, 6));
        BOOST_TEST(runs == 4);
    }
    BOOST_TEST(lz.stats().plans == 2U);

    const auto head = lz.record(
        [](const Blob& y, Varying<int> first, Varying<int> count) { return slice_from(y, first, count); });
    check_equal(head(x, 0, 2), counting(2));
    check_equal(head(x, 2, 2), counting(2, 2));
    check_equal(head(x, 1, 3), counting(3, 1));
    check_throws<ArgumentError>([&] { return head(x, 3, 2); }, {"2 elements from element 3"});
}

BOOST_AUTO_TEST_CASE(numbers_are_checked_in_each_frame) {
    const auto step = lz.record([&](const Blob& y, Varying<long> at) {
        ++runs;
        return put(y, at, 9);
    });
    check_equal<int>(step(x, 1), {0, 9, 2, 3});
    check_throws<ArgumentError>([&] { return step(x, 4); }, {"reaches element 4"});
    check_throws<ArgumentError>([&] { return step(x, 1L << 40); }, {"'at'", "in its range"});
    check_equal<int>(step(x, 3), {0, 1, 2, 9});
    BOOST_TEST(runs == 1);
}

BOOST_AUTO_TEST_CASE(an_output_is_zeroed_once_a_number_leaves_part_of_it) {
    const auto step = lz.record([&](Varying<int> n) {
        ++runs;
        return lz.call(
            "opencl1.2:(global int* out, int n) { int i = get_global_id(0); if (i < n) out[i] = 7; }",
            {.global = 3}, {out(3), n});
    });
    check_equal<int>(step(3), {7, 7, 7});
    check_equal<int>(step(1), {7, 0, 0});
    check_equal<int>(step(2), {7, 7, 0});
    BOOST_TEST(runs == 1);
}

BOOST_AUTO_TEST_CASE(vectors_seeds_and_arrays_take_varying_numbers) {
    const auto direct = [&](const Array& w, auto a, auto seed) {
        const Blob lanes = lz.call("opencl1.2:(global float4* out, float4 v, float4 w) { *out = v * w; }",
                                   {.global = 1}, {out(1), vec(a, 2, a, 4), a});
        return w * a + Array{lz, lanes} + Array{lz, lz.call("op:uniform", {seed, 4})};
    };
    const auto step = lz.record([&](const Array& w, Varying<float> a, Varying<std::uint64_t> seed) {
        ++runs;
        return direct(w, a, seed);
    });
    const Array w{lz, lz.wrap(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}), {2, 4}};
    for (const std::uint64_t seed : {1, 2}) {
        const float a = 0.3F * static_cast<float>(seed);
        const Array got = step(w, a, seed);
        BOOST_TEST((got.shape() == w.shape()));
        BOOST_TEST(got.blob().digest() == direct(w, a, seed).blob().digest());
    }
    BOOST_TEST(runs == 1);
}

BOOST_AUTO_TEST_CASE(nests_and_the_surroundings) {
    using Nest = std::map<std::string, std::vector<Blob>>;
    Blob bias = add(lz, x, 10);
    const auto step = lz.record([&](const Nest& given) {
        Nest made;
        for (const auto& [name, blobs] : given) {
            const Blob both = concat({blobs.back(), bias});
            made[name] = {both, blobs[0], bias, both.as<unsigned>()};
        }
        return std::pair{made, 42};
    });
    for (int k = 0; k < 2; ++k) {
        const auto [made, number] = step({{"a", {x, lz.wrap(counting(1, k))}}});
        check_equal<int>(made.at("a")[0], {k, 10, 11, 12, 13});
        BOOST_TEST(made.at("a")[1].key() == x.key());
        check_equal(made.at("a")[2], counting(4, 10));
        BOOST_TEST((made.at("a")[3].type() == Type::u32));
        BOOST_TEST(number == 42);
        bias = x;
    }
    check_equal<int>(step({{"b", {x}}}).first.at("b")[0], {0, 1, 2, 3, 0, 1, 2, 3});
}

BOOST_AUTO_TEST_CASE(only_what_is_needed_runs) {
    const Array weights = Array{lz, x} + 1;
    const auto step = lz.record([&](const Blob& y, const Blob& /*unused*/) {
        (void)add(lz, y, 1);
        return std::pair{concat({add(lz, y, 2), weights}), add(lz, y, 3)};
    });
    const Blob unused = add(lz, x, 4);
    for (const std::uint64_t launches : {2, 3}) {
        const Blob kept = step(x, unused).first;
        check_equal<int>(kept, {2, 3, 4, 5, 1, 2, 3, 4});
        BOOST_TEST(lz.stats().launches == launches);
    }
    BOOST_TEST(!unused.evaluated());
}

BOOST_AUTO_TEST_CASE(a_consumed_argument_is_updated_in_place) {
    const auto inside =
        lz.record([&](Blob y, Varying<int> at) { return put(consume(std::move(y)), at, at); });
    const auto outside = lz.record([&](const Consumed& y, Varying<int> at) { return put(y.blob, at, at); });
    constexpr std::size_t size = 1 << 16;
    Blob state = put(out(size), 0, 0);
    lz.eval({state});
    for (int at = 1; at < 6; ++at) {
        state = at % 2 != 0 ? inside(std::move(state), at) : outside(consume(std::move(state)), at);
        lz.eval({state});
    }
    BOOST_TEST(lz.stats().peak_device_bytes < 2 * size * sizeof(int));
    const Blob before = state;
    check_equal<int>(inside(state, 6).slice(0, 7), counting(7));
    BOOST_TEST(before.at<int>(6) == 0);
}

BOOST_AUTO_TEST_CASE(a_result_is_as_reproducible_as_what_it_comes_from) {
    const auto step = lz.record([&](const Blob& a, const Blob& b) {
        return std::pair{add(lz, a, 1), add(lz, b, 1)};
    });
    BOOST_TEST(step(x, x).second.reproducible());
    const auto [a, b] = step(x, not_reproducible(x, "it was guessed."));
    BOOST_TEST(a.reproducible());
    BOOST_TEST(b.why_not_reproducible() == "it was guessed.");
}

BOOST_AUTO_TEST_CASE(images_samplers_and_null_pointers) {
    const auto direct = [&](const Blob& y, auto how) {
        return lz.call("opencl1.2:(global int* out, image1d_t in, sampler_t how, global const int* none) {"
                       "    *out = read_imagei(in, how, 9).x + (none == 0); }",
                       {.global = 1},
                       {out(1), image(add(lz, y, 1), 4, image_format("r", "int")), how, nullptr});
    };
    const auto step = lz.record([&](const Blob& y, Varying<std::uint64_t> how) { return direct(y, how); });
    const auto bits = [](Addressing addressing) {
        return std::get<std::uint64_t>(sampler(addressing).value);
    };
    check_equal<int>(step(x, bits(Addressing::clamp_to_edge)), {5});
    const Blob other = lz.wrap(counting(4, 10)), again = step(other, bits(Addressing::clamp_to_edge));
    BOOST_TEST(lz.stats().pending_nodes == 1U);
    BOOST_TEST(merkle_ids({again}) == merkle_ids({direct(other, bits(Addressing::clamp_to_edge))}));
    check_equal<int>(again, {15});
    check_equal<int>(step(x, bits(Addressing::clamp)), {1});
}

BOOST_AUTO_TEST_CASE(reading_is_refused) {
    Blob leaked;
    const auto step = lz.record([&](const Blob& y, int how) {
        if (how == 0) (void)y.at<int>(0);
        if (how == 1) (void)x.digest();
        if (how == 2) lz.eval({add(lz, y, 1)});
        leaked = add(lz, y, 1);
        return y;
    });
    for (const int how : {0, 1, 2})
        check_throws<ArgumentError>([&] { return step(x, how); }, {"a recorded function can't read"});
    check_equal(step(x, 3), counting(4));
    check_throws<ArgumentError>([&] { return leaked.digest(); }, {"isn't among its results"});
}

BOOST_AUTO_TEST_CASE(recipes_and_ids_are_those_of_the_calls) {
    const auto direct = [&](const Blob& y, auto k) {
        const Blob first = add(lz, y, k);
        return std::vector{first, add(lz, first.slice(1, 2), 2).as<unsigned>()};
    };
    const auto step = lz.record([&](const Blob& y, Varying<int> k) { return direct(y, k); });
    (void)step(x, 1);
    const auto frames = step(step(x, 2)[0], 3);
    const auto calls = direct(direct(x, 2)[0], 3);
    BOOST_TEST(merkle_ids(frames) == merkle_ids(calls));
    BOOST_TEST(forest_of(frames).nodes.size() == forest_of(calls).nodes.size());
    BOOST_TEST(recipe_of(frames[0])->code == recipe_of(calls[0])->code);
    check_equal(remake(lz, frames)[0], counting(4, 5));
    check_equal<unsigned>(frames[1], {8, 9});
    BOOST_TEST(frames[0].evaluated());
    BOOST_TEST(!recipe_of(frames[0]));
}

BOOST_AUTO_TEST_CASE(host_calls_and_by_value_blobs_are_replayed_one_by_one) {
    const auto inner = lz.record([&](const Blob& y, Varying<int> k) { return add(lz, y, k); });
    const auto step = lz.record([&](const Blob& y, const Blob& by_value, Varying<int> k) {
        ++runs;
        return lz.apply([](const auto& blobs) { return blobs[0]; }, {add(lz, inner(y, k), by_value)});
    });
    for (int k = 0; k < 3; ++k) check_equal(step(x, lz.wrap(counting(1, k)), k), counting(4, 2 * k));
    BOOST_TEST(runs == 1);

    const auto later = lz.record(
        [&](Varying<int> k) { return lz.generate<int>(2, [k](std::size_t) { return k.value(); }); });
    const Blob one = later(1), two = later(2);
    check_equal<int>(two, {2, 2});
    check_equal<int>(one, {1, 1});
}

BOOST_AUTO_TEST_CASE(a_frame_that_does_not_fit_runs_in_parts) {
    constexpr std::size_t size = 1024;
    const Runtime tight{{.fusion = Fusion::never, .memory_limit = 3 * size * sizeof(int)}};
    const auto step = tight.record([&](const Blob& y, Varying<int> k) {
        std::vector<Blob> all{y};
        for (int i = 0; i < 6; ++i) all.push_back(add(tight, all.back(), k));
        return all;
    });
    for (int k = 1; k < 3; ++k) {
        const auto all = step(tight.wrap(counting(size)), k);
        for (int i = 6; i >= 0; --i) check_equal(all[i], counting(size, i * k));
    }
}

BOOST_AUTO_TEST_CASE(threads_share_a_recorded_function) {
    const auto step = lz.record([&](const Blob& y, Varying<int> k) { return add(lz, add(lz, y, k), 1); });
    std::atomic<int> wrong = 0;
    for (int round = 0; round < 10; ++round) {
        const Blob shared = step(step(x, round), 0);
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (int k = 0; k < 4; ++k)
            threads.emplace_back([&, k] {
                const Blob y = step(shared, k);
                if (k % 2 != 0) (void)recipe_of(shared);
                if (y.to_vector<int>() != counting(4, round + k + 3)) ++wrong;
            });
    }
    BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace lazycl::test
