// Each layer is its formula in docs/arrays.md.
#include "array/expression.hpp"
#include "array/refuse.hpp"

#include <lazycl/array_nn.hpp>

#include <numbers>

namespace lazycl::array::nn {
namespace {

Array below_max(std::string_view operation, const Array& x, int axis) {
    require_real(operation, x.dtype());
    axis_in(operation, axis, x.ndim());
    return x.size() == 0 ? x : x - max(x, axis, true);
}

void check_norm(std::string_view operation, const Array& x, const std::optional<Array>& parameter) {
    require_real(operation, x.dtype());
    axis_in(operation, -1, x.ndim());
    if (parameter && parameter->shape() != Shape{x.shape().back()})
        refuse(operation, "the shape {} doesn't fit the last axis of {}.", text_of(parameter->shape()),
               text_of(x.shape()));
}

Array normalised(const Array& x, const std::optional<Array>& weight, double eps) {
    const Array spread = sqrt(mean(square(x), -1, true) + eps);
    return weight ? x / spread * *weight : x / spread;
}

} // namespace

Array softmax(const Array& x, int axis) {
    const Array powers = exp(below_max("softmax", x, axis));
    return powers / sum(powers, axis, true);
}

Array log_softmax(const Array& x, int axis) {
    const Array shifted = below_max("log_softmax", x, axis);
    return shifted - log(sum(exp(shifted), axis, true));
}

Array layer_norm(const Array& x, const std::optional<Array>& weight, const std::optional<Array>& bias,
                 double eps) {
    check_norm("layer_norm", x, weight);
    check_norm("layer_norm", x, bias);
    const Array scaled = normalised(x - mean(x, -1, true), weight, eps);
    return bias ? scaled + *bias : scaled;
}

Array rms_norm(const Array& x, const std::optional<Array>& weight, double eps) {
    check_norm("rms_norm", x, weight);
    strided(x); // it is read twice
    return normalised(x, weight, eps);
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
