// NVIDIA's compiler splits a loop where a test of its counter changes its answer. For `if (j <= a)` that is
// at `a + 1`, which overflows if `a` is the largest of its type. For `if (j == id)` each work-item has its
// own place, and a barrier in the loop then hangs. So it isn't shown the counter in such tests. It leaves a
// test of the counter plus a variable alone, and one that ends a loop.
//
//     loop                             loop
//       v1 = get j               ->      v1 = get j
//       v2 = signed_less v0 v1           v2 = signed_less v0 (v1 ^ zero)
#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/loop_steps.hpp"
#include "compiler/analysis/uniformity.hpp"
#include "compiler/ir/range.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// Each test, with a bit for each operand that is a counter.
using SplitPoints = std::unordered_map<const Instruction*, unsigned>;

bool may_split_past_the_largest(const Instruction& test) {
    const Value bound = test.operands[0];
    return test.is_order() && !bound->is(Opcode::constant) && test.operands[1]->is(Opcode::get) &&
           upper_bound(bound) >= all_ones(bits_of(bound->type) - (test.is(Opcode::signed_less) ? 1 : 0));
}

void find_split_points(const Routine& routine, const Instruction& loop, const Uniformity& uniformity,
                       SplitPoints& found) {
    const LoopSteps steps(routine, loop);
    const bool has_barrier = contains(loop, Opcode::barrier);
    std::unordered_set<const Instruction*> exits;
    walk(loop.regions[0], [&](const Instruction& it) {
        if (it.is(Opcode::if_) && std::ranges::any_of(it.regions, ends_in_break))
            exits.insert(ExitTest(it).value);
    });
    walk(loop.regions[0], [&](const Instruction& it) {
        const bool compares = it.is_order() || (it.is(Opcode::equal) && is_integer(it.operands[0]->type));
        if (!compares || exits.contains(&it)) return;
        for (const unsigned side : {0, 1}) {
            const Value counter = it.operands[side];
            if (steps.steps_of(counter).empty()) continue;
            if ((has_barrier && uniformity.varies(&it) && affine(counter).terms.size() == 1) ||
                (side == 1 && may_split_past_the_largest(it)))
                found[&it] |= 1U << side;
        }
    });
}

} // namespace

void hide_split_points(Unit& unit) {
    for (Routine& routine : unit.routines) {
        const Uniformity uniformity(routine);
        SplitPoints found;
        walk(routine.body, [&](const Instruction& it) {
            if (it.is(Opcode::loop)) find_split_points(routine, it, uniformity, found);
        });
        rewrite(routine, [&](Builder& b, Instruction& it) {
            for (const unsigned side : {0, 1})
                if (found.contains(&it) && (found.at(&it) >> side & 1) != 0)
                    it.operands[side] = b.hidden(it.operands[side]);
            return keep;
        });
    }
}

} // namespace lazycl::compiler
