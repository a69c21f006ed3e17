#include "compiler/analysis/counted_loops.hpp"

#include "compiler/ir/rewrite.hpp"

#include <set>

namespace lazycl::compiler {
namespace {

/// Each costs a pass over the kernel.
constexpr std::size_t most_outer_loops = 8;

bool sets_register(const Region& region, const Register* held) {
    bool found = false;
    walk(region, [&](const Instruction& it) { found |= it.is(Opcode::set) && it.held == held; });
    return found;
}

Counters find_counters(const Routine& kernel, const OuterLoop& outer, const Sources& plain) {
    const Region& body = outer.loop->regions[0];
    std::set<const Register*> changed, irregular;
    walk(body, [&](const Instruction& it) {
        if (it.held && changed.contains(it.held)) irregular.insert(it.held);
        if (it.is(Opcode::set)) changed.insert(it.held);
    });
    Counters counters;
    for (const Instruction* it : body) {
        if (!it->is(Opcode::set) || !is_integer(it->held->type) || irregular.contains(it->held)) continue;
        Affine step = affine(it->operands[0]);
        const auto is_own = [&](const auto& term) {
            bool inside = false;
            walk(body, [&](const Instruction& each) { inside |= &each == term.first; });
            return term.first->is(Opcode::get) && term.first->held == it->held && term.second == 1 && inside;
        };
        if (std::erase_if(step.terms, is_own) != 1 || (plain.of(step) & unknown) != 0) continue;
        const auto start = value_before(kernel, outer, it->held);
        if (start && (!*start || (plain.of(*start) & unknown) == 0))
            counters[it->held->id] = {it, *start, std::move(step)};
    }
    return counters;
}

/// It changes by the same amount in each round, unless something in it wraps.
bool is_linear(Value value, const Sources& sources) {
    const auto moves = [&](Value part) { return (sources.of(part) & round_number) != 0; };
    if (!moves(value) || value->is(Opcode::get)) return true;
    const bool suits = value->is(Opcode::add) || value->is(Opcode::subtract) || value->is(Opcode::truncate) ||
                       value->is(Opcode::sign_extend) || value->is(Opcode::zero_extend) ||
                       (value->is(Opcode::multiply) && !std::ranges::all_of(value->operands, moves));
    return suits &&
           std::ranges::all_of(value->operands, [&](Value part) { return is_linear(part, sources); });
}

/// As with `for (p = row; p < row + n; ++p)`: the sides depend on the work-item, and their distance doesn't.
bool has_one_distance(const Instruction& comparison, const Sources& sources) {
    std::map<Value, std::uint64_t> distance;
    bool steps_alike = true;
    for (const unsigned side : {0, 1}) {
        for (const auto& [term, factor] : affine(comparison.operands[side]).terms) {
            const std::uint64_t signed_factor = side == 0 ? -factor : factor;
            const Counter* counter = sources.counter_of(*term);
            steps_alike &= counter ? sources.of(counter->step) == 0 : (sources.of(term) & round_number) == 0;
            if (!counter) distance[term] += signed_factor;
            if (!counter || !counter->start) continue;
            for (const auto& part : affine(counter->start).terms)
                distance[part.first] += signed_factor * part.second;
        }
    }
    const std::uint64_t mask = all_ones(bits_of(comparison.operands[0]->type));
    return steps_alike && std::ranges::all_of(distance, [&](const auto& term) {
               return (term.second & mask) == 0 || sources.of(term.first) == 0;
           });
}

std::string_view find_test(OuterLoop& outer) {
    const Region& body = outer.loop->regions[0];
    const Sources& sources = *outer.sources;
    const auto test = std::ranges::find_if(
        body, [&](Value it) { return !it->is_pure() && !it->is(Opcode::get) && !sources.counter_of(*it); });
    if (test == body.end() || !is_bare_exit(**test)) return "it doesn't start with a test of a counter";
    if (std::any_of(test + 1, body.end(), [](Value it) { return may_break(*it); }))
        return "it can be left in two places";
    outer.test = *test;
    const auto [value, goes_on] = ExitTest(**test);
    if (!sources.only(value, any_id | round_number)) return "its rounds depend on data";
    const bool is_order = value->is_order();
    const auto moves = [&](Value side) { return (sources.of(side) & round_number) != 0; };
    if (!(is_order || (value->is(Opcode::equal) && !goes_on)) || !is_integer(value->operands[0]->type) ||
        std::ranges::count_if(value->operands, moves) != 1 || !is_linear(value->operands[0], sources) ||
        !is_linear(value->operands[1], sources))
        return "its counter doesn't move evenly towards a bound";
    if ((sources.of(value) & any_id) != 0 && (is_order != goes_on || !has_one_distance(*value, sources)))
        return "its rounds differ between work-items";
    return {};
}

void collect_loops(const Region& region, std::vector<OuterLoop::Guard>& guards,
                   std::vector<OuterLoop>& found) {
    for (Instruction* it : region) {
        if (it->is(Opcode::loop) && found.size() < most_outer_loops) found.push_back({it, guards});
        for (unsigned side = 0; side < 2 && it->is(Opcode::if_); ++side) {
            guards.push_back({it, side});
            collect_loops(it->regions[side], guards, found);
            guards.pop_back();
        }
    }
}

class RoundCounter {
public:
    RoundCounter(const OuterLoop& outer, const Probe& probe) : sources_(*outer.sources), probe_(probe) {}

