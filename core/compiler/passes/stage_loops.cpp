// Has a group make the loads of a counted loop together, some rounds ahead, and pass them on through `local`
// memory. Neighbouring threads then load neighbouring bytes, and what several work-items need is loaded once.
//
//     if x < n                       for each `depth` rounds
//       for j in 0..k                  load this thread's share of the next rounds
//         s += a[x * k + j]    ->      for t in these rounds: s += tile[t][x's place]
//       out[x] = s                     barrier; store the share in the tile; barrier
//                                    if x < n: out[x] = s
//
// All threads must reach the barriers, so the loop leaves the branches around it. Loads are then made for
// work-items and rounds that don't exist. Their offsets are clamped to the buffer, and their values unused.
//
// Afterwards the kernel's local id is a work-item's place in the tile, and its group id the tile's number.
// `launch_tiles` answers those.
#include "compiler/analysis/staging.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace lazycl::compiler {
namespace {

/// What the loops of one kernel share.
struct Workshop {
    Routine& kernel;
    const Tile& tile;
    Object* memory;
    /// The sizes of the input buffers.
    std::map<const Object*, Value> sizes;
};

Value thread_number(Builder& b, const Tile& tile) {
    return b.at_most(b.bits_as(b.query(Builtin::get_local_id, 0), i32), tile.group - 1);
}

Value is_computing(Builder& b, const Tile& tile) {
    return b.below(thread_number(b, tile), b.constant(i32, tile.threads.x * tile.threads.y));
}

Value as_it_is(Value parameter) { return parameter; }

class LoopStager {
public:
    LoopStager(Workshop& shop, const OuterLoop& outer, const Tile::Loop& choices, Value rounds)
        : shop_(shop), kernel_(shop.kernel), tile_(shop.tile), outer_(outer), sources_(*outer.sources),
          choices_(choices), staging_(outer), layout_(staging_, sources_, tile_), b_(kernel_, made_),
          rounds_(b_.bits_as(rounds, i32)),
          clamp_([this](const Instruction& load, Value offset) { return clamped(load, offset); }),
          before_(b_, sources_, as_it_is, b_.constant(i32, 0), clamp_) {
        shop.memory->bytes = std::max<std::uint64_t>(shop.memory->bytes, layout_.bytes);
    }

    void run() {
        start_accumulators();
        walk(body(), [&](const Instruction& it) {
            for (const Value operand : it.operands)
                if (is_invariant(operand)) values_[operand] = before_(operand);
        });
        Register* reached = kernel_.new_register(boolean, "reached");
        Region in_place;
        b_.within(in_place, [&] {
            Recomputer first(b_, sources_, as_it_is, b_.constant(i32, 0), clamp_);
            b_.set(reached, goes_on(first));
        });
        const Value takes_part = staging_.only_computes ? is_computing(b_, tile_) : b_.get(reached);
        loop_over_chunks(takes_part);
        resume(0, in_place);
        const auto first = std::ranges::find(kernel_.body, outer_.guards[0].branch);
        kernel_.body.insert(first + 1, made_.begin(), made_.end());
    }

private:
    /// One element of the tile that a thread loads.
    struct Share {
        std::size_t load;
        Value round, place;
        Register* held;
    };

    [[nodiscard]] const Region& body() const { return outer_.loop->regions[0]; }
    [[nodiscard]] bool is_invariant(Value value) const { return sources_.only(value, any_id | input_data); }

    Value clamped(const Instruction& load, Value offset) {
        const Object& object = *load.object();
        const unsigned bytes = load.access.bytes;
        const ValueType type = tile_.has_long_offsets ? i64 : i32;
        const Value size = object.bytes != 0 ? b_.constant(i64, object.bytes) : shop_.sizes.at(&object);
        const Value whole = b_.with(Opcode::bit_and, b_.bits_as(size, type), ~std::uint64_t{bytes - 1});
        const Value last = b_.with(Opcode::subtract, whole, bytes);
        offset = b_.bits_as(offset, type);
        return b_.bits_as(b_.select(b_.below(offset, last), offset, last), i64);
    }

