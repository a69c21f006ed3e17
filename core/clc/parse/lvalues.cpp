// Variables, and the expressions that name an object or a part of one.
#include "clc/parse/checker.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

/// The variable that an lvalue is a part of, or null if it is reached through a pointer.
Variable* root_variable(const Expr* lvalue) {
    while (lvalue->kind == ExprKind::member || lvalue->kind == ExprKind::swizzle ||
           lvalue->kind == ExprKind::lane)
        lvalue = lvalue->operands[0];
    return const_cast<Variable*>(lvalue->variable);
}

bool is_lane_selection(const Expr& expr) {
    return expr.kind == ExprKind::swizzle || expr.kind == ExprKind::lane;
}

/// The lanes that `.name` selects, or nothing if it is malformed or goes past the vector's end.
std::vector<std::uint8_t> swizzle_lanes(std::string_view name, unsigned lanes) {
    std::vector<std::uint8_t> selected;
    if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
        const unsigned half = (lanes + 1) / 2;
        for (unsigned i = 0; i < half; ++i)
            selected.push_back(name == "lo" ? i : name == "hi" ? half + i : 2 * i + (name == "odd"));
        return selected;
    }
    const bool numbered = name[0] == 's' || name[0] == 'S';
    const std::string_view letters = numbered ? "0123456789abcdef" : name[0] < 'w' ? "rgba" : "xyzw";
    for (const char c : name.substr(numbered)) {
        const std::size_t lane = letters.find(numbered && c >= 'A' && c <= 'F' ? c - 'A' + 'a' : c);
        if (lane >= lanes) return {};
        selected.push_back(lane);
    }
    return selected;
}

} // namespace

Variable& Checker::add_variable(Variable variable) {
    Variable& added = program_.variable_arena.emplace_back(std::move(variable));
    added.alignment = std::max(added.alignment, added.type->alignment);
    if (added.qualifiers.space == AddressSpace::constant || !function) return added;
    added.index = function->variables.size();
    function->variables.push_back(&added);
    if (added.qualifiers.space == AddressSpace::private_ && !added.is_parameter)
        block->variables.push_back(&added);
    return added;
}

const Expr* Checker::variable(const Variable& variable, Location at) {
    return make({.kind = ExprKind::variable,
                 .is_lvalue = true,
                 .qualifiers = variable.qualifiers,
                 .location = at,
                 .type = variable.type,
                 .variable = &variable});
}

const Expr* Checker::temporary(const CType* type, std::vector<Initializer> initializers, Location at) {
    return make({.kind = ExprKind::temporary,
                 .is_lvalue = true,
                 .has_effects = true,
                 .location = at,
                 .type = type,
                 .variable = &add_variable({.type = type, .location = at}),
                 .initializers = std::move(initializers)});
}

void Checker::mark_address_taken(const Expr* lvalue) {
    if (Variable* root = root_variable(lvalue)) root->address_taken = true;
}

void Checker::check_assignable(const Expr* target, Location at) {
    const CType& type = *target->type;
    if (!target->is_lvalue) fail(at, "can't assign to this expression: it names no object");
    if (type.is_array() || !type.complete) fail(at, "can't assign to a whole '{}'", spelling(type));
    if (target->qualifiers.is_const || target->qualifiers.space == AddressSpace::constant)
        fail(at, "can't assign to a '{}'", spelling(type, target->qualifiers));
    if (target->kind == ExprKind::swizzle)
        for (const auto *first = target->components.data(), *lane = first; lane != first + type.lanes; ++lane)
            if (std::find(first, lane, *lane) != lane)
                fail(at, "can't assign to a swizzle that repeats a lane");
    if (Variable* root = root_variable(target)) root->assigned = true;
}

const Expr* Checker::deref(const Expr* pointer, Location at) {
    pointer = value(pointer);
    if (!pointer->type->is_pointer()) fail(at, "expected a pointer, not '{}'", spelling(*pointer->type));
    return make({.kind = ExprKind::deref,
                 .is_lvalue = true,
                 .qualifiers = pointer->type->pointee,
                 .location = at,
                 .type = pointer->type->element,
                 .operands = {pointer}});
}

