#include "ops/product.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::ops {
namespace {

constexpr std::string_view matmul_plain_source =
#include "matmul_plain.cl.inc"
    ;
constexpr std::string_view factor_source =
#include "factor.cl.inc"
    ;

bool is_set(const graph::OpArgument& flag, std::string_view name) {
    if (flag.number > 1)
        throw ArgumentError(fmt::format("parameter '{}' is 0 or 1, but it is {}.", name, flag.number));
    return flag.number == 1;
}

Format format_of(const graph::OpArgument& blob, std::string_view name, bool bfloat16) {
    if (blob.type == Type::u16 && !bfloat16)
        throw ArgumentError(fmt::format("parameter '{}' takes float or double, but the blob holds ushort.\n"
                                        "If those are the bits of bfloat16 numbers, set 'bfloat16'.",
                                        name));
    return blob.type == Type::f16 ? Format::halves : blob.type == Type::u16 ? Format::bfloats : Format::reals;
}

Product product_of(Arguments arguments) {
    Product product{Type::f32,
                    arguments[3].number,
                    {{0}, arguments[2].number, !is_set(arguments[5], "transpose_a")},
                    {{1}, arguments[4].number, is_set(arguments[6], "transpose_b")},
                    arguments[7].number};
    const bool bfloat16 = is_set(arguments[8], "bfloat16");
    product.a.format = format_of(arguments[0], "a", bfloat16);
    product.b.format = format_of(arguments[1], "b", bfloat16);
    if (bfloat16 && product.a.format != Format::bfloats && product.b.format != Format::bfloats)
        throw ArgumentError(
            "'bfloat16' is set, but neither factor holds ushort. Give it that type with .as<ushort>().");
    // A factor of 16 bits has no say in the type, like one with no bytes.
    const auto if_real = [&](const Factor& factor) {
        return factor.format == Format::reals ? arguments[factor.parameter.index] : graph::OpArgument{};
    };
    product.type = real_type(std::array{if_real(product.a), if_real(product.b)}, {"a", "b"});

    const auto measure = [&](Factor& factor, std::string_view name, std::string_view lines) {
        const std::size_t elements = arguments[factor.parameter.index].bytes /
                                     size_of(factor.format == Format::reals ? product.type : Type::u16);
        const std::size_t one = saturating_product(factor.lines, product.k);
        if (elements != one && elements != saturating_product(one, product.batch))
            throw ArgumentError(
                fmt::format("parameter '{}' has {} elements, but {} is {} and k is {}{}.", name, elements,
                            lines, factor.lines, product.k,
                            product.batch != 1 ? fmt::format(", for one matrix or {}", product.batch) : ""));
        factor.batch_stride = elements != one ? one : 0;
    };
    measure(product.a, "a", "m");
    measure(product.b, "b", "n");
    return product;
}

std::size_t results_of(const Product& product) {
    return saturating_product(saturating_product(product.a.lines, product.b.lines), product.batch);
}

graph::OpResult check_matmul(Arguments arguments) {
    const Product product = product_of(arguments);
    return result_of(product.type, results_of(product));
}

/// The same product, in the form that the paths do best with.
Product simplified(Product product) {
    if (product.a.batch_stride != 0 && product.b.batch_stride == 0 && product.a.along_k) {
        product.a.lines *= std::exchange(product.batch, 1);
        product.a.batch_stride = 0;
    }
    return product;
}

graph::OpPlan plain_product(const Product& product) {
    const auto& [type, k, a, b, batch] = product;
    const std::string options = fmt::format("-DA_FORMAT={} -DB_FORMAT={} -DBATCHED={:d}", a.format_number(),
                                            b.format_number(), batch > 1);
    Step step{real_kernel(type, matmul_plain_source, "matmul_plain", options),
              items(results_of(product)),
              {Step::Result{}, a.parameter, b.parameter, Step::Constant{k}, Step::Constant{b.lines},
               a.line_stride(k), a.k_stride(), b.line_stride(k), b.k_stride()}};
    if (batch > 1)
        for (const std::size_t size : {a.lines, a.batch_stride, b.batch_stride})
            step.operands.emplace_back(Step::Constant{size});
    return {.steps = {std::move(step)}};
}

graph::OpPlan expand_matmul(Arguments arguments, const DeviceInfo& device) {
    const Product product = simplified(product_of(arguments));
    // Up to here a launch costs more than the arithmetic, and the plain kernel fuses with its neighbours.
    constexpr std::uint64_t few_steps = 1 << 15;
    // Up to here in each product of a batch, a tile would be mostly padding.
    constexpr std::uint64_t few_steps_each = 1 << 11;
    const std::uint64_t steps = saturating_product(results_of(product), product.k);
    const bool small = steps <= few_steps || steps / product.batch <= few_steps_each;
    const Path path = small ? Path::plain : path_for(device);
    std::optional<graph::OpPlan> tuned;
    if (path == Path::cpu) tuned = thin_cpu_product(product, device);
    if (path == Path::cpu && !tuned) tuned = tiled_cpu_product(product, device);
    if (path == Path::gpu) tuned = thin_gpu_product(product, device);
    if (path == Path::gpu && !tuned) tuned = tiled_gpu_product(product, device);
    return tuned ? std::move(*tuned) : plain_product(product);
}

} // namespace

graph::KernelSourcePtr product_kernel(Type type, std::string_view text, std::string_view name,
                                      std::string_view options, const DeviceInfo& device) {
    return real_kernel(type, fmt::format("{}\n{}", factor_source, text), name, options, &device);
}

std::vector<graph::Op> matmul_ops() {
    return {{"matmul",
             {{"a"},
              {"b"},
              {"m", Kind::shape},
              {"k", Kind::shape},
              {"n", Kind::shape},
              {"transpose_a", Kind::shape, 0},
              {"transpose_b", Kind::shape, 0},
              {"batch", Kind::shape, 1, true},
              {"bfloat16", Kind::shape, 0, true}},
             check_matmul,
             expand_matmul}};
}

} // namespace lazycl::ops
