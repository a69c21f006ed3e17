#pragma once

#include <nanobind/nanobind.h>

namespace lazycl::python {

/// What lazycl/_recorded.py and lazycl/_varying.py are made of.
void bind_recorder(nanobind::module_& module);

} // namespace lazycl::python
