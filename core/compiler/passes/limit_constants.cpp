// Keeps a kernel within the device's number of `constant` arguments, toward which each of the program's own
// constants may count. Those become one object and, if that isn't enough, the arguments become `global`.
//
//     entry f(constant a, constant b, ...)    ->    entry f(global a, global b, ...)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <set>

namespace lazycl::compiler {
namespace {

void join_constants(Unit& unit, const std::vector<Object*>& own) {
    Object* all = unit.new_object({.name = "constants", .space = AddressSpace::constant, .read_only = true});
    std::map<const Object*, std::uint64_t> starts;
    for (const Object* object : own) {
        starts[object] = all->bytes;
        all->contents.insert(all->contents.end(), object->contents.begin(), object->contents.end());
        all->contents.resize(all->bytes += (object->bytes + 15) / 16 * 16);
    }
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder& b, Instruction& it) {
            for (const Choice& choice : std::vector(it.objects))
                if (starts.contains(choice.object))
                    redirect(b, it, choice.object, all, b.constant(i64, starts[choice.object]));
            return keep;
        });
    }
}

/// A load that may be from either space becomes one from each.
Replacement follow_objects(Builder& b, Instruction& load) {
    const auto is_global = [](const Choice& choice) { return choice.object->space == AddressSpace::global; };
    Instruction moved = load;
    moved.access.space = AddressSpace::global;
    std::erase_if(moved.objects, std::not_fn(is_global));
    if (moved.objects.empty()) return keep;
    if (moved.objects.size() == load.objects.size()) return b.emit(std::move(moved));
    std::erase_if(load.objects, is_global);
    Value has_moved = b.constant(boolean, 0);
    for (const Choice& choice : moved.objects)
        has_moved = b.apply(Opcode::bit_or, has_moved, b.equals(load.operands[1], choice.tag));
    Register* loaded = b.routine.new_register(load.type);
    b.if_(
        has_moved, [&] { b.set(loaded, b.emit(moved)); }, [&] { b.set(loaded, b.emit(load)); });
    return b.get(loaded);
}

} // namespace

void limit_constants(Unit& unit, std::size_t most) {
    std::set<Object*> given;
    std::vector<Object*> own;
    for (const Routine& routine : unit.routines)
        for (const Parameter& parameter : routine.parameters)
            if (parameter.object && parameter.object->space == AddressSpace::constant)
                given.insert(parameter.object);
    for (const Routine& routine : unit.routines)
        for (Object* object : objects_of(routine))
            if (object->space == AddressSpace::constant && !given.contains(object) &&
                std::ranges::count(own, object) == 0)
                own.push_back(object);
    const std::size_t arguments = std::ranges::count_if(
        unit.root().parameters, [&](const Parameter& parameter) { return given.contains(parameter.object); });
    if (arguments + own.size() <= most) return;
    if (own.size() > 1) join_constants(unit, own);
    if (arguments + (own.empty() ? 0 : 1) <= most) return;
    for (Object* object : given) object->space = AddressSpace::global;
    for (Routine& routine : unit.routines)
        rewrite(routine, [](Builder& b, Instruction& it) {
            return it.is(Opcode::load) && it.access.space == AddressSpace::constant ? follow_objects(b, it)
                                                                                    : keep;
        });
}

} // namespace lazycl::compiler
