// Defining and expanding macros. A macro is marked while its replacement is being read, which is what keeps
// it from expanding again.
#include "clc/limits.hpp"
#include "clc/preprocess/literals.hpp"
#include "clc/preprocess/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {

// parameters: ( ) | ( name, ... [, "..."] ) | ( name, ... name "..." )
std::vector<const Name*> Preprocessor::macro_parameters(Macro& macro, const Tokens& line,
                                                        std::size_t& position) {
    const auto take = [&]() -> const Token& {
        if (position == line.size())
            sources_.fail(line.back().location, "the macro's parameters have no ')'");
        return line[position++];
    };
    std::vector<const Name*> names;
    for (;;) {
        const Token& token = take();
        if (token.is(")") && names.empty()) return names;
        macro.variadic = token.is("...");
        if (!macro.variadic && !token.is_identifier())
            sources_.fail(token.location, "expected a parameter name");
        if (std::find(names.begin(), names.end(), token.name) != names.end())
            sources_.fail(token.location, fmt::format("there are two parameters named '{}'", token.text()));
        if (names.size() == limits::members)
            sources_.fail(token.location,
                          fmt::format("more parameters than the limit of {}", limits::members));
        names.push_back(macro.variadic ? names_.intern("__VA_ARGS__") : token.name);
        const Token* after = &take();
        if (!macro.variadic && after->is("...")) {
            macro.variadic = true;
            after = &take();
        }
        if (after->is(")")) return names;
        if (macro.variadic || !after->is(",")) sources_.fail(after->location, "expected ',' or ')'");
    }
}

void Preprocessor::define(const Token& directive, const Tokens& line) {
    Name& name = macro_name(directive, line);
    Macro& macro = macros_.emplace_back();
    std::size_t position = 1;
    std::unordered_map<const Name*, int> parameters;
    if (line.size() > 1 && line[1].is("(") && !line[1].after_space) {
        macro.kind = Macro::Kind::function;
        position = 2;
        for (const Name* parameter : macro_parameters(macro, line, position))
            parameters[parameter] = static_cast<int>(macro.parameters++);
    }
    for (bool pasted = false; position < line.size(); ++position) {
        Macro::Piece piece{.token = line[position], .pasted = pasted};
        pasted = piece.token.is("##");
        if (pasted && (macro.body.empty() || position + 1 == line.size()))
            sources_.fail(piece.token.location, "'##' needs a token on each side");
        if (pasted) continue;
        piece.stringize = macro.kind == Macro::Kind::function && piece.token.is("#");
        if (piece.stringize && position + 1 < line.size()) ++position;
        if (const auto found = parameters.find(line[position].name); found != parameters.end())
            piece.parameter = found->second;
        else if (piece.stringize)
            sources_.fail(piece.token.location, "'#' must be followed by a parameter of the macro");
        macro.body.push_back(piece);
    }
    name.macro = &macro;
    name.predefined |= predefining_;
}

void Preprocessor::charge(std::size_t tokens, std::size_t bytes, Location at) {
    if ((expanded_tokens_ += tokens) > limits::expanded_tokens)
        sources_.fail(at,
                      fmt::format("macro expansion passes the limit of {} tokens", limits::expanded_tokens));
    if ((expanded_bytes_ += bytes) > limits::expanded_bytes)
        sources_.fail(
            at, fmt::format("macro expansion passes the limit of {} MiB", limits::expanded_bytes >> 20));
}

Token Preprocessor::make_token(Token::Kind kind, std::string_view text, Location at) {
    charge(1, text.size(), at);
    return {.kind = kind, .expanded = true, .location = at, .name = names_.intern(text)};
}

Preprocessor::Tokens Preprocessor::tokenize(std::string_view text, Location at) {
    charge(1, text.size(), at);
    Lexer lexer(sources_, names_, text, at);
    Tokens tokens;
    while (!lexer.peek().is_end()) {
        Token& token = tokens.emplace_back(lexer.next());
        token.location = at;
        token.expanded = true;
    }
    return tokens;
}

Token Preprocessor::next_unexpanded() {
    while (!contexts_.empty()) {
        Context& context = contexts_.back();
        if (context.position < context.tokens.size()) {
            Token token = context.tokens[context.position++];
            if (token.name->macro && token.name->macro->expanding) token.painted = true;
            return token;
        }
        if (context.closed) return {.name = names_.intern("")};
        if (context.macro) context.macro->expanding = false;
        contexts_.pop_back();
    }
    return next_from_file();
}

Token Preprocessor::next() {
    for (;;) {
        const Token token = next_unexpanded();
        if (!condition_.empty() && !token.name->macro) return inquiry(token);
        if (!token.name->macro || token.painted || !expand(token, *token.name->macro)) return token;
    }
}

Preprocessor::Tokens Preprocessor::expand_all(Tokens tokens, Location at) {
    if (++nesting_ > limits::nesting)
        sources_.fail(at, fmt::format("macro calls nest deeper than the limit of {}", limits::nesting));
    contexts_.push_back({.tokens = std::move(tokens), .closed = true});
    Tokens result;
    for (Token token = next(); !token.is_end(); token = next()) result.push_back(token);
    contexts_.pop_back();
    --nesting_;
    return result;
}

