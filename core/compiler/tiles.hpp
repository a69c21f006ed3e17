#pragma once

#include "compiler/study.hpp"

namespace lazycl::compiler {

/// Adds the tiles that suit a call on a GPU, the most promising first. `fit` has plain ids.
void add_tiles(const Study& study, const Call& call, const Fit& fit, Schedules& found);

} // namespace lazycl::compiler
