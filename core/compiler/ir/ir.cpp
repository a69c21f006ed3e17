#include "compiler/ir/ir.hpp"

#include <algorithm>
#include <unordered_map>

namespace lazycl::compiler {

const OpcodeInfo& info(Opcode opcode) {
    static constexpr OpcodeInfo rows[] = {
#define OPCODE(name, nature, signature) {#name, Nature::nature, signature},
#include "compiler/ir/opcodes.def"
#undef OPCODE
    };
    return rows[static_cast<unsigned>(opcode)];
}

bool Routine::is_pure() const {
    return is_library && std::ranges::none_of(parameters, [](const Parameter& each) { return each.object; });
}

bool Routine::takes(const Object* object) const {
    return std::ranges::find(parameters, object, &Parameter::object) != parameters.end();
}

Instruction* Routine::create(Instruction instruction) {
    instruction.id = instructions.size();
    return &instructions.emplace_back(std::move(instruction));
}

Register* Routine::new_register(ValueType type, std::string register_name) {
    registers.push_back({type, static_cast<std::uint32_t>(registers.size()), std::move(register_name)});
    return &registers.back();
}

Value Routine::constant(ValueType type, std::uint64_t bits) {
    bits &= all_ones(bits_of(type));
    Value& value = constants_[{type, bits}];
    if (!value) value = create({.opcode = Opcode::constant, .type = type, .bits = bits});
    return value;
}

Value Routine::tag(Object* object) {
    Value& value = tags_[object];
    if (!value) value = create({.opcode = Opcode::tag, .type = i32, .objects = {{object}}});
    return value;
}

Value Routine::add_parameter(ValueType type, std::uint8_t bytes) {
    const Value value = create({.opcode = Opcode::parameter, .type = type, .bits = parameters.size()});
    parameters.push_back({.value = value, .bytes = bytes});
    return value;
}

Value Routine::add_word() {
    const Value word = add_parameter(i64);
    std::stable_partition(parameters.begin(), parameters.end(),
                          [](const Parameter& each) { return !each.question; });
    for (std::size_t i = 0; i < parameters.size(); ++i)
        if (parameters[i].value) parameters[i].value->bits = i;
    return word;
}

Value Routine::ask(Question question) {
    for (const Parameter& parameter : parameters)
        if (parameter.question == question) return parameter.value;
    const Value value = add_parameter(i64);
    parameters.back().question = question;
    return value;
}

void Unit::absorb(Unit&& other) {
    routines.splice(routines.end(), other.routines);
    objects.splice(objects.end(), other.objects);
    notes.insert(notes.end(), other.notes.begin(), other.notes.end());
}

Unit Unit::copy() const {
    Unit made;
    made.irregular = irregular;
    made.checked = checked;
    made.notes = notes;
    std::unordered_map<const Object*, Object*> own_objects{{nullptr, nullptr}};
    std::unordered_map<const Routine*, Routine*> own_routines{{nullptr, nullptr}};
    for (const Object& object : objects) own_objects[&object] = made.new_object(object);
    for (const Routine& routine : routines) {
        Routine& own = *(own_routines[&routine] = &made.routines.emplace_back());
        own = routine;
        const auto repoint = [&](std::vector<Value>& values) {
            for (Value& value : values) value = &own.instructions[value->id];
        };
        for (Instruction& it : own.instructions) {
            repoint(it.operands);
            for (Region& region : it.regions) repoint(region);
            if (it.held) it.held = &own.registers[it.held->id];
            it.callee = own_routines[it.callee];
            for (Choice& choice : it.objects) choice.object = own_objects[choice.object];
        }
        repoint(own.body);
        for (Parameter& parameter : own.parameters) {
            if (parameter.value) parameter.value = &own.instructions[parameter.value->id];
            parameter.object = own_objects[parameter.object];
        }
        for (auto& entry : own.constants_) entry.second = &own.instructions[entry.second->id];
        own.tags_.clear();
        for (const auto& [object, tag] : routine.tags_)
            own.tags_[own_objects[object]] = &own.instructions[tag->id];
    }
    return made;
}

} // namespace lazycl::compiler
