// Zeroing a small output costs a GPU's driver more than a launch does, and a kernel with barriers mostly
// needs it. So one launch zeroes the outputs of many, which then update them in place.
//
//     zero y; y = f(x); zero z; z = g(y)      ->      zero y, z; y = f(x); z = g(y)
#include "plan/schedule.hpp"

#include <algorithm>

namespace lazycl::plan {
namespace {

constexpr std::string_view zero_buffers_source =
#include "zero_buffers.cl.inc"
    ;
constexpr std::size_t buffers_in_a_launch = 32;
/// A launch's buffers can't share memory with each other, so together they get only this part of it, or the
/// least below.
constexpr std::size_t part_of_memory = 4096, least_bytes_in_a_launch = 16384 * buffers_in_a_launch;
constexpr std::size_t fewest_worth_a_launch = 4;

struct Zeroed {
    std::size_t task, position, bytes;
};

Use word_use(std::size_t bits) {
    return {.kind = Use::Kind::constant, .offset = bits, .bytes = sizeof(std::uint32_t)};
}

Task zero_ahead(Schedule& schedule, std::span<const Zeroed> outputs) {
    const std::uint32_t call = schedule.tasks[outputs[0].task].first_call;
    Task zeroing{.kernel = graph::kernel_source({.text = zero_buffers_source, .bounds = Bounds::off}),
                 .first_call = call,
                 .last_call = call,
                 .zeroes_ahead = true};
    for (const Zeroed& output : outputs) {
        Use& use = schedule.tasks[output.task].uses[output.position];
        use.start = Start::copy;
        use.source = static_cast<std::uint32_t>(schedule.buffers.size());
        schedule.buffers.push_back({.bytes = use.bytes});
        const std::size_t words = use.bytes / sizeof(std::uint32_t);
        zeroing.uses.push_back({.kind = Use::Kind::write, .buffer = use.source, .bytes = use.bytes});
        zeroing.uses.push_back(word_use(words));
        zeroing.fork.global[0] = std::max(zeroing.fork.global[0], words);
    }
    for (std::size_t i = outputs.size(); i < buffers_in_a_launch; ++i)
        zeroing.uses.insert(zeroing.uses.end(), {Use{}, word_use(0)});
    zeroing.uses.push_back(word_use(0));
    return zeroing;
}

} // namespace

Schedule share_zeroing(Schedule schedule, const DeviceInfo& device, std::size_t memory_bytes) {
    if (device.strict || device.kind != DeviceInfo::Kind::gpu || device.parameter_bytes < 1024)
        return schedule;
    // Work on another queue would have to wait for the launch.
    const auto queues = assign_queues(schedule, device);
    const std::size_t room = std::max(memory_bytes / part_of_memory, least_bytes_in_a_launch);
    std::vector<Zeroed> all;
    for (std::size_t t = 0; t < schedule.tasks.size(); ++t)
        for (std::size_t i = 0; i < schedule.tasks[t].uses.size() && queues[t] == 0; ++i)
            if (const Use& use = schedule.tasks[t].uses[i];
                use.kind == Use::Kind::write && use.start == Start::zeros && use.bytes != 0 &&
                use.bytes <= room / fewest_worth_a_launch && use.bytes % sizeof(std::uint32_t) == 0)
                all.push_back({t, i, use.bytes});

    std::vector<std::pair<std::size_t, Task>> added;
    for (auto rest = std::span{all}; rest.size() >= fewest_worth_a_launch;) {
        std::size_t count = 0;
        for (std::size_t left = room;
             count < std::min(rest.size(), buffers_in_a_launch) && rest[count].bytes <= left;)
            left -= rest[count++].bytes;
        const auto outputs = rest.first(count);
        added.emplace_back(outputs[0].task, zero_ahead(schedule, outputs));
        rest = rest.subspan(outputs.size());
    }
    std::vector<Task> tasks;
    tasks.reserve(schedule.tasks.size() + added.size());
    auto next = added.begin();
    for (std::size_t t = 0; t < schedule.tasks.size(); ++t) {
        for (; next != added.end() && next->first == t; ++next) tasks.push_back(std::move(next->second));
        tasks.push_back(std::move(schedule.tasks[t]));
    }
    schedule.tasks = std::move(tasks);
    return schedule;
}

} // namespace lazycl::plan
