// What a condition can ask of the compiler: `defined`, `__has_include` and their like.
#include "clc/preprocess/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {
namespace {

/// Those that have their effect, and hints that have none on any result.
constexpr std::string_view known_attributes[] = {
    "aligned",
    "always_inline",
    "const",
    "ext_vector_type",
    "noinline",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "pure",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
};

bool is_inquiry(std::string_view name) {
    return name == "__has_include" || name == "__has_attribute" || name == "__has_builtin" ||
           name == "__has_feature" || name == "__has_extension";
}

} // namespace

// A source for 1.2 that asks `#ifdef __has_include` must keep the branch that it has always had. One that
// goes on to use it in the same condition has no other.
bool Preprocessor::is_defined(const Name& name) const {
    if (name.macro || !is_inquiry(name.text)) return name.macro != nullptr;
    const auto uses = [&](const Token& token, const Token& next) {
        return token.name == &name && next.is("(");
    };
    return options_.version >= 200 || std::ranges::adjacent_find(condition_, uses) != condition_.end();
}

// defined name | defined ( name )
Token Preprocessor::defined_operator(const Token& keyword) {
    Token name = next_unexpanded();
    const bool bracketed = name.is("(");
    if (bracketed) name = next_unexpanded();
    if (!name.is_identifier() || (bracketed && !next_unexpanded().is(")")))
        sources_.fail(keyword.location, "'defined' takes one macro name");
    return make_token(Token::Kind::number, is_defined(*name.name) ? "1" : "0", keyword.location);
}

bool Preprocessor::answer(const Token& keyword, const Tokens& operand) {
    const Location at = keyword.location;
    if (keyword.is("__has_include")) {
        std::optional<HeaderName> header = header_name(operand);
        if (!header) header = header_name(expand_all(operand, at));
        if (!header) sources_.fail(at, "'__has_include' takes \"FILE\" or <FILE>");
        return includes_.find(*header, files_.back().file, at) != nullptr;
    }
    if (operand.size() != 1 || !operand[0].is_identifier())
        sources_.fail(at, fmt::format("'{}' takes one name", keyword.text()));
    // No compiler's own built-ins or features are there.
    return keyword.is("__has_attribute") &&
           std::ranges::count(known_attributes, attribute_name(operand[0].text())) != 0;
}

Token Preprocessor::inquiry(const Token& keyword) {
    if (keyword.is("defined")) return defined_operator(keyword);
    if (!is_inquiry(keyword.text())) return keyword;
    if (const Token after = next_unexpanded(); !after.is("(")) {
        if (!after.is_end()) contexts_.push_back({{after}});
        return keyword;
    }
    const Macro shape{.kind = Macro::Kind::function, .parameters = 1};
    const bool yes = answer(keyword, arguments(keyword, shape)[0]);
    return make_token(Token::Kind::number, yes ? "1" : "0", keyword.location);
}

} // namespace lazycl::clc
