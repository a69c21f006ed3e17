#include <lazycl/error.hpp>
#include <lazycl/ops.hpp>

#include <fmt/core.h>

namespace lazycl {
namespace {

std::size_t bits_of_real(std::string_view op, Type type) {
    if (type != Type::f32 && type != Type::f64)
        throw ArgumentError(fmt::format("call to 'op:{}': the type must be float or double, but it is {}.",
                                        op, name_of(type)));
    return 8 * size_of(type);
}

} // namespace

Blob matmul(const Runtime& lz, const Blob& a, const Blob& b, const MatmulShape& shape) {
    return lz.call("op:matmul", {a, b, shape.m, shape.k, shape.n, int{shape.transpose_a},
                                 int{shape.transpose_b}, shape.batch, int{shape.bfloat16}});
}

Blob sum(const Runtime& lz, const Blob& x, std::size_t rows) { return lz.call("op:sum", {x, rows}); }
Blob dot(const Runtime& lz, const Blob& x, const Blob& y, std::size_t rows) {
    return lz.call("op:dot", {x, y, rows});
}
Blob min(const Runtime& lz, const Blob& x, std::size_t rows) { return lz.call("op:min", {x, rows}); }
Blob max(const Runtime& lz, const Blob& x, std::size_t rows) { return lz.call("op:max", {x, rows}); }
Blob argmax(const Runtime& lz, const Blob& x, std::size_t rows) { return lz.call("op:argmax", {x, rows}); }

Blob exact_sum(const Runtime& lz, const Blob& x, std::size_t rows) {
    return lz.call("op:exact_sum", {x, rows});
}
Blob scatter_add(const Runtime& lz, const Blob& x, const Blob& indices, const Blob& values,
                 std::size_t width) {
    return lz.call("op:scatter_add", {x, indices, values, width});
}

Blob exp(const Runtime& lz, const Blob& x) { return lz.call("op:exp", {x}); }
Blob sigmoid(const Runtime& lz, const Blob& x) { return lz.call("op:sigmoid", {x}); }
Blob tanh(const Runtime& lz, const Blob& x) { return lz.call("op:tanh", {x}); }
Blob sigmoid_derivative(const Runtime& lz, const Blob& x) { return lz.call("op:sigmoid_derivative", {x}); }
Blob tanh_derivative(const Runtime& lz, const Blob& x) { return lz.call("op:tanh_derivative", {x}); }

Blob random(const Runtime& lz, std::uint64_t seed, std::size_t count) {
    return lz.call("op:random", {seed, count});
}
Blob uniform(const Runtime& lz, std::uint64_t seed, std::size_t count, Type type) {
    return lz.call("op:uniform", {seed, count, bits_of_real("uniform", type)});
}
Blob normal(const Runtime& lz, std::uint64_t seed, std::size_t count, Type type) {
    return lz.call("op:normal", {seed, count, bits_of_real("normal", type)});
}

} // namespace lazycl
