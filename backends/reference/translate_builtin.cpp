// Calls of built-in functions.
#include "images.hpp"
#include "instructions.hpp"
#include "lanes.hpp"
#include "translator.hpp"

#include "math/library.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::reference {
namespace {

using clc::Builtin;

Instruction math_call(Builtin builtin, clc::Scalar scalar) {
    const std::string name = fmt::format("lzm_{}_f{}", clc::info(builtin).name, 8 * clc::size_of(scalar));
    const math::HostFunction function = math::host_function(name);
    if (function == nullptr) throw Unsupported("the math library has no " + name);
    return {.run = ins::math, .immediate = std::bit_cast<Slot>(function)};
}

/// What the pointer, of that type, points at.
Place pointee(const clc::CType& type, Reg pointer, clc::Location location) {
    return {.type = type.element,
            .base = pointer,
            .in_memory = true,
            .space = type.pointee.space,
            .alignment = type.element->alignment,
            .location = location};
}

Reg first_register_of(Builtin query) {
    switch (query) {
    case Builtin::get_global_size: return fixed::global_size;
    case Builtin::get_global_id: return fixed::global_id;
    case Builtin::get_global_offset: return fixed::global_offset;
    case Builtin::get_local_size: return fixed::local_size;
    case Builtin::get_enqueued_local_size: return fixed::enqueued_size;
    case Builtin::get_local_id: return fixed::local_id;
    case Builtin::get_num_groups: return fixed::num_groups;
    default: return fixed::group_id;
    }
}

} // namespace

Value Translator::builtin(const Expr& e, const std::vector<Value>& x) {
    using enum clc::BuiltinGroup;
    if (computes_with_halves(e)) return on_halves(e, x);
    switch (clc::info(e.builtin).group) {
    case work_item: return query(e, x);
    case clc::BuiltinGroup::math: return this->math(e, x);
    case clc::BuiltinGroup::geometric: return this->geometric(e, x);
    case clc::BuiltinGroup::relational: return this->relational(e, x);
    case clc::BuiltinGroup::vector_memory: return this->vector_memory(e, x);
    case synchronization:
    case collective:
    case async: return meeting(e, x);
    case address_space:
        return {code_.compute(
            {.run = ins::in_space, .a = x[0][0], .immediate = static_cast<Slot>(e.type->pointee.space)})};
    case shuffle: {
        const std::size_t sources = x.size() - 1;
        Value row{};
        row.fill(all_lanes(e, x, sources));
        const Instruction modulo{.run = ins::extract, .immediate = sources * e.operands[0]->type->lanes - 1};
        const Value picks[] = {row, lanewise(modulo, e.type->lanes, {&x.back(), 1})};
        return lanewise({.run = ins::pick}, e.type->lanes, picks);
    }
    case atomic: {
        if (e.builtin == Builtin::atomic_add_exact) {
            const auto size = static_cast<std::uint32_t>(e.operands[1]->type->size);
            code_.emit(
                {.run = ins::add_exactly, .a = x[0][0], .b = x[1][0], .size = size, .alignment = size});
            return {};
        }
        if (clc::is_float(e.type->scalar) && e.builtin != Builtin::atomic_xchg) return float_atomic(e, x);
        const Handler run = ins::atomic(clc::integer_scalar(e.type->size, clc::is_signed(e.type->scalar)));
        note_store(pointee(*e.operands[0]->type, x[0][0], e.location), e.type->size);
        return lanewise(
            {.run = run, .size = static_cast<std::uint32_t>(e.builtin), .alignment = e.type->alignment}, 1,
            x);
    }
    case image: {
        const bool writes = e.type->is_void();
        const Reg first = all_lanes(e, x, x.size());
        const Reg colour = code_.allocate(4);
        // The format, and so the size of a pixel, is known only at the launch.
        if (writes) note_store(pointee(*e.operands[0]->type, x[0][0], e.location), 1);
        code_.emit({.run = writes ? ins::write_image : ins::read_image,
                    .out = colour,
                    .a = first,
                    .b = static_cast<Reg>(e.operands[0]->type->image),
                    .c = !writes && clc::is_float(e.operands[3]->type->scalar) ? 1 : 0,
                    .size = static_cast<std::uint32_t>(e.builtin)});
        return value_at(colour);
    }
    case output:
        result_.prints = true;
        code_.emit({.run = ins::print, .a = all_lanes(e, x, x.size()), .immediate = std::bit_cast<Slot>(&e)});
        return {code_.constant(0)};
    default: return lanewise({.run = builtin_lane(e.builtin, e.operands[0]->type->scalar)}, e.type->lanes, x);
    }
}

