// The `reference` backend's table: an interpreter on host memory, whose commands finish before they return.
#include "launch.hpp"

#include <lazycl/error.hpp>
#include <lazycl/plugin.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <list>
#include <sched.h>
#include <thread>
#include <unistd.h>

struct lazycl_device {
    lazycl::reference::Settings settings;
};
struct lazycl_program {
    lazycl::clc::Module module;
    lazycl::reference::Settings settings;
};
struct lazycl_kernel {
    lazycl::reference::LoadedKernel loaded;
};

namespace lazycl::reference {
namespace {

thread_local std::string last_error;

template <class Work>
lazycl_status guarded(Work work) noexcept {
    const auto fail = [](lazycl_status status, const char* text) {
        last_error = text;
        return status;
    };
    try {
        work();
        return LAZYCL_OK;
    } catch (const CompileError& error) {
        return fail(LAZYCL_COMPILE_ERROR, error.what());
    } catch (const KernelFault& error) {
        return fail(LAZYCL_KERNEL_FAULT, error.what());
    } catch (const Unsupported& error) {
        return fail(LAZYCL_UNSUPPORTED, error.what());
    } catch (const InputError& error) {
        return fail(LAZYCL_BAD_ARGUMENT, error.what());
    } catch (const OutOfMemory& error) {
        return fail(LAZYCL_OUT_OF_MEMORY, error.what());
    } catch (const std::bad_alloc&) {
        return fail(LAZYCL_OUT_OF_MEMORY, "the interpreter ran out of host memory");
    } catch (const std::exception& error) {
        return fail(LAZYCL_FAILED, error.what());
    }
}

unsigned usable_cores() {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return std::max(1U, std::thread::hardware_concurrency());
}

unsigned number_from(const char* variable, unsigned least, unsigned most, unsigned otherwise) {
    const char* text = std::getenv(variable);
    if (text == nullptr || *text == 0) return otherwise;
    char* end = nullptr;
    const unsigned long number = std::strtoul(text, &end, 10);
    if (*end == 0 && number >= least && number <= most) return number;
    throw ArgumentError(std::string(variable) + " is '" + text + "', but must be a number from " +
                        std::to_string(least) + " to " + std::to_string(most));
}

/// A buffer's handle is its address.
std::byte* bytes_of(lazycl_buffer* buffer) { return reinterpret_cast<std::byte*>(buffer); }

void list_devices(lazycl_device_sink sink, void* context) {
    const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const lazycl_device_info info{
        .struct_size = sizeof info,
        .name = "Reference interpreter",
        .vendor = "LazyCL",
        .driver = LAZYCL_VERSION,
        .version = "OpenCL 1.2 LazyCL reference",
        .kind = LAZYCL_DEVICE_CPU,
        .flags = LAZYCL_STRICT | LAZYCL_SHARES_HOST_MEMORY | LAZYCL_LITTLE_ENDIAN | LAZYCL_SUBNORMALS |
                 LAZYCL_EXACT_DIVISION | LAZYCL_DOUBLES | LAZYCL_ATOMICS64 | LAZYCL_EXACT_SUMS |
                 LAZYCL_IMAGES | LAZYCL_NULL_BUFFERS | LAZYCL_LATER_LANGUAGE,
        .compute_units = usable_cores(),
        .max_group_items = max_group_items,
        .max_group_size = {max_group_items, max_group_items, max_group_items},
        .local_bytes = max_local_bytes,
        .constant_bytes = memory,
        .parameter_bytes = std::size_t{1} << 20,
        .memory_bytes = memory,
        .max_allocation = std::min<std::size_t>(memory, pointers::bias - 1),
        .address_bits = 64,
    };
    sink(context, &info);
}

lazycl_status open_device(std::size_t /*index*/, lazycl_device** device) {
    return guarded([&] {
        *device =
            new lazycl_device{{.check_races = number_from("LAZYCL_CHECK_RACES", 0, 1, 1) != 0,
                               .threads = number_from("LAZYCL_REFERENCE_THREADS", 1, 4096, usable_cores())}};
    });
}

lazycl_status compile(lazycl_device* device, const char* source, const char* options,
                      lazycl_program** program) {
    return guarded([&] {
        *program = new lazycl_program{clc::compile({.text = source, .options = options}), device->settings};
        (*program)->settings.stray_loads_read_zero =
            std::string_view{options}.ends_with(LAZYCL_STRAY_LOADS_READ_ZERO);
    });
}

lazycl_status create_kernel(lazycl_program* program, const char* name, lazycl_kernel** kernel,
                            std::size_t* /*max_group_items*/) {
    return guarded([&] {
        const auto& kernels = program->module.kernels;
        const auto found = std::find_if(kernels.begin(), kernels.end(),
                                        [&](const clc::Kernel& each) { return each.name == name; });
        if (found == kernels.end())
            throw CompileError(std::string("the program has no kernel '") + name + "'");
        *kernel =
            new lazycl_kernel{{*found, translate(*found->program, *found->function), program->settings}};
    });
}

ImageLayout layout_of(const lazycl_image& image) {
    ImageLayout layout{.format = {static_cast<ChannelOrder>(image.channel_order),
                                  static_cast<ChannelType>(image.channel_type)}};
    std::copy_n(image.size, 3, layout.size.begin());
    return layout;
}

lazycl_status launch_kernel(const lazycl_order* /*order*/, const lazycl_launch* request) {
    return guarded([&] {
        ForkSize fork{.dimensions = request->dimensions};
        std::copy_n(request->global, 3, fork.global.begin());
        std::copy_n(request->local, 3, fork.local.begin());
        std::copy_n(request->offset, 3, fork.offset.begin());
        std::vector<Argument> arguments(request->arg_count);
        std::transform(
            request->args, request->args + request->arg_count, arguments.begin(), [](const lazycl_arg* arg) {
                if (arg->kind == LAZYCL_ARG_NULL) return Argument{.is_null = true};
                if (arg->kind == LAZYCL_ARG_BUFFER || arg->kind == LAZYCL_ARG_IMAGE)
                    return Argument{bytes_of(arg->buffer), arg->bytes};
                if (arg->kind == LAZYCL_ARG_LOCAL) return Argument{nullptr, arg->bytes};
                return Argument{static_cast<std::byte*>(const_cast<void*>(arg->value)), arg->bytes};
            });
        std::list<ImageLayout> layouts;
        for (const lazycl_arg* arg : std::span{request->args, request->arg_count})
            if (arg->kind == LAZYCL_ARG_IMAGE)
                arguments.push_back(
                    {reinterpret_cast<std::byte*>(&layouts.emplace_back(layout_of(*arg->image))),
                     sizeof(ImageLayout)});
        launch(request->kernel->loaded, fork, arguments);
    });
}

constexpr lazycl_backend backend{
    .struct_size = sizeof(lazycl_backend),
    .list_devices = list_devices,
    .open = open_device,
    .close = [](lazycl_device* device) { delete device; },
    .compile = compile,
    .release_program = [](lazycl_program* program) { delete program; },
    .create_kernel = create_kernel,
    .release_kernel = [](lazycl_kernel* kernel) { delete kernel; },
    .import_host = [](lazycl_device*, void* memory, std::size_t, lazycl_buffer** buffer) -> lazycl_status {
        *buffer = static_cast<lazycl_buffer*>(memory);
        return LAZYCL_OK;
    },
    .release_buffer = [](lazycl_buffer*) {},
    .copy = [](const lazycl_order*, lazycl_buffer* to, std::size_t to_offset, lazycl_buffer* from,
               std::size_t from_offset, std::size_t size) -> lazycl_status {
        std::memcpy(bytes_of(to) + to_offset, bytes_of(from) + from_offset, size);
        return LAZYCL_OK;
    },
    .zero = [](const lazycl_order*, lazycl_buffer* to, std::size_t offset,
               std::size_t size) -> lazycl_status {
        std::memset(bytes_of(to) + offset, 0, size);
        return LAZYCL_OK;
    },
    .launch = launch_kernel,
};

constexpr lazycl_plugin plugin{
    .struct_size = sizeof(lazycl_plugin),
    .major = LAZYCL_PLUGIN_MAJOR,
    .minor = LAZYCL_PLUGIN_MINOR,
    .error_text = [] { return last_error.c_str(); },
    .backend = &backend,
};

} // namespace
} // namespace lazycl::reference

const lazycl_plugin* lazycl_plugin_entry() { return &lazycl::reference::plugin; }
