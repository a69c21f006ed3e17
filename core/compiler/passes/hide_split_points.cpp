// NVIDIA's compiler splits a loop where a test of its counter changes its answer. For `if (j <= a)` that is
// at `a + 1`, which overflows if `a` is the largest of its type. So it isn't shown the counter in such a
// test. It leaves a test of the counter plus something alone, and one that ends a loop.
//
//     loop                             loop
//       v1 = get j               ->      v1 = get j
//       v2 = signed_less v0 v1           v2 = signed_less v0 (v1 ^ zero)
#include "compiler/analysis/loop_steps.hpp"
#include "compiler/ir/range.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

void find_split_points(const Routine& routine, const Instruction& loop,
                       std::unordered_set<const Instruction*>& found) {
    const LoopSteps steps(routine, loop);
    std::unordered_set<const Instruction*> exits;
    walk(loop.regions[0], [&](const Instruction& it) {
        if (it.is(Opcode::if_) && std::ranges::any_of(it.regions, ends_in_break))
            exits.insert(ExitTest(it).value);
    });
    walk(loop.regions[0], [&](const Instruction& it) {
        if (!it.is_order() || exits.contains(&it)) return;
        const Value bound = it.operands[0];
        const bool may_be_largest =
            !bound->is(Opcode::constant) &&
            upper_bound(bound) >= all_ones(bits_of(bound->type) - (it.is(Opcode::signed_less) ? 1 : 0));
        if (may_be_largest && it.operands[1]->is(Opcode::get) && !steps.steps_of(it.operands[1]).empty())
            found.insert(&it);
    });
}

} // namespace

void hide_split_points(Unit& unit) {
    for (Routine& routine : unit.routines) {
        std::unordered_set<const Instruction*> found;
        walk(routine.body, [&](const Instruction& it) {
            if (it.is(Opcode::loop)) find_split_points(routine, it, found);
        });
        rewrite(routine, [&](Builder& b, Instruction& it) {
            if (found.contains(&it)) it.operands[1] = b.hidden(it.operands[1]);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
