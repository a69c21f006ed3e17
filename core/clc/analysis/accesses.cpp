#include "clc/analysis/accesses.hpp"

#include "clc/analysis/symbolic.hpp"
#include "clc/analysis/walk.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

/// Bounds on the work that extent() does at each call, and on following calls here.
constexpr std::size_t most_certain = 8;
constexpr std::size_t most_guards = 16;
constexpr std::size_t most_traced_nodes = 100000;

/// The ids of ParameterUse::own_ids.
std::array<MaybePolynomial, 5> own_id_forms() {
    const auto nest = [](unsigned fast, const MaybePolynomial& slow) {
        return plus(axis_polynomial(global_id + fast), times(slow, factor_polynomial(global_size + fast)));
    };
    const auto id = [](unsigned d) { return axis_polynomial(global_id + d); };
    return {id(0), nest(0, id(1)), nest(0, nest(1, id(2))), nest(1, id(0)), nest(2, nest(1, id(0)))};
}

/// A global id is tied to the local id and the group id of its dimension, so they don't span a box.
bool has_independent_axes(const Access& access) {
    unsigned axes = axes_of(access.offset);
    for (const Polynomial& guard : access.guards) axes |= axes_of(guard);
    return ((axes >> global_id) & (axes >> local_id | axes >> group_id) & 7) == 0;
}

bool contains_kind(const Stmt& root, std::initializer_list<StmtKind> kinds) {
    bool found = false;
    for_each_stmt(root, [&](const Stmt& stmt) {
        found |= std::find(kinds.begin(), kinds.end(), stmt.kind) != kinds.end();
    });
    return found;
}

bool ends_in_return(const Stmt& block) {
    return !block.statements.empty() && block.statements.back()->kind == StmtKind::return_;
}

class Tracer {
public:
    Tracer(const Function& kernel, const Aliases& aliases, std::vector<ParameterUse>& uses)
        : aliases_(aliases), uses_(uses) {
        std::vector<Symbolic> arguments(uses.size());
        for (std::size_t i = 0; i < uses.size(); ++i) {
            if (kernel.parameters[i]->type->is_pointer())
                arguments[i] = {Polynomial{}, kernel.parameters[i]};
            else if (uses[i].integer != Scalar::none && scalar_parameter + i < 256)
                arguments[i] = {factor_polynomial(scalar_parameter + i)};
        }
        run(kernel, std::move(arguments));
    }

private:
    /// What is known of the way to the current point. A loop is taken to end: a call that can only hang or
    /// fault is not a correct one, and one that hangs has no result.
    struct Path {
        /// Every work-item that passes the guards gets here.
        bool certain = true;
        /// A jump may land here, past assignments and stores.
        bool jumped_into = false;
        unsigned counters = 0;
        std::vector<Polynomial> guards;
        std::vector<Fit> fits;
        /// Stores that every way here has made.
        std::vector<std::pair<const Variable*, Access>> stores;
    };

    Symbolic run(const Function& function, std::vector<Symbolic> arguments) {
        const Path before = path_;
        const std::size_t returns = returns_;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            bind(*function.parameters[i], std::move(arguments[i]));
        for (const Stmt* stmt : function.body->statements) {
            if (function.has_goto && contains_kind(*stmt, {StmtKind::goto_, StmtKind::label})) {
                for (const Variable* variable : function.variables)
                    if (variable->assigned) known_.erase(variable);
                path_.certain = false;
                path_.jumped_into = true;
            }
            statement(*stmt);
        }
        for (const Variable* variable : function.variables) known_.erase(variable);
        const bool one_way_out = returns_ == returns + 1 && ends_in_return(*function.body);
        path_ = before;
        returns_ = returns;
        return one_way_out ? returned_ : Symbolic{};
    }

    void bind(const Variable& variable, Symbolic value) {
        const bool simple = variable.type->is_scalar() || variable.type->is_pointer();
        const bool shared = variable.address_taken || variable.qualifiers.space != AddressSpace::private_;
        if (simple && !shared && !path_.jumped_into)
            known_[&variable] = std::move(value);
        else
            known_.erase(&variable);
        bound_.push_back(&variable);
    }

