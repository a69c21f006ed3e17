#include "clc/lowering/loops.hpp"

#include "clc/analysis/walk.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

/// A variable, and 1 for up or -1 for down.
using Moves = std::set<std::pair<const Variable*, int>>;

bool is_sum(const Expr& expr) { return expr.op == Operator::add || expr.op == Operator::subtract; }

/// Which way a sum takes its first operand, supposing that a step which isn't constant is positive.
int heading(const Expr& sum) {
    const Expr& step = *sum.operands[1];
    const bool negative = step.kind == ExprKind::constant && (step.bits >> (8 * step.type->size - 1)) != 0;
    return negative == (sum.op == Operator::subtract) ? 1 : -1;
}

Moves counters_of(const Stmt& loop) {
    Moves moves;
    for_each_expr(loop, [&](const Expr& expr) {
        if (!is_store(expr) || expr.operands[0]->kind != ExprKind::variable) return;
        const Variable* variable = expr.operands[0]->variable;
        const Expr& sum = expr.kind == ExprKind::modify ? expr : *expr.operands[1];
        if (!is_sum(sum) || !sum.operands[1]->type->is_scalar()) return;
        if (&sum == &expr || loaded_variable(*sum.operands[0]) == variable)
            moves.emplace(variable, heading(sum));
        else if (sum.op == Operator::add && loaded_variable(*sum.operands[1]) == variable)
            moves.emplace(variable, 1);
    });
    return moves;
}

bool drifts(const Expr& expr, int way, const Moves& moves) {
    switch (expr.kind) {
    case ExprKind::variable: return moves.contains({expr.variable, way});
    case ExprKind::load:
    case ExprKind::convert:
    case ExprKind::assign:
    case ExprKind::modify: return drifts(*expr.operands[0], way, moves);
    case ExprKind::binary:
    case ExprKind::pointer_add:
        return is_sum(expr) && (drifts(*expr.operands[0], way, moves) ||
                                drifts(*expr.operands[1], expr.op == Operator::add ? way : -way, moves));
    default: return false;
    }
}

/// The loop goes on while `test` is `stays`.
void find_receding(const Expr& test, bool stays, const Moves& moves, std::set<const Expr*>& found) {
    if (test.kind == ExprKind::logical || test.kind == ExprKind::comma || test.op == Operator::logical_not)
        for (const Expr* part : test.operands)
            find_receding(*part, stays != (test.op == Operator::logical_not), moves, found);
    const bool at_most = test.op == (stays ? Operator::less_equal : Operator::greater);
    if (!at_most && test.op != (stays ? Operator::greater_equal : Operator::less)) return;
    const Expr& low = *test.operands[at_most ? 0 : 1];
    const Expr& high = *test.operands[at_most ? 1 : 0];
    if (low.kind == ExprKind::constant || high.kind == ExprKind::constant) return;
    const bool counts = low.type->is_pointer() || (low.type->is_scalar() && is_integer(low.type->scalar));
    if (counts && (drifts(low, -1, moves) || drifts(high, 1, moves))) found.insert(&test);
}

/// The branch is a block with a jump of its own that may leave the loop.
bool leaves(const Stmt* branch, const Stmt& loop) {
    return branch && std::any_of(branch->statements.begin(), branch->statements.end(), [&](const Stmt* stmt) {
               return stmt->kind == StmtKind::return_ || stmt->kind == StmtKind::goto_ ||
                      (stmt->kind == StmtKind::break_ && stmt->target == &loop) || leaves(stmt, loop);
           });
}

} // namespace

std::set<const Expr*> receding_tests(const Stmt& loop) {
    const Moves moves = counters_of(loop);
    std::set<const Expr*> found;
    if (loop.value) find_receding(*loop.value, true, moves, found);
    for_each_stmt(*loop.body, [&](const Stmt& stmt) {
        if (stmt.kind != StmtKind::if_) return;
        if (leaves(stmt.body, loop)) find_receding(*stmt.value, false, moves, found);
        if (leaves(stmt.otherwise, loop)) find_receding(*stmt.value, true, moves, found);
    });
    return found;
}

} // namespace lazycl::clc
