#include "array/kernel.hpp"

#include <fmt/core.h>

namespace lazycl::array {
namespace {

constexpr std::string_view scan_code = "opencl1.2:"
#include "scan_span.cl.inc"
// Then the kernels.
#include "scan.cl.inc"
    ;
constexpr std::string_view scan_tiles_code = "opencl1.2:"
#include "scan_span.cl.inc"
// Then the kernels.
#include "scan_tiles.cl.inc"
    ;
constexpr std::int64_t scanned_span = 16, scanned_tile = 2048;

Array scan(std::string_view operation, const Array& x, int axis, std::optional<DType> asked,
           std::string_view joining) {
    const Runtime& lz = x.runtime();
    const std::size_t along = axis_in(operation, axis, x.ndim());
    const DType dtype = total_type(operation, x.dtype(), asked);
    if (x.size() == 0) return empty(lz, x.shape(), dtype);
    const std::int64_t outer = count_of(std::span{x.shape()}.first(along)), length = x.shape()[along];
    const std::int64_t inner = x.size() / outer / length;
    const bool in_tiles =
        inner == 1 && length >= scanned_tile && std::cmp_less_equal(outer, most_items_across);
    const std::string_view code = in_tiles ? scan_tiles_code : scan_code;
    const std::int64_t piece = in_tiles ? scanned_tile : scanned_span;
    const auto launch = [&](std::string_view kernel, std::int64_t count, bool keep) {
        const std::int64_t pieces = divide_up(count, piece);
        const Sizes global =
            in_tiles ? Sizes{pieces * (piece / scanned_span), 1, outer} : Sizes{inner, pieces, outer};
        return launch_of(kernel, dtype, global, fmt::format("{} -DKEEP={:d}", joining, keep));
    };
    const auto room = [&](std::int64_t count) { return out(outer * count * inner); };

    const Blob elements = astype(x, dtype);
    std::vector<Blob> levels;
    std::int64_t count = divide_up(length, piece);
    Blob totals;
    if (count > 1)
        totals =
            filled(lz.call(code, launch("gather_subtrees", length, false), {room(count), elements, length}));
    for (; count > 1; count = divide_up(count, piece)) {
        const Outputs level =
            filled(lz.call_all(code, launch("gather_subtrees", count, true),
                               {room(divide_up(count, piece)), room(count), totals, count}));
        totals = level["totals"];
        levels.push_back(level["out"]);
    }
    // One piece needs no subtrees, so any blob will do.
    const Blob subtrees = levels.empty() ? elements : lazycl::concat(levels);
    return stored(
        lz, filled(lz.call(code, launch("scan", length, false), {room(length), elements, subtrees, length})),
        x.shape(), dtype);
}

} // namespace

Array cumulative_sum(const Array& x, int axis, std::optional<DType> dtype) {
    return scan("cumulative_sum", x, axis, dtype, "-DJOIN=+ -DNEUTRAL=-(T)0");
}

Array cumulative_prod(const Array& x, int axis, std::optional<DType> dtype) {
    return scan("cumulative_prod", x, axis, dtype, "-DJOIN=* -DNEUTRAL=(T)1");
}

} // namespace lazycl::array
