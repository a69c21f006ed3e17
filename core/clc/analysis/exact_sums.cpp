#include "clc/analysis/exact_sums.hpp"

#include "clc/analysis/walk.hpp"
#include "clc/large_stack.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {
namespace {

bool is_exact_add(const Expr& expr) {
    return expr.kind == ExprKind::builtin && expr.builtin == Builtin::atomic_add_exact;
}

/// The pointer through which the lvalue is reached, or null for a variable.
const Expr* pointer_behind(const Expr& lvalue) {
    const Expr& object = whole_object(lvalue);
    return object.kind == ExprKind::deref ? object.operands[0] : nullptr;
}

/// Those that the node itself loads or stores through. They may be null.
std::array<const Expr*, 2> accessed_pointers(const Expr& expr) {
    if (expr.kind == ExprKind::load || is_store(expr)) return {pointer_behind(*expr.operands[0])};
    if (expr.kind == ExprKind::builtin) return {read_pointer(expr), written_pointer(expr)};
    return {};
}

/// `Aliases` mixes the pointers that are kept in one struct. But a pointer to const can lead to an output
/// only if the kernel somewhere makes one of a pointer to it.
class ConstViews {
public:
    explicit ConstViews(const Aliases& aliases) : aliases_(aliases), of_all_(aliases.mixes_with_numbers()) {}

    void note(const Expr& expr) {
        const bool is_cast = expr.kind == ExprKind::pointer_cast;
        if (!is_cast && expr.kind != ExprKind::address && expr.kind != ExprKind::decay) return;
        const Expr* from = is_cast ? expr.operands[0] : pointer_behind(*expr.operands[0]);
        if (!from) return;
        of_all_ |= is_cast && expr.type->element->holds_pointer && expr.type->element != from->type->element;
        if (expr.type->pointee.is_const && !from->type->pointee.is_const)
            for (const Target& target : aliases_.of(*from)) viewed_.insert(target.variable);
    }
    [[nodiscard]] bool may_lead_to(const Expr& pointer, const Variable* output) const {
        return !pointer.type->pointee.is_const || of_all_ || viewed_.contains(output);
    }

private:
    const Aliases& aliases_;
    bool of_all_;
    std::set<const Variable*> viewed_;
};

/// `functions` has each after its callees, and so the kernel last.
std::optional<std::uint32_t> count_exact_adds(std::span<const Function* const> functions) {
    constexpr std::uint64_t endless = UINT32_MAX;
    std::map<const Function*, std::uint64_t> counts;
    const auto count_in = [&](const Stmt& stmt) {
        std::uint64_t count = 0;
        for_each_expr(stmt, [&](const Expr& expr) {
            count += expr.kind == ExprKind::call ? counts.at(expr.function) : is_exact_add(expr) ? 1 : 0;
        });
        return std::min(count, endless);
    };
    for (const Function* function : functions) {
        std::uint64_t count = count_in(*function->body);
        for_each_stmt(*function->body, [&](const Stmt& stmt) {
            if (count == 0 || count == endless) return;
            const bool once = stmt.value && stmt.value->kind == ExprKind::constant && stmt.value->bits == 0;
            if (stmt.backward || (stmt.kind == StmtKind::loop && !once && count_in(stmt) != 0))
                count = endless;
        });
        counts[function] = count;
    }
    const std::uint64_t count = counts.at(functions.back());
    return count == endless ? std::nullopt : std::optional<std::uint32_t>{count};
}

[[noreturn]] void refuse_access(const SourceMap& sources, const Expr& access, const Variable& buffer,
                                const Expr& add) {
    const Place place = sources.place(add.location);
    sources.fail(
        access.location,
        fmt::format("this may access '{}', which takes atomic_add_exact of {} at {}:{}. Its sums exist "
                    "only once the kernel ends, so the kernel may do nothing else with that buffer. "
                    "Give starting values as its blob, and read the sums in another call.",
                    buffer.name, spelling(*add.operands[1]->type), place.file, place.line));
}

/// Strikes out those of `adds` that can't be exact in this kernel. Whether it found any.
bool strike_out_adds(const Function& kernel, std::set<const Expr*>& adds) {
    const std::vector<const Function*> functions = reachable_functions(kernel);
    const Aliases aliases(kernel, functions);
    ConstViews views(aliases);
    for (const Function* function : functions)
        for_each_expr(*function->body, [&](const Expr& expr) { views.note(expr); });
    // The type of all that is added to each object, or null once anything else is done with it.
    std::map<const Variable*, const CType*> added;
    std::vector<const Expr*> reached;
    for (const Function* function : functions)
        for_each_expr(*function->body, [&](const Expr& expr) {
            if (adds.contains(&expr)) reached.push_back(&expr);
            const CType* type = adds.contains(&expr) || is_exact_add(expr) ? expr.operands[1]->type : nullptr;
            for (const Expr* pointer : accessed_pointers(expr))
                for (const Target& target : pointer ? aliases.of(*pointer) : Targets{}) {
                    if (target.is_buffer && !views.may_lead_to(*pointer, target.variable)) continue;
                    const CType*& known = added.try_emplace(target.variable, type).first->second;
                    if (known != type || target.qualifiers().space != AddressSpace::global) known = nullptr;
                }
        });
    const std::size_t before = adds.size();
    for (const Expr* add : reached)
        for (const Target& target : aliases.of(*add->operands[0]))
            if (!added[target.variable]) adds.erase(add);
    return adds.size() != before;
}

} // namespace

