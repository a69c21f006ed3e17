// Arrays that are written part by part.
#include "array/expression.hpp"
#include "array/refuse.hpp"
#include "array/writer.hpp"

namespace lazycl::array {

Array assigned_values(std::string_view operation, const Array& x, const Operand& value, const Shape& shape) {
    if (const DType given = common_type({&value, 1}); kind_of(given) > kind_of(x.dtype()))
        refuse<DTypeError>(operation, "an array of {} doesn't take {}. Convert it with astype.",
                           name_of(x.dtype()), name_of(given));
    const Array source = operand_as(operation, x.runtime(), value, x.dtype());
    if (broadcast_for(operation, source.shape(), shape) != shape)
        refuse(operation, "the shape {} doesn't broadcast to {}.", text_of(source.shape()), text_of(shape));
    return broadcast_to(source.on(x.runtime()), shape);
}

Array assign(const Array& x, const std::vector<Index>& indices, const Operand& value) {
    const AxisMap map = index_map(x.shape(), indices);
    const Array part = assigned_values("assignment", x, value, map.shape);
    if (part.size() == 0) return x;
    if (indices.empty()) return part;
    return stored(x.runtime(), write_elements(part, x.blob(), map(c_order(x.shape()))), x.shape(), x.dtype());
}

Array concat(const std::vector<Array>& parts, int axis) {
    if (parts.empty()) refuse("concat", "it needs at least one array.");
    const Runtime& lz = parts[0].runtime();
    const std::size_t along = axis_in("concat", axis, parts[0].ndim());
    Shape shape = parts[0].shape();
    shape[along] = 0;
    DType dtype = DType::boolean;
    for (const Array& part : parts) {
        Shape others = part.shape();
        if (others.size() == shape.size()) others[along] = shape[along];
        if (others != shape)
            refuse("concat", "the shapes {} and {} must be equal but for axis {}.", text_of(parts[0].shape()),
                   text_of(part.shape()), axis);
        shape[along] += part.shape()[along];
        check_shape("concat", shape);
        dtype = result_type(dtype, part.dtype());
    }
    if (count_of(shape) == 0) return empty(lz, shape, dtype);

    if (count_of(std::span{shape}.first(along)) == 1) {
        std::vector<Blob> blobs;
        blobs.reserve(parts.size());
        for (const Array& part : parts) blobs.push_back(astype(part, dtype));
        return stored(lz, lazycl::concat(blobs), shape, dtype);
    }
    Blob whole;
    Layout place = c_order(shape);
    for (const Array& part : parts) {
        if (part.size() == 0) continue;
        Argument::Value target = out(count_of(shape));
        if (whole) target = consume(std::exchange(whole, {}));
        whole = write_elements(astype(part, dtype).on(lz), std::move(target), place);
        place.offset += part.shape()[along] * place.strides[along];
    }
    return stored(lz, whole, shape, dtype);
}

Array stack(const std::vector<Array>& parts, int axis) {
    if (parts.empty()) refuse("stack", "it needs at least one array.");
    Shape shape = parts[0].shape();
    shape.insert(shape.begin() + axis_in("stack", axis, parts[0].ndim() + 1), 1);
    std::vector<Array> layers;
    for (const Array& part : parts) {
        if (part.shape() != parts[0].shape())
            refuse("stack", "the shapes {} and {} differ.", text_of(parts[0].shape()), text_of(part.shape()));
        layers.push_back(reshape(part, shape));
    }
    return concat(layers, axis);
}

} // namespace lazycl::array
