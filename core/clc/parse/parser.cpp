// Reading tokens, and the program as a whole.
#include "clc/parse/parser.hpp"

#include "clc/limits.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

int bracket_step(const Token& token) {
    if (token.is("(") || token.is("[") || token.is("{")) return 1;
    return token.is(")") || token.is("]") || token.is("}") ? -1 : 0;
}

} // namespace

Parser::Parser(Program& program, std::span<const Token> tokens, const Options& options)
    : program_(program), tokens_(tokens), options_(options), checker_(program, options.version) {}

Parser::Level::Level(Parser& parser) : parser_(parser) {
    if (parser.depth_ == limits::tree_depth)
        parser.checker_.fail(parser.peek().location, "the code nests deeper than the limit of {}",
                             limits::tree_depth);
    ++parser.depth_;
}

const Token& Parser::take() {
    const Token& token = peek();
    if (!token.is_end()) ++position_;
    return token;
}

bool Parser::accept(std::string_view text) {
    const bool found = peek().is(text);
    if (found) ++position_;
    return found;
}

bool Parser::accept(Word word) {
    const bool found = peek().name->word == word;
    if (found) ++position_;
    return found;
}

void Parser::expect(std::string_view text) {
    if (accept(text)) return;
    // A forgotten ';' belongs to the line before.
    if (text == ";" && position_ > 0 && peek().starts_line && peek().kind != Token::Kind::stray) {
        const Token& last = tokens_[position_ - 1];
        checker_.fail(last.location + (last.expanded ? 0 : last.text().size()), "expected ';'");
    }
    fail_expected(fmt::format("'{}'", text));
}

bool Parser::at_name(std::size_t ahead) const {
    return peek(ahead).is_identifier() && peek(ahead).name->word == Word::none;
}

const Token& Parser::expect_name(std::string_view what) {
    if (!at_name()) fail_expected(what);
    return take();
}

void Parser::fail_expected(std::string_view what) const {
    const Token& token = peek();
    if (token.is_end()) checker_.fail(token.location, "expected {}, but the source ends here", what);
    if (token.name->word == Word::asm_) fail_unknown(token, what);
    if (token.kind != Token::Kind::stray)
        checker_.fail(token.location, "expected {}, not '{}'", what, token.text().substr(0, 80));
    if (token.text()[0] == '"' || token.text()[0] == '\'')
        checker_.fail(token.location, "this quote is never closed");
    checker_.fail(token.location, "stray '{}' (byte {:#04x}) in the program", token.text().substr(0, 4),
                  static_cast<unsigned char>(token.text()[0]));
}

void Parser::fail_unknown(const Token& name, std::string_view what) const {
    check_not_refused(name);
    if (const std::string_view reason = refusal(name.text(), options_.version); !reason.empty())
        checker_.refuse(name.location, "'{}' is refused: {}", name.text(), reason);
    checker_.fail(name.location, "unknown {} '{}'", what, name.text());
}

/// Skips one token, or from an opening bracket to the one that closes it.
void Parser::skip_brackets() {
    const Token& first = take();
    for (int depth = bracket_step(first); depth > 0; depth += bracket_step(take())) {
        if (peek().is_end()) checker_.fail(first.location, "this '{}' is never closed", first.text());
        if (!options_.native && (peek().kind == Token::Kind::stray || peek().is("#"))) fail_expected("')'");
    }
}

void Parser::open_scope() {
    symbols_.open();
    tags_.open();
}

void Parser::close_scope() {
    symbols_.close();
    tags_.close();
}

void Parser::declare(const Name* name, Location at, const Symbol& symbol) {
    if (symbols_.find(name, true)) checker_.fail(at, "'{}' is already declared in this scope", name->text);
    symbols_.add(name, symbol);
}

// translation-unit: (declaration | ;)*
std::vector<const Function*> Parser::translation_unit() {
    while (!peek().is_end()) {
        if (accept(";")) continue;
        if (peek().is("}")) checker_.fail(peek().location, "stray '}}': there is no '{{' left to close");
        outer_declaration();
    }
    if (!options_.native) order_functions();
    std::vector<const Function*> kernels;
    for (const Function* function : definitions_) {
        std::string& error = facts_[function].error;
        try {
            if (function->is_kernel && error.empty()) check_kernel(*function);
        } catch (const RefusedCode& refused) {
            error = refused.what();
        }
        if (first_refusal_.empty()) first_refusal_ = error;
        if (function->is_kernel && error.empty()) kernels.push_back(function);
        if (function->is_kernel && !error.empty()) refused_kernels_.push_back({function->name, error});
    }
    if (kernels.empty() && refused_kernels_.empty() && !first_refusal_.empty())
        throw CompileError(first_refusal_);
    return kernels;
}

bool Parser::has_later_language() const {
    const auto is_half_value = [](const Expr& expr) {
        return !expr.is_lvalue && expr.type->scalar == Scalar::f16;
    };
    return has_later_language_ || !first_refusal_.empty() ||
           std::ranges::any_of(program_.expr_arena, is_half_value);
}

void Parser::order_functions() {
    Location undefined_use = 0;
    for (const auto& [name, declared] : externs_) undefined_use = std::max(undefined_use, declared.second);
    if (undefined_use != 0)
        checker_.fail(undefined_use, "this constant is declared extern but never defined");

    std::unordered_set<const Function*> open;
    for (Function* function : definitions_) place_function(*function, function->location, open);

    // Overloads get names of their own.
    std::unordered_set<std::string> taken;
    for (const Function* function : definitions_) taken.insert(function->name);
    std::unordered_map<std::string, std::size_t> last_number;
    for (Function* function : definitions_) {
        const std::string name = function->name;
        std::size_t& number = last_number[name];
        if (++number == 1) continue;
        if (function->is_kernel)
            checker_.fail(function->location, "the kernel '{}' can't be an overload", name);
        while (!taken.insert(function->name = fmt::format("{}_{}", name, number)).second) ++number;
    }
}

/// Lists a function after those that it calls, unless it or one of those gets an error. `open` has the chain
/// of calls that led here.
void Parser::place_function(Function& function, Location at, std::unordered_set<const Function*>& open) {
    std::vector<const Function*>& placed = program_.functions;
    if (function.index < placed.size() && placed[function.index] == &function) return;
    FunctionFacts& facts = facts_[&function];
    if (!facts.error.empty()) return;
    if (!facts.defined || !open.insert(&function).second) {
        facts.error = program_.sources.describe(
            at, facts.defined
                    ? fmt::format("recursion is not allowed: this call leads back to '{}'", function.name)
                    : fmt::format("'{}' is declared but never defined", function.name));
        return;
    }
    std::size_t deepest = 0;
    std::unordered_set<const Function*> seen;
    for (const auto& [callee, location] : facts.calls) {
        if (open.size() > limits::tree_depth) deepest = open.size();
        if (deepest > limits::tree_depth || !seen.insert(callee).second) continue;
        place_function(*const_cast<Function*>(callee), location, open);
        if (facts.error.empty()) facts.error = facts_[callee].error;
        function.callees.push_back(callee);
        deepest = std::max(deepest, facts_[callee].depth);
    }
    if ((facts.depth += deepest) > limits::tree_depth)
        checker_.fail(function.location, "'{}' and what it calls nest deeper than the limit of {}",
                      function.name, limits::tree_depth);
    open.erase(&function);
    if (!facts.error.empty()) return;
    function.index = placed.size();
    placed.push_back(&function);
}

} // namespace lazycl::clc
