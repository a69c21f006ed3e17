// A row's tree joins neighbours, level by level. So any aligned span whose length is a power of two is a
// subtree, and each device may cut the row into the spans that suit it without changing a bit.
#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::ops {
namespace {

constexpr std::string_view reduce_items_source =
#include "reduce_node.cl.inc"
// Then the kernel itself.
#include "reduce_items.cl.inc"
    ;
constexpr std::string_view reduce_groups_source =
#include "reduce_node.cl.inc"
// Then the kernel itself.
#include "reduce_groups.cl.inc"
    ;

enum class Reduction : std::uint8_t { sum, dot, min, max, argmax };
constexpr std::array<std::string_view, 5> reduction_macros{"SUM", "DOT", "MIN", "MAX", "ARGMAX"};

/// Up to this many elements in all take the plain kernel, which fuses with its neighbours.
constexpr std::size_t few_elements = 4096;
/// The longest span of one work-item of the plain kernel.
constexpr std::size_t plain_span = 64;

struct Rows {
    Type type;
    std::size_t count;
    std::size_t length;
};

Rows rows_of(Reduction reduction, Arguments arguments) {
    const bool dot = reduction == Reduction::dot;
    const Type type = dot ? real_type(arguments, {"x", "y"}) : real_type(arguments, {"x"});
    const std::size_t elements = arguments[0].bytes / size_of(type);
    if (dot && arguments[1].bytes != arguments[0].bytes)
        throw ArgumentError(fmt::format("parameter 'y' has {} elements, but 'x' has {}.",
                                        arguments[1].bytes / size_of(type), elements));
    const std::uint64_t rows = arguments.back().number;
    return {type, rows, row_length(elements, rows)};
}

Path reduction_path(const DeviceInfo& device, const Rows& rows) {
    if (rows.count * rows.length <= few_elements) return Path::plain;
    const Path path = path_for(device);
    // reduce_groups keeps 3/8 of a span in nodes, which are two values wide at most.
    const compiler::Tuning tuning = compiler::target_for(device).tuning;
    const std::size_t local_bytes = tuning.span * 3 / 8 * 2 * size_of(rows.type);
    return path == Path::gpu && !runs_group(device, tuning.span_items, local_bytes) ? Path::plain : path;
}

/// One launch, which turns each row into one value for each of its spans.
struct Pass {
    std::size_t span;
    std::size_t spans;
    ForkSize fork;
};

Pass pass_over(const Rows& rows, Path path, const compiler::Tuning& tuning) {
    const std::size_t longest = path == Path::plain ? plain_span : tuning.span;
    const std::size_t span = std::clamp<std::size_t>(std::bit_ceil(rows.length), 4, longest);
    const std::size_t spans = std::max<std::size_t>(divide_up(rows.length, span), 1);
    const std::size_t all = rows.count * spans;
    if (path == Path::plain) return {span, spans, items(all)};
    // A group takes one longest span or as many short ones as make that up.
    return {span, spans, groups(divide_up(all, longest / span), tuning.span_items)};
}

graph::KernelSourcePtr pass_kernel(Reduction reduction, Type type, Path path, bool first, bool last,
                                   const DeviceInfo& device) {
    if (reduction == Reduction::dot && !first) reduction = Reduction::sum;
    std::string options = fmt::format("-D{}", reduction_macros[static_cast<std::size_t>(reduction)]);
    if (reduction == Reduction::argmax && !first) options += " -DINDEX_IN";
    if (reduction == Reduction::argmax && last) options += " -DINDEX_ONLY";
    if (path == Path::plain) return real_kernel(type, reduce_items_source, "reduce_items", options);
    const compiler::Tuning tuning = compiler::target_for(device).tuning;
    options += fmt::format(" -DLONGEST={} -DITEMS={}", tuning.span, tuning.span_items);
    return path == Path::gpu ? real_kernel(type, reduce_groups_source, "reduce_groups", options, &device)
                             : real_kernel(type, reduce_items_source, "reduce_items", options, &device);
}

/// With guests, reduce_items keeps a span of each input in private memory.
bool has_room_for_spans(const DeviceInfo& device, Type type) {
    return device.private_bytes == 0 ||
           device.private_bytes >= 4 * compiler::target_for(device).tuning.span * size_of(type);
}

graph::OpPlan plan_reduction(Reduction reduction, Rows rows, const DeviceInfo& device) {
    const Path path = reduction_path(device, rows);
    graph::OpPlan plan;
    std::vector<Step::Operand> inputs{Step::Parameter{0}};
    if (reduction == Reduction::dot) inputs.emplace_back(Step::Parameter{1});
    for (bool last = false; !last;) {
        const Pass pass = pass_over(rows, path, compiler::target_for(device).tuning);
        const std::size_t results = rows.count * pass.spans;
        last = pass.spans == 1;
        std::vector<Step::Operand> outputs{Step::Result{}};
        if (!last) outputs = {temporary(plan, results * size_of(rows.type))};
        if (!last && reduction == Reduction::argmax)
            outputs.emplace_back(temporary(plan, results * size_of(Type::i64)));

        Step step{pass_kernel(reduction, rows.type, path, plan.steps.empty(), last, device), pass.fork,
                  outputs};
        step.takes_views = true;
        if (plan.steps.empty() && (path == Path::gpu || has_room_for_spans(device, rows.type)))
            step.guests = {graph::Guests::Place::before, rows.type};
        step.operands.insert(step.operands.end(), inputs.begin(), inputs.end());
        for (const std::size_t size : {rows.count, rows.length, pass.span, pass.spans})
            step.operands.emplace_back(Step::Constant{size});
        plan.steps.push_back(std::move(step));
        inputs = std::move(outputs);
        rows.length = pass.spans;
    }
    return plan;
}

template <Reduction reduction>
graph::Op reduction_op(std::string_view name) {
    std::vector<graph::OpParameter> parameters{{"x"}};
    if (reduction == Reduction::dot) parameters.push_back({"y"});
    parameters.push_back({"rows", Kind::shape, 1});
    return {name, std::move(parameters),
            [](Arguments arguments) {
                const Rows rows = rows_of(reduction, arguments);
                return result_of(reduction == Reduction::argmax ? Type::i64 : rows.type, rows.count);
            },
            [](Arguments arguments, const DeviceInfo& device) {
                return plan_reduction(reduction, rows_of(reduction, arguments), device);
            }};
}

} // namespace

std::vector<graph::Op> reduction_ops() {
    return {reduction_op<Reduction::sum>("sum"), reduction_op<Reduction::dot>("dot"),
            reduction_op<Reduction::min>("min"), reduction_op<Reduction::max>("max"),
            reduction_op<Reduction::argmax>("argmax")};
}

} // namespace lazycl::ops
