#include "ops/common.hpp"

#include <fmt/core.h>

#include <utility>

namespace lazycl::ops {
namespace {

constexpr std::string_view elementwise_source =
#include "elementwise.cl.inc"
    ;

constexpr std::array<std::string_view, 5> elementwise_functions{"exp", "sigmoid", "tanh",
                                                                "sigmoid_derivative", "tanh_derivative"};

graph::OpResult check_elementwise(Arguments arguments) {
    return {real_type(arguments, {"x"}), arguments[0].bytes};
}

/// The kernel is strict on every device, so that it fuses with its neighbours.
template <std::size_t function>
graph::OpPlan expand_elementwise(Arguments arguments, const DeviceInfo& /*device*/) {
    const auto [type, bytes] = check_elementwise(arguments);
    auto kernel = real_kernel(type, elementwise_source, "elementwise",
                              fmt::format("-DFUNCTION={}", elementwise_functions[function]));
    return {
        .steps = {{std::move(kernel), items(bytes / size_of(type)), {Step::Result{}, Step::Parameter{0}}}}};
}

template <std::size_t... function>
std::vector<graph::Op> elementwise_table(std::index_sequence<function...> /*functions*/) {
    return {{elementwise_functions[function], {{"x"}}, check_elementwise, expand_elementwise<function>}...};
}

} // namespace

std::vector<graph::Op> elementwise_ops() {
    return elementwise_table(std::make_index_sequence<elementwise_functions.size()>{});
}

} // namespace lazycl::ops
