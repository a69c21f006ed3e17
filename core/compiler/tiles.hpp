#pragma once

#include "compiler/study.hpp"

namespace lazycl::compiler {

/// Adds the tiles that suit a call on a GPU, the most promising first. `fit` has plain ids.
void add_tiles(const Study& study, const Call& call, const Fit& fit, Schedules& found);

/// About how many instructions the driver would get for it.
std::size_t weight_of(const Region& region);

} // namespace lazycl::compiler
