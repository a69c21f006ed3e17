#include "compiler/analysis/loop_steps.hpp"

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/range.hpp"

namespace lazycl::compiler {
namespace {

std::uint64_t most_of(Value value) {
    const Value whole = value->is(Opcode::truncate) ? value->operands[0] : value;
    return whole->is(Opcode::query) && whole->builtin == Builtin::get_local_id ? 1 << 20 : upper_bound(value);
}

const Region& region_around(const Routine& routine, const Instruction& loop) {
    const Region* found = &routine.body;
    walk(routine.body, [&](const Instruction& it) {
        for (const Region& inner : it.regions)
            if (std::ranges::count(inner, &loop) != 0) found = &inner;
    });
    return *found;
}

} // namespace

LoopSteps::LoopSteps(const Routine& routine, const Instruction& loop)
    : LoopValues(loop.regions[0]), routine_(routine), loop_(loop) {
    walk(loop.regions[0], [&](const Instruction& it) {
        if (!it.is(Opcode::set) || !is_integer(it.operands[0]->type)) return;
        Changes& counter = counters_[it.held];
        const Affine next = affine(it.operands[0]);
        if (next.terms.size() == 1 && next.terms[0].first->held == it.held && next.terms[0].second == 1)
            counter.steps.push_back(as_signed(next.constant, bits_of(it.operands[0]->type)));
        else
            counter.jumps = true;
    });
}

int LoopSteps::heading(Value value) const {
    const auto found = value->is(Opcode::get) ? counters_.find(value->held) : counters_.end();
    if (found == counters_.end() || found->second.jumps) return 0;
    const auto& steps = found->second.steps;
    return static_cast<int>(std::ranges::any_of(steps, [](std::int64_t step) { return step >= 0; })) -
           static_cast<int>(std::ranges::any_of(steps, [](std::int64_t step) { return step < 0; }));
}

std::vector<std::int64_t> LoopSteps::steps_of(Value value) const {
    std::vector<std::int64_t> steps;
    for (const auto& [term, factor] : affine(value).terms) {
        std::vector<std::int64_t> own;
        if (term->is(Opcode::get) && counters_.contains(term->held)) own = counters_.at(term->held).steps;
        if (term->is(Opcode::sign_extend) || term->is(Opcode::zero_extend) || term->is(Opcode::truncate))
            own = steps_of(term->operands[0]);
        for (const std::int64_t step : own)
            steps.push_back(as_signed(step * factor & all_ones(bits_of(value->type)), bits_of(value->type)));
    }
    return steps;
}

std::uint64_t LoopSteps::most_at_start(const Register* held) const {
    std::uint64_t most = 0;
    const auto note = [&](const Instruction& it) {
        if (it.is(Opcode::set) && it.held == held && !is_inside(&it))
            most = std::max(most, most_of(it.operands[0]));
    };
    // Often it is plain which `set` is the last before the loop.
    const Region& around = region_around(routine_, loop_);
    for (auto at = std::ranges::find(around, &loop_); at != around.begin();) {
        walk(Region{*--at}, note);
        if ((*at)->is(Opcode::set) && (*at)->held == held) return most;
    }
    walk(routine_.body, note);
    return most;
}

bool LoopSteps::may_start_negative(Value value) const {
    const Affine sum = affine(value);
    const std::uint64_t largest = all_ones(bits_of(value->type) - 1);
    __uint128_t most = sum.constant;
    for (const auto& [term, factor] : sum.terms) {
        const auto found = term->is(Opcode::get) ? counters_.find(term->held) : counters_.end();
        const bool jumps = found != counters_.end() && found->second.jumps;
        most += __uint128_t{factor} *
                (term->is(Opcode::get) && !jumps ? most_at_start(term->held) : most_of(term));
        if (most > largest) break;
    }
    return most > largest;
}

bool LoopSteps::comes_before_any_step(const Instruction& test) const {
    const Region& body = loop_.regions[0];
    const auto first = std::ranges::find_if(
        body, [&](const Instruction* it) { return it == &test || contains(*it, Opcode::set); });
    return first != body.end() && *first == &test;
}

bool LoopSteps::keep_their_distance(const Instruction& test, Value low, Value high) const {
    // With a shorter step, a counter that wraps past its bound needs a million rounds to come back.
    constexpr std::int64_t long_step = 1 << 12;
    // Each is by how much the two come closer.
    std::vector<std::int64_t> steps = steps_of(low);
    for (const std::uint64_t step : steps_of(high)) steps.push_back(as_signed(-step, 64));
    if (std::ranges::any_of(steps, [](std::int64_t step) { return step < 0 || step > long_step; }))
        return false;
    return std::ranges::all_of(steps, [](std::int64_t step) { return step <= 1; }) ||
           test.is(Opcode::unsigned_less) || (!may_start_negative(low) && comes_before_any_step(test));
}

} // namespace lazycl::compiler