void make_adds_exact(Program& program, std::span<const Function* const> kernels) {
    std::set<const Expr*> adds = dropped_values(program.functions);
    std::erase_if(adds, [](const Expr* expr) {
        return expr->kind != ExprKind::builtin || expr->builtin != Builtin::atomic_fetch_add ||
               expr->operands[0]->type->pointee.space == AddressSpace::local;
    });
    while (!adds.empty() && std::ranges::any_of(kernels, [&](const Function* kernel) {
        return strike_out_adds(*kernel, adds);
    })) {
    }
    for (const Expr* found : adds) {
        auto& add = const_cast<Expr&>(*found);
        const auto made = [&](Expr node) {
            node.location = add.location;
            return &program.expr_arena.emplace_back(std::move(node));
        };
        const Expr* pointer = made({.kind = ExprKind::pointer_cast,
                                    .has_effects = add.operands[0]->has_effects,
                                    .type = program.types.pointer(add.type, {AddressSpace::global}),
                                    .operands = {add.operands[0]}});
        const Expr* exact = made({.kind = ExprKind::builtin,
                                  .builtin = Builtin::atomic_add_exact,
                                  .has_effects = true,
                                  .type = void_type(),
                                  .operands = {pointer, add.operands[1]}});
        // It keeps its type, which the other arm of a `?:` may share.
        add.kind = ExprKind::comma;
        add.operands = {exact, made({.type = add.type})};
    }
}

std::optional<std::uint32_t> most_exact_adds(const Kernel& kernel) {
    return with_large_stack([&] { return count_exact_adds(reachable_functions(*kernel.function)); });
}

bool has_exact_sums(const Program& program) { return std::ranges::any_of(program.expr_arena, is_exact_add); }

void find_exact_sums(Kernel& kernel, std::span<const Function* const> functions, const Aliases& aliases) {
    const auto each_expr = [&](const ExprVisitor& visit) {
        for (const Function* function : functions) for_each_expr(*function->body, visit);
    };
    std::map<const Variable*, const Expr*> first_adds;
    each_expr([&](const Expr& expr) {
        if (!is_exact_add(expr)) return;
        for (const Target& target : aliases.of(*expr.operands[0]))
            if (target.is_buffer && first_adds.try_emplace(target.variable, &expr).second)
                kernel.parameters[target.variable->index].summed =
                    expr.operands[1]->type->scalar == Scalar::f64 ? Type::f64 : Type::f32;
    });
    kernel.sums_exactly = !first_adds.empty();
    if (!kernel.sums_exactly) return;

    ConstViews views(aliases);
    each_expr([&](const Expr& expr) { views.note(expr); });
    each_expr([&](const Expr& expr) {
        for (const Expr* pointer : accessed_pointers(expr)) {
            for (const Target& target : pointer ? aliases.of(*pointer) : Targets{}) {
                const auto found = target.is_buffer ? first_adds.find(target.variable) : first_adds.end();
                if (found == first_adds.end() || !views.may_lead_to(*pointer, target.variable)) continue;
                if (!is_exact_add(expr) || expr.operands[1]->type != found->second->operands[1]->type)
                    refuse_access(kernel.program->sources, expr, *target.variable, *found->second);
            }
        }
    });
}

} // namespace lazycl::clc
