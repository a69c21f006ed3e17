#include "clc/analysis/accesses.hpp"
#include "clc/analysis/addresses.hpp"
#include "clc/analysis/exact_sums.hpp"
#include "clc/analysis/phases.hpp"
#include "clc/analysis/walk.hpp"
#include "clc/kernel.hpp"
#include "clc/large_stack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace lazycl::clc {
namespace {

/// Atomics of one kind give the same result in any order.
using AtomicKind = std::pair<Builtin, Scalar>;

AtomicKind atomic_kind(const Expr& atomic) {
    const Scalar type = atomic.type->scalar;
    const Scalar bits = integer_scalar(size_of(type), false);
    switch (atomic.builtin) {
    case Builtin::atomic_sub:
    case Builtin::atomic_inc:
    case Builtin::atomic_dec: return {Builtin::atomic_add, bits};
    case Builtin::atomic_min:
    case Builtin::atomic_max: return {atomic.builtin, type};
    default: return {atomic.builtin, bits};
    }
}

bool stores_zero(const Expr& store) {
    return store.operands[1]->kind == ExprKind::constant && store.operands[1]->bits == 0;
}

/// `functions` has each after its callees, and so the kernel last.
std::size_t inlined_stack_bytes(std::span<const Function* const> functions) {
    constexpr std::size_t more_than_any_stack = std::size_t{1} << 48;
    std::map<const Function*, std::size_t> frames;
    for (const Function* function : functions) {
        std::size_t& frame = frames[function];
        const auto add = [&](std::size_t bytes) { frame = std::min(frame + bytes, more_than_any_stack); };
        if (!function->result->is_void()) add(function->result->size);
        for (const Variable* variable : function->variables)
            if (variable->qualifiers.space == AddressSpace::private_) add(variable->type->size);
        for_each_expr(*function->body, [&](const Expr& expr) {
            if (expr.kind == ExprKind::call) add(frames.at(expr.function));
        });
    }
    return frames.at(functions.back());
}

class FactFinder {
public:
    explicit FactFinder(Kernel& kernel)
        : kernel_(kernel), functions_(reachable_functions(*kernel.function)),
          aliases_(*kernel.function, functions_) {}

    Analysis run() {
        kernel_.observes_group = kernel_.loops = kernel_.order_dependent = false;
        kernel_.private_bytes = kernel_.local_bytes = 0;
        kernel_.stack_bytes = inlined_stack_bytes(functions_);
        for (Parameter& parameter : kernel_.parameters) {
            parameter.written = false;
            kernel_.observes_group |= parameter.kind == Parameter::Kind::local;
        }
        for (const Function* function : functions_) {
            for (const Variable* variable : function->variables) count_bytes(*variable);
            for_each_stmt(*function->body, [&](const Stmt& stmt) { statement(stmt); });
            for_each_expr(*function->body, [&](const Expr& expr) { expression(expr); });
        }
        find_exact_sums(kernel_, functions_, aliases_);
        kernel_.local_bytes += kernel_.exchange_slots * kernel_.exchange_bytes;
        find_direct_parameters();
        trace_accesses(*kernel_.function, aliases_, analysis_.parameters);
        classify_parameters();
        return std::move(analysis_);
    }

private:
    void count_bytes(const Variable& variable) {
        if (variable.qualifiers.space == AddressSpace::local) {
            const std::size_t step = variable.alignment;
            kernel_.local_bytes = (kernel_.local_bytes + step - 1) / step * step + variable.type->size;
            kernel_.observes_group = true;
        } else if (variable.type->is_array() || variable.type->is_record()) {
            kernel_.private_bytes += variable.type->size;
        }
    }

    void statement(const Stmt& stmt) {
        const bool once = stmt.value && stmt.value->kind == ExprKind::constant && stmt.value->bits == 0;
        kernel_.loops |= (stmt.kind == StmtKind::loop && !once) || stmt.backward;
    }

