// PoCL compiles a kernel for launches that have no offset, and so sees through `Builder::hidden`. It doesn't
// know a launch's dimensions d, of which (d - 1)(d - 2)(d - 3) is 0 too.
//
//     v1 = query get_global_offset    ->    v1 = (query get_global_offset) + (d - 1) * (d - 2) * (d - 3)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void hide_zero(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            if (!it.is(Opcode::query) || it.builtin != Builtin::get_global_offset) return keep;
            const Value dimensions = b.query(Builtin::get_work_dim, 0);
            Value product = b.with(Opcode::subtract, dimensions, 1);
            for (const unsigned root : {2, 3})
                product = b.multiply(product, b.with(Opcode::subtract, dimensions, root));
            return b.add(b.query(Builtin::get_global_offset, 0), product);
        });
    }
}

} // namespace lazycl::compiler
