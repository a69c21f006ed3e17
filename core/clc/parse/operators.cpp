// The typing of operators.
#include "clc/parse/checker.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

bool is_shift(Operator op) { return op == Operator::shift_left || op == Operator::shift_right; }
bool is_comparison(Operator op) { return op >= Operator::equal && op <= Operator::greater_equal; }
bool is_integer_scalar(const CType& type) { return type.is_scalar() && is_integer(type.scalar); }

/// What comparing two values of this type gives in the tree.
const CType* truth_type(const CType& type) {
    if (!type.is_vector()) return numeric_type(Scalar::boolean);
    return numeric_type(integer_scalar(size_of(type.scalar), true), type.lanes);
}

/// The standard refuses a scalar of higher rank than the lanes. A constant is let through, since drivers
/// without double take `v * 0.5`, and kernels are written that way.
bool widens_to(const Expr& scalar, const CType& vector) {
    const Scalar from = scalar.type->scalar;
    if (is_float(from) != is_float(vector.scalar)) return !is_float(from);
    return size_of(from) <= size_of(vector.scalar) || scalar.kind == ExprKind::constant;
}

} // namespace

void Checker::fail_operands(Operator op, const Expr* left, const Expr* right, Location at) const {
    fail(at, "'{}' can't be applied to '{}' and '{}'", spelling(op), spelling(*left->type),
         spelling(*right->type));
}

/// Makes a comparison or a logical operator, which on scalars is an `int` in the language.
const Expr* Checker::truth(Expr node) {
    node.type = truth_type(*node.operands[0]->type);
    const Expr* made = make(std::move(node));
    return made->type->is_vector() ? made : convert(made, numeric_type(Scalar::i32));
}

const Expr* Checker::unary(Operator op, const Expr* operand, Location at) {
    operand = value(operand);
    const CType* type = operand->type;
    if (op == Operator::logical_not)
        return truth({.kind = ExprKind::unary,
                      .op = op,
                      .location = at,
                      .operands = {type->is_vector() ? operand : condition(operand)}});
    if (!type->is_numeric() || (op == Operator::bit_not && is_float(type->scalar)))
        fail(at, "'{}' can't be applied to '{}'", spelling(op), spelling(*type));
    if (type->is_scalar()) operand = convert(operand, numeric_type(promoted(type->scalar)));
    if (op == Operator::add) return operand;
    return make(
        {.kind = ExprKind::unary, .op = op, .location = at, .type = operand->type, .operands = {operand}});
}

/// The usual arithmetic conversions. Null if there are none for these.
const CType* Checker::common_type(const Expr* left, const Expr* right) const {
    const CType* a = left->type;
    const CType* b = right->type;
    if (!a->is_numeric() || !b->is_numeric()) return nullptr;
    if (a->is_scalar() && b->is_scalar()) return numeric_type(common_scalar(a->scalar, b->scalar));
    if (a->is_scalar()) return widens_to(*left, *b) ? b : nullptr;
    if (b->is_scalar()) return widens_to(*right, *a) ? a : nullptr;
    return a == b ? a : nullptr;
}

const CType* Checker::operation_type(Operator op, const Expr* left, const Expr* right, Location at) const {
    const CType* a = left->type;
    const CType* b = right->type;
    if (op >= Operator::remainder && op <= Operator::shift_right &&
        (!is_integer(a->scalar) || !is_integer(b->scalar)))
        fail_operands(op, left, right, at);
    if (is_shift(op) && (b->is_scalar() || a->lanes == b->lanes))
        return a->is_vector() ? a : numeric_type(promoted(a->scalar));
    const CType* type = is_shift(op) ? nullptr : common_type(left, right);
    if (!type) fail_operands(op, left, right, at);
    return type;
}

/// The type at which two pointers, or one and a null constant, meet. Null if there is none.
const CType* Checker::common_pointer(const Expr* left, const Expr* right) {
    const CType* a = left->type;
    const CType* b = right->type;
    if (a->is_pointer() && is_null_constant(*right)) return a;
    if (b->is_pointer() && is_null_constant(*left)) return b;
    if (!a->is_pointer() || !b->is_pointer()) return nullptr;
    if (!converts_space(b->pointee, a->pointee)) std::swap(a, b);
    if (!converts_space(b->pointee, a->pointee)) return nullptr;
    return program_.types.pointer(a->element == b->element ? a->element : void_type(),
                                  {a->pointee.space, a->pointee.is_const || b->pointee.is_const,
                                   a->pointee.is_volatile || b->pointee.is_volatile});
}

/// The count by which a pointer moves, as a `long`.
const Expr* Checker::pointer_step(const Expr* pointer, const Expr* count, Location at) {
    const CType& element = *pointer->type->element;
    if (!element.complete && !element.is_void())
        fail(at, "can't do arithmetic on a pointer to the incomplete type '{}'", spelling(element));
    if (!is_integer_scalar(*count->type))
        fail(at, "an index or offset must be an integer, not '{}'", spelling(*count->type));
    return convert(count, numeric_type(Scalar::i64));
}

