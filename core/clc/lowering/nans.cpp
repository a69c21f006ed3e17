#include "clc/lowering/nans.hpp"

#include "clc/analysis/walk.hpp"

#include <bit>
#include <cmath>

namespace lazycl::clc {
namespace {

bool is_made_of_floats(const CType& type) {
    return type.is_array() ? is_made_of_floats(*type.element) : is_float(type.scalar);
}

bool is_unusual_nan(const Expr& constant) {
    if (constant.type->scalar == Scalar::f64)
        return std::isnan(std::bit_cast<double>(constant.bits)) && constant.bits != 0x7ff8000000000000;
    return (constant.bits & 0x7fffffff) > 0x7f800000 && constant.bits != 0x7fc00000;
}

} // namespace

const Variable* owning_variable(const Expr& lvalue) {
    const Expr& object = whole_object(lvalue);
    if (object.kind != ExprKind::deref) return object.variable;
    const Expr& base = base_pointer(*object.operands[0]);
    return base.kind == ExprKind::decay ? owning_variable(*base.operands[0]) : nullptr;
}

NanPlan::NanPlan(std::span<const Function* const> functions) {
    std::vector<Flow> flows;
    for (const Function* function : functions) find_holders(*function);
    for (const Function* function : functions) find_flows(*function, flows);
    for (bool changed = true; std::exchange(changed, false);) {
        for (const Flow& flow : flows) {
            const auto holder = origins_.find(flow.into);
            if (holder == origins_.end()) continue;
            const unsigned after = holder->second | origins(*flow.value);
            changed |= std::exchange(holder->second, after) != after;
        }
    }
}

void NanPlan::find_holders(const Function& function) {
    // How often each variable is named, less how often that is to load or store it or a part of it.
    std::map<const Variable*, int> other_uses;
    for_each_expr(*function.body, [&](const Expr& expr) {
        if (expr.kind == ExprKind::variable) ++other_uses[expr.variable];
        if (expr.kind == ExprKind::load || is_store(expr)) --other_uses[owning_variable(*expr.operands[0])];
    });
    for_each_expr(*function.body, [&](const Expr& expr) {
        if (expr.kind == ExprKind::temporary) other_uses[expr.variable] = 1;
    });
    for (const Variable* variable : function.variables)
        if (is_made_of_floats(*variable->type) && variable->qualifiers.space == AddressSpace::private_ &&
            other_uses[variable] == 0)
            origins_[variable] = variable->is_parameter && function.is_kernel ? unsigned{moved} : 0;
    if (is_float(function.result->scalar)) origins_[&function] = 0;
}

void NanPlan::find_flows(const Function& function, std::vector<Flow>& flows) {
    const auto in_loop = [&](const Expr& expr) {
        if (is_store(expr)) assigned_in_loop_.insert(expr.operands[0]->variable);
    };
    for_each_stmt(*function.body, [&](const Stmt& stmt) {
        if (stmt.kind == StmtKind::return_ && stmt.value) flows.push_back({&function, stmt.value});
        if (stmt.kind == StmtKind::loop) for_each_expr(stmt, in_loop);
        for (const Initializer& store : stmt.initializers) {
            flows.push_back({stmt.variable, store.value});
            if (store.value->type != stmt.variable->type) assigned_in_part_.insert(stmt.variable);
        }
    });
    for_each_expr(*function.body, [&](const Expr& expr) {
        if (expr.kind == ExprKind::call)
            for (std::size_t i = 0; i < expr.operands.size(); ++i)
                flows.push_back({expr.function->parameters[i], expr.operands[i]});
        if (!is_store(expr)) return;
        const Variable* variable = owning_variable(*expr.operands[0]);
        if (expr.operands[0]->kind != ExprKind::variable) assigned_in_part_.insert(variable);
        if (expr.kind == ExprKind::assign) flows.push_back({variable, expr.operands[1]});
        if (expr.kind == ExprKind::modify && origins_.contains(variable)) origins_[variable] |= computed;
    });
}

unsigned NanPlan::origins_in(const void* holder) const {
    const auto found = origins_.find(holder);
    return found == origins_.end() ? unsigned{moved} : found->second;
}

unsigned NanPlan::origins(const Expr& value) const {
    if (!is_float(value.type->scalar)) return 0;
    const auto of_operands = [&](std::size_t first) {
        unsigned all = 0;
        for (std::size_t i = first; i < value.operands.size(); ++i) all |= origins(*value.operands[i]);
        return all;
    };
    switch (value.kind) {
    case ExprKind::constant: return is_unusual_nan(value) ? unsigned{moved} : 0;
    case ExprKind::modify: return value.postfix ? origins_in(owning_variable(*value.operands[0])) : computed;
    case ExprKind::load: return origins_in(owning_variable(*value.operands[0]));
    case ExprKind::call: return origins_in(value.function);
    case ExprKind::convert: return is_float(value.operands[0]->type->scalar) ? unsigned{computed} : 0;
    case ExprKind::unary:
    case ExprKind::binary: return computed;
    case ExprKind::swizzle:
    case ExprKind::lane:
    case ExprKind::splat:
    case ExprKind::vector: return of_operands(0);
    case ExprKind::conditional:
    case ExprKind::comma:
    case ExprKind::assign: return of_operands(1);
    case ExprKind::builtin: break;
    default: return moved;
    }
    if (value.builtin == Builtin::select || is_builtin_of(value, BuiltinGroup::shuffle))
        return of_operands(0);
    const bool moves = value.builtin == Builtin::bitselect || value.builtin == Builtin::vload ||
                       value.builtin == Builtin::atomic_xchg;
    return moves ? moved : computed;
}

Holding NanPlan::holding(const Variable& variable) const {
    const unsigned all = origins_in(&variable);
    if (all == computed) return Holding::loose;
    const bool worth_a_flag = assigned_in_loop_.contains(&variable) && !assigned_in_part_.contains(&variable);
    return all == (computed | moved) && worth_a_flag ? Holding::flagged : Holding::exact;
}

Holding NanPlan::holding(const Expr& lvalue) const {
    const Variable* variable = owning_variable(lvalue);
    return variable ? holding(*variable) : Holding::exact;
}

Holding NanPlan::holding(const Function& function) const {
    return origins_in(&function) == computed ? Holding::loose : Holding::exact;
}

} // namespace lazycl::clc
