// Reductions. The tree is that of `op:sum`, in which every aligned span of 2^k elements is a subtree.
#include "array/kernel.hpp"
#include "array/refuse.hpp"

#include <lazycl/ops.hpp>

#include <algorithm>
#include <bit>

namespace lazycl::array {
namespace {

constexpr std::string_view tree_code = "opencl1.2:"
#include "tree.cl.inc"
    ;
constexpr std::string_view choose_code = "opencl1.2:"
#include "choose.cl.inc"
    ;
constexpr std::int64_t reduced_span = 32;

/// Twice the usual where that saves a pass.
std::int64_t span_of_tree(std::int64_t length) {
    const auto levels = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(length - 1)));
    return divide_up(levels, 6) < divide_up(levels, 5) ? 2 * reduced_span : reduced_span;
}

/// An array whose reduced axes are brought together, between the others.
class Reduction {
public:
    Reduction(std::string_view operation, const Array& x, const Axes& axes, bool keepdims)
        : operation_(operation), x_(x) {
        std::vector<bool> reduced(x.shape().size(), !axes.list);
        for (const int axis : axes.list.value_or(std::vector<int>{})) {
            const std::size_t at = axis_in(operation, axis, x.ndim());
            if (reduced[at]) refuse(operation, "axis {} is given twice.", axis);
            reduced[at] = true;
        }
        std::array<std::vector<int>, 3> groups;
        for (int axis = 0; axis < x.ndim(); ++axis) {
            const std::size_t group = reduced[axis] ? 1 : groups[1].empty() ? 0 : 2;
            groups[group].push_back(axis);
            sizes_[group] *= x.shape()[axis];
            if (!reduced[axis] || keepdims) shape_.push_back(reduced[axis] ? 1 : x.shape()[axis]);
        }
        for (const auto& group : groups) order_.insert(order_.end(), group.begin(), group.end());
    }

    [[nodiscard]] std::int64_t length() const { return sizes_[1]; }

    /// `macro` names the joining for tree.cl, and `nothing` is the result for no elements.
    [[nodiscard]] Array tree(std::string_view macro, DType dtype, std::optional<int> nothing = {}) const {
        if (length() == 0 && !nothing) refuse_nothing();
        if (x_.size() == 0) return full(lz(), shape_, nothing.value_or(0), dtype);
        Block block = lines();
        if (macro == "SUM" && is_real(dtype) && dtype == x_.dtype() && block.sizes[2] == 1 &&
            block.is_whole())
            return stored(lz(), lazycl::sum(lz(), block.blob, block.sizes[0]), shape_, dtype);
        DType from = x_.dtype();
        do {
            const std::int64_t span = span_of_tree(block.sizes[1]);
            const auto [outer, spans, inner] = after_pass(block, span);
            std::vector<Argument> arguments{out(outer * spans * inner)};
            block.pass(arguments);
            arguments.emplace_back(block.sizes[1]);
            const std::string options = fmt::format("-D{} -DIN={} -DSPAN={}", macro, spelling_of(from), span);
            const Launch launch = launch_of("tree", dtype, {inner, spans, outer}, options);
            block = Block::dense(lz().call(tree_code, launch, arguments), {outer, spans, inner});
            from = dtype;
        } while (block.sizes[1] > 1);
        return stored(lz(), block.blob, shape_, dtype);
    }

    [[nodiscard]] Array exact_sum() const {
        require_real(operation_, x_.dtype());
        if (x_.size() == 0) return full(lz(), shape_, 0, x_.dtype());
        const Array rows = moveaxis(reshape(permute_dims(x_, order_), {sizes_.begin(), sizes_.end()}), 1, 2);
        return stored(lz(), lazycl::exact_sum(lz(), rows, sizes_[0] * sizes_[2]), shape_, x_.dtype());
    }

