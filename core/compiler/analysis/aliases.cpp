#include "compiler/analysis/aliases.hpp"

#include "compiler/ir/rewrite.hpp"

#include <utility>

namespace lazycl::compiler {

std::unordered_set<const Object*> sole_objects(const Unit& unit, AddressSpace space) {
    // Null once it is shared.
    std::unordered_map<const Object*, const Routine*> users;
    for (const Routine& routine : unit.routines) {
        for (const Parameter& parameter : routine.parameters)
            if (!routine.is_entry() || space != AddressSpace::local) users[parameter.object] = nullptr;
        walk(routine.body, [&](const Instruction& it) {
            for (const Instruction* operand : it.operands)
                if (operand->is(Opcode::tag)) users[operand->object()] = nullptr;
            for (const Choice& choice : it.objects) {
                const Routine*& user = users.try_emplace(choice.object, &routine).first->second;
                if (user != &routine || !it.is_access() || !it.object()) user = nullptr;
            }
        });
    }
    std::unordered_set<const Object*> sole;
    for (const auto& [object, user] : users)
        if (user && object->space == space) sole.insert(object);
    return sole;
}

PointerTargets::PointerTargets(const Unit& unit) {
    std::unordered_set<const Object*> tagged;
    walk(unit, [&](const Instruction& it) {
        for (const Instruction* operand : it.operands)
            if (operand->is(Opcode::tag)) tagged.insert(operand->object());
    });
    for (const Object& object : unit.objects)
        if (object.tag != 0 || tagged.contains(&object)) reachable_.push_back(const_cast<Object*>(&object));
    for (const Parameter& parameter : unit.routines.back().parameters)
        targets_[parameter.value].unknown = true;
    while (std::exchange(changed_, false))
        for (const Routine& routine : unit.routines)
            walk(routine.body, [&](const Instruction& it) { scan(routine, it); });
}

PointerTargets::Targets PointerTargets::targets_of(const Instruction* value) const {
    switch (value->opcode) {
    case Opcode::tag: return {{value->object()}};
    case Opcode::constant: return {{}, value->bits != 0, value->bits == 0};
    case Opcode::parameter:
    case Opcode::get:
    case Opcode::part:
    case Opcode::select:
    case Opcode::pack_pointer:
    case Opcode::pointer_tag: {
        const void* holder = value;
        if (value->is(Opcode::get)) holder = value->held;
        if (value->is(Opcode::part)) holder = &value->operands[0]->callee->results[value->bits];
        const auto found = targets_.find(holder);
        return found == targets_.end() ? Targets{} : found->second;
    }
    default: return {{}, true};
    }
}

void PointerTargets::flow(const void* into, const Targets& from) {
    Targets& targets = targets_[into];
    changed_ |= from.unknown && !std::exchange(targets.unknown, true);
    changed_ |= from.null && !std::exchange(targets.null, true);
    for (Object* object : from.objects) {
        if (std::ranges::find(targets.objects, object) != targets.objects.end()) continue;
        targets.objects.push_back(object);
        changed_ = true;
    }
}

void PointerTargets::scan(const Routine& routine, const Instruction& it) {
    const auto pass_on = [&](const void* into, std::size_t operand) {
        if (is_integer(it.operands[operand]->type)) flow(into, targets_of(it.operands[operand]));
    };
    switch (it.opcode) {
    case Opcode::set: return pass_on(it.held, 0);
    case Opcode::pack_pointer:
    case Opcode::pointer_tag: return pass_on(&it, 0);
    case Opcode::select: pass_on(&it, 1); return pass_on(&it, 2);
    case Opcode::call:
        for (std::size_t i = 0; i < it.operands.size(); ++i) pass_on(it.callee->parameters[i].value, i);
        return;
    case Opcode::return_:
        for (std::size_t i = 0; i < it.operands.size(); ++i) pass_on(&routine.results[i], i);
        return;
    default: return;
    }
}

bool PointerTargets::is_followed(const Instruction& access) const {
    return !targets_of(access.operands[1]).unknown;
}

bool PointerTargets::may_miss(const Instruction& access) const {
    const Targets targets = targets_of(access.operands[1]);
    return targets.unknown || targets.null || of(access).size() != targets.objects.size();
}

std::vector<Object*> PointerTargets::of(const Instruction& access) const {
    const Targets targets = targets_of(access.operands[1]);
    std::vector<Object*> objects = targets.unknown ? reachable_ : targets.objects;
    std::erase_if(objects, [&](const Object* object) {
        const bool in_space = access.access.space == AddressSpace::generic
                                  ? object->space != AddressSpace::private_ || !access.is(Opcode::atomic)
                                  : object->space == access.access.space;
        return !in_space || (object->read_only && !access.is(Opcode::load));
    });
    return objects;
}

} // namespace lazycl::compiler
