#include "array/kernel.hpp"
#include "array/refuse.hpp"
#include "math/fp_mode.hpp"

#include <lazycl/array_nn.hpp>

#include <cmath>

namespace lazycl::array::nn {
namespace {

constexpr std::string_view attention_code = "opencl1.2:"
#include "attention.cl.inc"
    ;

/// A cache grows by this many keys at a time.
constexpr std::int64_t cache_step = 128;

/// The result's leading axes. `earlier` keys come before those of `k`.
Shape check_attention(const Array& q, const Array& k, const Array& v, bool causal, std::int64_t earlier = 0) {
    const auto label = [&] {
        return fmt::format("attention of {}, {} and {}", text_of(q.shape()), text_of(k.shape()),
                           text_of(v.shape()));
    };
    require_real("attention", q.dtype());
    if (k.dtype() != q.dtype() || v.dtype() != q.dtype())
        refuse<DTypeError>("attention", "q, k and v must have one type, but have {}, {} and {}.",
                           name_of(q.dtype()), name_of(k.dtype()), name_of(v.dtype()));
    if (std::min({q.ndim(), k.ndim(), v.ndim()}) < 2 || size_back(q, 1) != size_back(k, 1) ||
        size_back(k, 2) != size_back(v, 2) || size_back(q, 1) == 0)
        refuse(label(),
               "the shapes must be (..., queries, d), (..., keys, d) and (..., keys, e), with d above 0.");
    const std::int64_t queries = size_back(q, 2), keys = earlier + size_back(k, 2);
    if (queries > 0 && keys < (causal ? queries : 1)) refuse(label(), "a query would see no key.");
    if (batch_of(q) == batch_of(k) && batch_of(k) == batch_of(v)) return batch_of(q);
    return broadcast_for(label(), broadcast_for(label(), batch_of(q), batch_of(k)), batch_of(v));
}

double usual_scale(std::int64_t depth) {
    // The volatiles keep the arithmetic inside the mode that is set for it.
    const math::DefaultFpMode mode;
    const volatile auto size = static_cast<double>(depth);
    const volatile double scale = 1 / std::sqrt(size);
    return scale;
}

/// Only the first `length` of the keys count.
Array attend_to(const Array& q, const Array& k, const Array& v, const Shape& batch, std::int64_t length,
                const AttentionOptions& options) {
    const Runtime& lz = q.runtime();
    const DType dtype = q.dtype();
    const std::int64_t count = count_of(batch), queries = size_back(q, 2), keys = size_back(k, 2);
    const std::int64_t depth = size_back(q, 1), width = size_back(v, 1);
    Shape shape = batch;
    shape.insert(shape.end(), {queries, width});
    check_shape("attention", shape);
    check_shape("attention", {count, queries, keys});
    if (count_of(shape) == 0) return empty(lz, shape, dtype);
    const std::int64_t seen = options.causal ? length - queries + 1 : length, growth = options.causal ? 1 : 0;

    std::vector<Argument> arguments{out(count * queries * keys)};
    Block::matrices(q, batch).pass(arguments);
    Block::matrices(k, batch).pass(arguments);
    arguments.insert(arguments.end(), {seen, growth, depth, options.scale.value_or(usual_scale(depth))});
    const Blob scores = lz.call(attention_code, launch_of("score", dtype, {keys, queries, count}), arguments);

    arguments = {out(count_of(shape)), softmax(stored(lz, scores, {count * queries, keys}, dtype))};
    Block::matrices(v, batch).pass(arguments);
    arguments.insert(arguments.end(), {seen, growth, keys});
    return stored(lz, lz.call(attention_code, launch_of("weigh", dtype, {width, queries, count}), arguments),
                  shape, dtype);
}

/// `held`, with room made if need be, and `fresh` after its first `length` rows.
Array appended(const std::optional<Array>& held, std::int64_t length, const Array& fresh) {
    const std::size_t axis = fresh.shape().size() - 2;
    const std::int64_t room = held ? size_back(*held, 2) : 0, needed = length + fresh.shape()[axis];
    Shape shape = fresh.shape();
    shape[axis] = room;
    if (held && (held->shape() != shape || held->dtype() != fresh.dtype())) {
        shape = held->shape();
        shape[shape.size() - 2] = length;
        refuse("attention", "the cache holds {} of the shape {}, which {} of the shape {} can't follow.",
               name_of(held->dtype()), text_of(shape), name_of(fresh.dtype()), text_of(fresh.shape()));
    }
    shape[axis] = divide_up(needed, cache_step) * cache_step - room;
    const Array more = full(fresh.runtime(), shape, 0, fresh.dtype());
    std::vector<Index> place(axis + 1, Slice{});
    place[axis] = Slice{length, needed};
    return assign(!held ? more : needed <= room ? *held : concat({*held, more}, -2), place, fresh);
}

} // namespace

Array attention(const Array& q, const Array& k, const Array& v, const AttentionOptions& options) {
    const Shape batch = check_attention(q, k, v, options.causal);
    return attend_to(q, k, v, batch, size_back(k, 2), options);
}

Array AttentionCache::attend(const Array& q, const Array& k, const Array& v, std::optional<double> scale) {
    const Shape batch = check_attention(q, k, v, true, length_);
    const Array keys = appended(keys_, length_, k), values = appended(values_, length_, v);
    const std::int64_t length = length_ + size_back(k, 2);
    Array result = attend_to(q, keys, values, batch, length, {.causal = true, .scale = scale});
    keys_ = keys;
    values_ = values;
    length_ = length;
    return result;
}

} // namespace lazycl::array::nn
