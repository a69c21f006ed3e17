// Replaces each index into a small private array by a choice among its elements, so that `promote_objects`
// can keep it in registers. llvmpipe makes a loop of every access to memory, and its time to compile grows
// with the square of their number.
//
//     v1 = load a[v0]    ->    v1 = select (v0 == 4) (load a[4]) (load a[0])
//
// The library's routines that are passed objects are inlined first, as that driver would do anyway.
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

constexpr std::uint64_t most_elements = 16;

/// An access whose offset isn't a constant.
bool is_indexed(const Instruction& it) { return it.is_access() && !it.operands[0]->is(Opcode::constant); }

bool has_few_choices(const Instruction& it) {
    return (it.is(Opcode::load) || it.is(Opcode::store)) && it.access.bytes <= it.object()->bytes &&
           it.object()->bytes <= most_elements * it.access.bytes;
}

Replacement select_element(Builder& b, const Instruction& it) {
    const unsigned bytes = it.access.bytes;
    const bool loads = it.is(Opcode::load);
    Value loaded = nullptr;
    for (std::uint64_t offset = 0; offset + bytes <= it.object()->bytes; offset += bytes) {
        const Address address = b.moved(b.start_of(it.object()), offset);
        const Value is_meant = b.equals(it.operands[0], offset);
        const Value element = b.load(address, loads ? it.type : it.operands[2]->type, bytes);
        if (loads)
            loaded = loaded ? b.select(is_meant, element, loaded) : element;
        else
            b.store(address, b.select(is_meant, it.operands[2], element), bytes);
    }
    return loads ? loaded : removed;
}

} // namespace

void select_elements(Unit& unit) {
    for (Routine& routine : unit.routines)
        if (routine.is_library && std::ranges::any_of(routine.parameters, &Parameter::object))
            routine.inlining = Routine::Inlining::always;
    inline_calls(unit);
    forward_values(unit);

    auto suited = sole_objects(unit);
    walk(unit, [&](const Instruction& it) {
        if (suited.contains(it.object()) && is_indexed(it) && !has_few_choices(it)) suited.erase(it.object());
    });
    for (Routine& routine : unit.routines)
        rewrite(routine, [&](Builder& b, const Instruction& it) {
            return suited.contains(it.object()) && is_indexed(it) ? select_element(b, it) : keep;
        });
}

} // namespace lazycl::compiler
