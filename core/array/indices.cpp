#include "array/indices.hpp"

#include "array/refuse.hpp"
#include "graph/calls.hpp"
#include "graph/tape.hpp"

#include <cstring>

namespace lazycl::array {
namespace {

/// The same bytes, once `check` has seen them. It is for a recorded function, which can't read them now.
Blob checked_later(const Blob& blob, const std::function<bool(const Blob&)>& check) {
    const auto run = [check](const std::vector<Blob>& operands) {
        check(operands[0]);
        return HostResult{operands[0]};
    };
    return graph::taped({blob}, [run](Arguments arguments) {
        const Blob& given = std::get<Blob>(arguments[0].value);
        return graph::call_host(graph::Handles::output(given).node->engine, {.run = run}, {given},
                                graph::KnownResult{given.type(), given.size_bytes()});
    });
}

} // namespace

Array checked_indices(std::string_view operation, const Array& indices, const Shape& shape,
                      std::size_t axis) {
    if (kind_of(indices.dtype()) != Kind::integer)
        refuse<IndexError>(operation, "indices must be integers, but these are {}.",
                           name_of(indices.dtype()));
    const std::int64_t size = shape[axis];
    if (const std::int64_t limit = Expression::of(indices)->limit; limit != 0 && limit <= size)
        return indices;

    const Array wide = astype(indices, DType::i64);
    const bool is_unsigned = indices.dtype() == DType::u64;
    const std::int64_t lowest = is_unsigned ? 0 : -size;
    // Says whether any is negative.
    const auto check = [=, operation = std::string{operation}](const Blob& blob) {
        const MemPtr bytes = graph::Handles::output(blob).value->on_host();
        bool negative = false;
        for (std::size_t at = 0; at < bytes->size(); at += sizeof(std::int64_t)) {
            std::int64_t index = 0;
            std::memcpy(&index, bytes->host() + at, sizeof index);
            if (index < lowest || index >= size)
                refuse<IndexError>(operation, "index {} is outside axis {} of the shape {}.",
                                   is_unsigned ? std::to_string(static_cast<std::uint64_t>(index))
                                               : std::to_string(index),
                                   axis, text_of(shape));
            negative = negative || index < 0;
        }
        return negative;
    };
    const Blob blob = wide.blob();
    if (graph::Tape::current() != nullptr && !blob.evaluated()) {
        const Array checked = wide.with_elements(checked_later(blob, check));
        return where(checked < 0, checked + size, checked);
    }
    if (!blob.evaluated()) graph::Handles::output(blob).node->engine->evaluate(blob, true);
    return check(blob) ? where(wide < 0, wide + size, wide) : wide;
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
