#include "clc/lowering/unit.hpp"

#include "clc/analysis/analysis.hpp"
#include "clc/analysis/walk.hpp"
#include "clc/lowering/function_writer.hpp"
#include "math/library.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

std::vector<const Function*> functions_of(std::span<const Kernel* const> kernels) {
    std::vector<const Function*> functions;
    std::set<const Function*> seen;
    for (const Kernel* kernel : kernels) {
        if (seen.contains(kernel->function)) continue;
        for (const Function* function : reachable_functions(*kernel->function))
            if (seen.insert(function).second) functions.push_back(function);
    }
    return functions;
}

bool puns_types(const Function* function) {
    bool found = false;
    for_each_expr(*function->body, [&](const Expr& expr) {
        if (expr.kind == ExprKind::pointer_cast)
            found |= expr.type->element != expr.operands[0]->type->element;
        if (expr.kind == ExprKind::member) found |= expr.operands[0]->type->is_union;
        found |= expr.kind == ExprKind::integer_to_pointer;
    });
    return found;
}

bool is_item_query(Builtin builtin) {
    return builtin == Builtin::get_global_id || builtin == Builtin::get_global_size ||
           builtin == Builtin::get_global_offset || builtin == Builtin::get_work_dim;
}

} // namespace

bool may_restrict(const Kernel& kernel, std::size_t parameter, const DeviceInfo& device) {
    // LLVM moves accesses through such a pointer across barriers and atomics.
    if (kernel.parameters[parameter].written) return !kernel.observes_group && !kernel.analysis->communicates;
    // NVIDIA turns `c ? out[i] : in[i]` into one load through the read-only cache, which misses a store to
    // `out`.
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        if (kernel.parameters[i].kind == Parameter::Kind::output && kernel.parameters[i].written &&
            kernel.analysis->parameters[i].loaded)
            return device.kind == DeviceInfo::Kind::cpu;
    return true;
}

std::vector<const Kernel*> kernels_of(const Fusion& fusion) {
    std::vector<const Kernel*> kernels;
    kernels.reserve(fusion.steps.size());
    for (const Fusion::Step& step : fusion.steps) kernels.push_back(step.kernel);
    return kernels;
}

Unit::Unit(std::vector<const Kernel*> kernels, const DeviceInfo& device, bool punning)
    : device(device), functions(functions_of(kernels)), nans(functions),
      declarations(punning || std::any_of(functions.begin(), functions.end(), puns_types)),
      kernels_(std::move(kernels)) {
    for (const Function* function : functions) conduct_[function] = find_conduct(*function);
}

bool Unit::waits(const Stmt& stmt) const {
    bool found = false;
    for_each_expr(stmt, [&](const Expr& expr) {
        if (expr.kind == ExprKind::call) found |= conduct(*expr.function).waits;
        if (expr.kind == ExprKind::builtin)
            found |= expr.builtin == Builtin::barrier || expr.builtin == Builtin::wait_group_events;
    });
    return found;
}

Conduct Unit::find_conduct(const Function& function) {
    Conduct result;
    result.waits = waits(*function.body);
    const bool borrows = result.waits && &function != kernels_.front()->function;
    for (const Variable* variable : function.variables)
        if (variable->qualifiers.space == AddressSpace::local || (borrows && in_memory(*variable)))
            result.borrowed.push_back(variable);
    in_entry_.insert(result.borrowed.begin(), result.borrowed.end());
    for (const Function* callee : function.callees) {
        const Conduct& inner = conduct(*callee);
        result.asks_for_item |= inner.asks_for_item;
        result.pure &= inner.pure;
        for (const Variable* variable : inner.borrowed)
            if (std::find(result.borrowed.begin(), result.borrowed.end(), variable) == result.borrowed.end())
                result.borrowed.push_back(variable);
    }
    for_each_expr(*function.body, [&](const Expr& expr) {
        if (is_store(expr)) {
            const Variable* variable = owning_variable(*expr.operands[0]);
            result.pure &= variable && variable->qualifiers.space == AddressSpace::private_;
        } else if (expr.kind == ExprKind::builtin) {
            result.asks_for_item |= is_item_query(expr.builtin);
            result.pure &= !acts(expr);
        }
    });
    return result;
}

