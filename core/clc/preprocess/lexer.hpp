// Text to preprocessing tokens.
#pragma once

#include "clc/tree/diagnostics.hpp"

#include <unordered_map>

namespace lazycl::clc {

// clang-format off
/// The keywords. `__global` and `global` are one word, and so on.
enum class Word : std::uint8_t {
    none,
    // These start a type.
    void_, bool_, char_, short_, int_, long_, float_, double_, signed_, unsigned_, struct_, union_, enum_, typeof_,
    const_, volatile_, restrict_, private_, global, local, constant, generic, attribute,
    // These start a declaration.
    typedef_, static_, extern_, inline_, auto_, kernel,
    // The rest.
    static_assert_, if_, else_, while_, do_, for_, switch_, case_, default_, break_, continue_, goto_, return_,
    sizeof_, alignof_, vec_step, asm_,
};
// clang-format on

struct Macro;

/// The text of a token, stored once however often it occurs.
struct Name {
    std::string text;
    Word word = Word::none;
    Macro* macro = nullptr;
    bool predefined = false;
};

class NameTable {
public:
    NameTable();
    Name* intern(std::string_view text);

private:
    std::deque<Name> names_;
    std::unordered_map<std::string_view, Name*> index_;
};

struct Token {
    enum class Kind : std::uint8_t { end, identifier, number, character, string, punctuator, stray };
    Kind kind = Kind::end;
    bool starts_line : 1 = false;
    bool after_space : 1 = false;
    /// It came out of a macro, so its neighbours in the source are not its neighbours here.
    bool expanded : 1 = false;
    /// It names a macro that was being expanded when it was read, and so is never expanded.
    bool painted : 1 = false;
    Location location = 0;
    Name* name = nullptr;

    [[nodiscard]] std::string_view text() const { return name->text; }
    [[nodiscard]] bool is(std::string_view spelling) const { return text() == spelling; }
    [[nodiscard]] bool is_identifier() const { return kind == Kind::identifier; }
    [[nodiscard]] bool is_end() const { return kind == Kind::end; }
};

class Lexer {
public:
    /// `text` lies at `start` in `sources`, and outlives the lexer.
    Lexer(const SourceMap& sources, NameTable& names, std::string_view text, Location start);
    Lexer(const Lexer&) = delete;
    Lexer& operator=(const Lexer&) = delete;

    /// The end token starts a line, and comes again and again.
    Token next();
    [[nodiscard]] const Token& peek() const { return ahead_; }
    /// The tokens up to the next line.
    std::vector<Token> rest_of_line();
    /// Where the line of the last token taken ends, once all of its tokens are taken.
    [[nodiscard]] Location line_end() const { return line_end_; }

private:
    void splice_lines();
    Token scan();
    void skip_space(Token& token);
    Token::Kind scan_quoted();
    void scan_number();
    [[nodiscard]] Location locate(std::size_t position) const;
    [[nodiscard]] char at(std::size_t position) const {
        return position < text_.size() ? text_[position] : 0;
    }

    const SourceMap& sources_;
    NameTable& names_;
    std::string_view text_;
    Location start_;
    /// The text without trigraphs and backslash-newlines, if it has any, and the bytes lost before each
    /// position.
    std::string spliced_;
    std::vector<std::pair<std::size_t, std::size_t>> lost_;
    std::size_t position_ = 0;
    Location line_end_ = 0;
    Token ahead_;
};

/// `__packed__` is `packed`.
constexpr std::string_view attribute_name(std::string_view text) {
    const bool wrapped = text.size() > 4 && text.starts_with("__") && text.ends_with("__");
    return wrapped ? text.substr(2, text.size() - 4) : text;
}

/// As a string literal, with its quotes.
std::string string_literal(std::string_view bytes);

} // namespace lazycl::clc
