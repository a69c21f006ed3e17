// `slice:` and `concat:`, which only move bytes.
#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "graph/launch.hpp"

namespace lazycl::graph {
namespace {

constexpr std::string_view slice_label = "'slice:'";
constexpr std::string_view concat_label = "'concat:'";

/// Copying less than this is quicker than showing a device where it is.
constexpr std::size_t least_view_bytes = 4096;
/// A view keeps all of its blob's bytes alive, and keeps them from being updated in place.
constexpr std::size_t most_bytes_kept_for_each_viewed = 8;

bool has_handle(const Output& output) {
    return output.holders.load(std::memory_order_relaxed) > output.readers;
}

} // namespace

Blob call_slice(const EnginePtr& engine, std::string_view type, Arguments arguments) {
    std::array<const Argument::Value*, slice_parameters.size()> given{};
    match_arguments(slice_label, slice_parameters, arguments, given);
    Blob whole = blob_argument(slice_label, slice_parameters[0].name, given[0]);
    if (!type.empty()) {
        if (!type_named(type)) throw CompileError{fmt::format("'slice:{}' names no element type", type)};
        whole = whole.as(*type_named(type));
    }
    auto node = make_draft(engine, Node::Kind::slice, 1, given.size());
    node->operands()[0] = Handles::operand(whole);
    for (std::size_t i = 1; i < given.size(); ++i)
        node->operands()[i].word = whole_argument(slice_label, slice_parameters[i].name, given[i]);
    return Call{std::move(node)}.take(0);
}

bool settle_slice(Node& node) {
    const Operand& whole = node.operands()[0];
    if (!whole.source->sized) return false;
    const std::size_t size = whole.source->bytes / size_of(whole.type());
    const std::size_t first = node.operands()[1].word;
    const std::size_t count = node.operands()[2].word;
    if (first > size || count > size - first)
        refuse_call(slice_label, "{} elements from element {} don't fit in a blob of {}.", count, first,
                    size);
    Output& output = node.outputs()[0];
    output.type = whole.type();
    output.bytes = count * size_of(output.type);
    return output.sized = true;
}

Blob call_concat(const EnginePtr& engine, Arguments arguments) {
    if (arguments.empty()) refuse_call(concat_label, "it needs at least one blob.");
    auto node = make_draft(engine, Node::Kind::concat, 1, arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
        node->operands()[i] =
            Handles::operand(blob_argument(concat_label, std::to_string(i), &arguments[i].value));
    return Call{std::move(node)}.take(0);
}

bool settle_concat(Node& node) {
    Type type = Type::bytes;
    std::size_t bytes = 0;
    bool sized = true;
    for (const Operand& part : node.operands()) {
        sized = sized && part.source->sized;
        if (!part.source->sized) continue;
        if (type != Type::bytes && part.type() != Type::bytes && part.type() != type)
            refuse_call(concat_label, "part {} holds {}, but an earlier one holds {}.",
                        &part - node.operands().data(), name_of(part.type()), name_of(type));
        if (part.type() != Type::bytes) type = part.type();
        bytes += part.source->bytes;
        if (bytes > largest_size) refuse_call(concat_label, "the result would have more than 2^48 bytes.");
    }
    if (!sized) return false;
    Output& output = node.outputs()[0];
    output.type = bytes % size_of(type) == 0 ? type : Type::bytes;
    output.bytes = bytes;
    return output.sized = true;
}

Piece piece_of(Node& node, const Operand& operand) {
    if (node.kind == Node::Kind::concat) return {0, operand.source->bytes};
    return {node.operands()[1].word * size_of(operand.type()), node.outputs()[0].bytes};
}

bool is_view(Node& node) {
    if (node.kind != Node::Kind::slice || !node.wanted()) return false;
    const Output& whole = *node.operands()[0].source;
    const Output& part = node.outputs()[0];
    if (!whole.value || part.bytes < least_view_bytes) return false;
    if (!whole.value->may_be_viewed()) return false;
    if (has_handle(whole) && !has_handle(part)) return true;
    return !whole.value->is_borrowed() && whole.bytes <= part.bytes * most_bytes_kept_for_each_viewed;
}

} // namespace lazycl::graph
