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

BOOST_AUTO_TEST_SUITE_END()
