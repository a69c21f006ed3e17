// The library's values to and from the plain Python ones that lazycl/_core.pyi describes.
#pragma once

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>
#include <lazycl/job.hpp>

#include <nanobind/nanobind.h>

namespace lazycl::python {

namespace nb = nanobind;

/// Of a `str` or a `bytes`, which must outlive it.
std::string_view text_of(nb::handle text);
std::string repr_of(nb::handle value);

Type type_from(nb::handle name);
Launch launch_from(nb::handle fields);
Image image_from(nb::handle fields);
Argument::Value value_from(nb::handle value);
std::vector<Argument> arguments_from(nb::handle pairs);

/// Bytes that are not UTF-8, as a driver's or a source file's may be, become U+FFFD.
nb::object to_python(std::string_view text);
nb::object to_python(const DeviceInfo& info);
nb::object to_python(const Stats& stats);
nb::object to_python(const Forest& forest);

/// Raises the Python error of the same name.
void raise_in_python(const Error& error);

} // namespace lazycl::python
