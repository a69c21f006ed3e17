// A kernel that calls atomic_add_exact gets accumulators in the place of those buffers. For each, a launch
// before it lays them out, and one after it rounds the sums into the buffer.
#pragma once

#include "plan/schedule.hpp"

namespace lazycl::plan {

/// Whether the device gets the kernel's own source, and not what our compiler makes of it.
bool runs_as_written(const graph::KernelSource& source, const DeviceInfo& device);

/// Does that for the schedule's last task, if it needs it.
void add_accumulators(Schedule& schedule, const DeviceInfo& device);

} // namespace lazycl::plan
