#pragma once

#include "program.hpp"

namespace random_kernels {

/// A program of the family `images`.
Program generate_with_images(std::uint64_t seed, unsigned kernels, const Abilities& abilities);

} // namespace random_kernels
