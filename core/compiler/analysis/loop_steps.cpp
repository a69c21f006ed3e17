#include "compiler/analysis/loop_steps.hpp"

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/range.hpp"

#include <bit>
#include <numeric>

namespace lazycl::compiler {
namespace {

std::uint64_t most_of(Value value) {
    const Value whole = value->is(Opcode::truncate) ? value->operands[0] : value;
    return whole->is(Opcode::query) && whole->builtin == Builtin::get_local_id ? 1 << 20 : upper_bound(value);
}

bool changes_width(Value value) {
    return value->is(Opcode::sign_extend) || value->is(Opcode::zero_extend) || value->is(Opcode::truncate);
}

bool divides_by_a_constant(Value value) {
    return (value->is(Opcode::shift_right) || value->is(Opcode::signed_shift_right) ||
            value->is(Opcode::signed_divide) || value->is(Opcode::unsigned_divide)) &&
           value->operands[1]->is(Opcode::constant);
}

/// The compiler makes a signed test of `j >= 0x80000000`, by which a counter moves the other way.
bool is_near_the_sign_bit(Value value) {
    return static_cast<std::uint32_t>(affine(value).constant + (1U << 30)) >> 31 != 0;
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
        const bool from_itself = next.terms.size() == 1 && next.terms[0].first->held == it.held;
        if (from_itself && next.terms[0].second == 1) {
            counter.steps.push_back(as_signed(next.constant, bits_of(it.operands[0]->type)));
        } else {
            counter.jumps = true;
            counter.may_step |= !from_itself && !next.terms.empty() && !divides_by_a_constant(it.operands[0]);
        }
    });
    find_what_varies();
}

void LoopSteps::find_what_varies() {
    std::unordered_set<const void*> written;
    bool calls = false;
    walk(loop_.regions[0], [&](const Instruction& it) {
        if (it.is(Opcode::set)) written.insert(it.held);
        if (it.is(Opcode::store))
            for (const Choice& choice : it.objects) written.insert(choice.object);
        calls |= it.is(Opcode::call) && !it.callee->is_pure();
    });
    const auto is_written = [&](const Choice& choice) {
        return written.contains(choice.object) || (calls && !choice.object->read_only);
    };
    walk(loop_.regions[0], [&](const Instruction& it) {
        if (it.is(Opcode::get) ? written.contains(it.held)
            : it.is(Opcode::load)
                ? std::ranges::any_of(it.objects, is_written)
                : std::ranges::any_of(it.operands, [&](Value each) { return varying_.contains(each); }))
            varying_.insert(&it);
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
        if (changes_width(term)) own = steps_of(term->operands[0]);
        for (const std::int64_t step : own)
            steps.push_back(as_signed(step * factor & all_ones(bits_of(value->type)), bits_of(value->type)));
    }
    return steps;
}

bool LoopSteps::may_step_unseen(Value value) const {
    return std::ranges::any_of(affine(value).terms, [&](const auto& multiple) {
        const Value term = multiple.first;
        if (!varying_.contains(term)) return false;
        if (term->is(Opcode::get)) return counters_.at(term->held).may_step;
        return !changes_width(term) || may_step_unseen(term->operands[0]);
    });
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

bool LoopSteps::may_start_over(Value value, std::uint64_t largest) const {
    const Affine sum = affine(value);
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

const Instruction* LoopSteps::first_exit_by(const Instruction& test) const {
    const Region& body = loop_.regions[0];
    const auto first = std::ranges::find_if(
        body, [](const Instruction* it) { return it->nature() == Nature::acts || it->access.is_volatile; });
    return first != body.end() && is_bare_exit(**first) && ExitTest(**first).value == &test ? *first
                                                                                            : nullptr;
}

/// For counters that approach each other by short steps.
bool LoopSteps::may_leap_and_wrap(const Instruction& test, Value low, Value high) const {
    const auto rises = steps_of(low), falls = steps_of(high);
    const std::uint64_t leap =
        std::reduce(rises.begin(), rises.end()) - std::reduce(falls.begin(), falls.end());
    // By a power of two it would leap over the bound again and again, and the loop would never end.
    if (leap == 0 || (rises.size() + falls.size() == 1 && std::has_single_bit(leap))) return false;
    // A driver may compare wider numbers in 32 bits.
    if (falls.empty()) return upper_bound(high) > INT32_MAX - leap;
    if (!rises.empty() || upper_bound(low) > INT32_MAX) return true;
    return !(test.is(Opcode::signed_less) && low->type == i32) &&
           !(low->is(Opcode::constant) && low->bits >= leap);
}

std::vector<std::int64_t> LoopSteps::closing_steps(Value low, Value high) const {
    std::vector<std::int64_t> steps = steps_of(low);
    for (const std::uint64_t step : steps_of(high)) steps.push_back(as_signed(-step, 64));
    return steps;
}

bool LoopSteps::come_closer(const Instruction& test, Value low, Value high) const {
    // Many times this is still far from overflowing.
    constexpr std::int64_t long_step = 1 << 12;
    const auto steps = closing_steps(low, high);
    if (!steps.empty() && test.is(Opcode::unsigned_less) &&
        (is_near_the_sign_bit(low) || is_near_the_sign_bit(high)))
        return false;
    return std::ranges::all_of(steps, [](std::int64_t step) { return step >= 0 && step <= long_step; }) &&
           !may_leap_and_wrap(test, low, high);
}

LoopSteps::Overflow LoopSteps::overflow_of_distance(const Instruction& test, Value low, Value high,
                                                    bool may_meet) const {
    const auto steps = closing_steps(low, high);
    if (steps.empty() || test.is(Opcode::unsigned_less)) return Overflow::never;
    const std::uint64_t largest = all_ones(bits_of(low->type) - 1);
    if (!may_start_over(low, largest))
        return may_start_over(high, largest / 2) ? Overflow::beyond_the_bound : Overflow::never;
    // The compiler counts the rounds itself, and rightly, if single steps are sure to end the loop.
    const bool is_counted = std::ranges::max(steps) <= 1 &&
                            (!may_meet || low->is(Opcode::constant) || high->is(Opcode::constant));
    return is_counted ? Overflow::beyond_the_bound : Overflow::on_either_side;
}

} // namespace lazycl::compiler