const Expr* Checker::address(const Expr* expr, Location at) {
    if (is_lane_selection(*expr)) fail(at, "can't take the address of a vector's component");
    if (!expr->is_lvalue) fail(at, "can't take the address of this expression: it names no object");
    if (expr->kind == ExprKind::deref) return expr->operands[0];
    mark_address_taken(expr);
    return make({.kind = ExprKind::address,
                 .location = at,
                 .type = program_.types.pointer(expr->type, expr->qualifiers),
                 .operands = {expr}});
}

const Expr* Checker::subscript(const Expr* base, const Expr* index, Location at) {
    index = value(index);
    if (!base->type->is_vector()) base = value(base);
    if (index->type->is_pointer() ? base->type->is_scalar() : base->type->is_pointer())
        return deref(binary(Operator::add, base, index, at), at);
    if (!base->type->is_vector()) fail(at, "can't index a '{}'", spelling(*base->type));
    if (!index->type->is_scalar() || !is_integer(index->type->scalar))
        fail(at, "an index must be an integer, not '{}'", spelling(*index->type));
    if (index->kind == ExprKind::constant) {
        const std::uint8_t lane = index->bits % (base->type->size / base->type->element->size);
        return swizzle(base, {&lane, 1}, at);
    }
    if (is_lane_selection(*base)) base = value(base);
    return make({.kind = ExprKind::lane,
                 .is_lvalue = base->is_lvalue,
                 .qualifiers = base->qualifiers,
                 .location = at,
                 .type = base->type->element,
                 .operands = {base, convert(index, numeric_type(Scalar::u32))}});
}

const Expr* Checker::swizzle(const Expr* base, std::span<const std::uint8_t> components, Location at) {
    Expr node{.kind = ExprKind::swizzle,
              .location = at,
              .type = numeric_type(base->type->scalar, components.size())};
    std::copy(components.begin(), components.end(), node.components.begin());
    if (base->kind == ExprKind::swizzle) {
        if (*std::max_element(components.begin(), components.end()) < base->type->lanes) {
            for (std::size_t i = 0; i < components.size(); ++i)
                node.components[i] = base->components[components[i]];
            base = base->operands[0];
        } else {
            base = value(base);
        }
    }
    node.is_lvalue = base->is_lvalue;
    node.qualifiers = base->qualifiers;
    node.operands = {base};
    return make(std::move(node));
}

std::vector<std::size_t> Checker::member_path(const CType& record, std::string_view name) {
    for (std::size_t i = 0; i < record.fields.size(); ++i) {
        const Field& field = record.fields[i];
        if (field.name == name) return {i};
        if (!field.name.empty()) continue;
        if (std::vector<std::size_t> path = member_path(*field.type, name); !path.empty()) {
            path.insert(path.begin(), i);
            return path;
        }
    }
    return {};
}

const Expr* Checker::member(const Expr* base, std::string_view name, Location at) {
    const CType& type = *base->type;
    if (type.is_vector()) {
        const std::vector<std::uint8_t> lanes = swizzle_lanes(name, type.lanes);
        if (lanes.empty() || (lanes.size() > 4 && lanes.size() != 8 && lanes.size() != 16))
            fail(at, "'{}' has no component '{}'", spelling(type), name);
        return swizzle(base, lanes, at);
    }
    const std::vector<std::size_t> path = member_path(type, name);
    if (path.empty())
        fail(at, "'{}' has no member '{}'{}", spelling(type), name, type.is_pointer() ? ". Use '->'." : "");
    const bool is_object = base->is_lvalue;
    if (!is_object) base = temporary(&type, {{0, base}}, at);
    for (const std::size_t index : path) {
        const Field& field = base->type->fields[index];
        const Qualifiers outer = base->qualifiers;
        base = make({.kind = ExprKind::member,
                     .is_lvalue = true,
                     .qualifiers = {outer.space, outer.is_const || field.is_const,
                                    outer.is_volatile || field.is_volatile},
                     .location = at,
                     .type = field.type,
                     .operands = {base},
                     .field = &field});
    }
    return is_object || base->type->is_array() ? base : value(base);
}

} // namespace lazycl::clc
