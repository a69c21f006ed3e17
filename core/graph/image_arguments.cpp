// Making and checking the public values for images and samplers.
#include "graph/image_arguments.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl {
namespace {

template <class Id>
struct NamedValue {
    Id id;
    std::string_view name;
};
constexpr std::array<NamedValue<Addressing>, 5> addressing_names{
    {{Addressing::none, "none"},
     {Addressing::clamp_to_edge, "clamp_to_edge"},
     {Addressing::clamp, "clamp"},
     {Addressing::repeat, "repeat"},
     {Addressing::mirrored_repeat, "mirrored_repeat"}}};
constexpr std::array<NamedValue<Filter>, 2> filter_names{
    {{Filter::nearest, "nearest"}, {Filter::linear, "linear"}}};

template <class Rows>
auto id_named(const Rows& rows, std::string_view what, std::string_view name) {
    std::string known;
    for (const auto& row : rows) {
        if (row.name == name) return row.id;
        known.append(known.empty() ? "" : ", ").append(row.name);
    }
    throw ArgumentError{fmt::format("'{}' is no {}. These are: {}.", name.substr(0, 80), what, known)};
}

void check_sizes(const std::array<std::size_t, 3>& size) {
    constexpr std::size_t longest = std::size_t{1} << 30;
    std::size_t pixels = 1;
    for (const std::size_t length : size) {
        if (length == 0 || length > longest)
            throw ArgumentError{fmt::format("an image's sizes must be from 1 to 2^30, not {}",
                                            static_cast<std::int64_t>(length))};
        if ((pixels *= length) > UINT32_MAX)
            throw ArgumentError{fmt::format("an image must have fewer than 2^32 pixels, not {} x {} x {}",
                                            size[0], size[1], size[2])};
    }
}

} // namespace

void graph::check_layout(const ImageLayout& layout) {
    check_sizes({layout.size[0], layout.size[1], layout.size[2]});
    if (name_of(layout.format.order).empty() || name_of(layout.format.type).empty())
        throw ArgumentError{fmt::format("the channel order {:#x} with the type {:#x} is no image format",
                                        static_cast<unsigned>(layout.format.order),
                                        static_cast<unsigned>(layout.format.type))};
}

bool graph::is_sampler(std::uint64_t bits) {
    return (bits & 14) <= static_cast<unsigned>(Addressing::mirrored_repeat) &&
           (bits >> 4 == 1 || bits >> 4 == 2);
}

std::string graph::describe(const ImageLayout& layout) {
    std::string sizes = std::to_string(layout.size[0]);
    if (layout.size[1] != 1 || layout.size[2] != 1) sizes += fmt::format(" x {}", layout.size[1]);
    if (layout.size[2] != 1) sizes += fmt::format(" x {}", layout.size[2]);
    return fmt::format("{} pixels of {} {}", sizes, name_of(layout.format.order),
                       name_of(layout.format.type));
}

Image image(Sizes size, ImageFormat format) {
    if (size.dimensions < 1 || size.dimensions > 3)
        throw ArgumentError{fmt::format("an image has 1 to 3 sizes, not {}", size.dimensions)};
    std::fill(size.values.begin() + size.dimensions, size.values.end(), 1);
    check_sizes(size.values);
    Image result{{}, {.format = format}};
    std::ranges::copy(size.values, result.layout.size.begin());
    graph::check_layout(result.layout);
    return result;
}

Image image(Blob pixels, Sizes size, ImageFormat format) {
    if (!pixels) throw ArgumentError{"an image's pixels are an empty Blob handle"};
    return {std::move(pixels), image(size, format).layout};
}

ImageFormat image_format(std::string_view order, std::string_view type) {
    return {id_named(detail::channel_orders, "channel order", order),
            id_named(detail::channel_types, "channel type", type)};
}

Number sampler(std::string_view addressing, std::string_view filter, Coordinates coordinates) {
    return sampler(id_named(addressing_names, "addressing mode", addressing),
                   id_named(filter_names, "filter", filter), coordinates);
}

} // namespace lazycl
