#pragma once

namespace lazycl::python {

/// Makes the module lazycl._arrays, which lazycl/_arrays.pyi describes.
void bind_arrays();

} // namespace lazycl::python