/// Puts the lanes of the first `count` operands into a run of registers.
Reg Translator::all_lanes(const Expr& e, const std::vector<Value>& x, std::size_t count) {
    const Reg first = code_.top;
    for (std::size_t i = 0; i < count; ++i)
        for (unsigned lane = 0; lane < e.operands[i]->type->lanes; ++lane)
            code_.move(code_.allocate(), x[i][lane]);
    return first;
}

Value Translator::query(const Expr& e, const std::vector<Value>& x) {
    if (e.builtin == Builtin::get_work_dim) return {fixed::work_dim};
    const Reg first = first_register_of(e.builtin);
    result_.observes_group |= first >= fixed::local_size;
    if (e.operands[0]->kind == clc::ExprKind::constant)
        return {first + static_cast<Reg>(std::min<Slot>(e.operands[0]->bits, 3))};
    const Reg dimension =
        code_.compute(builtin_lane(Builtin::min, clc::Scalar::u32), x[0][0], code_.constant(3));
    return {code_.compute(ins::pick, first, dimension)};
}

Value Translator::math(const Expr& e, const std::vector<Value>& x) {
    Value result{};
    if (e.builtin == Builtin::nan) {
        result.fill(code_.constant(canonical_nan(e.type->scalar)));
        return result;
    }
    Instruction call = math_call(e.builtin, e.operands[0]->type->scalar);
    const CType& last = *e.operands.back()->type;
    if (!last.is_pointer()) return lanewise(call, e.type->lanes, x);

    Value stored{};
    call.run = ins::math_pair;
    for (unsigned i = 0; i < e.type->lanes; ++i) {
        call.out = result[i] = code_.allocate(2);
        call.a = x[0][i];
        call.b = x[x.size() - 2][i];
        code_.emit(call);
        stored[i] = call.out + 1;
    }
    if (last.element->scalar == clc::Scalar::f16) stored = converted(stored, *e.type, *last.element);
    store(pointee(last, x.back()[0], e.location), stored);
    return result;
}

Reg Translator::dot(const CType& type, const Value& a, const Value& b) {
    const Value x[] = {a, b};
    const Value products =
        lanewise({.run = operator_lane(clc::Operator::multiply, type.scalar)}, type.lanes, x);
    Reg sum = products[0];
    for (unsigned i = 1; i < type.lanes; ++i)
        sum = code_.compute(operator_lane(clc::Operator::add, type.scalar), sum, products[i]);
    return sum;
}

/// `length` or `normalize`.
Value Translator::length_or_direction(const CType& type, Value v, bool direction) {
    const auto apply = [&](clc::Operator op, Reg a, Reg b) {
        return code_.compute(operator_lane(op, type.scalar), a, b);
    };
    const auto largest = [&] {
        const Value sizes = lanewise(math_call(Builtin::fabs, type.scalar), type.lanes, {&v, 1});
        Reg most = sizes[0];
        for (unsigned i = 1; i < type.lanes; ++i)
            most = code_.compute(builtin_lane(Builtin::max, type.scalar), most, sizes[i]);
        return most;
    };
    if (direction) {
        const Reg most = largest();
        for (unsigned i = 0; i < type.lanes; ++i)
            v[i] = code_.compute(tame_infinity(type.scalar), v[i], most);
    }
    const Reg scale = code_.compute(length_scale(type.scalar), largest());
    for (unsigned i = 0; i < type.lanes; ++i) v[i] = apply(clc::Operator::multiply, v[i], scale);
    const Value squares{dot(type, v, v)};
    const Reg root = lanewise(math_call(Builtin::sqrt, type.scalar), 1, {&squares, 1})[0];
    if (!direction) return {apply(clc::Operator::divide, root, scale)};
    for (unsigned i = 0; i < type.lanes; ++i)
        v[i] = code_.compute(ins::choose, root, apply(clc::Operator::divide, v[i], root), v[i]);
    return v;
}

Value Translator::geometric(const Expr& e, const std::vector<Value>& x) {
    const CType& type = *e.operands[0]->type;
    const Handler subtract = operator_lane(clc::Operator::subtract, type.scalar);
    if (e.builtin == Builtin::dot) return {dot(type, x[0], x[1])};
    if (e.builtin == Builtin::distance)
        return length_or_direction(type, lanewise({.run = subtract}, type.lanes, x), false);
    if (e.builtin != Builtin::cross) return length_or_direction(type, x[0], e.builtin == Builtin::normalize);

    const Handler multiply = operator_lane(clc::Operator::multiply, type.scalar);
    Value result{};
    for (unsigned i = 0; i < 3; ++i) {
        const Reg plus = code_.compute(multiply, x[0][(i + 1) % 3], x[1][(i + 2) % 3]);
        const Reg minus = code_.compute(multiply, x[0][(i + 2) % 3], x[1][(i + 1) % 3]);
        result[i] = code_.compute(subtract, plus, minus);
    }
    result[3] = code_.constant(0);
    return result;
}