    Value goes_on(Recomputer& compute) {
        const Value test = compute(outer_.test->operands[0]);
        return outer_.test->regions[0].empty() ? test : b_.negation(test);
    }

    /// The loop works on copies, which only the work-items that reached it take over.
    void start_accumulators() {
        for (Register* held : staging_.accumulators) {
            const std::optional<Value> start = value_before(kernel_, outer_, held);
            Register* copy = copies_[held] = kernel_.new_register(held->type, held->name);
            if (start && !*start) continue;
            b_.set(copy, start && is_invariant(*start) ? before_(*start) : b_.get(held));
        }
    }

    /// Element `thread + first` of rows of `length`: its position in its row, and its row.
    std::pair<Value, Value> locate(unsigned first, unsigned length) {
        const Value thread = thread_number(b_, tile_);
        return {b_.with(Opcode::add, b_.with(Opcode::bit_and, thread, length - 1), first % length),
                b_.with(Opcode::add, b_.with(Opcode::shift_right, thread, std::countr_zero(length)),
                        first / length)};
    }

    [[nodiscard]] unsigned elements_of(std::size_t load) const {
        return layout_.parts[load].places.x * layout_.parts[load].places.y * tile_.depth;
    }

    std::vector<Share> deal_shares() {
        std::vector<Share> shares;
        for (std::size_t load = 0; load < staging_.loads.size(); ++load) {
            const bool along_rounds = choices_.runs_along_rounds[load];
            for (unsigned first = 0; first < elements_of(load); first += tile_.group) {
                auto [round, place] =
                    locate(first, along_rounds ? tile_.depth : elements_of(load) / tile_.depth);
                if (!along_rounds) std::swap(round, place);
                shares.push_back(
                    {load, round, place, kernel_.new_register(staging_.loads[load]->type, "next")});
            }
        }
        return shares;
    }

    Value fetch(const Share& share, Value first_round) {
        const Block places = layout_.parts[share.load].places;
        const auto parameter = [&](Value given) {
            const std::optional<unsigned> d = id_dimension(kernel_, given);
            if (!d || *d == 2) return given;
            Value place = share.place;
            if (places.x > 1 && places.y > 1)
                place = *d == 0 ? b_.with(Opcode::bit_and, place, places.x - 1)
                                : b_.with(Opcode::shift_right, place, std::countr_zero(places.x));
            else if ((*d == 0 ? places.x : places.y) == 1)
                place = b_.constant(i32, 0);
            const Value tile = b_.bits_as(kernel_.ask({Builtin::get_group_id, *d}), i32);
            const Value first = b_.with(Opcode::multiply, tile, *d == 0 ? tile_.size().x : tile_.size().y);
            return b_.bits_as(b_.add(first, place), i64);
        };
        return Recomputer(b_, sources_, parameter, b_.add(first_round, share.round),
                          clamp_)(staging_.loads[share.load]);
    }

    Address address_in_tile(std::size_t load, Value round, Value place) {
        const TileLayout::Part& part = layout_.parts[load];
        const Value row = b_.with(Opcode::add, b_.with(Opcode::multiply, round, part.row), part.start);
        Address address = b_.start_of(shop_.memory);
        address.offset = b_.add(row, b_.with(Opcode::multiply, place, part.element));
        address.alignment = part.element;
        return address;
    }

    /// Sums in 64 bits leave the constants where `merge_accesses` and the driver can see them.
    Value widened(Value narrow) {
        const Affine sum = affine(narrow);
        Value wide = b_.constant(i64, 0);
        for (const auto& [term, factor] : sum.terms)
            wide = b_.add(wide, b_.with(Opcode::multiply, b_.bits_as(term, i64), factor));
        return b_.with(Opcode::add, wide, sum.constant);
    }

    void store(const Share& share) {
        const auto put = [&] {
            b_.store(address_in_tile(share.load, widened(share.round), widened(share.place)),
                     b_.get(share.held), layout_.parts[share.load].element);
        };
        b_.if_(b_.below(thread_number(b_, tile_), b_.constant(i32, elements_of(share.load))), put);
    }

