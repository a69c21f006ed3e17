#include "array/transpose.hpp"

#include "array/kernel.hpp"

#include <fmt/core.h>

namespace lazycl::array {
namespace {

constexpr std::string_view transpose_code = "opencl1.2:"
#include "transpose.cl.inc"
    ;
constexpr std::int64_t tile_items_across = 32, tile_items_down = 8;
/// With fewer rows or columns, much of each tile would be empty.
constexpr std::int64_t shortest_side = 128;

} // namespace

std::optional<Blob> transposed_copy(const Runtime& lz, const Node& load, Shape shape) {
    Layout layout = load.layout;
    merge_axes(shape, {&layout, 1});
    if (shape.size() == 2) {
        shape.insert(shape.begin(), 1);
        layout.strides.insert(layout.strides.begin(), 0);
    }
    if (shape.size() != 3 || layout.strides[1] != 1 || std::abs(layout.strides[2]) <= 1 ||
        std::min(shape[1], shape[2]) < shortest_side)
        return std::nullopt;
    // A tile must fit the local memory that every device has.
    const std::int64_t tile_side = size_of(storage_of(load.dtype)) == 8 ? 32 : 64;
    const Sizes global{divide_up(shape[2], tile_side) * tile_items_across,
                       divide_up(shape[1], tile_side) * tile_items_down, shape[0]};
    if (std::max(global.values[1], global.values[2]) > most_items_across) return std::nullopt;
    return filled(lz.call(transpose_code,
                          launch_of("transpose", load.dtype, global, fmt::format("-DSIDE={}", tile_side)),
                          {out(count_of(shape)), load.blob, layout.offset, layout.strides[0],
                           layout.strides[2], shape[1], shape[2]}));
}

} // namespace lazycl::array
