// The port point: all that the runtime knows of a device. It mirrors the Java library's `OpenCL`.
#pragma once

#include <lazycl/device_info.hpp>
#include <lazycl/export.hpp>
#include <lazycl/fork_size.hpp>
#include <lazycl/image_format.hpp>

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace lazycl {

/// Bytes on the host or on a device, which it keeps alive. It may outlive the port that made it.
class LAZYCL_API Mem {
public:
    virtual ~Mem() = default;
    [[nodiscard]] virtual std::size_t size() const = 0;
    /// Waits for the ops that write it, and for nothing outside their dependnet.
    virtual void read(std::size_t offset, std::span<std::byte> into) const = 0;
    /// The bytes, if the host can address them; else null. An out's are valid once its completion is.
    [[nodiscard]] virtual const std::byte* host() const { return nullptr; }
    /// A hint for a small out, before its completion is waited for: all of it will then be read, so it is
    /// worth bringing to the host within that wait.
    virtual void prefetch() const {}
};
using MemPtr = std::shared_ptr<const Mem>;

/// A Mem over host bytes that `owner` keeps alive.
LAZYCL_API MemPtr host_mem(std::span<const std::byte> bytes, std::shared_ptr<const void> owner);

/// New host memory, 128-byte aligned, to be filled through `bytes` before `mem` is used.
struct HostBuffer {
    std::span<std::byte> bytes;
    MemPtr mem;
};
LAZYCL_API HostBuffer host_buffer(std::size_t size);

/// An argument that stands for something else. Only a port whose DeviceInfo says so gets one.
struct SpecialArg {
    enum class Kind : std::uint8_t {
        null,    // an empty buffer
        sampler, // a value of 4 bytes, as `lazycl::sampler` makes it
        image,   // a buffer of pixels. The images' ImageLayouts follow the kernel's own arguments, as values.
    };
    Kind kind = Kind::null;
    std::size_t position = 0;
    ImageKind image = ImageKind::none;
};

/// One kernel of a self-contained program. Equal code compiles once; the same object is found fastest.
struct KernelCode {
    std::string source;
    std::string options;
    std::string entry;
    /// For messages and traces.
    std::string label;
    /// In the order of their positions.
    std::vector<SpecialArg> special{};
};
using KernelCodePtr = std::shared_ptr<const KernelCode>;

struct KernelLimits {
    std::size_t max_group_items = 1;
};

/// A buffer of a dependnet. A buffer that is not among the ins starts with any contents.
struct DependParam {
    /// Small and dense: a port may index an array by it.
    std::uint32_t id = 0;
    /// Its size, never 0.
    std::size_t bytes = 0;
};

enum class Lock : std::uint8_t { read = 1, write = 2, read_write = 3 };

/// An op's use of `bytes` bytes of a buffer. For a kernel `offset` is 0, and `bytes` is 0 for an empty blob.
/// Locks of one buffer clash unless both only read.
struct LockPar {
    DependParam param;
    Lock lock = Lock::read;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

/// A by-value argument: bytes of an in that is on the host. So the same ops serve for other scalars.
struct ValuePar {
    std::uint32_t id = 0;
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

/// A `local` buffer.
struct LocalPar {
    std::size_t bytes = 0;
};

using DependArg = std::variant<LockPar, ValuePar, LocalPar>;

struct DependOp {
    enum class Kind : std::uint8_t {
        kernel,
        copy, // args: destination, source
        zero, // args: destination
    };
    Kind kind = Kind::kernel;
    /// The number of the op's queue, as a hint: ops on different queues are worth running at the same time.
    std::uint8_t lane = 0;
    KernelCodePtr code;
    ForkSize fork;
    std::vector<DependArg> args;
    /// The ops that it waits for, by index. All stand before it, so running ops one by one is always right.
    std::vector<std::uint32_t> after;
};

struct DependIn {
    DependParam param;
    /// On the host, or an out of a completed dependnet of the same port. Only the latter is ever written to.
    MemPtr mem;
};

/// The end of a dependnet. Destroying it waits for the work.
class LAZYCL_API Completion {
public:
    virtual ~Completion() = default;
    /// Throws what went wrong.
    virtual void wait() = 0;
    /// How many ops are known to have finished. May be called from another thread during `wait`.
    [[nodiscard]] virtual std::size_t finished_ops() const { return 0; }
};

struct DependResult {
    /// One for each out asked for. An out that is also an in is that input as the device now holds it.
    std::vector<MemPtr> outs;
    std::unique_ptr<Completion> completion;
};

struct DeviceStats {
    std::uint64_t launches = 0; // of kernels
    std::uint64_t compiles = 0; // from source
    std::uint64_t uploads = 0;
    std::uint64_t downloads = 0;
    std::uint64_t device_bytes = 0; // in use now
    std::uint64_t idle_bytes = 0;   // in the pool
    std::uint64_t peak_device_bytes = 0;
};

/// A parameter of `OpenCL::call`.
struct CallParam {
    enum class Kind : std::uint8_t { value, input, output, local };
    Kind kind = Kind::value;
    /// The value, the input, or an output's starting contents.
    std::span<const std::byte> data;
    /// The size of a `local` buffer, or of an output that starts as zeros.
    std::size_t bytes = 0;
};

/// Every function may be called from several threads at once. A port honours `FP_CONTRACT OFF` and the build
/// options, reports its abilities truthfully, and throws the errors of error.hpp.
class LAZYCL_API OpenCL {
public:
    virtual ~OpenCL() = default;

    /// As CL_DEVICE_VERSION gives it.
    [[nodiscard]] virtual std::string version() const = 0;
    [[nodiscard]] virtual const DeviceInfo& info() const = 0;

    /// Starts many kernels in one go, and need not wait for them. `ops` need not outlive the call. If it
    /// throws, nothing is left running. Ops whose locks clash must be ordered by `after`, directly or through
    /// others.
    virtual DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                        std::span<const DependParam> outs) = 0;

    /// Runs one kernel and returns its outputs in order. The parameters stay untouched.
    virtual std::vector<std::vector<std::byte>> call(const KernelCodePtr& code, const ForkSize& fork,
                                                     std::span<const CallParam> params);

    /// Compiles ahead of use. The default does nothing and returns the device's limits.
    virtual KernelLimits prepare(const KernelCodePtr& code);
    /// Host memory that this device takes in fastest. The default is `host_buffer`.
    virtual HostBuffer allocate_host(std::size_t size);
    [[nodiscard]] virtual DeviceStats stats() const { return {}; }
};

/// Throws ArgumentError for a dependnet that breaks the rules above, such as unordered ops with clashing
/// locks.
LAZYCL_API void check_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs);

} // namespace lazycl
