// An atomic on what was `local` memory becomes a load and a store, since no other work-item runs meanwhile.
// Until now it had to stay whole, so that the lanes of a vector take turns at it.
//
//     v1 = atomic add m[v0] 1    ->    v1 = load m[v0]
//                                      store m[v0] (add v1 1)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

Value without_atomic(Builder& b, const Instruction& atomic) {
    Instruction access = atomic;
    access.operands.resize(2);
    access.opcode = Opcode::load;
    const Value old = b.emit(access);
    const Value given = atomic.operands.back();
    const auto is_less = [&] {
        return b.compare(atomic.bits == 1 ? Opcode::signed_less : Opcode::unsigned_less, given, old);
    };
    Value stored = given;
    switch (atomic.builtin) {
    case Builtin::atomic_add: stored = b.add(old, given); break;
    case Builtin::atomic_and: stored = b.apply(Opcode::bit_and, old, given); break;
    case Builtin::atomic_or: stored = b.apply(Opcode::bit_or, old, given); break;
    case Builtin::atomic_xor: stored = b.apply(Opcode::bit_xor, old, given); break;
    case Builtin::atomic_min: stored = b.select(is_less(), given, old); break;
    case Builtin::atomic_max: stored = b.select(is_less(), old, given); break;
    case Builtin::atomic_cmpxchg:
        stored = b.select(b.compare(Opcode::equal, old, atomic.operands[2]), given, old);
        break;
    default: break;
    }
    access.opcode = Opcode::store;
    access.type = nothing;
    access.operands.push_back(stored);
    b.emit(std::move(access));
    return old;
}

} // namespace

void expand_private_atomics(Unit& unit) {
    for (Routine& routine : unit.routines)
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            return it.is(Opcode::atomic) && it.access.space == AddressSpace::private_ ? without_atomic(b, it)
                                                                                      : keep;
        });
}

} // namespace lazycl::compiler
