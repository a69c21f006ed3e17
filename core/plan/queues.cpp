#include "plan/schedule.hpp"

#include <algorithm>

namespace lazycl::plan {
namespace {

constexpr std::size_t most_queues = 8;
constexpr std::size_t items_that_fill_a_unit = 64;
/// Each queue has temporaries of its own, so tasks that need larger ones than this stay in one queue.
constexpr std::size_t most_queue_bytes = std::size_t{1} << 18;

bool fills_device(const Task& task, const DeviceInfo& device) {
    return task.fork.items() > device.compute_units * items_that_fill_a_unit;
}

/// Whether it writes a large buffer, or is the only reader of a large temporary, which the next such task
/// reuses.
bool ties_up_memory(const Task& task, const Schedule& schedule, const std::vector<std::uint32_t>& readers) {
    return std::any_of(task.uses.begin(), task.uses.end(), [&](const Use& use) {
        if (use.buffer == none || use.bytes <= most_queue_bytes) return false;
        const Buffer& buffer = schedule.buffers[use.buffer];
        return use.kind == Use::Kind::write || (!buffer.external && !buffer.kept && readers[use.buffer] == 1);
    });
}

} // namespace

std::vector<std::uint8_t> assign_queues(const Schedule& schedule, const DeviceInfo& device) {
    std::vector<std::uint8_t> queues(schedule.tasks.size());
    const std::size_t count = std::min(most_queues, device.compute_units);
    if (device.strict || count < 2) return queues;

    std::vector<std::uint32_t> readers(schedule.buffers.size());
    for (const Task& task : schedule.tasks)
        for (const Use& use : task.uses)
            if (use.input() != none) ++readers[use.input()];

    // Tasks are counted from 1 here, so that 0 is none and the latest is the largest.
    struct Origin {
        std::uint32_t writer = 0;
        std::uint32_t long_ancestor = 0;
    };
    std::vector<Origin> origins(schedule.buffers.size());
    std::array<std::uint32_t, most_queues> last_long{};
    std::uint8_t next_queue = 0;
    for (std::uint32_t t = 0; t < queues.size(); ++t) {
        const Task& task = schedule.tasks[t];
        if (task.zeroes_ahead) continue;
        Origin origin;
        for (const Use& use : task.uses) {
            if (use.input() == none) continue;
            origin.writer = std::max(origin.writer, origins[use.input()].writer);
            origin.long_ancestor = std::max(origin.long_ancestor, origins[use.input()].long_ancestor);
        }
        if (task.launches() && task.loops() && !fills_device(task, device) &&
            !ties_up_memory(task, schedule, readers)) {
            // It continues its branch, unless a sibling has. A branch's short first steps are in `next_queue`
            // too.
            const auto ancestor = origin.long_ancestor;
            const bool continues = ancestor != 0 && last_long[queues[ancestor - 1]] == ancestor;
            queues[t] =
                continues ? queues[ancestor - 1] : std::exchange(next_queue, (next_queue + 1) % count);
            origin.long_ancestor = last_long[queues[t]] = t + 1;
        } else {
            const bool heavy = task.loops() || fills_device(task, device);
            queues[t] = origin.writer != 0 ? queues[origin.writer - 1] : heavy ? 0 : next_queue;
        }
        origin.writer = t + 1;
        for (const Use& use : task.uses)
            if (use.kind == Use::Kind::write) origins[use.buffer] = origin;
    }
    return queues;
}

} // namespace lazycl::plan
