#include "array/kernel.hpp"

#include <fmt/core.h>

namespace lazycl::array {
namespace {

constexpr std::string_view scan_code = "opencl1.2:"
#include "scan.cl.inc"
    ;
constexpr std::int64_t scanned_span = 16;
constexpr std::int64_t staging_items = 128;

Array scan(std::string_view operation, const Array& x, int axis, std::optional<DType> asked,
           std::string_view joining) {
    const Runtime& lz = x.runtime();
    const std::size_t along = axis_in(operation, axis, x.ndim());
    const DType dtype = total_type(operation, x.dtype(), asked);
    if (x.size() == 0) return empty(lz, x.shape(), dtype);
    const std::int64_t outer = count_of(std::span{x.shape()}.first(along)), length = x.shape()[along];
    const std::int64_t inner = x.size() / outer / length;
    const auto launch = [&](std::string_view kernel, std::int64_t count, bool keep) {
        const std::int64_t spans = divide_up(count, scanned_span);
        const bool staged =
            inner == 1 && spans >= staging_items && std::cmp_less_equal(outer, most_items_across);
        const Sizes global = staged ? Sizes{divide_up(spans, staging_items) * staging_items, 1, outer}
                                    : Sizes{inner, spans, outer};
        return launch_of(kernel, dtype, global,
                         fmt::format("{} -DKEEP={:d} -DSTAGED={:d}", joining, keep, staged));
    };
    const auto room = [&](std::int64_t count) { return out(outer * count * inner); };

    const Blob elements = astype(x, dtype);
    std::vector<Blob> levels;
    std::int64_t count = divide_up(length, scanned_span);
    Blob totals;
    if (count > 1)
        totals =
            lz.call(scan_code, launch("gather_subtrees", length, false), {room(count), elements, length});
    for (; count > 1; count = divide_up(count, scanned_span)) {
        const Outputs level = lz.call_all(scan_code, launch("gather_subtrees", count, true),
                                          {room(divide_up(count, scanned_span)), room(count), totals, count});
        totals = level["totals"];
        levels.push_back(level["out"]);
    }
    // One span needs no subtrees, so any blob will do.
    const Blob subtrees = levels.empty() ? elements : lazycl::concat(levels);
    return stored(
        lz, lz.call(scan_code, launch("scan", length, false), {room(length), elements, subtrees, length}),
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
