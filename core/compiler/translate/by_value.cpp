// A function of our own library, as a routine that takes and gives values. Only a bulky record is an object.
#include "compiler/translate/translator.hpp"

#include <stdexcept>
#include <utility>

namespace lazycl::compiler {
namespace {

/// What is in memory of a parameter or a result: a record, or the one element that a pointer is to.
const CType* in_memory(const CType& type) {
    if (type.is_pointer() && type.pointee.space != AddressSpace::private_)
        throw std::logic_error("a routine of the library can take only private pointers");
    return type.is_pointer() ? type.element : type.is_record() ? &type : nullptr;
}

/// Only rare paths have such records, and a GPU gives a kernel the registers of its hungriest path.
bool is_bulky(const CType& type) { return type.is_record() && type.size > 32; }

std::vector<ValueType> value_types(const CType& type) {
    if (is_bulky(type)) return {};
    if (!in_memory(type)) return types_for(type);
    std::vector<ValueType> types;
    for (const Fragment& fragment : fragments_of(*in_memory(type))) types.push_back(fragment.type);
    return types;
}

Address memory_at(const Lanes& pointer, const CType& type) {
    return {pointer[0], pointer[1], AddressSpace::private_, in_memory(type)->alignment};
}

Lanes pointer_to(const Address& address) { return {address.tag, address.offset}; }

/// Adds the values of what the translator holds as `lanes`.
void unpack(Builder& b, const Lanes& lanes, const CType& type, Lanes& values) {
    if (!in_memory(type)) {
        values.insert(values.end(), lanes.begin(), lanes.end());
        return;
    }
    for (const Fragment& part : fragments_of(*in_memory(type)))
        values.push_back(b.load(b.moved(memory_at(lanes, type), part.offset), part.type, part.bytes));
}

/// The reverse, which uses up values from `next` on. `place` is for those that belong in memory, or empty.
Lanes pack(UnitTranslator& shared, Builder& b, Lanes::const_iterator& next, const CType& type, Lanes place) {
    if (!in_memory(type)) {
        const auto first = std::exchange(next, next + std::ssize(types_for(type)));
        return {first, next};
    }
    if (place.empty()) place = {b.routine.tag(shared.temporary(*in_memory(type))), b.constant(i64, 0)};
    for (const Fragment& part : fragments_of(*in_memory(type)))
        b.store(b.moved(memory_at(place, type), part.offset), *next++, part.bytes);
    return place;
}

Lanes add_parameters(Routine& routine, const std::vector<ValueType>& types) {
    Lanes values;
    for (const ValueType type : types) values.push_back(routine.add_parameter(type));
    return values;
}

/// With no body yet.
Routine& declare_by_value(Unit& unit, const clc::Function& function) {
    Routine& routine = unit.routines.emplace_back();
    routine.name = function.name;
    routine.is_library = true;
    if (function.always_inline) routine.inlining = Routine::Inlining::always;
    if (function.noinline) routine.inlining = Routine::Inlining::never;
    routine.results = value_types(*function.result);
    const auto add_object = [&](const CType& type) {
        if (is_bulky(type)) routine.parameters.push_back({.object = unit.new_object({.bytes = type.size})});
    };
    add_object(*function.result);
    for (const clc::Variable* parameter : function.parameters) {
        add_object(*parameter->type);
        const auto types = value_types(*parameter->type);
        add_parameters(routine, types);
        if (parameter->type->is_pointer())
            routine.results.insert(routine.results.end(), types.begin(), types.end());
    }
    return routine;
}

/// What the translator calls in place of a function that stays a routine.
Routine& stand_in_for(UnitTranslator& shared, const clc::Function& function) {
    Routine& declared = declare_by_value(shared.unit, function);
    Routine& routine = shared.unit.routines.emplace_back();
    Builder b(routine);
    std::vector<Lanes> given;
    Lanes arguments;
    std::vector<Choice> objects;
    const auto pass_object = [&](const CType& type) {
        arguments.push_back(b.constant(i64, 0));
        return b.start_of(objects.emplace_back(Choice{shared.temporary(type)}).object);
    };
    Lanes result;
    if (is_bulky(*function.result)) result = pointer_to(pass_object(*function.result));
    for (const clc::Variable* parameter : function.parameters) {
        const CType& type = *parameter->type;
        given.push_back(add_parameters(routine, types_for(type)));
        if (is_bulky(type))
            b.copy(pass_object(type), memory_at(given.back(), type), type.size, fragments_of(type));
        else
            unpack(b, given.back(), type, arguments);
    }
    const Lanes values = UnitTranslator::call(b, declared, std::move(arguments), std::move(objects));
    auto next = values.begin();
    if (result.empty()) result = pack(shared, b, next, *function.result, {});
    for (std::size_t i = 0; i < given.size(); ++i)
        if (const CType& type = *function.parameters[i]->type; type.is_pointer())
            pack(shared, b, next, type, given[i]);
    routine.results = types_for(*function.result);
    if (!result.empty()) b.make(Opcode::return_, nothing, std::move(result));
    return routine;
}

void provide_stand_ins(UnitTranslator& shared, const clc::Function& caller,
                       std::set<const clc::Function*>& seen) {
    for (const clc::Function* callee : caller.callees) {
        if (!seen.insert(callee).second) continue;
        if (callee->noinline)
            shared.provide(*callee, stand_in_for(shared, *callee));
        else
            provide_stand_ins(shared, *callee, seen);
    }
}

} // namespace

Unit translate_by_value(const clc::Function& function) {
    UnitTranslator shared;
    shared.zeroes_unset_objects = false;
    std::set<const clc::Function*> seen;
    provide_stand_ins(shared, function, seen);
    Routine& body = shared.routine(function);
    for (Routine& routine : shared.unit.routines)
        if (!routine.is_library) routine.inlining = Routine::Inlining::always;

    Routine& root = declare_by_value(shared.unit, function);
    Builder b(root);
    Lanes values;
    std::vector<Address> objects;
    for (const Parameter& parameter : root.parameters) {
        if (parameter.object)
            objects.push_back(b.start_of(parameter.object));
        else
            values.push_back(parameter.value);
    }
    auto next = values.cbegin();
    auto next_object = objects.cbegin() + (is_bulky(*function.result) ? 1 : 0);
    std::vector<Lanes> given;
    Lanes arguments;
    for (const clc::Variable* parameter : function.parameters) {
        given.push_back(is_bulky(*parameter->type) ? pointer_to(*next_object++)
                                                   : pack(shared, b, next, *parameter->type, {}));
        arguments.insert(arguments.end(), given.back().begin(), given.back().end());
    }
    Lanes results;
    const Lanes result = UnitTranslator::call(b, body, std::move(arguments));
    if (const CType& type = *function.result; is_bulky(type))
        b.copy(objects[0], memory_at(result, type), type.size, fragments_of(type));
    else
        unpack(b, result, type, results);
    for (std::size_t i = 0; i < given.size(); ++i)
        if (const CType& type = *function.parameters[i]->type; type.is_pointer())
            unpack(b, given[i], type, results);
    if (!results.empty()) b.make(Opcode::return_, nothing, std::move(results));
    return std::move(shared.unit);
}

} // namespace lazycl::compiler
