#include "clc/tree/diagnostics.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {
namespace {

bool is_continuation_byte(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

bool is_wide_text(std::string_view bytes) {
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return true;
    // Without a BOM, ASCII in a wide encoding has a zero in every pair of bytes.
    return bytes.size() >= 4 && (bytes[0] == 0 || bytes[1] == 0) && (bytes[2] == 0 || bytes[3] == 0);
}

/// The length of the UTF-8 sequence that starts `text`, or 0 if there is none.
std::size_t utf8_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const std::size_t length = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (length == 0 || length > text.size()) return 0;
    return std::all_of(text.begin() + 1, text.begin() + length, is_continuation_byte) ? length : 0;
}

/// Messages go to terminals, JSON and Python, so control characters become '?' and stray bytes are read as
/// Latin-1.
std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text[0]);
        const std::size_t length = utf8_length(text);
        if ((byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7f || (length == 0 && byte < 0xa0))
            result += '?';
        else if (length == 0)
            result += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
        else
            result += text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::uint32_t line_index(const SourceMap::Text& text, Location at) {
    const auto& starts = text.line_starts;
    return std::upper_bound(starts.begin(), starts.end(), at - text.start) - starts.begin() - 1;
}

/// The line that holds `at`, in two parts: before it, and from it on.
std::pair<std::string_view, std::string_view> split_line(const SourceMap::Text& text, Location at) {
    const std::string_view bytes = text.bytes;
    const std::size_t offset = std::min<std::size_t>(at - text.start, bytes.size());
    const std::size_t index = line_index(text, at);
    const std::size_t start = text.line_starts[index];
    const std::size_t end =
        index + 1 < text.line_starts.size() ? text.line_starts[index + 1] - 1 : bytes.size();
    return {bytes.substr(start, offset - start), bytes.substr(offset, end - offset)};
}

} // namespace

const SourceMap::Text& SourceMap::add(std::string file, std::string_view bytes) {
    if (is_wide_text(bytes))
        throw CompileError(printable(file) + ": error: the source is UTF-16 or UTF-32. Save it as UTF-8.");
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    const Location start = texts_.empty() ? 1 : texts_.back().start + texts_.back().bytes.size() + 1;
    Text& text = texts_.emplace_back(Text{.file = std::move(file), .start = start, .line_starts = {0}});
    text.bytes.reserve(bytes.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (bytes[i] == '\r' && i + 1 < bytes.size() && bytes[i + 1] == '\n') continue;
        text.bytes += bytes[i] == '\r' ? '\n' : bytes[i];
        if (text.bytes.back() == '\n') text.line_starts.push_back(text.bytes.size());
    }
    return text;
}

std::size_t SourceMap::text_index(Location at) const {
    const auto after = std::upper_bound(texts_.begin(), texts_.end(), at,
                                        [](Location at, const Text& text) { return at < text.start; });
    return after - texts_.begin() - 1;
}

void SourceMap::renumber(Location at, std::uint32_t line, std::optional<std::string> file) {
    Text& text = texts_[text_index(at)];
    const std::string_view name = file ? renamed_files_.emplace_back(std::move(*file)) : line_of(at).file;
    text.renumberings.push_back({line_index(text, at) + 1, line, name});
}

Place SourceMap::line_of(Location at) const {
    if (at == 0 || texts_.empty()) return {"<code>"};
    const Text& text = texts_[text_index(at)];
    const std::uint32_t index = line_index(text, at);
    const auto after = std::upper_bound(text.renumberings.begin(), text.renumberings.end(), index,
                                        [](std::uint32_t index, const auto& r) { return index < r.index; });
    const std::uint32_t column = at - text.start - text.line_starts[index] + 1;
    if (after == text.renumberings.begin()) return {text.file, index + 1, column};
    return {after[-1].file, after[-1].line + (index - after[-1].index), column};
}

Place SourceMap::place(Location at) const {
    Place place = line_of(at);
    // Nobody counts characters along a generated line of megabytes.
    if (place.line == 0 || place.column > 2000) return place;
    const std::string before = printable(split_line(texts_[text_index(at)], at).first);
    place.column = 1 + before.size() - std::count_if(before.begin(), before.end(), is_continuation_byte);
    return place;
}

std::string SourceMap::describe(Location at, std::string_view message) const {
    const Place where = place(at);
    if (where.line == 0) return printable(fmt::format("{}: error: {}", where.file, message));
    // Generated code can be one line of a megabyte.
    constexpr std::size_t reach = 160;
    const auto [before, after] = split_line(texts_[text_index(at)], at);
    const std::string left =
        before.size() > reach ? "..." + printable(before.substr(before.size() - reach)) : printable(before);
    std::string indent;
    for (const char c : left)
        if (!is_continuation_byte(c)) indent += c == '\t' ? '\t' : ' ';
    return printable(fmt::format("{}:{}:{}: error: {}\n{}{}{}\n{}^", where.file, where.line, where.column,
                                 message, left, after.substr(0, reach), after.size() > reach ? "..." : "",
                                 indent));
}

void SourceMap::fail(Location at, std::string_view message) const {
    throw CompileError(describe(at, message));
}

} // namespace lazycl::clc
