// Binds a kernel's arguments. A node has an operand for each parameter; a vector of more than 8 bytes is kept
// in further operands, a word each, and its own operand has the index of the first.
#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "graph/launch.hpp"
#include "graph/special_arguments.hpp"

namespace lazycl::graph {
namespace {

using ParameterKind = clc::Parameter::Kind;
constexpr std::size_t word_bytes = sizeof(std::uint64_t);

const Blob* blob_in(const Argument::Value* value) {
    const auto* consumed = std::get_if<Consumed>(value);
    const auto* blob = consumed != nullptr ? &consumed->blob : std::get_if<Blob>(value);
    return blob != nullptr && *blob ? blob : nullptr;
}

class Binder {
public:
    /// It may replace `source` by a copy that is special to these arguments.
    Binder(const EnginePtr& engine, KernelSourcePtr& source, Arguments arguments)
        : source_(*source), parameters_(source->kernel->parameters), storage_(parameters_.size()),
          given_(storage_.span()), primary_(source->primary) {
        if (!primary_) refuse_call(source_.label, "it has no output: no 'global' pointer that is not const.");
        match_arguments(source_.label, source_.kernel->declared_parameters(), arguments, given_);
        const auto is_null = [](const Argument& given) {
            return std::holds_alternative<std::nullptr_t>(given.value);
        };
        if (!source_.kernel->uses_images && std::ranges::none_of(arguments, is_null)) return;
        special_ = std::make_unique<SpecialArguments>(engine, source_, given_);
        general_ = std::exchange(source, special_->source);
        primary_ = source->primary;
    }

    [[nodiscard]] const Blob* passed_through(std::size_t position) const {
        const auto& parameter = parameters_[position];
        const bool only_loaded = parameter.kind == ParameterKind::output && !parameter.written;
        return only_loaded && position != primary_ ? blob_in(given_[position]) : nullptr;
    }

    /// How many of the first `count` parameters have an Output.
    [[nodiscard]] std::size_t outputs_before(std::size_t count) const {
        std::size_t outputs = 0;
        for (std::size_t i = 0; i < count; ++i)
            if (parameters_[i].kind == ParameterKind::output && passed_through(i) == nullptr) ++outputs;
        return outputs;
    }

    Draft bind(const EnginePtr& engine, const Launch& launch) {
        std::size_t operands = parameters_.size();
        for (std::size_t i = 0; i < parameters_.size(); ++i)
            if (parameters_[i].kind == ParameterKind::value && parameters_[i].bytes > word_bytes &&
                blob_in(given_[i]) == nullptr)
                operands += parameters_[i].bytes / word_bytes;
        auto node = make_draft(engine, Node::Kind::kernel, outputs_before(parameters_.size()), operands);
        node->fork = fork_for(source_, launch);
        next_word_ = parameters_.size();
        for (std::size_t i = 0; i < parameters_.size(); ++i) node->operands()[i] = operand(*node, i);
        return node;
    }

private:
    [[noreturn]] void refuse(const clc::Parameter& parameter, std::string_view takes,
                             const Argument::Value& got) const {
        refuse_call(source_.label, "parameter '{}' is '{}' and takes {}, but got {}.", parameter.name,
                    parameter.spelling, takes, describe(got));
    }

    Operand operand(Node& node, std::size_t position) {
        const auto& parameter = parameters_[position];
        if (given_[position] == nullptr) return {nullptr, size_left_out(parameter, node.fork)};
        const auto& value = *given_[position];
        const Blob* blob = blob_in(&value);
        const auto* space = std::get_if<Space>(&value);
        const bool consumed = std::holds_alternative<Consumed>(value);
        switch (parameter.kind) {
        case ParameterKind::value:
            return blob != nullptr ? Handles::operand(*blob) : literal(node, parameter, value);
        case ParameterKind::input:
            if (blob == nullptr) refuse(parameter, "a blob", value);
            return Handles::operand(*blob);
        case ParameterKind::local:
            if (const auto* count = std::get_if<Number>(&value);
                count != nullptr && convert(*count, Type::u64))
                return {nullptr, size_of_space(parameter, local(*convert(*count, Type::u64)))};
            if (space == nullptr) refuse(parameter, "a count", value);
            return {nullptr, size_of_space(parameter, *space)};
        case ParameterKind::output: break;
        }
        if (space != nullptr) return {nullptr, size_of_space(parameter, *space)};
        if (blob == nullptr) refuse(parameter, "a size, as in out(count), or a blob", value);
        Operand start = Handles::operand(*blob);
        if (passed_through(position) != nullptr) start.word |= Operand::passes_through;
        if (consumed) start.word |= Operand::consumed;
        return start;
    }

