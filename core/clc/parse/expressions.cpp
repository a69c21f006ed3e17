// The grammar of expressions. Their meaning is the checker's.
#include "clc/parse/parser.hpp"
#include "clc/preprocess/literals.hpp"

#include <algorithm>

namespace lazycl::clc {

// expression: assignment, ...
const Expr* Parser::expression() {
    const Expr* left = assignment();
    while (peek().is(",")) {
        const Location at = take().location;
        left = checker_.comma(left, assignment(), at);
    }
    return left;
}

// assignment: conditional [(= | operator=) assignment]
const Expr* Parser::assignment() {
    const Expr* left = conditional();
    const Token& token = peek();
    if (token.kind != Token::Kind::punctuator || !token.text().ends_with('=')) return left;
    take();
    const Level level(*this);
    const Operator op = binary_operator(token.text().substr(0, token.text().size() - 1)).first;
    const Expr* right = assignment();
    if (op == Operator::none) return checker_.assign(left, right, token.location);
    return checker_.modify(op, left, right, false, token.location);
}

// conditional: binary [? expression : conditional]
const Expr* Parser::conditional() {
    const Expr* test = binary(1);
    if (!peek().is("?")) return test;
    const Level level(*this);
    const Location at = take().location;
    const Expr* yes = expression();
    expect(":");
    return checker_.conditional(test, yes, conditional(), at);
}

// binary: cast (operator binary)*
const Expr* Parser::binary(int lowest) {
    const Expr* left = cast();
    for (;;) {
        const auto [op, precedence] = binary_operator(peek().text());
        if (precedence < lowest) return left;
        const Level level(*this);
        const Location at = take().location;
        left = checker_.binary(op, left, binary(precedence + 1), at);
    }
}

// cast: unary | ( type-name ) cast | ( vector-type ) ( arguments ) postfix | compound-literal postfix
const Expr* Parser::cast() {
    const Level level(*this);
    if (!peek().is("(") || !starts_type(1)) return unary();
    const Location at = take().location;
    const Qualified to = type_name();
    expect(")");
    if (peek().is("{")) return postfix(compound_literal(to, at));
    if (to.type->is_vector() && peek().is("(") && !starts_type(1))
        return postfix(checker_.vector_literal(to.type, arguments(), false, at));
    return checker_.cast(cast(), to.type, at);
}

// compound-literal: ( type-name ) braced
const Expr* Parser::compound_literal(const Qualified& type, Location at) {
    const CType* completed = type.type;
    if (!completed->is_array()) check_object_type(*completed, at, "a compound literal");
    std::vector<Initializer> stores = initializer(completed);
    check_object_type(*completed, at, "a compound literal");
    return checker_.temporary(completed, std::move(stores), at);
}

// unary: (++ | -- | & | * | + | - | ~ | !) cast | type-property | primary postfix
const Expr* Parser::unary() {
    const Token& token = peek();
    const Location at = token.location;
    if (token.name->word >= Word::sizeof_ && token.name->word <= Word::vec_step) return type_property();
    if (token.kind != Token::Kind::punctuator || token.is("(")) return postfix(primary());
    if (accept("&")) return checker_.address(cast(), at);
    if (accept("*")) return checker_.deref(cast(), at);
    for (const Operator op : {Operator::negate, Operator::logical_not, Operator::bit_not, Operator::add})
        if (accept(spelling(op))) return checker_.unary(op, cast(), at);
    if (token.is("^")) checker_.refuse(at, "blocks are refused");
    if (!accept("++") && !accept("--")) fail_expected("an expression");
    const Expr* one = checker_.constant(numeric_type(Scalar::i32), 1, at);
    return checker_.modify(token.is("++") ? Operator::add : Operator::subtract, cast(), one, false, at);
}

/// The type after sizeof or typeof: a type name in brackets, or that of an expression which is not evaluated.
const CType* Parser::type_or_operand(bool bracketed) {
    const Level level(*this);
    ++unevaluated_;
    const CType* type = nullptr;
    if (peek().is("(") && starts_type(1)) {
        const Location at = take().location;
        const Qualified named = type_name();
        expect(")");
        type = peek().is("{") ? postfix(compound_literal(named, at))->type : named.type;
    } else if (bracketed) {
        expect("(");
        type = expression()->type;
        expect(")");
    } else {
        type = unary()->type;
    }
    --unevaluated_;
    return type;
}

// type-property: (sizeof | _Alignof | vec_step) (( type-name ) | unary)
const Expr* Parser::type_property() {
    const Token& keyword = take();
    const Word word = keyword.name->word;
    const CType& type = *type_or_operand(false);
    if (word == Word::vec_step ? !type.is_numeric() : !type.complete && !type.is_void())
        checker_.fail(keyword.location, "'{}' can't be applied to '{}'", keyword.text(), spelling(type));
    if (word == Word::vec_step)
        return checker_.constant(numeric_type(Scalar::i32), type.size / size_of(type.scalar),
                                 keyword.location);
    return checker_.constant(numeric_type(Scalar::u64), word == Word::sizeof_ ? type.size : type.alignment,
                             keyword.location);
}

// postfix: ([ expression ] | . name | -> name | ++ | --)*
const Expr* Parser::postfix(const Expr* operand) {
    for (;;) {
        const Token& token = peek();
        const Location at = token.location;
        if (accept("[")) {
            operand = checker_.subscript(operand, expression(), at);
            expect("]");
        } else if (accept(".") || accept("->")) {
            if (token.is("->")) operand = checker_.deref(operand, at);
            const Token& name = expect_name("the name of a member");
            operand = checker_.member(operand, name.text(), name.location);
        } else if (accept("++") || accept("--")) {
            const Expr* one = checker_.constant(numeric_type(Scalar::i32), 1, at);
            operand =
                checker_.modify(token.is("++") ? Operator::add : Operator::subtract, operand, one, true, at);
        } else if (token.is("(")) {
            checker_.fail(at, "this is a '{}', not a function", spelling(*operand->type));
        } else {
            return operand;
        }
    }
}

// primary: number | character | string+ | identifier | ( expression )
const Expr* Parser::primary() {
    const Token& token = peek();
    if (at_name()) return identifier();
    if (token.kind == Token::Kind::string) return string();
    if (token.kind == Token::Kind::number) {
        const Literal literal = number_value(program_.sources, take(), options_.single_precision_constants);
        has_later_language_ |= literal.scalar == Scalar::f16;
        return checker_.constant(numeric_type(literal.scalar), literal.bits, token.location);
    }
    if (token.kind == Token::Kind::character) {
        const auto bits = static_cast<std::uint32_t>(character_value(program_.sources, take()));
        return checker_.constant(numeric_type(Scalar::i32), bits, token.location);
    }
    if (!accept("(")) fail_expected("an expression");
    if (peek().is("{"))
        checker_.refuse(token.location,
                        "statement expressions are refused, unless they are a whole statement");
    const Expr* inner = expression();
    expect(")");
    return inner;
}

const Expr* Parser::string() {
    const Location at = peek().location;
    std::string bytes;
    if (accept("__func__")) bytes = checker_.function->name;
    while (peek().kind == Token::Kind::string) bytes += string_value(program_.sources, take());
    Variable& literal =
        checker_.add_variable({.type = array_of(numeric_type(Scalar::i8), bytes.size() + 1, at),
                               .qualifiers = {AddressSpace::constant},
                               .location = at,
                               .is_string = true});
    add_constant(literal);
    std::copy(bytes.begin(), bytes.end(), literal.bytes.begin());
    return checker_.variable(literal, at);
}

// identifier: name [( arguments )]
const Expr* Parser::identifier() {
    const Symbol* symbol = symbols_.find(peek().name);
    if (!symbol && checker_.function && peek().is("__func__")) return string();
    if (symbol ? symbol->alias.type != nullptr : !peek(1).is("(") && starts_type())
        fail_expected("an expression");
    const Token& name = take();
    const Location at = name.location;
    if (!symbol || symbol->overloads ||
        (symbol->variable && symbol->variable->qualifiers.space == AddressSpace::constant))
        check_not_refused(name);
    if (symbol && symbol->variable) {
        if (symbol->variable->qualifiers.space == AddressSpace::constant && unevaluated_ == 0)
            if (const auto pending = externs_.find(name.name);
                pending != externs_.end() && pending->second.first == symbol->variable)
                pending->second.second = at;
        return checker_.variable(*symbol->variable, at);
    }
    if (symbol && symbol->enumerator_type)
        return checker_.constant(symbol->enumerator_type, symbol->enumerator, at);
    if (!symbol && (name.is("true") || name.is("false")))
        return checker_.constant(numeric_type(Scalar::boolean), name.is("true"), at);
    if (const Expr* known = symbol ? nullptr : checker_.named_constant(name.text(), at)) {
        has_later_language_ = true;
        return known;
    }
    if (!symbol && !checker_.names_builtin(name.text()))
        fail_unknown(name, peek().is("(") ? "function" : "name");
    if (!peek().is("("))
        checker_.fail(at, "the function '{}' can only be called: OpenCL C has no function pointers",
                      name.text());
    return call(name, symbol ? symbol->overloads : nullptr);
}

const Expr* Parser::call(const Token& name, const std::vector<Function*>* overloads) {
    const Location at = name.location;
    Exprs given = arguments();
    const Function* callee = overloads ? overloads->front() : nullptr;
    if (callee && (overloads->size() > 1 || facts_[callee].overloadable)) {
        // Overloads add to a built-in of their name, where a plain function hides it. They hide
        // atomic_add_exact too, which no other compiler has, and so a source may well define.
        const BuiltinInfo* row = find_builtin(name.text());
        const bool lacks_image =
            row && row->group == BuiltinGroup::image && (given.empty() || !given[0]->type->is_image());
        const bool has_builtin =
            checker_.names_builtin(name.text()) && !lacks_image && !name.is("atomic_add_exact");
        callee = checker_.choose_overload(*overloads, given, has_builtin, at);
        if (!callee && !has_builtin)
            checker_.fail(at, "no form of '{}' takes ({})", name.text(), type_list(given));
    }
    if (!callee) return checker_.call_builtin(name.text(), std::move(given), at);
    if (checker_.function && unevaluated_ == 0) facts_[checker_.function].calls.emplace_back(callee, at);
    return checker_.call(*callee, std::move(given), at);
}

// arguments: ( [assignment, ...] )
Exprs Parser::arguments() {
    expect("(");
    Exprs given;
    if (accept(")")) return given;
    do given.push_back(checker_.value(assignment()));
    while (accept(","));
    expect(")");
    return given;
}

} // namespace lazycl::clc
