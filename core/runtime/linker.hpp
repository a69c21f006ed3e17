#pragma once

#include "plan/studies.hpp"
#include "runtime/fault_records.hpp"
#include "runtime/tuner.hpp"

#include <lazycl/runtime.hpp>

#include <atomic>
#include <map>
#include <mutex>

namespace lazycl::runtime {

/// For messages.
std::string task_label(const plan::Task& task);

/// A net whose launches have their code.
struct Linked {
    /// A launch whose code or hidden words follow from some of the batch's scalars.
    struct Dependent {
        std::uint32_t op = 0;
        std::shared_ptr<const plan::Task> task;
        /// Where each of those scalars is, and what it was.
        std::vector<std::pair<std::size_t, std::uint64_t>> scalars;
        /// Of a task with views, if its code needs their starts aligned, or allows for their not being so.
        std::optional<bool> loose{};
        /// Other scalars that come to this need no change.
        std::shared_ptr<const compiler::Fit> fit{};
        [[nodiscard]] bool suits(std::span<const std::byte> batch) const;
    };
    plan::Net net;
    std::vector<Dependent> dependents;
    FaultRecords records{};
    /// Full effort may find quicker code for it.
    bool is_provisional = false;

    [[nodiscard]] bool suits(std::span<const std::byte> scalars) const;
};

/// Gives a net's launches their code: lowers each distinct kernel for one device, and compiles it, once.
/// Thread-safe. It compiles what is missing in parallel, and throws CompileError or Unsupported.
class Linker {
public:
    Linker(OpenCL& port, const Options& options)
        : studies(port.info()), port_(port), trace_(options.trace),
          tuner_(port.info(), options.memory_limit == 0) {}

    Linked link(plan::Net net, const plan::Schedule& schedule, std::span<const std::byte> scalars,
                Effort effort);
    /// The same net for other scalars, or nothing if it serves them as it is. Only the launches that don't
    /// suit them cost anything.
    std::optional<Linked> relink(const Linked& linked, std::span<const std::byte> scalars, Effort effort);

    /// Launches that were made only to be timed.
    [[nodiscard]] std::uint64_t trials() const { return trials_; }

    plan::Studies studies;

private:
    struct Executable {
        KernelCodePtr code;
        KernelLimits limits;
        /// Empty where the source runs as it was written.
        std::optional<compiler::Lowered> lowered;
    };
    using ExecutablePtr = std::shared_ptr<const Executable>;
    using StudyPtr = plan::Studies::StudyPtr;
    using Key = std::pair<std::vector<std::uint64_t>, compiler::Variant>;

    /// One launch on its way.
    struct Request {
        std::uint32_t op = 0;
        const plan::Task* task = nullptr;
        compiler::Call call;
        /// It has no study unless it has schedules.
        plan::Studies::Subject subject{};
        compiler::Fit fit{};
        compiler::Views views{};
        /// By step, of which a kernel has one.
        std::vector<StudyPtr> studies{};
        bool is_provisional = false;
    };

    [[nodiscard]] bool runs_as_written(const plan::Task& task) const;
    [[nodiscard]] Request request(std::uint32_t op, const plan::Task& task,
                                  std::span<const std::byte> scalars, Effort effort);
    void tune(Request& request, std::span<const std::byte> scalars, Effort effort);
    [[nodiscard]] ExecutablePtr if_it_runs(const Request& request);
    [[nodiscard]] std::size_t quickest(std::span<const Request> entrants, std::span<const std::byte> scalars);
    [[nodiscard]] static Key key_of(const Request& request);
    [[nodiscard]] ExecutablePtr build(const Request& request) const;
    [[nodiscard]] std::vector<ExecutablePtr> executables_for(std::span<const Request> requests);
    void complete(Linked& linked, const Request& request, const Executable& executable) const;
    [[nodiscard]] bool serves(const Linked& linked, std::span<const std::byte> scalars, Effort effort);
    void serve(Linked& linked, std::span<const Request> requests, std::span<const std::byte> scalars);

    OpenCL& port_;
    const TraceSink trace_;
    Tuner tuner_;
    std::atomic<std::uint64_t> trials_ = 0;
    std::mutex mutex_;
    std::map<Key, ExecutablePtr> executables_;
};

} // namespace lazycl::runtime
