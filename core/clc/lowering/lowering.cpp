// The entries of single kernels. Each works out the user's work-item and calls the user's function.
#include "clc/analysis/analysis.hpp"
#include "clc/analysis/walk.hpp"
#include "clc/large_stack.hpp"
#include "clc/lowering/unit.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

class EntryWriter {
public:
    EntryWriter(const Kernel& kernel, const DeviceInfo& device)
        : kernel_(&kernel), unit_({&kernel}, device), types_(unit_.declarations) {}

    Lowered write(Form form) {
        const Function& function = *kernel_->function;
        // A GPU hides a short loop's latency only if many of its loads are in flight at once.
        const Variant variant{.unroll = form == Form::padded && !unit_.on_cpu() ? 16U : 0U};
        const std::string entry = "strict_" + unit_.function(function, variant) + "entry";
        for (const Variable* parameter : function.parameters) pass(*parameter);
        const Item item = form == Form::exact ? exact() : form == Form::flat ? flat() : padded();
        if (unit_.conduct(function).asks_for_item) body_.add(unit_.define_item(item));
        body_.add(unit_.call(function, variant, {"&item"}, arguments_).text + ";");
        for (unsigned i = 0; i < open_loops_; ++i) body_.close();

        Lines lines;
        if (const auto& size = kernel_->required_local; size && form == Form::exact)
            lines.add(fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))", (*size)[0], (*size)[1],
                                  (*size)[2]));
        lines.open_function("kernel void " + entry, parameters_);
        lines.append(body_);
        lines.close();
        unit_.add(lines);
        Lowered lowered = unit_.finish(form, entry);
        // PoCL 5 crashes or mixes up work-items where it has both barriers and an optimised loop with two
        // ways in.
        if (form == Form::exact && unit_.on_cpu() && jumps_back()) lowered.options += " -cl-opt-disable";
        return lowered;
    }

