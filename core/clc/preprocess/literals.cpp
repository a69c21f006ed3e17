#include "clc/preprocess/literals.hpp"

#include "base/half.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstdlib>

namespace lazycl::clc {
namespace {

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result)
        if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
    return result;
}

[[noreturn]] void malformed_number(const SourceMap& sources, const Token& token) {
    sources.fail(token.location, fmt::format("'{}' is not a valid number", token.text()));
}

Literal floating_value(const SourceMap& sources, const Token& token, const std::string& text, bool single) {
    // Unlike from_chars, strtod gives the infinity or zero that an extreme literal rounds to.
    static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
    if (text.starts_with("0x") && text.find('p') == std::string::npos) malformed_number(sources, token);
    char* end = nullptr;
    Literal literal;
    const auto read = [&] { return strtod_l(text.c_str(), &end, c_locale); };
    if (text.back() == 'h')
        literal = {Scalar::f16, base::half_bits(base::rounded_to_odd(read))};
    else if (single || text.back() == 'f')
        literal = {Scalar::f32, std::bit_cast<std::uint32_t>(strtof_l(text.c_str(), &end, c_locale))};
    else
        literal = {Scalar::f64, std::bit_cast<std::uint64_t>(read())};
    const std::string_view suffix = end;
    if (suffix == "l") sources.fail(token.location, "long double is not part of OpenCL C");
    if (!suffix.empty() && suffix != "f" && suffix != "h") malformed_number(sources, token);
    return literal;
}

Literal integer_value(const SourceMap& sources, const Token& token, std::string_view text) {
    const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : text[0] == '0' ? 8 : 10;
    if (base == 16 || base == 2) text.remove_prefix(2);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error == std::errc::result_out_of_range)
        sources.fail(token.location, fmt::format("'{}' doesn't fit in 64 bits", token.text()));
    const std::string_view suffix = text.substr(end - text.data());
    constexpr std::string_view suffixes[] = {"", "u", "l", "ul", "lu", "ll", "ull", "llu"};
    if (error != std::errc{} ||
        std::find(std::begin(suffixes), std::end(suffixes), suffix) == std::end(suffixes))
        malformed_number(sources, token);

    const bool is_unsigned = suffix.find('u') != std::string_view::npos;
    if (suffix.find('l') == std::string_view::npos) {
        if (!is_unsigned && value <= INT32_MAX) return {Scalar::i32, value};
        if ((is_unsigned || base != 10) && value <= UINT32_MAX) return {Scalar::u32, value, is_unsigned};
    }
    if (!is_unsigned && value <= INT64_MAX) return {Scalar::i64, value};
    return {Scalar::u64, value, true};
}

void append_utf8(std::string& bytes, std::uint32_t code) {
    const int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr std::uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    bytes += static_cast<char>(leads[extra] | code >> 6 * extra);
    for (int i = extra - 1; i >= 0; --i) bytes += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

/// Takes what follows a backslash off `text`. False if it is malformed.
bool append_escape(std::string& bytes, std::string_view& text) {
    const char c = text[0];
    const bool octal = c >= '0' && c <= '7';
    if (!octal) text.remove_prefix(1);
    if (!octal && c != 'x' && c != 'u' && c != 'U') {
        const std::size_t known = std::string_view("abefnrtv").find(c);
        bytes += known == std::string_view::npos ? c : "\a\b\x1b\f\n\r\t\v"[known];
        return true;
    }
    const std::size_t most = octal ? 3 : c == 'u' ? 4 : c == 'U' ? 8 : text.size();
    std::uint32_t code = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + std::min(most, text.size()), code, octal ? 8 : 16);
    const std::size_t length = end - text.data();
    text.remove_prefix(length);
    if (error != std::errc{}) return false;
    if (octal || c == 'x') {
        bytes += static_cast<char>(code);
        return code <= 0xff;
    }
    append_utf8(bytes, code);
    return length == most && code <= 0x10ffff;
}

} // namespace

Literal number_value(const SourceMap& sources, const Token& token, bool single_precision) {
    const std::string text = lower_case(token.text());
    if (text.find_first_of(text.starts_with("0x") ? ".p" : ".e") != std::string::npos)
        return floating_value(sources, token, text, single_precision);
    return integer_value(sources, token, text);
}

std::string string_value(const SourceMap& sources, const Token& token) {
    std::string_view text = token.text().substr(1, token.text().size() - 2);
    std::string bytes;
    while (!text.empty()) {
        const char c = text[0];
        text.remove_prefix(1);
        if (c != '\\')
            bytes += c;
        else if (text.empty() || !append_escape(bytes, text))
            sources.fail(token.location, "this literal has a malformed or too large escape sequence");
    }
    return bytes;
}

std::int32_t character_value(const SourceMap& sources, const Token& token) {
    const std::string bytes = string_value(sources, token);
    if (bytes.empty() || bytes.size() > 4)
        sources.fail(token.location, "a character literal holds 1 to 4 bytes");
    if (bytes.size() == 1) return static_cast<std::int8_t>(bytes[0]);
    std::uint32_t value = 0;
    for (const char c : bytes) value = value << 8 | static_cast<std::uint8_t>(c);
    return static_cast<std::int32_t>(value);
}

} // namespace lazycl::clc
