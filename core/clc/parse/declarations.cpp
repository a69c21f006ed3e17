// Declaring typedefs, variables, constants and functions.
#include "clc/limits.hpp"
#include "clc/parse/parser.hpp"
#include "clc/preprocess/literals.hpp"

#include <algorithm>

namespace lazycl::clc {

// declaration: static-assertion | specifiers [declarator [= initializer], ...] ; | specifiers declarator body
void Parser::declaration() {
    if (peek().name->word == Word::static_assert_) return static_assertion();
    const Specifiers shared = specifiers(true);
    if (accept(";")) return;
    bool first = true;
    do {
        const Declarator declared = declarator(shared, true);
        if (shared.is_kernel && !declared.is_function)
            checker_.fail(declared.location, "only a function can be a kernel");
        if (shared.storage == Word::typedef_) {
            typedef_declaration(shared, declared);
        } else if (!declared.is_function) {
            variable_declaration(shared, declared);
        } else if (Function& function = function_declaration(shared, declared); first && peek().is("{")) {
            return function_definition(function, declared);
        }
        first = false;
    } while (accept(","));
    expect(";");
}

// static-assertion: _Static_assert ( conditional [, string+] ) ;
void Parser::static_assertion() {
    const Location at = take().location;
    expect("(");
    const bool holds = checker_.integer_constant(conditional(), "a static assertion") != 0;
    std::string message;
    if (accept(","))
        while (peek().kind == Token::Kind::string) message += string_value(program_.sources, take());
    expect(")");
    expect(";");
    if (!holds) checker_.fail(at, "static assertion failed: {}", message);
}

void Parser::typedef_declaration(const Specifiers& specifiers, const Declarator& declarator) {
    if (declarator.is_function) checker_.fail(declarator.location, "function types are not part of OpenCL C");
    Qualified alias = declarator.declared;
    if (declarator.attributes.aligned) alias.alignment = declarator.attributes.aligned;
    if (CType* record = specifiers.untagged; record == alias.type && record->name.empty())
        record->name = declarator.name->text;
    const Symbol* known = symbols_.find(declarator.name, true);
    if (!known || known->alias.type != alias.type || known->alias.qualifiers != alias.qualifiers)
        declare(declarator.name, declarator.location, {.alias = alias});
}

void Parser::variable_declaration(const Specifiers& specifiers, const Declarator& declarator) {
    const Location at = declarator.location;
    const Qualifiers qualifiers = declarator.declared.qualifiers;
    const bool lasts =
        !checker_.function || specifiers.storage == Word::static_ || specifiers.storage == Word::extern_;
    const bool may_last = qualifiers.space == AddressSpace::private_ ||
                          (qualifiers.space == AddressSpace::global && options_.version >= 200);
    if (qualifiers.space == AddressSpace::constant || (lasts && may_last && qualifiers.is_const))
        return constant_declaration(specifiers, declarator);
    if (lasts)
        checker_.refuse(at, "'{}' is refused: a variable that is static or at program scope must be constant",
                        declarator.name->text);
    if (qualifiers.space == AddressSpace::global || qualifiers.space == AddressSpace::generic)
        checker_.fail(at, "a variable can't itself be {}. Is a '*' missing?", name_of(qualifiers.space));
    if (qualifiers.space == AddressSpace::local && !checker_.function->is_kernel)
        checker_.fail(at, "only a kernel can declare a local variable");
    if (qualifiers.space == AddressSpace::local && peek().is("="))
        checker_.fail(at, "a local variable can't have an initializer");

    const CType* type = declarator.declared.type;
    if (!type->is_array() || !peek().is("=")) check_object_type(*type, at, "a variable");
    Variable& variable = checker_.add_variable(
        {.name = declarator.name->text,
         .type = type,
         .qualifiers = qualifiers,
         .alignment = std::max(declarator.declared.alignment, declarator.attributes.aligned),
         .location = at});
    declare(declarator.name, at, {.variable = &variable});
    if (qualifiers.space == AddressSpace::local) return;
    Stmt& statement = emit(StmtKind::declare, at);
    statement.variable = &variable;
    if (!accept("=")) return;
    statement.initializers = initializer(variable.type);
    check_object_type(*variable.type, at, "a variable");
    for (const Initializer& store : statement.initializers) full(store.value);
    if (qualifiers.is_const && !qualifiers.is_volatile && type->is_numeric() &&
        statement.initializers.size() == 1)
        if (const std::optional<Value> known = checker_.evaluator.value(*statement.initializers[0].value))
            checker_.evaluator.remember(variable, *known);
}

void Parser::constant_declaration(const Specifiers& specifiers, const Declarator& declarator) {
    const Location at = declarator.location;
    const Name* name = declarator.name;
    const CType* type = declarator.declared.type;
    const bool only_declares = specifiers.storage == Word::extern_ && !peek().is("=");
    Variable* constant = nullptr;
    if (const auto pending = externs_.find(name);
        pending != externs_.end() && (only_declares || !checker_.function))
        constant = pending->second.first;
    else if (const Symbol* known = symbols_.find(name); only_declares && known && known->variable)
        constant = known->variable;
    if (constant) {
        const CType& before = *constant->type;
        const bool same_array = before.is_array() && type->is_array() && before.element == type->element &&
                                (!before.complete || !type->complete);
        if ((&before != type && !same_array) || constant->qualifiers.space != AddressSpace::constant)
            checker_.fail(at, "'{}' was declared before with another type", name->text);
        if (!before.complete) constant->type = type;
    } else {
        constant = &checker_.add_variable(
            {.name = name->text, .type = type, .qualifiers = declarator.declared.qualifiers, .location = at});
        constant->qualifiers.space = AddressSpace::constant;
        if (only_declares) externs_[name] = {constant, 0};
    }
    if (const Symbol* here = symbols_.find(name, true); !here || here->variable != constant)
        declare(name, at, {.variable = constant});
    if (only_declares) return;

    if (!accept("=")) checker_.fail(at, "the constant '{}' needs an initializer", name->text);
    if (!checker_.function) externs_.erase(name);
    if (!type->is_array()) check_object_type(*type, at, "a constant");
    const std::vector<Initializer> stores = initializer(constant->type);
    check_object_type(*constant->type, at, "a constant");
    constant->alignment =
        std::max({constant->type->alignment, declarator.declared.alignment, declarator.attributes.aligned});
    add_constant(*constant);
    for (const Initializer& store : stores)
        if (const Expr* failed = checker_.evaluator.store(*constant, store.offset, *store.value))
            checker_.fail(failed->location, "the initializer of '{}' must be a constant expression",
                          name->text);
}

/// Lists it, with all bytes zero.
void Parser::add_constant(Variable& constant) {
    if ((constant_bytes_ += constant.type->size) > limits::constant_bytes)
        checker_.fail(constant.location, "the constants are larger than the limit of {} MiB",
                      limits::constant_bytes >> 20);
    constant.bytes.resize(constant.type->size);
    constant.index = program_.constants.size();
    program_.constants.push_back(&constant);
}

Function& Parser::function_declaration(const Specifiers& specifiers, const Declarator& declarator) {
    const Location at = declarator.location;
    const Attributes& found = declarator.attributes;
    std::vector<Function*>& overloads = functions_[declarator.name];
    if (const Symbol* here = symbols_.find(declarator.name, true); !here || !here->overloads)
        declare(declarator.name, at, {.overloads = &overloads});
    const auto same = std::find_if(overloads.begin(), overloads.end(), [&](const Function* other) {
        return std::equal(other->parameters.begin(), other->parameters.end(), declarator.parameters.begin(),
                          declarator.parameters.end(),
                          [](const Variable* a, const Declarator& b) { return a->type == b.declared.type; });
    });
    Function* function = same == overloads.end() ? nullptr : *same;
    if (function ? function->result != declarator.declared.type : !overloads.empty() && !found.overloadable)
        checker_.fail(at, "'{}' was declared before with another type", declarator.name->text);
    if (!function) {
        if (overloads.size() == limits::members)
            checker_.fail(at, "more overloads than the limit of {}", limits::members);
        function = overloads.emplace_back(&program_.function_arena.emplace_back(
            Function{.name = declarator.name->text, .location = at, .result = declarator.declared.type}));
        for (const Declarator& parameter : declarator.parameters)
            function->parameters.push_back(&program_.variable_arena.emplace_back(
                Variable{.type = parameter.declared.type, .is_sampler = parameter.declared.is_sampler}));
    }
    facts_[function].overloadable |= found.overloadable;
    function->is_kernel |= specifiers.is_kernel;
    function->always_inline |= found.always_inline;
    function->noinline |= found.noinline;
    if (found.required_local) function->required_local = found.required_local;
    return *function;
}

void Parser::function_definition(Function& function, const Declarator& declarator) {
    const Location at = declarator.location;
    if (checker_.function)
        checker_.fail(at, "a function can't be defined inside another. Is a '}}' missing?");
    if (options_.native && !function.is_kernel) return skip_brackets();
    if (facts_[&function].defined) checker_.fail(at, "'{}' is already defined", function.name);
    if (!function.result->is_void()) check_object_type(*function.result, at, "a function's result");
    for (const Declarator& parameter : declarator.parameters)
        check_object_type(*parameter.declared.type, parameter.location, "a parameter");
    facts_[&function].defined = true;
    definitions_.push_back(&function);
    function.location = at;
    function.parameters.clear();
    checker_.function = &function;
    open_scope();
    for (const Declarator& parameter : declarator.parameters) {
        Variable& variable = checker_.add_variable({.name = parameter.name ? parameter.name->text : "",
                                                    .type = parameter.declared.type,
                                                    .qualifiers = parameter.declared.qualifiers,
                                                    .location = parameter.location,
                                                    .is_parameter = true,
                                                    .is_sampler = parameter.declared.is_sampler});
        function.parameters.push_back(&variable);
        if (parameter.name) declare(parameter.name, parameter.location, {.variable = &variable});
    }
    link_layouts(function);
    if (options_.native)
        skip_brackets();
    else
        function_body(function);
    close_scope();
    checker_.function = nullptr;
}

void Parser::check_kernel(const Function& kernel) const {
    if (!kernel.result->is_void())
        checker_.fail(kernel.location, "the kernel '{}' must return void", kernel.name);
    for (const Variable* parameter : kernel.parameters) {
        const CType& type = *parameter->type;
        const auto refuse = [&](std::string_view why) {
            checker_.refuse(parameter->location, "parameter '{}' of the kernel '{}' is '{}', but {}",
                            parameter->name, kernel.name, spelling(type), why);
        };
        if (type.is_pointer() &&
            (type.pointee.space == AddressSpace::private_ || type.pointee.space == AddressSpace::generic))
            refuse("a kernel's pointers must be global, constant or local");
        if (type.is_pointer() ? type.element->is_pointer() : type.holds_pointer)
            refuse("the host can't pass pointers inside data");
        if (type.scalar == Scalar::boolean || &type == event_type() || type.size == 0)
            refuse("a kernel can't take that type");
    }
}

} // namespace lazycl::clc
