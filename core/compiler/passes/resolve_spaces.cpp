// Gives each access through a generic pointer its address space, so that no driver meets that space. Where
// the pointer may be into several, the access is made in a branch for each.
//
//     v1 = select c &buffer &array          if v1 == &buffer
//     store generic (v1)[v0] v2       ->      store global (v1)[v0] v2
//                                           else
//                                             store private (v1)[v0] v2
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>

namespace lazycl::compiler {
namespace {

using ObjectsBySpace = std::map<AddressSpace, std::vector<Object*>, std::greater<>>;

Value is_one_of(Builder& b, Value tag, const std::vector<Object*>& objects) {
    Value found = b.constant(boolean, 0);
    for (Object* object : objects)
        found = b.apply(Opcode::bit_or, found, b.compare(Opcode::equal, tag, b.routine.tag(object)));
    return found;
}

void set_space(Instruction& access, AddressSpace space) {
    access.access.space = space;
    access.access.is_volatile &= space != AddressSpace::private_;
}

/// The last space, which is the one with the most objects as a rule, needs no test.
void access_by_space(Builder& b, const Instruction& access, ObjectsBySpace spaces, Register* result) {
    const auto first = spaces.extract(spaces.begin());
    const auto here = [&] {
        Instruction copy = access;
        set_space(copy, first.key());
        const Value value = b.emit(std::move(copy));
        if (result) b.set(result, value);
    };
    if (spaces.empty()) return here();
    b.if_(is_one_of(b, access.operands[1], first.mapped()), here,
          [&] { access_by_space(b, access, spaces, result); });
}

Replacement settle_space(Builder& b, Instruction& it, const ObjectsBySpace& spaces) {
    const AddressSpace last = spaces.empty() ? AddressSpace::global : spaces.rbegin()->first;
    if (it.is(Opcode::space_of)) {
        Value result = b.constant(i32, static_cast<unsigned>(last));
        for (const auto& [space, objects] : spaces)
            if (space != last)
                result = b.select(is_one_of(b, it.operands[0], objects),
                                  b.constant(i32, static_cast<unsigned>(space)), result);
        return result;
    }
    if (spaces.size() <= 1) {
        set_space(it, last);
        return keep;
    }
    Register* result = it.type == nothing ? nullptr : b.routine.new_register(it.type);
    access_by_space(b, it, spaces, result);
    return result ? b.get(result) : removed;
}

void settle_spaces(Unit& unit, bool only_certain) {
    std::optional<PointerTargets> targets;
    std::unordered_map<const Instruction*, ObjectsBySpace> found;
    walk(unit, [&](const Instruction& it) {
        if (!it.is(Opcode::space_of) && !(it.is_access() && it.access.space == AddressSpace::generic)) return;
        if (!targets) targets.emplace(unit);
        Instruction access = it;
        if (it.is(Opcode::space_of))
            access = {.opcode = Opcode::load,
                      .operands = {nullptr, it.operands[0]},
                      .access = {AddressSpace::generic}};
        ObjectsBySpace spaces;
        for (Object* object : targets->of(access)) spaces[object->space].push_back(object);
        if (!only_certain || (targets->is_followed(access) && spaces.size() <= 1))
            found[&it] = std::move(spaces);
    });
    if (found.empty()) return;
    for (Routine& routine : unit.routines)
        rewrite(routine, [&](Builder& b, Instruction& it) {
            return found.contains(&it) ? settle_space(b, it, found.at(&it)) : keep;
        });
}

} // namespace

void follow_spaces(Unit& unit) { settle_spaces(unit, true); }
void resolve_spaces(Unit& unit) { settle_spaces(unit, false); }

} // namespace lazycl::compiler