    void assume(const Symbolic& condition, bool truth) {
        const Guards& guards = condition.when[truth];
        path_.certain &= guards && path_.guards.size() < most_guards;
        if (!path_.certain) return;
        path_.guards.insert(path_.guards.end(), guards->begin(), guards->end());
        add_fits(path_.fits, condition.fits);
    }

    /// Runs code that only some work-items may reach, and forgets what it assigned.
    template <class Work>
    void branch(const Symbolic& condition, bool truth, Work work) {
        Path before = path_;
        const std::size_t returns = returns_;
        const std::size_t bound = bound_.size();
        assume(condition, truth);
        work();
        for (std::size_t i = bound; i < bound_.size(); ++i) known_.erase(bound_[i]);
        path_ = std::move(before);
        path_.certain &= returns_ == returns;
    }

    void statement(const Stmt& stmt) {
        switch (stmt.kind) {
        case StmtKind::block:
            for (const Stmt* inner : stmt.statements) statement(*inner);
            break;
        case StmtKind::expression: value(*stmt.value); break;
        case StmtKind::declare:
            known_.erase(stmt.variable);
            for (const Initializer& store : stmt.initializers) bind(*stmt.variable, value(*store.value));
            break;
        case StmtKind::if_: if_statement(stmt); break;
        case StmtKind::loop: loop(stmt); break;
        case StmtKind::switch_:
            value(*stmt.value);
            forget_assigned(stmt);
            branch({}, true, [&] {
                path_.jumped_into = true;
                statement(*stmt.body);
            });
            break;
        case StmtKind::return_:
            returned_ = stmt.value ? value(*stmt.value) : Symbolic{};
            ++returns_;
            path_.certain = false;
            break;
        default: break;
        }
    }

    void if_statement(const Stmt& stmt) {
        const Symbolic condition = value(*stmt.value);
        const bool certain = path_.certain;
        branch(condition, true, [&] { statement(*stmt.body); });
        const bool others_go_on = std::exchange(path_.certain, certain);
        if (stmt.otherwise) branch(condition, false, [&] { statement(*stmt.otherwise); });
        if (!others_go_on) assume(condition, false);
    }

    void forget_assigned(const Stmt& stmt) {
        for_each_expr(stmt, [&](const Expr& expr) {
            if (is_store(expr)) known_.erase(expr.operands[0]->variable);
        });
    }

    /// The `k` of `for (...; k < n; ++k)` whose body runs to its end each time and leaves `k` alone.
    static const Variable* counter_of(const Stmt& loop) {
        if (!loop.test_first || !loop.value || !loop.step || loop.value->has_effects) return nullptr;
        const Expr& step = *loop.step;
        if (step.kind != ExprKind::modify || step.op != Operator::add) return nullptr;
        if (step.operands[1]->kind != ExprKind::constant || step.operands[1]->bits != 1) return nullptr;
        if (loop.value->op != Operator::less && loop.value->op != Operator::less_equal) return nullptr;
        const Expr* left = loop.value->operands[0];
        if (left->kind == ExprKind::convert) left = left->operands[0];
        const Variable* variable = loaded_variable(*left);
        if (!variable || variable != step.operands[0]->variable || !is_integer(variable->type->scalar))
            return nullptr;
        bool plain = !contains_kind(*loop.body, {StmtKind::break_, StmtKind::continue_, StmtKind::return_});
        for_each_expr(*loop.body, [&](const Expr& expr) {
            plain &= !is_store(expr) || expr.operands[0]->variable != variable;
        });
        return plain ? variable : nullptr;
    }