    void loop_over_chunks(Value takes_part) {
        const std::vector<Share> shares = deal_shares();
        const Value depth = b_.constant(i32, tile_.depth);
        Register* next = kernel_.new_register(i32, "chunk");
        const auto chunk = [&] {
            const Value ahead = b_.get(next);
            const Value more = b_.below(ahead, rounds_);
            b_.if_(more, [&] {
                for (const Share& share : shares) b_.set(share.held, fetch(share, ahead));
            });
            const Value first = b_.apply(Opcode::subtract, ahead, depth);
            b_.if_(b_.equals(ahead, 0), {}, [&] {
                const Value count = b_.select(more, depth, b_.apply(Opcode::subtract, rounds_, first));
                b_.if_(takes_part, [&] { run_rounds(first, count, more); });
            });
            b_.if_(more, {}, [&] { b_.act(Opcode::break_); });
            b_.act(Opcode::barrier);
            for (const Share& share : shares) store(share);
            b_.act(Opcode::barrier);
            b_.set(next, b_.add(ahead, depth));
        };
        b_.loop(chunk, {.unroll = 1});
    }

    /// Every chunk but the last is whole, and a loop of known length is unrolled best.
    void run_rounds(Value first, Value count, Value is_whole) {
        const auto rounds = [&](Value end, unsigned unroll) {
            b_.count(b_.constant(i32, 0), end, nullptr, {.unroll = unroll},
                     [&](Value row) { run_round(b_.add(first, row), b_.bits_as(row, i64)); });
        };
        b_.if_(
            is_whole, [&] { rounds(b_.constant(i32, tile_.depth), tile_.unroll); },
            [&] { rounds(count, 1); });
    }

    void run_round(Value round, Value row) {
        staged_.clear();
        for (std::size_t load = 0; load < staging_.loads.size(); ++load) {
            const TileLayout::Part& part = layout_.parts[load];
            Value place = b_.constant(i64, 0);
            if (part.places.y > 1)
                place = b_.with(Opcode::multiply, kernel_.ask({Builtin::get_local_id, 1}), part.places.x);
            if (part.places.x > 1) place = b_.add(place, kernel_.ask({Builtin::get_local_id, 0}));
            staged_.push_back(
                b_.load(address_in_tile(load, row, place), staging_.loads[load]->type, part.element));
        }
        copy(body(), round);
    }

    void copy(const Region& region, Value round) {
        for (Instruction* source : region) {
            const Counter* counter = sources_.counter_of(*source);
            if (source == outer_.test || is_invariant(source) || (counter && source->is(Opcode::set)))
                continue;
            if (counter) {
                values_[source] = Recomputer(b_, sources_, as_it_is, round, clamp_)(source);
            } else if (const auto staged = staging_.find(*source)) {
                values_[source] = staged_[*staged];
            } else {
                Instruction it = *source;
                for (Value& operand : it.operands)
                    if (const auto found = values_.find(operand); found != values_.end())
                        operand = found->second;
                if (const auto found = copies_.find(it.held); found != copies_.end()) it.held = found->second;
                for (Region& inner : it.regions) inner.clear();
                const Value made = values_[source] = b_.emit(std::move(it));
                for (std::size_t i = 0; i < source->regions.size(); ++i)
                    b_.within(made->regions[i], [&] { copy(source->regions[i], round); });
            }
        }
    }

    /// What follows from the ids is computed again after the loop, from ids that the driver can't recognise.
    /// It would otherwise keep every work-item's addresses and guards in registers throughout.
    Recomputer afterwards() {
        return {b_, sources_,
                [this](Value given) { return id_dimension(kernel_, given) ? b_.hidden(given) : given; },
                b_.constant(i32, 0), clamp_};
    }

    void append_with_fresh_ids(const Region& region) {
        for (Instruction* it : region) {
            for (Value& operand : it->operands)
                if (sources_.of(operand) != 0 && sources_.only(operand, any_id))
                    operand = afterwards()(operand);
            for (Region& inner : it->regions)
                b_.within(inner, [&] { append_with_fresh_ids(std::exchange(inner, {})); });
            b_.append(it);
        }
    }