    [[nodiscard]] std::size_t size_of_space(const clc::Parameter& parameter, Space space) const {
        const std::size_t unit = space.in_bytes ? 1 : parameter.bytes;
        if (unit != 0 && space.amount > largest_size / unit)
            refuse_call(source_.label, "parameter '{}' has the size {}, but must have from 0 to 2^48 bytes.",
                        parameter.name, static_cast<std::int64_t>(space.amount));
        return space.amount * unit;
    }

    [[nodiscard]] std::size_t size_left_out(const clc::Parameter& parameter, const ForkSize& fork) const {
        if (parameter.kind != ParameterKind::output)
            refuse_call(source_.label, "parameter '{}' ('{}') is missing.", parameter.name,
                        parameter.spelling);
        const bool shifted = fork.offset != std::array<std::size_t, 3>{};
        if (parameter.own_id_dimensions < fork.dimensions || (shifted && fork.dimensions > 1))
            refuse_call(
                source_.label,
                "parameter '{}' ('{}') is missing.\nGive it a size or a blob: an output can be left out "
                "only where each work-item just stores at its own id.",
                parameter.name, parameter.spelling);
        return size_of_space(parameter, out(fork.offset[0] + fork.items()));
    }

    Operand literal(Node& node, const clc::Parameter& parameter, const Argument::Value& value) {
        const auto* scalar = std::get_if<Number>(&value);
        const auto* list = std::get_if<std::vector<Number>>(&value);
        if (parameter.type == Type::bytes)
            refuse(parameter, fmt::format("a blob of {} bytes", parameter.bytes), value);
        if (scalar == nullptr && (list == nullptr || list->size() != parameter.lanes))
            refuse(parameter, parameter.lanes == 1 ? "a number" : fmt::format("{} numbers", parameter.lanes),
                   value);

        Operand result;
        const bool wide = parameter.bytes > word_bytes;
        if (wide) result.word = std::exchange(next_word_, next_word_ + parameter.bytes / word_bytes);
        for (std::size_t lane = 0; lane < parameter.lanes; ++lane) {
            const Number& number = scalar != nullptr ? *scalar : (*list)[lane];
            const auto bits = convert(number, parameter.type);
            if (!bits) refuse(parameter, "only a whole number in its range", number);
            const std::size_t offset = lane * size_of(parameter.type);
            auto& word = wide ? node.operands()[result.word + offset / word_bytes].word : result.word;
            word |= *bits << (8 * (offset % word_bytes));
        }
        return result;
    }

    const KernelSource& source_;
    std::span<const clc::Parameter> parameters_;
    Scratch<const Argument::Value*> storage_;
    std::span<const Argument::Value*> given_;
    std::optional<std::size_t> primary_;
    std::unique_ptr<SpecialArguments> special_;
    /// Keeps `source_` alive once it has been replaced.
    KernelSourcePtr general_;
    std::size_t next_word_ = 0;
};

} // namespace

Blob call_kernel(const EnginePtr& engine, KernelSourcePtr source, const Launch& launch, Arguments arguments) {
    Binder binder{engine, source, arguments};
    auto draft = binder.bind(engine, launch);
    const std::size_t primary = binder.outputs_before(*source->primary);
    draft->code = std::move(source);
    return Call{std::move(draft)}.take(primary);
}

Outputs call_kernel_all(const EnginePtr& engine, KernelSourcePtr source, const Launch& launch,
                        Arguments arguments) {
    Binder binder{engine, source, arguments};
    auto draft = binder.bind(engine, launch);
    draft->code = source;
    Call call{std::move(draft)};
    Outputs outputs;
    const auto& parameters = source->kernel->parameters;
    for (std::size_t i = 0, made = 0; i < parameters.size(); ++i) {
        if (parameters[i].kind != ParameterKind::output) continue;
        if (i == source->primary) outputs.primary = outputs.entries.size();
        const Blob* same = binder.passed_through(i);
        outputs.entries.push_back({parameters[i].name, i, same != nullptr ? *same : call.take(made++)});
    }
    return outputs;
}

} // namespace lazycl::graph

const lazycl::Blob& lazycl::Outputs::operator[](std::string_view name) const {
    for (const auto& entry : entries)
        if (entry.name == name) return entry.blob;
    throw ArgumentError{fmt::format("the call has no output '{}'", name)};
}
