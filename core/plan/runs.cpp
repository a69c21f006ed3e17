#include "plan/runs.hpp"

#include "compiler/pace.hpp"

#include <algorithm>
#include <unordered_set>

namespace lazycl::plan {
namespace {

/// Compile time grows with the steps, and past this many the launches saved are few.
constexpr std::size_t most_steps = 48;
/// One work-group has one compute unit. A loop may be long, so it gets no more items than that unit would
/// have had.
constexpr std::size_t most_group_items = 1024;
constexpr std::size_t most_looping_group_items = 256;
constexpr std::size_t most_group_buffer_bytes = 16384;
constexpr std::size_t most_private_bytes = 1024;
/// For the hidden words, a scratch buffer and padding.
constexpr std::size_t reserved_parameter_bytes = 128;
/// Beside a buffer's address there may be its size and a view's offset. A launch's sizes take five words.
constexpr std::size_t most_bytes_for_a_buffer = 24;
constexpr std::size_t most_bytes_for_a_launch = 40;

bool may_fuse(const Task& task) {
    return task.launches() && !task.kernel->native &&
           task.kernel->kernel->private_bytes <= most_private_bytes &&
           std::ranges::none_of(
               task.uses, [](const Use& use) { return use.kind == Use::Kind::local || use.bytes == 0; });
}

bool fits_group(const Task& task) {
    const clc::Kernel& kernel = *task.kernel->kernel;
    const auto large = [](const Use& use) {
        return use.kind == Use::Kind::write && use.bytes > most_group_buffer_bytes;
    };
    return task.fork.items() <= (task.loops() ? most_looping_group_items : most_group_items) &&
           std::ranges::none_of(task.uses, large) &&
           std::ranges::none_of(kernel.parameters, &clc::Parameter::constant_space) &&
           compiler::joins_group(kernel);
}

/// What the tasks of any kind of run add up to.
class Tally {
public:
    /// False if the task had better stay out.
    bool add(const Task& task) {
        bool waits_for_loop = false;
        for (const Use& use : task.uses) {
            if (use.is_by_value()) value_bytes_ += use.bytes <= 8 ? 8 : 2 * use.bytes;
            for (const auto buffer : {use.buffer, use.source})
                if (buffer != none) buffers_.insert(buffer);
            waits_for_loop = waits_for_loop || after_loop_.contains(use.input());
        }
        // Independent loops are better side by side, on queues, than one after another.
        const bool serialises = task.loops() && !after_loop_.empty() && !waits_for_loop;
        for (const Use& use : task.uses)
            if (use.kind == Use::Kind::write && (task.loops() || waits_for_loop))
                after_loop_.insert(use.buffer);
        if (std::ranges::find(forks_, task.fork) == forks_.end()) forks_.push_back(task.fork);
        return !serialises;
    }

    [[nodiscard]] std::size_t parameter_bytes(bool takes_sizes) const {
        return reserved_parameter_bytes + value_bytes_ +
               (takes_sizes
                    ? most_bytes_for_a_buffer * buffers_.size() + most_bytes_for_a_launch * forks_.size()
                    : 8 * buffers_.size());
    }

private:
    std::size_t value_bytes_ = 0;
    std::unordered_set<std::uint32_t> buffers_;
    /// The buffers that wait for a loop in this run.
    std::unordered_set<std::uint32_t> after_loop_;
    std::vector<ForkSize> forks_;
};

class ElementRun {
public:
    ElementRun(const Circumstances& given, const Task* giver) : given_(given), is_plain_(giver == nullptr) {
        if (giver == nullptr) return;
        const Use& results = giver->uses[0];
        made_.insert(results.buffer);
        elements_ = results.bytes / size_of(giver->guests.type);
        tally_.add(*giver);
    }

    bool take(const Task& task) {
        if (!may_fuse(task) || task.fork.items() < elements_ || !tally_.add(task)) return false;
        std::vector<bool> needed;
        bool is_fed = false;
        for (const Use& use : task.uses) {
            const bool is_made = made_.contains(use.input());
            needed.push_back(use.kind == Use::Kind::write || is_made);
            is_fed |= is_made;
            if (needed.back() && elements_ != 0 && use.bytes % elements_ != 0) return false;
        }
        const auto study = given_.studies.of(*task.kernel).study;
        const compiler::Call call = call_of(task, given_.scalars);
        std::optional<compiler::Ownership> own = compiler::ownership(*study, call, needed);
        if (!own || !agrees(task, *own, needed)) return false;

        const bool is_long = task.loops() && !compiler::is_brief(*study, call);
        has_late_loop_ |= is_long && !members.empty() && !given_.is_forced;
        is_plain_ &= own->is_plain;
        if ((has_late_loop_ && !is_plain_) ||
            tally_.parameter_bytes(!is_plain_) > given_.studies.device.parameter_bytes)
            return false;
        elements_ = own->grid.elements();
        for (const Use& use : task.uses)
            if (use.kind == Use::Kind::write) made_.insert(use.buffer);
        members.push_back({std::move(*own), is_fed, is_plain_, is_long});
        return true;
    }

    std::vector<Member> members;

private:
    /// Whether it cuts the run's buffers into the same elements as the tasks before it, with no byte left
    /// over.
    [[nodiscard]] bool agrees(const Task& task, const compiler::Ownership& own,
                              const std::vector<bool>& needed) const {
        const std::size_t elements = own.grid.elements();
        for (std::size_t i = 0; i < needed.size(); ++i)
            if (needed[i] && task.uses[i].bytes != elements * own.element_bytes[i]) return false;
        const auto is_unsteady = [&](std::size_t i) {
            return task.uses[i].kind == Use::Kind::scalar && given_.unsteady.contains(task.uses[i].offset);
        };
        return (elements_ == 0 || elements == elements_) && std::ranges::none_of(own.premises, is_unsteady);
    }

    const Circumstances& given_;
    Tally tally_;
    std::unordered_set<std::uint32_t> made_;
    /// 0 while there is no task.
    std::size_t elements_ = 0;
    bool is_plain_;
    bool has_late_loop_ = false;
};

} // namespace

GroupRun group_run(std::span<const Task> tasks, const DeviceInfo& device) {
    GroupRun run;
    Tally tally;
    for (const Task& task : tasks.first(std::min(tasks.size(), most_steps))) {
        if (!may_fuse(task) || !fits_group(task) || !tally.add(task) ||
            tally.parameter_bytes(false) > device.parameter_bytes)
            break;
        run = {run.size + 1, tally.parameter_bytes(false)};
    }
    return run;
}

bool has_room(std::span<const Task> tasks, const DeviceInfo& device) {
    Tally tally;
    for (const Task& task : tasks) tally.add(task);
    return tally.parameter_bytes(true) <= device.parameter_bytes;
}

std::vector<Member> element_run(std::span<const Task> tasks, const Circumstances& given, const Task* giver) {
    // A task with no partner isn't worth analysing.
    if (giver == nullptr && (tasks.size() < 2 || !(may_fuse(tasks[1]) || tasks[1].guests.come_before())))
        return {};
    ElementRun run(given, giver);
    for (const Task& task : tasks.first(std::min(tasks.size(), most_steps)))
        if (!run.take(task)) break;
    return std::move(run.members);
}

} // namespace lazycl::plan
