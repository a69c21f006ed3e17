#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::ops {
namespace {

constexpr std::string_view random_source =
#include "random.cl.inc"
    ;

graph::OpResult check_words(Arguments arguments) { return result_of(Type::u32, arguments[1].number); }

graph::OpResult check_reals(Arguments arguments) {
    const std::uint64_t bits = arguments[2].number;
    if (bits != 32 && bits != 64)
        throw ArgumentError(
            fmt::format("parameter 'bits' is 32 for float or 64 for double, but it is {}.", bits));
    return result_of(bits == 32 ? Type::f32 : Type::f64, arguments[1].number);
}

graph::OpPlan draw(std::string_view kernel, graph::OpResult result) {
    constexpr std::size_t block_bytes = 16;
    return {
        .steps = {{real_kernel(result.type, random_source, kernel),
                   items(divide_up(result.bytes, block_bytes)),
                   {Step::Result{}, Step::Parameter{0}, Step::Constant{result.bytes / size_of(result.type)}},
                   true}}};
}

} // namespace

std::vector<graph::Op> random_ops() {
    const graph::OpParameter seed{"seed", Kind::value};
    const graph::OpParameter count{"count", Kind::shape};
    const graph::OpParameter bits{"bits", Kind::shape, 32};
    return {
        {"random",
         {seed, count},
         check_words,
         [](Arguments arguments, const DeviceInfo&) { return draw("random_words", check_words(arguments)); }},
        {"uniform",
         {seed, count, bits},
         check_reals,
         [](Arguments arguments, const DeviceInfo&) {
             return draw("random_uniform", check_reals(arguments));
         }},
        {"normal",
         {seed, count, bits},
         check_reals,
         [](Arguments arguments, const DeviceInfo&) {
             return draw("random_normal", check_reals(arguments));
         }},
    };
}

} // namespace lazycl::ops
