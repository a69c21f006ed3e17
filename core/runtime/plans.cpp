#include "runtime/plans.hpp"

#include "compiler/targets.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::runtime {
namespace {

/// Copying less than this is not worth another compile of the kernel that reads it.
constexpr std::size_t least_viewed_bytes = 4096;
constexpr std::size_t most_plans = 256;
constexpr std::size_t most_cached_calls = 65536;
constexpr std::size_t most_background_compiles = 2;

using Clock = std::chrono::steady_clock;

/// All that is worth more compiles where calls recur.
plan::Schedule refined(const plan::Schedule& plain, std::span<const std::byte> scalars,
                       plan::Studies& studies, const std::set<std::size_t>& unsteady,
                       const Options& options) {
    const DeviceInfo& device = studies.device;
    return plan::share_zeroing(plan::view_slices(plan::fuse(plain, scalars, studies, unsteady), device, 0),
                               device,
                               options.memory_limit != 0 ? options.memory_limit : device.memory_bytes);
}

} // namespace

Plan::Plan(Linked linked, Premises premises) : Linked(std::move(linked)), premises(std::move(premises)) {
    const auto bytes = std::make_shared<const std::vector<std::byte>>(net.constants);
    constants = host_mem(*bytes, bytes);
}

Plans::Plans(std::shared_ptr<OpenCL> port, const Options& options)
    : port_(std::move(port)), options_(options), linker_(*port_, options) {}

void Plans::note(std::string name, Clock::time_point begin) const {
    if (options_.trace) options_.trace({"plan", std::move(name), "host", begin, Clock::now()});
}

PlanPtr Plans::find_or_make(const Capture& capture, std::size_t capacity) {
    const plan::Outline& outline = capture.outline;
    Offsets unsteady;
    if (auto known = find(capture, unsteady))
        return known->net.bytes <= capacity || outline.call_count() == 1 ? known : nullptr;
    auto made = make(capture, capacity, unsteady);
    if (!made) return nullptr;

    const bool may_improve = options_.fusion == Fusion::automatic && !port_->info().strict &&
                             (made->net.launches.size() > 1 || made->is_provisional);
    auto entry = std::make_shared<Entry>(Entry{outline, made, may_improve, std::move(unsteady)});
    const std::lock_guard lock{mutex_};
    entries_.push_front(std::move(entry));
    cached_calls_ += outline.call_count();
    for (; entries_.size() > most_plans || cached_calls_ > most_cached_calls; entries_.pop_back())
        cached_calls_ -= entries_.back()->outline.call_count();
    return made;
}

PlanPtr Plans::find(const Capture& capture, Offsets& unsteady) {
    const plan::Outline& outline = capture.outline;
    std::unique_lock lock{mutex_};
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const EntryPtr& entry) { return entry->outline == outline; });
    if (found == entries_.end()) return nullptr;
    for (const auto& [offset, word] : (*found)->plan->premises)
        if (plan::word_at(capture.scalars, offset) != word) unsteady.insert(offset);
    if (!unsteady.empty()) {
        unsteady.insert((*found)->unsteady.begin(), (*found)->unsteady.end());
        cached_calls_ -= outline.call_count();
        entries_.erase(found);
        return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found);
    // An outline that comes only once would never repay a compile, so fusion and tuning wait for its second
    // time.
    const EntryPtr entry = *found;
    if (entry->may_improve && improving_ < most_background_compiles && !exiting()) {
        run_detached([self = shared_from_this(), entry, scalars = capture.scalars] {
            self->improve_in_background(*entry, scalars);
        });
        entry->may_improve = false;
        ++improving_;
    }
    for (const PlanPtr& plan : {entry->plan, entry->relinked})
        if (plan && plan->suits(capture.scalars)) return plan;

    PlanPtr first = entry->plan;
    lock.unlock();
    auto linked = linker_.relink(*first, capture.scalars, effort());
    if (!linked) return first;
    auto relinked = std::make_shared<const Plan>(std::move(*linked), first->premises);
    lock.lock();
    if (entry->plan == first) entry->relinked = relinked;
    entry->may_improve |= options_.fusion == Fusion::automatic && relinked->is_provisional && improving_ == 0;
    return relinked;
}

