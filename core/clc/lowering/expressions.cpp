#include "clc/analysis/walk.hpp"
#include "clc/lowering/function_writer.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

/// Compilers limit how deep brackets nest, so a deep expression is cut into pieces of this many levels.
constexpr unsigned levels_in_a_piece = 32;

const CType& unsigned_like(const CType& type) {
    return *numeric_type(integer_scalar(size_of(type.scalar), false), type.lanes);
}

/// The value of a constant integer, or of a splat of one.
std::optional<std::int64_t> constant_integer(const Expr& expr) {
    if (expr.kind == ExprKind::splat) return constant_integer(*expr.operands[0]);
    if (expr.kind != ExprKind::constant) return {};
    return integer_value(expr.bits, expr.type->scalar);
}

} // namespace

bool FunctionWriter::has_effects(const Expr& expr) {
    if (!expr.has_effects) return false;
    if (is_store(expr) || expr.kind == ExprKind::temporary) return true;
    if (expr.kind == ExprKind::call && !unit_.conduct(*expr.function).pure) return true;
    if (expr.kind == ExprKind::builtin && acts(expr)) return true;
    if (const auto known = effectful_.find(&expr); known != effectful_.end()) return known->second;
    const bool found = std::any_of(expr.operands.begin(), expr.operands.end(),
                                   [&](const Expr* operand) { return has_effects(*operand); });
    return effectful_[&expr] = found;
}

std::string FunctionWriter::temporary(const CType& type) {
    std::string name = fmt::format("t{}", ++temporaries_);
    top_.add(types_.value(type, name) + ";");
    return name;
}

Code FunctionWriter::keep(const Code& code, const CType& type) {
    if (code.stable && code.text.size() < 80) return code;
    const std::string name = temporary(type);
    effects_.push_back(name + " = " + code.item());
    return {name, Binding::postfix, true};
}

Code FunctionWriter::enclosed(const std::function<Code()>& work) {
    std::vector<std::string> outer = std::exchange(effects_, {});
    Code result = work();
    std::vector<std::string> parts = std::exchange(effects_, std::move(outer));
    if (parts.empty()) return result;
    if (!result.text.empty()) parts.push_back(result.item());
    return {join(parts), Binding::comma};
}

Code FunctionWriter::enclosed_value(const Expr& expr, Want want) {
    return enclosed([&] { return value(expr, want); });
}

Code FunctionWriter::enclosed_effects(const Expr& expr) {
    return enclosed([&] {
        drop(expr);
        return Code{};
    });
}

std::vector<Code> FunctionWriter::operands(const Expr& expr, const std::vector<Want>& wants) {
    std::size_t last_effect = 0;
    for (std::size_t i = 0; i < expr.operands.size(); ++i)
        if (has_effects(*expr.operands[i])) last_effect = i;
    std::vector<Code> codes;
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
        const Expr& operand = *expr.operands[i];
        const Code code = expr.kind == ExprKind::pointer_add && i == 1
                              ? index(operand)
                              : value(operand, wants[std::min(i, wants.size() - 1)]);
        codes.push_back(i < last_effect ? keep(code, *operand.type) : code);
    }
    return codes;
}

/// C extends an index by itself.
Code FunctionWriter::index(const Expr& expr) {
    const bool extends =
        expr.kind == ExprKind::convert && !expr.saturate &&
        (expr.operands[0]->type->scalar == Scalar::i32 || expr.operands[0]->type->scalar == Scalar::u32);
    return value(extends ? *expr.operands[0] : expr);
}

