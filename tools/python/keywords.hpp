// The keywords of `Runtime.call`.
#pragma once

#include <lazycl/call.hpp>

#include <nanobind/nanobind.h>

namespace lazycl::python {

Launch launch_from_keywords(const nanobind::dict& keywords);

/// Any integer, NumPy's too, that is not negative. `what` names it in the error.
std::size_t size_from(std::string_view what, nanobind::handle value);

} // namespace lazycl::python