    void expression(const Expr& expr) {
        if (is_store(expr) && whole_object(*expr.operands[0]).kind == ExprKind::deref)
            write(expr, aliases_.containing(*expr.operands[0]));
        if (expr.kind == ExprKind::builtin) builtin(expr);
        if (aliases_.mixes_with_numbers() && mixes_addresses_and_numbers(expr))
            depends(expr.location, "this mixes addresses and numbers, and addresses differ between devices.");
        if (relates_two_objects(expr, aliases_))
            depends(expr.location,
                    "this relates pointers into two objects, whose places differ between devices.");
        analysis_.communicates |=
            expr.qualifiers.is_volatile &&
            (expr.qualifiers.space == AddressSpace::global || expr.qualifiers.space == AddressSpace::generic);
    }

    void write(const Expr& expr, const Targets& targets) {
        for (const Target& target : targets) {
            if (target.qualifiers().is_const)
                kernel_.program->sources.fail(
                    expr.location, fmt::format("this may write to '{}', which is const, through a cast",
                                               target.variable->name));
            if (target.is_buffer) kernel_.parameters[target.variable->index].written = true;
        }
    }

    void builtin(const Expr& expr) {
        if (const Expr* pointer = written_pointer(expr)) write(expr, aliases_.of(*pointer));
        switch (expr.builtin) {
        case Builtin::get_enqueued_local_size:
        case Builtin::get_local_size:
        case Builtin::get_local_id:
        case Builtin::get_num_groups:
        case Builtin::get_group_id:
        case Builtin::barrier:
        case Builtin::async_work_group_copy:
        case Builtin::async_work_group_strided_copy:
        case Builtin::wait_group_events: kernel_.observes_group = true; break;
        case Builtin::mem_fence: analysis_.communicates = true; break;
        case Builtin::sub_group_barrier: collective(0); break;
        default:
            if (is_builtin_of(expr, BuiltinGroup::atomic)) atomic(expr);
            if (is_builtin_of(expr, BuiltinGroup::collective))
                collective(std::max(size_of(expr.type->scalar), 4U));
            if (is_builtin_of(expr, BuiltinGroup::image)) image(expr);
        }
    }

    void image(const Expr& expr) {
        for (const Target& target : aliases_.of(*expr.operands[0])) {
            Parameter& parameter = kernel_.parameters[target.variable->index];
            (info(expr.builtin).types == BuiltinTypes::float_ ? parameter.as_floats : parameter.as_integers) =
                true;
        }
    }

    /// Each work-item may have to put so many bytes into `local` memory.
    void collective(std::size_t bytes) {
        kernel_.observes_group = true;
        const auto sizes =
            kernel_.required_local.value_or(std::array<std::size_t, 3>{most_collective_items, 1, 1});
        kernel_.exchange_slots = std::min<std::size_t>(sizes[0] * sizes[1] * sizes[2], most_collective_items);
        kernel_.exchange_bytes = std::max(kernel_.exchange_bytes, bytes);
    }

    void atomic(const Expr& expr) {
        analysis_.communicates = true;
        if (expr.builtin == Builtin::atomic_add_exact) return;
        const std::string_view name = info(expr.builtin).name;
        const auto is_in_order = [&](std::string_view what, std::string_view advice = {}) {
            depends(expr.location,
                    fmt::format("{} depends on the order in which work-items run.{}", what, advice),
                    !advice.empty());
        };
        if (expr.builtin == Builtin::atomic_cmpxchg ||
            (expr.builtin == Builtin::atomic_xchg && is_float(expr.type->scalar)))
            is_in_order(name, " If this is a loop that adds floats, call atomic_add_exact in its place.");
        else if (expr.builtin == Builtin::atomic_fetch_add)
            is_in_order(
                "this atomic_fetch_add of floats",
                " It is exact only if its result is unused, it is into global memory, and the kernel does "
                "nothing else with that buffer.");
        else if (expr.builtin == Builtin::atomic_xchg ||
                 (expr.builtin == Builtin::atomic_store && !stores_zero(expr)))
            is_in_order(name);
        else if (!dropped_.contains(&expr) && expr.builtin != Builtin::atomic_load)
            is_in_order(fmt::format("the value that {} returns is used, and it", name));
        const AtomicKind kind = atomic_kind(expr);
        for (const Target& target : aliases_.of(*expr.operands[0])) {
            // A barrier orders nothing across groups.
            const bool is_local = target.qualifiers().space == AddressSpace::local;
            if (is_local && phases_.empty()) phases_ = phases_of_atomics(*kernel_.function);
            for (const std::size_t phase : is_local ? phases_[&expr] : std::vector<std::size_t>{0})
                if (atomics_.try_emplace({target.variable, phase}, kind).first->second != kind)
                    is_in_order(fmt::format("{} is a second kind of atomic on '{}', so the result", name,
                                            target.variable->name));
        }
    }

