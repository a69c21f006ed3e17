// From the user's launch to the device's.
#include "clc/analysis/analysis.hpp"
#include "compiler/chain.hpp"
#include "compiler/targets.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace lazycl::compiler {
namespace {

using Triple = std::array<std::size_t, 3>;

/// Ids below this fit an `int`.
constexpr std::size_t id_limit = std::size_t{1} << 31;

std::size_t divide_up(std::size_t a, std::size_t b) { return a / b + (a % b != 0 ? 1 : 0); }

/// Work-items that are each a group by itself, and loop over a run of `counts` in each dimension. Each of
/// those stands for `weight` of the user's work-items.
ForkSize split_into_runs(const Lowered& lowered, const ForkSize& counts, std::size_t weight,
                         const DeviceInfo& device) {
    // Enough runs to balance the cores, and each long enough to be worth its start.
    const std::size_t shortest = lowered.loops ? 1 : divide_up(2048, weight);
    std::size_t runs = std::clamp<std::size_t>(counts.items() / shortest, 1, 64 * device.compute_units);
    ForkSize result{counts.dimensions, {}, {1, 1, 1}};
    if (lowered.shares_columns) {
        // A block's columns stay in the cache, so the taller it is the better, if that leaves enough blocks.
        constexpr std::size_t width = 32;
        for (const std::size_t height : {64, 12}) {
            result.global = {divide_up(counts.global[0], width), divide_up(counts.global[1], height),
                             std::min(counts.global[2], runs)};
            if (counts.global[1] > 1 && result.items() >= 8 * device.compute_units &&
                result.items() < id_limit)
                return result;
        }
    }
    for (unsigned d = 3; d-- > 0;) {
        result.global[d] = std::min(
            runs, divide_up(counts.global[d], d == 0 && lowered.form != Form::exact ? lowered.lanes : 1));
        runs = divide_up(runs, result.global[d]);
    }
    return result;
}

/// The smallest group that leaves no more groups in any dimension than the device takes.
Triple least_group(const Triple& global, const DeviceInfo& device) {
    const std::size_t most_groups = target_for(device).tuning.most_groups;
    return {1, std::bit_ceil(divide_up(global[1], most_groups)),
            std::bit_ceil(divide_up(global[2], most_groups))};
}

/// A warp lies along the first dimension as far as that goes, and a group is otherwise a tile.
Triple group_shape(const Triple& global, std::size_t items, const DeviceInfo& device) {
    Triple shape = least_group(global, device);
    const auto grow = [&](unsigned d, std::size_t most) {
        while (shape[0] * shape[1] * shape[2] < items && shape[d] < std::min(global[d], most) &&
               2 * shape[d] <= device.max_group_size[d])
            shape[d] *= 2;
    };
    grow(0, 32);
    for (const unsigned d : {1, 2, 0}) grow(d, items);
    return shape;
}

ForkSize pad_to_groups(std::uint32_t dimensions, Triple global, std::size_t most_items,
                       const DeviceInfo& device) {
    // Small groups spread a small launch over all the units.
    const std::size_t share = global[0] * global[1] * global[2] / (2 * device.compute_units);
    const std::size_t items = std::min(std::max<std::size_t>(share, 64), most_items);
    const Triple local = group_shape(global, std::bit_floor(items), device);
    for (unsigned d = 0; d < 3; ++d) global[d] = divide_up(global[d], local[d]) * local[d];
    return {dimensions, global, local};
}

Dispatch dispatch_groups(const Lowered& lowered, const Fit& fit, const DeviceInfo& device, bool in_runs) {
    ForkSize fork = fit.fork;
    for (unsigned d = 0; d < 3; ++d)
        fork.global[d] = divide_up(fork.global[d], fork.local[d]) * fork.local[d];
    Dispatch result{{fork.dimensions, fork.global, fork.local}, {fork.offset.begin(), fork.offset.end()}};
    if (fit.variant.uneven)
        result.hidden.insert(result.hidden.end(), fit.fork.global.begin(), fit.fork.global.end());
    if (!in_runs) {
        result.hidden.insert(result.hidden.end(), fit.local_bytes.begin(), fit.local_bytes.end());
        return result;
    }
    const std::size_t groups = fork.items() / fork.group_items();
    result.fork = split_into_runs(lowered, {1, {groups, 1, 1}}, fork.group_items(), device);
    for (unsigned d = 0; d < 3; ++d) result.hidden.push_back(fork.global[d] / fork.local[d]);
    result.hidden.push_back(fork.dimensions);
    return result;
}

Dispatch dispatch_form(const Lowered& lowered, const Fit& fit, const DeviceInfo& device,
                       std::size_t max_group_items) {
    const ForkSize& fork = fit.fork;
    const Tuning tuning = target_for(device).tuning;
    const bool in_runs = tuning.loops_over_items;
    const std::size_t room = private_room(lowered, fork, device);
    const std::size_t most = std::max<std::size_t>(std::min(max_group_items, room), 1);
    const std::size_t best = lowered.form == Form::wide ? tuning.elementwise_group_items : tuning.group_items;
    const auto spread = [&](const ForkSize& work) {
        return in_runs ? split_into_runs(lowered, work, 1, device)
                       : pad_to_groups(work.dimensions, work.global, std::min(most, best), device);
    };
    switch (lowered.form) {
    case Form::exact: return dispatch_groups(lowered, fit, device, in_runs);
    case Form::padded: {
        const auto range = [&](unsigned d) {
            return fork.global[d] | std::uint64_t{fork.offset[d]} << 32 |
                   std::uint64_t{d < fork.dimensions} << 63;
        };
        return {spread(fork), {range(0), range(1), range(2)}};
    }
    case Form::wide: return {spread({1, {divide_up(fork.global[0], lowered.width), 1, 1}}), {fork.global[0]}};
    case Form::tiled: {
        const Tile& tile = fit.variant.tile;
        return {{1, {tiles_in(fork, tile) * tile.group, 1, 1}, {tile.group, 1, 1}},
                {fork.global[0], fork.global[1], fork.global[2], fork.dimensions}};
    }
    case Form::group: {
        const std::size_t size = std::min({lowered.width, most, device.max_group_size[0]});
        return {{1, {size, 1, 1}, {size, 1, 1}}, {1}};
    }
    case Form::guest: return {fork, {}};
    default: break;
    }
    const std::size_t rows = in_runs ? 1 : divide_up(fork.items(), id_limit / 2);
    Dispatch result{spread({2, {divide_up(fork.items(), rows), 1, 1}})};
    result.fork.global[1] = rows;
    for (unsigned d = 0; d < 3; ++d)
        result.hidden.insert(result.hidden.end(), {fork.global[d], fork.offset[d]});
    result.hidden.push_back(fork.dimensions);
    return result;
}

} // namespace

