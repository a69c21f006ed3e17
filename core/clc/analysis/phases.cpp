#include "clc/analysis/phases.hpp"

#include "clc/analysis/walk.hpp"

namespace lazycl::clc {

AtomicPhases phases_of_atomics(const Function& kernel) {
    // Each phase may walk every function again.
    constexpr std::size_t last_phase = 32;
    AtomicPhases phases;
    std::size_t phase = 0;
    std::set<const Function*> seen;
    const ExprVisitor visit = [&](const Expr& expr) {
        if (is_builtin_of(expr, BuiltinGroup::atomic)) phases[&expr].push_back(phase);
        if (expr.function && seen.insert(expr.function).second) for_each_expr(*expr.function->body, visit);
    };
    for (const Stmt* stmt : kernel.body->statements) {
        for_each_expr(*stmt, visit);
        const bool is_barrier = stmt->kind == StmtKind::expression &&
                                stmt->value->kind == ExprKind::builtin &&
                                stmt->value->builtin == Builtin::barrier;
        if (!is_barrier || kernel.has_goto || phase == last_phase) continue;
        ++phase;
        seen.clear();
    }
    return phases;
}

} // namespace lazycl::clc
