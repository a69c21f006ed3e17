#pragma once

#include "runtime/capture.hpp"
#include "runtime/linker.hpp"

#include <lazycl/runtime.hpp>

#include <atomic>
#include <list>

namespace lazycl::runtime {

/// A net that is ready to run.
struct Plan : Linked {
    /// Scalars, by where they are.
    using Premises = std::map<std::size_t, std::uint64_t>;

    Plan(Linked linked, Premises premises);
    MemPtr constants;
    /// Its fusion is right only for batches that have these.
    Premises premises;
};
using PlanPtr = std::shared_ptr<const Plan>;

/// One device's plans, by the outline's shape. Thread-safe.
class Plans : public std::enable_shared_from_this<Plans> {
public:
    Plans(std::shared_ptr<OpenCL> port, const Options& options);

    /// Null if the outline needs more than `capacity` bytes and has several calls; nothing is compiled then.
    PlanPtr find_or_make(const Capture& capture, std::size_t capacity);

    [[nodiscard]] std::uint64_t made() const { return made_; }
    /// Launches that did nothing but make the driver finish compiling, or time a schedule.
    [[nodiscard]] std::uint64_t warm_ups() const { return warm_ups_ + linker_.trials(); }

private:
    using Offsets = std::set<std::size_t>;
    struct Entry {
        plan::Outline outline;
        PlanPtr plan;
        /// With automatic fusion, until a better plan is being made.
        bool may_improve = false;
        /// Of the scalars that have broken the premises of an earlier plan for it.
        Offsets unsteady{};
        /// `plan`, as it was last linked again for other scalars.
        PlanPtr relinked{};
    };
    using EntryPtr = std::shared_ptr<Entry>;

    /// Drops a plan whose premises don't hold, and then fills in `unsteady` for the next.
    PlanPtr find(const Capture& capture, Offsets& unsteady);
    PlanPtr make(const Capture& capture, std::size_t capacity, const Offsets& unsteady);
    PlanPtr finish(plan::Net net, const plan::Schedule& schedule, std::span<const std::byte> scalars,
                   Effort effort);
    void improve_in_background(Entry& entry, std::span<const std::byte> scalars);
    [[nodiscard]] Effort effort() const {
        return options_.fusion == Fusion::always ? Effort::full : Effort::quick;
    }
    void warm_up(const Plan& plan, const plan::Schedule& schedule);
    void note(std::string name, std::chrono::steady_clock::time_point begin) const;

    const std::shared_ptr<OpenCL> port_;
    const Options options_;
    Linker linker_;
    std::atomic<std::uint64_t> made_ = 0;
    std::atomic<std::uint64_t> warm_ups_ = 0;

    std::mutex mutex_;
    /// Most recently used first. Unequal outlines nearly always differ early, so a search is quicker than a
    /// hash.
    std::list<EntryPtr> entries_;
    std::size_t cached_calls_ = 0;
    std::size_t improving_ = 0;
};

} // namespace lazycl::runtime
