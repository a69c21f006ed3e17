// A driver that isn't in the table of targets is compared with `reference` before it is believed.
#pragma once

#include "device/backends.hpp"

namespace lazycl::runtime {

/// The device's description, less the abilities that it turns out to lack, or with `unfit` set. The verdict
/// is kept for the process, and on disk for that version of the driver.
DeviceInfo after_self_test(const device::ListedDevice& listed);
/// The same if there is a verdict already. It runs nothing.
DeviceInfo after_earlier_self_test(const device::ListedDevice& listed);

} // namespace lazycl::runtime
