#include "graph/node.hpp"

#include "base/process.hpp"
#include "graph/sharing.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>

namespace lazycl::graph {
namespace {

struct Monitor {
    std::mutex mutex;
    std::condition_variable changed;
};

/// Never destroyed: blobs in static storage are dropped at exit, in any order.
Monitor& monitor() {
    static auto* const instance = new Monitor;
    return *instance;
}

std::mutex& usable_mutex() {
    base::refuse_forked_child();
    return monitor().mutex;
}

/// Destroying a closure or a borrowed buffer's owner may drop more blobs. What those free joins this list, so
/// the stack stays flat.
thread_local std::vector<std::shared_ptr<const void>>* being_destroyed = nullptr;

void destroy(std::vector<std::shared_ptr<const void>>& objects) {
    if (being_destroyed != nullptr) {
        std::move(objects.begin(), objects.end(), std::back_inserter(*being_destroyed));
        return;
    }
    being_destroyed = &objects;
    while (!objects.empty()) {
        const auto last = std::move(objects.back());
        objects.pop_back();
    }
    being_destroyed = nullptr;
}

void hold(Output& output) {
    if (output.holders.fetch_add(1, std::memory_order_relaxed) == 0) ++output.node->pins;
}

void hold_as_input(Output& source) {
    hold(source);
    if (source.readers++ == 0 && source.value) source.node->engine->pending_bytes += source.bytes;
}

} // namespace

bool Node::wanted() {
    const auto all = outputs();
    return state != State::done && std::any_of(all.begin(), all.end(), [](const Output& output) {
               return !output.value && output.holders.load(std::memory_order_relaxed) > 0;
           });
}

Draft make_draft(EnginePtr engine, Node::Kind kind, std::size_t outputs, std::size_t operands) {
    void* memory = ::operator new(sizeof(Node) + outputs * sizeof(Output) + operands * sizeof(Operand));
    Draft node{new (memory) Node};
    node->engine = std::move(engine);
    node->kind = kind;
    node->output_count = static_cast<std::uint32_t>(outputs);
    node->operand_count = static_cast<std::uint32_t>(operands);
    for (auto& output : node->outputs()) (new (&output) Output)->node = node.get();
    std::uninitialized_default_construct_n(node->operands().data(), operands);
    return node;
}

void DeleteNode::operator()(Node* node) const noexcept {
    std::destroy_n(node->outputs().data(), node->output_count);
    node->~Node();
    ::operator delete(node);
}

ForestLock::ForestLock() : lock_(usable_mutex()) {}

ForestLock::~ForestLock() {
    Node* dead = nullptr;
    while (Node* node = dying_) {
        dying_ = node->next_dead;
        finish(*node);
        node->next_dead = std::exchange(dead, node);
    }
    lock_.unlock();
    while (dead != nullptr) DeleteNode{}(std::exchange(dead, dead->next_dead));
    if (!discarded_.empty()) destroy(discarded_);
}

void ForestLock::wait() { monitor().changed.wait(lock_); }
void ForestLock::wake_waiters() { monitor().changed.notify_all(); }

Node& ForestLock::adopt(Draft draft) {
    Node& node = *draft.release();
    node.state = Node::State::pending;
    ++node.engine->pending_nodes;
    for (const auto& operand : node.operands()) {
        Output* source = operand.source;
        if (source == nullptr) continue;
        hold_as_input(*source);
        if (!source->value) node.height = std::max(node.height, source->node->height);
    }
    ++node.height;
    return node;
}

void ForestLock::set_value(Output& output, ValuePtr value) {
    output.value = std::move(value);
    output.value->add_owner();
    if (output.readers > 0) output.node->engine->pending_bytes += output.bytes;
}

void ForestLock::let_go_of_inputs(Node& node) {
    for (auto& operand : node.operands()) {
        Output* source = std::exchange(operand.source, nullptr);
        if (source == nullptr) continue;
        if (--source->readers == 0 && source->value) source->node->engine->pending_bytes -= source->bytes;
        drop(*source);
    }
}

void ForestLock::rewire(Node& node, std::span<const Operand> operands) {
    for (const Operand& operand : operands)
        if (operand.source != nullptr) hold_as_input(*operand.source);
    let_go_of_inputs(node);
    std::ranges::copy(operands, node.operands().begin());
}

void ForestLock::finish(Node& node) {
    if (node.state == Node::State::done) return;
    stop_sharing(node);
    node.state = Node::State::done;
    --node.engine->pending_nodes;
    let_go_of_inputs(node);
    // Their code may hold blobs.
    if (node.kind == Node::Kind::host || node.kind == Node::Kind::attempt || node.kind == Node::Kind::frame)
        discard(std::move(node.code));
}

void ForestLock::drop(Output& output) {
    if (output.holders.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    if (output.value) {
        output.value->remove_owner();
        discard(std::move(output.value));
    }
    unpin(*output.node);
}

void ForestLock::unpin(Node& node) {
    if (--node.pins != 0) return;
    stop_sharing(node);
    node.next_dead = std::exchange(dying_, &node);
}

Blob Handles::blob(Output& output, std::optional<Type> type) {
    hold(output);
    Blob blob;
    blob.output_ = &output;
    blob.type_ = type;
    return blob;
}

Output& Handles::output(const Blob& blob) {
    if (!blob) throw ArgumentError{"this Blob is an empty handle: it was default-constructed or moved from"};
    return *blob.output_;
}

Operand Handles::operand(const Blob& blob) {
    return {&output(blob), blob.type_ ? static_cast<std::uint64_t>(*blob.type_) + 1 : 0};
}

Blob leaf(EnginePtr engine, Type type, MemPtr mem) {
    base::refuse_forked_child();
    if (mem->size() % size_of(type) != 0)
        throw ArgumentError{fmt::format("{} bytes are not a whole number of {}", mem->size(), name_of(type))};
    auto draft = make_draft(std::move(engine), Node::Kind::leaf, 1, 0);
    Output& output = draft->outputs()[0];
    output.type = type;
    output.bytes = mem->size();
    output.sized = output.judged = true;
    output.value = std::make_shared<Value>(std::move(mem));
    output.value->add_owner();
    draft.release()->state = Node::State::done;
    return Handles::blob(output); // nobody else can see it yet, so this needs no lock
}

Blob leaf(EnginePtr engine, Type type, std::span<const std::byte> bytes) {
    auto copy = host_buffer(bytes.size());
    std::copy(bytes.begin(), bytes.end(), copy.bytes.begin());
    return leaf(std::move(engine), type, std::move(copy.mem));
}

Blob as_own(Blob borrowed) {
    Handles::output(borrowed).value->set_borrowed(false); // nobody else can see it yet
    return borrowed;
}

void take_value(ForestLock& lock, Output& output, const Blob& from) {
    const Operand operand = Handles::operand(from);
    if (!output.sized) {
        output.bytes = operand.source->bytes;
        output.type = output.bytes % size_of(operand.type()) == 0 ? operand.type() : Type::bytes;
    }
    output.sized = output.judged = true;
    if (output.holders.load(std::memory_order_relaxed) > 0) lock.set_value(output, operand.source->value);
}

} // namespace lazycl::graph
