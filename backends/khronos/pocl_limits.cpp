#include "khronos/pocl_limits.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>

namespace lazycl::khronos {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
/// What glibc gives a thread under `ulimit -s unlimited`.
constexpr std::size_t least_stack_bytes = 2 * mebibyte;
constexpr std::uint64_t most_pocl_groups = 0xffff'ffff;

std::size_t soft_limit(int resource) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

/// A stack is only address space until it is touched, but that may be limited too.
std::size_t wanted_stack_bytes() {
    const std::size_t room = std::min(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
    const std::size_t share = room / 32 / std::max(std::thread::hardware_concurrency(), 1U);
    return std::clamp<std::size_t>(share / mebibyte, 8, 128) * mebibyte;
}

struct KernelThread {
    std::thread::id id;
    std::size_t stack_bytes = least_stack_bytes;
};

void CL_CALLBACK describe_this_thread(void* argument) {
    KernelThread& thread = **static_cast<KernelThread**>(argument);
    thread.id = std::this_thread::get_id();
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
    pthread_attr_getstacksize(&attributes, &thread.stack_bytes);
    pthread_attr_destroy(&attributes);
}

KernelThread kernel_thread_of(const FoundDevice& found) {
    KernelThread thread;
    try {
        const lazycl_device device{found};
        auto* queue = device.side_queue.get();
        void* argument = &thread;
        check(cl.clEnqueueNativeKernel(queue, describe_this_thread, &argument, sizeof argument, 0, nullptr,
                                       nullptr, 0, nullptr, nullptr),
              "clEnqueueNativeKernel");
        cl.clFinish(queue);
    } catch (const Failure&) { // the least is assumed, and opening the device will say what is wrong with it
    }
    return thread;
}

std::string pocl_cache_folder() {
    const std::pair<const char*, const char*> places[]{
        {"POCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/pocl"}, {"HOME", "/.cache/pocl"}};
    for (const auto& [variable, rest] : places)
        if (const char* start = std::getenv(variable); start != nullptr && *start != '\0')
            return std::string{start} + rest;
    return "/tmp/pocl";
}

/// The errno of making such a file. Only trying it shows a quota.
int try_to_write(const std::string& folder, std::size_t bytes) {
    if (bytes > soft_limit(RLIMIT_FSIZE)) return EFBIG; // trying would raise a signal
    std::string path = folder + "/lazycl-room-XXXXXX";
    const int file = mkostemp(path.data(), O_CLOEXEC);
    if (file < 0) return errno;
    unlink(path.c_str());
    const int error = posix_fallocate(file, 0, static_cast<off_t>(bytes));
    close(file);
    return error;
}

void check_group_count(const lazycl_launch& launch) {
    // Left to itself the driver may choose groups of one work-item.
    std::uint64_t groups = 1;
    for (std::size_t d = 0; d < launch.dimensions; ++d)
        if (__builtin_mul_overflow(groups, launch.global[d] / std::max<std::size_t>(launch.local[d], 1),
                                   &groups) ||
            groups > most_pocl_groups)
            throw Failure{LAZYCL_UNSUPPORTED,
                          fmt::format("the launch has more work-groups than the {} that PoCL can run.\n"
                                      "Give it a larger 'local' size, or split it.",
                                      most_pocl_groups)};
}

void check_local_memory(const FoundDevice& device, const lazycl_launch& launch) {
    std::size_t bytes = launch.kernel->local_bytes;
    for (std::size_t i = 0; i < launch.arg_count; ++i)
        if (launch.args[i]->kind == LAZYCL_ARG_LOCAL) bytes += launch.args[i]->bytes;
    if (bytes > device.info.local_bytes)
        throw Failure{LAZYCL_UNSUPPORTED,
                      fmt::format("a work-group needs {} bytes of 'local' memory, but the device has {}",
                                  bytes, device.info.local_bytes)};
}

} // namespace

LargeThreadStacks::LargeThreadStacks() {
    pthread_getattr_default_np(&defaults_);
    pthread_attr_getstacksize(&defaults_, &before_);
    set_default(std::max(before_, wanted_stack_bytes()));
}

LargeThreadStacks::~LargeThreadStacks() {
    set_default(before_);
    pthread_attr_destroy(&defaults_);
}

void LargeThreadStacks::set_default(std::size_t bytes) {
    pthread_attr_setstacksize(&defaults_, bytes);
    pthread_setattr_default_np(&defaults_);
}

void find_pocl_limits(FoundDevice& device) {
    const KernelThread thread = kernel_thread_of(device);
    device.runs_on_caller = thread.id == std::this_thread::get_id();
    // The other half is for what the compiler adds: temporaries, spills and its own frames.
    device.info.private_bytes = (device.runs_on_caller ? wanted_stack_bytes() : thread.stack_bytes) / 2;
    device.cache_folder = pocl_cache_folder();
}

void require_disk_room(const FoundDevice& device, std::size_t bytes) {
    if (!device.is_pocl_cpu) return;
    const int error = try_to_write(device.cache_folder, bytes);
    if (error != ENOSPC && error != EDQUOT && error != EFBIG) return;
    throw Failure{LAZYCL_FAILED,
                  fmt::format("PoCL's compiler needs to write up to {} bytes in '{}', and can't: {}.\n"
                              "Make room there, or set POCL_CACHE_DIR to another folder.",
                              bytes, device.cache_folder, std::generic_category().message(error))};
}

void check_pocl_launch(const FoundDevice& device, const lazycl_launch& launch,
                       lazycl_kernel::Instance& instance) {
    check_group_count(launch);
    check_local_memory(device, launch);
    // It makes machine code at the first launch with each local size.
    const std::array shape{launch.local[0], launch.local[1], launch.local[2]};
    if (instance.launched_shapes.contains(shape)) return;
    require_disk_room(device, launch.kernel->code_bytes);
    instance.launched_shapes.insert(shape);
}

} // namespace lazycl::khronos
