#include "graph/binding.hpp"

#include "base/half.hpp"
#include "graph/image_arguments.hpp"
#include "math/fp_mode.hpp"

#include <cmath>
#include <limits>

namespace lazycl::graph {
namespace {

// The volatiles keep each conversion inside the floating-point mode that is set for it.

template <class Float>
Float to_floating(const Number& number) {
    // Only a conversion makes a NaN canonical.
    if (const auto* same = std::get_if<Float>(&number.value)) return *same;
    const math::DefaultFpMode mode;
    const auto cast = [](auto value) {
        const volatile auto held = value;
        return static_cast<Float>(held);
    };
    const volatile Float result = std::visit(cast, number.value);
    return std::isnan(result) ? std::numeric_limits<Float>::quiet_NaN() : Float{result};
}

struct Whole {
    bool negative;
    std::uint64_t magnitude;
};

std::optional<Whole> to_whole(const Number& number) {
    if (const auto* value = std::get_if<std::uint64_t>(&number.value)) return Whole{false, *value};
    if (const auto* value = std::get_if<std::int64_t>(&number.value)) {
        const auto bits = static_cast<std::uint64_t>(*value);
        return Whole{*value < 0, *value < 0 ? -bits : bits};
    }
    const math::DefaultFpMode mode;
    const volatile auto value = to_floating<double>(number);
    const volatile bool whole = std::fabs(value) < 0x1p64 && std::trunc(value) == value;
    if (!whole) return std::nullopt;
    return Whole{value < 0, static_cast<std::uint64_t>(std::fabs(value))};
}

} // namespace

std::optional<std::uint64_t> convert(const Number& number, Type type) {
    if (type == Type::f32) return std::bit_cast<std::uint32_t>(to_floating<float>(number));
    if (type == Type::f64) return std::bit_cast<std::uint64_t>(to_floating<double>(number));
    if (type == Type::f16) {
        const math::DefaultFpMode mode;
        const volatile std::uint16_t bits = base::half_bits(to_floating<double>(number));
        return bits;
    }
    const auto whole = to_whole(number);
    if (!whole || type == Type::bytes) return std::nullopt;
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * size_of(type));
    const std::uint64_t highest = is_signed_integer(type) ? mask >> 1 : mask;
    const std::uint64_t lowest = is_signed_integer(type) ? highest + 1 : 0;
    if (whole->magnitude > (whole->negative ? lowest : highest)) return std::nullopt;
    return (whole->negative ? -whole->magnitude : whole->magnitude) & mask;
}

Number number_of(std::uint64_t bits, Type type) {
    if (type == Type::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (type == Type::f64) return std::bit_cast<double>(bits);
    if (type == Type::f16) return base::half_value(bits);
    const auto unused = 64 - 8 * size_of(type);
    return is_signed_integer(type) ? Number{static_cast<std::int64_t>(bits << unused) >> unused}
                                   : Number{bits};
}

bool is_finite(const Number& number) { return std::isfinite(to_floating<double>(number)); }

std::string describe(const Argument::Value& value) {
    if (const auto* number = std::get_if<Number>(&value))
        return std::visit([](auto x) { return fmt::format("the number {}", x); }, number->value);
    if (const auto* list = std::get_if<std::vector<Number>>(&value))
        return fmt::format("a list of {} numbers", list->size());
    if (const auto* blob = std::get_if<Blob>(&value)) return *blob ? "a blob" : "an empty Blob handle";
    if (const auto* consumed = std::get_if<Consumed>(&value))
        return consumed->blob ? "a consumed blob" : "an empty Blob handle";
    if (const auto* image = std::get_if<Image>(&value))
        return fmt::format("{} image of {}", image->pixels ? "an" : "a fresh", describe(image->layout));
    return std::holds_alternative<Space>(value) ? "a size" : "null";
}

std::uint64_t whole_argument(std::string_view label, std::string_view name, const Argument::Value* value) {
    if (value == nullptr) refuse_call(label, "parameter '{}' is missing.", name);
    const auto* number = std::get_if<Number>(value);
    if (const auto bits = number != nullptr ? convert(*number, Type::u64) : std::nullopt) return *bits;
    refuse_call(label, "parameter '{}' takes a whole number of 0 or more, but got {}.", name,
                describe(*value));
}

const Blob& blob_argument(std::string_view label, std::string_view name, const Argument::Value* value) {
    if (value == nullptr) refuse_call(label, "parameter '{}' is missing.", name);
    const auto* blob = std::get_if<Blob>(value);
    if (blob != nullptr && *blob) return *blob;
    refuse_call(label, "parameter '{}' takes a blob, but got {}.", name, describe(*value));
}

} // namespace lazycl::graph
