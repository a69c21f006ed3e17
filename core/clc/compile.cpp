// From a source to its kernels.
#include "clc/analysis/exact_sums.hpp"
#include "clc/kernel.hpp"
#include "clc/large_stack.hpp"
#include "clc/limits.hpp"
#include "clc/parse/parser.hpp"
#include "clc/portable.hpp"
#include "clc/preprocess/flatten.hpp"
#include "clc/preprocess/preprocessor.hpp"

#include <lazycl/error.hpp>

#include <algorithm>

namespace lazycl::clc {
namespace {

Parameter describe_parameter(const Variable& variable) {
    const CType& type = *variable.type;
    Parameter parameter{.name = variable.name, .spelling = spelling(type)};
    const CType* data = type.is_pointer() ? type.element : &type;
    parameter.bytes = std::max<std::size_t>(data->size, 1);
    parameter.lanes = data->lanes;
    parameter.type = type_named(name_of(data->scalar)).value_or(Type::bytes);
    parameter.is_sampler = variable.is_sampler;
    if (variable.is_sampler) parameter.spelling = "sampler_t";
    if (!type.is_pointer()) return parameter;
    parameter.image = type.image;
    if (type.is_image()) parameter.layout = variable.layout->index;
    parameter.constant_space = type.pointee.space == AddressSpace::constant;
    if (type.pointee.space == AddressSpace::local)
        parameter.kind = Parameter::Kind::local;
    else if (type.pointee.is_const || parameter.constant_space)
        parameter.kind = Parameter::Kind::input;
    else
        parameter.kind = Parameter::Kind::output;
    return parameter;
}

/// The first `(` that stands where a declaration could start, or else the number of tokens. Included helpers
/// may come before it.
std::size_t nameless_kernel_start(const std::vector<Token>& tokens) {
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (depth == 0 && tokens[i].is("(") && (i == 0 || tokens[i - 1].is(";") || tokens[i - 1].is("}")) &&
            !tokens[i + 1].is("*"))
            return i;
        depth += tokens[i].is("{") - tokens[i].is("}");
    }
    return tokens.size();
}

/// Gives `(params){body}` its name, and returns where its `(` is in the main file, which is the first text.
std::optional<std::size_t> name_kernel(std::vector<Token>& tokens, NameTable& names) {
    const std::size_t position = nameless_kernel_start(tokens);
    if (position == tokens.size()) return std::nullopt;
    const Location at = tokens[position].location;
    std::vector<Token> head;
    for (const std::string_view word : nameless_kernel_head)
        head.push_back(
            {.kind = Token::Kind::identifier, .expanded = true, .location = at, .name = names.intern(word)});
    tokens.insert(tokens.begin() + position, head.begin(), head.end());
    return at - 1;
}

/// A vendor would answer with a missing symbol, or not until the call runs.
void refuse_native_exact_sums(const std::vector<Token>& tokens, std::string_view text,
                              const SourceMap& sources) {
    constexpr std::string_view name = "atomic_add_exact";
    const auto first = std::ranges::find_if(tokens, [&](const Token& token) { return token.is(name); });
    if (first == tokens.end()) return;
    const auto before = std::span{tokens.begin(), first};
    const auto count = [&](std::string_view brace) {
        return std::ranges::count_if(before, [&](const Token& token) { return token.is(brace); });
    };
    if (count("{") > count("}") && first[1].is("(") && !may_declare(text, name))
        sources.fail(first->location, "atomic_add_exact is built in only for strict calls, and this one is "
                                      "native. Leave out 'math = native'.");
}

struct Compiled {
    Module module;
    bool has_dropped_code = false;
};

Compiled compile_here(const Source& source) {
    const Options options = parse_options(source.options, source.native);
    const auto program = std::make_shared<Program>();
    NameTable names;
    Includes includes(source, options.include_folders, program->sources);
    std::vector<Token> tokens = Preprocessor(program->sources, names, includes, options).run();
    const std::optional<std::size_t> nameless = name_kernel(tokens, names);

    Module module;
    Parser parser(*program, tokens, options);
    const std::vector<const Function*> functions = parser.translation_unit();
    if (options.version >= 200) make_adds_exact(*program, functions);
    module.refused = parser.refused_kernels();
    for (const Function* function : functions) {
        Kernel& kernel = module.kernels.emplace_back(
            Kernel{.name = function->name, .required_local = function->required_local});
        for (const Variable* parameter : function->parameters) {
            kernel.parameters.push_back(describe_parameter(*parameter));
            kernel.layouts += parameter->type->is_image() ? 1 : 0;
            kernel.uses_images |= parameter->type->is_image() || parameter->is_sampler;
        }
        if (source.native) continue;
        kernel.takes_uneven_groups = options.version >= 200 && !options.even_groups;
        kernel.program = program;
        kernel.function = function;
        try {
            analyze(kernel);
        } catch (const CompileError& error) {
            module.refused.push_back({function->name, error.what()});
            module.kernels.pop_back();
        }
    }
    if (module.kernels.empty() && !module.refused.empty()) throw CompileError(module.refused.front().error);

    FlatSource flat = source.native ? flatten_files(program->sources, names, includes, options, nameless)
                                    : flatten_tokens(program->sources, tokens);
    module.source = std::move(flat.with_places);
    if (source.native) refuse_native_exact_sums(tokens, module.source, program->sources);
    module.has_exact_sums = has_exact_sums(*program);
    module.options = options.remaining;
    module.identity =
        fmt::format("{} {}\n{}", source.native ? "native" : "strict", module.options, flat.without_places);
    module.has_images = parser.has_images();
    module.has_later_language =
        options.version >= 200 || parser.has_later_language() || !module.refused.empty();
    module.includes = includes.searched();
    return {std::move(module), parser.has_dropped_code()};
}

} // namespace

Module compile(const Source& source) {
    if (source.text.size() + source.options.size() > limits::source_bytes)
        throw CompileError(fmt::format("{}: error: the source is larger than the limit of {} MiB",
                                       source.file.empty() ? "<code>" : source.file,
                                       limits::source_bytes >> 20));
    return with_large_stack([&] { return compile_here(source).module; });
}

std::vector<std::vector<bool>> only_read_outputs(const Module& native) {
    Compiled strict;
    try {
        if (is_portable_text(native.source))
            strict = with_large_stack(
                [&] { return compile_here({.text = native.source, .options = native.options}); });
    } catch (const CompileError&) { // it uses an extension or a vendor's option, say
    }
    // A vendor may fold a condition the other way. An order-dependent kernel may reach one buffer from
    // another.
    const bool sure = !strict.has_dropped_code && strict.module.kernels.size() == native.kernels.size();
    std::vector<std::vector<bool>> only_read;
    for (std::size_t k = 0; k < native.kernels.size(); ++k) {
        auto& flags = only_read.emplace_back(native.kernels[k].parameters.size());
        if (!sure) continue;
        const Kernel& kernel = strict.module.kernels[k];
        if (kernel.order_dependent || kernel.name != native.kernels[k].name ||
            kernel.parameters.size() != flags.size())
            continue;
        for (std::size_t i = 0; i < flags.size(); ++i)
            flags[i] = kernel.parameters[i].kind == Parameter::Kind::output && !kernel.parameters[i].written;
    }
    return only_read;
}

} // namespace lazycl::clc