    void take_results() {
        Recomputer compute = afterwards();
        b_.if_(goes_on(compute), [&] {
            for (Register* held : staging_.accumulators) b_.set(held, b_.get(copies_[held]));
        });
        const Value rounds = b_.select(goes_on(compute), rounds_, b_.constant(i32, 0));
        bool is_before_test = true;
        for (const Instruction* it : body()) {
            is_before_test &= it != outer_.test;
            if (const Counter* counter = it->is(Opcode::set) ? sources_.counter_of(*it) : nullptr)
                b_.set(it->held, compute.at_round(*counter, b_.with(Opcode::add, rounds, is_before_test)));
        }
    }

    /// Moves what followed the loop into new branches like those that it stood in. `in_place` takes its
    /// place.
    void resume(std::size_t depth, const Region& in_place) {
        if (depth == outer_.guards.size()) return take_results();
        const auto [branch, side] = outer_.guards[depth];
        const bool is_last = depth + 1 == outer_.guards.size();
        Region& region = branch->regions[side];
        const auto at = std::ranges::find(region, is_last ? outer_.loop : outer_.guards[depth + 1].branch);
        const Region rest(at + 1, region.end());
        region.erase(is_last ? at : at + 1, region.end());
        if (is_last) region.insert(region.end(), in_place.begin(), in_place.end());
        Value condition = branch->operands[0];
        if (sources_.only(condition, any_id)) condition = afterwards()(condition);
        b_.if_(side == 0 ? condition : b_.negation(condition), [&] {
            resume(depth + 1, in_place);
            append_with_fresh_ids(rest);
        });
    }

    Workshop& shop_;
    Routine& kernel_;
    const Tile& tile_;
    const OuterLoop& outer_;
    const Sources& sources_;
    const Tile::Loop& choices_;
    const Staging staging_;
    const TileLayout layout_;
    Region made_;
    Builder b_;
    Value rounds_;
    Recomputer::Clamp clamp_;
    Recomputer before_;
    std::unordered_map<const Register*, Register*> copies_;
    std::unordered_map<const Instruction*, Value> values_;
    /// This round's loads from the tile.
    std::vector<Value> staged_;
};

/// A tile may reach beyond the launch, and a thread that only loads has no work-items.
void guard_the_launch(Routine& kernel, const Tile& tile) {
    const Region work = std::exchange(kernel.body, {});
    Builder b(kernel);
    Value inside = b.constant(boolean, 1);
    for (const unsigned d : {0, 1}) {
        const Value id = b.bits_as(kernel.ask({Builtin::get_global_id, d}), i32);
        const Value size = b.bits_as(kernel.ask({Builtin::get_global_size, d}), i32);
        inside = b.apply(Opcode::bit_and, inside, b.below(id, size));
    }
    b.if_(is_computing(b, tile), [&] {
        b.if_(inside, [&] {
            for (Instruction* it : work) b.append(it);
        });
    });
}

} // namespace

void stage_loops(Unit& unit, const Tile& tile) {
    Routine& kernel = unit.root();
    Workshop shop{kernel, tile, unit.new_object({.name = "tile", .space = AddressSpace::local})};
    for (const std::size_t parameter : input_buffers(kernel)) {
        const Object* buffer = kernel.parameters[parameter].object;
        shop.sizes[buffer] = kernel.add_word();
    }
    std::vector<Value> rounds(tile.loops.size());
    for (Value& word : rounds) word = kernel.add_word();
    guard_the_launch(kernel, tile);

    // From the last to the first, so that each still stands where it was found.
    const std::vector<OuterLoop> loops = outer_loops(kernel);
    for (std::size_t i = tile.loops.size(); i-- > 0;) {
        const auto outer = std::ranges::find(loops, tile.loops[i].instruction,
                                             [](const OuterLoop& each) { return each.loop->id; });
        LoopStager(shop, *outer, tile.loops[i], rounds[i]).run();
    }
    repair_scopes(kernel);
    unit.notes.push_back(
        fmt::format("stage_loops: {} loop(s) load through local memory, {} rounds at a time, for "
                    "tiles of {} x {} work-items.",
                    tile.loops.size(), tile.depth, tile.size().x, tile.size().y));
}

} // namespace lazycl::compiler