    std::uint32_t count(const ExitTest& test) const {
        const Instruction& comparison = *test.value;
        const bool with_sign = !comparison.is(Opcode::unsigned_less);
        const auto distance = [&](std::uint64_t round) {
            return number(comparison.operands[1], round, with_sign) -
                   number(comparison.operands[0], round, with_sign);
        };
        const auto goes_on = [&](std::uint64_t round) {
            return (probe_.at(test.value, sources_, {}, round) != 0) == test.goes_on;
        };
        const __int128_t first = distance(0);
        const __int128_t step = first - distance(1);
        if (step == 0 || first / step < 0 || first / step >= (1 << 30) - 1 || !goes_on(0)) return 0;
        // Another work-item's counter may be next to the end of its type, and must not step over its bound.
        if ((sources_.of(test.value) & any_id) != 0 && first % step != 0) return 0;
        auto rounds = static_cast<std::uint32_t>(first / step);
        if (goes_on(rounds)) ++rounds;
        const bool certain = goes_on(rounds - 1) && !goes_on(rounds) &&
                             stays_straight(comparison.operands[0], rounds, with_sign) &&
                             stays_straight(comparison.operands[1], rounds, with_sign);
        return certain ? rounds : 0;
    }

private:
    [[nodiscard]] __int128_t number(Value value, std::uint64_t round, bool with_sign) const {
        const std::uint64_t bits = probe_.at(value, sources_, {}, round);
        return with_sign ? __int128_t{as_signed(bits, bits_of(value->type))} : __int128_t{bits};
    }

    /// A linear value doesn't wrap in so many rounds, nor does any that it extends.
    [[nodiscard]] bool stays_straight(Value value, std::uint32_t rounds, bool with_sign) const {
        const __int128_t first = number(value, 0, with_sign);
        return number(value, rounds, with_sign) == first + (number(value, 1, with_sign) - first) * rounds &&
               parts_stay_straight(value, rounds);
    }

    [[nodiscard]] bool parts_stay_straight(Value value, std::uint32_t rounds) const {
        if ((sources_.of(value) & round_number) == 0) return true;
        if (value->is(Opcode::sign_extend) || value->is(Opcode::zero_extend))
            return stays_straight(value->operands[0], rounds, value->is(Opcode::sign_extend));
        return std::ranges::all_of(value->operands,
                                   [&](Value part) { return parts_stay_straight(part, rounds); });
    }

    const Sources& sources_;
    const Probe& probe_;
};

} // namespace

std::optional<Value> value_before(const Routine& kernel, const OuterLoop& outer, const Register* held) {
    const Instruction* place = outer.loop;
    for (std::size_t depth = outer.guards.size() + 1; depth-- > 0;) {
        const OuterLoop::Guard* guard = depth > 0 ? &outer.guards[depth - 1] : nullptr;
        const Region& region = guard ? guard->branch->regions[guard->side] : kernel.body;
        for (auto at = std::ranges::find(region, place); at != region.begin();) {
            const Instruction& it = **--at;
            if (it.is(Opcode::set) && it.held == held) return it.operands[0];
            if (std::ranges::any_of(it.regions,
                                    [&](const Region& inner) { return sets_register(inner, held); }))
                return std::nullopt;
        }
        if (guard) place = guard->branch;
    }
    return Value{nullptr};
}

std::vector<OuterLoop> outer_loops(const Routine& kernel) {
    std::vector<OuterLoop> found;
    std::vector<OuterLoop::Guard> guards;
    collect_loops(kernel.body, guards, found);
    const Sources plain(kernel);
    for (OuterLoop& outer : found) {
        outer.sources.emplace(kernel, outer.loop, find_counters(kernel, outer, plain));
        outer.obstacle = find_test(outer);
    }
    return found;
}

std::uint32_t count_rounds(const OuterLoop& outer, const Probe& probe) {
    return outer.obstacle.empty() ? RoundCounter(outer, probe).count(ExitTest(*outer.test)) : 0;
}

} // namespace lazycl::compiler
