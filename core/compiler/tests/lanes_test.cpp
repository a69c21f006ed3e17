// Work-items that run as the lanes of vectors give the bits of `reference`.
#include "support.hpp"

namespace compiler_test {
namespace {

const std::string lanes_code = "opencl1.2:"
#include "lanes.cl.inc"
    ;

void check_lanes(const std::string& kernel, std::size_t group = 0) {
    // The last vector of the launch, and of each group, is partial.
    constexpr std::size_t n = 7 * 29;
    const Launch launch{.global = n, .local = group == 0 ? Sizes{} : Sizes{group}, .kernel = kernel};
    check_as_it_is([&](const Runtime& lz) {
        const Blob k = lz.generate<std::int32_t>(n, [](std::size_t i) { return i * i * 2654435761U % 100; });
        const Blob x =
            lz.generate<float>(n, [](std::size_t i) { return static_cast<float>(i * 37 % 101) / 101; });
        return std::vector{lz.call(lanes_code, launch, {out(n), x, k, n})};
    });
    if (const DeviceInfo device = Runtime{}.device(); device.backend == "pocl")
        BOOST_TEST(strict_source(lanes_code, launch, device, "form_lanes").find("scatter") !=
                   std::string::npos);
}

} // namespace

BOOST_AUTO_TEST_CASE(lanes_that_are_left_out_touch_nothing) { check_lanes("guards"); }
BOOST_AUTO_TEST_CASE(lanes_leave_loops_at_different_times) { check_lanes("uneven_loops"); }
BOOST_AUTO_TEST_CASE(lanes_go_through_counted_loops_together) { check_lanes("counted_loops"); }
BOOST_AUTO_TEST_CASE(lanes_have_their_own_arrays) { check_lanes("arrays_and_math"); }
BOOST_AUTO_TEST_CASE(lanes_take_vectors_apart_and_put_them_together) { check_lanes("interleaved"); }
BOOST_AUTO_TEST_CASE(lanes_run_between_barriers) { check_lanes("groups", 29); }

} // namespace compiler_test
