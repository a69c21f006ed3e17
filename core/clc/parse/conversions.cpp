// Making nodes, and converting between types.
#include "clc/limits.hpp"
#include "clc/parse/checker.hpp"

#include <algorithm>

namespace lazycl::clc {

Scalar promoted(Scalar scalar) { return std::max(scalar, Scalar::i32); }

// The enumerators are in the order of rank, and each signed type holds every unsigned one before it.
Scalar common_scalar(Scalar a, Scalar b) { return promoted(std::max(a, b)); }

const CType* numeric_type_named(std::string_view name) {
    const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    constexpr std::pair<std::string_view, unsigned> widths[] = {{"", 1},  {"2", 2}, {"3", 3},
                                                                {"4", 4}, {"8", 8}, {"16", 16}};
    for (auto i = static_cast<unsigned>(Scalar::i8); i <= static_cast<unsigned>(Scalar::f64); ++i)
        if (name_of(static_cast<Scalar>(i)) == name.substr(0, digits))
            for (const auto& [suffix, lanes] : widths)
                if (suffix == name.substr(digits)) return numeric_type(static_cast<Scalar>(i), lanes);
    return nullptr;
}

std::string type_list(const Exprs& operands) {
    std::string text;
    for (const Expr* operand : operands) text += (text.empty() ? "" : ", ") + spelling(*operand->type);
    return text;
}

bool is_null_constant(const Expr& expr) {
    if (expr.kind != ExprKind::constant || expr.bits != 0) return false;
    if (!expr.type->is_pointer()) return is_integer(expr.type->scalar);
    const AddressSpace space = expr.type->pointee.space;
    return expr.type->element->is_void() &&
           (space == AddressSpace::private_ || space == AddressSpace::generic);
}

// A `const` variable at program scope lies in `constant` memory here, and in `global` memory for the
// standard.
bool converts_space(Qualifiers from, Qualifiers to) {
    return from.space == to.space ||
           (to.space == AddressSpace::generic && (from.space != AddressSpace::constant || from.is_const));
}

const Expr* Checker::make(Expr node) {
    check_image_use(node);
    bool all_constant = !node.operands.empty();
    const auto count = [&](const Expr* operand) {
        node.depth = std::max(node.depth, operand->depth + 1);
        node.has_effects |= operand->has_effects;
        all_constant &= operand->kind == ExprKind::constant;
    };
    for (const Expr* operand : node.operands) count(operand);
    for (const Initializer& store : node.initializers) count(store.value);
    if (node.depth > limits::tree_depth)
        fail(node.location, "this expression nests deeper than the limit of {}", limits::tree_depth);
    if (all_constant && !node.is_lvalue && node.type->is_scalar()) {
        if (const std::optional<Value> folded = evaluator.value(node)) {
            // Nothing else refers to the operand, and reusing it keeps a large table small.
            auto* reused = const_cast<Expr*>(node.operands[0]);
            reused->type = node.type;
            reused->bits = folded->lanes[0];
            return reused;
        }
    }
    return &program_.expr_arena.emplace_back(std::move(node));
}

const Expr* Checker::constant(const CType* type, std::uint64_t bits, Location at) {
    return &program_.expr_arena.emplace_back(Expr{.location = at, .type = type, .bits = bits});
}

const Expr* Checker::value(const Expr* expr) {
    if (!expr->is_lvalue) return expr;
    const CType* type = expr->type;
    ExprKind kind = ExprKind::load;
    if (type->is_array()) {
        mark_address_taken(expr);
        kind = ExprKind::decay;
        type = program_.types.pointer(type->element, expr->qualifiers);
    } else if (!type->complete) {
        fail(expr->location, "can't read a value of the incomplete type '{}'", spelling(*type));
    }
    return make({.kind = kind, .location = expr->location, .type = type, .operands = {expr}});
}

const Expr* Checker::convert(const Expr* expr, const CType* to) {
    const CType* from = expr->type;
    if (from == to) return expr;
    const Location at = expr->location;
    if (from->lanes != to->lanes)
        return make(
            {.kind = ExprKind::splat, .location = at, .type = to, .operands = {convert(expr, to->element)}});
    // A comparison is an int in the language, and a bool in the tree.
    if (expr->kind == ExprKind::convert && expr->operands[0]->type->scalar == Scalar::boolean)
        return convert(expr->operands[0], to);
    const bool truncates = is_float(from->scalar) && !is_float(to->scalar) && to->scalar != Scalar::boolean;
    return make({.kind = ExprKind::convert,
                 .rounding = truncates ? Rounding::toward_zero : Rounding::nearest_even,
                 .saturate = truncates,
                 .location = at,
                 .type = to,
                 .operands = {expr}});
}

const Expr* Checker::condition(const Expr* expr) {
    expr = value(expr);
    const CType* boolean = numeric_type(Scalar::boolean);
    if (expr->type->is_scalar()) return convert(expr, boolean);
    if (!expr->type->is_pointer())
        fail(expr->location, "a condition must be a scalar or a pointer, not '{}'{}", spelling(*expr->type),
             expr->type->is_vector() ? ". Use any() or all()." : "");
    return make({.kind = ExprKind::compare,
                 .op = Operator::not_equal,
                 .location = expr->location,
                 .type = boolean,
                 .operands = {expr, constant(expr->type, 0, expr->location)}});
}

const Expr* Checker::convert_pointer(const Expr* pointer, const CType* to, bool is_cast) {
    const Location at = pointer->location;
    if (pointer->type == to) return pointer;
    if (pointer->type->is_image() || to->is_image())
        fail(at, "can't convert '{}' to '{}'", spelling(*pointer->type), spelling(*to));
    if (is_null_constant(*pointer)) return constant(to, 0, at);
    const bool narrows = converts_space(to->pointee, pointer->type->pointee);
    if (!converts_space(pointer->type->pointee, to->pointee) && !(is_cast && narrows))
        fail(at, "can't convert '{}' to '{}': it points into {} memory, not {}", spelling(*pointer->type),
             spelling(*to), name_of(pointer->type->pointee.space), name_of(to->pointee.space));
    if (pointer->kind == ExprKind::constant) return constant(to, 0, at);
    return make({.kind = ExprKind::pointer_cast, .location = at, .type = to, .operands = {pointer}});
}

const Expr* Checker::implicit(const Expr* expr, const CType* to, std::string_view purpose) {
    expr = value(expr);
    const CType* from = expr->type;
    if (from == to && !to->is_void()) return expr;
    // The standard has true fill an integer vector with ones.
    if (from->scalar == Scalar::boolean && to->is_vector() && is_integer(to->scalar))
        return convert(unary(Operator::negate, expr, expr->location), to);
    if (from->is_scalar() && to->is_numeric()) return convert(expr, to);
    if (from->is_pointer() && to->scalar == Scalar::boolean) return condition(expr);
    if (to->is_pointer() && (from->is_pointer() || is_null_constant(*expr))) return convert_pointer(expr, to);
    if (to == event_type() && is_null_constant(*expr)) return constant(to, 0, expr->location);
    if (from->is_vector() && from->lanes == to->lanes)
        fail(expr->location, "can't convert '{0}' to '{1}' {2}. Use convert_{1}() or as_{1}().",
             spelling(*from), spelling(*to), purpose);
    fail(expr->location, "can't convert '{}' to '{}' {}", spelling(*from), spelling(*to), purpose);
}

const Expr* Checker::cast(const Expr* expr, const CType* to, Location at) {
    expr = value(expr);
    const CType* from = expr->type;
    const CType* address = numeric_type(Scalar::u64);
    if (to->is_void())
        return make({.kind = ExprKind::discard, .location = at, .type = to, .operands = {expr}});

    if (from->is_pointer() && to->is_pointer()) return convert_pointer(expr, to, true);
    if (from->is_pointer() && to->is_scalar() && is_integer(to->scalar) && to->scalar != Scalar::boolean)
        return convert(
            make({.kind = ExprKind::pointer_to_integer, .location = at, .type = address, .operands = {expr}}),
            to);
    if (to->is_pointer() && from->is_scalar() && is_integer(from->scalar) && !is_null_constant(*expr))
        return make({.kind = ExprKind::integer_to_pointer,
                     .location = at,
                     .type = to,
                     .operands = {convert(expr, address)}});
    return implicit(expr, to, "with a cast");
}

const Expr* Checker::vector_literal(const CType* type, Exprs parts, bool braced, Location at) {
    if (parts.size() == 1 && !braced) return cast(parts[0], type, at);
    std::size_t lanes = 0;
    for (const Expr*& part : parts) {
        part = value(part);
        part = implicit(part, numeric_type(type->scalar, part->type->lanes), "in this vector literal");
        lanes += part->type->lanes;
    }
    for (; braced && lanes < type->lanes; ++lanes) parts.push_back(constant(type->element, 0, at));
    if (lanes != type->lanes) fail(at, "'{}' has {} lanes, but {} came", spelling(*type), type->lanes, lanes);
    if (parts.size() == 1) return parts[0];
    return make({.kind = ExprKind::vector, .location = at, .type = type, .operands = std::move(parts)});
}

std::int64_t Checker::integer_constant(const Expr* expr, std::string_view what) {
    expr = value(expr);
    const bool fits = expr->type->is_scalar() && is_integer(expr->type->scalar);
    const std::optional<Value> known = fits ? evaluator.value(*expr) : std::nullopt;
    if (!known) fail(expr->location, "{} must be an integer constant", what);
    return extended(expr->type->scalar, known->lanes[0]);
}

} // namespace lazycl::clc
