// Element-wise kernels, one or several, as one pass. A work-item loads a few elements of each buffer at once,
// runs the steps on each element in private memory, and stores the results at once.
#include "clc/analysis/analysis.hpp"
#include "clc/lowering/unit.hpp"

#include <algorithm>
#include <bit>
#include <set>

namespace lazycl::clc {
namespace {

/// The widest load or store that a GPU makes in one go.
constexpr std::size_t wide_bytes = 16;

class WideWriter {
public:
    WideWriter(const std::vector<const Kernel*>& kernels, const DeviceInfo& device)
        : unit_(kernels, device, true), types_(unit_.declarations), width_(wide_width(kernels, device)) {}

    /// Buffers are numbered in the order in which they are added. A temporary is no parameter.
    void add_buffer(Fusion::Buffer::Role role, AddressSpace space = AddressSpace::global) {
        using Role = Fusion::Buffer::Role;
        const std::size_t index = buffers_.size();
        buffers_.push_back({.stored = role == Role::result});
        if (role == Role::temporary) return;
        const bool is_const = role == Role::input && space == AddressSpace::global;
        buffers_.back().pointer = fmt::format("{}{}", name_of(space), is_const ? " const" : "");
        parameters_.push_back(fmt::format("{} uchar* restrict buffer{}", buffers_.back().pointer, index));
    }

    Code add_value(const Variable& parameter) {
        return unit_.pass_value(parameter, fmt::format("value{}", parameters_.size()), parameters_);
    }

    /// The buffer's current element, as the kernel's parameter points at it.
    Code element(std::size_t index, const Variable& parameter) {
        const CType& type = *parameter.type->element;
        Buffer& buffer = buffers_[index];
        if (!buffer.type || type.alignment > buffer.type->alignment) buffer.type = &type;
        const Code first = cast(types_.pointer_to(type, {}), prefix("&", {fmt::format("elements{}", index)}));
        return width_ == 1 ? first : infix(first, Operator::add, {"k"});
    }

    void load(std::size_t index) { buffers_[index].loaded = true; }

    void copy(std::size_t to, std::size_t from, const Variable& parameter) {
        steps_.push_back(fmt::format("{} = {};", prefix("*", element(to, parameter)).text,
                                     prefix("*", element(from, parameter)).text));
    }

    void call(const Kernel& kernel, std::vector<Code> arguments) {
        const Variant variant{std::vector(arguments.size(), AddressSpace::private_), true};
        steps_.push_back(unit_.call(*kernel.function, variant, {"&item"}, std::move(arguments)).text + ";");
    }

    Lowered finish(const std::string& entry) {
        parameters_.emplace_back("ulong size");
        Lines lines;
        lines.open_function("kernel void " + entry, parameters_);
        lines.add("const uint end = size;");
        if (unit_.on_cpu()) {
            unit_.open_run(lines, "chunk", "end", 0);
        } else {
            lines.add("const uint chunk = get_global_id(0);");
            lines.open(fmt::format("if (chunk < end / {})", width_));
        }
        pass(lines, true);
        if (width_ > 1) {
            lines.reopen("else");
            lines.add("#pragma unroll 1");
            lines.open(fmt::format("for (uint id = chunk * {}; id < end; ++id)", width_));
            pass(lines, false);
            lines.close();
        }
        lines.close();
        lines.close();
        unit_.add(lines);
        Lowered lowered = unit_.finish(Form::wide, entry);
        lowered.width = width_;
        for (const Buffer& buffer : buffers_)
            if (buffer.type && buffer.type->is_record()) lowered.private_bytes += buffer.type->size;
        return lowered;
    }

private:
    struct Buffer {
        /// Of an element. Null if no step uses the buffer.
        const CType* type = nullptr;
        /// The qualifiers of the parameter.
        std::string pointer;
        bool loaded = false;
        bool stored = false;
    };

    /// What a work-item holds of the buffer.
    [[nodiscard]] const CType& chunk_type(const Buffer& buffer) const {
        return width_ == 1 ? *buffer.type : *numeric_type(integer_scalar(buffer.type->size, false), width_);
    }