    [[nodiscard]] Array choose(bool least) const {
        if (length() == 0) refuse_nothing();
        if (x_.size() == 0) return empty(lz(), shape_, DType::i64);
        Block block = lines();
        Blob indices;
        do {
            const auto [outer, spans, inner] = after_pass(block, reduced_span);
            std::vector<Argument> arguments(2, out(outer * spans * inner));
            block.pass(arguments);
            if (indices) arguments.emplace_back(indices);
            arguments.emplace_back(block.sizes[1]);
            const std::string options = fmt::format("-DLEAST={:d} -DLATER={:d}", least, bool{indices});
            const Outputs winners = lz().call_all(
                choose_code, launch_of("choose", x_.dtype(), {inner, spans, outer}, options), arguments);
            indices = winners["index"];
            block = Block::dense(winners["value"], {outer, spans, inner});
        } while (block.sizes[1] > 1);
        return stored(lz(), indices, shape_, DType::i64, length());
    }

private:
    [[nodiscard]] const Runtime& lz() const { return x_.runtime(); }

    [[noreturn]] void refuse_nothing() const {
        refuse(operation_, "the shape {} has no element to choose along those axes.", text_of(x_.shape()));
    }

    [[nodiscard]] Block lines() const {
        strided(x_);
        Block block =
            Block::of(std::is_sorted(order_.begin(), order_.end()) ? x_ : permute_dims(x_, order_), sizes_);
        // Neighbouring work-items should read neighbouring elements, as in the rows of a transposed matrix.
        if (block.sizes[2] == 1 && block.strides[0] == 1 && block.sizes[1] > 1) {
            std::swap(block.sizes[0], block.sizes[2]);
            std::swap(block.strides[0], block.strides[2]);
        }
        return block;
    }

    static std::array<std::int64_t, 3> after_pass(const Block& block, std::int64_t span) {
        return {block.sizes[0], divide_up(block.sizes[1], span), block.sizes[2]};
    }

    std::string_view operation_;
    Array x_;
    std::vector<int> order_;
    std::array<std::int64_t, 3> sizes_{1, 1, 1};
    Shape shape_;
};

} // namespace

Array sum(const Array& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
    return Reduction{"sum", x, axes, keepdims}.tree("SUM", total_type("sum", x.dtype(), dtype), 0);
}

Array exact_sum(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"exact_sum", x, axes, keepdims}.exact_sum();
}

Array prod(const Array& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
    return Reduction{"prod", x, axes, keepdims}.tree("PROD", total_type("prod", x.dtype(), dtype), 1);
}

Array min(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"min", x, axes, keepdims}.tree("MIN", x.dtype());
}

Array max(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"max", x, axes, keepdims}.tree("MAX", x.dtype());
}

Array argmin(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"argmin", x, axes, keepdims}.choose(true);
}

Array argmax(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"argmax", x, axes, keepdims}.choose(false);
}

Array all(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"all", astype(x, DType::boolean), axes, keepdims}.tree("MIN", DType::boolean, 1);
}

Array any(const Array& x, const Axes& axes, bool keepdims) {
    return Reduction{"any", astype(x, DType::boolean), axes, keepdims}.tree("MAX", DType::boolean, 0);
}

Array mean(const Array& x, const Axes& axes, bool keepdims) {
    const Reduction reduction{"mean", x, axes, keepdims};
    return reduction.tree("SUM", is_real(x.dtype()) ? x.dtype() : DType::f64, 0) / reduction.length();
}

Array var(const Array& x, const Axes& axes, bool keepdims, double correction) {
    const std::int64_t length = Reduction{"var", x, axes, keepdims}.length();
    const Array squares = sum(square(x - mean(x, axes, true)), axes, keepdims);
    // The subtraction is the device's, so the caller's rounding mode has no part in it.
    const Array freedom = full(x.runtime(), {}, length, squares.dtype()) - correction;
    return squares / where(freedom > 0, freedom, std::numeric_limits<double>::quiet_NaN());
}

} // namespace lazycl::array
