#include "compiler/ir/ir.hpp"

#include <algorithm>

namespace lazycl::compiler {

const OpcodeInfo& info(Opcode opcode) {
    static constexpr OpcodeInfo rows[] = {
#define OPCODE(name, nature, signature) {#name, Nature::nature, signature},
#include "compiler/ir/opcodes.def"
#undef OPCODE
    };
    return rows[static_cast<unsigned>(opcode)];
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
}

} // namespace lazycl::compiler