/// False for the name of a function-like macro that is not called.
bool Preprocessor::expand(const Token& name, Macro& macro) {
    const Location at = name.location;
    const auto become = [&](Token::Kind kind, const std::string& text) {
        Token token = make_token(kind, text, at);
        token.after_space = name.after_space;
        contexts_.push_back({{token}});
    };
    switch (macro.kind) {
    case Macro::Kind::file:
        become(Token::Kind::string, string_literal(sources_.line_of(at).file));
        return true;
    case Macro::Kind::line:
        become(Token::Kind::number, std::to_string(sources_.line_of(at).line));
        return true;
    case Macro::Kind::counter: become(Token::Kind::number, std::to_string(counter_++)); return true;
    case Macro::Kind::pragma:
        // Inside an argument it waits for the rescan, where it is known to be part of the program.
        if (nesting_ == 0) pragma_operator(name);
        return nesting_ == 0;
    default: break;
    }
    std::vector<Tokens> given;
    if (macro.kind == Macro::Kind::function) {
        const Token after = next_unexpanded();
        if (!after.is("(")) {
            if (!after.is_end()) contexts_.push_back({{after}});
            return false;
        }
        given = arguments(name, macro);
    }
    Tokens replacement = substitute(name, macro, given);
    contexts_.push_back({.tokens = std::move(replacement), .macro = &macro});
    macro.expanding = true;
    return true;
}

// _Pragma ( string )
void Preprocessor::pragma_operator(const Token& name) {
    const Macro shape{.kind = Macro::Kind::function, .parameters = 1};
    Tokens operand;
    if (next_unexpanded().is("(")) operand = expand_all(arguments(name, shape)[0], name.location);
    if (operand.size() != 1 || operand[0].kind != Token::Kind::string)
        sources_.fail(name.location, "_Pragma takes one string literal in brackets");
    const std::string text = string_value(sources_, operand[0]);
    pragma(tokenize(std::string_view(text).substr(0, text.find("/*")), name.location));
}

std::vector<Preprocessor::Tokens> Preprocessor::arguments(const Token& name, const Macro& macro) {
    std::vector<Tokens> given(1);
    for (std::size_t depth = 0;;) {
        const Token token = next_unexpanded();
        if (token.is_end())
            sources_.fail(name.location, fmt::format("the call of macro '{}' has no ')'", name.text()));
        charge(1, 0, name.location);
        if (depth == 0 && token.is(")")) break;
        if (depth == 0 && token.is(",") && !(macro.variadic && given.size() == macro.parameters)) {
            given.emplace_back();
            continue;
        }
        depth += token.is("(");
        depth -= token.is(")");
        given.back().push_back(token);
    }
    if (macro.parameters == 0 && given.size() == 1 && given[0].empty()) given.clear();
    if (macro.variadic && given.size() + 1 == macro.parameters) given.emplace_back();
    if (given.size() != macro.parameters)
        sources_.fail(name.location, fmt::format("macro '{}' takes {} argument(s), but {} came", name.text(),
                                                 macro.parameters - macro.variadic, given.size()));
    return given;
}

Preprocessor::Tokens Preprocessor::substitute(const Token& name, const Macro& macro,
                                              const std::vector<Tokens>& arguments) {
    const Location at = name.location;
    charge(macro.body.size() + 1, 0, at);
    std::vector<std::optional<Tokens>> expanded(arguments.size());
    Tokens result;
    result.reserve(macro.body.size());
    // Where the operands that ## is joining began. While it is the end, they were all empty.
    std::size_t chain = 0;
    for (std::size_t i = 0; i < macro.body.size(); ++i) {
        const Macro::Piece& piece = macro.body[i];
        Token single = piece.stringize ? stringize(arguments[piece.parameter], at) : piece.token;
        single.location = at;
        std::span<const Token> tokens(&single, 1);
        if (piece.parameter >= 0 && !piece.stringize) {
            std::optional<Tokens>& cached = expanded[piece.parameter];
            const bool raw = piece.pasted || (i + 1 < macro.body.size() && macro.body[i + 1].pasted);
            if (!raw && !cached) cached = expand_all(arguments[piece.parameter], at);
            tokens = raw ? arguments[piece.parameter] : *cached;
            charge(tokens.size(), 0, at);
        }
        if (!piece.pasted) chain = result.size();
        const bool joins = result.size() > chain;
        const bool is_rest = macro.variadic && piece.parameter + std::size_t{1} == macro.parameters;
        if (joins && is_rest && result.back().is(",")) {
            // `, ## __VA_ARGS__` drops the comma when there are no arguments.
            if (tokens.empty()) result.pop_back();
        } else if (joins && !tokens.empty()) {
            result.back() = paste(result.back(), tokens[0]);
            tokens = tokens.subspan(1);
        }
        const std::size_t first = result.size();
        result.insert(result.end(), tokens.begin(), tokens.end());
        if (!joins && !tokens.empty()) result[first].after_space = piece.token.after_space;
    }
    std::size_t bytes = 0;
    for (Token& token : result) {
        token.expanded = true;
        bytes += token.text().size();
    }
    charge(0, bytes, at);
    if (!result.empty()) result[0].after_space = name.after_space;
    return result;
}

Token Preprocessor::stringize(const Tokens& tokens, Location at) {
    std::string text = "\"";
    for (const Token& token : tokens) {
        if (token.after_space && &token != tokens.data()) text += ' ';
        const bool is_quoted = token.kind == Token::Kind::string || token.kind == Token::Kind::character;
        for (const char c : token.text()) {
            if (c == '"' || (is_quoted && c == '\\')) text += '\\';
            text += c;
        }
    }
    const Tokens made = tokenize(text + '"', at);
    if (made.size() != 1 || made[0].kind != Token::Kind::string)
        sources_.fail(at, "'#' doesn't give a valid string literal here");
    return made[0];
}

Token Preprocessor::paste(const Token& left, const Token& right) {
    const std::string text = left.name->text + right.name->text;
    const Tokens made = text.starts_with("/*") ? Tokens{} : tokenize(text, left.location);
    if (made.size() != 1)
        sources_.fail(left.location, fmt::format("'##' gives '{}', which is not one token", text));
    Token token = made[0];
    token.after_space = left.after_space;
    return token;
}

} // namespace lazycl::clc
