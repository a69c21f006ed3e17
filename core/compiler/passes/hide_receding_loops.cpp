// NVIDIA's compiler runs a loop just once if it goes on while a counter is `<=` or `>=` a bound that the
// counter moves away from, as in `for (uint i = n - 1; i <= n; --i)`. Its assembler unrolls a loop with a
// constant step by the signed distance to the bound, whichever way the test goes and even if that overflows,
// and ends it where the counter leaps over the bound and wraps. So it isn't shown the operands of any
// comparison on which a loop's end may depend, unless that is plainly of another kind.
//
//     v2 = unsigned_less v0 v1    ->    v2 = unsigned_less (v0 ^ zero) (v1 ^ zero)
//
// Most loops could overflow only if they were entered with the counter beyond its bound. The compiler does
// enter one whose body comes to nothing, so those get their first test before the loop as well.
#include "compiler/analysis/fixed_loops.hpp"
#include "compiler/analysis/loop_exits.hpp"
#include "compiler/analysis/loop_steps.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

class MisreadFinder {
public:
    explicit MisreadFinder(const Routine& routine) : routine_(routine), exits_(routine) {
        // The driver may inline a function into a loop.
        search(routine.body, routine.role == Routine::Role::function);
    }

    std::unordered_set<const Instruction*> found;
    /// By their loops.
    std::unordered_map<const Instruction*, const Instruction*> exits_to_copy;

private:
    void search(const Region& region, bool repeats) {
        for (const Instruction* it : region) {
            if (repeats && it->is_order() && exits_.depend_on(*it) && may_be_misread(*it)) found.insert(it);
            const bool is_loop = it->is(Opcode::loop) && !it->hints.over_items;
            if (is_loop) around_.emplace_back(routine_, *it);
            for (const Region& inner : it->regions) search(inner, repeats || is_loop);
            if (is_loop) around_.pop_back();
        }
    }

    /// The driver has to see those to unroll a nest of short loops, and so keep its arrays in registers.
    bool is_of_small_constants(const Instruction& test) {
        if (!small_tests_) small_tests_ = tests_of_small_constants(routine_);
        return small_tests_->contains(&test);
    }

    bool may_count_unseen(const Instruction& test, const LoopSteps& steps) {
        if (!steps.may_step_unseen(test.operands[0]) && !steps.may_step_unseen(test.operands[1]))
            return false;
        return !is_of_small_constants(test) || !steps.first_exit_by(test);
    }

    bool may_be_misread(const Instruction& test) {
        const bool has_constant =
            test.operands[0]->is(Opcode::constant) || test.operands[1]->is(Opcode::constant);
        const auto goes_on = exits_.result_to_go_on(test);
        if (!has_constant && !exits_.is_only_a_loops_own_test(test)) return true;
        const auto steps = std::ranges::find_if(around_.rbegin(), around_.rend(), [&](const LoopSteps& each) {
            return !has_constant || std::ranges::any_of(test.operands, [&](Value operand) {
                return !each.steps_of(operand).empty() || each.may_step_unseen(operand);
            });
        });
        if (steps == around_.rend()) return !has_constant;
        if (!goes_on) return true;
        // It goes on while `low` is under `high`, or not over it.
        const Value low = test.operands[*goes_on ? 0 : 1], high = test.operands[*goes_on ? 1 : 0];
        const auto approaches = [&](Value counter, int way, Value bound) {
            return steps->heading(counter) == way && !steps->is_inside(bound);
        };
        if (!*goes_on && !has_constant && !approaches(low, 1, high) && !approaches(high, -1, low))
            return true;
        const auto count = steps->loop().hints.unroll;
        if (count == 1U) return false;
        if (may_count_unseen(test, *steps) || !steps->come_closer(test, low, high)) return true;
        // The assembler leaves a loop alone that the compiler has unrolled by a count.
        if (count > 1U) return false;
        const auto overflow = steps->overflow_of_distance(test, low, high, !*goes_on);
        if (overflow == LoopSteps::Overflow::never || is_of_small_constants(test)) return false;
        const Instruction* exit = steps->first_exit_by(test);
        if (overflow == LoopSteps::Overflow::on_either_side || !exit) return true;
        exits_to_copy[&steps->loop()] = exit;
        return false;
    }

    const Routine& routine_;
    const LoopExits exits_;
    std::vector<LoopSteps> around_;
    std::optional<std::unordered_set<const Instruction*>> small_tests_;
};

} // namespace

void hide_receding_loops(Unit& unit) {
    for (Routine& routine : unit.routines) {
        const MisreadFinder finder(routine);
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if (finder.found.contains(&it))
                for (Value& operand : it.operands) operand = b.hidden(operand);
            const auto exit = finder.exits_to_copy.find(&it);
            if (exit == finder.exits_to_copy.end()) return keep;
            b.if_(LoopValues(it.regions[0]).gets_past(b, *exit->second), [&] { b.append(&it); });
            return removed;
        });
    }
}

} // namespace lazycl::compiler
