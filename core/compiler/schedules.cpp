// The reorderings of a call's work-items that may be quicker than the plain one.
#include "clc/large_stack.hpp"
#include "compiler/analysis/counted_loops.hpp"
#include "compiler/analysis/data_flow.hpp"
#include "compiler/analysis/digits.hpp"
#include "compiler/analysis/weight.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/replicate.hpp"
#include "compiler/tiles.hpp"

#include <fmt/core.h>

#include <bit>
#include <set>

namespace lazycl::compiler {
namespace {

/// Less than this is over before a launch has started: work-items with no loop, and with one.
constexpr std::size_t fewest_items = 1 << 14;
constexpr std::size_t fewest_looping_items = 256;
/// Ids, and the padding beyond them, fit in 31 bits.
constexpr std::size_t most_items = std::size_t{3} << 29;
/// The words that the passes add must fit beside these.
constexpr std::size_t most_parameters = 32;

class Scheduler {
public:
    Scheduler(const Study& study, const Call& call, const Fit& plain)
        : study_(study), call_(call), tuning_(study.target.tuning), fit_(plain) {}

    Schedules run() && {
        const bool on_cpu = tuning_.loops_over_items;
        order() = {};
        if (fit_.variant.form == Form::exact && !forget_the_groups()) return std::move(found_);
        fit_.variant = {.form = Form::padded, .shape = fit_.variant.shape, .steps = fit_.variant.steps};
        if (fit_.fork.dimensions == 1) split();
        const bool is_swapped = swap();
        fit_.variant.fills_lanes = study_.fills_lanes(fit_.fork);
        found_.may_be_timed = is_oblivious(kernel());
        const Probe probe(kernel(), call_, fit_);
        for (const OuterLoop& outer : outer_loops(kernel()))
            found_.work += count_rounds(outer, probe) * fit_.fork.items();

        const bool is_launchable = has_room_for_groups(fit_.fork, study_.device);
        if (!on_cpu && study_.kernel.loops) add_tiles(study_, call_, fit_, found_);
        if (is_launchable && study_.kernel.loops) add_jams();
        // A CPU's vectors need plain ids. A GPU gains from them only if they change which way its warps lie.
        if (is_launchable && (on_cpu || tuning_.forced ? order() != Reordering{} : is_swapped))
            found_.fits.push_back(fit_);
        found_.is_sure |= on_cpu;
        return std::move(found_);
    }

private:
    Reordering& order() {
        auto& order = fit_.variant.shape.order;
        return order ? *order : order.emplace();
    }
    [[nodiscard]] const Routine& kernel() const { return study_.shaped(fit_.variant.shape).root(); }

    bool forget_the_groups() {
        const ForkSize& fork = fit_.fork;
        for (unsigned d = 0; d < 3; ++d)
            if (fork.global[d] % fork.local[d] != 0) return false;
        if (shares_with_group(study_.prepared())) {
            found_.notes.emplace_back(
                "forget_groups: the work-items share memory or barriers, so they keep their groups.");
            return false;
        }
        order().local = std::exchange(fit_.fork.local, {});
        return true;
    }

    void split() {
        const std::size_t items = fit_.fork.global[0];
        // Shorter rows would leave most of a vector or a warp idle.
        const std::size_t narrowest = tuning_.forced ? 2 : 8;
        Split found = find_digits(kernel(), Probe(kernel(), call_, fit_), items, narrowest);
        const std::size_t plane =
            std::max<std::size_t>(found.width, 1) * std::max<std::size_t>(found.height, 1);
        const std::size_t planes = (items + plane - 1) / plane;
        if (found.digits.empty() || planes * plane > most_items) return;
        order().digits = std::move(found.digits);
        order().is_ragged = planes * plane != items;
        fit_.words.push_back(items);
        if (found.height != 0)
            fit_.fork = {3, {found.width, found.height, planes}};
        else if (found.width != 0)
            fit_.fork = {2, {found.width, planes, 1}};
    }

