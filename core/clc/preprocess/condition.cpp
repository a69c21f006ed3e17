// The expression of an #if, in which every number is a long or a ulong.
#include "clc/limits.hpp"
#include "clc/preprocess/literals.hpp"
#include "clc/preprocess/preprocessor.hpp"
#include "clc/tree/fold.hpp"

#include <fmt/core.h>

namespace lazycl::clc {
namespace {

class ConditionParser {
public:
    ConditionParser(const SourceMap& sources, std::span<const Token> tokens, Location at)
        : sources_(sources), tokens_(tokens), at_(at) {}

    bool whole() {
        const Number result = conditional(true);
        if (!tokens_.empty()) fail(fmt::format("unexpected '{}' in this condition", tokens_[0].text()));
        return result.bits != 0;
    }

private:
    struct Number {
        std::uint64_t bits = 0;
        bool is_unsigned = false;
    };

    [[noreturn]] void fail(std::string_view message) const {
        sources_.fail(tokens_.empty() ? at_ : tokens_[0].location, message);
    }

    const Token& take() {
        if (tokens_.empty()) fail("this condition ends too early");
        const Token& token = tokens_[0];
        tokens_ = tokens_.subspan(1);
        return token;
    }

    bool accept(std::string_view text) {
        const bool found = !tokens_.empty() && tokens_[0].is(text);
        if (found) take();
        return found;
    }

    void descend() {
        if (++depth_ > limits::nesting)
            fail(fmt::format("this condition nests deeper than the limit of {}", limits::nesting));
    }

    // conditional: binary [? conditional : conditional]
    Number conditional(bool live) {
        const Number first = binary(1, live);
        if (!accept("?")) return first;
        descend();
        const Number yes = conditional(live && first.bits);
        if (!accept(":")) fail("expected ':'");
        const Number no = conditional(live && !first.bits);
        --depth_;
        return {first.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
    }

    // binary: unary (operator binary)*
    Number binary(int lowest, bool live) {
        Number left = unary(live);
        while (!tokens_.empty()) {
            const auto [op, precedence] = binary_operator(tokens_[0].text());
            if (precedence < lowest) break;
            const Location at = take().location;
            if (op >= Operator::logical_and) {
                const bool decided = (left.bits != 0) == (op == Operator::logical_or);
                const Number right = binary(precedence + 1, live && !decided);
                left = {(decided ? left : right).bits != 0};
                continue;
            }
            const Number right = binary(precedence + 1, live);
            if (live && right.bits == 0 && (op == Operator::divide || op == Operator::remainder))
                sources_.fail(at, "division by zero in this condition");
            const bool is_shift = op == Operator::shift_left || op == Operator::shift_right;
            const bool is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
            left = {apply(op, integer_scalar(8, !is_unsigned), left.bits, right.bits),
                    is_unsigned && op < Operator::equal};
        }
        return left;
    }

    // unary: (+ | - | ~ | !) unary | ( conditional ) | number | character | identifier
    Number unary(bool live) {
        const Token& token = take();
        if (token.kind != Token::Kind::punctuator) return primary(token);
        descend();
        Number result = token.is("(") ? conditional(live) : unary(live);
        --depth_;
        if (token.is("-"))
            result.bits = 0 - result.bits;
        else if (token.is("~"))
            result.bits = ~result.bits;
        else if (token.is("!"))
            result = {result.bits == 0};
        else if (token.is("(") && !accept(")"))
            fail("expected ')'");
        else if (!token.is("(") && !token.is("+"))
            return primary(token);
        return result;
    }

    [[nodiscard]] Number primary(const Token& token) const {
        // Under 1.2 they are no macros, yet `__OPENCL_C_VERSION__ >= CL_VERSION_2_0` must be false.
        if (token.is("CL_VERSION_2_0") || token.is("CL_VERSION_3_0"))
            return {token.is("CL_VERSION_2_0") ? 200U : 300U};
        if (token.is_identifier()) return {token.is("true")};
        if (token.kind == Token::Kind::character)
            return {static_cast<std::uint64_t>(character_value(sources_, token))};
        if (token.kind == Token::Kind::number)
            if (const Literal literal = number_value(sources_, token, false); !is_float(literal.scalar))
                return {literal.bits, literal.unsigned_in_conditions};
        sources_.fail(token.location,
                      fmt::format("expected an integer in this condition, not '{}'", token.text()));
    }

    const SourceMap& sources_;
    std::span<const Token> tokens_;
    Location at_;
    std::size_t depth_ = 0;
};

} // namespace

bool evaluate_condition(const SourceMap& sources, std::span<const Token> tokens, Location at) {
    return ConditionParser(sources, tokens, at).whole();
}

} // namespace lazycl::clc
