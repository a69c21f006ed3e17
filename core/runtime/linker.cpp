#include "runtime/linker.hpp"

#include "compiler/targets.hpp"
#include "plan/exact_sums.hpp"
#include "plan/special_args.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>
#include <lazycl/plugin.h>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace lazycl::runtime {
namespace {

/// Past this, the cache starts afresh. Plans keep their own code, and the port has a cache too.
constexpr std::size_t most_executables = 4096;

using plan::word_at;

void check_fitness(const plan::Task& task, const DeviceInfo& device) {
    if (device.little_endian && device.unfit.empty()) return;
    throw Unsupported{fmt::format("call to {}: {} ({}) can't give the strict result, as {}.\n"
                                  "Use another backend, or native math for this call.",
                                  task_label(task), device.backend, device.name,
                                  device.unfit.empty() ? "it lacks little-endian memory" : device.unfit)};
}

/// A driver may fail in any way past these limits. `lowered` is null where the source runs as it was written.
void check_arguments(const plan::Task& task, const compiler::Lowered* lowered, const DeviceInfo& device) {
    if (device.strict || !compiler::target_for(device).workarounds.heed_argument_limits) return;
    std::size_t bytes = lowered ? lowered->parameter_bytes : 0;
    std::size_t constants = 0;
    for (std::size_t i = 0; !lowered && i < task.kernel->kernel->parameters.size(); ++i) {
        const clc::Parameter& parameter = task.kernel->kernel->parameters[i];
        bytes += parameter.kind == clc::Parameter::Kind::value ? parameter.bytes : device.address_bits / 8;
        constants += parameter.constant_space ? 1 : 0;
    }
    if (bytes > device.parameter_bytes)
        throw Unsupported{fmt::format("call to {}: its parameters take {} bytes{}, but {} ({}) allows {}. "
                                      "Pass large values in a buffer.",
                                      task_label(task), bytes, lowered ? " with those that LazyCL adds" : "",
                                      device.backend, device.name, device.parameter_bytes)};
    if (constants > device.constant_arguments)
        throw Unsupported{fmt::format(
            "call to {}: it has {} 'constant' parameters, but {} ({}) allows {}. Make some 'global const'.",
            task_label(task), constants, device.backend, device.name, device.constant_arguments)};
}

/// Whether one of the task's views starts where the widest load can't.
bool has_loose_view(const plan::Task& task, std::span<const std::byte> scalars) {
    constexpr std::size_t widest_load = 32;
    auto shift = task.uses.end();
    return std::ranges::any_of(task.uses, [&](const plan::Use& use) {
        return use.viewed_bytes != 0 && word_at(scalars, (--shift)->offset) % widest_load != 0;
    });
}

/// A CPU's kernels load from anywhere, so they are compiled once.
compiler::Views views_of(const plan::Task& task, std::span<const std::byte> scalars,
                         const DeviceInfo& device) {
    compiler::Views views;
    for (std::size_t i = 0; i < task.uses.size(); ++i)
        if (task.uses[i].viewed_bytes != 0) views.positions.push_back(i);
    if (views.positions.empty()) return views;
    views.own_parameters = task.uses.size() - views.positions.size();
    views.loose = device.kind == DeviceInfo::Kind::cpu || has_loose_view(task, scalars);
    return views;
}

/// For an op's tuned kernel, which counts its inputs alone. Its parameters start at `first` among the task's.
std::string view_options(const clc::Kernel& kernel, const compiler::Views& views, std::size_t first) {
    std::string options;
    for (const std::size_t position : views.positions)
        if (position >= first)
            options += fmt::format(" -DVIEW_{}",
                                   std::ranges::count(std::span{kernel.parameters}.first(position - first),
                                                      clc::Parameter::Kind::input, &clc::Parameter::kind));
    return views.loose && !options.empty() ? " -DLOOSE_VIEWS" + options : options;
}

compiler::Lowered lower_chain(const compiler::Chain& chain, const compiler::Variant& variant,
                              compiler::Views views, const DeviceInfo& device) {
    // Any others are the host's.
    views.own_parameters = chain.parameter_count();
    std::erase_if(views.positions, [&](std::size_t position) { return position >= views.own_parameters; });
    views.loose &= !views.positions.empty();
    return compiler::lower(compiler::checked(chain, variant.steps), device, views);
}

void append_host(KernelCode& guest, const plan::Fused& fused, const compiler::Views& views) {
    const graph::KernelSource& host = *fused.host;
    guest.source += host.module->source;
    guest.options += fmt::format(" {}{}", host.module->options,
                                 view_options(*host.kernel, views, fused.chain.parameter_count()));
    guest.entry = host.kernel->name;
}

bool records_faults(const compiler::Variant& variant) {
    return variant.shape.checks.records || std::ranges::any_of(variant.steps, &compiler::Checks::records);
}

} // namespace

std::string task_label(const plan::Task& task) {
    if (task.kernel) return task.kernel->label;
    const plan::Fused& fused = *task.fused;
    return fmt::format("{} fused calls, from {}", fused.kernels.size() + (fused.host ? 1 : 0),
                       (fused.chain.handover.is_given ? fused.host : fused.kernels[0])->label);
}

