#pragma once

#include "graph/kernel_source.hpp"

#include <lazycl/call.hpp>

namespace lazycl::graph {

/// The most work-items in a launch, and the most bytes in a blob. It keeps products and sums of sizes in
/// range.
inline constexpr std::size_t largest_size = std::size_t{1} << 48;

/// Checks a launch's sizes, and fills in the `local` size where the rules fix one. Throws ArgumentError.
ForkSize fork_for(const KernelSource& source, const Launch& launch);

/// Dimension by dimension, the largest divisor of the global size that keeps the product within `most_items`.
std::array<std::size_t, 3> dividing_group(const ForkSize& fork, std::size_t most_items);

} // namespace lazycl::graph
