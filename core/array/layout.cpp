#include "array/layout.hpp"

#include "array/refuse.hpp"

#include <algorithm>

namespace lazycl::array {
namespace {

/// Eight bytes each make the largest blob.
constexpr std::int64_t most_elements = std::int64_t{1} << 45;

void add_slice(AxisMap& map, std::size_t axis, std::int64_t size, const Slice& slice) {
    if (slice.step == 0) refuse("indexing", "a slice's step can't be 0.");
    const std::int64_t step = std::clamp(slice.step, -most_elements, most_elements);
    const std::int64_t lowest = step > 0 ? 0 : -1, highest = lowest + size;
    const auto place = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
        return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : otherwise;
    };
    const std::int64_t start = place(slice.start, step > 0 ? lowest : highest);
    const std::int64_t stop = place(slice.stop, step > 0 ? highest : lowest);
    const std::int64_t distance = std::max<std::int64_t>(step > 0 ? stop - start : start - stop, 0);
    map.starts[axis] = distance == 0 ? 0 : start;
    map.add(divide_up(distance, std::abs(step)), {axis, step});
}

} // namespace

void AxisMap::add(std::int64_t size, Axis axis) {
    shape.push_back(size);
    axes.push_back(size > 1 ? axis : Axis{});
}

Layout AxisMap::operator()(const Layout& beneath) const {
    Layout layout{beneath.offset, {}};
    for (std::size_t i = 0; i < starts.size(); ++i) layout.offset += starts[i] * beneath.strides[i];
    for (const Axis& axis : axes)
        layout.strides.push_back(axis.step == 0 ? 0 : axis.step * beneath.strides[axis.source]);
    return layout;
}

AxisMap index_map(const Shape& shape, const std::vector<Index>& indices) {
    AxisMap map{.starts = std::vector<std::int64_t>(shape.size())};
    std::size_t axis = 0;
    for (const Index& index : indices) {
        if (std::holds_alternative<NewAxis>(index)) {
            map.add(1, {});
            continue;
        }
        if (axis == shape.size())
            refuse<IndexError>("indexing", "there are too many indices for the shape {}.", text_of(shape));
        if (const auto* at = std::get_if<std::int64_t>(&index)) {
            if (*at < -shape[axis] || *at >= shape[axis])
                refuse<IndexError>("indexing", "index {} is outside axis {} of the shape {}.", *at, axis,
                                   text_of(shape));
            map.starts[axis] = *at < 0 ? *at + shape[axis] : *at;
        } else {
            add_slice(map, axis, shape[axis], std::get<Slice>(index));
        }
        ++axis;
    }
    for (; axis < shape.size(); ++axis) map.add(shape[axis], {axis, 1});
    check_shape("indexing", map.shape);
    return map;
}

std::string text_of(const Shape& shape) {
    std::string text = "(";
    for (const std::int64_t size : shape)
        text.append(text.size() > 1 ? ", " : "").append(std::to_string(size));
    return text.append(shape.size() == 1 ? ",)" : ")");
}

std::int64_t count_of(std::span<const std::int64_t> shape) {
    std::int64_t count = 1;
    for (const std::int64_t size : shape) count *= size;
    return count;
}

void check_shape(std::string_view operation, const Shape& shape) {
    if (shape.size() > most_axes)
        refuse(operation, "an array may have {} axes, but this would have {}.", most_axes, shape.size());
    std::int64_t room = most_elements;
    for (const std::int64_t size : shape) {
        if (size < 0) refuse(operation, "the shape {} has a negative size.", text_of(shape));
        if (size > room) refuse(operation, "the shape {} has more than 2^45 elements.", text_of(shape));
        room /= std::max<std::int64_t>(size, 1);
    }
}

Shape resolve_shape(std::string_view operation, const Shape& from, Shape shape) {
    const Shape asked = shape;
    const auto open = std::find(shape.begin(), shape.end(), -1);
    if (open != shape.end()) *open = 1;
    check_shape(operation, shape);
    const std::int64_t known = count_of(shape), count = count_of(from);
    if (open != shape.end() ? known == 0 || count % known != 0 : known != count)
        refuse(operation, "the shape {} can't become {}.", text_of(from), text_of(asked));
    if (open != shape.end()) *open = count / known;
    return shape;
}

Shape broadcast_for(std::string_view operation, const Shape& a, const Shape& b) {
    const Shape& shorter = a.size() < b.size() ? a : b;
    Shape shape = a.size() < b.size() ? b : a;
    for (std::size_t i = 0; i < shorter.size(); ++i) {
        std::int64_t& size = shape[shape.size() - shorter.size() + i];
        if (size == 1) size = shorter[i];
        if (shorter[i] != size && shorter[i] != 1)
            refuse(operation, "the shapes {} and {} don't broadcast together.", text_of(a), text_of(b));
    }
    check_shape(operation, shape);
    return shape;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) { return broadcast_for("broadcast", a, b); }

std::size_t axis_in(std::string_view operation, int axis, int ndim) {
    if (axis < -ndim || axis >= ndim)
        refuse<IndexError>(operation, "there is no axis {} among {} axes.", axis, ndim);
    return axis < 0 ? axis + ndim : axis;
}

Layout c_order(const Shape& shape) {
    Layout layout{0, std::vector<std::int64_t>(shape.size())};
    std::int64_t stride = 1;
    for (std::size_t i = shape.size(); i-- > 0; stride *= shape[i]) layout.strides[i] = stride;
    return layout;
}

bool is_dense(const Layout& layout, const Shape& shape) {
    std::int64_t stride = 1;
    for (std::size_t i = shape.size(); i-- > 0; stride *= shape[i])
        if (shape[i] != 1 && layout.strides[i] != stride) return false;
    return true;
}

std::optional<Layout> reshaped(const Layout& layout, const Shape& from, const Shape& to) {
    if (count_of(from) == 0) return c_order(to);
    // Each merged axis must be cut into whole axes of the new shape.
    Shape runs = from;
    Layout merged = layout;
    merge_axes(runs, {&merged, 1});
    Layout result{layout.offset, std::vector<std::int64_t>(to.size())};
    for (std::size_t i = to.size(); i-- > 0;) {
        if (to[i] == 1) continue;
        if (runs.back() % to[i] != 0) return std::nullopt;
        result.strides[i] = merged.strides.back();
        merged.strides.back() *= to[i];
        if ((runs.back() /= to[i]) == 1) {
            runs.pop_back();
            merged.strides.pop_back();
        }
    }
    return result;
}

void merge_axes(Shape& shape, std::span<Layout> layouts) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const std::int64_t size = shape[i];
        if (size == 1) continue;
        const auto goes_on = [&](const Layout& layout) {
            return layout.strides[kept - 1] == layout.strides[i] * size;
        };
        if (kept > 0 && std::all_of(layouts.begin(), layouts.end(), goes_on))
            shape[kept - 1] *= size;
        else
            shape[kept++] = size;
        for (Layout& layout : layouts) layout.strides[kept - 1] = layout.strides[i];
    }
    shape.resize(kept);
    for (Layout& layout : layouts) layout.strides.resize(kept);
}

} // namespace lazycl::array