    void loop(const Stmt& stmt) {
        const unsigned axis = counter + path_.counters;
        const Variable* variable = axis < axis_count ? counter_of(stmt) : nullptr;
        Symbolic started;
        if (variable)
            started = symbolic_compare(Operator::greater_equal, {axis_polynomial(axis)}, lookup(*variable),
                                       variable->type->scalar);
        forget_assigned(stmt);
        branch(started, true, [&] {
            if (started.when[1]) {
                ++path_.counters;
                bind(*variable, {axis_polynomial(axis)});
            }
            if (stmt.value && stmt.test_first) assume(upper_bound(value(*stmt.value), axis), true);
            // `continue` may skip a part of the body, so the rest of the loop can't rely on any of it.
            branch({.when = {Guards{}, std::vector<Polynomial>{}}}, true, [&] { statement(*stmt.body); });
            if (stmt.step) value(*stmt.step);
            if (stmt.value && !stmt.test_first) value(*stmt.value);
        });
    }

    /// The condition of a loop, if it bounds the counter from above.
    static Symbolic upper_bound(Symbolic condition, unsigned axis) {
        const Guards& guards = condition.when[1];
        if (!guards || guards->size() != 1 || guards->front().empty()) return {};
        const Term& term = guards->front().back();
        return term.axis == axis && term.coefficient == -1 ? condition : Symbolic{};
    }

    Symbolic lookup(const Variable& variable) const {
        const auto found = known_.find(&variable);
        return found == known_.end() ? Symbolic{} : found->second;
    }

    Symbolic value(const Expr& expr) {
        ++nodes_;
        switch (expr.kind) {
        case ExprKind::constant:
            if (!is_integer(expr.type->scalar)) return {};
            return {constant_polynomial(integer_value(expr.bits, expr.type->scalar))};
        case ExprKind::load:
        case ExprKind::assign:
        case ExprKind::modify: return load_or_store(expr);
        case ExprKind::address:
        case ExprKind::decay: return address(*expr.operands[0]);
        case ExprKind::conditional:
        case ExprKind::logical:
            if (expr.operands[0]->type->is_scalar()) return short_circuit(expr);
            break;
        default: break;
        }
        std::vector<Symbolic> operands;
        operands.reserve(expr.operands.size());
        for (const Expr* operand : expr.operands) operands.push_back(value(*operand));
        if (expr.kind == ExprKind::call) return call(expr, std::move(operands));
        if (expr.kind == ExprKind::builtin) return builtin(expr, operands);
        return expr.type->is_vector() ? Symbolic{} : apply(expr, operands);
    }

    static Symbolic apply(const Expr& expr, std::vector<Symbolic>& operands) {
        Symbolic& a = operands[0];
        const Scalar from = expr.operands[0]->type->scalar;
        switch (expr.kind) {
        case ExprKind::convert:
            return expr.saturate ? Symbolic{} : symbolic_convert(std::move(a), from, expr.type->scalar);
        case ExprKind::pointer_cast: return std::move(a);
        case ExprKind::comma: return std::move(operands[1]);
        case ExprKind::unary:
            if (expr.op == Operator::negate)
                return symbolic_binary(Operator::subtract, {Polynomial{}}, a, from);
            if (expr.op == Operator::logical_not) return {.fits = a.fits, .when = {a.when[1], a.when[0]}};
            return {};
        case ExprKind::binary:
        case ExprKind::pointer_add: return arithmetic(expr.op, *expr.type, std::move(a), operands[1]);
        case ExprKind::compare: return symbolic_compare(expr.op, std::move(a), operands[1], from);
        default: return {};
        }
    }

    static Symbolic arithmetic(Operator op, const CType& type, Symbolic a, const Symbolic& b) {
        if (!type.is_pointer()) return symbolic_binary(op, std::move(a), b, type.scalar);
        const auto step = static_cast<std::int64_t>(type.element->size);
        return symbolic_move(std::move(a), b, op == Operator::add ? step : -step);
    }

