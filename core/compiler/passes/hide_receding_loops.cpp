// NVIDIA's compiler runs a loop just once if it goes on while a counter is `<=` or `>=` a bound that the
// counter moves away from, as in `for (uint i = n - 1; i <= n; --i)`. Its assembler unrolls a loop with a
// constant step by the signed distance to the bound, whichever way the test goes and even if that overflows.
// So it isn't shown the operands of any comparison on which a loop's end may depend, unless that is plainly
// of another kind.
//
//     v2 = unsigned_less v0 v1    ->    v2 = unsigned_less (v0 ^ zero) (v1 ^ zero)
#include "compiler/analysis/loop_steps.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_set>

namespace lazycl::compiler {
namespace {

bool compares_variables(const Instruction& it) {
    return it.is_order() && !it.operands[0]->is(Opcode::constant) && !it.operands[1]->is(Opcode::constant);
}

/// Finds what the ends of a routine's loops depend on: values, registers and objects.
class ExitTracer {
public:
    explicit ExitTracer(const Routine& routine) : routine_(routine) {
        for (std::size_t before = 1; before != traced_.size();) {
            before = traced_.size();
            trace(routine.body, nullptr);
        }
    }

    [[nodiscard]] bool reaches(const void* thing) const { return traced_.contains(thing); }
    /// A loop's own test, which has been looked at.
    [[nodiscard]] bool is_misread(const Instruction& test) const { return misread_.contains(&test); }

private:
    void trace_test(ExitTest exit, const Instruction& loop) {
        const Value test = exit.value;
        if (!test->is_order()) return void(traced_.insert(test));
        // It goes on while `low` is under `high`, or not over it.
        const Value low = test->operands[exit.goes_on ? 0 : 1], high = test->operands[exit.goes_on ? 1 : 0];
        const LoopSteps& counters = steps_.try_emplace(&loop, routine_, loop).first->second;
        const auto approaches = [&](Value counter, int way, Value bound) {
            return counters.heading(counter) == way && !counters.is_inside(bound);
        };
        const bool is_plain = exit.goes_on || !compares_variables(*test) || approaches(low, 1, high) ||
                              approaches(high, -1, low);
        if (is_plain && (loop.hints.unroll == 1U || counters.keep_their_distance(*test, low, high))) {
            traced_.insert(test->operands.begin(), test->operands.end());
        } else {
            traced_.insert(test);
            misread_.insert(test);
        }
    }

    /// Whether anything in the region matters.
    bool trace(const Region& region, const Instruction* loop) {
        bool any = false;
        for (auto at = region.rbegin(); at != region.rend(); ++at) {
            const Instruction& it = **at;
            bool matters = reaches(&it) || it.is(Opcode::break_) || it.is(Opcode::return_) ||
                           it.is(Opcode::call) || (it.is(Opcode::set) && reaches(it.held)) ||
                           (it.is(Opcode::store) && reaches(it.object()));
            for (const Region& inner : it.regions) matters |= trace(inner, it.is(Opcode::loop) ? &it : loop);
            if (!matters) continue;
            any = true;
            const auto only_breaks = [&](unsigned side) {
                return ends_in_break(it.regions[side]) && it.regions[1 - side].empty();
            };
            if (it.is(Opcode::if_) && loop && &region == loop->regions.data() &&
                (only_breaks(0) || only_breaks(1))) {
                trace_test(ExitTest(it), *loop);
                continue;
            }
            traced_.insert(it.operands.begin(), it.operands.end());
            if (it.is(Opcode::get)) traced_.insert(it.held);
            if (it.is(Opcode::load) && it.object()) traced_.insert(it.object());
        }
        return any;
    }

    const Routine& routine_;
    std::unordered_map<const Instruction*, LoopSteps> steps_;
    std::unordered_set<const void*> traced_, misread_;
};

} // namespace

void hide_receding_loops(Unit& unit) {
    for (Routine& routine : unit.routines) {
        const ExitTracer tracer(routine);
        // The driver may inline a function into a loop.
        std::unordered_set<const Instruction*> repeated;
        const auto note = [&](const Instruction& it) { repeated.insert(&it); };
        if (routine.role == Routine::Role::function) walk(routine.body, note);
        walk(routine.body, [&](const Instruction& it) {
            if (it.is(Opcode::loop) && !it.hints.over_items && !repeated.contains(&it))
                walk(it.regions[0], note);
        });
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if (repeated.contains(&it) &&
                (tracer.is_misread(it) || (compares_variables(it) && tracer.reaches(&it))))
                for (Value& operand : it.operands) operand = b.hidden(operand);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
