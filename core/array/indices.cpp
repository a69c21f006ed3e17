#include "array/indices.hpp"

#include "array/refuse.hpp"

namespace lazycl::array {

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

Array places_of(const Runtime& lz, const Shape& shape, Layout layout) {
    check_shape("indexing", shape);
    return Expression::array(
        lz, shape,
        make_node({.op = Node::Action::position, .dtype = DType::i64, .layout = std::move(layout)}));
}

Array places_along_axis(std::string_view operation, const Array& x, Layout layout, const Array& indices,
                        int axis) {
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
    const std::int64_t step = layout.strides[along];
    for (std::size_t i = 0; i < shape.size(); ++i)
        if (i == along || x.shape()[i] == 1) layout.strides[i] = 0;
    return places_of(x.runtime(), shape, std::move(layout)) + checked * step;
}

} // namespace lazycl::array
