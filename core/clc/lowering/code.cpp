#include "clc/lowering/code.hpp"

#include "clc/analysis/walk.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace lazycl::clc {
namespace {

Binding binding_of(Operator op) {
    switch (op) {
    case Operator::add:
    case Operator::subtract: return Binding::sum;
    case Operator::multiply:
    case Operator::divide:
    case Operator::remainder: return Binding::product;
    case Operator::bit_and: return Binding::bit_and;
    case Operator::bit_or: return Binding::bit_or;
    case Operator::bit_xor: return Binding::bit_xor;
    case Operator::shift_left:
    case Operator::shift_right: return Binding::shift;
    case Operator::equal:
    case Operator::not_equal: return Binding::equality;
    case Operator::logical_and: return Binding::logical_and;
    case Operator::logical_or: return Binding::logical_or;
    default: return Binding::relation;
    }
}

/// Whole numbers are in decimal, which no compiler can misround; all others are in hex.
std::string float_digits(double magnitude) {
    if (magnitude < 1e6 && magnitude == std::floor(magnitude))
        return fmt::format("{}.0", static_cast<int>(magnitude));
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), magnitude, std::chars_format::hex).ptr;
    return "0x" + std::string(digits.begin(), end);
}

Code float_literal(Scalar type, std::uint64_t bits) {
    const bool single = type == Scalar::f32;
    if (!is_finite(type, bits))
        return {fmt::format("as_{}({:#x}{})", name_of(type), bits, single ? "u" : "UL"), Binding::postfix,
                true};
    const double value =
        single ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
    const Code magnitude{float_digits(std::fabs(value)) + (single ? "f" : ""), Binding::postfix, true};
    return std::signbit(value) ? prefix("-", magnitude) : magnitude;
}

std::string argument_list(std::span<const Code> arguments) {
    std::vector<std::string> items;
    for (const Code& argument : arguments) items.push_back(argument.item());
    return "(" + join(items) + ")";
}

} // namespace

Code infix(const Code& a, Operator op, const Code& b) {
    const Binding binding = binding_of(op);
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    return {fmt::format("{} {} {}", a.at(binding), spelling(op), b.at(tighter)), binding,
            a.stable && b.stable};
}

Code prefix(std::string_view op, const Code& a) {
    const bool would_merge = op == "-" && a.text.starts_with('-');
    return {std::string(op) + a.at(would_merge ? Binding::postfix : Binding::prefix), Binding::prefix,
            a.stable && op != "*"};
}

Code suffix(const Code& a, std::string_view text) { return {a.at(Binding::postfix) + std::string(text)}; }

Code choice(const Code& condition, const Code& a, const Code& b) {
    return {fmt::format("{} ? {} : {}", condition.at(Binding::logical_or), a.at(Binding::logical_or),
                        b.at(Binding::conditional)),
            Binding::conditional};
}

Code cast(std::string_view type, const Code& a) { return prefix(fmt::format("({})", type), a); }

Code invoke(std::string_view function, std::span<const Code> arguments) {
    return {std::string(function) + argument_list(arguments)};
}

Code vector_of(std::string_view type, std::span<const Code> parts) {
    return {fmt::format("({}){}", type, argument_list(parts)), Binding::prefix,
            std::all_of(parts.begin(), parts.end(), [](const Code& part) { return part.stable; })};
}

Code lane_of(const Code& a, unsigned lane, unsigned lanes) {
    return lanes == 1 ? a : suffix(a, fmt::format(".s{:x}", lane));
}

bool is_finite(Scalar type, std::uint64_t bits) {
    const std::uint64_t exponent = type == Scalar::f32 ? 0x7f800000 : 0x7ff0000000000000;
    return !is_float(type) || (bits & exponent) != exponent;
}

Code literal(Scalar type, std::uint64_t bits) {
    if (is_float(type)) return float_literal(type, bits);
    const unsigned size = size_of(type);
    const std::int64_t value = integer_value(bits, type);
    if (size < 4) {
        const Code number = literal(Scalar::i32, value);
        return type == Scalar::boolean ? number : cast(name_of(type), number);
    }
    if (!is_signed(type))
        return {fmt::format("{}{}", static_cast<std::uint64_t>(value), size == 8 ? "UL" : "u"),
                Binding::postfix, true};
    // The least number has no literal, since its magnitude doesn't fit.
    if (value == integer_value(std::uint64_t{1} << (8 * size - 1), type))
        return infix(literal(type, value + 1), Operator::subtract, literal(type, 1));
    return {fmt::format("{}{}", value, size == 8 ? "L" : ""), value < 0 ? Binding::prefix : Binding::postfix,
            true};
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        if (&part != parts.data()) text += separator;
        text += part;
    }
    return text;
}

void Lines::add(std::string_view line) {
    text_.append(4 * std::min(depth_, 16U), ' ');
    text_ += line;
    text_ += '\n';
}

void Lines::open(std::string_view head) {
    add(head.empty() ? "{" : std::string(head) + " {");
    ++depth_;
}

void Lines::reopen(std::string_view head) {
    --depth_;
    open("} " + std::string(head));
}

void Lines::close(std::string_view tail) {
    --depth_;
    add("}" + std::string(tail));
}

void Lines::open_function(std::string_view head, std::span<const std::string> parameters) {
    std::string list = parameters.empty() ? "void" : join(parameters);
    if (head.size() + list.size() > 110) list = "\n    " + join(parameters, ",\n    ");
    open(fmt::format("{}({})", head, list));
}

} // namespace lazycl::clc
