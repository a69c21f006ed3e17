// Sees to it that all work-items of a group take the same path to each barrier. Where that can be shown,
// nothing changes. Otherwise the kernel gets one barrier, and each work-item resumes after it where it had
// stopped:
//
//                                    loop
//     loop                             jump to label `stopped`, unless that is 0
//       if mine: break                 loop
//       if n > 5                ->       if mine: break
//         barrier                        if n > 5: stopped = 1, jump out; label 1
//                                      stopped = 0; label out
//                                      barrier
//                                      if uniform(stopped == 0): break
#include "compiler/analysis/uniformity.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

/// Whether a work-item that starts the region is sure to reach a barrier before it breaks, given whether it
/// is sure to at the region's end.
bool is_sure_to_wait(const Region& region, bool at_end);

bool is_sure_to_wait(const Instruction& it, bool after) {
    if (it.is(Opcode::if_))
        return is_sure_to_wait(it.regions[0], after) && is_sure_to_wait(it.regions[1], after);
    if (it.is(Opcode::loop)) return after || is_sure_to_wait(it.regions[0], false);
    return it.is(Opcode::barrier) || (after && !it.is(Opcode::break_));
}

bool is_sure_to_wait(const Region& region, bool at_end) {
    for (auto it = region.rbegin(); it != region.rend(); ++it) at_end = is_sure_to_wait(**it, at_end);
    return at_end;
}

/// Finds the branches where one side is sure to reach a barrier that the other can't reach in that round. All
/// work-items go the same way there, since a kernel in which they don't has a fault.
void find_agreed_branches(const Region& region, bool at_end, std::unordered_set<const Instruction*>& agreed) {
    for (auto at = region.rbegin(); at != region.rend(); at_end = is_sure_to_wait(**at++, at_end)) {
        const Instruction& it = **at;
        if (it.is(Opcode::loop))
            find_agreed_branches(it.regions[0], is_sure_to_wait(it.regions[0], false), agreed);
        if (!it.is(Opcode::if_)) continue;
        for (const unsigned side : {0, 1}) {
            if (is_sure_to_wait(it.regions[side], at_end && ends_in_break(it.regions[1 - side])))
                agreed.insert(&it);
            find_agreed_branches(it.regions[side], at_end, agreed);
        }
    }
}

void mark_agreed_branches(Routine& kernel) {
    std::unordered_set<const Instruction*> agreed;
    find_agreed_branches(kernel.body, false, agreed);
    rewrite(kernel, [&](Builder& b, Instruction& it) {
        if (agreed.contains(&it)) it.operands[0] = b.make(Opcode::uniform, boolean, it.operands);
        return keep;
    });
}

bool needs_gathering(const Routine& kernel, bool irregular, const Target& target) {
    const Uniformity uniformity(kernel);
    // A GPU's own barrier copes with a branch that all work-items turn out to take, but not with uneven
    // loops.
    const bool copes = !target.tuning.loops_over_items && !irregular;
    const bool careful = !target.tuning.loops_over_items && target.workarounds.gather_barriers;
    bool needed = false;
    walk(kernel.body, [&](const Instruction& it) {
        if (it.is(Opcode::barrier)) needed |= !copes && uniformity.is_divergent(&it);
        if (!it.regions.empty() && contains(it, Opcode::barrier))
            needed |= careful || (it.is(Opcode::loop) && uniformity.is_uneven(&it));
    });
    return needed;
}

void gather(Routine& kernel) {
    Register* stopped = kernel.new_register(i32, "stopped");
    Register* resume = kernel.new_register(i32, "resume");
    Register* out = kernel.new_register(i32, "out");
    std::uint64_t barriers = 0;
    rewrite(kernel, [&](Builder& b, const Instruction& it) -> Replacement {
        // These held for work-items that moved in step.
        if (it.is(Opcode::uniform)) return it.operands[0];
        if (!it.is(Opcode::barrier)) return keep;
        b.set(stopped, b.constant(i32, ++barriers));
        b.jump(out, 1);
        b.label(resume, barriers);
        return removed;
    });
    const Region work = std::exchange(kernel.body, {});
    Builder b(kernel, kernel.body);
    b.loop([&] {
        b.jump(resume, b.get(stopped));
        for (Instruction* it : work) b.append(it);
        b.set(stopped, b.constant(i32, 0));
        b.label(out, 1);
        b.act(Opcode::barrier);
        b.if_(b.make(Opcode::uniform, boolean, {b.equals(b.get(stopped), 0)}),
              [&] { b.act(Opcode::break_); });
    });
}

} // namespace

void gather_barriers(Unit& unit, const Target& target) {
    Routine& kernel = unit.root();
    if (!contains(kernel.body, Opcode::barrier)) return;
    if (!unit.irregular) mark_agreed_branches(kernel);
    if (!needs_gathering(kernel, unit.irregular, target)) return;
    gather(kernel);
    remove_jumps(unit);
}

} // namespace lazycl::compiler
