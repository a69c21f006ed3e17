#include "khronos/objects.hpp"

#include "khronos/pocl_limits.hpp"
#include "khronos/pocl_turns.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstring>

using lazycl::khronos::cl;
using lazycl::khronos::Failure;
using lazycl::khronos::failure_of;
using lazycl::khronos::require_disk_room;

namespace {

std::atomic<std::uint64_t> buffers_made = 0;

/// PoCL writes a source out with its own headers, which are about half of this.
constexpr std::size_t header_bytes = std::size_t{2} << 20;
constexpr std::size_t least_code_bytes = std::size_t{256} << 10;

std::size_t hash_text(std::string_view text) { return std::hash<std::string_view>{}(text); }

cl_command_queue new_queue(const lazycl_device& device, cl_command_queue_properties properties) {
    cl_int code = CL_SUCCESS;
    auto* queue = cl.clCreateCommandQueue(device.context.get(), device.found.id, properties, &code);
    device.check(code, "clCreateCommandQueue");
    return queue;
}

} // namespace

lazycl_device::lazycl_device(const lazycl::khronos::FoundDevice& listed) : found{listed} {
    // Some drivers reject an empty list.
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(found.platform), 0};
    cl_int code = CL_SUCCESS;
    context.reset(cl.clCreateContext(properties.data(), 1, &found.id, nullptr, nullptr, &code));
    check(code, "clCreateContext");
    side_queue.reset(new_queue(*this, 0));
}

// The codes don't tell a full device from a dead one: after a kernel has crashed, NVIDIA's driver answers
// CL_OUT_OF_RESOURCES or CL_INVALID_COMMAND_QUEUE to everything. A queue with no work on it does tell.
void lazycl_device::fail(cl_int code, const char* call) const {
    auto failure = failure_of(code, call);
    if (side_queue) {
        cl_event marker = nullptr;
        const cl_int marked = found.before_1_2
                                  ? CL_SUCCESS
                                  : cl.clEnqueueMarkerWithWaitList(side_queue.get(), 0, nullptr, &marker);
        const lazycl::khronos::OwnedEvent owned{marked == CL_SUCCESS ? marker : nullptr};
        const cl_int probe = marked == CL_SUCCESS ? cl.clFinish(side_queue.get()) : marked;
        if (probe != CL_SUCCESS && probe != CL_OUT_OF_HOST_MEMORY) failure.status = LAZYCL_DEVICE_LOST;
    }
    if (failure.status != LAZYCL_DEVICE_LOST) throw Failure{failure};
    throw Failure{LAZYCL_DEVICE_LOST, fmt::format("{}, and the device is lost", failure.what())};
}

lazycl_queue::lazycl_queue(const lazycl_device& owner, bool timed)
    : device{owner}, queue{new_queue(owner, timed ? CL_QUEUE_PROFILING_ENABLE : 0)} {}

lazycl_queue::~lazycl_queue() { lazycl::khronos::forget_turns(*this); }

lazycl_program::lazycl_program(const lazycl_device& owner, const char* source, const char* options)
    : device{owner}, identity{hash_text(source)}, code_bytes{least_code_bytes + 8 * std::strlen(source)} {
    require_disk_room(device.found, header_bytes + code_bytes);
    cl_int code = CL_SUCCESS;
    program.reset(cl.clCreateProgramWithSource(device.context.get(), 1, &source, nullptr, &code));
    device.check(code, "clCreateProgramWithSource");
    build(options);
}

lazycl_program::lazycl_program(const lazycl_device& owner, const void* binary, std::size_t size,
                               const char* options)
    : device{owner}, identity{hash_text({static_cast<const char*>(binary), size})},
      code_bytes{least_code_bytes + 2 * size} {
    require_disk_room(device.found, code_bytes);
    const auto* bytes = static_cast<const unsigned char*>(binary);
    cl_int code = CL_SUCCESS;
    program.reset(cl.clCreateProgramWithBinary(device.context.get(), 1, &device.found.id, &size, &bytes,
                                               nullptr, &code));
    device.check(code, "clCreateProgramWithBinary");
    build(options);
}

