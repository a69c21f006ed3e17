// Ways to visit a typed tree, and small questions about its nodes.
#pragma once

#include "clc/tree/tree.hpp"

#include <functional>
#include <set>
#include <utility>

namespace lazycl::clc {

using ExprVisitor = std::function<void(const Expr&)>;
using StmtVisitor = std::function<void(const Stmt&)>;

/// The node and all beneath it, parents first. Calls are not followed.
void for_each_expr(const Expr& root, const ExprVisitor& visit);
void for_each_expr(const Stmt& root, const ExprVisitor& visit);
void for_each_stmt(const Stmt& root, const StmtVisitor& visit);

/// The function and all that it calls at any remove, each after its callees.
std::vector<const Function*> reachable_functions(const Function& root);

/// The expressions whose value nothing uses.
std::set<const Expr*> dropped_values(std::span<const Function* const> functions);

/// The variable, temporary or deref that an lvalue is a part of.
const Expr& whole_object(const Expr& lvalue);
/// What a pointer is an offset from: `p` in `p + i - 1`.
const Expr& base_pointer(const Expr& pointer);
/// The variable whose whole value this expression loads, or null.
const Variable* loaded_variable(const Expr& expr);

/// The operand that a built-in stores through, and the one that it loads through. Null if there is none.
const Expr* written_pointer(const Expr& builtin);
const Expr* read_pointer(const Expr& builtin);

inline bool is_store(const Expr& expr) {
    return expr.kind == ExprKind::assign || expr.kind == ExprKind::modify;
}
inline bool is_builtin_of(const Expr& expr, BuiltinGroup group) {
    return expr.kind == ExprKind::builtin && info(expr.builtin).group == group;
}

/// The number that the low bits of `bits` stand for in an integer type; a `ulong` modulo 2^64.
constexpr std::int64_t integer_value(std::uint64_t bits, Scalar scalar) {
    const unsigned spare = 64 - 8 * size_of(scalar);
    return is_signed(scalar) ? static_cast<std::int64_t>(bits << spare) >> spare
                             : static_cast<std::int64_t>(bits << spare >> spare);
}

} // namespace lazycl::clc
