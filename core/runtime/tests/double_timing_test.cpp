// Made-up devices, whose launches other work delays.
#include "runtime/double_timing.hpp"

#include <boost/test/unit_test.hpp>

#include <random>

namespace {

/// A `double` costs `ratio` floats. With that `chance` a launch waits for up to `most_delay` seconds.
lazycl::runtime::DoubleRate time_made_up(double ratio, double chance, double most_delay, unsigned seed) {
    std::mt19937 generator{seed};
    std::uniform_real_distribution<double> uniform;
    return lazycl::runtime::time_doubles([&](std::uint32_t floats, std::uint32_t doubles) {
        const double delay = uniform(generator) < chance ? uniform(generator) * most_delay : 0;
        return 30e-6 + 0.2e-6 * (floats + ratio * doubles) + delay;
    });
}

} // namespace

BOOST_AUTO_TEST_CASE(other_work_doesnt_change_whether_doubles_are_slow) {
    for (const double ratio : {1, 2, 8, 64}) {
        for (const double chance : {0.0, 0.5, 1.0}) {
            for (unsigned seed = 0; seed < 100; ++seed) {
                const auto rate = time_made_up(ratio, chance, 10e-3, seed);
                BOOST_TEST_REQUIRE(rate.is_slow == (ratio > 3));
                BOOST_TEST_REQUIRE(rate.is_sure);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(one_launch_with_the_whole_device_gives_no_sure_answer) {
    unsigned launches = 0;
    const auto rate = lazycl::runtime::time_doubles([&](std::uint32_t floats, std::uint32_t doubles) {
        const bool is_alone = floats != 0 && ++launches % 6 == 0;
        return 30e-6 + (is_alone ? 0.2e-6 : 0.6e-6) * (floats + 2.0 * doubles);
    });
    BOOST_TEST(!rate.is_sure);
}

BOOST_AUTO_TEST_CASE(a_timing_on_a_swamped_device_is_not_sure) {
    for (unsigned seed = 0; seed < 100; ++seed) BOOST_TEST_REQUIRE(!time_made_up(2, 1, 1, seed).is_sure);
}
