// Only neighbours in the schedule are merged, so its order stays valid. That loses little: the order is depth
// first.
#include "plan/schedule.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <unordered_set>

namespace lazycl::plan {
namespace {

using Role = compiler::Chain::Buffer::Role;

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

bool is_by_value(const Use& use) { return use.kind == Use::Kind::scalar || use.kind == Use::Kind::constant; }

bool may_fuse(const Task& task) {
    if (!task.launches() || task.kernel->native || task.kernel->kernel->private_bytes > most_private_bytes)
        return false;
    for (std::size_t i = 0; i < task.uses.size(); ++i) {
        const Use& use = task.uses[i];
        if (use.kind == Use::Kind::local || use.bytes == 0 ||
            task.kernel->kernel->parameters[i].constant_space)
            return false;
    }
    return true;
}

bool fits_wide(const Task& task, const DeviceInfo& device) {
    const clc::Kernel& kernel = *task.kernel->kernel;
    for (std::size_t i = 0; i < task.uses.size(); ++i)
        if (!is_by_value(task.uses[i]) &&
            task.uses[i].bytes != task.fork.items() * kernel.parameters[i].bytes)
            return false;
    return compiler::form_for(kernel, task.fork, device) == compiler::Form::wide;
}

bool fits_group(const Task& task) {
    const auto large = [](const Use& use) {
        return use.kind == Use::Kind::write && use.bytes > most_group_buffer_bytes;
    };
    return task.fork.items() <= (task.loops() ? most_looping_group_items : most_group_items) &&
           std::none_of(task.uses.begin(), task.uses.end(), large) &&
           compiler::joins_group(*task.kernel->kernel);
}

/// Tasks that can be one kernel.
struct Run {
    std::size_t size = 0;
    bool wide = true;
    bool group = true;
    /// An upper bound, since it counts temporaries too.
    std::size_t parameter_bytes = reserved_parameter_bytes;
};

Run longest_run(std::span<const Task> tasks, const DeviceInfo& device) {
    Run run;
    std::unordered_set<std::uint32_t> seen;
    std::unordered_set<std::uint32_t> after_loop; // buffers that wait for a loop in this run
    for (const Task& task : tasks.first(std::min(tasks.size(), most_steps))) {
        if (!may_fuse(task)) break;
        Run longer{run.size + 1, run.wide && task.fork == tasks[0].fork && fits_wide(task, device),
                   run.group && fits_group(task), run.parameter_bytes};
        bool waits_for_loop = false;
        for (const Use& use : task.uses) {
            if (is_by_value(use)) longer.parameter_bytes += use.bytes <= 8 ? 8 : 2 * use.bytes;
            for (const auto buffer : {use.buffer, use.source})
                if (buffer != none && seen.insert(buffer).second) longer.parameter_bytes += 8;
            waits_for_loop = waits_for_loop || after_loop.contains(use.input());
        }
        // Independent loops are better side by side, on queues, than one after another.
        const bool serialises = task.loops() && !after_loop.empty() && !waits_for_loop;
        if (!(longer.wide || longer.group) || serialises || longer.parameter_bytes > device.parameter_bytes)
            break;
        for (const Use& use : task.uses)
            if (use.kind == Use::Kind::write && (task.loops() || waits_for_loop))
                after_loop.insert(use.buffer);
        run = longer;
    }
    return run;
}

std::vector<std::optional<std::uint64_t>> likely_values(const Task& task,
                                                        std::span<const std::byte> scalars) {
    std::vector<std::optional<std::uint64_t>> values(task.uses.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Use& use = task.uses[i];
        const auto& parameter = task.kernel->kernel->parameters[i];
        const bool integer =
            parameter.lanes == 1 && parameter.type != Type::bytes && !is_floating(parameter.type);
        if (integer && use.kind == Use::Kind::constant) values[i] = use.offset;
        if (integer && use.kind == Use::Kind::scalar)
            std::memcpy(&values[i].emplace(0), &scalars[use.offset], use.bytes);
    }
    return values;
}

class Merger {
public:
    Merger(const Schedule& schedule, const std::vector<std::uint32_t>& last_uses, std::size_t end, Run run,
           const DeviceInfo& device)
        : buffers_(schedule.buffers), last_uses_(last_uses), end_(end),
          immediate_room_(run.wide ? 0 : device.parameter_bytes - run.parameter_bytes) {
        fused_->chain.form = run.wide ? compiler::Form::wide : compiler::Form::group;
    }

