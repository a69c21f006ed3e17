// Lvalues, loads and stores.
#include "instructions.hpp"
#include "lanes.hpp"
#include "translator.hpp"

#include <algorithm>
#include <numeric>

namespace lazycl::reference {
namespace {

using clc::ExprKind;

/// The pointer or lvalue lies in a packed struct's array, which promises no alignment.
bool in_packed_record(const clc::Expr* e) {
    for (;; e = e->operands[0]) {
        if (e->kind == ExprKind::member && e->operands[0]->type->custom_layout) return true;
        if (e->kind != ExprKind::member && e->kind != ExprKind::pointer_add && e->kind != ExprKind::decay &&
            e->kind != ExprKind::deref)
            return false;
    }
}

unsigned lane_bytes(const clc::CType& type) { return type.size / stored_lanes(type); }

Place lane_of(Place place, unsigned lane) {
    place.offset += lane * lane_bytes(*place.type);
    return place;
}

Instruction access_to(const Place& place, Handler run, std::uint64_t size) {
    return {.run = run,
            .a = place.base,
            .immediate = place.offset,
            .size = static_cast<std::uint32_t>(size),
            .alignment = std::min(place.alignment, 128U)};
}

} // namespace

Value value_at(Reg first) {
    Value value;
    std::iota(value.begin(), value.end(), first);
    return value;
}

Place Translator::place(const clc::Variable& variable) {
    const Home at = home(variable);
    return {.type = variable.type,
            .base = at.reg,
            .in_memory = at.object != 0,
            .space = variable.qualifiers.space,
            .alignment = variable.alignment,
            .location = code_.location};
}

Place Translator::place(const Expr& e) {
    Place result;
    switch (e.kind) {
    case ExprKind::temporary: initialize(*e.variable, e.initializers); [[fallthrough]];
    case ExprKind::variable: result = place(*e.variable); break;
    case ExprKind::deref:
        result = {.type = e.type,
                  .base = value(*e.operands[0])[0],
                  .in_memory = true,
                  .space = e.qualifiers.space,
                  .alignment = in_packed_record(&e) ? 1 : e.type->alignment};
        break;
    case ExprKind::member:
        result = place(*e.operands[0]);
        result.type = e.type;
        result.offset += e.field->offset;
        break;
    default: // swizzle and lane
        result = place(*e.operands[0]);
        result.lanes = &e;
        if (e.kind == ExprKind::swizzle) break;
        if (e.operands[1]->has_effects) result = pinned(result);
        result.index = code_.compute({.run = ins::extract,
                                      .a = value(*e.operands[1])[0],
                                      .immediate = stored_lanes(*result.type) - 1});
    }
    result.location = e.location;
    return result;
}

Place Translator::pinned(Place place) {
    if (place.in_memory) place.base = code_.pinned(place.base);
    return place;
}

Reg Translator::address(const Place& place) {
    if (place.offset == 0) return place.base;
    return code_.compute({.run = ins::pointer_add(clc::Scalar::i64),
                          .a = place.base,
                          .b = code_.constant(place.offset),
                          .immediate = 1});
}

Value Translator::padded(Value value, const CType& type) {
    if (type.lanes == 3) value[3] = code_.constant(0);
    return value;
}

Reg Translator::in_a_row(const Value& value, unsigned lanes) {
    if (std::equal(value.begin(), value.begin() + lanes, value_at(value[0]).begin())) return value[0];
    const Reg first = code_.allocate(lanes);
    for (unsigned i = 0; i < lanes; ++i) code_.move(first + static_cast<Reg>(i), value[i]);
    return first;
}

/// `to` is no part of the value.
void Translator::copy(Reg to, const Value& value, const CType& type) {
    if (type.is_void()) return;
    if (type.is_record())
        return code_.emit({.run = ins::move_many,
                           .out = to,
                           .a = value[0],
                           .size = static_cast<std::uint32_t>(slots_for(type.size))});
    for (Reg i = 0; i < type.lanes; ++i) code_.move(to + i, value[i]);
}

/// Loads a struct, or that many lanes of the type's scalar.
Value Translator::read(const Place& place, const CType& type, unsigned lanes) {
    code_.location = place.location;
    Instruction load = type.is_record()
                           ? access_to(place, ins::load_bytes, type.size)
                           : access_to(place, ins::load(lane_bytes(type), lanes), lanes * lane_bytes(type));
    if (type.scalar == clc::Scalar::boolean)
        return {code_.compute({.run = ins::mask, .a = code_.compute(load), .immediate = 1})};
    if (lanes == 1 && !type.is_record()) return {code_.compute(load)};
    load.out = code_.allocate(type.is_record() ? slots_for(type.size) : lanes);
    code_.emit(load);
    return value_at(load.out);
}

void Translator::write(const Place& place, const CType& type, unsigned lanes, const Value& value) {
    code_.location = place.location;
    Instruction store = type.is_record()
                            ? access_to(place, ins::store_bytes, type.size)
                            : access_to(place, ins::store(lane_bytes(type), lanes), lanes * lane_bytes(type));
    store.b = in_a_row(value, lanes);
    code_.emit(store);
    note_store(place, store.size);
}

void Translator::note_store(const Place& place, std::uint64_t size) {
    if (place.space == clc::AddressSpace::private_) return;
    const auto narrow = [&](std::uint32_t& grain) {
        grain = 1U << std::countr_zero(grain | place.alignment | place.offset | size);
    };
    if (place.space != clc::AddressSpace::local) narrow(result_.global_grain);
    if (place.space != clc::AddressSpace::global) narrow(result_.local_grain);
}

/// Emits an access to the lane in memory that `index` picks, unless that is a 3-vector's padding.
void Translator::with_indexed_lane(const Place& place, const std::function<void(const Place&)>& access) {
    const Label past = code_.label();
    if (place.type->lanes == 3)
        code_.jump({.run = comparing_jump(clc::Operator::equal, clc::Scalar::u64),
                    .a = place.index,
                    .b = code_.constant(3),
                    .immediate = 1},
                   past);
    Place lane = place;
    lane.base = code_.compute({.run = ins::pointer_add(clc::Scalar::i64),
                               .a = place.base,
                               .b = place.index,
                               .immediate = lane_bytes(*place.type)});
    lane.alignment = std::min(place.alignment, lane_bytes(*place.type));
    access(lane);
    code_.bind(past);
}

Value Translator::load(const Place& place) {
    const CType& type = *place.type;
    const Value registers = padded(value_at(place.base), type);
    if (place.lanes == nullptr) return place.in_memory ? read(place, type, type.lanes) : registers;

    if (place.lanes->kind == ExprKind::lane) {
        if (!place.in_memory)
            return {code_.compute(ins::pick, in_a_row(registers, stored_lanes(type)), place.index)};
        const Reg result = code_.compute(ins::move, code_.constant(0));
        with_indexed_lane(place, [&](const Place& lane) { code_.move(result, read(lane, type, 1)[0]); });
        return {result};
    }
    Value result{};
    for (unsigned i = 0; i < place.lanes->type->lanes; ++i) {
        const unsigned lane = place.lanes->components[i];
        result[i] =
            place.in_memory && lane < type.lanes ? read(lane_of(place, lane), type, 1)[0] : registers[lane];
    }
    return result;
}

/// Returns the value stored.
Value Translator::store(const Place& place, Value value) {
    const CType& type = *place.type;
    if (place.lanes != nullptr && place.lanes->kind == ExprKind::lane) {
        if (place.in_memory)
            with_indexed_lane(place, [&](const Place& lane) { write(lane, type, 1, value); });
        else
            code_.emit({.run = ins::put, .a = place.base, .b = place.index, .c = value[0]});
        return value;
    }
    if (place.lanes == nullptr && place.in_memory) {
        write(place, type, stored_lanes(type), padded(value, type));
        return value;
    }
    if (type.lanes == 1) {
        code_.hand_over(place.base, value[0]);
        return {place.base};
    }

    const unsigned count = place.lanes != nullptr ? place.lanes->type->lanes : type.lanes;
    // In `v = v.yx`, the first move would spoil the second one's source.
    for (Reg i = 0; i < static_cast<Reg>(count) && !place.in_memory; ++i) {
        const bool stays = place.lanes == nullptr && value[i] == place.base + i;
        if (!stays && value[i] >= place.base && value[i] < place.base + type.lanes)
            value[i] = code_.pinned(value[i]);
    }
    for (unsigned i = 0; i < count; ++i) {
        const unsigned lane = place.lanes != nullptr ? place.lanes->components[i] : i;
        if (!place.in_memory)
            code_.move(place.base + static_cast<Reg>(lane), value[i]);
        else if (lane < type.lanes)
            write(lane_of(place, lane), type, 1, {value[i]});
    }
    return value;
}

} // namespace lazycl::reference
