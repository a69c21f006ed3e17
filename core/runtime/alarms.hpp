// For a driver that cuts long loops short in silence. The compiler's `watch_loops` makes kernels notice.
#pragma once

#include <lazycl/opencl.hpp>

namespace lazycl::runtime {

/// A port that gives such kernels their alarms, waits for them, and throws Unsupported if one was raised. For
/// any other driver it is `port` itself.
std::shared_ptr<OpenCL> heeding_alarms(std::shared_ptr<OpenCL> port);

} // namespace lazycl::runtime
