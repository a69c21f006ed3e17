#pragma once

#include <lazycl/call.hpp>
#include <lazycl/opencl.hpp>
#include <lazycl/trace.hpp>

#include <functional>

namespace lazycl {

namespace graph {
class Engine;
}
namespace runtime {
class Evaluator;
} // namespace runtime

enum class Fusion : std::uint8_t {
    /// Fused kernels compile in the background once a forest's shape recurs, and are used when ready.
    automatic,
    always,
    never,
};

/// Gets a message, on the thread that evaluates. It must not evaluate anything itself.
using WarningSink = std::function<void(const std::string&)>;

struct Options {
    /// Empty for LAZYCL_BACKEND, else a GPU, else `pocl`, else `reference`.
    std::string backend{};
    Fusion fusion = Fusion::automatic;
    /// A cap on each device's bytes; 0 for none.
    std::size_t memory_limit = 0;
    TraceSink trace{};
    /// Hears of each line of a kernel at which a load out of bounds read zero, once for each backend.
    WarningSink warn{};
};

/// Totals over every backend that the Runtime has used; the peak is the highest of them.
struct Stats : DeviceStats {
    /// Dependnets sent, each of which is waited for once.
    std::uint64_t batches = 0;
    /// Plans made; a forest of a known shape needs none.
    std::uint64_t plans = 0;
    /// Values moved to the host to make room.
    std::uint64_t spills = 0;
    /// Calls not yet evaluated, and the bytes of the evaluated blobs that they hold as arguments.
    std::uint64_t pending_nodes = 0;
    std::uint64_t pending_bytes = 0;
    /// Calls without `Launch::bounds` in which a load out of bounds read zero.
    std::uint64_t stray_loads = 0;
};

/// An evaluation under way. Dropping the handle doesn't stop it.
class LAZYCL_API Evaluation {
public:
    struct Progress {
        std::size_t done = 0;
        std::size_t total = 0; // in calls
    };

    /// It has ended, in success or not.
    [[nodiscard]] bool ready() const;
    /// Throws what it failed with.
    void wait() const;
    /// Nothing more is started, and `wait` throws Cancelled unless all was sent already. The blobs stay
    /// valid.
    void cancel() const;
    [[nodiscard]] Progress progress() const;

private:
    friend class Runtime;
    explicit Evaluation(std::shared_ptr<runtime::Evaluator> evaluator) : evaluator_(std::move(evaluator)) {}
    std::shared_ptr<runtime::Evaluator> evaluator_;
};

/// A thread-safe handle to an engine. Copies share it, and blobs may outlive them all.
class LAZYCL_API Runtime {
public:
    explicit Runtime(const Options& options = {});
    explicit Runtime(std::shared_ptr<OpenCL> port, const Options& options = {});

    /// Evaluations that start from now on run there. Every blob stays valid.
    void use(const std::string& backend) const;
    void use(std::shared_ptr<OpenCL> port) const;
    [[nodiscard]] DeviceInfo device() const;
    [[nodiscard]] Stats stats() const;

    template <Element T>
    [[nodiscard]] Blob wrap(std::vector<T> elements) const {
        const auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
        return adopt(type_of<T>(), std::as_bytes(std::span{*owner}), owner);
    }
    /// Copies.
    template <Element T, std::size_t N>
    [[nodiscard]] Blob wrap(std::span<T, N> elements) const {
        return wrap(type_of<T>(), std::as_bytes(elements));
    }
    [[nodiscard]] Blob wrap(Type type, std::span<const std::byte> bytes) const;

    /// Neither copies nor moves. The elements must not change while `owner` is held.
    template <Element T, std::size_t N>
    [[nodiscard]] Blob borrow(std::span<T, N> elements, std::shared_ptr<const void> owner) const {
        return borrow(type_of<T>(), std::as_bytes(elements), std::move(owner));
    }
    [[nodiscard]] Blob borrow(Type type, std::span<const std::byte> bytes,
                              std::shared_ptr<const void> owner) const;