    /// Makes the kernel order-dependent. The first cause is told, or the first that comes with advice.
    void depends(Location at, std::string_view cause, bool has_advice = false) {
        if (std::exchange(kernel_.order_dependent, true) && (advised_ || !has_advice)) return;
        advised_ = has_advice;
        const Place place = kernel_.program->sources.line_of(at);
        kernel_.order_dependence = fmt::format("{}:{}: {}", place.file, place.line, cause);
    }

    void find_direct_parameters() {
        const Function& function = *kernel_.function;
        // How often each variable is named, less how often that is to load or store an element.
        std::vector<int> other_uses(function.variables.size());
        for_each_expr(*function.body, [&](const Expr& expr) {
            if (expr.kind == ExprKind::variable && expr.variable->is_parameter)
                ++other_uses[expr.variable->index];
            if (expr.kind != ExprKind::load && !is_store(expr)) return;
            const Expr& object = whole_object(*expr.operands[0]);
            if (object.kind != ExprKind::deref) return;
            const Variable* base = loaded_variable(base_pointer(*object.operands[0]));
            if (base && base->is_parameter) --other_uses[base->index];
        });
        for (const Variable* parameter : function.parameters) {
            const CType& type = *parameter->type;
            analysis_.parameters.push_back({
                .integer = type.is_scalar() && is_integer(type.scalar) ? type.scalar : Scalar::none,
                .direct = type.is_pointer() && other_uses[parameter->index] == 0,
            });
        }
    }

    void classify_parameters() {
        for (const Target& target : aliases_.exposed()) {
            if (!target.is_buffer) continue;
            analysis_.parameters[target.variable->index].own_ids = 0;
            kernel_.parameters[target.variable->index].written |= !target.qualifiers().is_const;
        }
        kernel_.elementwise = !kernel_.observes_group && !analysis_.communicates;
        for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
            const ParameterUse& use = analysis_.parameters[i];
            Parameter& parameter = kernel_.parameters[i];
            if (parameter.kind == Parameter::Kind::value) continue;
            constexpr std::uint8_t dimensions[] = {1, 2, 3, 2, 3};
            if (parameter.written && use.stored && !use.loaded && use.own_ids != 0)
                parameter.own_id_dimensions = dimensions[std::countr_zero(use.own_ids)];
            kernel_.elementwise &= use.direct && (use.own_ids & 1) != 0 &&
                                   kernel_.function->parameters[i]->type->element->complete;
        }
    }

    Kernel& kernel_;
    const std::vector<const Function*> functions_;
    const Aliases aliases_;
    Analysis analysis_;
    const std::set<const Expr*> dropped_ = dropped_values(functions_);
    AtomicPhases phases_;
    std::map<std::pair<const Variable*, std::size_t>, AtomicKind> atomics_;
    bool advised_ = false;
};

} // namespace

void analyze(Kernel& kernel) {
    kernel.analysis = std::make_shared<Analysis>(with_large_stack([&] { return FactFinder(kernel).run(); }));
}

} // namespace lazycl::clc
