#include "clc/portable.hpp"

#include "clc/preprocess/lexer.hpp"

namespace lazycl::clc {
namespace {

/// No conditional is: whatever name it tests, some vendor may define.
bool is_portable_directive(const Token& name, const Token& next) {
    if (name.is("pragma")) return next.is("OPENCL") || next.is("unroll") || next.is("nounroll");
    return name.is("define") || name.is("undef") || name.is("line");
}

bool is_portable_token(const Token& token) {
    // These choose a name, a type or a function by something that may be the vendor's.
    if (token.is("##") || token.is("overloadable") || token.name->word == Word::typeof_) return false;
    const std::string_view text = token.text();
    const bool reserved =
        text.size() > 1 && text[0] == '_' && (text[1] == '_' || (text[1] >= 'A' && text[1] <= 'Z'));
    return !reserved || token.name->word != Word::none;
}

} // namespace

bool is_portable_text(std::string_view text) {
    // Compilers differ over trigraphs, and one can make a comment swallow the next line.
    if (text.find("?\?") != std::string_view::npos) return false;
    SourceMap sources;
    NameTable names;
    const SourceMap::Text& added = sources.add("", text);
    for (Lexer lexer(sources, names, added.bytes, added.start); !lexer.peek().is_end();) {
        const Token token = lexer.next();
        if (!is_portable_token(token)) return false;
        if (!token.starts_line || !token.is("#") || lexer.peek().starts_line) continue;
        const Token name = lexer.next();
        if (!is_portable_directive(name, lexer.peek())) return false;
    }
    return true;
}

bool may_declare(std::string_view text, std::string_view name) {
    SourceMap sources;
    NameTable names;
    const SourceMap::Text& added = sources.add("", text);
    int depth = 0;
    bool in_directive = false;
    for (Lexer lexer(sources, names, added.bytes, added.start); !lexer.peek().is_end();) {
        const Token token = lexer.next();
        if (token.starts_line) in_directive = token.is("#");
        if (lexer.peek().is(name) && (token.is("define") || token.is("void"))) return true;
        if (in_directive) continue;
        depth += token.is("{") - token.is("}");
        if (depth <= 0 && token.is(name)) return true;
    }
    return false;
}

} // namespace lazycl::clc