Value Translator::relational(const Expr& e, const std::vector<Value>& x) {
    const CType& type = *e.operands[0]->type;
    if (e.builtin == Builtin::select && type.is_vector())
        return chosen(x[2], *e.operands[2]->type, x[1], x[0]);
    if (e.builtin == Builtin::select) return {code_.compute(ins::choose, x[2][0], x[1][0], x[0][0])};
    if (e.builtin == Builtin::any || e.builtin == Builtin::all) {
        const Handler combine = operator_lane(
            e.builtin == Builtin::any ? clc::Operator::bit_or : clc::Operator::bit_and, type.scalar);
        Reg bits = x[0][0];
        for (unsigned i = 1; i < type.lanes; ++i) bits = code_.compute(combine, bits, x[0][i]);
        return {code_.compute(
            {.run = ins::extract, .a = bits, .immediate = 1, .size = 8 * clc::size_of(type.scalar) - 1})};
    }
    const Value result = lanewise({.run = builtin_lane(e.builtin, type.scalar)}, type.lanes, x);
    return e.builtin == Builtin::bitselect ? result : masked(result, *e.type);
}

Value Translator::vector_memory(const Expr& e, const std::vector<Value>& x) {
    const CType& pointer = *e.operands.back()->type;
    const CType& lane = *pointer.element;
    const std::uint64_t step = lane.size * (e.aligned && e.width == 3 ? 4 : e.width);
    const Reg at = code_.compute({.run = ins::pointer_add(clc::Scalar::i64),
                                  .a = x.back()[0],
                                  .b = x[x.size() - 2][0],
                                  .immediate = step});
    Place target = pointee(pointer, at, e.location);
    if (e.aligned) target.alignment = step;

    if (e.builtin == Builtin::vload) return read(target, lane, e.width);
    if (e.builtin == Builtin::vload_half) {
        const Value halves = read(target, lane, e.width);
        return lanewise({.run = conversion(clc::Scalar::f16, clc::Scalar::f32, false)}, e.width,
                        {&halves, 1});
    }
    Value stored = x[0];
    if (e.builtin == Builtin::vstore_half)
        stored = lanewise({.run = conversion(e.operands[0]->type->scalar, clc::Scalar::f16, false),
                           .immediate = static_cast<Slot>(e.rounding)},
                          e.width, {x.data(), 1});
    write(target, lane, e.width, stored);
    return {};
}

Value Translator::float_atomic(const Expr& e, const std::vector<Value>& x) {
    using enum clc::Collective::Operation;
    const auto operation = e.builtin == Builtin::atomic_fetch_add   ? add
                           : e.builtin == Builtin::atomic_fetch_min ? min
                                                                    : max;
    note_store(pointee(*e.operands[0]->type, x[0][0], e.location), e.type->size);
    return {
        code_.compute({.run = ins::float_atomic(e.type->size),
                       .a = x[0][0],
                       .b = x[1][0],
                       .c = code_.constant(std::bit_cast<Slot>(combining_lane(operation, e.type->scalar))),
                       .alignment = e.type->alignment})};
}

/// Barriers, async copies and collective functions. The group leaves the result in `out`.
Value Translator::meeting(const Expr& e, const std::vector<Value>& x) {
    if (e.builtin == Builtin::mem_fence || e.builtin == Builtin::prefetch) return {};
    result_.observes_group = true;
    ++meetings_;
    Instruction meet{.run = ins::meet, .c = trail_, .immediate = static_cast<Slot>(e.builtin)};
    if (clc::info(e.builtin).group == clc::BuiltinGroup::collective) {
        meet.a = all_lanes(e, x, x.size());
        meet.size = e.type->lanes;
        meet.alignment = static_cast<std::uint32_t>(e.type->scalar);
        meet.out = code_.allocate(meet.size);
        code_.emit(meet);
        return value_at(meet.out);
    }
    if (clc::info(e.builtin).group == clc::BuiltinGroup::async) {
        meet.a = all_lanes(e, x, x.size());
        meet.size = x.size();
    }
    if (!e.type->is_void()) {
        const Place destination = pointee(*e.operands[0]->type, 0, e.location);
        meet.alignment = destination.type->size;
        meet.out = code_.allocate();
        note_store(destination, destination.type->size);
    }
    code_.emit(meet);
    return {meet.out};
}

} // namespace lazycl::reference
