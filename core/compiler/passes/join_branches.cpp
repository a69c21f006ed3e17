// Makes one branch of neighbours that have the same condition, as `remove_jumps` leaves many.
//
//     if c: A                        if c: A B
//     if c: B                  ->
#include "compiler/passes/passes.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

void join_in(Region& region) {
    for (Instruction* it : std::exchange(region, {})) {
        Instruction* last = region.empty() ? nullptr : region.back();
        if (!last || !last->is(Opcode::if_) || !it->is(Opcode::if_) || last->operands != it->operands) {
            region.push_back(it);
            continue;
        }
        for (const unsigned side : {0, 1})
            last->regions[side].insert(last->regions[side].end(), it->regions[side].begin(),
                                       it->regions[side].end());
    }
    for (Instruction* it : region)
        for (Region& inner : it->regions) join_in(inner);
}

} // namespace

void join_branches(Unit& unit) {
    for (Routine& routine : unit.routines) join_in(routine.body);
}

} // namespace lazycl::compiler