void FunctionWriter::drop(const Expr& expr) {
    if (!has_effects(expr)) return;
    const bool branches = (expr.kind == ExprKind::logical || expr.kind == ExprKind::conditional) &&
                          expr.operands[0]->type->is_scalar();
    if (branches) {
        const Code condition = value(*expr.operands[0]);
        std::array<Code, 2> arms{Code{"0"}, Code{"0"}};
        for (std::size_t i = 1; i < expr.operands.size(); ++i)
            if (has_effects(*expr.operands[i]))
                arms[expr.op == Operator::logical_or ? 1 : i - 1] = enclosed_effects(*expr.operands[i]);
        effects_.push_back(choice(condition, cast("void", arms[0]), cast("void", arms[1])).text);
    } else if (expr.kind == ExprKind::assign) {
        assign(expr, {});
    } else if (expr.kind == ExprKind::modify) {
        modify(expr, {});
    } else if (expr.kind == ExprKind::call && !unit_.conduct(*expr.function).pure) {
        const Code code = call(expr);
        effects_.push_back(code.text);
    } else if (is_builtin_of(expr, BuiltinGroup::atomic)) {
        const Code code = atomic(expr);
        effects_.push_back(code.text);
    } else if (expr.kind == ExprKind::builtin && acts(expr)) {
        builtin(expr, Want::number);
    } else if (expr.kind == ExprKind::temporary) {
        place(expr, false);
    } else {
        for (const Expr* operand : expr.operands) drop(*operand);
    }
}

Code FunctionWriter::value(const Expr& expr, Want want) {
    if (expr.type->is_void()) {
        drop(expr);
        return {};
    }
    // A pointer is never cut off, since it may have been given another address space than its type says.
    const bool cut = ++nesting_ % levels_in_a_piece == 0 && expr.type->is_numeric();
    const Code code = compute(expr, want);
    --nesting_;
    return cut ? keep(code, *expr.type) : code;
}

Code FunctionWriter::compute(const Expr& expr, Want want) {
    const CType& type = *expr.type;
    const Expr* a = expr.operands.empty() ? nullptr : expr.operands[0];
    switch (expr.kind) {
    case ExprKind::constant:
        if (!type.is_numeric()) return types_.zero(type);
        types_.type(type);
        return literal(type.scalar, expr.bits);
    case ExprKind::load: return load(place(*a, false), want);
    case ExprKind::address:
    case ExprKind::decay: return address(expr);
    case ExprKind::swizzle: return swizzle(value(*a, want), expr);
    case ExprKind::lane: return lane_of_value(expr, want);
    case ExprKind::convert: {
        const Code converted = convert(value(*a), *a->type, type, expr.rounding, expr.saturate);
        return is_float(a->type->scalar) ? settle(converted, type, want) : converted;
    }
    case ExprKind::reinterpret: return reinterpret(value(*a, Want::bits), *a->type, type);
    case ExprKind::splat:
    case ExprKind::vector: return vector_of(types_.type(type), operands(expr, {want}));
    case ExprKind::pointer_cast:
    case ExprKind::pointer_to_integer:
    case ExprKind::integer_to_pointer: return cast(types_.type(type), value(*a));
    case ExprKind::unary: return settle(unary(expr), type, want);
    case ExprKind::binary: {
        const auto codes = operands(expr);
        return settle(binary(expr.op, codes[0], codes[1], *expr.operands[1], type), type, want);
    }
    case ExprKind::logical:
        if (type.is_scalar()) {
            const Code first = value(*a);
            return guarded(infix(first, expr.op, enclosed_value(*expr.operands[1])), expr);
        }
        return logical_lanes(expr);
    case ExprKind::compare:
    case ExprKind::pointer_add: {
        if (opaque_tests_.contains(&expr)) return opaque_test(expr);
        const auto codes = operands(expr);
        return infix(codes[0], expr.op, codes[1]);
    }
    case ExprKind::pointer_difference: {
        const auto codes = operands(expr);
        return cast("long", infix(codes[0], Operator::subtract, codes[1]));
    }
    case ExprKind::conditional: return conditional(expr, want);
    case ExprKind::comma: drop(*a); return value(*expr.operands[1], want);
    case ExprKind::assign: return assign(expr, want);
    case ExprKind::modify: return modify(expr, want);
    case ExprKind::call: {
        Code result = call(expr);
        if (!unit_.conduct(*expr.function).pure) result = keep(result, type);
        return unit_.nans.holding(*expr.function) == Holding::loose ? settle(result, type, want) : result;
    }
    default: return builtin(expr, want);
    }
}

