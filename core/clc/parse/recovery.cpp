// Going on past a declaration that is refused, so that it stops only the kernels which need it.
#include "clc/parse/parser.hpp"

namespace lazycl::clc {

/// In a native program, whatever we can't parse may be a vendor's extension.
void Parser::outer_declaration() {
    const std::size_t start = position_;
    try {
        declaration();
    } catch (const CompileError& error) {
        if (!options_.native && !dynamic_cast<const RefusedCode*>(&error)) throw;
        if (first_refusal_.empty() && !options_.native) first_refusal_ = error.what();
        while (symbols_.depth() > 0) close_scope();
        unevaluated_ = 0;
        around_ = {};
        labels_.clear();
        gotos_.clear();
        // The functions that call it may have been parsed already.
        if (checker_.function) facts_[checker_.function].error = error.what();
        skip_declaration(start, error.what());
        checker_.function = nullptr;
        checker_.block = nullptr;
    }
}

/// Notes the names that it seems to declare, since each might otherwise be taken for a built-in's, or for
/// another overload's.
void Parser::skip_declaration(std::size_t start, const std::string& error) {
    bool is_kernel = false;
    bool in_initializer = false;
    const Token* function = nullptr;
    for (position_ = start; !peek().is_end();) {
        const Token& token = peek();
        const Token& next = peek(1);
        is_kernel |= token.name->word == Word::kernel;
        if (token.is("=") || token.is(",")) in_initializer = token.is("=");
        const bool ends_name = next.name->word == Word::attribute ||
                               (next.text().size() == 1 &&
                                std::string_view("([{=,;").find(next.text()) != std::string_view::npos);
        if (at_name() && ends_name && !in_initializer && !checker_.function) {
            if (!options_.native) refused_names_.emplace(token.name, error);
            if (next.is("(")) function = &token;
        }
        const bool is_body = token.is("{") && !in_initializer && (function || checker_.function);
        skip_brackets();
        if (is_body && is_kernel && function) refused_kernels_.push_back({function->name->text, error});
        if (is_body || token.is(";")) return;
    }
    if (is_kernel) throw CompileError(error);
}

void Parser::check_not_refused(const Token& name) const {
    if (const auto found = refused_names_.find(name.name); found != refused_names_.end())
        throw RefusedCode(found->second);
}

} // namespace lazycl::clc