    /// Runs the steps on a whole chunk, or else on element `id` of the last one, which it keeps in lane 0.
    void pass(Lines& lines, bool whole) {
        for (std::size_t i = 0; i < buffers_.size(); ++i) {
            if (!buffers_[i].type) continue;
            const CType& type = chunk_type(buffers_[i]);
            lines.add(fmt::format("{} = {};", types_.object(type, fmt::format("elements{}", i)),
                                  types_.zero_initializer(type)));
        }
        transfer(lines, &Buffer::loaded, whole);
        const bool in_lanes = whole && width_ > 1;
        if (in_lanes) {
            lines.add("#pragma unroll");
            lines.open(fmt::format("for (uint k = 0; k < {}; ++k)", width_));
        }
        if (!whole) lines.add("const uint k = 0;");
        const std::string id = in_lanes ? fmt::format("chunk * {} + k", width_) : whole ? "chunk" : "id";
        lines.add(unit_.define_item({{id, "0", "0"}, {"end", "1", "1"}}));
        for (const std::string& step : steps_) lines.add(step);
        if (in_lanes) lines.close();
        transfer(lines, &Buffer::stored, whole);
    }

    /// Loads or stores every buffer that has the flag.
    void transfer(Lines& lines, bool Buffer::*flag, bool whole) {
        const bool storing = flag == &Buffer::stored;
        for (std::size_t i = 0; i < buffers_.size(); ++i) {
            const Buffer& buffer = buffers_[i];
            if (!buffer.type || !(buffer.*flag)) continue;
            const CType& type = whole ? chunk_type(buffer) : *chunk_type(buffer).element;
            const std::string far = fmt::format("(({} {})buffer{})[{}]", buffer.pointer,
                                                types_.pointer_to(type, {}), i, whole ? "chunk" : "id");
            const std::string near = fmt::format("elements{}{}", i, whole ? "" : ".s0");
            lines.add(fmt::format("{} = {};", storing ? far : near, storing ? near : far));
        }
    }

    Unit unit_;
    Declarations& types_;
    unsigned width_;
    std::vector<Buffer> buffers_;
    std::vector<std::string> parameters_;
    std::vector<std::string> steps_;
};

} // namespace

unsigned wide_width(const std::vector<const Kernel*>& kernels, const DeviceInfo& device) {
    // A CPU's driver makes vectors of a loop by itself.
    if (device.kind == DeviceInfo::Kind::cpu) return 1;
    std::size_t largest = 4;
    for (const Kernel* kernel : kernels) {
        // With a loop, the time goes into arithmetic, and more work-items hide its latency better.
        if (kernel->loops || kernel->private_bytes > 64) return 1;
        for (const Variable* parameter : kernel->function->parameters) {
            if (!parameter->type->is_pointer()) continue;
            if (!parameter->type->element->is_numeric()) return 1;
            largest = std::max<std::size_t>(largest, parameter->type->element->size);
        }
    }
    return std::max<std::size_t>(wide_bytes / largest, 1);
}

Lowered lower_wide(const Kernel& kernel, const DeviceInfo& device) {
    using Role = Fusion::Buffer::Role;
    WideWriter writer({&kernel}, device);
    std::vector<Code> arguments;
    std::size_t buffer = 0;
    for (const Variable* parameter : kernel.function->parameters) {
        if (!parameter->type->is_pointer()) {
            arguments.push_back(writer.add_value(*parameter));
            continue;
        }
        const ParameterUse& use = kernel.analysis->parameters[parameter->index];
        writer.add_buffer(use.stored ? Role::result : Role::input, parameter->type->pointee.space);
        // The driver drops the load of an element that is then overwritten.
        if (use.loaded || use.stored) writer.load(buffer);
        arguments.push_back(writer.element(buffer++, *parameter));
    }
    writer.call(kernel, std::move(arguments));
    return writer.finish("strict_wide");
}

Lowered fuse_wide(const Fusion& fusion, const DeviceInfo& device) {
    using Buffer = Fusion::Buffer;
    WideWriter writer(kernels_of(fusion), device);
    for (std::size_t i = 0; i < fusion.buffers.size(); ++i) {
        writer.add_buffer(fusion.buffers[i].role);
        if (fusion.buffers[i].role == Buffer::Role::input) writer.load(i);
    }
    std::set<std::uint32_t> started;
    for (const Fusion::Step& step : fusion.steps) {
        std::vector<Code> arguments;
        for (const Variable* parameter : step.kernel->function->parameters) {
            if (!parameter->type->is_pointer()) {
                arguments.push_back(writer.add_value(*parameter));
                continue;
            }
            const std::uint32_t index = step.buffers[parameter->index];
            if (started.insert(index).second && fusion.buffers[index].start == Buffer::Start::copy)
                writer.copy(index, fusion.buffers[index].source, *parameter);
            arguments.push_back(writer.element(index, *parameter));
        }
        writer.call(*step.kernel, std::move(arguments));
    }
    return writer.finish("strict_fused");
}

} // namespace lazycl::clc
