#include "clc/analysis/addresses.hpp"

#include "clc/analysis/walk.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

const CType& innermost_element(const CType& type) {
    return type.is_array() ? innermost_element(*type.element) : type;
}

bool holds_address(const CType& type) {
    return type.holds_pointer || innermost_element(type).kind == CType::Kind::event;
}

/// Whether an object of one type, used as the other, has its addresses in the same places. That must hold
/// for what they point at too, or `int***` as `ulong**` would cast an `int**` to a `ulong*` unseen.
bool agree_on_addresses(const CType& one, const CType& other) {
    const CType& a = innermost_element(one);
    const CType& b = innermost_element(other);
    if (a.is_pointer() && b.is_pointer())
        return a.pointee.space == b.pointee.space && agree_on_addresses(*a.element, *b.element);
    return &a == &b || !(holds_address(a) || holds_address(b));
}

/// The pointer that starts at `offset` in a type. Null if there is none, or if it is in a union.
const CType* pointer_at(const CType& type, std::uint64_t offset) {
    if (!type.holds_pointer || type.is_union) return nullptr;
    if (type.is_pointer()) return offset == 0 ? &type : nullptr;
    if (type.is_array()) return pointer_at(*type.element, offset % type.element->size);
    for (const Field& field : type.fields)
        if (offset >= field.offset && offset - field.offset < field.type->size)
            return pointer_at(*field.type, offset - field.offset);
    return nullptr;
}

/// A constant's initialiser is folded, so its casts show only in what its pointers point at.
bool holds_a_mixing_cast(const Variable& constant) {
    std::vector<const Variable*> unvisited{&constant};
    for (std::set<const Variable*> seen{&constant}; !unvisited.empty();) {
        const Variable& holder = *unvisited.back();
        unvisited.pop_back();
        for (const Relocation& relocation : holder.relocations) {
            const CType* pointer = pointer_at(*holder.type, relocation.offset);
            if (!pointer || !agree_on_addresses(*pointer->element, *relocation.target->type)) return true;
            if (seen.insert(relocation.target).second) unvisited.push_back(relocation.target);
        }
    }
    return false;
}

bool is_null_pointer(const Expr& pointer) {
    const Expr& base = base_pointer(pointer);
    return base.kind == ExprKind::pointer_cast ? is_null_pointer(*base.operands[0])
                                               : base.kind == ExprKind::constant;
}

} // namespace

bool mixes_addresses_and_numbers(const Expr& expr) {
    switch (expr.kind) {
    case ExprKind::pointer_to_integer:
    case ExprKind::integer_to_pointer: return true;
    case ExprKind::pointer_cast:
        // A store through it could put a pointer into a buffer unseen.
        if (expr.type->pointee.space == AddressSpace::generic && expr.type->element->holds_pointer &&
            expr.operands[0]->type->pointee.space == AddressSpace::global)
            return true;
        return !agree_on_addresses(*expr.operands[0]->type->element, *expr.type->element);
    case ExprKind::member: return expr.operands[0]->type->is_union && expr.operands[0]->type->holds_pointer;
    // The host reads a buffer as bytes.
    case ExprKind::assign:
        return expr.type->holds_pointer && expr.operands[0]->qualifiers.space == AddressSpace::global;
    case ExprKind::variable:
        return !expr.variable->relocations.empty() && holds_a_mixing_cast(*expr.variable);
    default: return false;
    }
}

bool relates_two_objects(const Expr& expr, const Aliases& aliases) {
    if (expr.kind != ExprKind::compare && expr.kind != ExprKind::pointer_difference) return false;
    const Expr& a = *expr.operands[0];
    const Expr& b = *expr.operands[1];
    if (!a.type->is_pointer()) return false;
    const bool equality = expr.op == Operator::equal || expr.op == Operator::not_equal;
    if (is_null_pointer(a) || is_null_pointer(b)) return !equality;

    // Two buffers are one where a device is given the same blob twice. A pointer and the end that it runs
    // to have the same targets, however many those are.
    const auto buffers_of = [&](const Expr& pointer) {
        std::set<const Variable*> buffers;
        for (const Target& target : aliases.of(pointer))
            if (target.is_buffer) buffers.insert(target.variable);
        return buffers;
    };
    const auto left = buffers_of(a);
    const auto right = buffers_of(b);
    const auto in_both = [&](const Variable* buffer) { return right.contains(buffer); };
    return !left.empty() && !right.empty() && std::none_of(left.begin(), left.end(), in_both);
}

} // namespace lazycl::clc
