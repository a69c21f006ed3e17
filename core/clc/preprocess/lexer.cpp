#include "clc/preprocess/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {
namespace {

// clang-format off
constexpr std::pair<std::string_view, Word> keywords[] = {
    {"void", Word::void_}, {"bool", Word::bool_}, {"_Bool", Word::bool_}, {"char", Word::char_},
    {"short", Word::short_}, {"int", Word::int_}, {"long", Word::long_}, {"float", Word::float_},
    {"double", Word::double_}, {"signed", Word::signed_}, {"__signed__", Word::signed_},
    {"unsigned", Word::unsigned_}, {"struct", Word::struct_}, {"union", Word::union_}, {"enum", Word::enum_},
    {"__typeof__", Word::typeof_}, {"__typeof", Word::typeof_}, {"const", Word::const_},
    {"__const", Word::const_}, {"__const__", Word::const_}, {"volatile", Word::volatile_},
    {"__volatile", Word::volatile_}, {"__volatile__", Word::volatile_}, {"restrict", Word::restrict_},
    {"__restrict", Word::restrict_}, {"__restrict__", Word::restrict_}, {"private", Word::private_},
    {"__private", Word::private_}, {"global", Word::global}, {"__global", Word::global},
    {"local", Word::local}, {"__local", Word::local}, {"constant", Word::constant},
    {"__constant", Word::constant}, {"__attribute__", Word::attribute}, {"__attribute", Word::attribute},
    {"typedef", Word::typedef_}, {"static", Word::static_}, {"extern", Word::extern_},
    {"inline", Word::inline_}, {"__inline", Word::inline_}, {"__inline__", Word::inline_},
    {"auto", Word::auto_}, {"register", Word::auto_}, {"kernel", Word::kernel}, {"__kernel", Word::kernel},
    {"_Static_assert", Word::static_assert_}, {"if", Word::if_}, {"else", Word::else_},
    {"while", Word::while_}, {"do", Word::do_}, {"for", Word::for_}, {"switch", Word::switch_},
    {"case", Word::case_}, {"default", Word::default_}, {"break", Word::break_},
    {"continue", Word::continue_}, {"goto", Word::goto_}, {"return", Word::return_},
    {"sizeof", Word::sizeof_}, {"_Alignof", Word::alignof_}, {"__alignof__", Word::alignof_},
    {"__alignof", Word::alignof_}, {"vec_step", Word::vec_step}, {"__asm__", Word::asm_}, {"__asm", Word::asm_},
};

// Longest first.
constexpr std::string_view long_punctuators[] = {
    "%:%:", "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "&=", "|=", "^=", "##", "<:", ":>", "<%", "%>", "%:",
};
constexpr std::pair<std::string_view, std::string_view> digraphs[] = {
    {"%:%:", "##"}, {"<:", "["}, {":>", "]"}, {"<%", "{"}, {"%>", "}"}, {"%:", "#"},
};
// clang-format on

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v' || c == '\f'; }
bool is_one_of(char c, std::string_view set) { return std::find(set.begin(), set.end(), c) != set.end(); }

/// The punctuator that starts `text`, or nothing.
std::string_view leading_punctuator(std::string_view text) {
    if (is_one_of(text[0], "(),;[]{}?~")) return text.substr(0, 1);
    if (!is_one_of(text[0], "=+-*/<>.&|!%^:#")) return {};
    if (text.size() > 1 && is_one_of(text[1], "=+-<>.&|%:#"))
        for (const std::string_view punctuator : long_punctuators)
            if (text.starts_with(punctuator)) return punctuator;
    return text.substr(0, 1);
}

} // namespace

NameTable::NameTable() {
    index_.reserve(1024);
    for (const auto& [text, word] : keywords) intern(text)->word = word;
}

Name* NameTable::intern(std::string_view text) {
    if (const auto found = index_.find(text); found != index_.end()) return found->second;
    Name& name = names_.emplace_back(Name{std::string(text)});
    return index_[name.text] = &name;
}

Lexer::Lexer(const SourceMap& sources, NameTable& names, std::string_view text, Location start)
    : sources_(sources), names_(names), text_(text), start_(start) {
    if (text.find('\\') != std::string_view::npos || text.find("??") != std::string_view::npos)
        splice_lines();
    ahead_ = scan();
    ahead_.starts_line = true;
}

