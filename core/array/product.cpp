#include "array/kernel.hpp"
#include "array/refuse.hpp"

#include <lazycl/ops.hpp>

namespace lazycl::array {
namespace {

constexpr std::string_view product_code = "opencl1.2:"
#include "product.cl.inc"
    ;

/// From this many multiply-adds in each product of a batch, the op's tuned kernels are worth dense factors.
constexpr double many_steps = 0x1p13;

DType product_type(std::string_view operation, const Array& a, const Array& b) {
    const DType dtype = result_type(a.dtype(), b.dtype());
    if (dtype == DType::boolean) refuse<DTypeError>(operation, "it doesn't take bool.");
    return dtype;
}

/// A block's matrices as `op:matmul` takes them: dense, perhaps transposed, and just one if all are the same.
std::pair<Blob, bool> factor_of(const Runtime& lz, const Block& block, DType dtype) {
    const Shape shape{block.strides[0] != 0 ? block.sizes[0] : 1, block.sizes[1], block.sizes[2]};
    const Layout layout{block.offset, {block.strides.begin(), block.strides.end()}};
    const Array matrices = Expression::array(
        lz, shape,
        make_node({.op = Node::Action::load, .dtype = dtype, .blob = block.blob, .layout = layout}));
    const bool transposed = !is_dense(layout, shape) && layout.strides[1] == 1;
    return {transposed ? matrix_transpose(matrices) : matrices, transposed};
}

Blob multiply_blocks(const Runtime& lz, const Block& a, const Block& b, DType dtype) {
    const auto [batch, m, k] = a.sizes;
    const std::int64_t n = b.sizes[2];
    if (is_real(dtype) && (batch == 1 || static_cast<double>(m * k) * static_cast<double>(n) >= many_steps)) {
        const auto [left, transpose_a] = factor_of(lz, a, dtype);
        const auto [right, transpose_b] = factor_of(lz, b, dtype);
        return lz.call("op:matmul", {left, right, m, k, n, int{transpose_a}, int{transpose_b}, batch});
    }
    std::vector<Argument> arguments{out(batch * m * n)};
    a.pass(arguments);
    b.pass(arguments);
    arguments.emplace_back(k);
    return lz.call(product_code, launch_of("product", dtype, {n, m, batch}), arguments);
}

} // namespace

Array matmul(const Array& a, const Array& b) {
    const DType dtype = product_type("matmul", a, b);
    if (a.ndim() == 0 || b.ndim() == 0 || size_back(a, 1) != size_back(b, b.ndim() == 1 ? 1 : 2))
        refuse("matmul", "the shapes {} and {} can't be multiplied.", text_of(a.shape()), text_of(b.shape()));
    const Array left = astype(a.ndim() == 1 ? reshape(a, {1, a.size()}) : a, dtype);
    const Array right = astype(b.ndim() == 1 ? reshape(b, {b.size(), 1}) : b, dtype);
    const std::string operation =
        left.ndim() > 2 && right.ndim() > 2
            ? fmt::format("matmul of {} and {}", text_of(a.shape()), text_of(b.shape()))
            : "matmul";
    const Shape batch = broadcast_for(operation, batch_of(left), batch_of(right));
    Shape shape = batch;
    if (a.ndim() > 1) shape.push_back(size_back(a, 2));
    if (b.ndim() > 1) shape.push_back(size_back(b, 1));
    check_shape("matmul", shape);
    const std::int64_t k = size_back(a, 1);
    if (count_of(shape) == 0 || k == 0) return full(a.runtime(), shape, 0, dtype);

    // With one matrix on the right, the batch is just more rows.
    const bool shared = count_of(batch_of(right)) == 1;
    const Block rows = shared ? Block::of(left, {1, left.size() / k, k}) : Block::matrices(left, batch);
    const Block columns = Block::matrices(right, shared ? batch_of(right) : batch);
    return stored(a.runtime(), multiply_blocks(a.runtime(), rows, columns, dtype), shape, dtype);
}

Array vecdot(const Array& a, const Array& b, int axis) {
    const DType dtype = product_type("vecdot", a, b);
    const int axes = std::min(a.ndim(), b.ndim());
    const std::size_t back = axes - axis_in("vecdot", axis, axes);
    if (size_back(a, back) != size_back(b, back))
        refuse("vecdot", "the shapes {} and {} differ along axis {}.", text_of(a.shape()), text_of(b.shape()),
               axis);
    Shape shape = broadcast_for("vecdot", a.shape(), b.shape());
    if (!is_real(dtype) || back != 1 || a.shape() != b.shape() || a.size() == 0)
        return sum(a * b, -static_cast<int>(back), false, dtype);
    shape.pop_back();
    const Runtime& lz = a.runtime();
    return stored(lz, dot(lz, astype(a, dtype), astype(b, dtype), count_of(shape)), shape, dtype);
}

} // namespace lazycl::array
