#include "array/kernel.hpp"
#include "array/refuse.hpp"

namespace lazycl::array {
namespace {

constexpr std::string_view sort_code = "opencl1.2:"
#include "sort.cl.inc"
    ;
constexpr std::int64_t longest_counted = 128, sorted_tile = 2048, tile_items = 128;

std::string sort_options(bool descending, bool indexed) {
    return fmt::format("-DDESCENDING={:d} -DINDEXED={:d}", descending, indexed);
}

/// Without `indexed`, the result's indices are its values again.
Sorted sort_along(std::string_view operation, const Array& x, int axis, bool descending, bool indexed) {
    const Runtime& lz = x.runtime();
    const std::int64_t length = x.shape()[axis_in(operation, axis, x.ndim())];
    if (x.size() == 0) return {x, empty(lz, x.shape(), DType::i64)};
    const Array rows = moveaxis(x, axis, -1);
    const std::vector<Argument> outputs(indexed ? 2 : 1, out(x.size()));
    const auto pass = [&](std::string_view kernel, const Sizes& global, std::vector<Argument> arguments,
                          Arguments more) {
        arguments.insert(arguments.end(), more.begin(), more.end());
        return filled(lz.call_all(
            sort_code, launch_of(kernel, x.dtype(), global, sort_options(descending, indexed)), arguments));
    };

    const std::int64_t count = x.size() / length, tiles = count * divide_up(length, sorted_tile);
    Outputs runs = length <= longest_counted
                       ? pass("sort_by_counting", {length, count}, outputs, {rows})
                       : pass("sort_tiles", tiles * tile_items, outputs, {rows, length});
    for (std::int64_t run = sorted_tile; run < length; run *= 2) {
        const Blob splits = pass("split_runs", tiles, {}, {out(tiles), runs["out"], length, run})["out"];
        std::vector<Argument> buffers = outputs;
        for (const auto& entry : runs.entries) buffers.emplace_back(entry.blob);
        runs = pass("merge_runs", tiles * tile_items, std::move(buffers), {splits, length, run});
    }
    const Array values = moveaxis(stored(lz, runs["out"], rows.shape(), x.dtype()), -1, axis);
    if (!indexed) return {values, values};
    return {values, moveaxis(stored(lz, runs["index"], rows.shape(), DType::i64, length), -1, axis)};
}

} // namespace

Array sort(const Array& x, int axis, bool descending) {
    return sort_along("sort", x, axis, descending, false).values;
}

Array argsort(const Array& x, int axis, bool descending) {
    return sort_along("argsort", x, axis, descending, true).indices;
}

Sorted top_k(const Array& x, std::int64_t k, int axis, bool largest) {
    const std::size_t along = axis_in("top_k", axis, x.ndim());
    if (k < 0 || k > x.shape()[along])
        refuse("top_k", "there are no {} elements along axis {} of the shape {}.", k, axis,
               text_of(x.shape()));
    const Sorted whole = sort_along("top_k", x, axis, largest, true);
    return {slice_along(whole.values, along, {0, k}), slice_along(whole.indices, along, {0, k})};
}

Array searchsorted(const Array& sorted, const Array& values, bool right) {
    if (sorted.ndim() != 1)
        refuse("searchsorted", "it searches one axis, but the shape is {}.", text_of(sorted.shape()));
    const Runtime& lz = sorted.runtime();
    const DType dtype = result_type(sorted.dtype(), values.dtype());
    if (sorted.size() == 0 || values.size() == 0) return full(lz, values.shape(), 0, DType::i64);
    const Blob places = lz.call(
        sort_code, launch_of("search", dtype, values.size(), sort_options(false, false)),
        {out(values.size()), astype(sorted, dtype), astype(values, dtype), sorted.size(), int{right}});
    return stored(lz, places, values.shape(), DType::i64, sorted.size() + 1);
}

} // namespace lazycl::array
