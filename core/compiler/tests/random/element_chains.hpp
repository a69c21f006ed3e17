#pragma once

#include "program.hpp"

namespace random_kernels {

/// Calls that each make one element of a box for each work-item, under many launches, from operands that are
/// their own, broadcast or gathered. A chain may follow a product and end in a reduction. Now and then a call
/// reads a neighbour's element, and so must not be fused. With `overruns`, some gathers go out of bounds.
Program generate_element_chains(std::uint64_t seed, unsigned kernels, const Abilities& abilities,
                                bool overruns);

} // namespace random_kernels
