// Only neighbours in the schedule are merged, so its order stays valid. That loses little: the order is depth
// first.
#include "compiler/pace.hpp"
#include "compiler/targets.hpp"
#include "plan/runs.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

namespace lazycl::plan {
namespace {

using compiler::Form;
using Role = compiler::Chain::Buffer::Role;

/// Each try at a chain that starts with long loops costs a search for its schedules.
constexpr std::size_t most_steps_with_long_loops = 9;
/// Shorter rows would leave most of a vector or a warp idle.
constexpr std::size_t shortest_launched_row = 8;
/// In instructions. An op's kernel has several copies of its guests, and leaves them few registers.
constexpr std::size_t most_guest_weight = 600;
/// If the op has too few groups to fill the device, guests must be this light, or have so few elements in a
/// group.
constexpr std::size_t light_guest_weight = 200;
constexpr std::size_t few_elements_in_a_group = 512;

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

/// Makes one task of several.
class Merger {
public:
    /// `end` is the number of the task after the last.
    Merger(const Schedule& schedule, const std::vector<std::uint32_t>& last_uses, std::size_t end, Form form)
        : buffers_(schedule.buffers), last_uses_(last_uses), end_(end) {
        chain_.form = form;
    }

    Task group(std::span<const Task> tasks, std::span<const std::byte> scalars,
               std::size_t immediate_room) && {
        immediate_room_ = immediate_room;
        for (const Task& task : tasks) add_step(task).likely = likely_values(task, scalars);
        return finish(tasks, tasks[0].fork);
    }

    Task elements(std::span<const Task> tasks, std::span<const Member> members, const ForkSize& fork) && {
        add_steps(tasks, members, fork);
        return finish(tasks, fork);
    }

    /// One of the `tasks` is the host, and the others are the `members`.
    Task guests(std::span<const Task> tasks, std::span<const Member> members, const Task& host) && {
        const bool gives = &host == &tasks.front();
        std::vector<Use> own = host.uses;
        chain_.handover = {.type = host.guests.type, .is_given = gives};
        if (gives) chain_.handover.buffers.push_back(output(std::exchange(own[0], {})));
        add_steps(tasks.subspan(gives ? 1 : 0, members.size()), members,
                  {.global = {members[0].ownership.grid.elements(), 1, 1}});
        for (Use& use : own)
            if (!gives && use.kind == Use::Kind::read)
                chain_.handover.buffers.push_back(input(std::exchange(use, {}).buffer));
        fused_->host = host.kernel;
        values_.insert(values_.end(), own.begin(), own.end());
        return finish(tasks, host.fork);
    }

private:
    compiler::Chain::Step& add_step(const Task& task) {
        compiler::Chain::Step step{task.kernel->kernel, task.fork, {}};
        for (const Use& use : task.uses) {
            if (use.is_by_value()) values_.push_back(use);
            step.buffers.push_back(use.is_by_value()             ? 0
                                   : use.kind == Use::Kind::read ? input(use.buffer)
                                                                 : output(use));
        }
        fused_->kernels.push_back(task.kernel);
        fused_->calls.push_back(task.first_call);
        return chain_.steps.emplace_back(std::move(step));
    }

    void add_steps(std::span<const Task> tasks, std::span<const Member> members, const ForkSize& fork) {
        chain_.fork = fork;
        for (std::size_t t = 0; t < members.size(); ++t) {
            add_step(tasks[t]).ownership = members[t].ownership;
            for (const std::size_t i : members[t].ownership.premises)
                if (tasks[t].uses[i].kind == Use::Kind::scalar)
                    fused_->premises.push_back(tasks[t].uses[i].offset);
        }
    }

    Task finish(std::span<const Task> tasks, const ForkSize& fork) {
        uses_.insert(uses_.end(), values_.begin(), values_.end());
        return {nullptr,          std::move(fused_),   fork,
                std::move(uses_), tasks[0].first_call, tasks.back().last_call};
    }

    std::uint32_t add(std::uint32_t buffer, const compiler::Chain::Buffer& entry) {
        chain_.buffers.push_back(entry);
        return index_[buffer] = static_cast<std::uint32_t>(chain_.buffers.size() - 1);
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
    std::size_t immediate_room_ = 0;
    std::shared_ptr<Fused> fused_ = std::make_shared<Fused>();
    compiler::Chain& chain_ = fused_->chain;
    std::unordered_map<std::uint32_t, std::uint32_t> index_;
    /// The chain's buffers, and all that comes after those.
    std::vector<Use> uses_, values_;
};

/// A loop keeps the launch that its schedules were found for. Else rows spare their steps a division.
ForkSize launch_for(std::span<const Member> members) {
    const auto decides = [](const Member& member) {
        const compiler::Grid& grid = member.ownership.grid;
        return member.is_long || (grid.axes.size() > 1 && grid.extents[0] >= shortest_launched_row);
    };
    const auto found = std::ranges::find_if(members, decides);
    if (found == members.end()) return {.global = {members[0].ownership.grid.elements(), 1, 1}};
    return {static_cast<std::uint32_t>(found->ownership.grid.axes.size()), found->ownership.grid.extents};
}

/// Decides which of the runs that can be fused are.
class Fuser {
public:
    Fuser(const Schedule& schedule, const Circumstances& given)
        : schedule_(schedule), given_(given), device_(given.studies.device), last_uses_(schedule.last_uses()),
          rest_(schedule.tasks), result_{schedule.buffers, {}} {}

