#include "job/numbers.hpp"

#include "base/half.hpp"
#include "graph/binding.hpp"
#include "job/messages.hpp"

#include <lazycl/job.hpp>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

namespace lazycl::job {
namespace {

struct Whole {
    bool negative = false;
    std::uint64_t magnitude = 0;
};

template <class T>
std::optional<T> integer_from(std::string_view text, int base = 10) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

/// The exact value of "12", "1.2e1" or "120e-1", if it is whole and fits.
std::optional<std::uint64_t> decimal_magnitude(std::string_view text) {
    std::int64_t zeros = 0;
    if (const auto e = text.find_first_of("eE"); e != std::string_view::npos) {
        const auto spelt = text.substr(e + 1);
        const auto exponent = integer_from<int>(spelt.substr(spelt.starts_with('+') ? 1 : 0));
        if (!exponent) return std::nullopt;
        zeros = *exponent;
        text = text.substr(0, e);
    }
    std::string digits{text};
    if (const auto point = digits.find('.'); point != std::string::npos) {
        digits.erase(point, 1);
        zeros -= static_cast<std::int64_t>(digits.size() - point);
    }
    for (; digits.size() > 1 && digits.back() == '0'; ++zeros) digits.pop_back();
    if (digits == "0") return 0;
    if (zeros < 0 || zeros > std::numeric_limits<std::uint64_t>::digits10) return std::nullopt;
    return integer_from<std::uint64_t>(digits.append(zeros, '0'));
}

std::optional<Whole> whole_from(std::string_view text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    const auto magnitude = hex ? integer_from<std::uint64_t>(text.substr(2), 16) : decimal_magnitude(text);
    if (!magnitude) return std::nullopt;
    return Whole{negative, *magnitude};
}

FileError out_of_range_for(Type type, const std::string& text) {
    return FileError{fmt::format("{} is out of range for {}", printable(text), name_of(type))};
}

/// In the current rounding direction. Too large a number gives an infinity.
template <class T>
T real_from(const std::string& text) {
    static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    char* end = nullptr;
    T value{};
    if constexpr (std::is_same_v<T, float>)
        value = strtof_l(text.c_str(), &end, c_locale);
    else
        value = strtod_l(text.c_str(), &end, c_locale);
    if (text.empty() || end != text.c_str() + text.size() || text.find_first_of("( \t\n\r") != text.npos)
        throw FileError{fmt::format("{} is not a number", quote(text))};
    return value;
}

bool spells_infinity(const std::string& text) { return text.find_first_of("iI") != std::string::npos; }

constexpr std::string_view nan_prefix = "nan:0x";

/// "nan:0x" and the 8 hex digits of a float's bits, or the 16 of a double's.
std::optional<Number> exact_nan_from(const std::string& text) {
    if (!text.starts_with(nan_prefix)) return std::nullopt;
    const auto digits = std::string_view{text}.substr(nan_prefix.size());
    const auto bits = integer_from<std::uint64_t>(digits, 16);
    if (bits && (digits.size() == 8 || digits.size() == 16)) {
        const Number number = graph::number_of(*bits, digits.size() == 8 ? Type::f32 : Type::f64);
        if (std::visit([](auto value) { return std::isnan(value); }, number.value)) return number;
    }
    throw FileError{fmt::format("{} doesn't end in the 8 or 16 hex digits of a NaN", quote(text))};
}

template <class T>
T real_in_range(const std::string& text) {
    if (const auto nan = exact_nan_from(text))
        return std::get<T>(graph::number_of(*graph::convert(*nan, type_of<T>()), type_of<T>()).value);
    const T value = real_from<T>(text);
    if (std::isinf(value) && !spells_infinity(text)) throw out_of_range_for(type_of<T>(), text);
    return value;
}

std::uint16_t nearest_half(const std::string& text) {
    return base::half_bits(base::rounded_to_odd([&] { return real_from<double>(text); }));
}

std::uint64_t half_from(const std::string& text) {
    const auto nearest = real_from<double>(text);
    if (std::isnan(nearest)) return base::half_nan | (std::signbit(nearest) ? 0x8000 : 0);
    const std::uint16_t bits = nearest_half(text);
    if (std::isinf(base::half_value(bits)) && !spells_infinity(text)) throw out_of_range_for(Type::f16, text);
    return bits;
}

std::uint64_t integer_bits(Type type, const std::string& text) {
    const bool is_signed = is_signed_integer(type);
    const std::uint64_t most = ~std::uint64_t{0} >> (64 - 8 * size_of(type) + (is_signed ? 1 : 0));
    const std::uint64_t least = is_signed ? most + 1 : 0;
    const auto whole = whole_from(text);
    if (!whole || whole->magnitude > (whole->negative ? least : most))
        throw FileError{fmt::format("{} is out of range for {}, which takes whole numbers from {}{} to {}",
                                    quote(text), name_of(type), is_signed ? "-" : "", least, most)};
    return whole->negative ? 0 - whole->magnitude : whole->magnitude;
}

template <class T>
std::string real_text(T value) {
    return std::isnan(value) ? "nan" : fmt::format("{}", value);
}

std::string half_text(std::uint16_t bits) {
    const double value = base::half_value(bits);
    for (int digits = 0; std::isfinite(value); ++digits) {
        const auto rounded = real_from<double>(fmt::format("{:.{}e}", value, digits));
        if (base::half_bits(rounded) == bits) return real_text(rounded);
    }
    return real_text(value);
}

} // namespace

std::uint64_t parse_element(Type type, const std::string& text) {
    switch (type) {
    case Type::f16: return half_from(text);
    case Type::f32: return std::bit_cast<std::uint32_t>(real_in_range<float>(text));
    case Type::f64: return std::bit_cast<std::uint64_t>(real_in_range<double>(text));
    default: return integer_bits(type, text);
    }
}

Number parse_number(const std::string& text) {
    if (const auto nan = exact_nan_from(text)) return *nan;
    // Only a double can hold the sign of "-0".
    if (const auto value = integer_from<std::int64_t>(text); value && text != "-0") return *value;
    if (const auto value = integer_from<std::uint64_t>(text)) return *value;
    return real_in_range<double>(text);
}

Number parse_number(Type type, const std::string& text) {
    if (type == Type::f32) return real_in_range<float>(text);
    if (type == Type::f16 && !exact_nan_from(text)) return graph::number_of(nearest_half(text), type);
    if (is_floating(type)) return real_in_range<double>(text);
    const auto bits = integer_bits(type, text);
    return is_signed_integer(type) ? Number{static_cast<std::int64_t>(bits)} : Number{bits};
}

bool needs_type(const std::string& text) {
    const auto number = parse_number(text);
    const auto* value = std::get_if<double>(&number.value);
    if (value == nullptr || std::isinf(*value)) return false;
    if (std::isnan(*value)) return true; // a conversion would lose the sign of "-nan"
    const auto direct = real_from<float>(text);
    if (std::isinf(direct) || direct != static_cast<float>(*value)) return true;
    if (nearest_half(text) != base::half_bits(*value)) return true;
    if (*value != std::trunc(*value) || std::fabs(*value) > 0x1p64) return false;
    // It looks whole as a double, but may have lost a fraction or its low digits.
    return std::fabs(*value) >= 0x1p53 || !whole_from(text);
}

std::optional<std::string> odd_nan_bits(const Number& number) {
    const bool is_float = std::holds_alternative<float>(number.value);
    const Type type = is_float ? Type::f32 : Type::f64;
    const std::uint64_t bits = *graph::convert(number, type);
    const bool is_nan = std::visit([](auto value) { return std::isnan(value); }, number.value);
    if (!is_nan || bits == (is_float ? 0x7fc00000 : 0x7ff8000000000000)) return std::nullopt;
    return fmt::format("0x{:x}", bits);
}

std::string number_text(const Number& number) {
    if (const auto bits = odd_nan_bits(number)) return "nan:" + *bits;
    return std::visit(
        [](auto value) {
            if constexpr (std::is_integral_v<decltype(value)>) return std::to_string(value);
            const auto text = real_text(static_cast<double>(value));
            return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
        },
        number.value);
}

} // namespace lazycl::job

namespace lazycl {

std::string element_text(const Blob& blob, std::size_t index) {
    const Type type = blob.type();
    const job::StandardFpEnvironment environment;
    switch (type) {
    case Type::i8: return std::to_string(blob.at<std::int8_t>(index));
    case Type::i16: return std::to_string(blob.at<std::int16_t>(index));
    case Type::u16: return std::to_string(blob.at<std::uint16_t>(index));
    case Type::i32: return std::to_string(blob.at<std::int32_t>(index));
    case Type::u32: return std::to_string(blob.at<std::uint32_t>(index));
    case Type::i64: return std::to_string(blob.at<std::int64_t>(index));
    case Type::u64: return std::to_string(blob.at<std::uint64_t>(index));
    case Type::f16: return job::half_text(blob.as<std::uint16_t>().at<std::uint16_t>(index));
    case Type::f32: return job::real_text(blob.at<float>(index));
    case Type::f64: return job::real_text(blob.at<double>(index));
    default: return std::to_string(blob.at<std::uint8_t>(index));
    }
}

} // namespace lazycl
