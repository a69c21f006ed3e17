// Mesa's llvmpipe goes on computing a loop's values for the work-items that have left it, from registers that
// they changed before they left. Only a value that differs between two exits is saved at each. So a loop that
// changes a register before an exit gets another at its start, which is never taken.
//
//     loop                          loop
//       set j (add v0 1)      ->      if zero != 0: break
//       if v1: break                  set j (add v0 1)
//                                     if v1: break
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// A driver may keep a private object in registers too.
bool changes_something_before_an_exit(const Region& body) {
    bool has_changed = false;
    for (const Instruction* it : body) {
        has_changed |=
            contains(*it, Opcode::set) || contains(*it, Opcode::store) || contains(*it, Opcode::call);
        if (has_changed && may_break(*it)) return true;
    }
    return false;
}

} // namespace

void add_first_exits(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder&, Instruction& it) {
            if (!it.is(Opcode::loop) || !changes_something_before_an_exit(it.regions[0])) return keep;
            prepend(routine, it.regions[0], [](Builder& b) {
                b.if_(b.equals(b.hidden(b.constant(i32, 0)), 0), {}, [&] { b.act(Opcode::break_); });
            });
            return keep;
        });
    }
}

} // namespace lazycl::compiler