    Schedule run() && {
        while (!rest_.empty())
            if (!(rest_[0].guests.come_after() ? join_giver() : join_any())) advance(rest_[0], 1);
        return std::move(result_);
    }

private:
    bool advance(Task task, std::size_t size) {
        result_.tasks.push_back(std::move(task));
        rest_ = rest_.subspan(size);
        return true;
    }

    [[nodiscard]] Merger merger(std::size_t size, Form form) const {
        return {schedule_, last_uses_, schedule_.tasks.size() - rest_.size() + size, form};
    }

    bool join_any() {
        const std::vector<Member> members = element_run(rest_, given_);
        const GroupRun group = group_run(rest_, device_);
        if (group.size <= members.size() && join_taker(members)) return true;
        const std::size_t longest = !members.empty() && members[0].is_long && !members.back().is_plain
                                        ? most_steps_with_long_loops
                                        : members.size();
        for (std::size_t size = members.size(); size >= std::max<std::size_t>(group.size, 2); --size) {
            const auto some = std::span{members}.first(size);
            const bool beats_group = size > group.size || given_.is_forced;
            if (some.back().is_plain)
                return advance(merger(size, Form::wide).elements(rest_.first(size), some, rest_[0].fork),
                               size);
            if (size <= longest && beats_group && some.back().is_fed && join_elements(some)) return true;
        }
        return group.size >= 2 && advance(merger(group.size, Form::group)
                                              .group(rest_.first(group.size), given_.scalars,
                                                     device_.parameter_bytes - group.parameter_bytes),
                                          group.size);
    }

    /// A CPU's vectors gain from the schedules of any kernel, and a GPU's flat launch from wide loads.
    bool join_elements(std::span<const Member> members) {
        const ForkSize fork = launch_for(members);
        const bool is_wide = fork.dimensions == 1 && !members[0].is_long &&
                             !compiler::target_for(device_).tuning.loops_over_items;
        const auto tasks = rest_.first(members.size());
        Task task = merger(tasks.size(), is_wide ? Form::wide : Form::padded).elements(tasks, members, fork);
        return (!members[0].is_long || keeps_pace(task)) && advance(std::move(task), tasks.size());
    }

    [[nodiscard]] bool keeps_pace(const Task& task) const {
        if (given_.is_forced) return true;
        const auto studies = given_.studies.of_steps(*task.fused);
        const compiler::Call call = call_of(task, given_.scalars);
        const compiler::Fit steps = compiler::fit(task.fused->chain, studies, call);
        const auto study = given_.studies.of(*task.fused, steps.variant.steps).study;
        const bool updates = std::ranges::count(rest_[0].uses, Start::copy, &Use::start) != 0;
        return compiler::keeps_pace(*study, call, compiler::fit(*study, call, steps), *studies[0],
                                    call_of(rest_[0], given_.scalars), updates);
    }

    /// How many of the tasks, from the first on, would not slow the host down.
    [[nodiscard]] std::size_t welcome(std::span<const Task> tasks, std::size_t elements,
                                      const Task& host) const {
        if (given_.is_forced) return tasks.size();
        const std::size_t groups = host.fork.items() / host.fork.group_items();
        const bool is_spread =
            groups >= device_.compute_units || elements / groups <= few_elements_in_a_group;
        std::size_t weight = 0;
        const auto is_too_much = [&](const Task& task) {
            if (task.loops()) return true;
            weight += compiler::weight_of(*given_.studies.of(*task.kernel).study);
            return weight > (is_spread ? most_guest_weight : light_guest_weight);
        };
        return std::ranges::find_if(tasks, is_too_much) - tasks.begin();
    }

    bool join_giver() {
        const Task& host = rest_[0];
        std::vector<Member> members = element_run(rest_.subspan(1), given_, &host);
        if (members.empty()) return false;
        members.resize(welcome(rest_.subspan(1, members.size()), members[0].ownership.grid.elements(), host));
        while (!members.empty() && !members.back().is_fed) members.pop_back();
        const std::size_t size = members.size() + 1;
        return size > 1 && advance(merger(size, Form::guest).guests(rest_.first(size), members, host), size);
    }

    bool join_taker(std::span<const Member> members) {
        const std::size_t size = members.size() + 1;
        if (members.empty() || size > rest_.size() || !rest_[size - 1].guests.come_before()) return false;
        const Task& host = rest_[size - 1];
        const auto guests = rest_.first(members.size());
        const std::size_t elements = members[0].ownership.grid.elements();
        bool is_fed = false;
        for (const Use& use : host.uses) {
            if (use.kind != Use::Kind::read) continue;
            if (use.bytes != elements * size_of(host.guests.type)) return false;
            for (const Task& guest : guests)
                is_fed |= std::ranges::count(guest.uses, use.buffer, &Use::buffer) != 0;
        }
        return is_fed && has_room(rest_.first(size), device_) &&
               welcome(guests, elements, host) == guests.size() &&
               advance(merger(size, Form::guest).guests(rest_.first(size), members, host), size);
    }

    const Schedule& schedule_;
    const Circumstances& given_;
    const DeviceInfo& device_;
    const std::vector<std::uint32_t> last_uses_;
    /// The tasks that are still to be placed.
    std::span<const Task> rest_;
    Schedule result_;
};

} // namespace

Schedule fuse(const Schedule& schedule, std::span<const std::byte> scalars, Studies& studies,
              const std::set<std::size_t>& unsteady) {
    if (studies.device.strict) return schedule;
    const Circumstances given{studies, scalars, unsteady, compiler::target_for(studies.device).tuning.forced};
    return Fuser{schedule, given}.run();
}

} // namespace lazycl::plan
