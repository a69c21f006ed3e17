#include "plan/exact_sums.hpp"

#include "compiler/sums/accumulators.hpp"
#include "plan/special_args.hpp"

#include <fmt/core.h>

namespace lazycl::plan {
namespace {

constexpr std::string_view round_sums_source =
#include "round_sums.cl.inc"
    ;

graph::KernelSourcePtr rounding_kernel(Type type, const compiler::Accumulators& layout) {
    return graph::kernel_source(
        {.text = fmt::format("{}{}", compiler::exact_source(), round_sums_source),
         .options = fmt::format("-DBITS={} -DWORD={} -DWORDS={} -DINTERLEAVED={}", 8 * size_of(type),
                                layout.word_bytes == 8 ? "long" : "int", layout.words,
                                compiler::Accumulators::interleaved),
         .bounds = Bounds::off});
}

} // namespace

bool runs_as_written(const graph::KernelSource& source, const DeviceInfo& device) {
    if (source.native || !device.strict) return source.native;
    return (device.exact_sums || !source.module->has_exact_sums) &&
           (device.later_language || !source.module->has_later_language) &&
           (device.images || !source.module->has_images) && untaken_arguments(*source.kernel, device).empty();
}

void add_accumulators(Schedule& schedule, const DeviceInfo& device) {
    const std::size_t adding = schedule.tasks.size() - 1;
    const graph::KernelSourcePtr source = schedule.tasks[adding].kernel;
    if (!source->kernel->sums_exactly || !schedule.tasks[adding].launches() ||
        runs_as_written(*source, device))
        return;
    for (std::size_t i = 0; i < source->kernel->parameters.size(); ++i) {
        const std::optional<Type> type = source->kernel->parameters[i].summed;
        Task& task = schedule.tasks[adding];
        const Use result = task.uses[i];
        if (!type || result.bytes < size_of(*type)) continue;

        const compiler::Accumulators layout{*type, device};
        const std::size_t elements = result.bytes / size_of(*type), bytes = layout.bytes_for(elements);
        const auto buffer = static_cast<std::uint32_t>(schedule.buffers.size());
        schedule.buffers.push_back({.bytes = bytes});
        task.uses[i] = {.kind = Use::Kind::write,
                        .start = Start::zeros,
                        .buffer = buffer,
                        .bytes = bytes,
                        .summed_bytes = result.bytes};
        schedule.tasks.push_back(
            {.kernel = rounding_kernel(*type, layout),
             .fork = {.global = {elements, 1, 1}},
             .uses = {result, {.kind = Use::Kind::read, .buffer = buffer, .bytes = bytes}},
             .first_call = task.first_call,
             .last_call = task.last_call});
    }
}

} // namespace lazycl::plan
