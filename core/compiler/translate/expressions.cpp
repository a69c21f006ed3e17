// Expressions. Instructions run in the order in which they are made, which is the contract's: left to right.
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {

using clc::Rounding;

std::vector<Lanes> FunctionTranslator::operands(const Expr& expr) {
    std::vector<Lanes> values;
    values.reserve(expr.operands.size());
    for (const Expr* operand : expr.operands) values.push_back(value(*operand));
    return values;
}

void FunctionTranslator::drop(const Expr& expr) {
    if (expr.kind == ExprKind::assign)
        assign(place(*expr.operands[0]), *expr.operands[1]);
    else if (expr.has_effects)
        value(expr);
}

Lanes FunctionTranslator::value(const Expr& expr) {
    const Expr* a = expr.operands.empty() ? nullptr : expr.operands[0];
    switch (expr.kind) {
    case ExprKind::load: return load(place(*a));
    case ExprKind::address:
    case ExprKind::decay: {
        const Address address = place(*a).address;
        return {address.tag, address.offset};
    }
    case ExprKind::swizzle:
    case ExprKind::lane: {
        Lanes whole = value(*a);
        return part_of(std::move(whole), expr, lane_index(expr));
    }
    case ExprKind::discard: drop(*a); return {};
    case ExprKind::comma: drop(*a); return value(*expr.operands[1]);
    case ExprKind::assign: {
        const Place target = place(*a);
        Lanes stored = value(*expr.operands[1]);
        store(target, stored);
        return stored;
    }
    case ExprKind::modify: return modify(expr);
    case ExprKind::logical:
    case ExprKind::conditional:
        if (a->type->is_scalar()) return branch(expr);
        [[fallthrough]];
    default: return compute(expr, operands(expr));
    }
}

/// An expression whose operands have all been evaluated.
Lanes FunctionTranslator::compute(const Expr& expr, std::vector<Lanes> values) {
    const CType& type = *expr.type;
    Lanes lanes;
    switch (expr.kind) {
    case ExprKind::constant:
        if (type.scalar == Scalar::f16) return {half_from_bits(b, b.constant(i32, expr.bits))};
        for (const ValueType part : types_for(type)) lanes.push_back(b.constant(part, expr.bits));
        if (lanes[0]->type == i32 && type.is_numeric()) lanes[0] = normalized(b, lanes[0], type.scalar);
        return lanes;
    case ExprKind::reinterpret: return reinterpreted(b, std::move(values[0]), *expr.operands[0]->type, type);
    case ExprKind::splat: lanes.assign(type.lanes, values[0][0]); return lanes;
    case ExprKind::vector:
    case ExprKind::call:
        for (const Lanes& part : values) lanes.insert(lanes.end(), part.begin(), part.end());
        if (expr.kind == ExprKind::vector) return lanes;
        lanes = UnitTranslator::call(b, shared_.routine(*expr.function, passed_on(expr)), std::move(lanes));
        // The next call of the function would overwrite its result.
        return type.is_record() ? load({&type, nullptr, {lanes[0], lanes[1], AddressSpace::private_, 16}})
                                : lanes;
    case ExprKind::builtin: return builtin(expr, values);
    default: break;
    }
    if (!type.is_numeric() || !expr.operands[0]->type->is_numeric()) return on_pointers(expr, values);
    for (unsigned i = 0; i < type.lanes; ++i) lanes.push_back(one_lane(expr, across(values, i)));
    return lanes;
}

Value FunctionTranslator::one_lane(const Expr& expr, const Lanes& x) {
    const Scalar from = expr.operands[0]->type->scalar;
    const auto is_zero = [&](unsigned i) { return b.equals(x[i], 0); };
    switch (expr.kind) {
    case ExprKind::convert: return convert(x[0], from, expr.type->scalar, expr.rounding, expr.saturate);
    case ExprKind::binary: return arithmetic(b, expr.op, from, x[0], x[1]);
    case ExprKind::compare: return truth_as(b, comparison(b, expr.op, from, x[0], x[1]), *expr.type);
    case ExprKind::conditional: return b.select(top_bit(b, x[0], from), x[1], x[2]);
    case ExprKind::logical: {
        const Value first = is_zero(0);
        const Opcode fails = expr.op == Operator::logical_and ? Opcode::bit_or : Opcode::bit_and;
        return truth_as(b, b.negation(b.apply(fails, first, is_zero(1))), *expr.type);
    }
    default: break;
    }
    if (expr.op == Operator::logical_not) return truth_as(b, is_zero(0), *expr.type);
    if (expr.op == Operator::bit_not) return normalized(b, b.negation(x[0]), from);
    if (is_float(from)) return canonical(b, b.make(Opcode::negate, x[0]->type, {x[0]}));
    return arithmetic(b, Operator::subtract, from, b.constant(x[0]->type, 0), x[0]);
}

Lanes FunctionTranslator::advanced(const Lanes& pointer, const CType& type, Operator op, Value count) {
    const std::uint64_t step = type.element->size;
    return {pointer[0],
            b.add(pointer[1], b.with(Opcode::multiply, count, op == Operator::add ? step : -step))};
}

Lanes FunctionTranslator::on_pointers(const Expr& expr, const std::vector<Lanes>& values) {
    const Lanes& x = values[0];
    switch (expr.kind) {
    case ExprKind::pointer_cast: return x;
    case ExprKind::pointer_to_integer: return {b.make(Opcode::pack_pointer, i64, x)};
    case ExprKind::integer_to_pointer:
        return {b.make(Opcode::pointer_tag, i32, x), b.make(Opcode::pointer_offset, i64, x)};
    case ExprKind::pointer_add: return advanced(x, *expr.type, expr.op, values[1][0]);
    case ExprKind::pointer_difference:
        return {b.with(Opcode::signed_divide, b.apply(Opcode::subtract, x[1], values[1][1]),
                       expr.operands[0]->type->element->size)};
    default: break;
    }
    const Lanes& y = values[1];
    if (expr.op != Operator::equal && expr.op != Operator::not_equal)
        return {comparison(b, expr.op, Scalar::i64, x[1], y[1])};
    Value same = b.constant(boolean, 1);
    for (std::size_t i = 0; i < x.size(); ++i)
        same = b.apply(Opcode::bit_and, same, b.compare(Opcode::equal, x[i], y[i]));
    return {expr.op == Operator::equal ? same : b.negation(same)};
}

/// `&&`, `||` and `?:` on a scalar, which skip an operand.
Lanes FunctionTranslator::branch(const Expr& expr) {
    const Value condition = scalar(*expr.operands[0]);
    if (expr.type->is_record()) {
        const Place copy{expr.type, nullptr, b.start_of(shared_.temporary(*expr.type))};
        b.if_(
            condition, [&] { assign(copy, *expr.operands[1]); }, [&] { assign(copy, *expr.operands[2]); });
        return {copy.address.tag, copy.address.offset};
    }
    std::vector<Register*> result;
    for (const ValueType type : types_for(*expr.type)) result.push_back(b.routine.new_register(type));
    const auto arm = [&](bool taken) {
        const bool skips = expr.kind == ExprKind::logical && taken == (expr.op == Operator::logical_or);
        const Lanes lanes = skips ? Lanes{b.constant(boolean, taken)}
                                  : value(*expr.operands[taken ? 1 : expr.operands.size() - 1]);
        for (std::size_t i = 0; i < result.size(); ++i) b.set(result[i], lanes[i]);
    };
    b.if_(
        condition, [&] { arm(true); }, [&] { arm(false); });
    Lanes lanes;
    for (Register* held : result) lanes.push_back(b.get(held));
    return lanes;
}

Lanes FunctionTranslator::modify(const Expr& expr) {
    const CType& type = *expr.operands[0]->type;
    const Place target = place(*expr.operands[0]);
    Lanes old = load(target);
    Lanes stored = value(*expr.operands[1]);
    if (type.is_pointer()) stored = advanced(old, type, expr.op, stored[0]);
    for (std::size_t i = 0; i < old.size() && !type.is_pointer(); ++i) {
        const Scalar wide = expr.computation->scalar;
        const Value widened = convert(old[i], type.scalar, wide, Rounding::nearest_even, false);
        const Rounding back = is_float(type.scalar) ? Rounding::nearest_even : Rounding::toward_zero;
        stored[i] = convert(arithmetic(b, expr.op, wide, widened, stored[i]), wide, type.scalar, back, false);
    }
    store(target, stored);
    return expr.postfix ? old : stored;
}

Value FunctionTranslator::convert(Value x, Scalar from, Scalar to, Rounding rounding, bool saturate) {
    if (from == to) return x;
    if (to == Scalar::boolean) return b.negation(b.equals(x, 0));
    if (!is_float(from) && !is_float(to)) return convert_integer(b, x, from, to, saturate);
    if (to == Scalar::f16) return to_half(x, from, rounding);
    if (from == Scalar::f16 && to == Scalar::f32) return canonical(b, x);
    const ValueType type = type_for(to);
    if (!is_float(to)) {
        constexpr Builtin to_whole[] = {Builtin::rint, Builtin::trunc, Builtin::ceil, Builtin::floor};
        if (rounding != Rounding::toward_zero)
            x = b.emit({Opcode::math, x->type, to_whole[static_cast<unsigned>(rounding)], 0, 0, {x}});
        const Scalar wide = size_of(to) < 4 ? Scalar::i32 : to;
        x = b.make(is_signed(wide) ? Opcode::to_signed : Opcode::to_unsigned, type, {x});
        return convert_integer(b, x, wide, to, true);
    }
    if (rounding != Rounding::nearest_even && size_of(from) >= size_of(to)) {
        const Scalar wide = is_float(from) ? from : clc::integer_scalar(8, is_signed(from));
        const Lanes arguments{convert(x, from, wide, rounding, false),
                              b.constant(i32, static_cast<unsigned>(rounding))};
        return helper(std::string("from_").append(name_of(wide)), to, arguments)[0];
    }
    if (is_float(from)) return canonical(b, b.make(Opcode::resize_float, type, {x}));
    if (from == Scalar::boolean) x = convert_integer(b, x, from, Scalar::i32, false);
    return b.make(is_signed(from) || size_of(from) < 4 ? Opcode::from_signed : Opcode::from_unsigned, type,
                  {x});
}

} // namespace lazycl::compiler
