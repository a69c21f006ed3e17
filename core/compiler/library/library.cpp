#include "compiler/library/library.hpp"

#include "compiler/ir/rewrite.hpp"
#include "compiler/library/prepared.hpp"

namespace lazycl::compiler {

std::vector<Value> Library::call(Builder& b, const std::string& function, std::vector<Value> arguments) {
    Routine& callee = routine(function);
    while (arguments.size() < callee.parameters.size())
        arguments.push_back(b.constant(callee.parameters[arguments.size()].value->type, 0));
    const Value made = b.emit({.opcode = Opcode::call, .operands = std::move(arguments), .callee = &callee});
    std::vector<Value> results;
    for (const ValueType type : callee.results)
        results.push_back(b.make(Opcode::part, type, {made}, results.size()));
    return results;
}

Object* Library::object(const Object& original, std::unordered_map<const Object*, Object*>& privates) {
    Object*& own = original.space == AddressSpace::constant ? constants_[{original.name, original.contents}]
                                                            : privates[&original];
    if (!own) own = unit_.new_object(original);
    return own;
}

Routine& Library::routine(const std::string& function) {
    if (const auto found = routines_.find(function); found != routines_.end()) return *found->second;
    const Routine& original = prepared(function);
    walk(original.body, [&](const Instruction& it) {
        if (it.callee) routine(it.callee->name);
    });
    Routine& copy = *(routines_[function] = &*unit_.routines.emplace(first_));
    copy.name = original.name;
    copy.results = original.results;
    copy.inlining = original.inlining;
    copy.is_library = true;

    std::vector<Value> values(original.instructions.size());
    std::vector<Register*> registers(original.registers.size());
    std::unordered_map<const Object*, Object*> privates;
    for (const Parameter& parameter : original.parameters) {
        if (parameter.object)
            copy.parameters.push_back({.object = object(*parameter.object, privates)});
        else
            values[parameter.value->id] = copy.add_parameter(parameter.value->type);
    }
    const std::function<Region(const Region&)> clone = [&](const Region& region) {
        Region result;
        for (const Instruction* source : region) {
            Instruction* it = values[source->id] = result.emplace_back(copy.create(*source));
            for (Value& x : it->operands)
                x = x->is(Opcode::constant) ? copy.constant(x->type, x->bits) : values[x->id];
            if (it->held) {
                Register*& own = registers[it->held->id];
                it->held = own = own ? own : copy.new_register(it->held->type, it->held->name);
            }
            if (it->callee) it->callee = routines_.at(it->callee->name);
            for (Choice& choice : it->objects) choice.object = object(*choice.object, privates);
            for (Region& inner : it->regions) inner = clone(inner);
        }
        return result;
    };
    copy.body = clone(original.body);
    return copy;
}

} // namespace lazycl::compiler
