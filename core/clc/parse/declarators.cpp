// Declarators: the pointers, arrays and parameter lists around a name.
#include "clc/limits.hpp"
#include "clc/parse/parser.hpp"

namespace lazycl::clc {

// declarator: derivations attributes
Parser::Declarator Parser::declarator(const Specifiers& specifiers, bool needs_name) {
    Declarator result{
        .location = peek().location, .declared = specifiers.base, .attributes = specifiers.attributes};
    std::vector<Derivation> steps;
    derivations(result, steps);
    if (needs_name && !result.name) fail_expected("a name");
    attributes(result.attributes);
    if (const unsigned lanes = result.attributes.vector_lanes) {
        const CType*& type = result.declared.type;
        if (!type->is_scalar() || type->scalar == Scalar::boolean || (lanes > 4 && lanes != 8 && lanes != 16))
            checker_.fail(result.location, "there is no vector of {} '{}'", lanes, spelling(*type));
        type = numeric_type(type->scalar, lanes);
    }
    for (Derivation& step : steps) derive(result, step);
    return result;
}

bool Parser::starts_nested_declarator() {
    if (!peek().is("(")) return false;
    return peek(1).is("*") || peek(1).is("(") || peek(1).is("[") || (at_name(1) && !starts_type(1));
}

// derivations: (* (qualifier | attributes)*)* [name | ( derivations )] (array-suffix | parameter-list)*
void Parser::derivations(Declarator& result, std::vector<Derivation>& steps) {
    const Level level(*this);
    attributes(result.attributes);
    while (peek().is("*")) {
        Derivation step{.location = take().location};
        do attributes(result.attributes);
        while (qualifier(step.qualifiers));
        steps.push_back(std::move(step));
    }
    if (peek().is("^") || (peek().is("(") && peek(1).is("^")))
        checker_.refuse(peek().location, "blocks are refused");
    std::vector<Derivation> inner;
    if (starts_nested_declarator()) {
        take();
        derivations(result, inner);
        expect(")");
    } else if (at_name()) {
        result.location = peek().location;
        result.name = take().name;
    }
    std::vector<Derivation> suffixes;
    while (peek().is("[") || peek().is("("))
        suffixes.push_back(peek().is("[") ? array_suffix() : parameter_list());
    if (steps.size() + suffixes.size() + inner.size() > limits::nesting)
        checker_.fail(result.location, "this type nests deeper than the limit of {}", limits::nesting);
    steps.insert(steps.end(), std::make_move_iterator(suffixes.rbegin()),
                 std::make_move_iterator(suffixes.rend()));
    steps.insert(steps.end(), std::make_move_iterator(inner.begin()), std::make_move_iterator(inner.end()));
}

// array-suffix: [ (static | qualifier)* [conditional] ]
Parser::Derivation Parser::array_suffix() {
    Derivation step{.kind = Derivation::Kind::array, .location = take().location};
    while (accept(Word::static_) || qualifier(step.qualifiers)) {
    }
    if (!peek().is("]")) step.count = bounded_constant("the length of an array", 0, INT64_MAX);
    expect("]");
    return step;
}

// parameter-list: ( [void] ) | ( specifiers declarator, ... )
Parser::Derivation Parser::parameter_list() {
    Derivation step{.kind = Derivation::Kind::function, .location = take().location};
    if (peek().name->word == Word::void_ && peek(1).is(")")) take();
    if (accept(")")) return step;
    open_scope();
    do {
        if (peek().is("...")) checker_.refuse(peek().location, "variadic functions are not part of OpenCL C");
        Declarator parameter = declarator(specifiers(false), false);
        Qualified& declared = parameter.declared;
        if (parameter.is_function)
            checker_.fail(parameter.location, "function pointers are not part of OpenCL C");
        if (declared.type->is_array()) declared = {pointer_to(declared.type->element, declared.qualifiers)};
        if (declared.qualifiers.space != AddressSpace::private_)
            checker_.fail(parameter.location, "a parameter can't itself be {}. Is a '*' missing?",
                          name_of(declared.qualifiers.space));
        if (declared.type->is_void()) checker_.fail(parameter.location, "a parameter can't be void");
        if (step.parameters.size() == limits::members)
            checker_.fail(parameter.location, "more parameters than the limit of {}", limits::members);
        step.parameters.push_back(std::move(parameter));
    } while (accept(","));
    close_scope();
    expect(")");
    add_layouts(step.parameters);
    return step;
}

void Parser::derive(Declarator& result, Derivation& step) {
    Qualified& declared = result.declared;
    if (result.is_function) checker_.fail(step.location, "function pointers are not part of OpenCL C");
    if (declared.type->depth >= limits::nesting)
        checker_.fail(step.location, "this type nests deeper than the limit of {}", limits::nesting);
    if (declared.type->is_image()) checker_.fail(step.location, "only a parameter can be an image");
    switch (step.kind) {
    case Derivation::Kind::pointer:
        declared = {pointer_to(declared.type, declared.qualifiers), step.qualifiers};
        break;
    case Derivation::Kind::array: declared.type = array_of(declared.type, step.count, step.location); break;
    case Derivation::Kind::function:
        if (declared.type->is_array()) checker_.fail(step.location, "a function can't return an array");
        result.is_function = true;
        result.parameters = std::move(step.parameters);
        break;
    }
}

const CType* Parser::pointer_to(const CType* type, Qualifiers qualifiers) {
    if (options_.version >= 200 && qualifiers.space == AddressSpace::private_ && !qualifiers.says_private)
        qualifiers.space = AddressSpace::generic;
    return program_.types.pointer(type, qualifiers);
}

const CType* Parser::array_of(const CType* element, std::optional<std::uint64_t> count, Location at) {
    if (!element->complete)
        checker_.fail(at, "an array can't hold the incomplete type '{}'", spelling(*element));
    if (count.value_or(0) > limits::object_bytes / std::max<std::uint64_t>(element->size, 1))
        checker_.fail(at, "this array is larger than the limit of {} MiB", limits::object_bytes >> 20);
    return program_.types.array(element, count.value_or(0), count.has_value());
}

// type-name: specifiers declarator, with no name
Parser::Qualified Parser::type_name() {
    const Declarator result = declarator(specifiers(false), false);
    if (result.name) checker_.fail(result.location, "expected ')', not '{}'", result.name->text);
    if (result.is_function) checker_.fail(result.location, "function pointers are not part of OpenCL C");
    return result.declared;
}

void Parser::check_object_type(const CType& type, Location at, std::string_view what) const {
    if (!type.complete) checker_.fail(at, "{} can't have the incomplete type '{}'", what, spelling(type));
    if (type.is_image() && what != "a parameter") checker_.fail(at, "only a parameter can be an image");
}

} // namespace lazycl::clc
