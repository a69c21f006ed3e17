#include "plan/exact_sums.hpp"

#include "clc/analysis/exact_sums.hpp"
#include "compiler/sums/accumulators.hpp"
#include "plan/special_args.hpp"

#include <fmt/core.h>

namespace lazycl::plan {
namespace {

constexpr std::string_view accumulators_source =
#include "accumulators.cl.inc"
    ;

/// For the whole launch, if that can be told.
std::optional<std::uint64_t> most_addends(const Task& task) {
    const std::optional<std::uint32_t> each = clc::most_exact_adds(*task.kernel->kernel);
    std::uint64_t all = 0;
    if (!each || __builtin_mul_overflow(task.fork.items(), *each, &all)) return std::nullopt;
    return all;
}

/// Gives `adding` accumulators for the buffer of that parameter. The tasks that must come before it go into
/// the schedule, and the one that must follow is returned.
Task accumulate(Schedule& schedule, Task& adding, std::size_t parameter, const DeviceInfo& device) {
    using compiler::Accumulators;
    Use result = adding.uses[parameter];
    const Type type = adding.kernel->kernel->parameters[parameter].summed.value();
    const std::size_t elements = result.bytes / size_of(type);
    const bool starts_as_zero = result.start == Start::zeros && result.bytes % size_of(type) == 0;
    if (starts_as_zero) result.start = Start::anything;
    const Accumulators layout{type, device, elements, most_addends(adding)};
    const std::string text = fmt::format("{}{}", compiler::exact_source(), accumulators_source);
    const std::string options =
        fmt::format("-DBITS={} -DWORD={} -DWORDS={} -DSPACING={} -DHEADER_BYTES={} -DSTARTS_AS_ZERO={:d}",
                    8 * size_of(type), layout.word_bytes == 8 ? "long" : "int", layout.words, layout.spacing,
                    Accumulators::header_bytes, starts_as_zero);
    const auto task = [&](std::string_view name, std::size_t items, std::vector<Use> uses) {
        return Task{.kernel = graph::kernel_source(
                        {.text = text, .name = name, .options = options, .bounds = Bounds::off}),
                    .fork = {.global = {items, 1, 1}},
                    .uses = std::move(uses),
                    .first_call = adding.first_call,
                    .last_call = adding.last_call};
    };
    std::uint32_t latest = none;
    const auto next_state = [&] {
        const auto buffer = static_cast<std::uint32_t>(schedule.buffers.size());
        schedule.buffers.push_back({.bytes = layout.bytes});
        const std::uint32_t source = std::exchange(latest, buffer);
        return Use{.kind = Use::Kind::write,
                   .start = source == none ? Start::anything : Start::copy,
                   .buffer = buffer,
                   .source = source,
                   .bytes = layout.bytes};
    };
    const Use word_step{.kind = Use::Kind::constant, .offset = layout.word_step, .bytes = 8};
    const Use element_step{.kind = Use::Kind::constant, .offset = layout.element_step, .bytes = 4};

    schedule.tasks.push_back(task("start_sums", layout.bytes / Accumulators::piece_bytes,
                                  {next_state(), word_step, element_step}));
    if (layout.spacing != Accumulators::carrying && result.start == Start::copy)
        schedule.tasks.push_back(
            task("watch_zeros", elements, {next_state(), {.buffer = result.source, .bytes = result.bytes}}));
    adding.uses[parameter] = next_state();
    adding.uses[parameter].summed_bytes = result.bytes;
    return task("round_sums", elements,
                {result, word_step, element_step, {.buffer = latest, .bytes = layout.bytes}});
}

} // namespace

bool runs_as_written(const graph::KernelSource& source, const DeviceInfo& device) {
    if (source.native || !device.strict) return source.native;
    return (device.exact_sums || !source.module->has_exact_sums) &&
           (device.later_language || !source.module->has_later_language) &&
           (device.images || !source.module->has_images) && untaken_arguments(*source.kernel, device).empty();
}

void add_accumulators(Schedule& schedule, const DeviceInfo& device) {
    if (const Task& last = schedule.tasks.back();
        !last.kernel->kernel->sums_exactly || !last.launches() || runs_as_written(*last.kernel, device))
        return;
    std::vector<Task> from_adding{std::move(schedule.tasks.back())};
    schedule.tasks.pop_back();
    const auto& parameters = from_adding[0].kernel->kernel->parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (const auto type = parameters[i].summed; type && from_adding[0].uses[i].bytes >= size_of(*type))
            from_adding.push_back(accumulate(schedule, from_adding[0], i, device));
    schedule.tasks.insert(schedule.tasks.end(), from_adding.begin(), from_adding.end());
}

} // namespace lazycl::plan