const std::string& Unit::function(const Function& function, const Variant& variant) {
    const auto [entry, is_new] = names_.try_emplace({&function, variant});
    if (is_new) {
        for (const Function* callee : function.callees) this->function(*callee);
        entry->second = declarations.claim(function.name);
        has_item_ |= conduct(function).asks_for_item;
        add(FunctionWriter(*this, function, variant).write(entry->second));
    }
    return entry->second;
}

const std::string& Unit::entry_name(const Variable& variable) {
    std::string& name = entry_names_[&variable];
    if (name.empty()) name = declarations.claim(variable.name);
    return name;
}

Code Unit::call(const Function& function, const Variant& variant, const Code& item,
                std::vector<Code> arguments) {
    std::vector<Code> hidden;
    if (conduct(function).asks_for_item) hidden.push_back(item);
    for (const Variable* variable : conduct(function).borrowed) hidden.push_back({entry_name(*variable)});
    arguments.insert(arguments.begin(), hidden.begin(), hidden.end());
    return invoke(this->function(function, variant), arguments);
}

void Unit::open_run(Lines& lines, const std::string& id, const std::string& size, unsigned dimension) {
    const auto start = [&](std::string_view next) {
        return fmt::format("{0}({1}, get_global_id({2}){3}, get_global_size({2}))",
                           helpers.get({"run_start", numeric_type(Scalar::i32)}), size, dimension, next);
    };
    lines.add(fmt::format("const int {}_end = {};", id, start(" + 1")));
    // These two have no branch and work in double. At the four lanes that LLVM would choose, they wait on
    // their own latency.
    const auto wanted = helpers.math_functions();
    const auto is_long = [](const std::string& name) {
        return name == "lzm_exp_f32" || name == "lzm_sigmoid_f32";
    };
    if (dimension == 0 && std::any_of(wanted.begin(), wanted.end(), is_long) &&
        std::none_of(kernels_.begin(), kernels_.end(), [](const Kernel* kernel) { return kernel->loops; }))
        lines.add("#pragma clang loop vectorize_width(16)");
    lines.open(fmt::format("for (int {0} = {1}; {0} < {0}_end; ++{0})", id, start("")));
}

std::string Unit::define_item(const Item& item) {
    has_item_ = true;
    return fmt::format("const lz_item item = {{{{{}}}, {{{}}}, {{{}}}, {}}};", join(item.id), join(item.size),
                       join(item.offset), item.dimensions);
}

Code Unit::pass_value(const Variable& parameter, const std::string& name,
                      std::vector<std::string>& parameters) {
    const CType& type = *parameter.type;
    parameters.push_back(declarations.type(storage_type(type)) + " " + name);
    return type.lanes == 3 ? suffix({name}, ".xyz") : Code{name};
}

Lowered Unit::finish(Form form, std::string entry) {
    const std::vector<std::string> wanted = helpers.math_functions();
    const math::Library library = math::library(wanted);
    const std::string types = declarations.text();
    needs.doubles = declarations.uses(Scalar::f64) || library.needs_double;
    needs.floats = declarations.uses(Scalar::f32);
    needs.exact_division |= std::any_of(wanted.begin(), wanted.end(),
                                        [](const std::string& name) { return name == "lzm_sqrt_f32"; });

    std::string source = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (needs.doubles) source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (needs.atomics64)
        source += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                  "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
    const std::string item =
        has_item_
            ? "typedef struct {\n    ulong id[3], size[3], offset[3];\n    uint dimensions;\n} lz_item;\n"
            : "";
    for (const std::string& part : {library.source, item + types, helpers.text()})
        if (!part.empty()) source += "\n" + part;

    Lowered lowered{source + definitions_, "-cl-std=CL1.2 -w", std::move(entry), form, needs};
    if (device.exact_division) lowered.options += " -cl-fp32-correctly-rounded-divide-sqrt";
    for (const Kernel* kernel : kernels_) {
        lowered.private_bytes = std::max(lowered.private_bytes, kernel->private_bytes);
        lowered.loops |= kernel->loops;
    }
    return lowered;
}

} // namespace lazycl::clc
