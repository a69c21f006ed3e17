#include "graph/binding.hpp"
#include "graph/calls.hpp"
#include "graph/frame.hpp"
#include "graph/op.hpp"
#include "graph/special_arguments.hpp"

#include <map>

namespace lazycl {
namespace graph {
namespace {

/// Under the lock.
std::shared_ptr<const Recipe::Code> builtin_code(const std::string& text) {
    static auto* const codes = new std::map<std::string, std::shared_ptr<const Recipe::Code>>;
    auto& code = (*codes)[text];
    if (!code) code = std::make_shared<const Recipe::Code>(Recipe::Code{text, text});
    return code;
}

Sizes sizes_of(const std::array<std::size_t, 3>& values, std::size_t dimensions) {
    Sizes sizes;
    if (values == std::array<std::size_t, 3>{}) return sizes;
    std::copy_n(values.begin(), dimensions, sizes.values.begin());
    sizes.dimensions = dimensions;
    return sizes;
}

Argument::Value kernel_argument(Node& node, std::size_t position) {
    const auto& parameter = node.kernel().kernel->parameters[position];
    const Operand& operand = node.operands()[position];
    if (parameter.is_null) return nullptr;
    if (parameter.format)
        return Image{operand.source != nullptr ? Handles::blob(operand) : Blob{}, layout_of(node, parameter)};
    if (operand.source != nullptr) return Handles::blob(operand);
    if (parameter.kind != clc::Parameter::Kind::value) return bytes(operand.word);
    if (parameter.lanes == 1)
        if (const auto number = number_of(operand.word, parameter.type); is_finite(number)) return number;
    std::vector<std::byte> value(parameter.bytes);
    copy_value(node, position, value);
    return leaf(node.engine, parameter.type, value);
}

void describe_kernel(Node& node, Recipe& recipe) {
    const KernelSource& source = node.kernel();
    const std::size_t dimensions = node.fork.dimensions;
    recipe.code = source.recipe;
    recipe.launch = {.global = sizes_of(node.fork.global, dimensions),
                     .local = sizes_of(node.fork.local, dimensions),
                     .offset = sizes_of(node.fork.offset, dimensions),
                     .kernel = source.kernel->name,
                     .options = source.module->options,
                     .math = source.native ? Math::native : Math::strict,
                     .bounds = source.bounds};
    recipe.launch.global.dimensions = dimensions; // also where they are all 0
    const std::size_t own_index = recipe.output;
    const auto parameters = source.kernel->declared_parameters();
    for (std::size_t i = 0, listed = 0, made = 0; i < parameters.size(); ++i) {
        recipe.arguments.emplace_back(parameters[i].name, kernel_argument(node, i));
        if (makes_output(parameters[i], node.operands()[i]) && made++ == own_index) {
            recipe.output = listed;
            recipe.name = parameters[i].name;
        }
        if (parameters[i].kind == clc::Parameter::Kind::output) ++listed;
    }
}

/// For an op, a slice or a concat.
void describe_builtin(Node& node, Recipe& recipe) {
    const bool is_op = node.kind == Node::Kind::op;
    const bool is_slice = node.kind == Node::Kind::slice;
    recipe.code = builtin_code(is_op      ? fmt::format("op:{}", node.op().name)
                               : is_slice ? "slice:"
                                          : "concat:");
    for (std::size_t i = 0; i < node.operand_count; ++i) {
        const Operand& operand = node.operands()[i];
        if (is_op && node.op().parameters[i].is_addition && node.op().parameters[i].fallback == operand.word)
            continue;
        const std::string_view name = is_op      ? node.op().parameters[i].name
                                      : is_slice ? slice_parameters.at(i).name
                                                 : "";
        recipe.arguments.emplace_back(std::string{name}, operand.source != nullptr
                                                             ? Argument::Value{Handles::blob(operand)}
                                                             : Argument::Value{Number{operand.word}});
    }
}

/// False for a C++ function.
bool describe_host(Node& node, Recipe& recipe) {
    const HostWork& work = node.host();
    if (!work.code && !work.code_is_operand) return false;
    recipe.code = work.code;
    if (work.code_is_operand) recipe.code_blob = Handles::blob(node.operands()[0]);
    recipe.launch = work.launch;
    recipe.arguments = work.arguments;
    return true;
}

/// A running node's inputs may be temporaries, which must not get a new holder.
void wait_until_idle(ForestLock& lock, const Output& output) {
    while (!output.value && output.node->state == Node::State::running) lock.wait();
}

} // namespace
} // namespace graph

std::optional<Recipe> recipe_of(const Blob& blob) {
    using Kind = graph::Node::Kind;
    const Blob plain = graph::out_of_frame(blob);
    graph::Output& output = graph::Handles::output(plain);
    graph::Node& node = *output.node;
    Recipe recipe{
        .output = static_cast<std::size_t>(&output - node.outputs().data()), .name = "out", .call = &node};
    graph::ForestLock lock;
    graph::wait_until_idle(lock, output);
    if (output.value) return std::nullopt;
    if (output.sized) {
        recipe.type = output.type;
        recipe.size_bytes = output.bytes;
    }
    if (node.kind == Kind::kernel)
        graph::describe_kernel(node, recipe);
    else if (node.kind != Kind::host && node.kind != Kind::attempt)
        graph::describe_builtin(node, recipe);
    else if (!graph::describe_host(node, recipe))
        return std::nullopt;
    return recipe;
}

std::optional<Type> reinterpreted_as(const Blob& blob) {
    return graph::Handles::operand(blob).reinterpreted();
}

Blob without_as(const Blob& blob) { return graph::Handles::blob(graph::Handles::output(blob)); }

Blob not_reproducible(const Blob& blob) { return not_reproducible(blob, blob.why_not_reproducible()); }

Blob not_reproducible(const Blob& blob, std::string why) {
    if (why.empty()) why = "it comes from data that was marked as not reproducible.";
    const auto bytes = blob.view<std::byte>();
    Blob result = graph::leaf(graph::Handles::output(blob).node->engine, blob.type(),
                              host_mem({bytes.data(), bytes.size()}, bytes.owner()));
    // Nobody else can see it yet.
    graph::Handles::output(result).add_doubt(graph::doubt_that(std::move(why)));
    graph::Handles::output(result).value->set_borrowed(graph::Handles::output(blob).value->is_borrowed());
    return result;
}

void supply(const Blob& pending, const Blob& value) {
    graph::Output& output = graph::Handles::output(pending);
    graph::Output& given = graph::Handles::output(value);
    given.node->engine->evaluate(value, false);
    graph::ForestLock lock;
    graph::wait_until_idle(lock, output);
    if (output.value) return;
    if (output.sized && output.bytes != given.bytes)
        throw ArgumentError{
            fmt::format("a blob of {} bytes can't be given a value of {}", output.bytes, given.bytes)};
    output.add_doubt(given.doubt);
    graph::take_value(lock, output, value);
    if (!output.node->wanted()) lock.finish(*output.node);
}

} // namespace lazycl
