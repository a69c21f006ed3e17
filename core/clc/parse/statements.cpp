// Statements. Each is added to the end of the current block.
#include "clc/parse/parser.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::clc {
namespace {

/// Whether a `;` follows the bracket that the tokens start with. `({ ... });` is then just a block.
bool is_whole_statement(std::span<const Token> tokens) {
    std::size_t at = 1;
    for (int depth = 1; depth > 0 && !tokens[at].is_end(); ++at)
        depth += tokens[at].is("(") - tokens[at].is(")");
    return tokens[at].is(";");
}

} // namespace

Stmt& Parser::new_statement(StmtKind kind, Location at) {
    std::size_t& depth = facts_[checker_.function].depth;
    depth = std::max(depth, depth_);
    return program_.stmt_arena.emplace_back(Stmt{.kind = kind, .location = at});
}

Stmt& Parser::emit(StmtKind kind, Location at) {
    Stmt& added = new_statement(kind, at);
    checker_.block->statements.push_back(&added);
    return added;
}

/// The value of an expression that is part of no other.
const Expr* Parser::full(const Expr* expr) {
    expr = checker_.value(expr);
    std::size_t& depth = facts_[checker_.function].depth;
    depth = std::max(depth, depth_ + expr->depth);
    return expr;
}

template <class Contents>
Stmt& Parser::block_of(Contents contents) {
    const Level level(*this);
    Stmt& block = new_statement(StmtKind::block, peek().location);
    Stmt* outer = std::exchange(checker_.block, &block);
    contents();
    checker_.block = outer;
    return block;
}

void Parser::function_body(Function& function) {
    function.body = &block_of([&] { block_items(); });
    for (const auto& [jump, name] : gotos_) {
        const auto label = labels_.find(name);
        if (label == labels_.end()) checker_.fail(jump->location, "there is no label '{}'", name->text);
        jump->target = label->second;
    }
    function.has_goto = !gotos_.empty();
    gotos_.clear();
    labels_ = {};
}

// block-items: { (mark* (declaration | statement))* }
void Parser::block_items() {
    const Location opening = take().location;
    while (!accept("}")) {
        if (peek().is_end()) checker_.fail(opening, "this '{{' is never closed");
        statement();
    }
}

/// The body of an if, loop or switch, as a block.
const Stmt* Parser::substatement() {
    open_scope();
    const Stmt& block = block_of([&] {
        if (peek().is("}")) fail_expected("a statement");
        peek().is("{") ? block_items() : statement();
    });
    close_scope();
    return &block;
}

// mark: name : | case-label | attributes
bool Parser::mark(Attributes& found) {
    const Word word = peek().name->word;
    if (word == Word::case_ || word == Word::default_) {
        case_label();
    } else if (word == Word::attribute) {
        // Those of a declaration are left to it.
        std::size_t start = position_;
        while (accept(Word::attribute)) skip_brackets();
        const bool of_declaration = starts_declaration();
        position_ = start;
        if (of_declaration) return false;
        attributes(found);
    } else if (at_name() && peek(1).is(":")) {
        const Token& name = take();
        take();
        Stmt& label = emit(StmtKind::label, name.location);
        label.name = name.text();
        if (!labels_.emplace(name.name, &label).second)
            checker_.fail(name.location, "there are two labels named '{}'", name.text());
    } else {
        return false;
    }
    return true;
}

// case-label: case conditional : | default :
void Parser::case_label() {
    const Token& keyword = take();
    if (!around_.switch_) checker_.fail(keyword.location, "'{}' is not inside a switch", keyword.text());
    Stmt& label = emit(StmtKind::case_, keyword.location);
    label.target = around_.switch_;
    label.is_default = keyword.name->word == Word::default_;
    if (!label.is_default) {
        label.bits = checker_.integer_constant(conditional(), "a case");
        if (around_.switch_->value->type->size == 4) label.bits &= UINT32_MAX;
    }
    if (!around_.cases->insert(label.is_default ? std::nullopt : std::optional(label.bits)).second)
        checker_.fail(keyword.location, "the switch already has this {}", keyword.text());
    around_.switch_->cases.push_back(&label);
    expect(":");
}

// statement: mark* (block-items | if | loop | switch | jump | return | declaration | [expression] ;)
void Parser::statement() {
    const Level level(*this);
    Attributes found;
    while (mark(found)) {
    }
    switch (peek().name->word) {
    case Word::if_: {
        const Stmt* branch = if_statement();
        return checker_.block->statements.push_back(branch);
    }
    case Word::while_:
    case Word::do_:
    case Word::for_: return loop_statement(found);
    case Word::switch_: return switch_statement();
    case Word::break_:
    case Word::continue_:
    case Word::goto_: return jump_statement();
    case Word::return_: return return_statement();
    default: break;
    }
    if (peek().is("}") || accept(";")) return;
    if (starts_declaration()) return declaration();
    if (peek().is("{")) {
        const Stmt* block = substatement();
        return checker_.block->statements.push_back(block);
    }
    if (peek().is("(") && peek(1).is("{") && is_whole_statement(tokens_.subspan(position_))) {
        take();
        const Stmt* block = substatement();
        checker_.block->statements.push_back(block);
        expect(")");
        has_later_language_ = true;
        return expect(";");
    }
    if (at_name() && at_name(1) && !symbols_.find(peek().name)) fail_unknown(peek(), "type");
    emit(StmtKind::expression, peek().location).value = full(expression());
    expect(";");
}

