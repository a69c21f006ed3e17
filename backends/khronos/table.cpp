// The module's edge, where exceptions become statuses.
#include "khronos/commands.hpp"
#include "khronos/waits.hpp"

#include <algorithm>

namespace lazycl::khronos {
namespace {

/// Plain bytes, since it may be needed after thread-local objects are destroyed. Long logs are cut.
thread_local std::array<char, 16384> last_error;

lazycl_status remember(lazycl_status status, std::string_view text) noexcept {
    last_error[text.copy(last_error.data(), last_error.size() - 1)] = '\0';
    return status;
}

template <auto function, class... Args>
lazycl_status guarded(Args... args) noexcept {
    try {
        function(args...);
        return LAZYCL_OK;
    } catch (const Failure& failure) {
        return remember(failure.status, failure.what());
    } catch (const std::bad_alloc&) {
        return remember(LAZYCL_OUT_OF_MEMORY, "the host is out of memory");
    } catch (const std::exception& error) {
        return remember(LAZYCL_FAILED, error.what());
    }
}

template <class Object>
void destroy(Object* object) {
    delete object;
}

const Found* listed = nullptr; // never freed: open devices refer to it

void list_devices(lazycl_device_sink sink, void* context) noexcept {
    listed = new Found{discover()}; // NOLINT(bugprone-unhandled-exception-at-new)
    for (const auto& device : listed->devices) {
        auto info = device.info;
        info.name = device.name.c_str();
        info.vendor = device.vendor.c_str();
        info.driver = device.driver.c_str();
        info.version = device.version.c_str();
        sink(context, &info);
    }
    for (const auto& problem : listed->problems) {
        const lazycl_device_info info{sizeof info, problem.text.c_str(), problem.mend.c_str()};
        sink(context, &info);
    }
}

void open_device(std::size_t index, lazycl_device** device) {
    *device = new lazycl_device{listed->devices.at(index)};
}

void compile(lazycl_device* device, const char* source, const char* options, lazycl_program** program) {
    *program = new lazycl_program{*device, source, options};
}

void create_kernel(lazycl_program* program, const char* name, lazycl_kernel** kernel,
                   std::size_t* max_group_items) {
    *kernel = new lazycl_kernel{*program, name, *max_group_items};
}

void allocate(lazycl_device* device, std::size_t size, lazycl_buffer** buffer) {
    // Asked this way PoCL allocates now. Otherwise it does at the first use, and aborts if it can't.
    *buffer =
        new lazycl_buffer{*device, device->found.is_pocl_cpu ? CL_MEM_ALLOC_HOST_PTR : cl_mem_flags{0}, size};
}

void import_host(lazycl_device* device, void* memory, std::size_t size, lazycl_buffer** buffer) {
    *buffer = new lazycl_buffer{*device, CL_MEM_USE_HOST_PTR, size, memory};
}

void create_queue(lazycl_device* device, int timed, lazycl_queue** queue) {
    *queue = new lazycl_queue{*device, timed != 0};
}

void allocate_pinned(lazycl_device* device, std::size_t size, lazycl_buffer** handle, void** memory) {
    auto buffer = std::make_unique<lazycl_buffer>(*device, CL_MEM_ALLOC_HOST_PTR, size);
    buffer->map(size);
    *memory = buffer->mapped;
    *handle = buffer.release();
}

void save_binary(lazycl_program* program, lazycl_bytes_sink sink, void* context) {
    const auto binary = program->binary();
    sink(context, binary.data(), binary.size());
}

void load_binary(lazycl_device* device, const void* bytes, std::size_t size, const char* options,
                 lazycl_program** program) {
    *program = new lazycl_program{*device, bytes, size, options};
}

constexpr lazycl_backend backend{
    .struct_size = sizeof(lazycl_backend),
    .list_devices = list_devices,
    .open = guarded<open_device>,
    .close = destroy,
    .compile = guarded<compile>,
    .release_program = destroy,
    .create_kernel = guarded<create_kernel>,
    .release_kernel = destroy,
    .allocate = guarded<allocate>,
    .import_host = guarded<import_host>,
    .release_buffer = destroy,
    .write = guarded<write>,
    .read = guarded<read>,
    .copy = guarded<copy>,
    .zero = guarded<zero>,
    .launch = guarded<launch>,
    .create_queue = guarded<create_queue>,
    .release_queue = destroy,
    .flush = guarded<flush>,
    .finish = guarded<finish>,
    .wait = guarded<wait>,
    .has_finished = has_finished,
    .release_event = release_event,
    .event_times = guarded<event_times>,
    .allocate_pinned = guarded<allocate_pinned>,
    .save_binary = guarded<save_binary>,
    .load_binary = guarded<load_binary>,
};

const char* error_text() { return last_error.data(); }

} // namespace

const lazycl_plugin* plugin() {
    static constexpr lazycl_plugin tables{sizeof(lazycl_plugin), LAZYCL_PLUGIN_MAJOR, LAZYCL_PLUGIN_MINOR,
                                          error_text, &backend};
    return &tables;
}

} // namespace lazycl::khronos
