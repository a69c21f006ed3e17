// A short branch that only computes and sets registers runs on both sides, and selects.
//
//     if c                           v1 = add v0 1
//       v1 = add v0 1          ->    v2 = get r
//       set r v1                     set r (select c v1 v2)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

constexpr unsigned most_speculated = 12;

bool may_run_in_vain(const Instruction& it) {
    if (it.is(Opcode::math)) return it.builtin == Builtin::fabs || it.builtin == Builtin::copysign;
    // It may be the branch that keeps the number in range.
    if (it.is(Opcode::to_signed) || it.is(Opcode::to_unsigned)) return it.bits == 0;
    return it.nature() == Nature::cheap || it.is(Opcode::get) || it.is(Opcode::set);
}

bool may_run_both_sides(const Instruction& branch) {
    unsigned work = 0;
    for (const Region& side : branch.regions) {
        for (const Instruction* it : side) {
            if (!may_run_in_vain(*it)) return false;
            work += it->is(Opcode::get) || it->is(Opcode::canonical) ? 0 : 1;
        }
    }
    return work <= most_speculated;
}

} // namespace

void select_for_branches(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& branch) {
            if (!branch.is(Opcode::if_) || !may_run_both_sides(branch)) return keep;
            for (const unsigned side : {0, 1}) {
                for (Instruction* it : branch.regions[side]) {
                    if (it->is(Opcode::set)) {
                        const Value arms[] = {it->operands[0], b.get(it->held)};
                        it->operands[0] = b.select(branch.operands[0], arms[side], arms[1 - side]);
                    }
                    b.append(it);
                }
            }
            return removed;
        });
    }
}

} // namespace lazycl::compiler
