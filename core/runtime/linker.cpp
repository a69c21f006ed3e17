#include "runtime/linker.hpp"

#include "compiler/targets.hpp"
#include "runtime/workers.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::runtime {
namespace {

/// Past this, the cache starts afresh. Plans keep their own code, and the port has a cache too.
constexpr std::size_t most_executables = 4096;

std::string task_label(const plan::Task& task) {
    if (task.kernel) return task.kernel->label;
    return fmt::format("{} fused calls, from {}", task.fused->kernels.size(), task.fused->kernels[0]->label);
}

void check_needs(const plan::Task& task, const compiler::Needs& needs, const DeviceInfo& device) {
    const std::array<std::pair<bool, std::string_view>, 5> gaps{{
        {!device.little_endian, "little-endian memory"},
        {needs.floats && !device.subnormals, "subnormal floats"},
        {needs.exact_division && !device.exact_division,
         "correctly rounded float division and sqrt, and double to do them in"},
        {needs.doubles && !device.doubles, "double, which the kernel or its math needs"},
        {needs.atomics64 && !device.atomics64, "64-bit atomics"},
    }};
    for (const auto& [missing, ability] : gaps)
        if (missing)
            throw Unsupported{
                fmt::format("call to {}: {} ({}) lacks {}, so it can't give the strict result.\n"
                            "Use another backend, or native math for this call.",
                            task_label(task), device.backend, device.name, ability)};
}

std::vector<std::size_t> local_sizes(const plan::Task& task) {
    std::vector<std::size_t> sizes;
    for (const auto& use : task.uses)
        if (use.kind == plan::Use::Kind::local) sizes.push_back(use.bytes);
    return sizes;
}

compiler::Variant variant_of(const plan::Task& task, const DeviceInfo& device) {
    return compiler::variant_for(*task.kernel->kernel, task.fork, local_sizes(task), device);
}

void append_chain(std::vector<std::uint64_t>& key, const plan::Fused& fused) {
    const bool sized = fused.chain.form == compiler::Form::group;
    key.insert(key.end(), {0, static_cast<std::uint64_t>(fused.chain.form), fused.chain.buffers.size()});
    for (const auto& buffer : fused.chain.buffers)
        key.insert(key.end(),
                   {static_cast<std::uint64_t>(buffer.role), static_cast<std::uint64_t>(buffer.start),
                    buffer.source, sized ? buffer.bytes : 0});
    for (std::size_t i = 0; i < fused.kernels.size(); ++i) {
        const auto& step = fused.chain.steps[i];
        key.push_back(fused.kernels[i]->id);
        key.insert(key.end(), step.buffers.begin(), step.buffers.end());
        if (!sized) continue;
        key.push_back(step.fork.dimensions);
        for (const auto& sizes : {step.fork.global, step.fork.local, step.fork.offset})
            key.insert(key.end(), sizes.begin(), sizes.end());
    }
}

} // namespace

bool Linker::runs_as_written(const plan::Task& task) const {
    return task.kernel && (task.kernel->native || port_.info().strict);
}

Linker::Key Linker::key_of(const plan::Task& task) const {
    if (runs_as_written(task)) return {task.kernel->id};
    Key key;
    if (task.fused) {
        append_chain(key, *task.fused);
        return key;
    }
    const compiler::Variant variant = variant_of(task, port_.info());
    key = {task.kernel->id, static_cast<std::uint64_t>(variant.form)};
    key.insert(key.end(), variant.local.begin(), variant.local.end());
    key.insert(key.end(), variant.local_bytes.begin(), variant.local_bytes.end());
    return key;
}

Linker::ExecutablePtr Linker::build(const plan::Task& task) const {
    const DeviceInfo& device = port_.info();
    Executable executable;
    KernelCode code;
    if (runs_as_written(task)) {
        code = {task.kernel->module->source, task.kernel->module->options, task.kernel->kernel->name};
    } else {
        auto& lowered = executable.lowered.emplace(
            task.fused ? compiler::lower(task.fused->chain, device)
                       : compiler::lower(*task.kernel->kernel, variant_of(task, device), device));
        check_needs(task, lowered.needs, device);
        // Refused now, it costs no compile.
        compiler::private_room(lowered, task.fork, device);
        code = {std::move(lowered.source), lowered.options, lowered.entry};
    }
    code.label = task_label(task);
    executable.code = std::make_shared<const KernelCode>(std::move(code));
    executable.limits = port_.prepare(executable.code);
    return std::make_shared<const Executable>(std::move(executable));
}

void Linker::complete(plan::Net& net, DependOp& op, const plan::Task& task,
                      const Executable& executable) const {
    const DeviceInfo& device = port_.info();
    const std::size_t limit = executable.limits.max_group_items;
    const bool groups_are_ours = executable.lowered && compiler::target_for(device).tuning.loops_over_items;
    if (task.kernel && !groups_are_ours && task.fork.group_items() > limit)
        throw Unsupported{
            fmt::format("call to {}: the 'local' size {}x{}x{} has {} work-items, but on {} ({}) this "
                        "kernel can have at most {}.",
                        task_label(task), task.fork.local[0], task.fork.local[1], task.fork.local[2],
                        task.fork.group_items(), device.backend, device.name, limit)};
    op.code = executable.code;
    if (!executable.lowered) return;

    if (const std::size_t bytes = executable.lowered->scratch_bytes; bytes != 0) {
        op.args.emplace_back(LockPar{{net.next_id++, bytes}, Lock::read_write, 0, bytes});
        net.bytes += bytes;
    }
    const auto dispatch =
        compiler::dispatch(*executable.lowered, task.fork, device, limit, local_sizes(task));
    op.fork = dispatch.fork;
    for (const auto word : dispatch.hidden) op.args.emplace_back(net.add_constant(word, sizeof word));
}

void Linker::link(plan::Net& net, const plan::Schedule& schedule) {
    struct Needed {
        const plan::Task* task;
        ExecutablePtr executable{};
    };
    std::map<Key, Needed> distinct;
    std::vector<const Needed*> by_launch;
    by_launch.reserve(net.launches.size());
    for (const auto& launch : net.launches) {
        const plan::Task& task = schedule.tasks[launch.task];
        by_launch.push_back(&distinct.try_emplace(key_of(task), Needed{&task}).first->second);
    }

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
        needed.executable = build(*needed.task);
        const std::lock_guard lock{mutex_};
        if (executables_.size() >= most_executables) executables_.clear();
        executables_.emplace(key, needed.executable);
    });

    for (std::size_t i = 0; i < by_launch.size(); ++i)
        complete(net, net.ops[net.launches[i].op], schedule.tasks[net.launches[i].task],
                 *by_launch[i]->executable);
}

} // namespace lazycl::runtime
