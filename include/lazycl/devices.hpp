#pragma once

#include <lazycl/opencl.hpp>
#include <lazycl/trace.hpp>

#include <optional>

namespace lazycl {

/// A device, or a backend that has none to offer.
struct DeviceEntry {
    /// What `Runtime::use` takes.
    std::string backend;
    /// Empty if it can't be used. `problem` then says why, and `mend` what to do.
    std::optional<DeviceInfo> info;
    std::string problem;
    std::string mend;
};

/// Loads every plugin and asks it.
LAZYCL_API std::vector<DeviceEntry> devices();

/// What strict calls emulate on it, of: doubles, subnormals, division, fma, floats, atomics64.
LAZYCL_API std::vector<std::string> emulated(const DeviceInfo& device);
/// The device as if it lacked those too. `names` are separated by commas. Throws ArgumentError for another
/// name.
LAZYCL_API DeviceInfo without(DeviceInfo device, std::string_view names);

struct DeviceSettings {
    /// A cap on the device's bytes, in use and idle together; 0 for none. Past it, OutOfMemory is thrown.
    std::size_t memory_limit = 0;
    TraceSink trace;
    /// A cap on the idle bytes alone; 0 for an eighth of the device's memory, and at least 256 MiB.
    std::size_t idle_limit = 0;
};

/// Opens a backend by name, or throws BackendUnavailable. An empty name means LAZYCL_BACKEND if that is set;
/// else the first that can give strict results of: the GPUs, `pocl`, the loader's other devices, `reference`.
/// A driver that LazyCL doesn't know first has to pass a short self-test.
LAZYCL_API std::shared_ptr<OpenCL> open_backend(const std::string& name, const DeviceSettings& settings = {});

} // namespace lazycl
