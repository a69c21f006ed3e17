#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "graph/op.hpp"

namespace lazycl::graph {
namespace {

std::string label_of(const Op& op) { return std::string{"'op:"}.append(op.name) + '\''; }

} // namespace

Blob call_op(const EnginePtr& engine, const Op& op, Arguments arguments) {
    const std::string label = label_of(op);
    Scratch<const Argument::Value*> storage{op.parameters.size()};
    const auto given = storage.span();
    match_arguments(label, op.parameters, arguments, given);

    auto node = make_draft(engine, Node::Kind::op, 1, given.size());
    node->code = std::shared_ptr<const void>{std::shared_ptr<const void>{}, &op};
    for (std::size_t i = 0; i < given.size(); ++i) {
        const OpParameter& parameter = op.parameters[i];
        Operand& operand = node->operands()[i];
        if (parameter.kind == OpParameter::Kind::blob)
            operand = Handles::operand(blob_argument(label, parameter.name, given[i]));
        else if (given[i] == nullptr && parameter.fallback)
            operand.word = *parameter.fallback;
        else
            operand.word = whole_argument(label, parameter.name, given[i]);
    }
    return Call{std::move(node)}.take(0);
}

bool settle_op(Node& node) {
    Scratch<OpArgument> storage{node.operand_count};
    const auto arguments = storage.span();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const Operand& operand = node.operands()[i];
        if (operand.source != nullptr && !operand.source->sized) return false;
        arguments[i] = operand.source != nullptr ? OpArgument{operand.type(), operand.source->bytes}
                                                 : OpArgument{.number = operand.word};
    }
    try {
        const OpResult result = node.op().check(arguments);
        Output& output = node.outputs()[0];
        output.type = result.type;
        output.bytes = result.bytes;
        output.sized = true;
    } catch (const ArgumentError& error) {
        refuse_call(label_of(node.op()), "{}", error.what());
    }
    return true;
}

} // namespace lazycl::graph
