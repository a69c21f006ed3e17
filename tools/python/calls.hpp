// Calls as users write them. They are bound here because a frame loop makes thousands.
#pragma once

#include <nanobind/nanobind.h>

namespace lazycl::python {

void bind_caller(nanobind::module_& module);

} // namespace lazycl::python
