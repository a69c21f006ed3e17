#pragma once

#include "compiler/lanes/strides.hpp"

namespace lazycl::compiler {

/// A rough guess at how many times faster the loop runs with its work-items as so many lanes.
double gain_from_lanes(const ItemLoop& items, const Strides& strides, unsigned lanes);

} // namespace lazycl::compiler
