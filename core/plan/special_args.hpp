// The images, samplers and null pointers of a kernel that a port runs as it is written.
#pragma once

#include "clc/kernel.hpp"

#include <lazycl/opencl.hpp>

namespace lazycl::plan {

std::vector<SpecialArg> special_args(const clc::Kernel& kernel);

/// The kind of argument that the kernel has and the device doesn't take, or nothing.
std::string_view untaken_arguments(const clc::Kernel& kernel, const DeviceInfo& device);

} // namespace lazycl::plan
