#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

namespace lazycl {

/// A device's limits and floating-point abilities. The defaults are the least that OpenCL 1.2 promises.
struct DeviceInfo {
    enum class Kind : std::uint8_t { cpu, gpu, other };

    /// What `Runtime::use` takes to choose it: "icd:0", "pocl".
    std::string backend;
    std::string name;
    std::string vendor;
    std::string driver;
    Kind kind = Kind::other;
    /// It applies the strict rules itself, so it gets the user's source, unfused.
    bool strict = false;
    /// Kernels work on host memory, so nothing needs to be copied.
    bool shares_host_memory = false;

    std::size_t compute_units = 1;
    std::size_t max_group_items = 1;
    std::array<std::size_t, 3> max_group_size{1, 1, 1};
    std::size_t local_bytes = 32768;
    std::size_t constant_bytes = 65536;
    std::size_t parameter_bytes = 1024;
    /// These are 0 where unknown. `private_bytes` is for a whole work-group.
    std::size_t private_bytes = 0;
    std::size_t memory_bytes = 0;
    std::size_t max_allocation = 0;
    std::size_t address_bits = 0;

    bool little_endian = true;
    /// For `float`: subnormals, infinities, NaNs and rounding to nearest; correctly rounded `/` and `sqrt`.
    bool subnormals = false;
    bool exact_division = false;
    bool doubles = false;
    bool atomics64 = false;
    /// With `strict`: it knows `atomic_add_exact`. Otherwise a kernel that calls that comes lowered.
    bool exact_sums = false;
    /// `float` is right but for subnormals, which may be flushed to zero. `subnormals` implies it.
    bool normal_floats = false;
    /// `fma` on floats rounds once.
    bool exact_fma = true;
    /// `double` is so slow that float functions do better without it. Known once the device is open.
    bool slow_doubles = false;
    std::size_t constant_arguments = 8;
    /// If not empty: why strict calls are refused. An ability that is merely lacking is emulated.
    std::string unfit;

    /// It takes the arguments that `KernelCode::special` marks: images and samplers; null pointers.
    bool images = false;
    bool null_buffers = false;
    /// With `strict`: it knows `half` values and OpenCL C 2.0 and 3.0. Otherwise they come lowered.
    bool later_language = false;
};

} // namespace lazycl
