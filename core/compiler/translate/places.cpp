// Lvalues: finding, loading and storing them.
#include "clc/analysis/walk.hpp"
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {
namespace {

Value load_scalar(Builder& b, const Address& address, Scalar scalar) {
    if (scalar == Scalar::boolean) return b.negation(b.equals(b.load(address, i32, 1), 0));
    if (scalar == Scalar::f16) return half_from_bits(b, b.load(address, i32, 2));
    return normalized(b, b.load(address, type_for(scalar), size_of(scalar)), scalar);
}

void store_scalar(Builder& b, const Address& address, Scalar scalar, Value value) {
    if (scalar == Scalar::boolean) value = convert_integer(b, value, scalar, Scalar::u8, false);
    if (scalar == Scalar::f16) value = bits_of_half(b, value);
    b.store(address, value, size_of(scalar));
}

/// The lanes that a vector has room for.
unsigned room_of(const CType& type) { return type.lanes == 3 ? 4 : type.lanes; }

/// Whether the pointer is into an array that a `packed` struct may have left misaligned.
bool is_into_packed(const Expr& pointer) {
    const Expr& base = clc::base_pointer(pointer);
    if (base.kind != ExprKind::decay && base.kind != ExprKind::address) return false;
    const Expr* part = base.operands[0];
    for (; part->kind == ExprKind::member; part = part->operands[0])
        if (part->operands[0]->type->custom_layout) return true;
    return part->kind == ExprKind::deref && is_into_packed(*part->operands[0]);
}

} // namespace

Lanes load_lanes(Builder& b, const Address& address, const CType& type) {
    if (!type.is_numeric()) {
        const Value word = b.load(address, i64, 8);
        if (!type.is_pointer()) return {word};
        return {b.make(Opcode::pointer_tag, i32, {word}), b.make(Opcode::pointer_offset, i64, {word})};
    }
    Lanes lanes;
    for (unsigned i = 0; i < type.lanes; ++i)
        lanes.push_back(load_scalar(b, b.moved(address, i * size_of(type.scalar)), type.scalar));
    return lanes;
}

FunctionTranslator::Place FunctionTranslator::place(const clc::Variable& variable) {
    const CType& type = *variable.type;
    if (variable.address_taken || variable.qualifiers.space != AddressSpace::private_ || type.is_array() ||
        type.is_record()) {
        Address address = b.start_of(shared_.object(variable));
        address.is_volatile = variable.qualifiers.is_volatile;
        return {&type, nullptr, address};
    }
    std::vector<Register*>& registers = registers_[&variable];
    if (registers.empty())
        for (const ValueType lane : types_for(type))
            registers.push_back(b.routine.new_register(lane, variable.name));
    return {&type, &registers};
}

Address FunctionTranslator::pointee(const Lanes& pointer, const CType& type, const Expr& access) const {
    return {pointer[0],
            pointer[1],
            type.pointee.space,
            type.element->alignment,
            type.pointee.is_volatile,
            shared_.watches ? access.location : 0};
}

FunctionTranslator::Place FunctionTranslator::place(const Expr& lvalue) {
    switch (lvalue.kind) {
    case ExprKind::temporary: initialize(*lvalue.variable, lvalue.initializers); [[fallthrough]];
    case ExprKind::variable: return place(*lvalue.variable);
    case ExprKind::deref: {
        const Expr& pointer = *lvalue.operands[0];
        Address address = pointee(value(pointer), *pointer.type, lvalue);
        if (is_into_packed(pointer)) address.alignment = 1;
        return {lvalue.type, nullptr, address};
    }
    case ExprKind::member: {
        Address address = b.moved(place(*lvalue.operands[0]).address, lvalue.field->offset);
        address.is_volatile |= lvalue.qualifiers.is_volatile;
        return {lvalue.type, nullptr, address};
    }
    default: {
        Place result = place(*lvalue.operands[0]);
        result.part = &lvalue;
        result.index = lane_index(lvalue);
        return result;
    }
    }
}

Value FunctionTranslator::lane_index(const Expr& lane) {
    if (lane.kind != ExprKind::lane) return nullptr;
    return b.with(Opcode::bit_and, scalar(*lane.operands[1]), room_of(*lane.operands[0]->type) - 1);
}

Lanes FunctionTranslator::part_of(Lanes whole, const Expr& part, Value index) {
    if (whole.size() == 3) whole.push_back(b.constant(whole[0]->type, 0));
    if (index) return {pick(b, whole, index)};
    Lanes lanes;
    for (unsigned i = 0; i < part.type->lanes; ++i) lanes.push_back(whole[part.components[i]]);
    return lanes;
}

Lanes FunctionTranslator::load(const Place& place) {
    const CType& type = *place.type;
    if (type.is_record()) {
        const Address copy = b.start_of(shared_.temporary(type));
        b.copy(copy, place.address, type.size, fragments_of(type));
        return {copy.tag, copy.offset};
    }
    if (place.index && !place.registers) {
        const Address at = b.element(place.address, b.bits_as(place.index, i64), size_of(type.scalar));
        const Value lane = load_scalar(b, at, type.scalar);
        return {type.lanes == 3 ? b.select(b.equals(place.index, 3), b.constant(lane->type, 0), lane) : lane};
    }
    Lanes whole;
    if (place.part && place.address.location != 0) {
        // `p[i].x` touches no other lane, so those may lie outside.
        for (unsigned i = 0; i < place.part->type->lanes; ++i) {
            const unsigned lane = place.part->components[i];
            whole.push_back(
                lane < type.lanes
                    ? load_scalar(b, b.moved(place.address, lane * size_of(type.scalar)), type.scalar)
                    : b.constant(type_for(type.scalar), 0));
        }
        return whole;
    }
    if (place.registers)
        for (Register* held : *place.registers) whole.push_back(b.get(held));
    else
        whole = load_lanes(b, place.address, type);
    return place.part ? part_of(std::move(whole), *place.part, place.index) : whole;
}

void FunctionTranslator::store_lane(const Place& place, unsigned lane, Value value) {
    if (place.registers) return b.set((*place.registers)[lane], value);
    const Scalar scalar = place.type->scalar;
    store_scalar(b, b.moved(place.address, lane * size_of(scalar)), scalar, value);
}

void FunctionTranslator::store(const Place& place, const Lanes& lanes) {
    const CType& type = *place.type;
    if (type.is_record()) {
        b.copy(place.address, {lanes[0], lanes[1], AddressSpace::private_, 16}, type.size,
               fragments_of(type));
    } else if (place.index && place.registers) {
        for (unsigned i = 0; i < type.lanes; ++i)
            store_lane(place, i, b.select(b.equals(place.index, i), lanes[0], b.get((*place.registers)[i])));
    } else if (place.index) {
        const Address at = b.element(place.address, b.bits_as(place.index, i64), size_of(type.scalar));
        b.if_(b.below(place.index, b.constant(i32, type.lanes)),
              [&] { store_scalar(b, at, type.scalar, lanes[0]); });
    } else if (place.part) {
        for (unsigned i = 0; i < lanes.size(); ++i)
            if (place.part->components[i] < type.lanes)
                store_lane(place, place.part->components[i], lanes[i]);
    } else if (place.registers || type.is_numeric()) {
        for (unsigned i = 0; i < lanes.size(); ++i) store_lane(place, i, lanes[i]);
        if (!place.registers && type.lanes == 3) store_lane(place, 3, b.constant(lanes[0]->type, 0));
    } else {
        b.store(place.address, type.is_pointer() ? b.make(Opcode::pack_pointer, i64, lanes) : lanes[0], 8);
    }
}

Lanes FunctionTranslator::assign(const Place& target, const Expr& source) {
    const CType& type = *source.type;
    if (type.is_record() && source.kind == ExprKind::load) {
        b.copy(target.address, place(*source.operands[0]).address, type.size, fragments_of(type));
        return {};
    }
    Lanes lanes = value(source);
    store(target, lanes);
    return lanes;
}

void FunctionTranslator::clear(const clc::Variable& variable) {
    const Place whole = place(variable);
    if (!whole.registers) return b.clear(shared_.object(variable));
    for (Register* held : *whole.registers) b.set(held, b.constant(held->type, 0));
}

void FunctionTranslator::initialize(const clc::Variable& variable,
                                    const std::vector<clc::Initializer>& stores) {
    if (shared_.zeroes_unset_objects || !stores.empty() || place(variable).registers) clear(variable);
    for (const clc::Initializer& initializer : stores) {
        Place target = place(variable);
        const Expr& source = *initializer.value;
        if (target.registers && source.type != target.type && target.type->is_vector()) {
            unsigned lane = initializer.offset / size_of(target.type->scalar);
            for (const Value each : value(source)) store_lane(target, lane++, each);
            continue;
        }
        if (!target.registers) target = {source.type, nullptr, b.moved(target.address, initializer.offset)};
        assign(target, source);
    }
}

} // namespace lazycl::compiler
