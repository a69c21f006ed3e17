#include "runtime/race.hpp"

#include "runtime/workers.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

namespace lazycl::runtime {
namespace {

constexpr int most_heats = 7;
/// In seconds: for a heat to outlast the noise of its wait, and for the whole race.
constexpr double shortest_heat = 500e-6;
constexpr double longest_race = 1;

class Racetrack {
public:
    Racetrack(OpenCL& port, const plan::Net& net, std::span<const std::byte> scalars,
              std::atomic<std::uint64_t>& launches)
        : port_(port), launches_(launches) {
        std::vector<DependParam> buffers;
        std::vector<DependOp> zeroing;
        for (const DependArg& argument : net.ops.front().args) {
            const auto* lock = std::get_if<LockPar>(&argument);
            if (!lock || std::ranges::count(buffers, lock->param.id, &DependParam::id) != 0) continue;
            buffers.push_back(lock->param);
            zeroing.push_back({.kind = DependOp::Kind::zero,
                               .args = {LockPar{lock->param, Lock::write, 0, lock->param.bytes}}});
        }
        const DependResult zeros = port.call_dependnet({}, zeroing, buffers);
        zeros.completion->wait();
        for (std::size_t i = 0; i < buffers.size(); ++i) ins_.push_back({buffers[i], zeros.outs[i]});
        for (const auto& [id, bytes] :
             {std::pair{plan::scalars_id, scalars}, {plan::constants_id, net.constants}})
            if (!bytes.empty()) ins_.push_back({{id, bytes.size()}, host_mem(bytes, nullptr)});
    }

    double seconds_each(const DependOp& op, std::uint32_t times) {
        std::vector<DependOp> ops(times, op);
        for (std::uint32_t i = 1; i < times; ++i) ops[i].after = {i - 1};
        launches_ += times;
        const auto begin = std::chrono::steady_clock::now();
        port_.call_dependnet(ins_, ops, {}).completion->wait();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count() / times;
    }

private:
    OpenCL& port_;
    std::atomic<std::uint64_t>& launches_;
    std::vector<DependIn> ins_;
};

} // namespace

plan::Net net_for_race(const plan::Task& task, const DeviceInfo& device) {
    plan::Schedule schedule{{}, {task}};
    std::map<std::uint32_t, std::uint32_t> own;
    for (plan::Use& use : schedule.tasks[0].uses) {
        if (use.buffer == plan::none) continue;
        const auto [entry, is_new] = own.try_emplace(use.buffer, schedule.buffers.size());
        if (is_new)
            schedule.buffers.push_back({.bytes = use.bytes, .external = use.kind == plan::Use::Kind::read});
        use.buffer = entry->second;
        use.start = plan::Start::anything;
        use.source = plan::none;
    }
    return plan::make_net(schedule, device);
}

std::vector<double> race(OpenCL& port, const plan::Net& net, std::span<const std::byte> scalars,
                         std::atomic<std::uint64_t>& launches) {
    Racetrack track(port, net, scalars, launches);
    std::vector<double> best(net.ops.size(), INFINITY);
    double spent = 0;
    // The first heat is the driver's, which may compile at a launch. Later ones take turns, and each op keeps
    // its best, since the user's own work may be running beside them.
    for (int heat = 0; heat < most_heats && (heat < 2 || spent < longest_race); ++heat) {
        const double leader = std::ranges::min(best);
        for (std::size_t i = 0; i < best.size() && !exiting(); ++i) {
            if (!net.ops[i].code || (heat > 2 && best[i] > 1.5 * leader)) continue;
            const auto times = static_cast<std::uint32_t>(std::clamp(shortest_heat / best[i], 1.0, 16.0));
            const double seconds = track.seconds_each(net.ops[i], times);
            best[i] = std::min(best[i], seconds);
            spent += heat > 0 ? seconds * times : 0;
        }
    }
    return best;
}

} // namespace lazycl::runtime
