// The devices that the plugins list, as they describe themselves.
#pragma once

#include "device/driver.hpp"

namespace lazycl::device {

struct Listing {
    std::vector<ListedDevice> devices;
    std::vector<DeviceEntry> problems;
};

/// Each plugin is asked once. These give the answer of one, which is empty if there is no such plugin; and
/// the device that a name such as "icd:1" stands for, or throw BackendUnavailable.
const Listing& listing_of(const std::string& plugin);
const ListedDevice& device_named(const std::string& name);

/// The one implementation of the port point, over a plugin's table.
std::shared_ptr<OpenCL> open_port(const ListedDevice& listed, const DeviceSettings& settings);

} // namespace lazycl::device
