// Results whose shapes depend on the elements.
#include "array/expression.hpp"
#include "array/refuse.hpp"

namespace lazycl::array {
namespace {

/// Each place of the 1-D array `counts`, as often as it says.
Array places_by_count(const Array& counts) {
    const Runtime& lz = counts.runtime();
    if (counts.size() == 0) return empty(lz, {0}, DType::i64);
    const Array ends = cumulative_sum(counts, 0, DType::i64);
    const auto total = ends.blob().at<std::int64_t>(ends.size() - 1);
    return stored(lz, searchsorted(ends, arange(lz, total), true), {total}, DType::i64, counts.size());
}

} // namespace

Array flatnonzero(const Array& x) { return places_by_count(reshape(astype(x, DType::boolean), {x.size()})); }

Unique unique(const Array& x) {
    const Runtime& lz = x.runtime();
    const Array flat = reshape(x, {x.size()}), none = empty(lz, {0}, DType::i64);
    if (x.size() == 0) return {flat, none, reshape(none, x.shape()), none};
    const auto [values, order] = top_k(flat, x.size(), 0, false);
    const Array changes = slice_along(values, 0, {.start = 1}) != slice_along(values, 0, {.stop = -1});
    const Array is_first = concat({full(lz, {1}, true, DType::boolean), changes}, 0);
    const Array starts = flatnonzero(is_first);
    const Array ends = concat({slice_along(starts, 0, {.start = 1}), full(lz, {1}, x.size(), DType::i64)}, 0);
    const Array inverse = take_trusted(cumulative_sum(is_first, 0), argsort(order), 0) - 1;
    return {take_trusted(values, starts, 0), take_trusted(order, starts, 0), reshape(inverse, x.shape()),
            ends - starts};
}

Array repeat(const Array& x, const Array& counts, int axis) {
    const std::size_t along = axis_in("repeat", axis, x.ndim());
    if (kind_of(counts.dtype()) != Kind::integer)
        refuse<DTypeError>("repeat", "counts must be integers, but these are {}.", name_of(counts.dtype()));
    if (counts.ndim() > 1 || (counts.size() != 1 && counts.size() != x.shape()[along]))
        refuse("repeat", "counts of the shape {} don't fit axis {} of the shape {}.", text_of(counts.shape()),
               axis, text_of(x.shape()));
    const std::vector<std::int64_t> each = astype(counts, DType::i64).to_vector<std::int64_t>();
    Shape shape = x.shape();
    shape[along] = 0;
    for (const std::int64_t count : each) {
        if (count < 0) refuse("repeat", "a count can't be {}.", count);
        check_shape("repeat", {count});
        shape[along] += count;
        check_shape("repeat", shape);
    }
    if (each.size() != 1) return take_trusted(x, places_by_count(counts), along);

    Shape spread = x.shape();
    spread.insert(spread.begin() + along + 1, 1);
    const Array column = reshape(x, spread);
    spread[along + 1] = each[0];
    const Array copies = broadcast_to(column, spread);
    shape[along] *= x.shape()[along];
    return reshape(copies, shape);
}

} // namespace lazycl::array
