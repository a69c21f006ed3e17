// The C99 preprocessor. Directives are in preprocessor.cpp, expansion in macros.cpp, #if in condition.cpp,
// and `defined`, `__has_include` and the like in inquiries.cpp.
#pragma once

#include "clc/preprocess/includes.hpp"
#include "clc/preprocess/options.hpp"

namespace lazycl::clc {

struct Macro {
    enum class Kind : std::uint8_t { object, function, file, line, counter, pragma };
    struct Piece {
        Token token;
        /// The parameter that it names, or -1.
        int parameter = -1;
        bool stringize = false;
        /// A ## comes before it.
        bool pasted = false;
    };
    Kind kind = Kind::object;
    /// The variable arguments count as the last one.
    std::size_t parameters = 0;
    bool variadic = false;
    bool expanding = false;
    std::vector<Piece> body;
};

/// The value of an #if whose macros and `defined` are already replaced.
bool evaluate_condition(const SourceMap& sources, std::span<const Token> tokens, Location at);

class Preprocessor {
public:
    Preprocessor(SourceMap& sources, NameTable& names, Includes& includes, const Options& options);

    /// The whole program, with an end token. `#pragma unroll` comes out as the attribute opencl_unroll_hint,
    /// and
    /// `#pragma pack` as the attribute lazycl_pack on each struct and union.
    std::vector<Token> run();

private:
    using Tokens = std::vector<Token>;

    struct Conditional {
        Location location = 0;
        bool taken = false;
        bool had_else = false;
        /// Set for an #ifndef that opens its file.
        const Name* guard = nullptr;
    };
    struct OpenFile {
        OpenFile(const SourceMap& sources, NameTable& names, const SourceMap::Text& text, SourceFile& file)
            : lexer(sources, names, text.bytes, text.start), file(file), start(text.start),
              first_token(lexer.peek().location) {}
        Lexer lexer;
        SourceFile& file;
        Location start;
        Location first_token;
        std::vector<Conditional> conditionals;
    };
    /// Tokens that are read before the file goes on.
    struct Context {
        Tokens tokens;
        std::size_t position = 0;
        Macro* macro = nullptr;
        /// Reading stops at its end: it is an argument or a directive's line.
        bool closed = false;
    };

    // preprocessor.cpp
    void read_directives(std::string name, std::string_view text);
    Token next_from_file();
    void directive(const Token& hash);
    void open_conditional(const Token& hash, const Token& name, const Tokens& line);
    bool enters_group(const Token& name, const Tokens& line);
    void skip_groups();
    bool condition(const Token& name, const Tokens& line);
    void include(const Token& name, const Tokens& line);
    void renumber(const Token& name, const Tokens& line);
    void pragma(const Tokens& line);
    void pack(const Tokens& line);
    Tokens attribute(std::string_view name, const Tokens& arguments, Location at);
    Name& macro_name(const Token& directive, const Tokens& line);

    // macros.cpp
    void define(const Token& directive, const Tokens& line);
    std::vector<const Name*> macro_parameters(Macro& macro, const Tokens& line, std::size_t& position);
    Token next_unexpanded();
    Token next();
    Tokens expand_all(Tokens tokens, Location at);
    bool expand(const Token& name, Macro& macro);
    void pragma_operator(const Token& name);
    std::vector<Tokens> arguments(const Token& name, const Macro& macro);
    Tokens substitute(const Token& name, const Macro& macro, const std::vector<Tokens>& arguments);
    Token stringize(const Tokens& tokens, Location at);
    Token paste(const Token& left, const Token& right);
    Token make_token(Token::Kind kind, std::string_view text, Location at);
    Tokens tokenize(std::string_view text, Location at);
    void charge(std::size_t tokens, std::size_t bytes, Location at);

    // inquiries.cpp
    [[nodiscard]] bool is_defined(const Name& name) const;
    /// The number that the token and its operand stand for in a condition, or else the token.
    Token inquiry(const Token& keyword);
    Token defined_operator(const Token& keyword);
    bool answer(const Token& keyword, const Tokens& operand);

    SourceMap& sources_;
    NameTable& names_;
    Includes& includes_;
    const Options& options_;
    std::deque<OpenFile> files_;
    std::vector<Context> contexts_;
    std::deque<Macro> macros_;
    /// The limit on members' alignment, last, and those pushed before it. 0 is none.
    std::vector<std::uint64_t> packing_{0};
    bool predefining_ = true;
    /// The line of the #if that is being expanded.
    std::span<const Token> condition_;
    std::size_t nesting_ = 0;
    std::size_t expanded_tokens_ = 0;
    std::size_t expanded_bytes_ = 0;
    std::size_t counter_ = 0;
};

} // namespace lazycl::clc