void Lexer::splice_lines() {
    constexpr std::string_view trigraph_ends = "=(/)'<!>-";
    constexpr std::string_view trigraph_meanings = "#[\\]^{|}~";
    for (std::size_t i = 0; i < text_.size();) {
        char c = text_[i++];
        bool shortened = c == '?' && at(i) == '?' && is_one_of(at(i + 1), trigraph_ends);
        if (shortened) {
            c = trigraph_meanings[trigraph_ends.find(at(i + 1))];
            i += 2;
        }
        // Editors leave blanks after a backslash, and compilers overlook them.
        std::size_t after = i;
        while (c == '\\' && is_blank(at(after))) ++after;
        if (c == '\\' && (after == text_.size() || at(after) == '\n')) {
            i = std::min(after + 1, text_.size());
            shortened = true;
        } else {
            spliced_ += c;
        }
        if (shortened) lost_.emplace_back(spliced_.size(), i - spliced_.size());
    }
    text_ = spliced_;
}

Location Lexer::locate(std::size_t position) const {
    const auto after = std::upper_bound(lost_.begin(), lost_.end(), position,
                                        [](std::size_t p, const auto& loss) { return p < loss.first; });
    return start_ + position + (after == lost_.begin() ? 0 : after[-1].second);
}

Token Lexer::next() {
    const Token token = ahead_;
    if (!token.is_end()) ahead_ = scan();
    return token;
}

std::vector<Token> Lexer::rest_of_line() {
    std::vector<Token> tokens;
    while (!ahead_.starts_line) tokens.push_back(next());
    return tokens;
}

void Lexer::skip_space(Token& token) {
    for (;; token.after_space = true) {
        const char c = at(position_);
        if (c == '\n' || position_ == text_.size()) {
            if (!token.starts_line) line_end_ = locate(position_);
            token.starts_line = true;
            if (position_ == text_.size()) return;
            ++position_;
        } else if (is_blank(c) || (c == '\x1a' && position_ + 1 == text_.size())) {
            ++position_;
        } else if (c == '\xc2' &&
                   at(position_ + 1) == '\xa0') { // a no-break space, as pasted from a web page
            position_ += 2;
        } else if (c == '\xef' &&
                   text_.substr(position_, 3) == "\xef\xbb\xbf") { // files joined, BOMs and all
            position_ += 3;
        } else if (c == '/' && at(position_ + 1) == '/') {
            position_ = std::min(text_.find('\n', position_), text_.size());
        } else if (c == '/' && at(position_ + 1) == '*') {
            const std::size_t end = text_.find("*/", position_ + 2);
            if (end == std::string_view::npos)
                sources_.fail(locate(position_), "this comment is never closed");
            position_ = end + 2;
        } else {
            return;
        }
    }
}

// A quote that isn't closed is no error yet: it may be prose in a group that is skipped.
Token::Kind Lexer::scan_quoted() {
    const char quote = text_[position_++];
    while (position_ < text_.size() && text_[position_] != '\n') {
        const char c = text_[position_++];
        if (c == quote) return quote == '"' ? Token::Kind::string : Token::Kind::character;
        if (c == '\\' && position_ < text_.size() && text_[position_] != '\n') ++position_;
    }
    return Token::Kind::stray;
}

void Lexer::scan_number() {
    for (++position_;; ++position_) {
        const char c = at(position_);
        const bool is_sign = (c == '+' || c == '-') && is_one_of(text_[position_ - 1], "eEpP");
        if (!is_sign && !is_digit(c) && !is_letter(c) && c != '.') return;
    }
}

Token Lexer::scan() {
    Token token;
    skip_space(token);
    const std::size_t first = position_;
    token.location = locate(first);
    const char c = at(first);
    if (first == text_.size()) {
        token.kind = Token::Kind::end;
    } else if (is_letter(c)) {
        token.kind = Token::Kind::identifier;
        while (is_letter(at(position_)) || is_digit(at(position_))) ++position_;
    } else if (is_digit(c) || (c == '.' && is_digit(at(first + 1)))) {
        token.kind = Token::Kind::number;
        scan_number();
    } else if (c == '"' || c == '\'') {
        token.kind = scan_quoted();
    } else if (const std::string_view punctuator = leading_punctuator(text_.substr(first));
               !punctuator.empty()) {
        token.kind = Token::Kind::punctuator;
        position_ += punctuator.size();
    } else {
        token.kind = Token::Kind::stray;
        ++position_;
        while ((at(position_) & 0xc0) == 0x80) ++position_;
    }
    std::string_view spelling = text_.substr(first, position_ - first);
    if (token.kind == Token::Kind::punctuator && spelling.size() > 1)
        for (const auto& [digraph, meaning] : digraphs)
            if (spelling == digraph) spelling = meaning;
    token.name = names_.intern(spelling);
    return token;
}

std::string string_literal(std::string_view bytes) {
    std::string text = "\"";
    for (const char c : bytes) {
        if (c == '"' || c == '\\' || c == '?')
            text += {'\\', c};
        else if (static_cast<unsigned char>(c) < ' ' || static_cast<unsigned char>(c) >= 0x7f)
            text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
        else
            text += c;
    }
    return text + '"';
}

} // namespace lazycl::clc
