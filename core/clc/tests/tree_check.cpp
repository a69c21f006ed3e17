#include "clc/tests/tree_check.hpp"

#include "clc/large_stack.hpp"
#include "clc/tree/tree.hpp"

#include <lazycl/error.hpp>

#include <algorithm>
#include <unordered_set>

namespace lazycl::clc {
namespace {

bool is_bool(const Expr& expr) { return expr.type == numeric_type(Scalar::boolean); }

bool takes_lvalue(ExprKind kind) {
    using enum ExprKind;
    return kind == load || kind == address || kind == decay || kind == assign || kind == modify ||
           kind == member;
}

bool is_well_typed(const Expr& e) {
    const auto type = [&](std::size_t i) { return e.operands.at(i)->type; };
    const bool is_mask = e.type->is_vector() && is_signed(e.type->scalar);
    switch (e.kind) {
    case ExprKind::deref: return type(0)->element == e.type && type(0)->pointee == e.qualifiers;
    case ExprKind::load: return type(0) == e.type && !e.type->is_array() && e.type->complete;
    case ExprKind::address: return e.type->element == type(0);
    case ExprKind::decay: return e.type->element == type(0)->element;
    case ExprKind::convert:
        return type(0)->lanes == e.type->lanes && type(0) != e.type && type(0)->is_numeric();
    case ExprKind::reinterpret: return type(0)->size == e.type->size;
    case ExprKind::splat: return type(0) == e.type->element;
    case ExprKind::pointer_cast:
        return type(0)->pointee.space == e.type->pointee.space ||
               type(0)->pointee.space == AddressSpace::generic ||
               e.type->pointee.space == AddressSpace::generic;
    case ExprKind::unary: return type(0) == e.type || (e.op == Operator::logical_not && is_mask);
    case ExprKind::binary:
        return type(0) == e.type && type(1) == e.type &&
               (e.type->is_vector() || e.type->scalar >= Scalar::i32);
    case ExprKind::compare:
    case ExprKind::logical: return type(0) == type(1) && (type(0)->is_vector() ? is_mask : is_bool(e));
    case ExprKind::pointer_add: return type(0) == e.type && type(1) == numeric_type(Scalar::i64);
    case ExprKind::conditional:
        return type(1) == e.type && type(2) == e.type &&
               (is_bool(*e.operands[0]) || type(0)->size == e.type->size);
    case ExprKind::assign: return type(0) == e.type && type(1) == e.type;
    case ExprKind::modify: return type(0) == e.type && (type(1) == e.computation || e.type->is_pointer());
    case ExprKind::call:
        return std::equal(e.operands.begin(), e.operands.end(), e.function->parameters.begin(),
                          e.function->parameters.end(),
                          [](const Expr* a, const Variable* b) { return a->type == b->type; });
    default: return true;
    }
}

class TreeCheck {
public:
    explicit TreeCheck(const Program& program) : program_(program) {}

    void run() {
        for (const Variable* constant : program_.constants) {
            require(constant->bytes.size() == constant->type->size, constant->location, "a constant's size");
            for (const Relocation& relocation : constant->relocations) variable(*relocation.target);
        }
        for (const Function* function : program_.functions) {
            function_ = function;
            statement(*function->body);
        }
    }

private:
    void require(bool holds, Location at, std::string_view what) const {
        if (!holds)
            throw std::logic_error(
                program_.sources.describe(at, "the tree is wrong in " + std::string(what)));
    }

    void variable(const Variable& used) const {
        const auto& list =
            used.qualifiers.space == AddressSpace::constant ? program_.constants : function_->variables;
        require(used.index < list.size() && list[used.index] == &used, used.location,
                "its list of variables");
    }

    void stores(const Variable& target, const std::vector<Initializer>& initializers) {
        variable(target);
        for (const Initializer& store : initializers) {
            require(store.offset + store.value->type->size <= target.type->size, target.location,
                    "an initializer");
            value(store.value);
        }
    }

    void value(const Expr* expr) {
        if (!expr) return;
        require(!expr->is_lvalue, expr->location, "a value");
        expression(*expr);
    }

    void expression(const Expr& expr) {
        require(seen_.insert(&expr).second, expr.location, "a node with two parents");
        require(is_well_typed(expr), expr.location, "a type");
        if (expr.variable) stores(*expr.variable, expr.initializers);
        if (expr.function) {
            const auto& callees = function_->callees;
            require(expr.function->index < function_->index &&
                        std::count(callees.begin(), callees.end(), expr.function) == 1,
                    expr.location, "the order of functions");
        }
        for (const Expr* operand : expr.operands) {
            if (operand != expr.operands[0] ||
                !(takes_lvalue(expr.kind) || (expr.is_lvalue && expr.kind != ExprKind::deref))) {
                value(operand);
                continue;
            }
            require(operand->is_lvalue, expr.location, "an lvalue");
            expression(*operand);
        }
    }

    void statement(const Stmt& stmt) {
        const bool tests = stmt.kind == StmtKind::if_ || stmt.kind == StmtKind::loop;
        require(!tests || !stmt.value || is_bool(*stmt.value), stmt.location, "a condition");
        value(stmt.value);
        value(stmt.step);
        if (stmt.variable) stores(*stmt.variable, stmt.initializers);
        for (const Stmt* child : stmt.statements) statement(*child);
        if (stmt.body) statement(*stmt.body);
        if (stmt.otherwise) statement(*stmt.otherwise);
    }

    const Program& program_;
    const Function* function_ = nullptr;
    std::unordered_set<const Expr*> seen_;
};

} // namespace

void check_module(const Module& module) {
    if (!module.kernels.empty()) with_large_stack([&] { TreeCheck(*module.kernels[0].program).run(); });
    try {
        if (compile({.text = module.source, .options = module.options}).identity != module.identity)
            throw std::logic_error("the module's source gives another program:\n" + module.source);
    } catch (const CompileError& error) {
        throw std::logic_error(std::string("the module's source doesn't compile: ") + error.what());
    }
}

} // namespace lazycl::clc
