#pragma once

#include "plan/net.hpp"

#include <map>
#include <mutex>

namespace lazycl::runtime {

/// Gives a net's launches their code: lowers each distinct kernel for one device, and compiles it, once.
class Linker {
public:
    explicit Linker(OpenCL& port) : port_(port) {}

    /// Compiles what is missing, in parallel. Throws CompileError or Unsupported. Thread-safe.
    void link(plan::Net& net, const plan::Schedule& schedule);

private:
    struct Executable {
        KernelCodePtr code;
        KernelLimits limits;
        /// Empty where the source runs as it was written.
        std::optional<compiler::Lowered> lowered;
    };
    using ExecutablePtr = std::shared_ptr<const Executable>;
    using Key = std::vector<std::uint64_t>;

    [[nodiscard]] bool runs_as_written(const plan::Task& task) const;
    [[nodiscard]] Key key_of(const plan::Task& task) const;
    [[nodiscard]] ExecutablePtr build(const plan::Task& task) const;
    void complete(plan::Net& net, DependOp& op, const plan::Task& task, const Executable& executable) const;

    OpenCL& port_;
    std::mutex mutex_;
    std::map<Key, ExecutablePtr> executables_;
};

} // namespace lazycl::runtime
