// Runs neighbouring work-items as the lanes of vectors. Each lane does its item's operations, in their order.
//
//     for x in the run                   for x in the run, by 16
//       v1 = load a[4 * x]                 mask = x + (0 ... 15) < end
//       if v1 < 0                  ->      v1 = gather a[4 * x], 4 apart, under mask
//         store b[4 * x] v1                if any lane of (mask and v1 < 0)
//                                            scatter b[4 * x] v1, 4 apart, under those lanes
#include "compiler/ir/rewrite.hpp"
#include "compiler/lanes/gain.hpp"
#include "compiler/lanes/lane_writer.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/spread_objects.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace lazycl::compiler {
namespace {

constexpr unsigned fewest_lanes = 4;
/// In instructions. A longer loop gets half the lanes, to save registers and the driver's time.
constexpr std::size_t short_loop = 250;
/// Of all loops together.
constexpr std::size_t most_instructions = 6000;
constexpr std::uint64_t most_private_bytes = 1 << 16;
constexpr double least_gain = 1.25;
/// Indices from such a quotient cost a vector a gather in each round, where scalar code only steps a pointer.
constexpr double least_gain_if_finely_divided = 2;

std::size_t instructions_in(const Region& region) {
    std::size_t count = 0;
    walk(region, [&](const Instruction& it) { count += it.held ? 0 : 1; });
    return count;
}

void give_each_lane_a_copy(Builder& b, Region& region, const ObjectSpreader& spreader, Value lane) {
    b.within(region, [&] {
        for (Instruction* it : std::exchange(region, {})) {
            for (Region& inner : it->regions) give_each_lane_a_copy(b, inner, spreader, lane);
            spreader.append(b, *it, lane);
        }
    });
}

class LaneFormer {
public:
    LaneFormer(Unit& unit, const Tuning& tuning, const Variant& variant)
        : unit_(unit), entry_(unit.root()), tuning_(tuning), variant_(variant), liveness_(entry_) {}

    /// Returns a note on what became of the loop.
    std::string attempt(ItemLoop items) {
        const auto alone = [](std::string_view why) {
            return fmt::format("form_lanes left out: work-items run one at a time, since {}.", why);
        };
        const std::size_t size = instructions_in(items.body);
        unsigned lanes = size <= short_loop ? tuning_.lanes : tuning_.lanes / 2;
        if (items.end->is(Opcode::constant))
            lanes = std::min<std::uint64_t>(lanes, std::bit_ceil(std::max<std::uint64_t>(
                                                       items.end->bits, tuning_.forced ? fewest_lanes : 1)));
        if (lanes < fewest_lanes) return alone("a row has too few");
        if (const auto obstacle = obstacle_to_lanes(entry_, items, liveness_); !obstacle.empty())
            return alone(obstacle);

        std::vector<Object*> own;
        std::uint64_t bytes = 0;
        walk(items.body, [&](const Instruction& it) {
            for (const Choice& choice : it.objects)
                if (is_items_own(*choice.object) && std::ranges::find(own, choice.object) == own.end())
                    bytes += lanes * own.emplace_back(choice.object)->bytes;
        });
        if (private_bytes_ + bytes > most_private_bytes) return alone("their private arrays are large");
        if (instructions_ + size > most_instructions) return alone("vectors would take too long to compile");
        if (!tuning_.forced &&
            gain_from_lanes(items, Strides(items, liveness_, lanes, variant_.divides_finely), lanes) <
                (variant_.divides_finely ? least_gain_if_finely_divided : least_gain))
            return alone("vectors would gain little");
        private_bytes_ += bytes;
        instructions_ += size;

        if (!own.empty()) {
            Builder b(entry_);
            const Value lane = entry_.create({.opcode = Opcode::lane_number, .type = i64, .bits = lanes});
            give_each_lane_a_copy(b, items.body, ObjectSpreader(unit_, items.body, own, lanes), lane);
            items.body.insert(items.body.begin(), lane);
        }
        LaneWriter(entry_, items, liveness_, Strides(items, liveness_, lanes, variant_.divides_finely), lanes,
                   variant_.shape.has_small_buffers)
            .run();
        most_lanes = std::max(most_lanes, lanes);
        return fmt::format("form_lanes: {} work-items run as the lanes of a vector.", lanes);
    }

    unsigned most_lanes = 1;

private:
    Unit& unit_;
    Routine& entry_;
    const Tuning& tuning_;
    const Variant& variant_;
    Liveness liveness_;
    std::size_t instructions_ = 0;
    std::uint64_t private_bytes_ = 0;
};

} // namespace

void form_lanes(Unit& unit, const Variant& variant, const Tuning& tuning) {
    std::vector<ItemLoop> loops;
    walk(unit.root().body, [&](Instruction& it) {
        if (!it.hints.over_items || has_loop_over_items(it.regions[0])) return;
        // The loop whose end only the launch knows is over groups, which don't share their `local` memory.
        if (auto items = ItemLoop::of(it);
            items && (variant.form != Form::exact || items->end->is(Opcode::constant)))
            loops.push_back(std::move(*items));
    });
    LaneFormer former(unit, tuning, variant);
    for (ItemLoop& items : loops) {
        std::string note = former.attempt(std::move(items));
        if (std::ranges::find(unit.notes, note) == unit.notes.end()) unit.notes.push_back(std::move(note));
    }
    unit.root().lanes = former.most_lanes;
}

} // namespace lazycl::compiler
