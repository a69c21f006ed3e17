#include "khronos/images.hpp"

#include <lazycl/image_format.hpp>

#include <fmt/core.h>

#include <cstring>

namespace lazycl::khronos {

OwnedMem create_image(const lazycl_device& device, const lazycl_arg& arg) {
    constexpr std::array<cl_mem_object_type, 6> types{
        CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE1D_BUFFER, CL_MEM_OBJECT_IMAGE1D_ARRAY,
        CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY,  CL_MEM_OBJECT_IMAGE3D};
    const lazycl_image& image = *arg.image;
    cl_image_desc shape{};
    shape.image_type = types.at(image.kind - LAZYCL_IMAGE_1D);
    shape.image_width = image.size[0];
    if (image.kind >= LAZYCL_IMAGE_2D) shape.image_height = image.size[1];
    if (image.kind == LAZYCL_IMAGE_3D) shape.image_depth = image.size[2];
    if (image.kind == LAZYCL_IMAGE_1D_ARRAY) shape.image_array_size = image.size[1];
    if (image.kind == LAZYCL_IMAGE_2D_ARRAY) shape.image_array_size = image.size[2];
    if (image.kind == LAZYCL_IMAGE_1D_BUFFER) shape.buffer = arg.buffer->mem.get();
    const cl_image_format format{image.channel_order, image.channel_type};
    cl_int code = CL_SUCCESS;
    // Even an output that the kernel never writes may be declared `write_only`.
    OwnedMem made{cl.clCreateImage(device.context.get(), CL_MEM_READ_WRITE, &format, &shape, nullptr, &code)};
    if (code == CL_IMAGE_FORMAT_NOT_SUPPORTED || code == CL_INVALID_IMAGE_FORMAT_DESCRIPTOR ||
        code == CL_INVALID_IMAGE_SIZE || code == CL_INVALID_IMAGE_DESCRIPTOR || code == CL_INVALID_OPERATION)
        throw Failure{
            LAZYCL_UNSUPPORTED,
            fmt::format("the driver has no image of {} x {} x {} pixels of {} {}: {}. A strict call has.",
                        image.size[0], image.size[1], image.size[2],
                        name_of(static_cast<ChannelOrder>(image.channel_order)),
                        name_of(static_cast<ChannelType>(image.channel_type)), error_name(code))};
    device.check(code, "clCreateImage");
    return made;
}

cl_sampler find_sampler(lazycl_device& device, const lazycl_arg& arg) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, arg.value, sizeof bits);
    const std::lock_guard lock{device.samplers_mutex};
    OwnedSampler& sampler = device.samplers[bits];
    if (sampler) return sampler.get();
    cl_int code = CL_SUCCESS;
    sampler.reset(cl.clCreateSampler(device.context.get(), bits & 1, CL_ADDRESS_NONE + (bits & 14) / 2,
                                     (bits & 32) != 0 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code));
    device.check(code, "clCreateSampler");
    return sampler.get();
}

} // namespace lazycl::khronos