const Expr* Checker::pointer_operation(Operator op, const Expr* left, const Expr* right, Location at) {
    const bool both = left->type->is_pointer() && right->type->is_pointer();
    if (!both && (op == Operator::add || (op == Operator::subtract && left->type->is_pointer()))) {
        Expr node{.kind = ExprKind::pointer_add, .op = op, .location = at};
        if (left->type->is_pointer()) {
            node.type = left->type;
            node.operands = {left, pointer_step(left, right, at)};
            return make(std::move(node));
        }
        // In `i + p` the count is evaluated first, but the node takes the pointer first.
        const Expr* count = pointer_step(right, left, at);
        const bool in_order =
            function && count->kind != ExprKind::constant && (left->has_effects || right->has_effects);
        const Expr* saved = in_order ? temporary(count->type, {{0, count}}, at) : nullptr;
        node.type = right->type;
        node.operands = {right, saved ? value(variable(*saved->variable, at)) : count};
        const Expr* sum = make(std::move(node));
        return saved ? comma(saved, sum, at) : sum;
    }
    const CType* type = common_pointer(left, right);
    const bool subtracts = both && op == Operator::subtract && left->type->element == right->type->element;
    if (!type || !(subtracts || is_comparison(op))) fail_operands(op, left, right, at);
    Exprs operands = {convert_pointer(left, type), convert_pointer(right, type)};
    if (!subtracts)
        return truth({.kind = ExprKind::compare, .op = op, .location = at, .operands = std::move(operands)});
    if (type->element->size == 0 || (!type->element->complete && !type->element->is_void()))
        fail(at, "can't subtract pointers to '{}', which has no size", spelling(*type->element));
    return make({.kind = ExprKind::pointer_difference,
                 .location = at,
                 .type = numeric_type(Scalar::i64),
                 .operands = std::move(operands)});
}

const Expr* Checker::binary(Operator op, const Expr* left, const Expr* right, Location at) {
    left = value(left);
    right = value(right);
    const bool is_logical = op >= Operator::logical_and;
    if (is_logical && !left->type->is_vector() && !right->type->is_vector()) {
        left = condition(left);
        right = condition(right);
        if (left->kind == ExprKind::constant) {
            const bool decides = (left->bits != 0) == (op == Operator::logical_or);
            has_dropped_code_ |= decides && right->kind != ExprKind::constant;
            return convert(decides ? left : right, numeric_type(Scalar::i32));
        }
        return truth({.kind = ExprKind::logical, .op = op, .location = at, .operands = {left, right}});
    }
    if (left->type->is_pointer() || right->type->is_pointer()) return pointer_operation(op, left, right, at);
    const CType* type = operation_type(op, left, right, at);
    const ExprKind kind = is_logical          ? ExprKind::logical
                          : is_comparison(op) ? ExprKind::compare
                                              : ExprKind::binary;
    Expr node{.kind = kind,
              .op = op,
              .location = at,
              .type = type,
              .operands = {convert(left, type), convert(right, type)}};
    return kind == ExprKind::binary ? make(std::move(node)) : truth(std::move(node));
}

const Expr* Checker::conditional(const Expr* test, const Expr* yes, const Expr* no, Location at) {
    test = value(test);
    yes = value(yes);
    no = value(no);
    const CType* type = common_type(yes, no);
    if (!type) type = common_pointer(yes, no);
    if (!type && yes->type == no->type) type = yes->type;
    if (!type && (yes->type->is_void() || no->type->is_void())) type = void_type();
    if (!type)
        fail(at, "the arms of '?:' have no common type: '{}' and '{}'", spelling(*yes->type),
             spelling(*no->type));

    if (const CType& mask = *test->type; mask.is_vector()) {
        if (type->is_scalar()) {
            // Two scalars are not promoted here, and narrow integers take the width of the mask.
            Scalar lane = std::max(yes->type->scalar, no->type->scalar);
            if (is_integer(lane) && size_of(lane) <= std::max(4u, size_of(mask.scalar)))
                lane = integer_scalar(size_of(mask.scalar), is_signed(lane) || lane == Scalar::boolean);
            type = numeric_type(lane, mask.lanes);
        }
        if (is_float(mask.scalar) || type->lanes != mask.lanes || type->size != mask.size)
            fail(at,
                 "'{}' can't choose between values of '{}': it needs integer lanes of their number and size",
                 spelling(mask), spelling(*type));
    } else {
        test = condition(test);
    }
    const auto arm = [&](const Expr* expr) {
        if (expr->type == type) return expr;
        return type->is_void() ? cast(expr, type, at) : implicit(expr, type, "in this '?:'");
    };
    if (test->kind == ExprKind::constant) {
        has_dropped_code_ |= (test->bits ? no : yes)->kind != ExprKind::constant;
        return arm(test->bits ? yes : no);
    }
    return make(
        {.kind = ExprKind::conditional, .location = at, .type = type, .operands = {test, arm(yes), arm(no)}});
}

const Expr* Checker::comma(const Expr* left, const Expr* right, Location at) {
    left = value(left);
    right = value(right);
    return make({.kind = ExprKind::comma, .location = at, .type = right->type, .operands = {left, right}});
}

const Expr* Checker::assign(const Expr* target, const Expr* source, Location at) {
    check_assignable(target, at);
    return make({.kind = ExprKind::assign,
                 .has_effects = true,
                 .location = at,
                 .type = target->type,
                 .operands = {target, implicit(source, target->type, "in this assignment")}});
}

const Expr* Checker::modify(Operator op, const Expr* target, const Expr* operand, bool postfix, Location at) {
    check_assignable(target, at);
    operand = value(operand);
    const CType* computation = target->type;
    if (computation->is_pointer() && (op == Operator::add || op == Operator::subtract)) {
        operand = pointer_step(target, operand, at);
    } else {
        computation = operation_type(op, target, operand, at);
        if (computation->lanes != target->type->lanes) fail_operands(op, target, operand, at);
        operand = convert(operand, computation);
    }
    return make({.kind = ExprKind::modify,
                 .op = op,
                 .has_effects = true,
                 .postfix = postfix,
                 .location = at,
                 .type = target->type,
                 .operands = {target, operand},
                 .computation = computation});
}

} // namespace lazycl::clc
