// With few work-items, a GPU has nothing to do while a loop waits for a load. So a loop that only loads and
// accumulates takes many rounds at a time, and makes all their loads first. A round past the end repeats the
// first one's loads, and its results are dropped. The loop as it was takes what is too short for that.
//
//     loop                             loop
//       if not i < n: break              if not i + 3 < n: break
//       s = s + load x[i]        ->      v1 = load x[i], ..., v32 = load x[i + 31 < n ? i + 31 : i]
//       i = i + 1                        s = s + v1, ..., s = i + 31 < n ? s + v32 : s
//                                        i = the first round not taken
//                                      loop ...
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_in_a_round = 48, least_rounds = 4;

bool is_slow_load(const Instruction& it) {
    return it.is(Opcode::load) && it.access.space == AddressSpace::global;
}

/// A loop with one test, after which it sets each of its registers once. Its "counters" are the registers
/// that follow from each other alone. The test and all addresses depend on no others.
struct PlainLoop {
    explicit PlainLoop(const Instruction& loop) : body(loop.regions[0]), inside(body.begin(), body.end()) {
        if (body.size() > most_in_a_round || !std::ranges::all_of(body, [&](Value it) { return add(it); }) ||
            !test)
            return;
        for (const Instruction* set : sets) counters.insert(set->held);
        while (std::ranges::any_of(
            sets, [&](Value set) { return !counts(set->operands[0]) && counters.erase(set->held) != 0; })) {
        }
        if (!counts(test->operands[0])) return;
        for (const Instruction* it : body)
            if (it->is(Opcode::load) &&
                !std::ranges::all_of(it->operands, [&](Value x) { return counts(x); }))
                return;
        for (const Instruction* it : body)
            if (is_slow_load(*it)) loaded_words += bits_of(it->type) / 32;
    }

    const Region& body;
    std::unordered_set<const Instruction*> inside;
    const Instruction* test = nullptr;
    std::vector<Value> sets;
    std::unordered_set<const Register*> counters;
    /// In a round. 0 if the loop isn't plain.
    std::size_t loaded_words = 0;

private:
    [[nodiscard]] bool is_set(const Register* held) const {
        return std::ranges::find(sets, held, &Instruction::held) != sets.end();
    }

    bool add(Value it) {
        if (it->held && is_set(it->held)) return false;
        switch (it->opcode) {
        case Opcode::if_: return !std::exchange(test, it) && is_bare_exit(*it);
        case Opcode::set: sets.push_back(it); return test != nullptr;
        case Opcode::load: return !it->access.is_volatile;
        // These rest on what is known of the rounds that really run.
        case Opcode::at_most:
        case Opcode::to_signed:
        case Opcode::to_unsigned:
        // And this would be long, once for each round.
        case Opcode::math: return false;
        default: return it->nature() != Nature::acts;
        }
    }

    /// Whether it is cheap, and depends on nothing that changes but counters.
    [[nodiscard]] bool counts(Value value) const {
        std::unordered_set<const Instruction*> needed{value};
        return std::all_of(body.rbegin(), body.rend(), [&](Value it) {
            if (!needed.contains(it)) return true;
            needed.insert(it->operands.begin(), it->operands.end());
            if (it->is(Opcode::get)) return counters.contains(it->held) || !is_set(it->held);
            return it->nature() == Nature::cheap;
        });
    }
};

/// A copy of the loop's body, made as its values are asked for.
struct RoundAhead {
    Value at(Builder& b, Value value) {
        if (!loop->inside.contains(value)) return value;
        if (value->is(Opcode::get) && state.contains(value->held)) return state[value->held];
        if (const auto found = copies.find(value); found != copies.end()) return found->second;
        Instruction copy = *value;
        for (Value& operand : copy.operands) operand = at(b, operand);
        return copies[value] = b.emit(std::move(copy));
    }

    const PlainLoop* loop;
    /// What the registers hold as it starts.
    std::unordered_map<const Register*, Value> state{};
    std::unordered_map<const Instruction*, Value> copies{};
};

void take_rounds(Builder& b, const PlainLoop& loop, std::size_t count) {
    const auto is_counter = [&](Value set) { return loop.counters.contains(set->held); };
    // The counters alone run on, past the end too.
    std::vector<RoundAhead> scouts(count + 1, {&loop});
    for (const Value set : loop.sets) scouts[0].state[set->held] = b.get(set->held);
    std::vector<Value> runs;
    for (std::size_t k = 0; k < count; ++k) {
        Value passes = scouts[k].at(b, loop.test->operands[0]);
        if (ends_in_break(loop.test->regions[0])) passes = b.negation(passes);
        if (k >= least_rounds) passes = b.apply(Opcode::bit_and, runs.back(), passes);
        if (k < least_rounds) b.if_(passes, {}, [&] { b.act(Opcode::break_); });
        runs.push_back(k < least_rounds ? b.constant(boolean, 1) : passes);
        for (const Value set : loop.sets)
            if (is_counter(set)) scouts[k + 1].state[set->held] = scouts[k].at(b, set->operands[0]);
    }

    std::vector<RoundAhead> rounds(count, {&loop});
    Value all_loaded = b.constant(i32, 0);
    for (std::size_t k = 0; k < count; ++k) {
        for (const Value set : loop.sets)
            if (is_counter(set))
                rounds[k].state[set->held] =
                    b.select(runs[k], scouts[k].state[set->held], scouts[0].state[set->held]);
        for (const Value it : loop.body)
            if (is_slow_load(*it))
                all_loaded = b.apply(Opcode::bit_or, all_loaded, b.bits_as(rounds[k].at(b, it), i32));
    }
    // The first round seems to need all the loads, or the driver would spread them out to save registers.
    const Value zero = b.apply(Opcode::bit_and, all_loaded, b.hidden(b.constant(i32, 0)));
    for (const Value it : loop.body) {
        if (!is_slow_load(*it)) continue;
        const ValueType word = integer_of(bits_of(it->type) / 8);
        Value& loaded = rounds[0].copies[it];
        loaded = b.bits_as(b.apply(Opcode::bit_or, b.bits_as(loaded, word), b.bits_as(zero, word)), it->type);
    }

    auto state = scouts[0].state;
    for (std::size_t k = 0; k < count; ++k) {
        rounds[k].state.insert(state.begin(), state.end());
        for (const Value set : loop.sets) {
            const Value next = (is_counter(set) ? scouts : rounds)[k].at(b, set->operands[0]);
            state[set->held] = b.select(runs[k], next, state[set->held]);
        }
    }
    for (const Value set : loop.sets) b.set(set->held, state[set->held]);
}

} // namespace

void load_ahead(Unit& unit, std::size_t words) {
    // Each such loop is some hundreds of instructions.
    unsigned loops_left = 4;
    for (Routine& routine : unit.routines)
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if (!it.is(Opcode::loop) || it.hints.over_items || it.hints.unroll == 1U || loops_left == 0)
                return keep;
            const PlainLoop loop(it);
            const std::size_t count = loop.loaded_words == 0 ? 0 : words / loop.loaded_words;
            if (count <= least_rounds) return keep;
            --loops_left;
            b.loop([&] { take_rounds(b, loop, count); }, {.unroll = 1});
            it.hints.unroll = 1;
            unit.notes.push_back(fmt::format("load_ahead: a loop loads for {} rounds at a time", count));
            return keep;
        });
}

} // namespace lazycl::compiler
