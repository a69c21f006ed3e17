#include "clc/preprocess/preprocessor.hpp"

#include "clc/limits.hpp"
#include "clc/preprocess/literals.hpp"

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace lazycl::clc {
namespace {

constexpr std::string_view predefined_macros =
#include "predefined.cl.inc"
    ;
constexpr std::string_view later_macros =
#include "predefined_2_0.cl.inc"
    ;

bool opens_conditional(const Token& name) { return name.is("if") || name.is("ifdef") || name.is("ifndef"); }
bool ends_group(const Token& name) { return name.is("elif") || name.is("else") || name.is("endif"); }

} // namespace

Preprocessor::Preprocessor(SourceMap& sources, NameTable& names, Includes& includes, const Options& options)
    : sources_(sources), names_(names), includes_(includes), options_(options) {
    using enum Macro::Kind;
    for (const auto& [text, kind] :
         {std::pair{"__FILE__", file}, {"__LINE__", line}, {"__COUNTER__", counter}, {"_Pragma", pragma}}) {
        Name* name = names_.intern(text);
        name->macro = &macros_.emplace_back(Macro{kind});
        name->predefined = true;
    }
    if (options.version >= 200)
        for (const std::string_view text : {"generic", "__generic"})
            names_.intern(text)->word = Word::generic;
}

std::vector<Token> Preprocessor::run() {
    // First in the source map, so that an error with no place names it.
    const SourceMap::Text& text = includes_.open(includes_.main_file(), 0, 0);
    read_directives("<predefined>", predefined_macros);
    read_directives(
        "<predefined>",
        fmt::format("#define __OPENCL_VERSION__ {0}\n#define __OPENCL_C_VERSION__ {0}", options_.version));
    if (options_.version >= 200) read_directives("<predefined>", later_macros);
    predefining_ = false;
    // The vendor decides; if it has half, the kernels that ask for it must have been seen.
    if (options_.native) read_directives("<predefined>", "#define cl_khr_fp16 1");
    for (const std::string& line : options_.directives) read_directives("<options>", line);

    files_.emplace_back(sources_, names_, text, includes_.main_file());
    Tokens tokens;
    for (;;) {
        const Token token = tokens.emplace_back(next());
        if (token.is_end()) return tokens;
        if (tokens.size() > limits::tokens)
            sources_.fail(token.location,
                          fmt::format("the program has more tokens than the limit of {}", limits::tokens));
        if (packing_.back() != 0 && (token.name->word == Word::struct_ || token.name->word == Word::union_)) {
            const Token limit =
                make_token(Token::Kind::number, std::to_string(packing_.back()), token.location);
            const Tokens added = attribute("lazycl_pack", {limit}, token.location);
            tokens.insert(tokens.end(), added.begin(), added.end());
        }
    }
}

void Preprocessor::read_directives(std::string name, std::string_view text) {
    files_.emplace_back(sources_, names_, sources_.add(std::move(name), text), includes_.main_file());
    next_from_file();
    files_.pop_back();
}

Token Preprocessor::next_from_file() {
    for (;;) {
        OpenFile& file = files_.back();
        const Token token = file.lexer.next();
        if (token.starts_line && token.is("#")) {
            directive(token);
            if (!contexts_.empty()) return next_unexpanded();
            continue;
        }
        if (!token.is_end()) return token;
        if (!file.conditionals.empty())
            sources_.fail(file.conditionals.back().location, "this conditional has no #endif");
        if (files_.size() == 1) return token;
        files_.pop_back();
    }
}

void Preprocessor::directive(const Token& hash) {
    Lexer& lexer = files_.back().lexer;
    if (lexer.peek().starts_line) return;
    const Token name = lexer.peek().kind == Token::Kind::number ? hash : lexer.next();
    const Tokens line = lexer.rest_of_line();
    if (name.is("define")) return define(name, line);
    if (opens_conditional(name)) return open_conditional(hash, name, line);
    if (name.is("include")) return include(name, line);
    if (name.is("line") || name.is("#")) return renumber(name, line);
    if (name.is("pragma")) return pragma(line);
    if (name.is("undef")) {
        macro_name(name, line).macro = nullptr;
    } else if (ends_group(name)) {
        if (!enters_group(name, line)) skip_groups();
    } else if (name.is("warning") || options_.native) {
        // What a native kernel demands of its compiler is for that compiler to answer.
    } else if (name.is("error")) {
        std::string message = "#error";
        for (const Token& token : line) message.append(token.after_space ? " " : "").append(token.text());
        sources_.fail(name.location, message);
    } else {
        sources_.fail(name.location, fmt::format("unknown directive '#{}'", name.text()));
    }
}

Name& Preprocessor::macro_name(const Token& directive, const Tokens& line) {
    if (line.empty() || !line[0].is_identifier() || line[0].is("defined"))
        sources_.fail((line.empty() ? directive : line[0]).location,
                      fmt::format("expected a macro name after #{}", directive.text()));
    return *line[0].name;
}

bool Preprocessor::condition(const Token& name, const Tokens& line) {
    if (name.is("ifdef") || name.is("ifndef")) return is_defined(macro_name(name, line)) == name.is("ifdef");
    condition_ = line;
    const Tokens tokens = expand_all(line, name.location);
    condition_ = {};
    return evaluate_condition(sources_, tokens, name.location);
}

void Preprocessor::open_conditional(const Token& hash, const Token& name, const Tokens& line) {
    OpenFile& file = files_.back();
    const bool taken = condition(name, line);
    const bool may_guard = name.is("ifndef") && hash.location == file.first_token;
    file.conditionals.push_back({name.location, taken, false, may_guard ? line[0].name : nullptr});
    if (!taken) skip_groups();
}

/// Handles #elif, #else or #endif, and says whether the lines after it count.
bool Preprocessor::enters_group(const Token& name, const Tokens& line) {
    OpenFile& file = files_.back();
    if (file.conditionals.empty()) sources_.fail(name.location, fmt::format("#{} without #if", name.text()));
    Conditional& conditional = file.conditionals.back();
    if (name.is("endif")) {
        if (conditional.guard && file.lexer.peek().is_end()) file.file.guard = conditional.guard;
        file.conditionals.pop_back();
        return true;
    }
    if (conditional.had_else) sources_.fail(name.location, fmt::format("#{} after #else", name.text()));
    conditional.had_else = name.is("else");
    conditional.guard = nullptr;
    if (conditional.taken) return false;
    conditional.taken = conditional.had_else || condition(name, line);
    return conditional.taken;
}

void Preprocessor::skip_groups() {
    Lexer& lexer = files_.back().lexer;
    for (std::size_t depth = 0; !lexer.peek().is_end();) {
        const Token hash = lexer.next();
        if (!hash.starts_line || !hash.is("#") || lexer.peek().starts_line) continue;
        const Token name = lexer.next();
        if (opens_conditional(name))
            ++depth;
        else if (depth > 0)
            depth -= name.is("endif");
        else if (ends_group(name) && enters_group(name, lexer.rest_of_line()))
            return;
    }
}

void Preprocessor::include(const Token& name, const Tokens& line) {
    std::optional<HeaderName> header = header_name(line);
    if (!header) header = header_name(expand_all(line, name.location));
    if (!header) sources_.fail(name.location, "expected \"FILE\" or <FILE> after #include");
    OpenFile& from = files_.back();
    const Location at = line[0].location;
    SourceFile* file = includes_.find(*header, from.file, at);
    if (!file && options_.native && header->angled) return; // the vendor may have it
    if (!file)
        sources_.fail(
            at, fmt::format("can't find the included file '{}'. Name its folder with -I.", header->text));
    from.file.included[name.location - from.start] = file;
    if (file->once || (file->guard && file->guard->macro)) return;
    files_.emplace_back(sources_, names_, includes_.open(*file, files_.size(), at), *file);
}

void Preprocessor::renumber(const Token& name, const Tokens& line) {
    const Tokens tokens = expand_all(line, name.location);
    const std::string_view digits = tokens.empty() ? "" : tokens[0].text();
    std::int32_t number = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (error != std::errc{} || end != digits.data() + digits.size() ||
        (tokens.size() > 1 && tokens[1].kind != Token::Kind::string))
        sources_.fail(name.location, "expected a line number, and perhaps a file name in quotes");
    sources_.renumber(files_.back().lexer.line_end(), std::max(number, 1),
                      tokens.size() > 1 ? std::optional(string_value(sources_, tokens[1])) : std::nullopt);
}

Preprocessor::Tokens Preprocessor::attribute(std::string_view name, const Tokens& arguments, Location at) {
    Tokens tokens = tokenize(fmt::format("__attribute__(({}()))", name), at);
    tokens.insert(tokens.end() - 3, arguments.begin(), arguments.end());
    return tokens;
}

void Preprocessor::pragma(const Tokens& line) {
    if (line.empty()) return;
    const Token& name = line[0];
    if (name.is("once")) {
        files_.back().file.once = true;
    } else if (name.is("pack")) {
        pack(line);
    } else if (name.is("unroll") || name.is("nounroll")) {
        const Tokens count =
            name.is("unroll") ? Tokens(line.begin() + 1, line.end()) : tokenize("1", name.location);
        contexts_.push_back({attribute("opencl_unroll_hint", count, name.location)});
    }
}

// pack ( ) | pack ( N ) | pack ( push [, N] ) | pack ( pop )
void Preprocessor::pack(const Tokens& line) {
    const Tokens tokens = expand_all(Tokens(line.begin() + 1, line.end()), line[0].location);
    if (tokens.size() == 2) packing_.back() = 0;
    for (const Token& token : tokens) {
        if (token.is("push")) packing_.push_back(packing_.back());
        if (token.is("pop") && packing_.size() > 1) packing_.pop_back();
        if (token.kind != Token::Kind::number) continue;
        packing_.back() = number_value(sources_, token, false).bits;
        if (std::popcount(packing_.back()) > 1 || packing_.back() > 128)
            sources_.fail(token.location, "#pragma pack takes a power of two up to 128");
    }
}

} // namespace lazycl::clc
