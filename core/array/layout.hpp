// Shapes, axes, and where a view's elements lie.
#pragma once

#include <lazycl/array.hpp>

namespace lazycl::array {

/// Element (i, j, ...) is at `offset + i * strides[0] + j * strides[1] + ...`, counted in elements.
struct Layout {
    std::int64_t offset = 0;
    std::vector<std::int64_t> strides;
    bool operator==(const Layout&) const = default;
};

/// A view, by what it does to the axes of the array beneath.
struct AxisMap {
    struct Axis {
        /// One step along this axis is `step` steps along axis `source`. With a step of 0, it has no source.
        std::size_t source = 0;
        std::int64_t step = 0;
    };
    Shape shape;
    std::vector<Axis> axes;
    /// For each axis beneath, where the view's first element is. Empty for all zeros.
    std::vector<std::int64_t> starts;

    void add(std::int64_t size, Axis axis);
    [[nodiscard]] Layout operator()(const Layout& beneath) const;
};

/// The view that `indices` make of an array of `shape`.
AxisMap index_map(const Shape& shape, const std::vector<Index>& indices);

/// As Python writes it: "(2, 3)".
std::string text_of(const Shape& shape);
std::int64_t count_of(std::span<const std::int64_t> shape);
constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
/// Refuses negative sizes, and too many axes or elements.
void check_shape(std::string_view operation, const Shape& shape);
/// `shape` for `from`'s elements, with its -1 filled in.
Shape resolve_shape(std::string_view operation, const Shape& from, Shape shape);
Shape broadcast_for(std::string_view operation, const Shape& a, const Shape& b);

/// From 0 to `ndim` - 1. Throws IndexError.
std::size_t axis_in(std::string_view operation, int axis, int ndim);

Layout c_order(const Shape& shape);
/// Whether the elements follow one another in C order, wherever they start.
bool is_dense(const Layout& layout, const Shape& shape);
/// The same elements in C order under another shape, if strides can give them.
std::optional<Layout> reshaped(const Layout& layout, const Shape& from, const Shape& to);
/// Drops axes of size 1, and merges neighbours that every layout walks as one.
void merge_axes(Shape& shape, std::span<Layout> layouts);

} // namespace lazycl::array
