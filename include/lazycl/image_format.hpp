// How an image's pixels lie in a blob. docs/images.md has the rules.
#pragma once

#include <lazycl/type.hpp>

namespace lazycl {

/// The values of these two are OpenCL's: CL_R, CL_UNORM_INT8 and the rest.
enum class ChannelOrder : std::uint16_t {
    r = 0x10b0,
    a,
    rg,
    ra,
    rgb,
    rgba,
    bgra,
    argb,
    intensity,
    luminance
};
enum class ChannelType : std::uint16_t {
    snorm8 = 0x10d0,
    snorm16,
    unorm8,
    unorm16,
    i8 = 0x10d7,
    i16,
    i32,
    u8,
    u16,
    u32,
    f16,
    f32,
};

/// The type of a kernel's parameter, as in `image2d_t`.
enum class ImageKind : std::uint8_t {
    none,
    image1d,
    image1d_buffer,
    image1d_array,
    image2d,
    image2d_array,
    image3d,
};

namespace detail {
struct ChannelOrderRow {
    ChannelOrder id;
    std::string_view name;
    std::size_t channels;
};
struct ChannelTypeRow {
    ChannelType id;
    std::string_view name;
    Type element;
};
// clang-format off
inline constexpr std::array<ChannelOrderRow, 10> channel_orders{{
    {ChannelOrder::r, "r", 1}, {ChannelOrder::a, "a", 1}, {ChannelOrder::rg, "rg", 2}, {ChannelOrder::ra, "ra", 2},
    {ChannelOrder::rgb, "rgb", 3}, {ChannelOrder::rgba, "rgba", 4}, {ChannelOrder::bgra, "bgra", 4},
    {ChannelOrder::argb, "argb", 4}, {ChannelOrder::intensity, "intensity", 1},
    {ChannelOrder::luminance, "luminance", 1}}};
inline constexpr std::array<ChannelTypeRow, 12> channel_types{{
    {ChannelType::snorm8, "snorm8", Type::i8}, {ChannelType::snorm16, "snorm16", Type::i16},
    {ChannelType::unorm8, "unorm8", Type::u8}, {ChannelType::unorm16, "unorm16", Type::u16},
    {ChannelType::i8, "char", Type::i8}, {ChannelType::i16, "short", Type::i16}, {ChannelType::i32, "int", Type::i32},
    {ChannelType::u8, "uchar", Type::u8}, {ChannelType::u16, "ushort", Type::u16}, {ChannelType::u32, "uint", Type::u32},
    {ChannelType::f16, "half", Type::f16}, {ChannelType::f32, "float", Type::f32}}};
// clang-format on

/// All zero for a value that is no enumerator.
template <class Row, std::size_t N>
constexpr Row row_of(const std::array<Row, N>& rows, decltype(Row::id) id) {
    for (const Row& row : rows)
        if (row.id == id) return row;
    return {};
}
} // namespace detail

/// As job files and Python spell them: "rgba", "unorm8", "float".
constexpr std::string_view name_of(ChannelOrder order) {
    return detail::row_of(detail::channel_orders, order).name;
}
constexpr std::string_view name_of(ChannelType type) {
    return detail::row_of(detail::channel_types, type).name;
}

struct ImageFormat {
    ChannelOrder order = ChannelOrder::rgba;
    ChannelType type = ChannelType::f32;

    [[nodiscard]] constexpr std::size_t channels() const {
        return detail::row_of(detail::channel_orders, order).channels;
    }
    /// What a blob of such pixels holds.
    [[nodiscard]] constexpr Type element() const {
        return detail::row_of(detail::channel_types, type).element;
    }
    [[nodiscard]] constexpr std::size_t pixel_bytes() const { return channels() * size_of(element()); }
    /// It is for `read_imagei` and `read_imageui`, and not for `read_imagef`.
    [[nodiscard]] constexpr bool holds_integers() const {
        return type >= ChannelType::i8 && type <= ChannelType::u32;
    }
    bool operator==(const ImageFormat&) const = default;
};

/// Pixels follow each other without gaps, along the first size fastest. An array's last size counts its
/// layers, and a size that the image's kind lacks is 1.
struct ImageLayout {
    std::array<std::uint32_t, 3> size{1, 1, 1};
    ImageFormat format{};

    [[nodiscard]] constexpr std::size_t bytes() const {
        return format.pixel_bytes() * size[0] * size[1] * size[2];
    }
    bool operator==(const ImageLayout&) const = default;
};

} // namespace lazycl
