// The ops whose sums are exact until one rounding at the end. They depend on no order, so each device may
// take the one that suits it.
#include "compiler/sums/accumulators.hpp"
#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::ops {
namespace {

constexpr std::string_view exact_sum_source =
#include "exact_sum.cl.inc"
    ;
constexpr std::string_view scatter_add_source =
#include "scatter_add.cl.inc"
    ;

graph::KernelSourcePtr exact_kernel(Type type, std::string_view text, std::string_view name,
                                    std::string_view options, Bounds bounds = Bounds::off) {
    return graph::kernel_source({.text = fmt::format("{}{}", compiler::exact_source(), text),
                                 .name = name,
                                 .options = fmt::format("-DBITS={} {}", 8 * size_of(type), options),
                                 .bounds = bounds});
}

graph::OpResult check_exact_sum(Arguments arguments) {
    const Type type = real_type(arguments, {"x"});
    row_length(arguments[0].bytes / size_of(type), arguments[1].number);
    return result_of(type, arguments[1].number);
}

graph::OpPlan plan_exact_sum(Arguments arguments, const DeviceInfo& device) {
    const Type type = real_type(arguments, {"x"});
    const std::size_t rows = arguments[1].number;
    const std::size_t partial_bytes = 4 * (compiler::Accumulators::digits(type) + 1);
    const bool on_gpu = device.kind == DeviceInfo::Kind::gpu;
    // The inputs of one work-item. Its partial sum is small beside them.
    std::size_t each = on_gpu ? 64 * size_of(type) : 16384;
    std::size_t length = arguments[0].bytes / size_of(type) / rows;
    graph::OpPlan plan;
    Step::Operand input = Step::Parameter{0};
    for (bool last = false; !last; each = on_gpu ? 32 : 256) {
        const std::size_t spans = std::max<std::size_t>(divide_up(length, each), 1);
        last = spans == 1;
        Step::Operand output = Step::Result{};
        if (!last) output = temporary(plan, rows * spans * partial_bytes);
        Step step{exact_kernel(type, exact_sum_source, "exact_sum",
                               fmt::format("-DFIRST={:d} -DLAST={:d}", plan.steps.empty(), last)),
                  items(rows * spans),
                  {output, input}};
        // On a GPU, neighbouring work-items read neighbouring inputs.
        for (const std::size_t number : {length, spans, on_gpu ? 1 : each, on_gpu ? spans : 1, each})
            step.operands.emplace_back(Step::Constant{number});
        plan.steps.push_back(std::move(step));
        input = output;
        length = spans;
    }
    return plan;
}

graph::OpResult check_scatter_add(Arguments arguments) {
    const graph::OpArgument &x = arguments[0], &indices = arguments[1], &values = arguments[2];
    const Type type = real_type(std::array{x, values}, {"x", "values"});
    if (indices.type == Type::bytes || is_floating(indices.type))
        throw ArgumentError(
            fmt::format("parameter 'indices' takes integers, but the blob holds {}.", name_of(indices.type)));
    const std::uint64_t width = arguments[3].number;
    const std::size_t bins = x.bytes / size_of(type), count = indices.bytes / size_of(indices.type);
    if (width == 0 ? bins != 0 : bins % width != 0)
        throw ArgumentError(
            fmt::format("parameter 'width' is {}, but the {} elements of 'x' don't make rows of that many.",
                        width, bins));
    if (saturating_product(count, width) != values.bytes / size_of(type))
        throw ArgumentError(
            fmt::format("parameter 'values' has {} elements, but must have {} for each of the {} "
                        "of 'indices'.",
                        values.bytes / size_of(type), width, count));
    if (bins == 0 && values.bytes != 0)
        throw ArgumentError("parameter 'x' is empty, so no index can be in it.");
    return {type, x.bytes};
}

graph::OpPlan plan_scatter_add(Arguments arguments, const DeviceInfo& device) {
    constexpr std::size_t longest_list = 64, few_bytes = 1 << 20;
    const Type type = check_scatter_add(arguments).type;
    const std::size_t bins = arguments[0].bytes / size_of(type), count = arguments[2].bytes / size_of(type);
    const std::uint64_t width = arguments[3].number;
    const std::string options = fmt::format("-DINDEX={} -DWIDE={:d} -DLONGEST={}", name_of(arguments[1].type),
                                            width != 1, longest_list);
    graph::OpPlan plan;
    const auto add = [&](std::string_view name, std::size_t work, std::vector<Step::Operand> operands,
                         std::optional<Step::Operand> start = {}) {
        plan.steps.push_back({exact_kernel(type, scatter_add_source, name, options, Bounds::fault),
                              items(work), std::move(operands), false, false, start});
    };
    const Step::Parameter x{0}, indices{1}, values{2};
    const Step::Constant row{width}, farthest{std::max<std::uint64_t>((std::uint64_t{1} << 50) / width, 1)};

    const std::size_t given = arguments[0].bytes + arguments[1].bytes + arguments[2].bytes;
    if (count == 0 || count >= UINT32_MAX ||
        compiler::Accumulators{type, device, bins}.bytes <= std::max(3 * given, few_bytes)) {
        add("scatter_add", count, {Step::Result{}, values, indices, row, farthest}, x);
        return plan;
    }
    const std::size_t crowded_bytes = (count / (longest_list + 1) + 1) * size_of(type);
    const auto counts = temporary(plan, 4 * bins), heads = temporary(plan, 4 * bins);
    const auto slots = temporary(plan, 4 * bins), next = temporary(plan, 4 * count);
    const auto starts = temporary(plan, crowded_bytes), sums = temporary(plan, crowded_bytes);
    add("scatter_lists", count,
        {counts, heads, next, slots, temporary(plan, 4), starts, x, indices, row, farthest});
    add("scatter_crowded", count, {sums, counts, slots, values, indices, row, farthest}, starts);
    add("scatter_finish", bins, {Step::Result{}, x, counts, heads, next, slots, sums, values});
    return plan;
}

} // namespace

std::vector<graph::Op> exact_ops() {
    return {{"exact_sum", {{"x"}, {"rows", Kind::shape, 1}}, check_exact_sum, plan_exact_sum},
            {"scatter_add",
             {{"x"}, {"indices"}, {"values"}, {"width", Kind::shape, 1}},
             check_scatter_add,
             plan_scatter_add}};
}

} // namespace lazycl::ops
