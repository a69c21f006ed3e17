#include "array/expression.hpp"
#include "array/kernel.hpp"
#include "array/transpose.hpp"
#include "array/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace lazycl::array {
namespace {

/// Compile time grows with the nodes, and past this many the passes saved are few.
constexpr std::size_t most_nodes = 96;
/// Every device takes 1,024 bytes of arguments, and the runtime adds some of its own.
constexpr std::size_t most_argument_words = 104;

void visit_node(const Node& node, std::vector<const Node*>& listed) {
    if (std::find(listed.begin(), listed.end(), &node) != listed.end()) return;
    for (const NodePtr& input : node.inputs) visit_node(*input, listed);
    listed.push_back(&node);
}

NodePtr load_node(Blob blob, const Shape& shape, DType dtype, std::int64_t limit) {
    return make_node({.op = Node::Action::load,
                      .dtype = dtype,
                      .blob = std::move(blob),
                      .layout = c_order(shape),
                      .limit = limit});
}

} // namespace

struct Array::State {
    State(Runtime runtime, Shape shape, NodePtr node)
        : runtime(std::move(runtime)), shape(std::move(shape)), dtype(node->dtype), node(std::move(node)) {}

    const Runtime runtime;
    const Shape shape;
    const DType dtype;
    std::mutex mutex;
    /// `blob()` replaces it by a load, so later work reads the result, and the operands can be freed.
    NodePtr node;
};

Array::Array(const Runtime& lz, const Blob& blob, const Shape& shape)
    : Array(stored(lz, blob, resolve_shape("array", {static_cast<std::int64_t>(blob.size())}, shape),
                   dtype_of(blob.type()))) {}

const Runtime& Array::runtime() const { return state_->runtime; }
DType Array::dtype() const { return state_->dtype; }
const Shape& Array::shape() const { return state_->shape; }
std::int64_t Array::size() const { return count_of(shape()); }
Array Array::on(const Runtime& lz) const { return Expression::array(lz, shape(), Expression::of(*this)); }

Array Array::with_elements(const Blob& blob) const {
    if (blob.type() != storage_of(dtype()) || static_cast<std::int64_t>(blob.size()) != size())
        throw ArgumentError{fmt::format("an array of {} with the shape {} can't have {} elements of {}.",
                                        name_of(dtype()), text_of(shape()), blob.size(),
                                        lazycl::name_of(blob.type()))};
    return stored(runtime(), blob, shape(), dtype());
}

Blob Array::blob() const {
    const NodePtr node = Expression::of(*this);
    const auto count = static_cast<std::size_t>(size());
    if (count == 0) return runtime().wrap(storage_of(dtype()), {});
    const bool dense = node->op == Node::Action::load && is_dense(node->layout, shape());
    if (dense && node->blob.size() == count) return node->blob;

    const auto copy = [&] {
        if (dense) return node->blob.slice(node->layout.offset, count);
        const auto turned =
            node->op == Node::Action::load ? transposed_copy(runtime(), *node, shape()) : std::nullopt;
        return turned ? *turned : filled(write_elements(*this, out(count), c_order(shape())));
    };
    Blob result = copy();
    NodePtr load = load_node(result, shape(), dtype(), node->limit);
    // What it replaces is destroyed after the lock is released, since that may run a user's deleter.
    const std::lock_guard lock{state_->mutex};
    state_->node.swap(load);
    return result;
}

NodePtr Expression::of(const Array& x) {
    const std::lock_guard lock{x.state_->mutex};
    return x.state_->node;
}

Array Expression::array(const Runtime& lz, Shape shape, NodePtr node) {
    return Array{std::make_shared<Array::State>(lz, std::move(shape), std::move(node))};
}

NodePtr make_node(Node node) { return std::make_shared<const Node>(std::move(node)); }

std::vector<const Node*> nodes_beneath(std::span<const NodePtr> roots) {
    std::vector<const Node*> listed;
    for (const NodePtr& root : roots) visit_node(*root, listed);
    return listed;
}

bool fits_kernel(std::span<const NodePtr> roots, const Shape& shape) {
    const auto axes = static_cast<std::size_t>(shape.size() - std::count(shape.begin(), shape.end(), 1));
    const std::vector<const Node*> nodes = nodes_beneath(roots);
    std::size_t words = 3 + 2 * axes; // the output with its layout, the sizes, and a blob for the new node
    for (const Node* node : nodes)
        words += node->has_layout() ? 2 + axes : node->op == Node::Action::constant || node->blob ? 1 : 0;
    return nodes.size() < most_nodes && words <= most_argument_words;
}

Array stored(const Runtime& lz, Blob blob, Shape shape, DType dtype, std::int64_t limit) {
    NodePtr node = load_node(std::move(blob), shape, dtype, limit);
    return Expression::array(lz, std::move(shape), std::move(node));
}

Array empty(const Runtime& lz, Shape shape, DType dtype) {
    return stored(lz, lz.wrap(storage_of(dtype), {}), std::move(shape), dtype);
}

Strided strided(const Array& x) {
    if (const NodePtr node = Expression::of(x); node->op == Node::Action::load)
        return {node->blob, node->layout};
    return {x.blob(), c_order(x.shape())};
}

} // namespace lazycl::array
