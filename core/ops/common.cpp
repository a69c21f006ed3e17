#include "ops/common.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <limits>

namespace lazycl::ops {
namespace {

constexpr std::string_view real_source =
#include "real.cl.inc"
    ;

/// Otherwise our compiler supplies what the device lacks, or refuses.
bool is_right_as_written(const DeviceInfo& device, Type type) {
    const bool exact = type == Type::f64 ? device.doubles : device.subnormals && device.exact_fma;
    return exact && device.little_endian && device.unfit.empty() &&
           !compiler::target_for(device).workarounds.lower_tuned_kernels;
}

} // namespace

Type real_type(Arguments arguments, std::initializer_list<std::string_view> names) {
    std::optional<std::size_t> typed;
    const std::span name{names};
    for (std::size_t i = 0; i < name.size(); ++i) {
        const Type type = arguments[i].type;
        if (type == Type::bytes) continue;
        if (type != Type::f32 && type != Type::f64)
            throw ArgumentError(fmt::format("parameter '{}' takes float or double, but the blob holds {}.",
                                            name[i], name_of(type)));
        if (typed && arguments[*typed].type != type)
            throw ArgumentError(
                fmt::format("parameter '{}' holds {}, but '{}' holds {}. Convert one of them.", name[i],
                            name_of(type), name[*typed], name_of(arguments[*typed].type)));
        typed = i;
    }
    const Type type = typed ? arguments[*typed].type : Type::f32;
    for (std::size_t i = 0; i < name.size(); ++i)
        if (arguments[i].bytes % size_of(type) != 0)
            throw ArgumentError(fmt::format("parameter '{}' has {} bytes, which is no whole number of {}s.",
                                            name[i], arguments[i].bytes, name_of(type)));
    return type;
}

std::size_t row_length(std::size_t elements, std::uint64_t rows) {
    if (rows == 0 ? elements != 0 : elements % rows != 0)
        throw ArgumentError(
            fmt::format("parameter 'rows' is {}, but the {} elements of 'x' don't make that many equal rows.",
                        rows, elements));
    return rows == 0 ? 0 : elements / rows;
}

std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
    std::uint64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::uint64_t>::max() : product;
}

graph::OpResult result_of(Type type, std::uint64_t count) {
    const std::uint64_t bytes = saturating_product(count, size_of(type));
    if (bytes > std::numeric_limits<std::ptrdiff_t>::max())
        throw ArgumentError("the result would have more bytes than can be addressed.");
    return {type, bytes};
}

Path path_for(const DeviceInfo& device) {
    // The tuned kernels give one work-item more rounds than llvmpipe allows.
    if (device.strict || compiler::cuts_loops_short(device)) return Path::plain;
    switch (device.kind) {
    case DeviceInfo::Kind::cpu: return Path::cpu;
    case DeviceInfo::Kind::gpu: return Path::gpu;
    default: return Path::plain;
    }
}

bool runs_group(const DeviceInfo& device, std::size_t items, std::size_t local_bytes) {
    return items <= device.max_group_items && items <= device.max_group_size[0] &&
           local_bytes <= device.local_bytes;
}

graph::KernelSourcePtr real_kernel(Type type, std::string_view text, std::string_view name,
                                   std::string_view options, const DeviceInfo* tuned_for) {
    const bool as_written = tuned_for && is_right_as_written(*tuned_for, type);
    // Without -w, PoCL tells the user's terminal about loops that it didn't unroll.
    return graph::kernel_source({.text = fmt::format("{}\n{}", real_source, text),
                                 .name = name,
                                 .options = fmt::format("-w -DBITS={} {}", 8 * size_of(type), options),
                                 .native = as_written,
                                 .bounds = Bounds::off});
}

ForkSize items(std::size_t count) { return {.global = {count, 1, 1}}; }

ForkSize groups(std::size_t count, std::size_t items_each) {
    return {.global = {count * items_each, 1, 1}, .local = {items_each, 1, 1}};
}

Step::Temporary temporary(graph::OpPlan& plan, std::size_t bytes) {
    plan.temporary_bytes.push_back(bytes);
    return {static_cast<std::uint32_t>(plan.temporary_bytes.size() - 1)};
}

} // namespace lazycl::ops
