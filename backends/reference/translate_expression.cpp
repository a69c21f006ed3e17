// Expressions. A value may lie in a variable's own registers, so it is pinned before anything that follows it
// has an effect.
#include "instructions.hpp"
#include "lanes.hpp"
#include "translator.hpp"

#include <algorithm>

namespace lazycl::reference {
namespace {

using clc::ExprKind;

Slot all_ones(unsigned bytes) { return ~Slot{0} >> (64 - 8 * bytes); }

} // namespace

Value Translator::value(const Expr& e) {
    const auto operand = [&](std::size_t i) -> const Expr& { return *e.operands[i]; };
    Value result{};
    switch (e.kind) {
    case ExprKind::constant: return {code_.constant(e.bits)};
    case ExprKind::load: return load(place(operand(0)));
    case ExprKind::address:
    case ExprKind::decay: return {address(place(operand(0)))};
    case ExprKind::swizzle: {
        const Value whole = padded(value(operand(0)), *operand(0).type);
        for (unsigned i = 0; i < e.type->lanes; ++i) result[i] = whole[e.components[i]];
        return result;
    }
    case ExprKind::lane: {
        const auto x = operands(e);
        const unsigned lanes = stored_lanes(*operand(0).type);
        const Reg index = code_.compute({.run = ins::extract, .a = x[1][0], .immediate = lanes - 1});
        return {code_.compute(ins::pick, in_a_row(padded(x[0], *operand(0).type), lanes), index)};
    }
    case ExprKind::convert: return converted(value(operand(0)), *operand(0).type, *e.type, &e);
    case ExprKind::reinterpret: return reinterpreted(e);
    case ExprKind::splat: result.fill(value(operand(0))[0]); return result;
    case ExprKind::vector: {
        const auto parts = operands(e);
        auto* next = result.data();
        for (std::size_t i = 0; i < parts.size(); ++i)
            next = std::copy_n(parts[i].data(), operand(i).type->lanes, next);
        return result;
    }
    case ExprKind::pointer_cast:
        result = value(operand(0));
        if (const auto space = e.type->pointee.space; space < operand(0).type->pointee.space) {
            code_.location = e.location;
            code_.emit({.run = ins::require_space, .a = result[0], .immediate = static_cast<Slot>(space)});
        }
        return result;
    case ExprKind::pointer_to_integer:
    case ExprKind::integer_to_pointer: return value(operand(0));
    case ExprKind::discard: discard(operand(0)); return result;
    case ExprKind::pointer_add: {
        const Reg pointer = value(operand(0))[0];
        return {pointer_moved(e, operand(1).has_effects ? code_.pinned(pointer) : pointer, operand(1))};
    }
    case ExprKind::conditional: return conditional(e);
    case ExprKind::comma: discard(operand(0)); return value(operand(1));
    case ExprKind::assign: {
        const Place target = operand(1).has_effects ? pinned(place(operand(0))) : place(operand(0));
        return store(target, value(operand(1)));
    }
    case ExprKind::modify: return modify(e, true);
    case ExprKind::call: return call(e);
    case ExprKind::builtin: return builtin(e, operands(e));
    default: return operation(e);
    }
}

void Translator::discard(const Expr& e) {
    if (e.kind == ExprKind::modify)
        modify(e, false);
    else
        value(e);
}

Value Translator::pinned(Value value, const CType& type) {
    for (unsigned i = 0; i < type.lanes && !type.is_record(); ++i) value[i] = code_.pinned(value[i]);
    return value;
}

std::vector<Value> Translator::operands(const Expr& e) {
    const auto last_effect =
        std::find_if(e.operands.rbegin(), e.operands.rend(), [](auto* x) { return x->has_effects; });
    const std::size_t until = e.operands.rend() - last_effect;
    std::vector<Value> values;
    for (const Expr* operand : e.operands) {
        const Value result = value(*operand);
        values.push_back(values.size() + 1 < until ? pinned(result, *operand->type) : result);
    }
    code_.location = e.location;
    return values;
}

Value Translator::lanewise(Instruction instruction, unsigned lanes, std::span<const Value> operands) {
    Value result{};
    for (unsigned i = 0; i < lanes; ++i) {
        const auto lane = [&](std::size_t operand) {
            return operand < operands.size() ? operands[operand][i] : 0;
        };
        instruction.a = lane(0);
        instruction.b = lane(1);
        instruction.c = lane(2);
        result[i] = code_.compute(instruction);
    }
    return result;
}

/// A test gives 1 for true, but in a vector true is -1.
Value Translator::masked(Value truths, const CType& type) {
    if (!type.is_vector()) return truths;
    return lanewise({.run = ins::mask, .immediate = all_ones(clc::size_of(type.scalar))}, type.lanes,
                    {&truths, 1});
}

/// As `by` says, or else as a cast does.
Value Translator::converted(const Value& value, const CType& from, const CType& to, const Expr* by) {
    if (from.scalar == to.scalar) return value;
    const bool saturate = by != nullptr && by->saturate;
    const bool integers =
        clc::is_integer(from.scalar) && clc::is_integer(to.scalar) && to.scalar != clc::Scalar::boolean;
    const bool same_bits = from.size == to.size || (from.size < to.size && !clc::is_signed(from.scalar));
    if (integers && same_bits && !saturate) return value;
    clc::Rounding rounding =
        clc::is_float(to.scalar) ? clc::Rounding::nearest_even : clc::Rounding::toward_zero;
    if (by != nullptr) rounding = by->rounding;
    return lanewise(
        {.run = conversion(from.scalar, to.scalar, saturate), .immediate = static_cast<Slot>(rounding)},
        to.lanes, {&value, 1});
}

Value Translator::reinterpreted(const Expr& e) {
    const Value source = padded(value(*e.operands[0]), *e.operands[0]->type);
    const unsigned from = clc::size_of(e.operands[0]->type->scalar);
    const unsigned to = clc::size_of(e.type->scalar);
    if (from == to) return source;
    Value result{};
    for (unsigned i = 0; i < e.type->lanes; ++i) {
        const unsigned first = i * to / from;
        result[i] = source[first];
        if (to < from)
            result[i] = code_.compute({.run = ins::extract,
                                       .a = result[i],
                                       .immediate = all_ones(to),
                                       .size = 8 * (i * to % from)});
        for (unsigned part = 1; part < to / from; ++part)
            result[i] = code_.compute(
                {.run = ins::insert, .a = result[i], .b = source[first + part], .size = 8 * from * part});
    }
    return result;
}

/// unary, binary, compare, logical and pointer_difference.
Value Translator::operation(const Expr& e) {
    const CType& type = *e.operands[0]->type;
    if (e.kind == ExprKind::logical && type.is_scalar()) {
        const Reg result = code_.compute(ins::move, code_.constant(0));
        const Label past = code_.label();
        branch(e, false, past);
        code_.move(result, code_.constant(1));
        code_.bind(past);
        return {result};
    }
    const auto x = operands(e);
    if (type.is_pointer() && e.op != clc::Operator::equal && e.op != clc::Operator::not_equal) {
        const bool ordering = e.kind == ExprKind::compare;
        const Reg distance =
            code_.compute({.run = ins::pointer_difference,
                           .a = x[0][0],
                           .b = x[1][0],
                           .immediate = ordering ? 1 : std::max<Slot>(type.element->size, 1)});
        return {ordering ? code_.compute(operator_lane(e.op, clc::Scalar::i64), distance, code_.constant(0))
                         : distance};
    }
    const Value result = lanewise({.run = operator_lane(e.op, type.scalar)}, type.lanes, x);
    const bool test =
        e.kind == ExprKind::compare || e.kind == ExprKind::logical || e.op == clc::Operator::logical_not;
    return test ? masked(result, *e.type) : result;
}

/// By the top bit of each lane of the mask.
Value Translator::chosen(const Value& mask, const CType& mask_type, const Value& set, const Value& clear) {
    const Instruction top_bit{
        .run = ins::extract, .immediate = 1, .size = 8 * clc::size_of(mask_type.scalar) - 1};
    const Value x[] = {lanewise(top_bit, mask_type.lanes, {&mask, 1}), set, clear};
    return lanewise({.run = ins::choose}, mask_type.lanes, x);
}

Value Translator::conditional(const Expr& e) {
    if (e.operands[0]->type->is_vector()) {
        const auto x = operands(e);
        return chosen(x[0], *e.operands[0]->type, x[1], x[2]);
    }
    const Reg result = code_.allocate(registers_for(*e.type));
    const Label otherwise = code_.label();
    const Label past = code_.label();
    branch(*e.operands[0], false, otherwise);
    copy(result, value(*e.operands[1]), *e.type);
    code_.jump({.run = ins::jump}, past);
    code_.bind(otherwise);
    copy(result, value(*e.operands[2]), *e.type);
    code_.bind(past);
    return value_at(result);
}

/// `e` is the pointer_add or modify.
Reg Translator::pointer_moved(const Expr& e, Reg pointer, const Expr& count) {
    // The instruction widens an index by itself.
    const bool widened = count.kind == ExprKind::convert && !count.saturate &&
                         clc::is_integer(count.operands[0]->type->scalar);
    const Expr& index = widened ? *count.operands[0] : count;
    const std::uint64_t size = e.type->element->size;
    return code_.compute({.run = ins::pointer_add(index.type->scalar),
                          .a = pointer,
                          .b = value(index)[0],
                          .immediate = e.op == clc::Operator::subtract ? 0 - size : size});
}

Value Translator::modify(const Expr& e, bool wanted) {
    const Expr& right = *e.operands[1];
    const bool gives_old = wanted && e.postfix;
    const Place target = right.has_effects ? pinned(place(*e.operands[0])) : place(*e.operands[0]);
    const Value old = right.has_effects || gives_old ? pinned(load(target), *e.type) : load(target);
    Value result{};
    if (e.type->is_pointer()) {
        result[0] = pointer_moved(e, old[0], right);
    } else {
        const Value x[] = {converted(old, *e.type, *e.computation), value(right)};
        result = lanewise({.run = operator_lane(e.op, e.computation->scalar)}, e.type->lanes, x);
        result = converted(result, *e.computation, *e.type);
    }
    result = store(target, result);
    return gives_old ? old : result;
}

} // namespace lazycl::reference
