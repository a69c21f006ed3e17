// Which loops of a call to stage, and in tiles of what size.
#include "compiler/tiles.hpp"

#include "compiler/analysis/staging.hpp"
#include "compiler/analysis/weight.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/replicate.hpp"

#include <fmt/core.h>

#include <bit>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_tiles = 3;
constexpr std::size_t most_staged_loads = 8;
constexpr std::uint32_t fewest_rounds = 16;
/// Rounds of all work-items together. Fewer take no longer than their launch.
constexpr std::uint64_t least_work = 1 << 21;
/// What a thread has registers for, in words.
constexpr unsigned most_sums = 64;
constexpr unsigned most_in_flight = 66;
/// What a driver compiles in a second or two, as a thread's whole work.
constexpr std::size_t most_weight = 12'000;

class TileChooser {
public:
    TileChooser(const Study& study, const Call& call, const Fit& fit, Schedules& found)
        : device_(study.device), tuning_(study.target.tuning),
          kernel_(study.shaped(fit.variant.shape).root()), call_(call), fit_(fit), probe_(kernel_, call, fit),
          outers_(outer_loops(kernel_)), found_(found) {}

    void run() {
        for (std::size_t i = 0; i < outers_.size(); ++i)
            if (const std::string_view obstacle = examine(outers_[i]); !obstacle.empty())
                found_.notes.push_back(
                    fmt::format("stage_loops: outer loop {} is left alone, since {}.", i + 1, obstacle));
        if (loops_.empty()) return;
        std::vector<std::pair<double, Tile>> tiles;
        for (const TileShape& shape : tuning_.tile_shapes)
            if (const auto tile = tile_for(shape)) tiles.emplace_back(estimate(*tile, shape.speed), *tile);
        std::ranges::stable_sort(tiles, {}, &std::pair<double, Tile>::first);
        if (!tuning_.forced) tiles.resize(std::min(tiles.size(), most_tiles));
        for (const auto& entry : tiles) add(entry.second);
        found_.is_sure = !tiles.empty() && (shares_both_ways_ || walks_rows_);
    }

private:
    struct Loop {
        const OuterLoop& outer;
        Staging staging;
        std::uint32_t rounds;
        std::vector<bool> runs_along_rounds{};
    };

    [[nodiscard]] bool can_clamp(const Instruction& load) const {
        const auto parameter = std::ranges::find(kernel_.parameters, load.object(), &Parameter::object);
        const std::size_t bytes = load.object()->bytes;
        return (bytes != 0 ? bytes : call_.bytes(parameter - kernel_.parameters.begin())) >=
               load.access.bytes;
    }

    std::string_view examine(const OuterLoop& outer) {
        if (!outer.obstacle.empty()) return outer.obstacle;
        const Sources& sources = *outer.sources;
        Loop loop{outer, Staging(outer), 0};
        if (loop.staging.loads.empty())
            return "it loads no input at an index that follows from the ids and the round";
        if (loop.staging.loads.size() > most_staged_loads) return "it has too many loads";
        bool is_safe = true;
        walk(kernel_.body, [&](const Instruction& it) {
            if (it.is(Opcode::load) && (sources.of(&it) & unknown) == 0) is_safe &= can_clamp(it);
        });
        if (!is_safe) return "an input is empty";
        loop.rounds = count_rounds(outer, probe_);
        if (loop.rounds == 0) return "its rounds can't be counted for these arguments";
        const std::uint64_t work = loop.rounds * fit_.fork.items();
        if (!tuning_.forced && (loop.rounds < fewest_rounds || work < least_work)) return "it is short";

        std::array<bool, 4> by_ids{};
        bool walks = false;
        for (const Value load : loop.staging.loads) {
            const unsigned ids = sources.of(load) & (fit_.fork.global[1] > 1 ? x_id | y_id : unsigned{x_id});
            by_ids[ids] = true;
            const auto stride = [&](Source along) {
                return probe_.stride(load->operands[0], sources, along);
            };
            const bool along_rounds = ids == 0 || stride(round_number) < stride(ids == y_id ? y_id : x_id);
            walks |= along_rounds && (ids & x_id) != 0 && stride(x_id) >= 64;
            loop.runs_along_rounds.push_back(along_rounds);
        }
        const bool shares =
            by_ids[x_id] && by_ids[y_id] && !by_ids[x_id | y_id] && loop.staging.only_computes;
        // With few work-items, too few loads are in flight to keep the memory busy.
        const bool starves =
            (by_ids[x_id] || by_ids[x_id | y_id]) && fit_.fork.items() < 256 * device_.compute_units;
        if (!shares && !walks && !starves && !tuning_.forced)
            return "its loads are neither shared nor scattered";
        shares_both_ways_ |= shares;
        walks_rows_ |= walks;
        loops_.push_back(std::move(loop));
        return {};
    }

