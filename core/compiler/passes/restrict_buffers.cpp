// Declares the buffers of an entry, and of a fused step, `restrict` where that is safe. No buffer that is
// written is passed twice, so all that stands against it is what drivers make of the word.
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void restrict_buffers(Unit& unit, const Target& target) {
    // LLVM moves accesses through such a pointer across barriers and atomics.
    const auto communicates = [](const Instruction& it) {
        return it.is(Opcode::barrier) || it.is(Opcode::fence) || it.is(Opcode::atomic) ||
               it.access.is_volatile;
    };
    // Of each routine, with all that it calls.
    std::map<const Routine*, bool> talks, reads_back;
    for (Routine& routine : unit.routines) {
        walk(routine.body, [&](const Instruction& it) {
            talks[&routine] |= communicates(it) || talks[it.callee];
            for (const Choice& choice : it.objects) {
                const Object& object = *choice.object;
                const bool is_output =
                    !object.read_only && (!routine.is_entry() || object.space == AddressSpace::global);
                reads_back[&routine] |=
                    !it.is(Opcode::store) && !it.is(Opcode::scatter) && is_output && routine.takes(&object);
            }
        });
        if (routine.role == Routine::Role::function ||
            (reads_back[&routine] && target.workarounds.distrust_restrict))
            continue;
        for (const Parameter& parameter : routine.parameters) {
            Object* object = parameter.object;
            if (!object || object->word_bytes != 0) continue;
            // A GPU may read a step's global input from a cache that misses the stores of earlier steps.
            const bool suits = routine.is_entry()
                                   ? object->space != AddressSpace::local
                                   : object->space == AddressSpace::local || target.tuning.loops_over_items;
            object->alone = suits && (!talks[&routine] || (routine.is_entry() && object->read_only));
        }
    }
}

} // namespace lazycl::compiler