const Expr* Parser::bracketed_condition() {
    expect("(");
    const Expr* test = full(checker_.condition(expression()));
    expect(")");
    return test;
}

// if: if ( expression ) statement [else statement]
const Stmt* Parser::if_statement() {
    const Level level(*this);
    Stmt& branch = new_statement(StmtKind::if_, take().location);
    branch.value = bracketed_condition();
    branch.body = substatement();
    if (accept(Word::else_))
        branch.otherwise = peek().name->word == Word::if_ ? if_statement() : substatement();
    return &branch;
}

const Stmt* Parser::loop_body(Stmt& loop) {
    const Surroundings outer = around_;
    around_.loop = around_.breakable = &loop;
    const Stmt* body = substatement();
    around_ = outer;
    return body;
}

// loop: while ( expression ) statement | do statement while ( expression ) ;
//     | for ( (declaration | [expression] ;) [expression] ; [expression] ) statement
void Parser::loop_statement(const Attributes& attributes) {
    const Token& keyword = take();
    Stmt& loop = new_statement(StmtKind::loop, keyword.location);
    loop.unroll = attributes.unroll;
    const Stmt* whole = &loop;
    if (keyword.name->word == Word::while_) {
        loop.value = bracketed_condition();
        loop.body = loop_body(loop);
    } else if (keyword.name->word == Word::do_) {
        loop.test_first = false;
        loop.body = loop_body(loop);
        expect("while");
        loop.value = bracketed_condition();
        expect(";");
    } else {
        open_scope();
        whole = &block_of([&] {
            expect("(");
            if (starts_declaration()) {
                declaration();
            } else {
                if (!peek().is(";")) emit(StmtKind::expression, peek().location).value = full(expression());
                expect(";");
            }
            if (!peek().is(";")) loop.value = full(checker_.condition(expression()));
            expect(";");
            if (!peek().is(")")) loop.step = full(expression());
            expect(")");
            loop.body = loop_body(loop);
            checker_.block->statements.push_back(&loop);
        });
        close_scope();
    }
    checker_.block->statements.push_back(whole);
}

// switch: switch ( expression ) statement
void Parser::switch_statement() {
    Stmt& choice = emit(StmtKind::switch_, take().location);
    expect("(");
    const Expr* value = checker_.value(expression());
    if (!value->type->is_scalar() || !is_integer(value->type->scalar))
        checker_.fail(value->location, "a switch needs an integer, not '{}'", spelling(*value->type));
    choice.value = full(checker_.convert(value, numeric_type(promoted(value->type->scalar))));
    expect(")");
    std::unordered_set<std::optional<std::uint64_t>> cases;
    const Surroundings outer = std::exchange(around_, {around_.loop, &choice, &choice, &cases});
    choice.body = substatement();
    around_ = outer;
}

// jump: break ; | continue ; | goto name ;
void Parser::jump_statement() {
    const Token& keyword = take();
    if (keyword.name->word == Word::goto_) {
        const Token& name = expect_name("the name of a label");
        Stmt& jump = emit(StmtKind::goto_, keyword.location);
        jump.backward = labels_.contains(name.name);
        gotos_.emplace_back(&jump, name.name);
    } else {
        const bool breaks = keyword.name->word == Word::break_;
        Stmt& jump = emit(breaks ? StmtKind::break_ : StmtKind::continue_, keyword.location);
        jump.target = breaks ? around_.breakable : around_.loop;
        if (!jump.target)
            checker_.fail(keyword.location, "'{}' is not inside a loop{}", keyword.text(),
                          breaks ? " or switch" : "");
    }
    expect(";");
}

// return: return [expression] ;
void Parser::return_statement() {
    const Location at = take().location;
    const Function& function = *checker_.function;
    const Expr* value = peek().is(";") ? nullptr : checker_.value(expression());
    if (!function.result->is_void()) {
        if (!value) checker_.fail(at, "'{}' must return a value", function.name);
        value = full(checker_.implicit(value, function.result, "in this return"));
    } else if (value) {
        if (!value->type->is_void())
            checker_.fail(at, "'{}' is void and can't return a value", function.name);
        emit(StmtKind::expression, at).value = full(std::exchange(value, nullptr));
    }
    emit(StmtKind::return_, at).value = value;
    expect(";");
}

} // namespace lazycl::clc