    Symbolic short_circuit(const Expr& expr) {
        Symbolic first = value(*expr.operands[0]);
        Symbolic second;
        branch(first, expr.op != Operator::logical_or, [&] { second = value(*expr.operands[1]); });
        if (expr.kind == ExprKind::logical) return symbolic_logical(expr.op, std::move(first), second);
        branch(first, false, [&] { value(*expr.operands[2]); });
        return {};
    }

    /// For some lanes of a vector, that of the first, or of lane 0 if it isn't known.
    Symbolic address(const Expr& lvalue) {
        if (lvalue.kind == ExprKind::deref) return value(*lvalue.operands[0]);
        for (const Initializer& store : lvalue.initializers) value(*store.value);
        if (lvalue.operands.empty()) return {};
        Symbolic whole = address(*lvalue.operands[0]);
        if (lvalue.kind == ExprKind::lane) value(*lvalue.operands[1]);
        const std::uint64_t lane = lvalue.components[0] % lvalue.operands[0]->type->lanes;
        const auto offset = lvalue.field ? lvalue.field->offset : lane * size_of(lvalue.type->scalar);
        return symbolic_move(std::move(whole), {constant_polynomial(1)}, offset);
    }

    Symbolic load_or_store(const Expr& expr) {
        const Expr& lvalue = *expr.operands[0];
        if (lvalue.kind == ExprKind::variable) return use_variable(expr, *lvalue.variable);
        const Symbolic where = address(lvalue);
        const bool lanes = lvalue.kind == ExprKind::swizzle || lvalue.kind == ExprKind::lane;
        const std::uint64_t lane_bytes = size_of(lvalue.type->scalar);
        const std::uint64_t bytes = lanes ? lane_bytes : lvalue.type->size;
        const Targets targets = where.buffer ? Targets{} : aliases_.containing(lvalue);
        if (expr.kind != ExprKind::assign)
            note(where, targets, !lanes && lvalue.type->lanes == 3 ? 3 * lane_bytes : bytes, false, lanes);
        if (expr.kind == ExprKind::load) return {};
        value(*expr.operands[1]);
        note(where, targets, bytes, true, lanes);
        return {};
    }

    Symbolic use_variable(const Expr& expr, const Variable& variable) {
        Symbolic old = lookup(variable);
        if (expr.kind == ExprKind::load) return old;
        Symbolic stored = value(*expr.operands[1]);
        if (expr.kind == ExprKind::modify)
            stored = expr.computation == variable.type ? arithmetic(expr.op, *variable.type, old, stored)
                                                       : Symbolic{};
        bind(variable, stored);
        return expr.postfix ? old : stored;
    }

    Symbolic call(const Expr& expr, std::vector<Symbolic> arguments) {
        const bool takes_pointers =
            std::any_of(expr.operands.begin(), expr.operands.end(),
                        [](const Expr* operand) { return operand->type->holds_pointer; });
        if (!takes_pointers && !aliases_.mixes_with_numbers() && !is_integer(expr.type->scalar)) return {};
        if (nodes_ < most_traced_nodes) return run(*expr.function, std::move(arguments));
        for (ParameterUse& use : uses_) {
            if (use.direct) continue;
            use.loaded = use.stored = use.reads_contents = true;
            use.own_ids = 0;
        }
        return {};
    }

