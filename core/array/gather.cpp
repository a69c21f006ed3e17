// Indexing by arrays.
#include "array/indices.hpp"
#include "array/refuse.hpp"

namespace lazycl::array {
namespace {

/// The elements of `source`, which is `x`, at these places in its blob.
Array gather_at(const Array& x, const Strided& source, const Array& places) {
    return combine({.op = Node::Action::gather,
                    .dtype = x.dtype(),
                    .blob = source.blob,
                    .limit = Expression::of(x)->limit},
                   {places}, places.shape());
}

/// `indices` have one shape, which takes the place of as many axes, from `axis` on.
Array gather_axes(const Array& x, const std::vector<Array>& indices, std::size_t axis) {
    const Strided source = strided(x);
    Array steps = indices[0] * source.layout.strides[axis];
    for (std::size_t i = 1; i < indices.size(); ++i)
        steps = steps + indices[i] * source.layout.strides[axis + i];

    const auto splice = [&](std::vector<std::int64_t> values, const std::vector<std::int64_t>& middle) {
        const auto at = values.erase(values.begin() + axis, values.begin() + axis + indices.size());
        values.insert(at, middle.begin(), middle.end());
        return values;
    };
    const Layout layout{source.layout.offset, splice(source.layout.strides, Shape(steps.shape().size(), 0))};
    Shape padded = steps.shape();
    padded.resize(padded.size() + x.shape().size() - axis - indices.size(), 1);
    return gather_at(
        x, source, places_of(x.runtime(), splice(x.shape(), steps.shape()), layout) + reshape(steps, padded));
}

} // namespace

Array take_trusted(const Array& x, const Array& indices, std::size_t axis) {
    return gather_axes(x, {indices}, axis);
}

Array take(const Array& x, const Array& indices, int axis) {
    const std::size_t along = axis_in("take", axis, x.ndim());
    return take_trusted(x, checked_indices("take", indices, x.shape(), along), along);
}

Array gather(const Array& x, const std::vector<Array>& indices) {
    if (indices.size() > x.shape().size())
        refuse<IndexError>("indexing", "there are too many indices for the shape {}.", text_of(x.shape()));
    std::vector<Array> checked;
    Shape shape;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
        shape = broadcast_for("indexing", shape, indices[axis].shape());
        checked.push_back(checked_indices("indexing", indices[axis], x.shape(), axis));
    }
    return checked.empty() ? x : gather_axes(x, checked, 0);
}

Array take_along_axis(const Array& x, const Array& indices, int axis) {
    const Strided source = strided(x);
    return gather_at(x, source, places_along_axis("take_along_axis", x, source.layout, indices, axis));
}

} // namespace lazycl::array
