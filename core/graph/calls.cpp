#include "graph/calls.hpp"

#include "graph/sharing.hpp"

namespace lazycl::graph {
namespace {

/// Says whether every input has been judged.
bool judge(Node& node) {
    bool judged = true;
    const Doubt* doubt = nullptr;
    for (const auto& operand : node.operands()) {
        if (operand.source == nullptr) continue;
        judged = judged && operand.source->judged;
        if (doubt == nullptr && operand.source->doubt) doubt = &operand.source->doubt;
    }
    if (doubt == nullptr && node.kind == Node::Kind::kernel && node.kernel().doubt)
        doubt = &node.kernel().doubt;
    const bool on_host = node.kind == Node::Kind::host || node.kind == Node::Kind::attempt;
    for (auto& output : node.outputs()) {
        if (doubt != nullptr) output.add_doubt(*doubt);
        output.judged = output.judged || doubt != nullptr || (judged && !on_host);
    }
    return judged;
}

bool check(Node& node) {
    switch (node.kind) {
    case Node::Kind::kernel: return settle_kernel(node);
    case Node::Kind::op: return settle_op(node);
    case Node::Kind::slice: return settle_slice(node);
    case Node::Kind::concat: return settle_concat(node);
    default: return true;
    }
}

} // namespace

void settle(Node& node) {
    const bool checked = check(node);
    node.settled = judge(node) && checked;
}

Call::Call(Draft draft) {
    rest_.reserve(draft->output_count - 1);
    ForestLock lock;
    const bool shares = is_shareable(*draft);
    Node* node = shares ? find_equal(*draft) : nullptr;
    if (node == nullptr) {
        if (!draft->settled) settle(*draft);
        node = &lock.adopt(std::move(draft));
        if (shares) start_sharing(*node);
    }
    first_ = Handles::blob(node->outputs()[0]);
    for (auto& output : node->outputs().subspan(1)) rest_.push_back(Handles::blob(output));
}

} // namespace lazycl::graph
