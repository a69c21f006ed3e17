#pragma once

#include <cstdint>
#include <string>

namespace lazycl::math::test {

/// Compares each quicker way to a float function with the plain one, on the device, for every `stride`-th bit
/// pattern. Prints a line for each, and returns whether all were the same.
bool check_guesses(std::uint64_t stride, const std::string& backend);

} // namespace lazycl::math::test
