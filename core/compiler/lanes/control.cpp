// Branches, loops, and what has to run for one lane after another.
#include "compiler/analysis/weight.hpp"
#include "compiler/lanes/lane_writer.hpp"

#include <utility>

namespace lazycl::compiler {

void LaneWriter::run() {
    Region& round = items_.loop->regions[0];
    const std::vector<Register*> results = liveness_.after(*items_.loop, items_.body);
    const Value now = items_.now;
    const Value test = round[1];
    round.resize(3);
    b.within(round, [&] {
        const Value always = b.constant(boolean, 1);
        spreads_[test] = plain(always);
        spreads_[now] = {steps_from(now, 1), now, always, always};
        Value count = b.constant(i32, lanes_);
        mask_ = {always, always};
        // A loop with a constant end starts at 0.
        if (!items_.end->is(Opcode::constant) || items_.end->bits % lanes_ != 0) {
            const Value left = b.apply(Opcode::subtract, items_.end, now);
            mask_.is_full = b.negation(b.below(left, b.constant(i64, lanes_)));
            count = b.select(mask_.is_full, count, b.bits_as(left, i32));
            mask_.lanes = b.compare(Opcode::signed_less, steps_from(b.constant(i32, 0), 1), count);
        }
        write(items_.body);
        const Value last = b.with(Opcode::subtract, count, 1);
        for (Register* held : results) b.set(held, b.make(Opcode::lane, held->type, {get(held).whole, last}));
        b.set(now->held, b.with(Opcode::add, now, lanes_));
    });
    items_.loop->hints = {.unroll = 1, .over_items = true, .vector_width = 1};
}

LaneWriter::Mask LaneWriter::mask_of(Value lanes) { return {lanes, b.negation(any(b.negation(lanes)))}; }

void LaneWriter::write_under(Value lanes, const Builder::Work& work) {
    b.if_(any(lanes), [&] {
        const Mask outer = std::exchange(mask_, mask_of(lanes));
        work();
        mask_ = outer;
    });
}

void LaneWriter::write(const Region& region, std::size_t from) {
    const Mask outer = mask_;
    for (std::size_t at = from; at < region.size(); ++at) {
        const Instruction& it = *region[at];
        if (it.is(Opcode::get))
            spreads_[&it] = get(it.held);
        else if (it.is(Opcode::set))
            set(it.held, spread(it.operands[0]));
        else if (it.is(Opcode::if_))
            branch(it);
        else if (it.is(Opcode::loop))
            loop(it);
        else if (it.is(Opcode::break_))
            leave();
        else if (strides_.of(&it).is_uniform())
            spreads_[&it] = plain(with_operands(it, &Spread::whole));
        else if (it.is(Opcode::part))
            spreads_[&it] = {parts_.at(it.operands[0])[it.bits]};
        else if (is_serial(it))
            lane_by_lane(it);
        else if (it.is_access())
            access(it);
        else
            spreads_[&it] = compute(it);

        if (!uneven_ || !may_break(it) || at + 1 == region.size()) continue;
        const Value remaining = b.get(uneven_->remaining);
        if (&region == uneven_->body) {
            mask_ = mask_of(remaining);
            continue;
        }
        write_under(b.apply(Opcode::bit_and, mask_.lanes, remaining), [&] { write(region, at + 1); });
        break;
    }
    mask_ = outer;
}

void LaneWriter::branch(const Instruction& it) {
    const Value condition = spread(it.operands[0]).whole;
    if (strides_.of(&it).is_uniform()) {
        b.if_(
            condition, [&] { write(it.regions[0]); }, [&] { write(it.regions[1]); });
        return;
    }
    // A side that leaves the loop goes first, so that the other needn't be merged with anything.
    const unsigned first = ends_in_break(it.regions[1]) ? 1 : 0;
    for (const unsigned side : {first, 1 - first}) {
        const Region& region = it.regions[side];
        if (region.empty()) continue;
        const Value taken = side == 0 ? condition : b.negation(condition);
        const std::vector<Register*> joined = strides_.joined(it, side);
        std::vector<Register*> kept;
        if (side == first) kept = liveness_.at_start(it.regions[1 - side], region);
        std::erase_if(kept, [&](Register* held) { return std::ranges::find(joined, held) != joined.end(); });
        kept.insert(kept.begin(), joined.begin(), joined.end());
        write_under(b.apply(Opcode::bit_and, mask_.lanes, taken), [&] {
            std::vector<Spread> before;
            before.reserve(kept.size());
            for (Register* held : kept) before.push_back(get(held));
            write(region);
            for (std::size_t i = 0; i < kept.size(); ++i)
                set(kept[i], i < joined.size() ? Spread{b.select(taken, get(kept[i]).whole, before[i].whole)}
                                               : before[i]);
        });
    }
}

void LaneWriter::loop(const Instruction& it) {
    const Region& body = it.regions[0];
    Uneven own{&body};
    if (strides_.is_uneven(it)) {
        b.set(own.remaining = vector_register(boolean, "remaining"), mask_.lanes);
        for (Register* held : liveness_.after(it, body)) {
            own.results.emplace_back(held, vector_register(held->type, held->name));
            b.set(own.results.back().second, b.constant(held->type, 0));
        }
    }
    Uneven* const outer_loop = std::exchange(uneven_, own.remaining ? &own : nullptr);
    const Mask outer = mask_;
    const auto round = [&] {
        if (own.remaining) mask_ = mask_of(b.get(own.remaining));
        write(body);
    };
    LoopHints hints = it.hints;
    // Each copy of the body would have its own tests and slow paths, which take long to compile.
    if (own.remaining || hints.unroll) hints.unroll = own.remaining ? std::optional{1U} : std::nullopt;
    // The driver takes the test for a full vector out of short loops only, and within one it keeps scalar
    // loads apart from their uses.
    constexpr std::size_t longest_to_double = 120;
    const auto is_masked = [&](Value x) {
        return x->is(Opcode::load) && strides_.of(x).varies() && strides_.of(x->operands[0]).steps();
    };
    if (!own.remaining && !outer.is_full->is(Opcode::constant) && !contains(body, Opcode::loop) &&
        weight_of(body) <= longest_to_double && std::ranges::any_of(body, is_masked)) {
        const auto loop_under = [&](Mask mask) {
            mask_ = mask;
            b.loop(round, hints);
        };
        const Value always = b.constant(boolean, 1);
        b.if_(
             outer.is_full,
             [&] {
                 loop_under({always, always});
             },
             [&] {
                 loop_under({outer.lanes, b.negation(always)});
             })
            ->bits = 1;
    } else {
        b.loop(round, hints);
    }
    mask_ = outer;
    uneven_ = outer_loop;
    for (const auto& [held, result] : own.results) set(held, {b.get(result)});
}

void LaneWriter::leave() {
    if (!uneven_) return b.act(Opcode::break_);
    for (const auto& [held, result] : uneven_->results)
        b.set(result, b.select(mask_.lanes, get(held).whole, b.get(result)));
    const Value remaining = b.apply(Opcode::bit_and, b.get(uneven_->remaining), b.negation(mask_.lanes));
    b.set(uneven_->remaining, remaining);
    b.if_(any(remaining), {}, [&] { b.act(Opcode::break_); });
}

void LaneWriter::lane_by_lane(const Instruction& it) {
    const bool has_parts = it.callee || (it.is(Opcode::load) && it.access.lanes > 1);
    std::vector<Register*> results;
    for (const ValueType type :
         it.callee ? it.callee->results : std::vector(it.type == nothing ? 0 : it.access.lanes, it.type))
        b.set(results.emplace_back(vector_register(type)), b.constant(type, 0));
    const auto one_lane = [&](Value lane) {
        Instruction copy = it;
        for (Value& operand : copy.operands)
            operand = b.make(Opcode::lane, operand->type, {spread(operand).whole, lane});
        const Value made = b.emit(std::move(copy));
        for (std::size_t i = 0; i < results.size(); ++i) {
            const ValueType type = results[i]->type;
            const Value value = has_parts ? b.make(Opcode::part, type, {made}, i) : made;
            b.set(results[i], b.make(Opcode::with_lane, type, {b.get(results[i]), lane, value}, lanes_));
        }
    };
    b.count(b.constant(i32, 0), b.constant(i32, lanes_), nullptr, {.unroll = 1, .vector_width = 1},
            [&](Value lane) {
                b.if_(b.make(Opcode::lane, boolean, {mask_.lanes, lane}), [&] { one_lane(lane); });
            });
    parts_[&it].clear(); // a loop may be written twice
    for (Register* held : results) parts_[&it].push_back(b.get(held));
    if (!has_parts && !results.empty()) spreads_[&it] = {parts_[&it][0]};
}

} // namespace lazycl::compiler
