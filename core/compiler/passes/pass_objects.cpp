// Makes a parameter of each object that a routine shares with others. After this a routine names only its
// parameters, objects of its own, and the program's constants.
//
//     routine f(v0)                  routine f(v0, global x)
//       load x[v0]             ->      load x[v0]
//     call f v1                      call f x v1 0
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>

namespace lazycl::compiler {

void pass_objects(Unit& unit) {
    std::unordered_map<const Object*, unsigned> users;
    for (const Routine& routine : unit.routines)
        for (const Object* object : objects_of(routine)) ++users[object];
    const auto is_shared = [&](const Object* object) {
        if (object->space == AddressSpace::private_) return users[object] > 1;
        return object->space != AddressSpace::constant || unit.root().takes(object);
    };
    for (Routine& routine : unit.routines) {
        walk(routine.body, [&](Instruction& it) {
            while (it.callee && it.operands.size() < it.callee->parameters.size()) {
                it.objects.push_back({it.callee->parameters[it.operands.size()].object});
                it.operands.push_back(routine.constant(i64, 0));
            }
        });
        if (&routine == &unit.root()) break;
        for (Object* object : objects_of(routine))
            if (is_shared(object)) routine.parameters.push_back({.object = object});
    }
}

} // namespace lazycl::compiler
