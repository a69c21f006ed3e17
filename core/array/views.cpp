#include "array/expression.hpp"
#include "array/functions.hpp"
#include "array/refuse.hpp"

#include <algorithm>
#include <numeric>

namespace lazycl::array {
namespace {

/// The same graph, with `change` applied to each layout.
template <class Change>
NodePtr with_layouts(const NodePtr& root, const Change& change) {
    const std::vector<const Node*> nodes = nodes_beneath({&root, 1});
    std::vector<NodePtr> made;
    for (const Node* node : nodes) {
        Node copy = *node;
        if (copy.has_layout()) copy.layout = change(copy.layout);
        for (NodePtr& input : copy.inputs)
            input = made[std::find(nodes.begin(), nodes.end(), input.get()) - nodes.begin()];
        made.push_back(make_node(std::move(copy)));
    }
    return made.back();
}

template <class Test>
bool any_node(const NodePtr& root, const Test& test) {
    const std::vector<const Node*> nodes = nodes_beneath({&root, 1});
    return std::any_of(nodes.begin(), nodes.end(), [&](const Node* node) { return test(*node); });
}

/// Whether a view of `shape` should read the array's blob, and not compute its expression again.
bool prefers_blob(const Array& x, const NodePtr& root, const Shape& shape) {
    if (root->inputs.empty()) return false;
    const auto is_costly = [](const Node& node) {
        return node.function != nullptr && node.function->is_costly(node.inputs[0]->dtype);
    };
    // Whoever takes one element will probably take the next.
    const bool one_of_many = count_of(shape) == 1 && x.size() > 1;
    return one_of_many || (count_of(shape) > x.size() && any_node(root, is_costly)) ||
           !fits_kernel(root->inputs, shape);
}

bool needs_copy(const NodePtr& root, const Shape& from, const Shape& to) {
    return any_node(root,
                    [&](const Node& node) { return node.has_layout() && !reshaped(node.layout, from, to); });
}

} // namespace

Array view(const Array& x, const AxisMap& map) {
    if (count_of(map.shape) == 0) return empty(x.runtime(), map.shape, x.dtype());
    if (prefers_blob(x, Expression::of(x), map.shape)) strided(x);
    return Expression::array(x.runtime(), map.shape, with_layouts(Expression::of(x), map));
}

bool reshape_copies(const Array& x, const Shape& shape) {
    const NodePtr root = Expression::of(x);
    return root->op == Node::Action::load &&
           needs_copy(root, x.shape(), resolve_shape("reshape", x.shape(), shape));
}

Array reshape(const Array& x, const Shape& shape) {
    const Shape to = resolve_shape("reshape", x.shape(), shape);
    if (to == x.shape()) return x;
    const NodePtr root = Expression::of(x);
    if (needs_copy(root, x.shape(), to) || prefers_blob(x, root, to))
        return stored(x.runtime(), x.blob(), to, x.dtype(), root->limit);
    const auto change = [&](const Layout& layout) { return reshaped(layout, x.shape(), to).value(); };
    return Expression::array(x.runtime(), to, with_layouts(root, change));
}

Array permute_dims(const Array& x, const std::vector<int>& axes) {
    AxisMap map;
    std::vector<bool> seen(x.shape().size());
    for (const int axis : axes) {
        const std::size_t source = axis_in("permute_dims", axis, x.ndim());
        seen[source] = true;
        map.add(x.shape()[source], {source, 1});
    }
    if (axes.size() != seen.size() || std::find(seen.begin(), seen.end(), false) != seen.end())
        refuse("permute_dims", "the axes {} are not each axis of the shape {} once.",
               text_of({axes.begin(), axes.end()}), text_of(x.shape()));
    return view(x, map);
}

Array moveaxis(const Array& x, int source, int destination) {
    const auto from = static_cast<int>(axis_in("moveaxis", source, x.ndim()));
    const auto to = static_cast<int>(axis_in("moveaxis", destination, x.ndim()));
    if (from == to) return x;
    std::vector<int> axes(x.shape().size());
    std::iota(axes.begin(), axes.end(), 0);
    axes.erase(axes.begin() + from);
    axes.insert(axes.begin() + to, from);
    return permute_dims(x, axes);
}

Array matrix_transpose(const Array& x) {
    if (x.ndim() < 2)
        refuse("matrix_transpose", "it needs two axes, but the shape is {}.", text_of(x.shape()));
    return moveaxis(x, -1, -2);
}

Array broadcast_to(const Array& x, const Shape& shape) {
    if (shape == x.shape()) return x;
    check_shape("broadcast_to", shape);
    if (broadcast_for("broadcast_to", x.shape(), shape) != shape)
        refuse("broadcast_to", "the shape {} doesn't broadcast to {}.", text_of(x.shape()), text_of(shape));
    AxisMap map;
    const std::size_t added = shape.size() - x.shape().size();
    for (std::size_t i = 0; i < shape.size(); ++i)
        map.add(shape[i],
                i < added || x.shape()[i - added] == 1 ? AxisMap::Axis{} : AxisMap::Axis{i - added, 1});
    return view(x, map);
}

Array slice(const Array& x, const std::vector<Index>& indices) {
    return view(x, index_map(x.shape(), indices));
}

Array slice_along(const Array& x, std::size_t axis, Slice range) {
    std::vector<Index> indices(axis + 1, Slice{});
    indices[axis] = range;
    return slice(x, indices);
}

} // namespace lazycl::array
