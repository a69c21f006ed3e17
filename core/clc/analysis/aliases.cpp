#include "clc/analysis/aliases.hpp"

#include "clc/analysis/addresses.hpp"
#include "clc/analysis/walk.hpp"

namespace lazycl::clc {
namespace {

bool may_lie_in(const Target& target, AddressSpace space) {
    return space == AddressSpace::generic || target.qualifiers().space == space;
}

/// The targets after a cast to `pointer`.
Targets cast_targets(const Targets& targets, const CType& pointer) {
    Targets result;
    for (Target target : targets) {
        target.unlocked |= !pointer.pointee.is_const;
        if (may_lie_in(target, pointer.pointee.space)) result.insert(target);
    }
    return result;
}

/// As from `global const int**` to `global int**`.
bool drops_inner_const(const Expr& cast) {
    const CType& from = *cast.operands[0]->type->element;
    const CType& to = *cast.type->element;
    return from.is_pointer() && to.is_pointer() && from.pointee.is_const && !to.pointee.is_const;
}

} // namespace

Aliases::Aliases(const Function& kernel, std::span<const Function* const> functions) {
    for (const Variable* parameter : kernel.parameters)
        if (parameter->type->is_pointer()) contents_[holder(*parameter)].insert({parameter, true});
    for (const Function* function : functions)
        for_each_expr(*function->body, [&](const Expr& expr) {
            const bool mixes = mixes_addresses_and_numbers(expr);
            mixes_with_numbers_ |= mixes;
            puns_ |= mixes && (expr.kind == ExprKind::pointer_cast || expr.kind == ExprKind::member);
            if (mixes && expr.kind == ExprKind::member) overlaid_.insert(holder(expr));
            overlays_pointers_ |=
                !overlaid_.empty() || (expr.kind == ExprKind::pointer_cast && drops_inner_const(expr));
        });
    while (std::exchange(changed_, false))
        for (auto function = functions.rbegin(); function != functions.rend(); ++function)
            propagate(**function);
}

Aliases::Holder Aliases::holder(const Variable& variable) const {
    return variable.address_taken ? Holder{&memory_} : Holder{&variable};
}

Aliases::Holder Aliases::holder(const Expr& lvalue) const {
    const Expr& object = whole_object(lvalue);
    return object.kind == ExprKind::deref ? Holder{&memory_} : holder(*object.variable);
}

Targets Aliases::held(Holder holder) const {
    const auto found = contents_.find(holder);
    return found == contents_.end() ? Targets{} : found->second;
}

// A number may have been made by a cast, or read from a pointer's bytes.
Targets Aliases::made_from_numbers() const {
    Targets targets = exposed();
    targets.merge(held(&memory_));
    for (const Holder overlaid : overlaid_) targets.merge(held(overlaid));
    return targets;
}

// A holder mixes the pointers of all its members. The type of the one that is loaded tells most of them
// apart.
Targets Aliases::loaded(const Expr& lvalue) const {
    Targets targets = held(holder(lvalue));
    const bool punned = holder(lvalue) == &memory_ || overlaid_.contains(holder(lvalue));
    if (puns_ && punned) targets.merge(made_from_numbers());
    if (!lvalue.type->is_pointer()) return targets;
    const Qualifiers wanted = lvalue.type->pointee;
    std::erase_if(targets, [&](const Target& target) {
        const bool locked = target.qualifiers().is_const && !target.unlocked && !overlays_pointers_;
        return !may_lie_in(target, wanted.space) || (locked && !wanted.is_const);
    });
    return targets;
}

Targets Aliases::containing(const Expr& lvalue) const {
    const Expr& object = whole_object(lvalue);
    if (object.kind == ExprKind::deref) return of(*object.operands[0]);
    const Qualifiers qualifiers = object.variable->qualifiers;
    if (qualifiers.is_const || qualifiers.space == AddressSpace::local) return {{object.variable}};
    return {};
}

Targets Aliases::of(const Expr& value) const {
    if (!value.type->holds_pointer) return {};
    switch (value.kind) {
    case ExprKind::load:
    case ExprKind::modify: return loaded(*value.operands[0]);
    case ExprKind::address:
    case ExprKind::decay: return containing(*value.operands[0]);
    case ExprKind::builtin: // to_global and the like
    case ExprKind::pointer_cast: return cast_targets(of(*value.operands[0]), *value.type);
    case ExprKind::integer_to_pointer:
        return cast_targets(puns_ ? made_from_numbers() : exposed(), *value.type);
    case ExprKind::pointer_add: return of(*value.operands[0]);
    case ExprKind::comma:
    case ExprKind::assign: return of(*value.operands[1]);
    case ExprKind::call: return held(value.function);
    case ExprKind::conditional: {
        Targets either = of(*value.operands[1]);
        either.merge(of(*value.operands[2]));
        return either;
    }
    default: return {};
    }
}

void Aliases::flow(Holder into, const Expr& value) {
    for (const Target& target : of(value)) changed_ |= contents_[into].insert(target).second;
}

void Aliases::propagate(const Function& function) {
    for_each_stmt(*function.body, [&](const Stmt& stmt) {
        if (stmt.kind == StmtKind::return_ && stmt.value) flow(&function, *stmt.value);
        for (const Initializer& store : stmt.initializers) flow(holder(*stmt.variable), *store.value);
    });
    for_each_expr(*function.body, [&](const Expr& expr) {
        for (const Initializer& store : expr.initializers) flow(holder(*expr.variable), *store.value);
        if (expr.kind == ExprKind::assign) flow(holder(*expr.operands[0]), *expr.operands[1]);
        if (expr.kind == ExprKind::pointer_to_integer) flow(&numbers_, *expr.operands[0]);
        if (expr.kind == ExprKind::call)
            for (std::size_t i = 0; i < expr.operands.size(); ++i)
                flow(holder(*expr.function->parameters[i]), *expr.operands[i]);
    });
}

} // namespace lazycl::clc
