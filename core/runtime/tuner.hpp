// Chooses among a call's schedules. All give the same bits, so a poor choice costs only time.
#pragma once

#include "device/disk_cache.hpp"
#include "plan/studies.hpp"

#include <map>
#include <mutex>

namespace lazycl::runtime {

enum class Effort : std::uint8_t {
    /// Nothing is timed, and a short call compiles nothing that is slow to compile.
    quick,
    full,
};

/// Thread-safe.
class Tuner {
public:
    using Subject = plan::Studies::Subject;
    struct Field {
        /// The one to use, or those to be timed, the most promising first.
        std::vector<compiler::Fit> fits;
        /// Full effort may find a better one.
        bool is_provisional = false;
        /// What the winner is remembered by.
        std::string key{};
    };

    /// `may_time` is false where the memory for that can't be spared.
    Tuner(const DeviceInfo& device, bool may_time) : device_(device), may_time_(may_time), disk_(device) {}

    /// Only if the result may be other than `plain` does it ask `call` for scalars.
    Field field(const Subject& subject, const compiler::Call& call, const compiler::Fit& plain,
                Effort effort);
    void remember(const Subject& subject, const Field& field, std::size_t winner);

private:
    /// The latest analysis of a kernel at one launch with buffers of one size. A chain of calls repeats it.
    struct Analysis {
        compiler::Call call;
        compiler::Variant plain;
        compiler::Schedules schedules;
    };
    using AnalysisPtr = std::shared_ptr<const Analysis>;

    AnalysisPtr analysis(const Subject& subject, const compiler::Call& call, const compiler::Fit& plain);
    [[nodiscard]] Field choose(const Subject& subject, const compiler::Schedules& schedules,
                               const compiler::Call& call, const compiler::Fit& plain, Effort effort);
    [[nodiscard]] bool has_room_to_time(const compiler::Call& call) const;
    [[nodiscard]] std::string disk_key(const Subject& subject, const Field& field) const;
    std::optional<std::size_t> winner(const Subject& subject, const Field& field);

    const DeviceInfo& device_;
    const bool may_time_;
    device::DiskCache disk_;
    std::mutex mutex_;
    std::map<std::vector<std::uint64_t>, AnalysisPtr> analyses_;
    /// By the subject's id and the field's key. Empty if the disk has none either.
    std::map<std::pair<std::uint64_t, std::string>, std::optional<std::size_t>> winners_;
};

} // namespace lazycl::runtime
