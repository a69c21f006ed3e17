// The instructions that read and write images. They are the rules of docs/images.md.
#pragma once

#include "bytecode.hpp"

namespace lazycl::reference::ins {

/// Both take the lanes of the built-in's operands from the registers from `a` on. `b` is the ImageKind,
/// `size` the built-in, and `c` is 1 for coordinates that are floats. A read sets four registers from `out`
/// on.
extern const Handler read_image, write_image;

} // namespace lazycl::reference::ins
