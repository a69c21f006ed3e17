// A driver's own images and samplers, for native calls. All throw Failure.
#pragma once

#include "khronos/objects.hpp"

namespace lazycl::khronos {

/// A new image for a LAZYCL_ARG_IMAGE. Only an `image1d_buffer_t` shares the buffer's pixels.
OwnedMem create_image(const lazycl_device& device, const lazycl_arg& arg);

/// For a LAZYCL_ARG_SAMPLER. It lasts as long as the device.
cl_sampler find_sampler(lazycl_device& device, const lazycl_arg& arg);

} // namespace lazycl::khronos
