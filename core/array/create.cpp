#include "array/expression.hpp"
#include "array/refuse.hpp"

#include <lazycl/ops.hpp>

namespace lazycl::array {
namespace {

std::size_t checked_count(std::string_view operation, const Shape& shape) {
    check_shape(operation, shape);
    return count_of(shape);
}

} // namespace

Array full(const Runtime& lz, const Shape& shape, const Scalar& value, DType dtype) {
    check_shape("full", shape);
    return broadcast_to(operand_as("full", lz, value, dtype), shape);
}

Array arange(const Runtime& lz, std::int64_t count) {
    check_shape("arange", {count});
    return Expression::array(
        lz, {count},
        make_node({.op = Node::Action::position, .dtype = DType::i64, .layout = {0, {1}}, .limit = count}));
}

Array uniform(const Runtime& lz, std::uint64_t seed, const Shape& shape, DType dtype) {
    require_real("uniform", dtype);
    return stored(lz, lazycl::uniform(lz, seed, checked_count("uniform", shape), storage_of(dtype)), shape,
                  dtype);
}

Array normal(const Runtime& lz, std::uint64_t seed, const Shape& shape, DType dtype) {
    require_real("normal", dtype);
    return stored(lz, lazycl::normal(lz, seed, checked_count("normal", shape), storage_of(dtype)), shape,
                  dtype);
}

Array integers(const Runtime& lz, std::uint64_t seed, const Shape& shape, std::int64_t low,
               std::int64_t high) {
    if (low >= high) refuse("integers", "there is no integer from {} up to {}.", low, high);
    const Blob words = lazycl::random(lz, seed, 2 * checked_count("integers", shape)).as(Type::u64);
    const std::uint64_t range = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    return astype(mul_hi(stored(lz, words, shape, DType::u64), range), DType::i64) + low;
}

} // namespace lazycl::array