private:
    [[nodiscard]] bool jumps_back() const {
        bool found = false;
        for (const Function* function : unit_.functions)
            for_each_stmt(*function->body, [&](const Stmt& stmt) { found |= stmt.backward; });
        return found;
    }

    void pass(const Variable& parameter) {
        const CType& type = *parameter.type;
        const std::string name = types_.claim(parameter.name);
        if (!type.is_pointer()) return arguments_.push_back(unit_.pass_value(parameter, name, parameters_));
        if (type.pointee.space == AddressSpace::local) {
            // A driver aligns the buffer for the type that it sees here, and the kernel may cast it.
            parameters_.push_back(type.element->alignment > 16 ? types_.value(type, name)
                                                               : "local uint4* " + name);
            arguments_.push_back(cast(types_.type(type), {name}));
            local_arguments_.push_back(name);
            return;
        }
        const bool alone = may_restrict(*kernel_, parameter.index, unit_.device);
        parameters_.push_back(types_.value(type, alone ? "restrict " + name : name));
        arguments_.push_back({name});
    }

    std::string hidden(const std::string& name) {
        parameters_.push_back("ulong " + name);
        return name;
    }

    Item exact() {
        Item item{.dimensions = "get_work_dim()"};
        for (unsigned d = 0; d < 3; ++d) {
            item.offset[d] = hidden(fmt::format("offset{}", d));
            item.id[d] = fmt::format("get_global_id({}) + {}", d, item.offset[d]);
            item.size[d] = fmt::format("get_global_size({})", d);
        }
        std::vector<std::pair<std::string, std::string>> areas;
        for (const std::string& name : local_arguments_) areas.emplace_back(name, hidden(name + "bytes"));
        for (const Variable* variable : unit_.conduct(*kernel_->function).borrowed) {
            const std::string& name = unit_.entry_name(*variable);
            body_.add(types_.variable(*variable, variable->type->is_array() ? name : name + "[1]") + ";");
            if (variable->qualifiers.space == AddressSpace::local)
                areas.emplace_back(name, std::to_string(variable->type->size));
        }
        if (!areas.empty()) clear_local_memory(areas);
        return item;
    }

    void clear_local_memory(const std::vector<std::pair<std::string, std::string>>& areas) {
        const auto helper = [&](std::string_view name) {
            return unit_.helpers.get({name, numeric_type(Scalar::u32)});
        };
        // A CPU runs a group's items one after another, so one of them does best alone.
        const bool alone = unit_.on_cpu();
        const std::string index = helper("local_index") + "()";
        const std::string share = alone ? "0, 1" : fmt::format("{}, {}()", index, helper("local_count"));
        if (alone) body_.open(fmt::format("if ({} == 0)", index));
        for (const auto& [name, bytes] : areas)
            body_.add(
                fmt::format("{}((local uchar*){}, {}, {});", helper("clear_local"), name, bytes, share));
        if (alone) body_.close();
        body_.add(std::string(full_barrier) + ";");
    }

    /// Ids have 31 bits here, which suits a GPU's registers.
    Item padded() {
        Item item;
        std::vector<std::string> outside;
        for (unsigned d = 0; d < 3; ++d) {
            const char axis = "xyz"[d];
            body_.add(fmt::format("const int {0}_size = {1} & INT_MAX, {0}_offset = {1} >> 32 & INT_MAX;",
                                  axis, hidden(fmt::format("range{}", d))));
            item.id[d] = fmt::format("{0} + {0}_offset", axis);
            item.size[d] = fmt::format("{}_size", axis);
            item.offset[d] = fmt::format("{}_offset", axis);
            outside.push_back(fmt::format("({0} >= {0}_size)", axis));
        }
        item.dimensions = "(uint)" + hidden("dimensions");
        if (unit_.on_cpu()) {
            for (unsigned d = 3; d-- > 0; ++open_loops_) unit_.open_run(body_, {"xyz"[d]}, item.size[d], d);
            return item;
        }
        body_.add("const uint x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);");
        body_.add(fmt::format("if ({}) return;", join(outside, " | ")));
        return item;
    }

    Item flat() {
        Item item{
            .id = {"n % size0 + offset0", "n / size0 % size1 + offset1", "n / size0 / size1 + offset2"}};
        for (unsigned d = 0; d < 3; ++d) {
            item.size[d] = hidden(fmt::format("size{}", d));
            item.offset[d] = hidden(fmt::format("offset{}", d));
        }
        item.dimensions = "(uint)" + hidden("dimensions");
        body_.add("const ulong n = get_global_id(1) * get_global_size(0) + get_global_id(0);");
        body_.add("if (n >= size0 * size1 * size2) return;");
        return item;
    }

    const Kernel* kernel_;
    Unit unit_;
    Declarations& types_;
    std::vector<std::string> parameters_;
    std::vector<Code> arguments_;
    std::vector<std::string> local_arguments_;
    Lines body_{1};
    unsigned open_loops_ = 0;
};

/// A guarded kernel may be given buffers that are shorter than its launch, which wide loads would overrun.
bool touches_every_element(const ParameterUse& use) {
    return (!use.loaded && !use.stored) || std::any_of(use.certain.begin(), use.certain.end(),
                                                       [](const Access& a) { return a.guards.empty(); });
}

} // namespace

Lowered lower(const Kernel& kernel, Form form, const DeviceInfo& device) {
    return with_large_stack([&] {
        if (form != Form::wide) return EntryWriter(kernel, device).write(form);
        bool dense = true;
        for (const ParameterUse& use : kernel.analysis->parameters) dense &= touches_every_element(use);
        if (dense && wide_width({&kernel}, device) > 1) return lower_wide(kernel, device);
        return EntryWriter(kernel, device).write(Form::padded);
    });
}

Lowered fuse(const Fusion& fusion, const DeviceInfo& device) {
    return with_large_stack(
        [&] { return fusion.form == Form::wide ? fuse_wide(fusion, device) : fuse_group(fusion, device); });
}

} // namespace lazycl::clc
