// What an Array is inside: a small, immutable graph that says how to compute one element.
//
// All its nodes have the array's shape, since a view is applied to the layouts at its leaves. It never
// outgrows one kernel: an operand that would make it do so becomes a blob first.
#pragma once

#include "array/dtype.hpp"
#include "array/layout.hpp"

namespace lazycl::array {

struct Function;
struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
    enum class Action : std::uint8_t {
        /// The element of `blob` that `layout` names.
        load,
        /// The number that `layout` gives, as `i64`.
        position,
        constant,
        /// The element of `blob` that the input names.
        gather,
        cast,
        function,
    };
    Action op = Action::constant;
    DType dtype = DType::boolean;
    Blob blob{};
    Layout layout{};
    std::uint64_t bits = 0;
    /// In place of `bits`, for an argument of a recorded function.
    std::optional<VaryingNumber> varying{};
    const Function* function = nullptr;
    std::vector<NodePtr> inputs{};
    /// If not 0, every element is known to be an index below this.
    std::int64_t limit = 0;

    [[nodiscard]] bool has_layout() const { return op == Action::load || op == Action::position; }
};

/// A blob's elements under a layout.
struct Strided {
    Blob blob;
    Layout layout;
};

/// The way between Arrays and nodes.
struct Expression {
    static NodePtr of(const Array& x);
    static Array array(const Runtime& lz, Shape shape, NodePtr node);
};

NodePtr make_node(Node node);
/// The nodes beneath `roots`, once each, inputs first.
std::vector<const Node*> nodes_beneath(std::span<const NodePtr> roots);
/// Whether one more node on `roots` still makes a kernel that every device takes.
bool fits_kernel(std::span<const NodePtr> roots, const Shape& shape);

/// An array of the elements of `blob`, which is trusted to fit. `limit` is a Node's.
Array stored(const Runtime& lz, Blob blob, Shape shape, DType dtype, std::int64_t limit = 0);
/// An array with no elements.
Array empty(const Runtime& lz, Shape shape, DType dtype);
/// `x` as a view of a blob, which it becomes unless it is one.
Strided strided(const Array& x);

/// An array of `node` on `inputs`, which are broadcast to `shape`.
Array combine(Node node, const std::vector<Array>& inputs, const Shape& shape);
/// An operand as an array of `dtype`.
Array operand_as(std::string_view operation, const Runtime& lz, const Operand& operand, DType dtype);
/// An operand that is to be written into a part of `x`, with the type of `x` and the `shape` of that part.
Array assigned_values(std::string_view operation, const Array& x, const Operand& value, const Shape& shape);

Array view(const Array& x, const AxisMap& map);
/// `x[..., range, ...]` along one axis.
Array slice_along(const Array& x, std::size_t axis, Slice range);

/// The elements of `x` at indices that are known to be in range.
Array take_trusted(const Array& x, const Array& indices, std::size_t axis);

} // namespace lazycl::array
