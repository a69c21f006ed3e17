#include "compiler/analysis/fixed_loops.hpp"

#include "compiler/ir/rewrite.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

void forget_what_is_set(const Instruction& it, KnownRegisters& known) {
    if (it.is(Opcode::set)) known.erase(it.held);
    for (const Region& region : it.regions)
        for (const Instruction* inner : region) forget_what_is_set(*inner, known);
}

KnownRegisters at_start_of(const Routine& routine) {
    KnownRegisters known;
    for (const Register& held : routine.registers) known[&held] = 0;
    return known;
}

class Run {
protected:
    [[nodiscard]] std::optional<std::uint64_t> bits(const Instruction* value) const {
        if (value->is(Opcode::constant)) return value->bits;
        const auto found = values_.find(value);
        return found != values_.end() ? std::optional{found->second} : std::nullopt;
    }

    [[nodiscard]] std::optional<std::uint64_t> compute(const Instruction& it) const {
        if (it.is(Opcode::get) && known_.contains(it.held)) return known_.at(it.held);
        if (!it.is_pure() || it.operands.empty() || it.lanes > 1 || it.is(Opcode::math)) return std::nullopt;
        std::array<std::uint64_t, 3> given{};
        for (std::size_t i = 0; i < it.operands.size(); ++i) {
            const auto operand = bits(it.operands[i]);
            if (!operand) return std::nullopt;
            given[i] = *operand;
        }
        return it.is(Opcode::select) ? given[given[0] != 0 ? 1 : 2] : fold(it, given);
    }

    KnownRegisters known_;
    std::unordered_map<const Instruction*, std::uint64_t> values_;
    bool has_passed_an_exit_ = false;
};

class LoopRun : Run {
public:
    LoopRun(const Instruction& loop, const KnownRegisters& at_start) : body_(loop.regions[0]) {
        walk(body_, [&](const Instruction& it) {
            if (const auto found = at_start.find(it.held); found != at_start.end()) known_.insert(*found);
        });
    }

    std::optional<FixedLoop> follow(std::size_t most_rounds) && {
        std::size_t rounds = 0;
        for (; rounds <= most_rounds && run(body_); ++rounds) {
            if (!std::exchange(has_passed_an_exit_, false)) return std::nullopt;
            values_.clear();
        }
        return FixedLoop{rounds, std::move(known_)};
    }

private:
    /// False if the loop is left.
    bool run(const Region& region) {
        for (const Instruction* it : region) {
            if (it->is(Opcode::break_)) return false;
            const auto first = it->operands.empty() ? std::nullopt : bits(it->operands[0]);
            if (it->is(Opcode::if_) && first) {
                has_passed_an_exit_ |= may_break(*it);
                if (!run(it->regions[*first != 0 ? 0 : 1])) return false;
            } else if (it->is(Opcode::set) && first && known_.contains(it->held)) {
                known_[it->held] = *first;
            } else if (const auto result = compute(*it)) {
                values_[it] = *result & all_ones(bits_of(it->type));
            } else {
                forget_what_is_set(*it, known_);
            }
        }
        return true;
    }

    const Region& body_;
};

/// It takes both sides of a branch that constants don't decide.
class RoutineRun : Run {
public:
    explicit RoutineRun(const Routine& routine) {
        known_ = at_start_of(routine);
        run(routine.body);
    }

    std::unordered_set<const Instruction*> tests, with_other_numbers;

private:
    [[nodiscard]] bool is_small(const Instruction& value, bool is_signed) const {
        constexpr std::int64_t large = 1 << 20;
        const auto known = bits(&value);
        const std::int64_t number = known ? as_signed(*known, is_signed ? bits_of(value.type) : 64) : large;
        return number < large && number > (is_signed ? -large : -1);
    }

    /// False if the loop around it is surely left.
    bool run(const Region& region) {
        steps_ += region.size();
        for (const Instruction* it : region) {
            if (it->is(Opcode::break_)) return false;
            values_.erase(it);
            if (it->is_order())
                for (const Instruction* operand : it->operands)
                    (is_small(*operand, it->is(Opcode::signed_less)) ? tests : with_other_numbers).insert(it);
            const auto first = it->operands.empty() ? std::nullopt : bits(it->operands[0]);
            if (it->is(Opcode::if_) && first) {
                has_passed_an_exit_ |= may_break(*it);
                if (!run(it->regions[*first != 0 ? 0 : 1])) return false;
            } else if (it->is(Opcode::set) && first) {
                known_[it->held] = *first;
            } else if (const auto result = compute(*it)) {
                values_[it] = *result & all_ones(bits_of(it->type));
            } else {
                run_undecided(*it);
            }
        }
        return true;
    }

    void run_undecided(const Instruction& it) {
        const bool has_passed = has_passed_an_exit_;
        if (!it.is(Opcode::loop) || !ends_soon(it.regions[0])) {
            for (const Region& inner : it.regions) {
                forget_what_is_set(it, known_);
                run(inner);
            }
        }
        forget_what_is_set(it, known_);
        has_passed_an_exit_ = has_passed;
    }

    bool ends_soon(const Region& body) {
        constexpr std::size_t most_rounds = 64, most_steps = 1 << 18;
        for (std::size_t round = 0; round <= most_rounds && steps_ < most_steps; ++round) {
            has_passed_an_exit_ = false;
            if (!run(body)) return true;
            if (!has_passed_an_exit_) break;
        }
        return false;
    }

    std::size_t steps_ = 0;
};

struct FixedLoopFinder {
    void search(const Region& region, KnownRegisters known) {
        for (const Instruction* it : region) {
            if (it->is(Opcode::loop)) {
                if (const std::size_t most = most_rounds(*it); most != 0)
                    if (auto fixed = LoopRun(*it, known).follow(most)) found[it] = std::move(*fixed);
                forget_what_is_set(*it, known);
            }
            for (const Region& inner : it->regions)
                if (contains(inner, Opcode::loop)) search(inner, known);
            forget_what_is_set(*it, known);
            if (it->is(Opcode::set) && it->operands[0]->is(Opcode::constant))
                known[it->held] = it->operands[0]->bits;
        }
    }

    const std::function<std::size_t(const Instruction&)>& most_rounds;
    std::unordered_map<const Instruction*, FixedLoop> found;
};

} // namespace

std::unordered_map<const Instruction*, FixedLoop>
fixed_loops(const Routine& routine, const std::function<std::size_t(const Instruction& loop)>& most_rounds) {
    FixedLoopFinder finder{most_rounds, {}};
    finder.search(routine.body, at_start_of(routine));
    return std::move(finder.found);
}

std::unordered_set<const Instruction*> tests_of_small_constants(const Routine& routine) {
    RoutineRun run(routine);
    for (const Instruction* test : run.with_other_numbers) run.tests.erase(test);
    return std::move(run.tests);
}

} // namespace lazycl::compiler
