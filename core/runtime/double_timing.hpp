// Tells from the times of launches whether `double` is slow, even while a device has other work.
#pragma once

#include <cstdint>
#include <functional>

namespace lazycl::runtime {

/// The seconds that one launch takes with so many rounds of work in float, and in double.
using LaunchTimer = std::function<double(std::uint32_t float_rounds, std::uint32_t double_rounds)>;

struct DoubleRate {
    bool is_slow = false;
    /// Other work on the device or the host was too little to have changed the answer.
    bool is_sure = false;
};
DoubleRate time_doubles(const LaunchTimer& seconds);

} // namespace lazycl::runtime