    /// Lazy: `element(i)` is pure, and is called when the blob is needed, with no lock held.
    template <Element T, std::invocable<std::size_t> F>
    [[nodiscard]] Blob generate(std::size_t count, F element) const {
        return fill<T>(count, [element = std::move(element)](std::span<T> elements) {
            for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = static_cast<T>(element(i));
        });
    }
    /// Like `generate`, but `write` sets all elements at once, in the memory that the device takes in
    /// fastest.
    template <Element T, std::invocable<std::span<T>> F>
    [[nodiscard]] Blob fill(std::size_t count, F write) const {
        return fill(type_of<T>(), count, sizeof(T), [write = std::move(write)](std::span<std::byte> bytes) {
            write(std::span{reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)});
        });
    }
    /// Reads a `.npy` file, or the only array of a `.npz` file, as a flat array in C order.
    [[nodiscard]] Blob load(const std::filesystem::path& path) const;
    /// The array of a `.npz` file that has this key.
    [[nodiscard]] Blob load(const std::filesystem::path& path, std::string_view key) const;

    /// `code` is `language:text`. The call is checked now and run later. Returns the first output that is
    /// used for anything but plain loads.
    [[nodiscard]] Blob call(std::string_view code, const Launch& launch, Arguments arguments) const;
    [[nodiscard]] Blob call(std::string_view code, Arguments arguments = {}) const {
        return call(code, {}, arguments);
    }
    [[nodiscard]] Outputs call_all(std::string_view code, const Launch& launch, Arguments arguments) const;
    /// The code is a blob's bytes, evaluated when the result is needed; the call is checked then.
    [[nodiscard]] Blob call(const Blob& code, const Launch& launch, Arguments arguments) const;
    /// A lazy call of a pure C++ function. It gets `inputs` evaluated, and may return a pending blob.
    [[nodiscard]] Blob apply(std::function<Blob(const std::vector<Blob>&)> function,
                             const std::vector<Blob>& inputs) const;

    /// A function with the same results, which runs `function` once and then replays its calls as one. The
    /// parameters must have their types spelled out. It needs record.hpp.
    template <class Function>
    [[nodiscard]] auto record(Function function) const;

    /// Evaluates what these blobs need, together, and nothing else.
    void eval(const std::vector<Blob>& blobs) const;
    /// Like `eval`, but returns at once.
    [[nodiscard]] Evaluation start(std::vector<Blob> blobs) const;

    /// The pending calls beneath `blobs` that `Fusion::always` would run as one kernel, by `Recipe::call`.
    [[nodiscard]] std::vector<std::vector<const void*>> fused_groups(const std::vector<Blob>& blobs) const;

private:
    friend class Recorder;
    /// As `borrow`, for bytes that nobody else can reach.
    [[nodiscard]] Blob adopt(Type type, std::span<const std::byte> bytes,
                             std::shared_ptr<const void> owner) const;
    [[nodiscard]] Blob fill(Type type, std::size_t count, std::size_t element_size,
                            std::function<void(std::span<std::byte>)> write) const;

    std::shared_ptr<graph::Engine> engine_;
};

struct KernelParameter {
    std::string name;
    /// As in "global const float*".
    std::string spelling;
    /// Of the value, or of what it points to. A struct, a union and `void` are one lane of `bytes`.
    Type type = Type::bytes;
    std::size_t lanes = 1;
    std::size_t bytes = 1;
};

/// The parameters of the kernel that this code and launch would call. Empty for another language.
LAZYCL_API std::vector<KernelParameter> kernel_parameters(std::string_view code, const Launch& launch = {});

/// The portable OpenCL C that stands for `opencl1.2:` code: the kernel that `launch` names, or else all of
/// them in one program. It is what a GPU with an unknown driver would get.
LAZYCL_API std::string strict_source(std::string_view code, const Launch& launch = {});
/// The same for one device. If `after` names a pass of the compiler, it is the IR that this left instead.
LAZYCL_API std::string strict_source(std::string_view code, const Launch& launch, const DeviceInfo& device,
                                     std::string_view after = {});

} // namespace lazycl
