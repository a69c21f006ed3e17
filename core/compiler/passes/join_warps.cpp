// NVIDIA lets a warp come apart in a loop that waits on an atomic, and joins it again only just before a
// barrier. If that stands in a branch or a loop, the end of that has been set up for a part of the warp. So
// the warp may leave it in parts, and count twice at the next barrier. A barrier outside all branches joins
// it in time.
//
//     atomic_add_exact           atomic_add_exact
//     if c                 ->    barrier
//       barrier                  if c
//                                  barrier
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

using Routines = std::unordered_set<const Routine*>;

/// Whether it has a loop whose end may hang on what an atomic gives. An exact sum's carries are such a loop.
bool may_spin(const Instruction& it, bool in_loop, const Routines& spinning) {
    if ((it.is(Opcode::atomic) && it.builtin == Builtin::atomic_add_exact) || spinning.contains(it.callee))
        return true;
    if (in_loop && std::ranges::any_of(it.operands, [](Value from) { return from->is(Opcode::atomic); }))
        return true;
    for (const Region& region : it.regions)
        for (const Instruction* inner : region)
            if (may_spin(*inner, in_loop || it.is(Opcode::loop), spinning)) return true;
    return false;
}

} // namespace

bool join_warps(Unit& unit) {
    // A function may be called in a loop.
    Routines spinning;
    for (const Routine& routine : unit.routines)
        for (const Instruction* it : routine.body)
            if (may_spin(*it, true, spinning)) spinning.insert(&routine);
    Routine& kernel = unit.root();
    const auto spins = [&](Value it) { return may_spin(*it, false, spinning); };
    if (std::ranges::any_of(kernel.body,
                            [&](Value it) { return spins(it) && contains(*it, Opcode::barrier); }))
        return false;
    Builder b(kernel, kernel.body);
    bool is_apart = false;
    for (Instruction* it : std::exchange(kernel.body, {})) {
        const bool waits = contains(*it, Opcode::barrier);
        if (is_apart && waits && !it->is(Opcode::barrier)) b.act(Opcode::barrier);
        b.append(it);
        is_apart = !waits && (is_apart || spins(it));
    }
    return true;
}

} // namespace lazycl::compiler