    /// The words of the accumulators that each work-item of a block needs for itself. One that sums up a row
    /// or a column alone is shared.
    [[nodiscard]] static unsigned own_words(const Loop& loop) {
        const Sources& sources = *loop.outer.sources;
        std::unordered_map<const void*, unsigned> ids;
        for (int pass = 0; pass < 2; ++pass) {
            walk(loop.outer.loop->regions[0], [&](const Instruction& it) {
                unsigned from = it.held ? ids[it.held] : 0;
                for (const Value operand : it.operands)
                    from |= (sources.of(operand) & unknown) == 0 ? sources.of(operand) : ids[operand];
                ids[it.is(Opcode::set) ? static_cast<const void*>(it.held) : &it] = from & (x_id | y_id);
            });
        }
        unsigned words = 0;
        for (const Register* held : loop.staging.accumulators)
            if (ids[held] != x_id && ids[held] != y_id) words += bits_of(held->type) == 64 ? 2 : 1;
        return words;
    }

    [[nodiscard]] std::optional<Tile> tile_for(const TileShape& shape) const {
        Tile tile{shape.group, shape.threads, shape.items, shape.depth, shape.unroll};
        const unsigned items = tile.items.x * tile.items.y;
        const bool is_flat = tile.size().y == 1;
        if (!tuning_.forced && is_flat == shares_both_ways_) return std::nullopt;
        if (tile.group > std::min(device_.max_group_items, device_.max_group_size[0]) ||
            items * weight_of(kernel_.body) > most_weight || (items > 1 && !may_replicate(kernel_)))
            return std::nullopt;
        const std::uint32_t longest = std::ranges::max_element(loops_, {}, &Loop::rounds)->rounds;
        if (!tuning_.forced) tile.depth = std::min(tile.depth, std::bit_ceil(longest));
        for (const Loop& loop : loops_) {
            if (items > 1 && (!loop.staging.only_computes || items * own_words(loop) > most_sums))
                return std::nullopt;
            for (;; tile.depth /= 2) {
                const TileLayout layout(loop.staging, *loop.outer.sources, tile);
                if (layout.bytes <= device_.local_bytes * 7 / 8 && layout.words_in_flight <= most_in_flight)
                    break;
                if (tile.depth <= 4) return std::nullopt;
            }
            const std::size_t round = items * weight_of(loop.outer.loop->regions[0]);
            tile.unroll =
                std::min<unsigned>({tile.unroll, tile.depth,
                                    std::bit_floor(std::max<unsigned>(most_unrolled_weight / round, 1))});
            tile.loops.push_back({loop.outer.loop->id, loop.runs_along_rounds});
        }
        return tile;
    }

    /// In no unit: the compute unit that gets the most tiles decides.
    [[nodiscard]] double estimate(const Tile& tile, double speed) const {
        const std::size_t each =
            (tiles_in(fit_.fork, tile) + device_.compute_units - 1) / device_.compute_units;
        return static_cast<double>(each * tile.size().x * tile.size().y) / speed;
    }

    void add(Tile tile) {
        Fit tiled = fit_;
        for (const std::size_t parameter : input_buffers(kernel_)) {
            tiled.words.push_back(call_.bytes(parameter));
            tile.has_long_offsets |= call_.bytes(parameter) > UINT32_MAX;
        }
        for (const Loop& loop : loops_) tiled.words.push_back(loop.rounds);
        tiled.variant.form = Form::tiled;
        tiled.variant.tile = std::move(tile);
        found_.fits.push_back(std::move(tiled));
    }

    const DeviceInfo& device_;
    const Tuning& tuning_;
    const Routine& kernel_;
    const Call& call_;
    const Fit& fit_;
    const Probe probe_;
    const std::vector<OuterLoop> outers_;
    Schedules& found_;
    std::vector<Loop> loops_;
    bool shares_both_ways_ = false;
    bool walks_rows_ = false;
};

} // namespace

void add_tiles(const Study& study, const Call& call, const Fit& fit, Schedules& found) {
    TileChooser(study, call, fit, found).run();
}

} // namespace lazycl::compiler
