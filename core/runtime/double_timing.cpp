#include "runtime/double_timing.hpp"

#include <algorithm>
#include <array>

namespace lazycl::runtime {
namespace {

/// From this cost of an fma in double over one in float, the guesses from floats are the quicker.
constexpr double slow_ratio = 3;
/// The work grows until it takes the first beyond an empty launch, or on a busy machine up to the second.
constexpr double long_enough_seconds = 2e-3, too_long_seconds = 0.05;

} // namespace

DoubleRate time_doubles(const LaunchTimer& seconds) {
    double delay = 0;
    for (std::uint32_t rounds = 4;; rounds *= 4) {
        // The three take turns, so that other work delays them alike. The empty launch shows by how much.
        std::array<double, 6> empty{}, floats{}, doubles{};
        for (std::size_t turn = 0; turn < empty.size(); ++turn) {
            empty[turn] = seconds(0, 0);
            doubles[turn] = seconds(0, rounds);
            floats[turn] = seconds(rounds, 0);
        }
        const auto [least, most] = std::ranges::minmax(empty);
        delay = std::max(delay / 2, most);
        const double in_double = std::ranges::min(doubles) - least;
        const bool is_slow = in_double > slow_ratio * (std::ranges::min(floats) - least);
        bool is_sure = in_double > std::max(long_enough_seconds, 4 * delay);
        // The device's share may change from turn to turn, so no turn may clearly say otherwise.
        for (std::size_t turn = 0; turn < empty.size(); ++turn) {
            const double ratio = (doubles[turn] - least) / std::max(floats[turn] - least, 1e-9);
            is_sure &= is_slow ? ratio > 0.9 * slow_ratio : ratio < 1.1 * slow_ratio;
        }
        if (is_sure || in_double > too_long_seconds || rounds > 1 << 16) return {is_slow, is_sure};
    }
}

} // namespace lazycl::runtime
