// Work that must not be repeated, and bytes that must not be copied.
#include "tests/support.hpp"

#include <lazycl/job.hpp>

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

BOOST_AUTO_TEST_SUITE_END()
