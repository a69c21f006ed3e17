#include "graph/launch.hpp"
#include "plan/exact_sums.hpp"
#include "plan/schedule.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace lazycl::plan {
namespace {

using ParameterKind = clc::Parameter::Kind;

void check_limit(const Task& task, const DeviceInfo& device, std::string_view what, std::size_t needed,
                 std::size_t limit) {
    if (needed > limit)
        throw Unsupported{fmt::format("call to {}: {} is {}, but {} ({}) allows at most {}.",
                                      task.kernel->label, what, needed, device.backend, device.name, limit)};
}

void check_local_memory(const Task& task, const DeviceInfo& device, std::size_t bytes) {
    for (const Use& use : task.uses)
        if (use.kind == Use::Kind::local) bytes += use.bytes;
    check_limit(task, device, "the size in bytes of a group's 'local' memory", bytes, device.local_bytes);
}

void check_limits(const Task& task, const DeviceInfo& device) {
    constexpr std::array dimensions{"the 'local' size in dimension 0", "the 'local' size in dimension 1",
                                    "the 'local' size in dimension 2"};
    for (std::size_t d = 0; d < 3; ++d)
        check_limit(task, device, dimensions[d], task.fork.local[d], device.max_group_size[d]);
    check_limit(task, device, "the number of work-items in a group", task.fork.group_items(),
                device.max_group_items);

    const clc::Kernel& kernel = *task.kernel->kernel;
    for (std::size_t i = 0; i < task.uses.size(); ++i)
        if (kernel.parameters[i].constant_space)
            check_limit(
                task, device,
                fmt::format("the size in bytes of 'constant' parameter '{}'", kernel.parameters[i].name),
                task.uses[i].bytes, device.constant_bytes);
    check_local_memory(task, device, kernel.local_bytes);
}

/// For a native call on a device that runs a work-group on one thread's stack. Where the call leaves the
/// group to the driver, that would take no heed of the stack, or of how many groups it can count.
void fit_to_stack(Task& task, const DeviceInfo& device) {
    const graph::NativeMemory memory = graph::native_memory(*task.kernel);
    // PoCL 5 says that such a kernel needs none, and then aborts.
    check_local_memory(task, device, memory.local_bytes);
    const std::size_t item_bytes = std::max<std::size_t>(memory.stack_bytes, 1);
    check_limit(task, device, "the size in bytes of a work-item's private memory", item_bytes,
                device.private_bytes);
    const std::size_t room = device.private_bytes / item_bytes;
    ForkSize& fork = task.fork;
    if (fork.local[0] != 0)
        check_limit(task, device, "the size in bytes of a group's private memory",
                    item_bytes * fork.group_items(), device.private_bytes);
    else if (room < device.max_group_items || fork.items() > UINT32_MAX)
        fork.local = graph::dividing_group(
            fork, std::min({room, device.max_group_items, std::ranges::min(device.max_group_size)}));
}

class Expander {
public:
    Expander(const Outline& outline, const DeviceInfo& device) : outline_(outline), device_(device) {
        schedule_.buffers = outline.buffers;
        schedule_.tasks.reserve(outline.calls.size());
    }

    Schedule run() && {
        for (const auto& call : outline_.calls) {
            if (call.kernel != none)
                add_kernel(call);
            else if (schedule_.buffers[call.result].bytes != 0)
                call.op != nullptr ? add_op(call) : add_pieces(call);
            ++call_;
        }
        return std::move(schedule_);
    }

private:
    [[nodiscard]] Use read(std::uint32_t buffer) const {
        return {.kind = Use::Kind::read, .buffer = buffer, .bytes = schedule_.buffers[buffer].bytes};
    }
    [[nodiscard]] Use write(std::uint32_t buffer, Start start, std::uint32_t source = none) const {
        return {Use::Kind::write,
                start,
                buffer,
                start == Start::copy ? source : none,
                0,
                schedule_.buffers[buffer].bytes};
    }

    void add(graph::KernelSourcePtr kernel, const ForkSize& fork, std::vector<Use> uses) {
        Task& task =
            schedule_.tasks.emplace_back(Task{std::move(kernel), {}, fork, std::move(uses), call_, call_});
        if (!task.kernel) return;
        if (task.launches()) check_limits(task, device_);
        if (!task.kernel->kernel->observes_group) task.fork.local = {};
        add_accumulators(schedule_, device_);
    }

    [[nodiscard]] Use use_for(const clc::Parameter& parameter, const Outline::Operand& operand) const {
        if (parameter.kind == ParameterKind::value)
            return {.kind = Use::Kind::scalar, .offset = operand.number, .bytes = parameter.bytes};
        if (parameter.kind == ParameterKind::local)
            return {.kind = Use::Kind::local, .bytes = operand.number};
        if (operand.result == none) return read(operand.source);
        if (schedule_.buffers[operand.result].overwritten) return write(operand.result, Start::anything);
        return write(operand.result, operand.source == none ? Start::zeros : Start::copy, operand.source);
    }

    void add_kernel(const Outline::Call& call) {
        const auto& source = outline_.kernels[call.kernel];
        const auto operands = outline_.operands_of(call);
        std::vector<Use> uses;
        uses.reserve(operands.size());
        for (std::size_t i = 0; i < operands.size(); ++i)
            uses.push_back(use_for(source->kernel->parameters[i], operands[i]));
        add(source, call.fork, std::move(uses));
        if (Task& task = schedule_.tasks.back();
            source->native && task.launches() && device_.private_bytes != 0)
            fit_to_stack(task, device_);
    }

