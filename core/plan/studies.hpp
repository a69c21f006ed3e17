#pragma once

#include "plan/schedule.hpp"

#include <mutex>

namespace lazycl::plan {

/// What the compiler has worked out about kernels and chains for one device, which the planner and the
/// linker share. Thread-safe.
class Studies {
public:
    using StudyPtr = std::shared_ptr<const compiler::Study>;

    /// A kernel that has schedules: a user's, or the one that a `padded` chain becomes.
    struct Subject {
        StudyPtr study;
        /// Each tells it from all others: in this process, and in any.
        std::uint64_t id = 0;
        std::shared_ptr<const std::string> identity;
        std::string name;
    };

    explicit Studies(const DeviceInfo& device) : device(device) {}

    Subject of(const graph::KernelSource& source);
    /// With the `Variant::steps` of the chain's fit.
    Subject of(const Fused& fused, const std::vector<compiler::Checks>& checks);
    std::vector<StudyPtr> of_steps(const Fused& fused);

    const DeviceInfo& device;

private:
    std::mutex mutex_;
    /// By the kernel's id.
    std::map<std::uint64_t, StudyPtr> kernels_;
    std::map<std::pair<std::vector<std::uint64_t>, std::vector<compiler::Checks>>, Subject> chains_;
    /// Counted down, so that none is a kernel's.
    std::uint64_t next_chain_id_ = ~std::uint64_t{0};
};

} // namespace lazycl::plan
