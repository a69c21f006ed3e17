// Times launches against each other, on buffers of zeros.
#pragma once

#include "plan/net.hpp"

#include <atomic>

namespace lazycl::runtime {

/// A net of one launch of `task`, on buffers of its own.
plan::Net net_for_race(const plan::Task& task, const DeviceInfo& device);

/// The seconds that each op of `net` takes. All have the same buffers. One that falls far behind isn't timed
/// again, and one without code isn't run and takes for ever. `launches` counts them before they start.
std::vector<double> race(OpenCL& port, const plan::Net& net, std::span<const std::byte> scalars,
                         std::atomic<std::uint64_t>& launches);

} // namespace lazycl::runtime
