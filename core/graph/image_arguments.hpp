#pragma once

#include <lazycl/call.hpp>

namespace lazycl::graph {

/// Throws ArgumentError for one that `image` would not have made.
void check_layout(const ImageLayout& layout);
/// Whether `sampler` makes this number.
bool is_sampler(std::uint64_t bits);
/// "640 x 480 pixels of rgba float".
std::string describe(const ImageLayout& layout);

} // namespace lazycl::graph