bool has_room_for_groups(const ForkSize& fork, const DeviceInfo& device) {
    if (target_for(device).tuning.loops_over_items) return true;
    // No kernel is so hungry that a GPU would refuse it this many, which is less than any warp.
    const std::size_t sure_items = device.private_bytes == 0 && device.max_group_items >= 64 ? 8 : 1;
    const Triple least = least_group(fork.global, device);
    return least[1] * least[2] <= sure_items && least[1] <= device.max_group_size[1] &&
           least[2] <= device.max_group_size[2];
}

Form form_for(const clc::Kernel& kernel, const ForkSize& fork, const DeviceInfo& device) {
    if (kernel.observes_group) return Form::exact;
    for (unsigned d = 0; d < 3; ++d)
        if (fork.global[d] >= id_limit || fork.offset[d] >= id_limit - fork.global[d]) return Form::flat;
    if (!has_room_for_groups(fork, device)) return Form::flat;
    return kernel.elementwise && fork.dimensions == 1 && fork.offset[0] == 0 ? Form::wide : Form::padded;
}

bool joins_group(const clc::Kernel& kernel) {
    if (!kernel.analysis || kernel.observes_group || kernel.sums_exactly) return false;
    // Work-items that wait for each other would hang, since they may be run one after another.
    if (kernel.analysis->communicates && kernel.order_dependent) return false;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        if (kernel.parameters[i].constant_space && !kernel.analysis->parameters[i].direct) return false;
    return true;
}

std::size_t private_room(const Lowered& lowered, const ForkSize& fork, const DeviceInfo& device) {
    if (lowered.private_bytes == 0 || device.private_bytes == 0) return device.max_group_items;
    const std::size_t items = lowered.form == Form::exact ? fork.group_items() : 1;
    const std::size_t needed = target_for(device).tuning.loops_over_items ? 1 : items;
    const std::size_t room = device.private_bytes / lowered.private_bytes;
    if (room < needed)
        throw Unsupported(fmt::format("lazycl: the kernel needs {} bytes of private memory for a group of {} "
                                      "work-item(s), but '{}' has {}.",
                                      lowered.private_bytes * needed, items, device.name,
                                      device.private_bytes));
    return room;
}

Dispatch dispatch(const Lowered& lowered, const Fit& fit, const DeviceInfo& device,
                  std::size_t max_group_items) {
    Dispatch result = dispatch_form(lowered, fit, device, max_group_items);
    result.hidden.insert(result.hidden.begin(), fit.words.begin(), fit.words.end());
    return result;
}

} // namespace lazycl::compiler
