// The checks of a kernel call that need its blobs' types and sizes, and its by-value arguments.
#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "graph/special_arguments.hpp"

namespace lazycl::graph {
namespace {

[[noreturn]] void refuse_type(const KernelSource& source, const clc::Parameter& parameter, Type type) {
    if (parameter.format)
        refuse_call(source.label,
                    "the image '{}' has {} channels, which are kept as {}, but the blob holds {}.",
                    parameter.name, name_of(parameter.format->type), name_of(parameter.type), name_of(type));
    refuse_call(source.label,
                "parameter '{}' is '{}', but the blob holds {}.\nConvert it, or reinterpret its bytes with "
                ".as<{}>().",
                parameter.name, parameter.spelling, name_of(type), name_of(parameter.type));
}

void check_type(const KernelSource& source, const clc::Parameter& parameter, Type type) {
    if (type != parameter.type && type != Type::bytes && parameter.type != Type::bytes)
        refuse_type(source, parameter, type);
}

[[noreturn]] void refuse_reach(const KernelSource& source, const clc::Parameter& parameter, std::int64_t low,
                               std::int64_t high, std::size_t bytes) {
    if (parameter.is_null)
        refuse_call(source.label, "parameter '{}' ('{}') is null, but this launch certainly uses it.",
                    parameter.name, parameter.spelling);
    const auto unit = static_cast<std::int64_t>(std::max<std::size_t>(parameter.bytes, 1));
    refuse_call(source.label,
                "this launch reaches element {} of parameter '{}' ('{}'), which has {} elements.",
                low < 0 ? (low + 1) / unit - 1 : (high - 1) / unit, parameter.name, parameter.spelling,
                static_cast<std::int64_t>(bytes) / unit);
}

void check_extent(const KernelSource& source, const clc::Parameter& parameter, const clc::Extent& extent,
                  std::size_t bytes) {
    const bool only_stores = source.bounds == Bounds::zero;
    const std::int64_t low = only_stores ? extent.low_store : extent.low;
    const std::int64_t high = only_stores ? extent.high_store : extent.high;
    if (low < 0 || high > static_cast<std::int64_t>(bytes)) refuse_reach(source, parameter, low, high, bytes);
}

const std::vector<clc::Extent>& extents_of(const KernelSource& source, const ForkSize& fork,
                                           std::span<const std::uint64_t> integers) {
    auto& latest = source.latest;
    if (latest.fork == fork &&
        std::equal(integers.begin(), integers.end(), latest.integers.begin(), latest.integers.end()))
        return latest.by_parameter;
    latest.by_parameter.resize(integers.size());
    latest.integers.assign(integers.begin(), integers.end());
    latest.fork = fork;
    for (std::size_t i = 0; i < integers.size(); ++i)
        if (source.kernel->parameters[i].kind != clc::Parameter::Kind::value)
            latest.by_parameter[i] = clc::extent(*source.kernel, i, fork, integers);
    return latest.by_parameter;
}

} // namespace

bool settle_kernel(Node& node) {
    const KernelSource& source = node.kernel();
    const std::span parameters{source.kernel->parameters};
    const auto operands = node.operands();

    Scratch<std::uint64_t> storage{parameters.size()};
    const auto values = storage.span();
    bool have_values = true;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i].kind != clc::Parameter::Kind::value) continue;
        if (operands[i].source != nullptr && !check_value_blob(node, i))
            have_values = false;
        else if (is_floating(parameters[i].type) || parameters[i].bytes > sizeof values[i])
            continue; // no certain index depends on it
        else if (operands[i].source == nullptr)
            values[i] = operands[i].word;
        else
            copy_value(node, i, std::as_writable_bytes(values.subspan(i, 1)).first(parameters[i].bytes));
    }

    const bool check_ranges = have_values && !source.native && node.fork.items() != 0;
    const clc::Extent* extents = check_ranges ? extents_of(source, node.fork, values).data() : nullptr;
    bool have_sizes = true;
    Output* next_output = node.outputs().data();
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const auto& parameter = parameters[i];
        const Operand& operand = operands[i];
        if (parameter.kind == clc::Parameter::Kind::value) continue;
        Output* output = makes_output(parameter, operand) ? next_output++ : nullptr;
        if (operand.source != nullptr && !operand.source->sized) {
            have_sizes = false;
            continue;
        }
        if (operand.source != nullptr) check_type(source, parameter, operand.type());
        const std::size_t bytes = operand.source != nullptr ? operand.source->bytes : operand.word;
        if (parameter.format) check_image_bytes(node, parameter, bytes);
        if (check_ranges) check_extent(source, parameter, extents[i], bytes);
        if (output == nullptr) continue;
        output->bytes = bytes;
        output->type = (bytes & (size_of(parameter.type) - 1)) == 0 ? parameter.type : Type::bytes;
        output->overwritten = (check_ranges ? extents[i].overwritten : 0) >= bytes;
        output->sized = true;
    }
    return have_values && have_sizes;
}

} // namespace lazycl::graph
