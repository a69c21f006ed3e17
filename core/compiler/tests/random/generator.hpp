// Random programs that are well typed, end, and have no fault unless one is planted.
#pragma once

#include "program.hpp"

namespace random_kernels {

enum class Family : std::uint16_t {
    /// Kernels with barriers. The last calls the others first, so they are compiled once.
    groups,
    /// Likewise, but they don't observe their group.
    lone_items,
    /// Element-wise calls over one range, each of which reads earlier results.
    wide_chain,
    /// Small calls over different ranges, each of which reads any elements of earlier results.
    small_chain,
    /// Calls that read and write images, each of which reads the one before.
    images,
    /// See loop_nests.hpp.
    loop_nests,
    /// See element_chains.hpp.
    element_chains,
};

/// Of ten seeds in a row, four give groups, two a wide chain, one a small chain, one images and two lone
/// items. Of the last, every fourth gives loop nests instead, and of the wide chains, element chains.
Family family_of(std::uint64_t seed);

/// A seed gives the same program wherever the abilities are the same.
/// With `overruns` it is another, which may go out of bounds.
Program generate(std::uint64_t seed, unsigned kernels, const Abilities& abilities, bool overruns = false);

} // namespace random_kernels
