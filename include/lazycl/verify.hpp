#pragma once

#include <lazycl/job.hpp>

namespace lazycl {

struct LAZYCL_API Verification {
    struct Output {
        std::string name;
        /// If false, the backends need not agree on it.
        bool reproducible = true;
        /// One for each backend.
        std::vector<std::string> digests;
        std::string why_not_reproducible{};
    };
    struct Difference {
        /// The blob's name in the job, and the kernel or code that made it.
        std::string blob;
        std::string code;
        bool reproducible = true;
        std::size_t element = 0;
        std::array<std::string, 2> backends;
        /// The element as a number and in hex, or "nothing" past a blob's end.
        std::array<std::string, 2> values;
    };

    std::vector<std::string> backends;
    std::vector<Output> outputs;
    /// The first call that differs when nothing is fused, a reproducible one if there is any. Outputs that
    /// differ while this is empty point to fusion, or to a fault that comes and goes.
    std::optional<Difference> first_difference;

    /// Every output has the same bytes on every backend.
    [[nodiscard]] bool agree() const;
    /// All of the above, in lines for a person.
    [[nodiscard]] std::string report() const;
};

/// Runs a copy of the job's pending calls on each backend, fused, and compares the outputs with the first
/// backend's. If they differ, it runs again unfused with every call held. No names means every usable device,
/// `reference` first. An error is thrown with its backend's name.
LAZYCL_API Verification verify(const Job& job, const std::vector<std::string>& backends = {},
                               const EvaluationWatcher& watcher = {});

/// The same, on any implementations of the port point.
LAZYCL_API Verification verify_on(const Job& job, const std::vector<std::shared_ptr<OpenCL>>& ports,
                                  const EvaluationWatcher& watcher = {});

} // namespace lazycl
