// Gives each access the objects that it may touch, so that no driver meets a pointer that was stored, cast to
// a number or returned. Tags that are still in use become plain numbers.
//
//     v1 = select c &a &b            v1 = select c 1 2
//     v2 = load (v1)[v0]       ->    v2 = load a b (v1)[v0]
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <lazycl/error.hpp>

namespace lazycl::compiler {
namespace {

bool is_unresolved(const Instruction& it) { return it.is_access() && it.objects.empty(); }

Replacement resolve(Builder& b, Instruction& access, const std::vector<Object*>& objects) {
    // Through a null pointer, a load gives zero and a store is dropped.
    if (objects.empty() && !access.is_watched())
        return access.type == nothing ? removed : b.constant(access.type, 0);
    for (Object* object : objects) access.objects.push_back({object, object->tag});
    if (objects.size() == 1 && !access.access.may_be_null) access.operands[1] = b.constant(i32, 0);
    return keep;
}

} // namespace

void follow_pointers(Unit& unit) {
    const PointerTargets targets(unit);
    for (Routine& routine : unit.routines) {
        Builder b(routine, routine.body);
        walk(routine.body, [&](Instruction& it) {
            if (!is_unresolved(it) || it.access.space == AddressSpace::generic || !targets.is_followed(it))
                return;
            if (it.is_watched() && targets.may_miss(it)) return;
            if (const auto objects = targets.of(it); objects.size() == 1) resolve(b, it, objects);
        });
    }
}

void resolve_pointers(Unit& unit) {
    const PointerTargets targets(unit);
    std::uint32_t tags = 0;
    for (const Object* object : targets.reachable()) tags = std::max(tags, object->tag);
    for (Object* object : targets.reachable())
        if (object->tag == 0) object->tag = ++tags;
    if (tags > UINT16_MAX)
        throw Unsupported("lazycl: the kernel has pointers into more than 65,535 objects.");

    // Found first, since they follow the tags that are about to go.
    std::unordered_map<const Instruction*, std::vector<Object*>> found;
    walk(unit, [&](Instruction& it) {
        if (!is_unresolved(it)) return;
        found[&it] = targets.of(it);
        it.access.may_be_null = it.is_watched() && targets.may_miss(it);
    });
    for (Routine& routine : unit.routines)
        rewrite(routine, [&](Builder& b, Instruction& it) {
            for (Value& operand : it.operands)
                if (operand->is(Opcode::tag)) operand = b.constant(i32, operand->object()->tag);
            return is_unresolved(it) ? resolve(b, it, found.at(&it)) : keep;
        });
}

} // namespace lazycl::compiler
