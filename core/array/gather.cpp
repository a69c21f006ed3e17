// Indexing by arrays.
#include "array/expression.hpp"
#include "array/refuse.hpp"

namespace lazycl::array {
namespace {

/// The indices as `i64` from 0. A kernel can't report a bad one, so they are read here if need be.
Array checked_indices(std::string_view operation, const Array& indices, const Shape& shape,
                      std::size_t axis) {
    if (kind_of(indices.dtype()) != Kind::integer)
        refuse<IndexError>(operation, "indices must be integers, but these are {}.",
                           name_of(indices.dtype()));
    const std::int64_t size = shape[axis];
    if (const std::int64_t limit = Expression::of(indices)->limit; limit != 0 && limit <= size)
        return indices;

    const Array wide = astype(indices, DType::i64);
    const std::int64_t lowest = indices.dtype() == DType::u64 ? 0 : -size;
    bool negative = false;
    const auto values = wide.blob().view<std::int64_t>();
    for (const std::int64_t index : values) {
        if (index < lowest || index >= size)
            refuse<IndexError>(operation, "index {} is outside axis {} of the shape {}.",
                               lowest == 0 && index < 0 && indices.dtype() == DType::u64
                                   ? std::to_string(static_cast<std::uint64_t>(index))
                                   : std::to_string(index),
                               axis, text_of(shape));
        negative = negative || index < 0;
    }
    return negative ? where(wide < 0, wide + size, wide) : wide;
}

/// The elements of `source` at `steps` past the places that `layout` gives.
Array gather_from(const Array& x, const Strided& source, const Shape& shape, Layout layout,
                  const Array& steps) {
    check_shape("indexing", shape);
    const Array places = Expression::array(
        x.runtime(), shape,
        make_node({.op = Node::Action::position, .dtype = DType::i64, .layout = std::move(layout)}));
    return combine({.op = Node::Action::gather,
                    .dtype = x.dtype(),
                    .blob = source.blob,
                    .limit = Expression::of(x)->limit},
                   {places + steps}, shape);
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
    return gather_from(x, source, splice(x.shape(), steps.shape()), layout, reshape(steps, padded));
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
    constexpr std::string_view operation = "take_along_axis";
    const std::size_t along = axis_in(operation, axis, x.ndim());
    Shape shape = indices.shape();
    bool fits = shape.size() == x.shape().size();
    for (std::size_t i = 0; fits && i < shape.size(); ++i) {
        if (i == along || x.shape()[i] == 1) continue;
        fits = shape[i] == 1 || shape[i] == x.shape()[i];
        shape[i] = x.shape()[i];
    }
    if (!fits)
        refuse(operation, "the shapes {} and {} must have as many axes, and broadcast but for axis {}.",
               text_of(x.shape()), text_of(indices.shape()), axis);
    const Array checked = checked_indices(operation, indices, x.shape(), along);
    const Strided source = strided(x);
    Layout layout = source.layout;
    for (std::size_t i = 0; i < shape.size(); ++i)
        if (i == along || x.shape()[i] == 1) layout.strides[i] = 0;
    return gather_from(x, source, shape, layout, checked * source.layout.strides[along]);
}

} // namespace lazycl::array
