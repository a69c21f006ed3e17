#pragma once

#include <lazycl/opencl.hpp>
#include <lazycl/plugin.h>

namespace lazycl::device {

/// Turns the buffers and values in `args` that `op.code->special` marks into what they stand for. They then
/// point into `images`. Returns how many are left without the images' layouts. The op has passed
/// `check_dependnet`.
std::size_t describe_special_args(const DependOp& op, std::span<lazycl_arg> args,
                                  std::vector<lazycl_image>& images);

} // namespace lazycl::device