/// Side effects in the arms of `code` must happen now and once.
Code FunctionWriter::guarded(const Code& code, const Expr& expr) {
    const bool effects = std::any_of(expr.operands.begin() + 1, expr.operands.end(),
                                     [&](const Expr* arm) { return has_effects(*arm); });
    return effects ? keep({code.text, code.binding}, *expr.type) : code;
}

Code FunctionWriter::settle(const Code& computed, const CType& type, Want want) {
    if (want == Want::number || !is_float(type.scalar)) return computed;
    return invoke(unit_.helpers.get({"canonical", &type}), {computed});
}

/// For the result of anything that a compiler might turn into a negation.
Code FunctionWriter::wrap(const Code& computed, const CType& type) {
    if (unit_.on_cpu() || size_of(type.scalar) != 2) return computed;
    return invoke(unit_.helpers.get({"wrap", &type}), {computed});
}

Code FunctionWriter::reinterpret(const Code& code, const CType& from, const CType& to) {
    if (&from == &to) return code;
    if (code.unsigned_binding && &to == &unsigned_like(from)) {
        const std::size_t start = code.text.find('(') + 1;
        return {code.text.substr(start, code.text.size() - start - 1), *code.unsigned_binding, code.stable};
    }
    if (from.lanes == 3 && to.lanes != 3) return reinterpret(pad(code, from), storage_type(from), to);
    if (to.lanes == 3 && from.lanes != 3) return suffix(reinterpret(code, from, storage_type(to)), ".xyz");
    Code result = invoke("as_" + types_.type(to), {code});
    result.stable = code.stable;
    return result;
}

Code FunctionWriter::convert(const Code& code, const CType& from, const CType& to, Rounding rounding,
                             bool saturate) {
    if (&from == &to) return code;
    if (to.scalar == Scalar::boolean) return infix(code, Operator::not_equal, types_.zero(from));
    const CType& promoted = *numeric_type(Scalar::i32, from.lanes);
    if (unit_.helpers.is_fragile(from.scalar) && (saturate || &to == &promoted)) {
        const std::string widen = unit_.helpers.get({"widen", &from, nullptr, {}, {&promoted, &from}});
        return convert(invoke(widen, {code}), promoted, to, rounding, saturate);
    }
    const auto helper = [&](std::string_view name, std::optional<Rounding> mode) {
        return invoke(unit_.helpers.get({name, &to, &from, mode, {&to, &from}}), {code});
    };
    if (is_float(from.scalar) && is_integer(to.scalar)) return helper("to_integer", rounding);
    if (is_integer(to.scalar) && saturate && from.scalar != Scalar::boolean) return helper("saturate", {});
    if (is_float(to.scalar) && rounding != Rounding::nearest_even &&
        size_of(from.scalar) >= size_of(to.scalar))
        return helper(is_float(from.scalar) ? "from_double" : "from_integer", rounding);
    const Code plain =
        to.is_scalar() ? cast(types_.type(to), code) : invoke("convert_" + types_.type(to), {code});
    return size_of(from.scalar) > size_of(to.scalar) ? wrap(plain, to) : plain;
}

Code FunctionWriter::opaque_test(const Expr& compare) {
    auto codes = operands(compare);
    const CType* type = compare.operands[0]->type;
    if (type->is_pointer()) {
        type = numeric_type(Scalar::u64);
        for (Code& code : codes) code = cast("ulong", code);
    }
    return infix(invoke(unit_.helpers.get({"opaque", type}), {codes[0]}), compare.op, codes[1]);
}

