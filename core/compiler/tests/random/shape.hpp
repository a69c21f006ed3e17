// The types of random kernels, and values of them.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>

namespace random_kernels {

constexpr std::array<std::string_view, 10> scalar_names{"char", "uchar", "short", "ushort", "int",
                                                        "uint", "long",  "ulong", "float",  "double"};
enum Scalar : unsigned { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, record };

struct Shape {
    unsigned scalar = i32;
    unsigned lanes = 1;

    [[nodiscard]] bool is_float() const { return scalar >= f32; }
    [[nodiscard]] unsigned lane_bytes() const { return is_float() ? 4U << (scalar - f32) : 1U << scalar / 2; }
    [[nodiscard]] unsigned bytes() const { return lane_bytes() * (lanes == 3 ? 4 : lanes); }
    [[nodiscard]] std::string width() const { return lanes == 1 ? "" : std::to_string(lanes); }
    [[nodiscard]] std::string name() const { return std::string(scalar_names[scalar]) + width(); }
    /// The integers with the same lanes.
    [[nodiscard]] Shape integer(bool with_sign) const;
    bool operator==(const Shape&) const = default;
};

/// Bits that are often at the edge of some range.
std::uint64_t special_value(std::mt19937_64& random, unsigned scalar);

/// Any integer; or a float within 4 of zero, and once in thousands a NaN with a payload.
std::uint64_t tame_value(std::mt19937_64& random, unsigned scalar);

/// What a program may use. Anything that the device lacks is emulated, and so tested too.
struct Abilities {
    bool floats = true;
    unsigned group_items = 256;
};

} // namespace random_kernels
