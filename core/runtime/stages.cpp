#include "runtime/stages.hpp"

#include "graph/calls.hpp"

#include <algorithm>
#include <numeric>

namespace lazycl::runtime {
namespace {

using graph::Node;

constexpr std::size_t usual_nodes = 64;

Node* pending_input(const graph::Operand& operand) {
    return operand.source != nullptr && !operand.source->value ? operand.source->node : nullptr;
}

Node* tallest_pending_input(Node& node) {
    Node* tallest = nullptr;
    for (const auto& operand : node.operands())
        if (Node* input = pending_input(operand);
            input != nullptr && (tallest == nullptr || input->height > tallest->height))
            tallest = input;
    return tallest;
}

} // namespace

Stages::Stages(std::span<const Blob> roots, bool sorted) {
    {
        nodes_.reserve(usual_nodes);
        levels_.reserve(usual_nodes);
        const graph::ForestLock lock;
        for (const Blob& root : roots)
            if (const auto& output = graph::Handles::output(root); !output.value) visit(*output.node);
        for (Node* node : nodes_) ++node->pins;
    }
    if (sorted) sort_by_level();
}

Stages::~Stages() {
    graph::ForestLock lock;
    for (Node* node : nodes_) lock.unpin(*node);
}

bool Stages::is_listed(const Node& node) const {
    return node.number < nodes_.size() && nodes_[node.number] == &node;
}

void Stages::visit(Node& root) {
    struct Visit {
        Node* node;
        /// 0 stands for the tallest input, and the operands follow.
        std::uint32_t turn;
    };
    std::vector<Visit> path;
    path.reserve(usual_nodes);
    if (!is_listed(root)) path.push_back({&root, 0});
    while (!path.empty()) {
        Node& node = *path.back().node;
        Node* next = nullptr;
        for (std::uint32_t& turn = path.back().turn; next == nullptr && turn <= node.operand_count; ++turn) {
            Node* input = turn == 0 ? tallest_pending_input(node) : pending_input(node.operands()[turn - 1]);
            if (input != nullptr && !is_listed(*input)) next = input;
        }
        if (next != nullptr) {
            path.push_back({next, 0});
            continue;
        }
        levels_.push_back(level_of(node));
        node.number = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back(&node);
        path.pop_back();
    }
}

std::uint32_t Stages::level_of(Node& node) const {
    std::uint32_t level = 0;
    bool inputs_on_host = true;
    for (std::size_t i = 0; i < node.operand_count; ++i) {
        const graph::Operand& operand = node.operands()[i];
        if (operand.source == nullptr) continue;
        const Node* input = pending_input(operand);
        inputs_on_host = inputs_on_host && (input != nullptr ? on_host(input->number)
                                                             : !operand.source->value->is_on_a_device());
        if (input == nullptr) continue;
        const bool by_value = node.kind == Node::Kind::kernel &&
                              node.kernel().kernel->parameters[i].kind == clc::Parameter::Kind::value;
        level = std::max(level, levels_[input->number] + (by_value || input->engine != node.engine ? 1 : 0));
    }
    // Pieces of host bytes are cut on the host, so that a slice doesn't upload all of its blob.
    const bool pieces = node.kind == Node::Kind::slice || node.kind == Node::Kind::concat;
    const bool host = node.kind == Node::Kind::host || node.kind == Node::Kind::attempt || node.opened ||
                      (pieces && (inputs_on_host || graph::is_view(node)));
    return (level % 2 == 0) == host ? level : level + 1;
}

void Stages::sort_by_level() {
    const auto key = [&](std::size_t i) {
        return std::pair{levels_[i],
                         on_host(i) ? 0 : reinterpret_cast<std::uintptr_t>(nodes_[i]->engine.get())};
    };
    std::size_t sorted = 1;
    while (sorted < nodes_.size() && key(sorted - 1) <= key(sorted)) ++sorted;
    if (sorted >= nodes_.size()) return;

    std::vector<std::uint32_t> order(nodes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) < key(b); });
    std::vector<Node*> nodes(order.size());
    std::transform(order.begin(), order.end(), nodes.begin(), [&](auto i) { return nodes_[i]; });
    nodes_ = std::move(nodes);
    std::sort(levels_.begin(), levels_.end());
}

std::span<Node* const> Stages::stage_from(std::size_t index) const {
    std::size_t end = index;
    while (end < nodes_.size() && levels_[end] == levels_[index] &&
           nodes_[end]->engine == nodes_[index]->engine)
        ++end;
    return nodes().subspan(index, end - index);
}

} // namespace lazycl::runtime