bool Linker::runs_as_written(const plan::Task& task) const {
    return task.kernel && plan::runs_as_written(*task.kernel, port_.info());
}

Linker::Request Linker::request(std::uint32_t op, const plan::Task& task, std::span<const std::byte> scalars,
                                Effort effort) {
    Request made{op, &task, call_of(task, scalars)};
    made.fit.fork = task.fork;
    made.views = views_of(task, scalars, port_.info());
    if (runs_as_written(task)) return made;
    if (task.fused) {
        made.studies = studies.of_steps(*task.fused);
        made.fit = compiler::fit(task.fused->chain, made.studies, made.call);
        if (task.fused->chain.form != compiler::Form::padded) return made;
        made.subject = studies.of(*task.fused, made.fit.variant.steps);
        made.fit = compiler::fit(*made.subject.study, made.call, made.fit);
    } else {
        made.subject = studies.of(*task.kernel);
        made.studies = {made.subject.study};
        made.fit = compiler::fit(*made.subject.study, made.call);
    }
    tune(made, scalars, effort);
    return made;
}

Linker::Key Linker::key_of(const Request& request) {
    const plan::Task& task = *request.task;
    Key key{task.fused ? task.fused->code_key() : std::vector{task.kernel->id}, request.fit.variant};
    // Counted down from the top, so that they can't be taken for more of a chain.
    for (const std::size_t position : request.views.positions)
        key.first.push_back(~(2 * position + (request.views.loose ? 1 : 0)));
    return key;
}

Linker::ExecutablePtr Linker::build(const Request& request) const {
    const plan::Task& task = *request.task;
    const DeviceInfo& device = port_.info();
    Executable executable;
    KernelCode code;
    if (runs_as_written(task)) {
        code = {task.kernel->module->source, task.kernel->module->options, task.kernel->kernel->name};
        code.options += view_options(*task.kernel->kernel, request.views, 0);
        if (task.kernel->bounds == Bounds::zero) code.options += " " LAZYCL_STRAY_LOADS_READ_ZERO;
        code.special = plan::special_args(*task.kernel->kernel);
        if (const auto untaken = plan::untaken_arguments(*task.kernel->kernel, device); !untaken.empty())
            throw Unsupported{fmt::format("call to {}: {} ({}) takes no {} in a native call.\n"
                                          "Use another backend, or strict math for this call.",
                                          task_label(task), device.backend, device.name, untaken)};
    } else {
        check_fitness(task, device);
        auto& lowered = executable.lowered.emplace(
            request.subject.study
                ? compiler::lower(*request.subject.study, request.fit.variant, request.views)
                : lower_chain(task.fused->chain, request.fit.variant, request.views, device));
        // Refused now, it costs no compile.
        compiler::private_room(lowered, request.fit.fork, device);
        code = {std::move(lowered.source), lowered.options, lowered.entry};
        if (task.fused && task.fused->host) append_host(code, *task.fused, request.views);
    }
    check_arguments(task, executable.lowered ? &*executable.lowered : nullptr, device);
    code.label = task_label(task);
    const auto now = std::chrono::steady_clock::now();
    executable.code = std::make_shared<const KernelCode>(std::move(code));
    if (trace_ && executable.lowered)
        for (const std::string& note : executable.lowered->notes)
            trace_({"plan", fmt::format("{} ({})", note, executable.code->label), "compiler", now, now});
    executable.limits = port_.prepare(executable.code);
    return std::make_shared<const Executable>(std::move(executable));
}

void Linker::complete(Linked& linked, const Request& request, const Executable& executable) const {
    plan::Net& net = linked.net;
    const plan::Task& task = *request.task;
    DependOp& op = net.ops[request.op];
    const DeviceInfo& device = port_.info();
    const std::size_t limit = executable.limits.max_group_items;
    const bool groups_are_ours = executable.lowered && compiler::target_for(device).tuning.loops_over_items;
    if ((task.kernel || task.fused->host) && !groups_are_ours && request.fit.fork.group_items() > limit)
        throw Unsupported{
            fmt::format("call to {}: the 'local' size {}x{}x{} has {} work-items, but on {} ({}) this "
                        "kernel can have at most {}.",
                        task_label(task), task.fork.local[0], task.fork.local[1], task.fork.local[2],
                        task.fork.group_items(), device.backend, device.name, limit)};
    op.code = executable.code;
    if (!executable.lowered) return;

    op.args.resize(task.uses.size());
    auto dispatch = compiler::dispatch(*executable.lowered, request.fit, device, limit);
    linked.records.remove(request.op);
    if (records_faults(request.fit.variant))
        dispatch.hidden[0] = linked.records.add(
            net, {request.op, std::make_shared<const plan::Task>(task), request.call, request.studies});
    if (const std::size_t bytes = executable.lowered->scratch_bytes; bytes != 0) {
        op.args.emplace_back(LockPar{{net.next_id++, bytes}, Lock::read_write, 0, bytes});
        net.bytes += bytes;
    }
    op.fork = dispatch.fork;
    for (const auto word : dispatch.hidden) op.args.emplace_back(net.add_constant(word, sizeof word));
    if (const std::size_t bytes = executable.lowered->lock_bytes; bytes != 0)
        op.args.emplace_back(net.add_zeros(bytes));
}

