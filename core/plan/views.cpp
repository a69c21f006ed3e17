// A slice that only kernels read needs no copy. They get its blob, and an offset that their entry adds.
//
//     s = slice x;  y = f(s)      ->      y = f(x, where s starts)
#include "clc/analysis/analysis.hpp"
#include "plan/schedule.hpp"

#include <algorithm>

namespace lazycl::plan {
namespace {

/// A view keeps all of a temporary's bytes alive.
constexpr std::size_t most_bytes_kept_for_each_viewed = 8;
/// For the hidden words and a scratch buffer.
constexpr std::size_t bytes_of_hidden_parameters = 96;

/// A view is aligned only for the slice's own elements, so the kernel must load nothing wider at once.
bool reads_any_start(const graph::KernelSource& source, std::size_t position, std::size_t element_bytes) {
    const clc::Kernel& kernel = *source.kernel;
    const clc::Parameter& parameter = kernel.parameters[position];
    if (parameter.image != ImageKind::none) return false;
    if (source.native || !kernel.analysis || kernel.order_dependent || parameter.constant_space) return false;
    return element_bytes >= sizeof(double) ||
           (kernel.analysis->parameters[position].direct && parameter.type != Type::bytes &&
            size_of(parameter.type) <= element_bytes);
}

/// The same for each step that has this argument of a fused task.
bool reads_any_start(const Fused& fused, std::size_t position, std::size_t element_bytes) {
    using ChainBuffer = compiler::Chain::Buffer;
    const auto& buffers = fused.chain.buffers;
    std::uint32_t buffer = 0;
    while (buffers[buffer].role == ChainBuffer::Role::temporary || position-- != 0) ++buffer;
    const auto starts_as_it = [&](const ChainBuffer& other) {
        return other.start == Start::copy && other.source == buffer;
    };
    // A group copies its inputs in words.
    if (element_bytes < sizeof(std::uint32_t) || std::ranges::any_of(buffers, starts_as_it)) return false;
    const auto& handover = fused.chain.handover;
    if (std::ranges::count(handover.buffers, buffer) != 0 && size_of(handover.type) > element_bytes)
        return false;
    for (std::size_t step = 0; step < fused.kernels.size(); ++step) {
        const auto& parameters = fused.kernels[step]->kernel->parameters;
        for (std::size_t i = 0; i < parameters.size(); ++i)
            if (parameters[i].kind != clc::Parameter::Kind::value &&
                fused.chain.steps[step].buffers[i] == buffer &&
                !reads_any_start(*fused.kernels[step], i, element_bytes))
                return false;
    }
    return true;
}

class SliceViewer {
public:
    SliceViewer(Schedule& schedule, const DeviceInfo& device)
        : schedule_(schedule), device_(device), readers_(schedule.buffers.size()) {
        for (std::size_t t = 0; t < schedule.tasks.size(); ++t)
            for (std::size_t i = 0; i < schedule.tasks[t].uses.size(); ++i)
                if (const auto input = schedule.tasks[t].uses[i].input(); input != none)
                    readers_[input].push_back({t, i});
    }

    void view(std::size_t least_bytes) {
        for (Task& task : schedule_.tasks) {
            if (!is_slice(task) || task.uses[0].bytes < least_bytes || !may_be_view(task)) continue;
            for (const auto& [reader, position] : readers_[task.uses[0].buffer])
                give_view(schedule_.tasks[reader], position, task);
            task.uses.clear();
        }
        std::erase_if(schedule_.tasks, [](const Task& task) { return task.uses.empty(); });
    }

    static bool is_slice(const Task& task) {
        return !task.kernel && !task.fused && task.uses.back().kind == Use::Kind::scalar;
    }

private:
    struct Reader {
        std::size_t task, position;
    };

    [[nodiscard]] bool has_room_for_an_offset(const Task& task) const {
        std::size_t bytes = bytes_of_hidden_parameters;
        // Any buffer may be a view.
        for (const Use& use : task.uses)
            bytes += use.kind == Use::Kind::read    ? 16
                     : use.kind == Use::Kind::write ? 8
                                                    : std::max<std::size_t>(use.bytes, 8);
        return bytes <= device_.parameter_bytes;
    }

    [[nodiscard]] bool takes_view(Reader reader, std::size_t element_bytes) const {
        const Task& task = schedule_.tasks[reader.task];
        if (!task.launches() || task.uses[reader.position].kind != Use::Kind::read ||
            !has_room_for_an_offset(task))
            return false;
        if (const std::size_t needed = task.uses[reader.position].element_bytes; needed != 0)
            return needed <= element_bytes;
        if (!task.fused) return reads_any_start(*task.kernel, reader.position, element_bytes);
        return reader.position < task.fused->chain.parameter_count() &&
               reads_any_start(*task.fused, reader.position, element_bytes);
    }

    [[nodiscard]] bool may_be_view(const Task& slice) const {
        const Buffer &part = schedule_.buffers[slice.uses[0].buffer],
                     &whole = schedule_.buffers[slice.uses[1].buffer];
        const auto& readers = readers_[slice.uses[0].buffer];
        if (part.kept || readers.empty()) return false;
        if (!whole.external && !whole.kept && whole.bytes > part.bytes * most_bytes_kept_for_each_viewed)
            return false;
        // An update in place would have to copy all of the blob, to leave the view as it is.
        const auto updates_it_meanwhile = [&](Reader other) {
            const Task& task = schedule_.tasks[other.task];
            return &task > &slice && other.task <= readers.back().task &&
                   task.uses[other.position].kind == Use::Kind::write;
        };
        return std::ranges::none_of(readers_[slice.uses[1].buffer], updates_it_meanwhile) &&
               std::ranges::all_of(
                   readers, [&](Reader each) { return takes_view(each, slice.uses[1].element_bytes); });
    }

    void give_view(Task& task, std::size_t position, const Task& slice) const {
        Use& use = task.uses[position];
        use.viewed_bytes = use.bytes;
        use.buffer = slice.uses[1].buffer;
        use.bytes = schedule_.buffers[use.buffer].bytes;
        // The offsets are in the order of their buffers.
        const auto later =
            std::count_if(task.uses.begin() + static_cast<std::ptrdiff_t>(position) + 1, task.uses.end(),
                          [](const Use& other) { return other.viewed_bytes != 0; });
        task.uses.insert(
            task.uses.end() - later,
            {.kind = Use::Kind::scalar, .offset = slice.uses[2].offset, .bytes = sizeof(std::uint64_t)});
    }

    Schedule& schedule_;
    const DeviceInfo& device_;
    /// By buffer, in order.
    std::vector<std::vector<Reader>> readers_;
};

} // namespace

Schedule view_slices(Schedule schedule, const DeviceInfo& device, std::size_t least_bytes) {
    if (!device.strict && std::ranges::any_of(schedule.tasks, SliceViewer::is_slice))
        SliceViewer{schedule, device}.view(least_bytes);
    return schedule;
}

} // namespace lazycl::plan
