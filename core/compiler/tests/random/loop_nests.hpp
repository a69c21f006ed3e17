#pragma once

#include "program.hpp"

namespace random_kernels {

/// Products, distances and sums over rows, in the many ways that people spell them, at sizes that leave
/// partial tiles. With LAZYCL_FORCE_PASSES they meet every pass that reorders work-items. With `overruns`,
/// some inputs end too soon.
Program generate_loop_nests(std::uint64_t seed, unsigned kernels, const Abilities& abilities, bool overruns);

} // namespace random_kernels
