#include "clc/analysis/walk.hpp"

#include <algorithm>

namespace lazycl::clc {

void for_each_expr(const Expr& root, const ExprVisitor& visit) {
    visit(root);
    for (const Expr* operand : root.operands) for_each_expr(*operand, visit);
    for (const Initializer& store : root.initializers) for_each_expr(*store.value, visit);
}

void for_each_expr(const Stmt& root, const ExprVisitor& visit) {
    for_each_stmt(root, [&](const Stmt& stmt) {
        if (stmt.value) for_each_expr(*stmt.value, visit);
        if (stmt.step) for_each_expr(*stmt.step, visit);
        for (const Initializer& store : stmt.initializers) for_each_expr(*store.value, visit);
    });
}

void for_each_stmt(const Stmt& root, const StmtVisitor& visit) {
    visit(root);
    for (const Stmt* stmt : root.statements) for_each_stmt(*stmt, visit);
    if (root.body) for_each_stmt(*root.body, visit);
    if (root.otherwise) for_each_stmt(*root.otherwise, visit);
}

std::vector<const Function*> reachable_functions(const Function& root) {
    std::vector<const Function*> found{&root};
    std::set<const Function*> seen{&root};
    for (std::size_t i = 0; i < found.size(); ++i)
        for (const Function* callee : found[i]->callees)
            if (seen.insert(callee).second) found.push_back(callee);
    std::sort(found.begin(), found.end(), [](auto* a, auto* b) { return a->index < b->index; });
    return found;
}

std::set<const Expr*> dropped_values(std::span<const Function* const> functions) {
    std::set<const Expr*> dropped;
    for (const Function* function : functions) {
        for_each_stmt(*function->body, [&](const Stmt& stmt) {
            if (stmt.kind == StmtKind::expression) dropped.insert(stmt.value);
            if (stmt.step) dropped.insert(stmt.step);
        });
        for_each_expr(*function->body, [&](const Expr& expr) {
            if (expr.kind == ExprKind::discard || expr.kind == ExprKind::comma)
                dropped.insert(expr.operands[0]);
            if ((expr.kind == ExprKind::comma || expr.kind == ExprKind::conditional) &&
                dropped.contains(&expr))
                dropped.insert(expr.operands.begin() + 1, expr.operands.end());
        });
    }
    return dropped;
}

const Expr& whole_object(const Expr& lvalue) {
    const Expr* part = &lvalue;
    while (part->kind == ExprKind::member || part->kind == ExprKind::swizzle || part->kind == ExprKind::lane)
        part = part->operands[0];
    return *part;
}

const Expr& base_pointer(const Expr& pointer) {
    const Expr* base = &pointer;
    while (base->kind == ExprKind::pointer_add) base = base->operands[0];
    return *base;
}

const Variable* loaded_variable(const Expr& expr) {
    const bool loads = expr.kind == ExprKind::load && expr.operands[0]->kind == ExprKind::variable;
    return loads ? expr.operands[0]->variable : nullptr;
}

const Expr* written_pointer(const Expr& builtin) {
    switch (info(builtin.builtin).group) {
    case BuiltinGroup::math:
        return builtin.operands.back()->type->is_pointer() ? builtin.operands.back() : nullptr;
    case BuiltinGroup::vector_memory: return builtin.operands.size() == 3 ? builtin.operands[2] : nullptr;
    case BuiltinGroup::atomic: return builtin.operands[0];
    case BuiltinGroup::async: return builtin.operands.size() > 2 ? builtin.operands[0] : nullptr;
    case BuiltinGroup::image: return builtin.type->is_void() ? builtin.operands[0] : nullptr;
    default: return nullptr;
    }
}

const Expr* read_pointer(const Expr& builtin) {
    switch (info(builtin.builtin).group) {
    case BuiltinGroup::vector_memory: return builtin.operands.size() == 2 ? builtin.operands[1] : nullptr;
    case BuiltinGroup::atomic: return builtin.operands[0];
    case BuiltinGroup::async: return builtin.operands.size() > 2 ? builtin.operands[1] : nullptr;
    case BuiltinGroup::image: return builtin.type->is_void() ? nullptr : builtin.operands[0];
    default: return nullptr;
    }
}

} // namespace lazycl::clc
