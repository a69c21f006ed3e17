#include "graph/sharing.hpp"

#include "graph/host_work.hpp"

#include <algorithm>
#include <unordered_map>

namespace lazycl::graph {
namespace {

std::unordered_multimap<std::size_t, Node*>& table() {
    static auto* const nodes = new std::unordered_multimap<std::size_t, Node*>;
    return *nodes;
}

thread_local bool kept_apart = false;

Output* anchor(Node& node) {
    Output* tallest = nullptr;
    for (const auto& operand : node.operands())
        if (operand.source != nullptr &&
            (tallest == nullptr || operand.source->node->height > tallest->node->height))
            tallest = operand.source;
    return tallest;
}

std::size_t hash_of(Node& node) {
    const auto of_bytes = [](const auto& range) {
        const auto bytes = std::as_bytes(std::span{range});
        return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    };
    const std::size_t code =
        node.kind == Node::Kind::host ? of_bytes(node.host().key) : std::hash<const void*>{}(node.code.get());
    return of_bytes(
        std::array{code, of_bytes(node.operands()), of_bytes(node.fork.global), of_bytes(node.fork.offset)});
}

bool equal_calls(Node& a, Node& b) {
    if (a.kind != b.kind || a.engine != b.engine || a.fork != b.fork) return false;
    if (a.kind == Node::Kind::host ? a.host().key != b.host().key : a.code != b.code) return false;
    return std::equal(a.operands().begin(), a.operands().end(), b.operands().begin(), b.operands().end());
}

} // namespace

KeepApart::KeepApart(bool apart) : before_(std::exchange(kept_apart, apart)) {}
KeepApart::~KeepApart() { kept_apart = before_; }

bool is_shareable(const Node& node) {
    if (kept_apart || node.kind == Node::Kind::frame) return false;
    return node.kind != Node::Kind::attempt && (node.kind != Node::Kind::host || !node.host().key.empty());
}

Node* find_equal(Node& draft) {
    if (const Output* input = anchor(draft)) {
        if (input->first_reader != nullptr && equal_calls(draft, *input->first_reader))
            return input->first_reader;
        if (input->tabled_readers == 0) return nullptr;
    }
    for (auto [entry, end] = table().equal_range(hash_of(draft)); entry != end; ++entry)
        if (equal_calls(draft, *entry->second)) return entry->second;
    return nullptr;
}

void start_sharing(Node& node) {
    Output* input = anchor(node);
    if (input != nullptr && input->first_reader == nullptr) {
        input->first_reader = &node;
        node.sharing = Node::Sharing::first_reader;
        return;
    }
    table().emplace(hash_of(node), &node);
    if (input != nullptr) ++input->tabled_readers;
    node.sharing = Node::Sharing::tabled;
}

void stop_sharing(Node& node) {
    const auto sharing = std::exchange(node.sharing, Node::Sharing::none);
    if (sharing == Node::Sharing::none) return;
    Output* input = anchor(node);
    if (sharing == Node::Sharing::first_reader) {
        input->first_reader = nullptr;
        return;
    }
    if (input != nullptr) --input->tabled_readers;
    const auto [first, end] = table().equal_range(hash_of(node));
    table().erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == &node; }));
}

} // namespace lazycl::graph
