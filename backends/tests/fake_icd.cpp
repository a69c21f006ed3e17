#include "tests/fake_icd.hpp"

#include "khronos/api.hpp"

#include <CL/cl_icd.h>

#include <dlfcn.h>

#include <array>
#include <cfenv>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <thread>
#include <tuple>
#include <vector>

namespace fake_icd {
namespace {

Controls controls;
cl_icd_dispatch ours;
const cl_icd_dispatch* pocl = nullptr;
cl_device_id pocl_device = nullptr;
cl_platform_id pocl_platform = nullptr;

/// Stands for one of PoCL's objects, so that the loader sends calls on it here.
struct Object {
    const cl_icd_dispatch* dispatch = &ours;
    void* real = nullptr;
    std::size_t bytes = 0;
    std::atomic<unsigned> more_owners = 0;
};

constexpr std::array<const char*, 4> platform_names{"Empty", "Broken", "Fake", "NVIDIA look-alike"};
constexpr std::array<const char*, 6> device_names{"plain", "", "old", "busy", "embedded", "spinning"};
std::array<Object, platform_names.size()> platforms;
std::array<Object, device_names.size()> devices;

std::mutex objects_mutex;
std::set<const void*> objects;
std::atomic<std::size_t> buffer_bytes = 0;

Object* object_of(void* handle) { return static_cast<Object*>(handle); }
Device kind_of(cl_device_id device) { return static_cast<Device>(object_of(device) - devices.data()); }

template <class T, class... Others>
constexpr bool is_one_of = (std::is_same_v<T, Others> || ...);
template <class T>
constexpr bool is_handle =
    is_one_of<T, cl_context, cl_command_queue, cl_mem, cl_program, cl_kernel, cl_event>;

template <class T>
T wrap(T real) {
    if (real == nullptr) return nullptr;
    auto* object = new Object{.real = real};
    const std::lock_guard lock{objects_mutex};
    objects.insert(object);
    ++controls.live_objects;
    return reinterpret_cast<T>(object);
}

cl_int injected_failure() {
    const volatile float least = std::numeric_limits<float>::denorm_min();
    if (std::fegetround() != FE_TONEAREST || fegetexcept() != 0 || least + least == 0)
        controls.saw_another_fp_mode = true;
    if (controls.lost) return CL_OUT_OF_RESOURCES;
    return controls.calls++ == controls.failing_call ? controls.failure_code : CL_SUCCESS;
}

/// Turns one call's arguments into PoCL's.
struct Translator {
    cl_uint count = 0; // a list's length comes just before it
    std::vector<cl_event> events;
    cl_event* made = nullptr;
    cl_int* code = nullptr;

