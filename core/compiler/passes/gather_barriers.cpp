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
//
// Sub-groups may take paths of their own to their barriers, and in an uneven launch some work-items take
// none. Then each also says in `local` memory what it waits for, and one at the group's barrier sits out the
// rounds until no sub-group has anything left to do.
#include "compiler/analysis/spins.hpp"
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
    return (it.is(Opcode::barrier) && it.bits == 0) || (after && !it.is(Opcode::break_));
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

bool needs_gathering(const Unit& unit, const Target& target) {
    // NVIDIA lets a warp come apart in a spin, and joins it only just before the next barrier. By then it may
    // have set up the end of a later branch for a part of the warp, which then counts twice at the barrier
    // after that. With one barrier, the warp is joined before each wait.
    if (spins_before_a_barrier(unit, target)) return true;
    const Routine& kernel = unit.root();
    const Uniformity uniformity(kernel);
    // A GPU's own barrier copes with a branch that all work-items turn out to take, but not with uneven
    // loops.
    const bool copes = !target.tuning.loops_over_items && !unit.irregular;
    const bool careful = !target.tuning.loops_over_items && target.workarounds.gather_barriers;
    bool needed = false;
    walk(kernel.body, [&](const Instruction& it) {
        if (it.is(Opcode::barrier)) needed |= (!copes || it.bits != 0) && uniformity.is_divergent(&it);
        if (!it.regions.empty() && contains(it, Opcode::barrier))
            needed |= careful || (it.is(Opcode::loop) && uniformity.is_uneven(&it));
    });
    return needed;
}

/// Whether what a work-item loads has a say in which barriers it reaches. One that reads zero out of bounds
/// may then part from the others.
bool data_leads_to_barriers(const Routine& kernel) {
    const Uniformity by_anything(kernel);
    const Uniformity by_data(kernel, &by_anything);
    bool found = false;
    walk(kernel.body,
         [&](const Instruction& it) { found |= it.is(Opcode::barrier) && by_data.is_divergent(&it); });
    return found;
}

/// `stopped` is the number of the barrier at which the work-item waits, or 0.
struct Stops {
    Register* stopped;
    Register* resume;
    Register* out;
    /// That barrier is a sub-group's.
    Register* for_sub_group;
    Region work;
    bool any_for_sub_group = false;

    /// Runs to the next barrier, or to the end.
    void go_on(Builder& b) const {
        b.jump(resume, b.get(stopped));
        for (Instruction* it : work) b.append(it);
        b.set(stopped, b.constant(i32, 0));
        b.label(out, 1);
    }
};

/// Takes the kernel's body away.
Stops stop_at_barriers(Routine& kernel) {
    Stops stops{kernel.new_register(i32, "stopped"), kernel.new_register(i32, "resume"),
                kernel.new_register(i32, "out"), kernel.new_register(boolean, "sub_group")};
    std::uint64_t barriers = 0;
    rewrite(kernel, [&](Builder& b, const Instruction& it) -> Replacement {
        // These held for work-items that moved in step.
        if (it.is(Opcode::uniform)) return it.operands[0];
        if (!it.is(Opcode::barrier)) return keep;
        stops.any_for_sub_group |= it.bits != 0;
        b.set(stops.for_sub_group, b.constant(boolean, it.bits));
        b.set(stops.stopped, b.constant(i32, ++barriers));
        b.jump(stops.out, 1);
        b.label(stops.resume, barriers);
        return removed;
    });
    stops.work = std::exchange(kernel.body, {});
    return stops;
}

void break_if_all_agree(Builder& b, Value condition) {
    b.if_(b.make(Opcode::uniform, boolean, {condition}), [&] { b.act(Opcode::break_); });
}

void run_in_step(Builder& b, const Stops& stops) {
    b.loop([&] {
        stops.go_on(b);
        b.act(Opcode::barrier);
        break_if_all_agree(b, b.equals(b.get(stops.stopped), 0));
    });
}

void run_in_rounds(Unit& unit, Builder& b, const Stops& stops, Value takes_part) {
    // The last round in which some work-item waited for its group, and for its sub-group. Even and odd rounds
    // have a pair each, since one is still being read when the next is written.
    Object* waits = unit.new_object({.name = "waits", .space = AddressSpace::local, .bytes = 16});
    Register* rounds = b.routine.new_register(i32, "round");
    Register* runs = b.routine.new_register(boolean, "runs");
    b.set(runs, takes_part);
    b.loop([&] {
        b.if_(b.get(runs), [&] { stops.go_on(b); });
        const Value round = b.with(Opcode::add, b.get(rounds), 1);
        b.set(rounds, round);
        const Address pair =
            b.element(b.start_of(waits), b.bits_as(b.with(Opcode::bit_and, round, 1), i64), 8);
        const Value is_waiting = b.negation(b.equals(b.get(stops.stopped), 0));
        b.if_(is_waiting, [&] {
            const Value which = b.select(b.get(stops.for_sub_group), b.constant(i64, 1), b.constant(i64, 0));
            b.store(b.element(pair, which, 4), round, 4);
        });
        b.act(Opcode::barrier);
        const Value group_waits = b.compare(Opcode::equal, b.load(pair, i32, 4), round);
        const Value sub_group_waits = b.compare(Opcode::equal, b.load(b.moved(pair, 4), i32, 4), round);
        const Value is_free =
            b.apply(Opcode::bit_or, b.get(stops.for_sub_group), b.negation(sub_group_waits));
        b.set(runs, b.apply(Opcode::bit_and, is_waiting, is_free));
        break_if_all_agree(b, b.negation(b.apply(Opcode::bit_or, group_waits, sub_group_waits)));
    });
}

Value is_in_its_group(Builder& b) {
    Value inside = b.constant(boolean, 1);
    for (unsigned d = 0; d < 3; ++d) {
        const Value id = b.routine.ask({Builtin::get_local_id, d});
        inside = b.apply(Opcode::bit_and, inside, b.below(id, b.routine.ask({Builtin::get_local_size, d})));
    }
    return inside;
}

} // namespace

void gather_barriers(Unit& unit, const Target& target, bool uneven) {
    Routine& kernel = unit.root();
    Builder b(kernel, kernel.body);
    if (!contains(kernel.body, Opcode::barrier)) {
        if (!uneven) return;
        Region work = std::exchange(kernel.body, {});
        b.if_(is_in_its_group(b), {})->regions[0] = std::move(work);
        return;
    }
    const bool may_part = unit.checked && data_leads_to_barriers(kernel);
    if (!unit.irregular) mark_agreed_branches(kernel);
    if (!uneven && !may_part && !needs_gathering(unit, target)) {
        walk(kernel.body, [](Instruction& it) {
            if (it.is(Opcode::barrier)) it.bits = 0;
        });
        return;
    }
    const Stops stops = stop_at_barriers(kernel);
    if (uneven || may_part || stops.any_for_sub_group)
        run_in_rounds(unit, b, stops, uneven ? is_in_its_group(b) : b.constant(boolean, 1));
    else
        run_in_step(b, stops);
    remove_jumps(unit);
}

} // namespace lazycl::compiler