    Symbolic builtin(const Expr& expr, const std::vector<Symbolic>& operands) {
        const BuiltinGroup group = info(expr.builtin).group;
        if (group == BuiltinGroup::work_item && !operands.empty())
            return symbolic_query(expr.builtin, operands[0]);
        if ((expr.builtin == Builtin::mul24 || expr.builtin == Builtin::mad24) && expr.type->is_scalar()) {
            Symbolic product =
                symbolic_binary(Operator::multiply, operands[0], operands[1], expr.type->scalar);
            if (expr.builtin == Builtin::mul24) return product;
            return symbolic_binary(Operator::add, std::move(product), operands[2], expr.type->scalar);
        }
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Expr& pointer = *expr.operands[i];
            if (!pointer.type->is_pointer()) continue;
            Symbolic where =
                group == BuiltinGroup::async || group == BuiltinGroup::image ? Symbolic{} : operands[i];
            std::uint64_t bytes = pointer.type->element->size;
            if (group == BuiltinGroup::vector_memory) {
                const unsigned step = expr.aligned && expr.width == 3 ? 4 : expr.width;
                where = symbolic_move(std::move(where), operands[i - 1], bytes * step);
                bytes *= expr.width;
            }
            if (&pointer == read_pointer(expr)) note(where, aliases_.of(pointer), bytes, false);
            if (&pointer == written_pointer(expr)) note(where, aliases_.of(pointer), bytes, true);
        }
        return {};
    }

    /// `targets` is needed only if `where` has no buffer. With `inexact`, the bytes are merely in range if
    /// the real ones are.
    void note(const Symbolic& where, const Targets& targets, std::uint64_t bytes, bool is_store,
              bool inexact = false) {
        if (!where.buffer) {
            for (const Target& target : targets)
                if (target.is_buffer) note({.buffer = target.variable}, {}, bytes, is_store);
            return;
        }
        ParameterUse& use = uses_[where.buffer->index];
        (is_store ? use.stored : use.loaded) = true;
        use.own_ids &= own_ids(where, bytes);
        if (!where.value) {
            use.reads_contents |= !is_store;
            return;
        }
        Access access{*where.value, bytes, {}, where.fits, is_store && !inexact};
        if (!is_store) {
            // Equal polynomials are one address only where nothing wraps.
            add_fits(use.reloads_if, access.fits);
            use.reads_contents |=
                inexact || !follows_store(where.buffer, access) || use.reloads_if.size() > most_guards;
            if (use.reads_contents) use.reloads_if.clear();
        }
        if (access.is_store && !path_.jumped_into && path_.stores.size() < most_certain)
            path_.stores.emplace_back(where.buffer, access);
        if (!path_.certain || use.certain.size() == most_certain) return;
        access.guards = path_.guards;
        add_fits(access.fits, path_.fits);
        if (has_independent_axes(access) &&
            std::find(use.certain.begin(), use.certain.end(), access) == use.certain.end())
            use.certain.push_back(std::move(access));
    }

    bool follows_store(const Variable* buffer, const Access& load) const {
        return std::any_of(path_.stores.begin(), path_.stores.end(), [&](const auto& entry) {
            const Access& store = entry.second;
            return entry.first == buffer && store.offset == load.offset && store.fits == load.fits &&
                   store.bytes >= load.bytes;
        });
    }

    unsigned own_ids(const Symbolic& where, std::uint64_t bytes) const {
        const auto element = static_cast<std::int64_t>(where.buffer->type->element->size);
        unsigned forms = 0;
        for (unsigned form = 0; form < own_ids_.size(); ++form) {
            const MaybePolynomial& id = own_ids_[form];
            const auto within = constant_of(minus(where.value, times(id, constant_polynomial(element))));
            // An id that is kept in an `int` is exact in every launch that the wide form takes.
            const bool exact = std::all_of(where.fits.begin(), where.fits.end(), [&](const Fit& fit) {
                return size_of(fit.type) >= 4 && (form > 0 || fit.value == id);
            });
            if (exact && within && *within >= 0 && *within <= element - static_cast<std::int64_t>(bytes))
                forms |= 1U << form;
        }
        return forms;
    }

    const Aliases& aliases_;
    std::vector<ParameterUse>& uses_;
    const std::array<MaybePolynomial, 5> own_ids_ = own_id_forms();
    std::map<const Variable*, Symbolic> known_;
    /// Every variable that has been given a value, in order.
    std::vector<const Variable*> bound_;
    Path path_;
    Symbolic returned_;
    std::size_t returns_ = 0;
    std::size_t nodes_ = 0;
};

} // namespace

void trace_accesses(const Function& kernel, const Aliases& aliases, std::vector<ParameterUse>& uses) {
    const Tracer tracer(kernel, aliases, uses);
}

} // namespace lazycl::clc