    template <class T>
    T operator()(T arg) {
        if constexpr (std::is_same_v<T, cl_uint>) count = arg;
        if constexpr (std::is_same_v<T, cl_event*>) made = arg;
        if constexpr (std::is_same_v<T, cl_int*>) code = arg;
        if constexpr (std::is_same_v<T, cl_device_id>) return pocl_device;
        if constexpr (std::is_same_v<T, const cl_device_id*>) return &pocl_device;
        if constexpr (is_handle<T>) return static_cast<T>(object_of(arg)->real);
        if constexpr (std::is_same_v<T, const cl_event*>) {
            for (cl_uint i = 0; i < count; ++i) events.push_back((*this)(arg[i]));
            return count != 0 ? events.data() : nullptr;
        }
        return arg;
    }
};

/// Fails with `refusal`, or as the controls say, or else calls PoCL.
template <class Result, class... Params>
Result pass(cl_int refusal, Result (*function)(Params...), std::type_identity_t<Params>... args) {
    Translator translate;
    const std::tuple<Params...> translated{translate(args)...};
    if (const cl_int failure = refusal != CL_SUCCESS ? refusal : injected_failure(); failure != CL_SUCCESS) {
        if constexpr (std::is_same_v<Result, cl_int>) {
            return failure;
        } else {
            if (translate.code != nullptr) *translate.code = failure;
            return nullptr;
        }
    }
    const Result result = std::apply(function, translated);
    if (translate.made != nullptr && result == Result{}) {
        *translate.made = wrap(*translate.made);
        ++controls.events_made;
    }
    if constexpr (is_handle<Result>) return wrap(result);
    return result;
}

template <auto entry, class Result, class... Params>
Result forward(Params... args) {
    return pass(CL_SUCCESS, pocl->*entry, args...);
}

template <auto entry, class Handle>
cl_int release(Handle handle) {
    if (object_of(handle)->more_owners-- != 0) return CL_SUCCESS;
    const std::unique_ptr<Object> object{object_of(handle)};
    {
        const std::lock_guard lock{objects_mutex};
        if (objects.erase(object.get()) == 0) std::abort();
    }
    --controls.live_objects;
    buffer_bytes -= object->bytes;
    return (pocl->*entry)(static_cast<Handle>(object->real));
}

cl_int answer(const void* value, std::size_t size, std::size_t capacity, void* into, std::size_t* size_out) {
    if (size_out != nullptr) *size_out = size;
    if (into == nullptr) return CL_SUCCESS;
    if (capacity < size) return CL_INVALID_VALUE;
    std::memcpy(into, value, size);
    return CL_SUCCESS;
}

template <class Id>
cl_int answer_ids(std::span<Object> all, cl_uint capacity, Id* ids, cl_uint* count) {
    if (count != nullptr) *count = all.size();
    for (std::size_t i = 0; i < all.size() && i < capacity; ++i) ids[i] = reinterpret_cast<Id>(&all[i]);
    return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id platform, cl_platform_info what, std::size_t capacity, void* into,
                     std::size_t* size) {
    const char* text = platform_names.at(object_of(platform) - platforms.data());
    if (controls.poses_as_pocl) text = "Portable Computing Language";
    if (what == CL_PLATFORM_EXTENSIONS) text = "cl_khr_icd";
    if (what == CL_PLATFORM_VERSION) text = "OpenCL 1.2 fake";
    return answer(text, std::strlen(text) + 1, capacity, into, size);
}

cl_int device_ids(cl_platform_id platform, cl_device_type, cl_uint capacity, cl_device_id* ids,
                  cl_uint* count) {
    const std::span all{devices};
    switch (object_of(platform) - platforms.data()) {
    case 0: return CL_DEVICE_NOT_FOUND;
    case 1: return CL_OUT_OF_HOST_MEMORY;
    case 2: return answer_ids(all.first(all.size() - 1), capacity, ids, count);
    default: return answer_ids(all.last(1), capacity, ids, count);
    }
}

cl_int device_info(cl_device_id device, cl_device_info what, std::size_t capacity, void* into,
                   std::size_t* size) {
    const auto text = [&](const std::string& s) {
        return answer(s.c_str(), s.size() + 1, capacity, into, size);
    };
    const auto value = [&](auto number) { return answer(&number, sizeof number, capacity, into, size); };
    const Device kind = kind_of(device);
    const bool odd = kind == Device::odd_gpu;
    const bool old = kind == Device::version_1_0;
    if (what > CL_DEVICE_PRINTF_BUFFER_SIZE || (old && what >= CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF) ||
        (odd && what == CL_DEVICE_GLOBAL_MEM_SIZE))
        return CL_INVALID_VALUE;
    if (odd && what == CL_DEVICE_ADDRESS_BITS) return value(cl_uint{32});
    switch (what) {
    case CL_DEVICE_NAME: return text(odd ? std::string(4096, 'x') : device_names.at(static_cast<int>(kind)));
    case CL_DEVICE_TYPE: return value(odd ? cl_device_type{CL_DEVICE_TYPE_GPU} : CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_VERSION: return text(old ? "OpenCL 1.0 fake" : "OpenCL 1.2 fake");
    case CL_DEVICE_PROFILE: return text(controls.embedded_profile ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DRIVER_VERSION: return text(controls.driver_version);
    case CL_DEVICE_AVAILABLE: return value(cl_bool{kind != Device::unavailable});
    case CL_DEVICE_COMPILER_AVAILABLE: return value(cl_bool{kind != Device::no_compiler});
    default: return pocl->clGetDeviceInfo(pocl_device, what, capacity, into, size);
    }
}

bool opened_old_device = false;

cl_context create_context(const cl_context_properties* properties, cl_uint, const cl_device_id* ids,
                          void (*)(const char*, const void*, std::size_t, void*), void*, cl_int* code) {
    opened_old_device = kind_of(ids[0]) == Device::version_1_0;
    const bool empty = properties != nullptr && properties[0] == 0;
    return pass(empty ? CL_INVALID_PROPERTY : CL_SUCCESS, pocl->clCreateContext, nullptr, 1, ids, nullptr,
                nullptr, code);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
    cl_mem buffer = pass(CL_SUCCESS, pocl->clCreateBuffer, context, flags, size, host, code);
    if (buffer != nullptr && (flags & CL_MEM_ALLOC_HOST_PTR) == 0)
        buffer_bytes += object_of(buffer)->bytes = size;
    return buffer;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    ++controls.arguments_set;
    void* handle = nullptr;
    if (value != nullptr && size == sizeof handle) std::memcpy(&handle, value, size);
    if (const std::lock_guard lock{objects_mutex}; objects.contains(handle)) value = &object_of(handle)->real;
    return pass(CL_SUCCESS, pocl->clSetKernelArg, kernel, index, size, value);
}

cl_int run_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
                  const std::size_t* global, const std::size_t* local, cl_uint count, const cl_event* waits,
                  cl_event* done) {
    cl_int refusal = buffer_bytes > controls.memory ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
    for (cl_uint d = 0; d < dimensions; ++d)
        if (global[d] == 0) refusal = CL_INVALID_GLOBAL_WORK_SIZE;
    return pass(refusal, pocl->clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, global, local,
                count, waits, done);
}

cl_int read_buffer(cl_command_queue queue, cl_mem from, cl_bool blocking, std::size_t offset,
                   std::size_t size, void* to, cl_uint count, const cl_event* waits, cl_event* done) {
    const bool flips = std::getenv("FAKE_ICD_FLIP") != nullptr;
    const cl_int code = pass(size == 0 ? CL_INVALID_VALUE : CL_SUCCESS, pocl->clEnqueueReadBuffer, queue,
                             from, flips ? CL_TRUE : blocking, offset, size, to, count, waits, done);
    if (flips && code == CL_SUCCESS) *static_cast<unsigned char*>(to) ^= 1;
    return code;
}

cl_int event_info(cl_event event, cl_event_info what, std::size_t capacity, void* into, std::size_t* size) {
    const auto left = controls.busy_until - std::chrono::steady_clock::now();
    if (left.count() <= 0) return pass(CL_SUCCESS, pocl->clGetEventInfo, event, what, capacity, into, size);
    if (left < std::chrono::milliseconds{100}) ++controls.polls_in_last_100ms;
    const cl_int running = CL_RUNNING;
    return answer(&running, sizeof running, capacity, into, size);
}

void fill_dispatch() {
    // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FORWARD(name) ours.name = forward<&cl_icd_dispatch::name>;
    LAZYCL_KHRONOS_CALLS(FORWARD)
#undef FORWARD
    ours.clReleaseContext = release<&cl_icd_dispatch::clReleaseContext>;
    ours.clReleaseCommandQueue = release<&cl_icd_dispatch::clReleaseCommandQueue>;
    ours.clReleaseMemObject = release<&cl_icd_dispatch::clReleaseMemObject>;
    ours.clReleaseProgram = release<&cl_icd_dispatch::clReleaseProgram>;
    ours.clReleaseKernel = release<&cl_icd_dispatch::clReleaseKernel>;
    ours.clReleaseEvent = release<&cl_icd_dispatch::clReleaseEvent>;
    ours.clRetainEvent = [](cl_event event) -> cl_int {
        ++object_of(event)->more_owners;
        return CL_SUCCESS;
    };
    ours.clGetPlatformInfo = platform_info;
    ours.clGetDeviceIDs = device_ids;
    ours.clGetDeviceInfo = device_info;
    ours.clCreateContext = create_context;
    ours.clCreateBuffer = create_buffer;
    ours.clSetKernelArg = set_argument;
    ours.clEnqueueNDRangeKernel = run_kernel;
    ours.clEnqueueReadBuffer = read_buffer;
    ours.clGetEventInfo = event_info;
    ours.clCreateProgramWithBinary = [](auto... args) {
        ++controls.binaries_loaded;
        return pass(CL_SUCCESS, pocl->clCreateProgramWithBinary, args...);
    };
    ours.clBuildProgram = [](auto... args) {
        std::this_thread::sleep_for(controls.build_delay);
        return pass(CL_SUCCESS, pocl->clBuildProgram, args...);
    };
    ours.clFinish = [](auto... args) {
        ++controls.spinning_waits;
        return pass(CL_SUCCESS, pocl->clFinish, args...);
    };
    ours.clWaitForEvents = [](auto... args) {
        ++controls.spinning_waits;
        return pass(CL_SUCCESS, pocl->clWaitForEvents, args...);
    };
    ours.clEnqueueFillBuffer = [](auto... args) {
        return pass(opened_old_device ? CL_INVALID_OPERATION : CL_SUCCESS, pocl->clEnqueueFillBuffer,
                    args...);
    };
    ours.clEnqueueMarkerWithWaitList = [](auto... args) {
        return pass(opened_old_device ? CL_INVALID_OPERATION : CL_SUCCESS, pocl->clEnqueueMarkerWithWaitList,
                    args...);
    };
}

bool start() {
    void* library = dlopen("libpocl.so.2", RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) return false;
    const auto extension =
        reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
    reinterpret_cast<decltype(ours.clGetPlatformIDs)>(extension("clIcdGetPlatformIDsKHR"))(1, &pocl_platform,
                                                                                           nullptr);
    pocl = object_of(pocl_platform)->dispatch;
    fill_dispatch();
    return pocl->clGetDeviceIDs(pocl_platform, CL_DEVICE_TYPE_CPU, 1, &pocl_device, nullptr) == CL_SUCCESS;
}

cl_int platform_ids(cl_uint capacity, cl_platform_id* ids, cl_uint* count) {
    static const bool started = start();
    return started ? answer_ids(platforms, capacity, ids, count) : CL_PLATFORM_NOT_FOUND_KHR;
}

} // namespace

Controls* fake_icd_controls() { return &controls; }

} // namespace fake_icd

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name) {
    const std::string_view wanted = name;
    if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&fake_icd::platform_ids);
    return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(&fake_icd::platform_info) : nullptr;
}
