// Each layer is its formula in docs/arrays.md.
#include "array/kernel.hpp"
#include "array/refuse.hpp"

#include <lazycl/array_nn.hpp>

#include <numbers>

namespace lazycl::array::nn {
namespace {

constexpr std::string_view rows_code = "opencl1.2:"
#include "rows.cl.inc"
    ;
constexpr std::int64_t row_items = 128, fewest_row_items = 32, many_rows = 1024;
/// Half of the local memory that every device has.
constexpr std::size_t longest_row_bytes = 16384;

/// Whether rows.cl takes `x` along `axis`. Shorter rows would leave most of a group idle.
bool fits_group(const Array& x, std::size_t axis) {
    const std::int64_t length = x.shape()[axis];
    return x.size() > 0 && count_of(std::span{x.shape()}.subspan(axis)) == length && length > row_items / 2 &&
           length * size_of(storage_of(x.dtype())) <= longest_row_bytes;
}

Array call_on_rows(std::string_view kernel, const Array& x, std::int64_t length, std::string_view options,
                   Arguments more = {}) {
    const std::int64_t rows = x.size() / length, pack = length % 4 == 0 ? 4 : 1;
    const auto places = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(length / pack));
    // Where there are rows enough to fill a GPU, fewer work-items for each spend less on joining their parts.
    const std::int64_t share = rows < many_rows ? 1 : 16 / pack;
    const std::int64_t items = std::clamp(places / share, fewest_row_items, row_items);
    const Launch launch =
        launch_of(kernel, x.dtype(), rows * items,
                  fmt::format("-DITEMS={} -DEIGHTHS={} -DPACK={} -DEACH={} -DFULL={:d} {}", items, items / 8,
                              pack, places / items, places * pack == length, options));
    std::vector<Argument> arguments{out(x.size()), x, length};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return stored(x.runtime(), filled(x.runtime().call(rows_code, launch, arguments)), x.shape(), x.dtype());
}

Array softmax_or_log(std::string_view operation, const Array& x, int axis, bool logarithm) {
    require_real(operation, x.dtype());
    const std::size_t along = axis_in(operation, axis, x.ndim());
    if (x.size() == 0) return x;
    if (fits_group(x, along))
        return call_on_rows("softmax", x, x.shape()[along], fmt::format("-DLOGARITHM={:d}", logarithm));
    const Array most = max(x, axis, true), shifted = x - most, powers = exp(shifted);
    const Array total = sum(powers, axis, true);
    return logarithm ? shifted - log(total) : powers / total;
}

Array norm(std::string_view operation, const Array& x, bool centred, const std::optional<Array>& weight,
           const std::optional<Array>& bias, double eps) {
    require_real(operation, x.dtype());
    const std::size_t last = axis_in(operation, -1, x.ndim());
    bool one_type = true;
    for (const auto& parameter : {weight, bias}) {
        if (parameter && parameter->shape() != Shape{x.shape().back()})
            refuse(operation, "the shape {} doesn't fit the last axis of {}.", text_of(parameter->shape()),
                   text_of(x.shape()));
        one_type = one_type && (!parameter || parameter->dtype() == x.dtype());
    }
    if (one_type && fits_group(x, last)) {
        const std::string options =
            fmt::format("-DCENTRED={:d} -DWEIGHTED={:d} -DBIASED={:d}", centred, bool{weight}, bool{bias});
        return call_on_rows("norm", x, x.shape().back(), options,
                            {weight.value_or(x), bias.value_or(x), eps});
    }
    strided(x); // it is read more than once
    Array result = centred ? x - mean(x, -1, true) : x;
    result = result / sqrt(mean(square(result), -1, true) + eps);
    if (weight) result = result * *weight;
    return bias ? result + *bias : result;
}

} // namespace

Array softmax(const Array& x, int axis) { return softmax_or_log("softmax", x, axis, false); }
Array log_softmax(const Array& x, int axis) { return softmax_or_log("log_softmax", x, axis, true); }

Array layer_norm(const Array& x, const std::optional<Array>& weight, const std::optional<Array>& bias,
                 double eps) {
    return norm("layer_norm", x, true, weight, bias, eps);
}

Array rms_norm(const Array& x, const std::optional<Array>& weight, double eps) {
    return norm("rms_norm", x, false, weight, {}, eps);
}

Array gelu(const Array& x) {
    require_real("gelu", x.dtype());
    constexpr double factor = -std::numbers::sqrt2 / 2;
    return 0.5 * x * erfc(factor * x);
}

Array gelu_tanh(const Array& x) {
    require_real("gelu", x.dtype());
    // (1 + tanh(u)) / 2 is sigmoid(2u), which doesn't cancel for negative u.
    constexpr double linear = 1.5957691216057308, cubic = 0.07135481627260025;
    return x * sigmoid(x * (linear + cubic * square(x)));
}

Array silu(const Array& x) {
    require_real("silu", x.dtype());
    return x * sigmoid(x);
}

} // namespace lazycl::array::nn