std::vector<Linker::ExecutablePtr> Linker::executables_for(std::span<const Request> requests) {
    struct Needed {
        const Request* request;
        ExecutablePtr executable{};
    };
    std::map<Key, Needed> distinct;
    std::vector<const Needed*> by_request;
    by_request.reserve(requests.size());
    for (const Request& each : requests)
        by_request.push_back(&distinct.try_emplace(key_of(each), Needed{&each}).first->second);

    std::vector<std::pair<const Key, Needed>*> missing;
    {
        const std::lock_guard lock{mutex_};
        for (auto& entry : distinct) {
            if (const auto found = executables_.find(entry.first); found != executables_.end())
                entry.second.executable = found->second;
            else
                missing.push_back(&entry);
        }
    }
    run_parallel(missing.size(), [&](std::size_t i) {
        auto& [key, needed] = *missing[i];
        needed.executable = build(*needed.request);
        const std::lock_guard lock{mutex_};
        if (executables_.size() >= most_executables) executables_.clear();
        executables_.emplace(key, needed.executable);
    });

    std::vector<ExecutablePtr> executables;
    executables.reserve(requests.size());
    for (const Needed* needed : by_request) executables.push_back(needed->executable);
    return executables;
}

void Linker::serve(Linked& linked, std::span<const Request> requests, std::span<const std::byte> scalars) {
    const auto executables = executables_for(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
        const Request& each = requests[i];
        complete(linked, each, *executables[i]);
        linked.is_provisional |= each.is_provisional;
        Linked::Dependent dependent{each.op};
        for (std::size_t parameter = 0; parameter < each.call.size(); ++parameter)
            if (const plan::Use& use = each.task->uses[parameter];
                use.kind == plan::Use::Kind::scalar && each.call.was_consulted(parameter))
                dependent.scalars.emplace_back(use.offset, word_at(scalars, use.offset));
        if (!each.views.positions.empty() && port_.info().kind != DeviceInfo::Kind::cpu)
            dependent.loose = each.views.loose;
        if (dependent.scalars.empty() && !dependent.loose) continue;
        dependent.task = std::make_shared<const plan::Task>(*each.task);
        dependent.fit = std::make_shared<const compiler::Fit>(each.fit);
        linked.dependents.push_back(std::move(dependent));
    }
    linked.records.close(linked.net);
}

Linked Linker::link(plan::Net net, const plan::Schedule& schedule, std::span<const std::byte> scalars,
                    Effort effort) {
    std::vector<Request> requests;
    requests.reserve(net.launches.size());
    for (const auto& launch : net.launches)
        requests.push_back(request(launch.op, schedule.tasks[launch.task], scalars, effort));
    Linked linked{std::move(net)};
    serve(linked, requests, scalars);
    return linked;
}

/// Whether these scalars come to the launches that it has.
bool Linker::serves(const Linked& linked, std::span<const std::byte> scalars, Effort effort) {
    // A model's layers make the same calls, so the last few answers are kept.
    constexpr std::size_t most_kept = 16;
    std::vector<std::pair<const Linked::Dependent*, compiler::Call>> served;
    return std::ranges::all_of(linked.dependents, [&](const Linked::Dependent& dependent) {
        if (dependent.suits(scalars)) return true;
        const plan::Task& task = *dependent.task;
        if (dependent.loose && *dependent.loose != has_loose_view(task, scalars)) return false;
        compiler::Call call = call_of(task, scalars);
        for (const auto& [other, its_call] : served)
            if (other->task->kernel == task.kernel && its_call.equals(call) && *other->fit == *dependent.fit)
                return true;
        const Request made = request(dependent.op, task, scalars, effort);
        if (served.size() == most_kept) served.erase(served.begin());
        if (task.kernel) served.emplace_back(&dependent, std::move(call));
        return *dependent.fit == made.fit && (linked.is_provisional || !made.is_provisional);
    });
}

std::optional<Linked> Linker::relink(const Linked& linked, std::span<const std::byte> scalars,
                                     Effort effort) {
    if (serves(linked, scalars, effort)) return std::nullopt;
    Linked other{linked.net, {}, linked.records};
    std::vector<Request> requests;
    for (const Linked::Dependent& dependent : linked.dependents) {
        if (dependent.suits(scalars))
            other.dependents.push_back(dependent);
        else
            requests.push_back(request(dependent.op, *dependent.task, scalars, effort));
    }
    serve(other, requests, scalars);
    return other;
}

bool Linked::Dependent::suits(std::span<const std::byte> batch) const {
    if (loose && *loose != has_loose_view(*task, batch)) return false;
    return std::ranges::all_of(scalars,
                               [&](const auto& was) { return word_at(batch, was.first) == was.second; });
}

bool Linked::suits(std::span<const std::byte> scalars) const {
    return std::ranges::all_of(dependents, [&](const Dependent& each) { return each.suits(scalars); });
}

} // namespace lazycl::runtime