Code FunctionWriter::unary(const Expr& expr) {
    const Expr& a = *expr.operands[0];
    const Code code = value(a);
    if (expr.op == Operator::logical_not && a.type->is_vector())
        return infix(code, Operator::equal, types_.zero(*a.type));
    if (expr.op == Operator::negate && is_integer(a.type->scalar))
        return binary(Operator::subtract, types_.zero(*a.type), code, a, *a.type);
    return prefix(spelling(expr.op), code);
}

/// `right` is the node that `b` came from.
Code FunctionWriter::binary(Operator op, const Code& a, const Code& b, const Expr& right, const CType& type) {
    if (type.is_pointer()) return infix(a, op, b);
    if (is_float(type.scalar)) {
        unit_.needs.exact_division |= op == Operator::divide && type.scalar == Scalar::f32;
        return infix(a, op, b);
    }
    const auto known = constant_integer(right);
    if (op == Operator::divide || op == Operator::remainder) {
        // NVIDIA gives a 3-vector an undefined fourth divisor, and then drops the whole division.
        if (known && *known > 0 && type.lanes != 3) return infix(a, op, b);
        return wrap(
            invoke(unit_.helpers.get({op == Operator::divide ? "divide" : "remainder", &type}), {a, b}),
            type);
    }
    Code count = b;
    const std::int64_t mask = 8 * size_of(type.scalar) - 1;
    if ((op == Operator::shift_left || op == Operator::shift_right) &&
        !(known && *known >= 0 && *known <= mask))
        count = infix(b, Operator::bit_and, splat(type, mask));
    const bool overflows = op == Operator::add || op == Operator::subtract || op == Operator::multiply ||
                           op == Operator::shift_left;
    if (!overflows) return infix(a, op, count);
    if (!is_signed(type.scalar)) return wrap(infix(a, op, count), type);

    const CType& bits = unsigned_like(type);
    const bool plain = known && *known >= 0 && (op != Operator::shift_left || *known <= mask);
    const Code wrapped =
        infix(reinterpret(a, type, bits), op, plain ? splat(bits, *known) : reinterpret(count, type, bits));
    Code result = reinterpret(wrapped, bits, type);
    result.unsigned_binding = wrapped.binding;
    return wrap(result, type);
}

Code FunctionWriter::splat(const CType& type, std::uint64_t bits) {
    const Code lane = literal(type.scalar, bits);
    return type.is_scalar() ? lane : vector_of(types_.type(type), std::array{lane});
}

Code FunctionWriter::pad(const Code& code, const CType& type) {
    return vector_of(types_.type(type.scalar, 4), std::array{code, literal(type.scalar, 0)});
}

Code FunctionWriter::logical_lanes(const Expr& expr) {
    const auto codes = operands(expr);
    const Code zero = types_.zero(*expr.operands[0]->type);
    return infix(infix(codes[0], Operator::not_equal, zero),
                 expr.op == Operator::logical_and ? Operator::bit_and : Operator::bit_or,
                 infix(codes[1], Operator::not_equal, zero));
}

Code FunctionWriter::conditional(const Expr& expr, Want want) {
    if (expr.operands[0]->type->is_vector()) {
        const auto codes = operands(expr, {want});
        return invoke("select", {codes[2], codes[1], codes[0]});
    }
    const Code condition = value(*expr.operands[0]);
    const Code yes = enclosed_value(*expr.operands[1], want);
    const Code chosen = choice(condition, yes, enclosed_value(*expr.operands[2], want));
    const bool promoted = expr.type->is_scalar() && expr.type->size < 4;
    return guarded(promoted ? cast(types_.type(*expr.type), chosen) : chosen, expr);
}

Code FunctionWriter::call(const Expr& expr) {
    std::vector<Want> wants;
    for (const Variable* parameter : expr.function->parameters)
        wants.push_back(wanted_by(unit_.nans.holding(*parameter)));
    return unit_.call(*expr.function, {}, {"item"}, operands(expr, wants));
}

} // namespace lazycl::clc