    void add_pieces(const Outline::Call& call) {
        std::vector<Use> uses{write(call.result, Start::anything)};
        for (const auto& operand : outline_.operands_of(call)) {
            Use piece = read(operand.source);
            if (call.slice) piece.bytes = uses[0].bytes;
            piece.element_bytes = size_of(operand.type);
            if (piece.bytes != 0) uses.push_back(piece);
            if (call.slice) uses.push_back({.kind = Use::Kind::scalar, .offset = operand.number});
        }
        add(nullptr, {}, std::move(uses));
    }

    void add_op(const Outline::Call& call) {
        const auto operands = outline_.operands_of(call);
        std::vector<graph::OpArgument> arguments;
        arguments.reserve(operands.size());
        for (const auto& operand : operands)
            arguments.push_back(
                {operand.type, operand.source == none ? 0 : read(operand.source).bytes, operand.number});
        const graph::OpPlan plan = call.op->expand(arguments, device_);
        const auto first_temporary = static_cast<std::uint32_t>(schedule_.buffers.size());
        for (const std::size_t bytes : plan.temporary_bytes) schedule_.buffers.push_back({.bytes = bytes});
        for (const auto& step : plan.steps) add_step(call, step, first_temporary);
    }

    void add_step(const Outline::Call& call, const graph::OpStep& step, std::uint32_t first_temporary) {
        const clc::Kernel& kernel = *step.kernel->kernel;
        std::vector<std::uint64_t> values(step.operands.size());
        std::vector<Use> uses;
        for (std::size_t i = 0; i < step.operands.size(); ++i) {
            const auto& parameter = kernel.parameters[i];
            const auto& operand = step.operands[i];
            if (const auto* constant = std::get_if<graph::OpStep::Constant>(&operand)) {
                values[i] = constant->bits;
                uses.push_back(
                    parameter.kind == ParameterKind::local
                        ? Use{.kind = Use::Kind::local, .bytes = values[i]}
                        : Use{.kind = Use::Kind::constant, .offset = values[i], .bytes = parameter.bytes});
            } else if (const auto* own = std::get_if<graph::OpStep::Parameter>(&operand)) {
                const Outline::Operand& given = outline_.operands_of(call)[own->index];
                uses.push_back(use_for(parameter, given));
                if (step.takes_views && step.kernel->native)
                    uses.back().element_bytes = size_of(given.type != Type::bytes ? given.type : Type::f64);
            } else {
                const auto* temporary = std::get_if<graph::OpStep::Temporary>(&operand);
                const auto buffer = temporary != nullptr ? first_temporary + temporary->index : call.result;
                uses.push_back(parameter.kind == ParameterKind::output ? write(buffer, Start::anything)
                                                                       : read(buffer));
            }
        }
        // An op's `value` never says which elements are written, so a stand-in for it does no harm here.
        for (std::size_t i = 0; i < uses.size() && !step.kernel->native && !step.overwrites; ++i)
            if (uses[i].kind == Use::Kind::write &&
                clc::extent(kernel, i, step.fork, values).overwritten < uses[i].bytes)
                uses[i].start = Start::zeros;
        if (step.start) {
            const auto* own = std::get_if<graph::OpStep::Parameter>(&*step.start);
            uses[0] = write(uses[0].buffer, Start::copy,
                            own != nullptr
                                ? outline_.operands_of(call)[own->index].source
                                : first_temporary + std::get<graph::OpStep::Temporary>(*step.start).index);
        }
        add(step.kernel, step.fork, std::move(uses));
        if (step.kernel->native) schedule_.tasks.back().guests = step.guests;
    }

    const Outline& outline_;
    const DeviceInfo& device_;
    Schedule schedule_;
    std::uint32_t call_ = 0;
};

} // namespace

bool Task::loops() const {
    const auto has_loop = [](const graph::KernelSourcePtr& source) {
        return source && source->kernel->loops;
    };
    return has_loop(kernel) ||
           (fused && (has_loop(fused->host) || std::ranges::any_of(fused->kernels, has_loop)));
}

std::uint64_t word_at(std::span<const std::byte> scalars, std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, &scalars[offset], sizeof word);
    return word;
}

compiler::Call call_of(const Task& task, std::span<const std::byte> scalars) {
    std::vector<compiler::Call::Argument> arguments;
    arguments.reserve(task.uses.size());
    for (const Use& use : task.uses) {
        const bool is_scalar = use.kind == Use::Kind::scalar && use.bytes != 0;
        arguments.push_back({use.seen_bytes(), is_scalar ? word_at(scalars, use.offset) : use.offset});
    }
    return {task.fork, std::move(arguments)};
}

std::vector<std::uint32_t> Schedule::last_uses() const {
    std::vector<std::uint32_t> last(buffers.size(), none);
    for (std::uint32_t t = 0; t < tasks.size(); ++t)
        for (const Use& use : tasks[t].uses)
            for (const auto buffer : {use.buffer, use.source})
                if (buffer != none) last[buffer] = t;
    return last;
}

std::size_t Schedule::commands() const {
    std::size_t count = tasks.size();
    for (const Task& task : tasks) count += std::ranges::count(task.uses, Start::zeros, &Use::start);
    return count;
}

Schedule expand(const Outline& outline, const DeviceInfo& device) {
    if (outline.frames.empty()) return Expander{outline, device}.run();
    const Inlined inlined = inline_frames(outline);
    Schedule schedule = Expander{inlined.outline, device}.run();
    for (Task& task : schedule.tasks) task.first_call = task.last_call = inlined.origins[task.first_call];
    return schedule;
}

} // namespace lazycl::plan
