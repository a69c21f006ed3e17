// No query of OpenCL's says how quick a device's `double` is, so it is timed.
#pragma once

#include "device/backends.hpp"

namespace lazycl::runtime {

/// For `DeviceInfo::slow_doubles`. LAZYCL_DOUBLES decides if it is set. Otherwise a GPU of the loader's is
/// timed until an answer is sure, and any other device counts as quick.
bool has_slow_doubles(const device::ListedDevice& listed);

} // namespace lazycl::runtime