PlanPtr Plans::make(const Capture& capture, std::size_t capacity, const Offsets& unsteady) {
    const plan::Outline& outline = capture.outline;
    const DeviceInfo& device = port_->info();
    const auto plan_for = [&](const plan::Schedule& schedule, Clock::time_point begin) -> PlanPtr {
        auto net = plan::make_net(schedule, device);
        note(fmt::format("{} calls", outline.call_count()), begin);
        if (net.bytes > capacity && outline.call_count() > 1) return nullptr;
        auto made = finish(std::move(net), schedule, capture.scalars, effort());
        ++made_;
        return made;
    };
    auto begin = Clock::now();
    const auto schedule = plan::expand(outline, device);
    if (options_.fusion == Fusion::always) {
        try {
            return plan_for(refined(schedule, capture.scalars, linker_.studies, unsteady, options_), begin);
        } catch (const InputError& error) {
            // Unfused, the calls either run or are refused under their own names.
            note(fmt::format("not fused: {}", error.what()), begin = Clock::now());
        }
    }
    return plan_for(plan::view_slices(schedule, device, least_viewed_bytes), begin);
}

PlanPtr Plans::finish(plan::Net net, const plan::Schedule& schedule, std::span<const std::byte> scalars,
                      Effort effort) {
    // Most slices stay where they first were, and then no batch copies the ops.
    if (auto ops = net.ops_for(scalars)) net.ops = std::move(*ops);
    Plan::Premises premises;
    for (const plan::Task& task : schedule.tasks)
        if (task.fused)
            for (const std::size_t offset : task.fused->premises)
                premises[offset] = plan::word_at(scalars, offset);
    return std::make_shared<const Plan>(linker_.link(std::move(net), schedule, scalars, effort),
                                        std::move(premises));
}

void Plans::improve_in_background(Entry& entry, std::span<const std::byte> scalars) {
    const auto begin = Clock::now();
    std::unique_lock lock{mutex_};
    const bool is_provisional =
        entry.plan->is_provisional || (entry.relinked && entry.relinked->is_provisional);
    lock.unlock();
    PlanPtr fused;
    try {
        const auto plain = plan::expand(entry.outline, port_->info());
        const auto schedule = refined(plain, scalars, linker_.studies, entry.unsteady, options_);
        if (schedule.commands() < plain.commands() || is_provisional) {
            fused = finish(plan::make_net(schedule, port_->info()), schedule, scalars, Effort::full);
            if (compiler::target_for(port_->info()).tuning.warms_up) warm_up(*fused, schedule);
        }
    } catch (const std::exception& error) {
        // The unfused plan goes on serving, unless only the warm-up failed.
        note(fmt::format("not fused: {}", error.what()), begin);
    }
    lock.lock();
    if (fused) {
        entry.plan = std::move(fused);
        entry.relinked = nullptr;
    }
    --improving_;
}

/// PoCL makes machine code at a kernel's first launch. A fused kernel whose arguments are all 0 touches
/// nothing.
void Plans::warm_up(const Plan& plan, const plan::Schedule& schedule) {
    const auto zeros = host_buffer(port_->info().parameter_bytes);
    std::fill(zeros.bytes.begin(), zeros.bytes.end(), std::byte{0});
    const DependIn in{{0, zeros.bytes.size()}, zeros.mem};
    std::vector<KernelCodePtr> warmed;
    for (const auto& launch : plan.net.launches) {
        DependOp op = plan.net.ops[launch.op];
        if (exiting() || !schedule.tasks[launch.task].fused ||
            std::count(warmed.begin(), warmed.end(), op.code) != 0)
            continue;
        warmed.push_back(op.code);
        op.after.clear();
        for (auto& arg : op.args) {
            if (std::holds_alternative<LockPar>(arg)) arg = LockPar{{1, 1}, Lock::read, 0, 0};
            if (auto* value = std::get_if<ValuePar>(&arg)) *value = {in.param.id, 0, value->bytes};
        }
        const auto result = port_->call_dependnet({&in, 1}, {&op, 1}, {});
        ++warm_ups_;
        result.completion->wait();
    }
}

} // namespace lazycl::runtime
