// `lazycl conform`: the acceptance test for a device, a driver or a plugin.
#pragma once

#include <string>
#include <vector>

namespace lazycl::cli {

/// Prints the device and a verdict for each group of cases. Returns 1 if any case was wrong, else 0.
/// If there are `prefixes`, it runs only the groups whose names start with one.
int conform(const std::string& backend, const std::vector<std::string>& prefixes = {});

} // namespace lazycl::cli