void lazycl_program::build(const char* options) const {
    const cl_int code = cl.clBuildProgram(program.get(), 1, &device.found.id, options, nullptr, nullptr);
    // NVIDIA reports its assembler's refusals, such as too much local memory, as an invalid binary.
    if (code != CL_BUILD_PROGRAM_FAILURE && code != CL_INVALID_BUILD_OPTIONS && code != CL_INVALID_BINARY)
        return device.check(code, "clBuildProgram");
    const auto log = lazycl::khronos::queried_text([&](auto... rest) {
        return cl.clGetProgramBuildInfo(program.get(), device.found.id, CL_PROGRAM_BUILD_LOG, rest...);
    });
    throw Failure{LAZYCL_COMPILE_ERROR,
                  fmt::format("{}:\n{}", failure_of(code, "clBuildProgram").what(), log)};
}

std::vector<unsigned char> lazycl_program::binary() const {
    require_disk_room(device.found, code_bytes);
    std::size_t size = 0;
    device.check(cl.clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
                 "clGetProgramInfo");
    std::vector<unsigned char> bytes(size);
    unsigned char* into = bytes.data();
    device.check(cl.clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof into, &into, nullptr),
                 "clGetProgramInfo");
    return bytes;
}

lazycl_buffer::lazycl_buffer(const lazycl_device& owner, cl_mem_flags flags, std::size_t size, void* host)
    : device{owner}, serial{++buffers_made} {
    cl_int code = CL_SUCCESS;
    mem.reset(cl.clCreateBuffer(device.context.get(), CL_MEM_READ_WRITE | flags, size, host, &code));
    device.check(code, "clCreateBuffer");
}

lazycl_buffer::lazycl_buffer(const lazycl_device& owner, lazycl::khronos::OwnedMem image)
    : device{owner}, mem{std::move(image)}, serial{++buffers_made} {}

void lazycl_buffer::map(std::size_t size) {
    cl_int code = CL_SUCCESS;
    void* memory = cl.clEnqueueMapBuffer(device.side_queue.get(), mem.get(), CL_TRUE,
                                         CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, &code);
    device.check(code, "clEnqueueMapBuffer");
    mapped = memory;
    if (reinterpret_cast<std::uintptr_t>(mapped) % 128 != 0)
        throw Failure{LAZYCL_UNSUPPORTED, "the driver's pinned memory is not aligned to 128 bytes"};
}

lazycl_buffer::~lazycl_buffer() {
    if (mapped == nullptr) return;
    cl.clEnqueueUnmapMemObject(device.side_queue.get(), mem.get(), mapped, 0, nullptr, nullptr);
    cl.clFinish(device.side_queue.get());
}

lazycl_kernel::lazycl_kernel(const lazycl_program& owner, const char* entry, std::size_t& max_group_items)
    : code_bytes{owner.code_bytes}, identity{owner.identity + hash_text(entry)}, program_{owner}, name_{
                                                                                                      entry} {
    auto first = take();
    owner.device.check(cl.clGetKernelWorkGroupInfo(first->kernel.get(), owner.device.found.id,
                                                   CL_KERNEL_WORK_GROUP_SIZE, sizeof max_group_items,
                                                   &promised_group_items, nullptr),
                       "clGetKernelWorkGroupInfo");
    if (owner.device.found.is_pocl_cpu)
        owner.device.check(cl.clGetKernelWorkGroupInfo(first->kernel.get(), owner.device.found.id,
                                                       CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                                                       &local_bytes, nullptr),
                           "clGetKernelWorkGroupInfo");
    if (promised_group_items != owner.device.found.stock_group_items) max_group_items = promised_group_items;
    give_back(std::move(first));
}

std::unique_ptr<lazycl_kernel::Instance> lazycl_kernel::take() {
    if (const std::lock_guard lock{mutex_}; !idle_.empty()) {
        auto instance = std::move(idle_.back());
        idle_.pop_back();
        return instance;
    }
    auto instance = std::make_unique<Instance>();
    cl_int code = CL_SUCCESS;
    instance->kernel.reset(cl.clCreateKernel(program_.program.get(), name_.c_str(), &code));
    program_.device.check(code, "clCreateKernel");
    cl_uint count = 0;
    program_.device.check(
        cl.clGetKernelInfo(instance->kernel.get(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr),
        "clGetKernelInfo");
    instance->arguments.resize(count);
    return instance;
}

void lazycl_kernel::give_back(std::unique_ptr<Instance> instance) {
    const std::lock_guard lock{mutex_};
    idle_.push_back(std::move(instance));
}
