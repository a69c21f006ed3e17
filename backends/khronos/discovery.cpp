#include "khronos/discovery.hpp"

#include "khronos/pocl_limits.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace lazycl::khronos {
namespace {

bool has_text(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string device_text(cl_device_id device, cl_device_info what) {
    return queried_text([&](auto... rest) { return cl.clGetDeviceInfo(device, what, rest...); });
}

template <class T>
T device_value(cl_device_id device, cl_device_info what, T unknown = {}) {
    T value{};
    return cl.clGetDeviceInfo(device, what, sizeof value, &value, nullptr) == CL_SUCCESS ? value : unknown;
}

std::uint32_t abilities_of(cl_device_id id) {
    const auto extensions = device_text(id, CL_DEVICE_EXTENSIONS);
    const auto single = device_value<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
    constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    std::uint32_t flags = LAZYCL_NULL_BUFFERS;
    if (device_value<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) != CL_FALSE) flags |= LAZYCL_LITTLE_ENDIAN;
    if ((single & ieee) == ieee) flags |= LAZYCL_SUBNORMALS;
    if (((single | CL_FP_DENORM) & ieee) == ieee) flags |= LAZYCL_NORMAL_FLOATS;
    if (device_text(id, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" && !has_text(extensions, "cles_khr_int64"))
        flags |= LAZYCL_NO_LONG;
    if ((single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) flags |= LAZYCL_EXACT_DIVISION;
    if (has_text(extensions, "cl_khr_fp64")) flags |= LAZYCL_DOUBLES;
    if (has_text(extensions, "cl_khr_int64_base_atomics") &&
        has_text(extensions, "cl_khr_int64_extended_atomics"))
        flags |= LAZYCL_ATOMICS64;
    return flags;
}

lazycl_device_info limits_of(cl_device_id id) {
    lazycl_device_info info{sizeof info};
    const auto type = device_value<cl_device_type>(id, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_GPU) != 0) info.kind = LAZYCL_DEVICE_GPU;
    if ((type & CL_DEVICE_TYPE_CPU) != 0) info.kind = LAZYCL_DEVICE_CPU;
    info.flags = abilities_of(id);
    info.compute_units = device_value<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
    info.max_group_items = device_value<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    // There may be more than three dimensions, and the query fails if they don't all fit.
    const auto sizes = device_value<std::array<std::size_t, 16>>(id, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    std::copy_n(sizes.begin(), 3, info.max_group_size);
    info.local_bytes = device_value<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE);
    info.constant_bytes = device_value<cl_ulong>(id, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    info.parameter_bytes = device_value<std::size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE);
    info.memory_bytes = device_value<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info.max_allocation = device_value<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info.address_bits = device_value<cl_uint>(id, CL_DEVICE_ADDRESS_BITS);
    info.constant_arguments = device_value<cl_uint>(id, CL_DEVICE_MAX_CONSTANT_ARGS);
    return info;
}

void add_device(Found& found, cl_platform_id platform, std::string_view platform_name, cl_device_id id) {
    FoundDevice device{platform,
                       id,
                       device_text(id, CL_DEVICE_NAME),
                       device_text(id, CL_DEVICE_VENDOR),
                       device_text(id, CL_DRIVER_VERSION),
                       device_text(id, CL_DEVICE_VERSION),
                       limits_of(id)};
    const auto lacks = [&](cl_device_info what) {
        return device_value<cl_bool>(id, what, CL_TRUE) == CL_FALSE;
    };
    if (lacks(CL_DEVICE_AVAILABLE)) {
        found.problems.push_back({fmt::format("the device '{}' is not available", device.name),
                                  "Check that no other program has it to itself."});
    } else if (lacks(CL_DEVICE_COMPILER_AVAILABLE)) {
        found.problems.push_back({fmt::format("the device '{}' has no compiler", device.name),
                                  "Install its vendor's full driver."});
    } else {
        const bool pocl = has_text(platform_name, pocl_platform);
        if (pocl) device.info.flags |= LAZYCL_SLOW_BINARIES;
        device.is_pocl_cpu = pocl && device.info.kind == LAZYCL_DEVICE_CPU;
        device.is_nvidia = has_text(platform_name, "NVIDIA");
        if (device.is_nvidia) device.stock_group_items = 256; // what the hungriest kernel can have
        if (device.name.starts_with("llvmpipe")) device.stock_group_items = 32;
        device.before_1_2 =
            device.version.starts_with("OpenCL 1.0") || device.version.starts_with("OpenCL 1.1");
        if (!device.before_1_2 && device_value<cl_bool>(id, CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE)
            device.info.flags |= LAZYCL_IMAGES;
        found.devices.push_back(std::move(device));
    }
}

/// What `list(capacity, ids, count_out)` gives, or nothing if it answers `none`.
template <class Id, class List>
std::vector<Id> listed_ids(const List& list, cl_int none, const char* call) {
    cl_uint count = 0;
    if (const cl_int code = list(0, nullptr, &count); code != none) check(code, call);
    std::vector<Id> ids(count);
    if (count != 0) check(list(count, ids.data(), nullptr), call);
    return ids;
}

void add_platform(Found& found, cl_platform_id platform, std::string_view only) {
    const auto name =
        queried_text([&](auto... rest) { return cl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, rest...); });
    if (!has_text(name, only)) return;
    try {
        const auto ids = listed_ids<cl_device_id>(
            [&](auto... rest) { return cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, rest...); },
            CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
        if (ids.empty())
            found.problems.push_back({fmt::format("the platform '{}' has no device", name),
                                      "Check that its hardware is present and that you may use it."});
        for (auto* id : ids) add_device(found, platform, name, id);
    } catch (const Failure& failure) {
        found.problems.push_back({fmt::format("the platform '{}' doesn't answer: {}", name, failure.what()),
                                  "Reinstall its driver, or remove its file from /etc/OpenCL/vendors."});
    }
}

/// Some loaders cut OCL_ICD_FILENAMES apart where it lies, and a child process would then see only the first
/// driver. This joins it again.
class KeptDriverList {
public:
    KeptDriverList() = default;
    KeptDriverList(const KeptDriverList&) = delete;
    KeptDriverList& operator=(const KeptDriverList&) = delete;
    ~KeptDriverList() {
        if (place_ != nullptr && place_ == std::getenv(name) && text_ != place_)
            std::ranges::copy(text_, place_);
    }

private:
    static constexpr const char* name = "OCL_ICD_FILENAMES";
    char* place_ = std::getenv(name);
    std::string text_ = place_ != nullptr ? place_ : "";
};

} // namespace

Found find_devices(bool (*fill_api)(), std::string_view only) {
    const LargeThreadStacks stacks;
    const KeptDriverList drivers;
    Found found;
    if (!fill_api()) return found;
    try {
        for (auto* platform :
             listed_ids<cl_platform_id>(cl.clGetPlatformIDs, CL_PLATFORM_NOT_FOUND_KHR, "clGetPlatformIDs"))
            add_platform(found, platform, only);
    } catch (const Failure& failure) {
        found.problems.push_back({failure.what(), "Reinstall the OpenCL loader and drivers."});
    }
    for (auto& device : found.devices)
        if (device.is_pocl_cpu) find_pocl_limits(device);
    std::stable_partition(found.devices.begin(), found.devices.end(),
                          [](const FoundDevice& device) { return device.info.kind == LAZYCL_DEVICE_GPU; });
    return found;
}

} // namespace lazycl::khronos