    Task merge(std::span<const Task> tasks, std::span<const std::byte> scalars) && {
        std::vector<Use> values;
        for (const Task& task : tasks) {
            compiler::Chain::Step step{task.kernel->kernel, task.fork, {}, likely_values(task, scalars)};
            for (const Use& use : task.uses) {
                if (is_by_value(use)) values.push_back(use);
                step.buffers.push_back(is_by_value(use)              ? 0
                                       : use.kind == Use::Kind::read ? input(use.buffer)
                                                                     : output(use));
            }
            fused_->chain.steps.push_back(std::move(step));
            fused_->kernels.push_back(task.kernel);
            fused_->calls.push_back(task.first_call);
        }
        uses_.insert(uses_.end(), values.begin(), values.end());
        return {nullptr,          std::move(fused_),   tasks[0].fork,
                std::move(uses_), tasks[0].first_call, tasks.back().last_call};
    }

private:
    std::uint32_t add(std::uint32_t buffer, const compiler::Chain::Buffer& entry) {
        fused_->chain.buffers.push_back(entry);
        return index_[buffer] = static_cast<std::uint32_t>(fused_->chain.buffers.size() - 1);
    }

    std::uint32_t input(std::uint32_t buffer) {
        if (const auto found = index_.find(buffer); found != index_.end()) return found->second;
        const std::size_t bytes = buffers_[buffer].bytes;
        const bool immediate = buffers_[buffer].may_be_immediate && bytes <= immediate_room_;
        if (immediate) immediate_room_ -= bytes;
        uses_.push_back(
            {.kind = immediate ? Use::Kind::immediate : Use::Kind::read, .buffer = buffer, .bytes = bytes});
        return add(buffer, {.role = immediate ? Role::immediate : Role::input, .bytes = bytes});
    }

    std::uint32_t output(const Use& use) {
        const std::uint32_t source = use.start == Start::copy ? input(use.source) : 0;
        const bool outlives = buffers_[use.buffer].kept || last_uses_[use.buffer] >= end_;
        if (outlives) uses_.push_back({.kind = Use::Kind::write, .buffer = use.buffer, .bytes = use.bytes});
        return add(use.buffer, {outlives ? Role::result : Role::temporary, use.start, source, use.bytes});
    }

    const std::vector<Buffer>& buffers_;
    const std::vector<std::uint32_t>& last_uses_;
    std::size_t end_;
    std::size_t immediate_room_;
    std::shared_ptr<Fused> fused_ = std::make_shared<Fused>();
    std::unordered_map<std::uint32_t, std::uint32_t> index_;
    std::vector<Use> uses_;
};

} // namespace

Schedule fuse(const Schedule& schedule, std::span<const std::byte> scalars, const DeviceInfo& device) {
    if (device.strict) return schedule;
    Schedule fused{schedule.buffers, {}};
    const auto last_uses = schedule.last_uses();
    for (std::size_t next = 0; next < schedule.tasks.size();) {
        const auto rest = std::span{schedule.tasks}.subspan(next);
        const Run run = longest_run(rest, device);
        next += std::max<std::size_t>(run.size, 1);
        fused.tasks.push_back(run.size < 2 ? rest[0]
                                           : Merger{schedule, last_uses, next, run, device}.merge(
                                                 rest.first(run.size), scalars));
    }
    return fused;
}

} // namespace lazycl::plan
