#include "array/expression.hpp"
#include "array/functions.hpp"
#include "array/refuse.hpp"

#include <algorithm>

namespace lazycl::array {
namespace {

DType working_type(Rule rule, std::span<const Operand> operands) {
    switch (rule) {
    case Rule::common:
    case Rule::test: return common_type(operands);
    case Rule::real:
    case Rule::real_to_int: return result_type(common_type(operands), DType::f32);
    case Rule::real_and_int: return result_type(common_type(operands.first(1)), DType::f32);
    case Rule::quotient: return is_real(common_type(operands)) ? common_type(operands) : DType::f64;
    case Rule::choice: return common_type(operands.subspan(1));
    case Rule::logical: break;
    }
    return DType::boolean;
}

DType input_type(const Function& function, std::span<const Operand> operands, std::size_t i, DType working) {
    if (function.rule == Rule::choice && i == 0) return DType::boolean;
    if (function.rule != Rule::real_and_int || i == 0) return working;
    const DType own = common_type(operands.subspan(i));
    if (is_real(own))
        refuse<DTypeError>(function.name, "the second operand must be an integer, but is {}.", name_of(own));
    return own;
}

bool is_number(const Operand& operand, DType dtype, int number) {
    const auto* scalar = std::get_if<Scalar>(&operand.value);
    return scalar != nullptr && !scalar->number.varies() &&
           bits_of("pow", *scalar, dtype) == bits_of("pow", number, dtype);
}

} // namespace

Array combine(Node node, const std::vector<Array>& inputs, const Shape& shape) {
    const auto take_inputs = [&] {
        node.inputs.clear();
        for (const Array& input : inputs) node.inputs.push_back(Expression::of(broadcast_to(input, shape)));
    };
    take_inputs();
    // The largest operands become blobs, until the rest fits.
    for (std::size_t round = 0; round < inputs.size() && !fits_kernel(node.inputs, shape); ++round) {
        const auto smaller = [](const NodePtr& a, const NodePtr& b) {
            return nodes_beneath({&a, 1}).size() < nodes_beneath({&b, 1}).size();
        };
        strided(
            inputs[std::max_element(node.inputs.begin(), node.inputs.end(), smaller) - node.inputs.begin()]);
        take_inputs();
    }
    const Runtime& lz = inputs[0].runtime();
    // Nothing would ever make a blob of an empty operand, so a chain of them would grow without end.
    if (count_of(shape) == 0) return empty(lz, shape, node.dtype);
    return Expression::array(lz, shape, make_node(std::move(node)));
}

Array operand_as(std::string_view operation, const Runtime& lz, const Operand& operand, DType dtype) {
    if (const auto* array = std::get_if<Array>(&operand.value)) return astype(*array, dtype);
    const auto& scalar = std::get<Scalar>(operand.value);
    Node constant{.op = Node::Action::constant, .dtype = dtype};
    if (scalar.number.varies() && dtype != DType::boolean)
        constant.varying = scalar.number;
    else
        constant.bits = bits_of(operation, scalar, dtype);
    return Expression::array(lz, {}, make_node(std::move(constant)));
}

Array astype(const Array& x, DType dtype) {
    return x.dtype() == dtype ? x : combine({.op = Node::Action::cast, .dtype = dtype}, {x}, x.shape());
}

Array elementwise(std::string_view name, const std::vector<Operand>& operands) {
    const Function& function = function_named(name);
    if (operands.size() != function.arity)
        refuse(name, "it takes {} operands, but got {}.", function.arity, operands.size());
    const Array* first = nullptr;
    Shape shape;
    for (const Operand& operand : operands) {
        const auto* array = std::get_if<Array>(&operand.value);
        if (array == nullptr) continue;
        shape = broadcast_for(name, shape, array->shape());
        if (first == nullptr) first = array;
    }
    if (first == nullptr) refuse<DTypeError>(name, "at least one operand must be an array.");

    const DType working = working_type(function.rule, operands);
    if (function.form(working).empty()) refuse<DTypeError>(name, "it doesn't take {}.", name_of(working));
    // Both are rounded correctly, so the bits are the same.
    if (name == "pow" && is_number(operands[1], working, 2)) return square(astype(*first, working));

    std::vector<Array> inputs;
    inputs.reserve(operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i)
        inputs.push_back(
            operand_as(name, first->runtime(), operands[i], input_type(function, operands, i, working)));
    const DType result = function.rule == Rule::test          ? DType::boolean
                         : function.rule == Rule::real_to_int ? DType::i32
                                                              : working;
    return combine({.op = Node::Action::function, .dtype = result, .function = &function}, inputs, shape);
}

} // namespace lazycl::array