    bool swap() {
        if (fit_.fork.global[1] < (tuning_.forced ? 2 : 8)) return false;
        const Probe probe(kernel(), call_, fit_);
        const Sources sources(kernel());
        // Accesses that leap along dimension 0, less those that leap along 1. One in a loop counts for more.
        const std::function<long(const Region&, long)> balance = [&](const Region& region, long weight) {
            long sum = 0;
            for (const Instruction* it : region) {
                for (const Region& inner : it->regions)
                    sum += balance(inner, it->is(Opcode::loop) ? 16 : weight);
                if (!it->is_access() || it->access.space == AddressSpace::private_) continue;
                const auto leaps = [&](Source along) {
                    return probe.stride(it->operands[0], sources, along) > 16;
                };
                sum += weight * (int{leaps(x_id)} - int{leaps(y_id)});
            }
            return sum;
        };
        if (balance(kernel().body, 1) <= 0) return false;
        std::swap(fit_.fork.global[0], fit_.fork.global[1]);
        return order().is_swapped = true;
    }

    /// Rows gain by going together if a loop that they share loads something for them all.
    void add_jams() {
        if (fit_.fork.global[1] < 2 || !may_replicate(kernel())) return;
        const Differences differences = differences_of_rows(kernel(), 2);
        const Sources sources(kernel());
        bool shares_a_load = false;
        std::set<const Register*> carried;
        walk(kernel().body, [&](const Instruction& loop) {
            if (!loop.is(Opcode::loop) || differences.of(&loop) != 0) return;
            shares_a_load |= tuning_.forced;
            walk(loop.regions[0], [&](const Instruction& it) {
                shares_a_load |= it.is(Opcode::load) && differences.of(&it) == 0;
                if (it.is(Opcode::set) && differences.of(it.held) != 0 && is_float(it.held->type))
                    carried.insert(it.held);
            });
        });
        if (!shares_a_load) {
            found_.notes.emplace_back(
                "jam_rows: no loop that rows go through together has a load that they share.");
            return;
        }
        for (const unsigned rows : tuning_.jammed_rows) {
            const bool pays = rows * std::max<std::size_t>(carried.size(), 1) <= tuning_.most_jammed_sums &&
                              fit_.fork.global[1] >= 4 * rows && fit_.fork.items() >= rows * fewest_items;
            if (rows == 0 || rows * weight_of(kernel().body) > most_jammed_weight ||
                !(pays || tuning_.forced))
                continue;
            Fit& jammed = found_.fits.emplace_back(fit_);
            jammed.variant.shape.order->rows = rows;
            jammed.words.push_back(fit_.fork.global[1]);
            jammed.fork.global[1] = (fit_.fork.global[1] + rows - 1) / rows;
        }
    }

    static constexpr std::size_t most_jammed_weight = 2000;

    const Study& study_;
    const Call& call_;
    const Tuning& tuning_;
    Fit fit_;
    Schedules found_;
};

} // namespace

Schedules schedules(const Study& study, const Call& call, const Fit& plain) {
    const clc::Kernel& kernel = study.kernel;
    const Tuning& tuning = study.target.tuning;
    const ForkSize& fork = call.fork;
    const bool is_small = fork.items() < (kernel.loops ? fewest_looping_items : fewest_items);
    // Work-items that wait for each other would hang if they were run in step.
    if (kernel.order_dependent || kernel.elementwise || (is_small && !tuning.forced) ||
        fork.items() > most_items || fork.offset != ForkSize{}.offset || call.size() > most_parameters ||
        plain.variant.form == Form::flat)
        return {};
    return clc::with_large_stack([&] { return Scheduler(study, call, plain).run(); });
}

std::string describe(const Variant& variant) {
    const auto& order = variant.shape.order;
    if (const Tile& tile = variant.tile; variant.form == Form::tiled)
        return fmt::format("tiles of {} x {} on {} threads, {} x {} each, {} deep, unrolled by {}",
                           tile.size().x, tile.size().y, tile.group, tile.items.x, tile.items.y, tile.depth,
                           tile.unroll);
    if (order && order->rows > 1) return fmt::format("{} rows together", order->rows);
    return order ? "plain ids" : "as written";
}

} // namespace lazycl::compiler
