#define BOOST_TEST_MODULE lazycl
#include <boost/test/unit_test.hpp>

#include <cstdlib>

// Meson sets this too, but the longer checks are run by hand.
[[maybe_unused]] const int garbage_is_on = setenv("LAZYCL_GARBAGE", "1", 0);
