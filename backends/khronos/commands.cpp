#include "khronos/commands.hpp"

#include "clc/large_stack.hpp"
#include "khronos/images.hpp"
#include "khronos/pocl_limits.hpp"
#include "khronos/pocl_turns.hpp"
#include "khronos/waits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

namespace lazycl::khronos {
namespace {

/// Calls `function(queue, args..., wait count, wait list, event)`.
template <class Function, class... Args>
void enqueue(const lazycl_order& order, bool likely_last, const char* call, Function function, Args... args) {
    auto& queue = *order.queue;
    const auto* waits = order.wait_count != 0 ? reinterpret_cast<const cl_event*>(order.waits) : nullptr;
    cl_event event = nullptr;
    queue.device.check(function(queue.queue.get(), args..., static_cast<cl_uint>(order.wait_count), waits,
                                order.done != nullptr || likely_last ? &event : nullptr),
                       call);
    if (order.done != nullptr) *order.done = reinterpret_cast<lazycl_event*>(event);
    ++queue.commands;
    queue.gave_event |= order.done != nullptr;
    queue.last.reset(order.done == nullptr ? event : nullptr);
}

/// Most launches change few of their kernel's arguments, and a driver takes its time over each.
void set_argument(const lazycl_device& device, lazycl_kernel::Instance& instance, cl_uint index,
                  const lazycl_arg& arg) {
    auto& held = instance.arguments[index];
    const bool is_buffer = arg.kind == LAZYCL_ARG_BUFFER;
    const std::uint64_t identity = is_buffer ? arg.buffer->serial : arg.bytes;
    const auto* value = static_cast<const unsigned char*>(arg.value);
    const auto* value_end = arg.kind == LAZYCL_ARG_VALUE ? value + arg.bytes : value;
    if (held.is_set && held.kind == arg.kind && held.identity == identity &&
        std::equal(value, value_end, held.value.begin()))
        return;

    held.value.assign(value, value_end); // which also aligns it
    cl_mem mem = is_buffer ? arg.buffer->mem.get() : nullptr;
    const void* pointer = arg.kind == LAZYCL_ARG_VALUE ? held.value.data() : nullptr;
    const cl_int code =
        is_buffer || arg.kind == LAZYCL_ARG_NULL
            ? cl.clSetKernelArg(instance.kernel.get(), index, sizeof(cl_mem), &mem)
            : cl.clSetKernelArg(instance.kernel.get(), index, std::max<std::size_t>(arg.bytes, 1), pointer);
    if (code != CL_SUCCESS) device.fail(code, fmt::format("clSetKernelArg for argument {}", index).c_str());
    held.is_set = true;
    held.kind = arg.kind;
    held.identity = identity;
}

constexpr std::array<std::size_t, 3> image_origin{};

/// NVIDIA 580 answers CL_INVALID_VALUE to a copy from a buffer into some other kinds of image.
bool goes_through_host(const lazycl_image& image) {
    return image.kind != LAZYCL_IMAGE_2D && image.kind != LAZYCL_IMAGE_3D;
}

void fill_image(const lazycl_order& order, const lazycl_arg& from, cl_mem image) {
    if (!goes_through_host(*from.image))
        return enqueue(order, false, "clEnqueueCopyBufferToImage", cl.clEnqueueCopyBufferToImage,
                       from.buffer->mem.get(), image, std::size_t{0}, image_origin.data(), from.image->size);
    std::vector<std::byte> pixels(from.bytes);
    enqueue(order, false, "clEnqueueReadBuffer", cl.clEnqueueReadBuffer, from.buffer->mem.get(),
            cl_bool{CL_TRUE}, std::size_t{0}, from.bytes, pixels.data());
    enqueue(order, false, "clEnqueueWriteImage", cl.clEnqueueWriteImage, image, cl_bool{CL_TRUE},
            image_origin.data(), from.image->size, std::size_t{0}, std::size_t{0}, pixels.data());
}

void empty_image(const lazycl_order& order, const lazycl_arg& to, cl_mem image) {
    if (!goes_through_host(*to.image))
        return enqueue(order, false, "clEnqueueCopyImageToBuffer", cl.clEnqueueCopyImageToBuffer, image,
                       to.buffer->mem.get(), image_origin.data(), to.image->size, std::size_t{0});
    std::vector<std::byte> pixels(to.bytes);
    lazycl_order first = order;
    first.done = nullptr;
    enqueue(first, false, "clEnqueueReadImage", cl.clEnqueueReadImage, image, cl_bool{CL_TRUE},
            image_origin.data(), to.image->size, std::size_t{0}, std::size_t{0}, pixels.data());
    enqueue(order, false, "clEnqueueWriteBuffer", cl.clEnqueueWriteBuffer, to.buffer->mem.get(),
            cl_bool{CL_TRUE}, std::size_t{0}, to.bytes, pixels.data());
}

/// Each image is made for this launch: filled from its buffer before, and copied back after if it is written.
void launch_with_images(const lazycl_order& order, const lazycl_launch& wanted) {
    std::vector<lazycl_arg> args(wanted.arg_count);
    std::vector<const lazycl_arg*> pointers;
    std::list<cl_sampler> samplers;
    std::list<lazycl_buffer> images;
    std::vector<std::pair<const lazycl_arg*, cl_mem>> written;
    lazycl_order step = order;
    step.done = nullptr;
    for (std::size_t i = 0; i < args.size(); ++i) {
        const lazycl_arg& given = *wanted.args[i];
        pointers.push_back(&(args[i] = given));
        if (given.kind == LAZYCL_ARG_SAMPLER)
            args[i] = {sizeof given, LAZYCL_ARG_VALUE, nullptr,
                       &samplers.emplace_back(find_sampler(*order.device, given)), sizeof(cl_sampler)};
        if (given.kind != LAZYCL_ARG_IMAGE) continue;
        args[i] = {sizeof given, LAZYCL_ARG_BUFFER,
                   &images.emplace_back(*order.device, create_image(*order.device, given))};
        if (given.image->kind == LAZYCL_IMAGE_1D_BUFFER) continue;
        cl_mem image = images.back().mem.get();
        fill_image(step, given, image);
        step.wait_count = 0;
        if (given.image->written != 0) written.emplace_back(&given, image);
    }
    lazycl_launch plain = wanted;
    plain.args = pointers.data();
    launch(&(written.empty() ? order : step), &plain);
    for (const auto& [given, image] : written) {
        if (image == written.back().second) step.done = order.done;
        empty_image(step, *given, image);
    }
    // A driver should keep an image until its commands have finished. PoCL 3 frees one that lies over a
    // buffer.
    if (order.device->found.is_pocl_cpu) finish(order.queue);
}

} // namespace

void write(const lazycl_order* order, lazycl_buffer* to, std::size_t offset, const void* from,
           std::size_t size) {
    enqueue(*order, false, "clEnqueueWriteBuffer", cl.clEnqueueWriteBuffer, to->mem.get(), cl_bool{CL_FALSE},
            offset, size, from);
}

void read(const lazycl_order* order, void* to, lazycl_buffer* from, std::size_t offset, std::size_t size) {
    enqueue(*order, true, "clEnqueueReadBuffer", cl.clEnqueueReadBuffer, from->mem.get(), cl_bool{CL_FALSE},
            offset, size, to);
}

void copy(const lazycl_order* order, lazycl_buffer* to, std::size_t to_offset, lazycl_buffer* from,
          std::size_t from_offset, std::size_t size) {
    enqueue(*order, false, "clEnqueueCopyBuffer", cl.clEnqueueCopyBuffer, from->mem.get(), to->mem.get(),
            from_offset, to_offset, size);
}

void zero(const lazycl_order* order, lazycl_buffer* to, std::size_t offset, std::size_t size) {
    if (order->device->found.before_1_2) {
        const std::vector<unsigned char> zeros(size);
        return enqueue(*order, false, "clEnqueueWriteBuffer", cl.clEnqueueWriteBuffer, to->mem.get(),
                       cl_bool{CL_TRUE}, offset, size, zeros.data());
    }
    alignas(16) static constexpr std::array<unsigned char, 16> pattern{};
    std::size_t width = pattern.size();
    while ((offset | size) % width != 0) width /= 2;
    enqueue(*order, false, "clEnqueueFillBuffer", cl.clEnqueueFillBuffer, to->mem.get(), pattern.data(),
            width, offset, size);
}

void launch(const lazycl_order* order, const lazycl_launch* launch) {
    const auto needs_object = [](const lazycl_arg* arg) { return arg->kind >= LAZYCL_ARG_SAMPLER; };
    if (std::any_of(launch->args, launch->args + launch->arg_count, needs_object))
        return launch_with_images(*order, *launch);
    // If anything throws, the instance is dropped, and what it remembers with it.
    auto instance = launch->kernel->take();
    if (launch->arg_count != instance->arguments.size())
        throw Failure{LAZYCL_BAD_ARGUMENT, fmt::format("it takes {} arguments, and {} were given",
                                                       instance->arguments.size(), launch->arg_count)};
    const FoundDevice& found = order->device->found;
    if (found.is_pocl_cpu) {
        check_pocl_launch(found, *launch, *instance);
        order->queue->may_have_groups |=
            !std::equal(launch->global, launch->global + launch->dimensions, launch->local);
    }
    for (cl_uint i = 0; i < launch->arg_count; ++i)
        set_argument(*order->device, *instance, i, *launch->args[i]);
    const bool has_offset = (launch->offset[0] | launch->offset[1] | launch->offset[2]) != 0;
    const auto send = [&](bool with_event) {
        enqueue(*order, with_event, "clEnqueueNDRangeKernel", cl.clEnqueueNDRangeKernel,
                instance->kernel.get(), launch->dimensions, has_offset ? launch->offset : nullptr,
                launch->global, launch->local[0] != 0 ? launch->local : nullptr);
    };
    const auto send_for_event = [&send, order] {
        send(true);
        // A second reference has to wait for the lock that PoCL's threads take too.
        if (order->done == nullptr && !may_linger(*order->queue)) return order->queue->last.release();
        cl_event event = order->done != nullptr ? event_of(*order->done) : order->queue->last.get();
        cl.clRetainEvent(event);
        return event;
    };
    try {
        if (found.runs_on_caller) // whose stack may be too small for the compiler, let alone a work-group
            clc::run_on_large_stack([&] { launch_in_turn(*order->queue, *launch, send_for_event); });
        else if (found.is_pocl_cpu)
            launch_in_turn(*order->queue, *launch, send_for_event);
        else
            send(false);
    } catch (const Failure& failure) {
        const std::size_t items = launch->local[0] * launch->local[1] * launch->local[2];
        const std::size_t promised = launch->kernel->promised_group_items;
        if (items <= promised || failure.status == LAZYCL_DEVICE_LOST) throw;
        throw Failure{LAZYCL_UNSUPPORTED,
                      fmt::format("a group of {} work-items can't run, and the driver promises only {}: {}",
                                  items, promised, failure.what())};
    }
    launch->kernel->give_back(std::move(instance));
}

} // namespace lazycl::khronos
