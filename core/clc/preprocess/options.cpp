#include "clc/preprocess/options.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::clc {
namespace {

/// These permit something, or ask for what strict code does anyway.
constexpr std::string_view options_without_effect[] = {
    "-w",
    "-Werror",
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-unsafe-math-optimizations",
};

/// Splits at blanks. Quotes of either kind keep blanks, and a backslash keeps a quote or a space, or between
/// double quotes a backslash; before anything else it is itself. Quotes that make a whole character literal
/// of a value (-DC='a') stay.
std::vector<std::string> option_words(std::string_view text) {
    std::vector<std::string> words;
    bool in_word = false;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (!quote && (c == ' ' || (c >= '\t' && c <= '\r'))) {
            in_word = false;
            continue;
        }
        if (!in_word) words.emplace_back();
        in_word = true;
        std::string& word = words.back();
        const std::string_view escapable = quote == '"' ? "\"\\" : quote ? "" : "\"' ";
        if (c == '\\' && i + 1 < text.size() && escapable.find(text[i + 1]) != std::string_view::npos) {
            word += text[++i];
        } else if (!quote && c == '\'' && word.ends_with('=') && i + 2 < text.size() && text[i + 2] == '\'') {
            word += text.substr(i, 3);
            i += 2;
        } else if (quote ? c == quote : c == '"' || c == '\'') {
            quote = quote ? '\0' : c;
        } else {
            word += c;
        }
    }
    if (quote) throw CompileError(fmt::format("the options have a {} that is never closed", quote));
    return words;
}

std::string macro_directive(char letter, std::string argument) {
    std::replace_if(
        argument.begin(), argument.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (letter == 'U') return "#undef " + argument;
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos) return "#define " + argument + " 1";
    argument[equals] = ' ';
    return "#define " + argument;
}

/// The version that a -cl-std option selects, or 0.
unsigned version_in(std::string_view word) {
    if (word == "-cl-std=CL1.0" || word == "-cl-std=CL1.1" || word == "-cl-std=CL1.2") return 120;
    return word == "-cl-std=CL2.0" ? 200 : word == "-cl-std=CL3.0" ? 300 : 0;
}

void check_strict_option(const std::string& word) {
    if (std::find(std::begin(options_without_effect), std::end(options_without_effect), word) !=
        std::end(options_without_effect))
        return;
    if (word.starts_with("-cl-std="))
        throw CompileError(fmt::format(
            "the option '{}' is refused: the versions are CL1.0 to CL1.2, CL2.0 and CL3.0", word));
    throw CompileError(fmt::format("unknown option '{}'. A vendor's own options need math = native.", word));
}

} // namespace

Options parse_options(std::string_view text, bool native) {
    Options options{.native = native};
    const std::vector<std::string> words = option_words(text);
    const auto keep = [&](const std::string& word) {
        options.remaining += options.remaining.empty() ? word : " " + word;
    };
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        if (word.starts_with("-D") || word.starts_with("-U") || word.starts_with("-I")) {
            if (word.size() == 2 && i + 1 == words.size())
                throw CompileError(fmt::format("the option '{}' needs a value", word));
            std::string argument = word.size() == 2 ? words[++i] : word.substr(2);
            if (word[1] == 'I')
                options.include_folders.push_back(std::move(argument));
            else
                options.directives.push_back(macro_directive(word[1], std::move(argument)));
        } else if (const unsigned version = version_in(word)) {
            options.version = version;
            if (native) keep(word);
        } else if (word == "-cl-uniform-work-group-size" && !native) {
            options.even_groups = true;
        } else if (word == "-cl-single-precision-constant" || native) {
            options.single_precision_constants |= word == "-cl-single-precision-constant";
            keep(word);
        } else {
            check_strict_option(word);
        }
    }
    if (!native && options.version >= 200) keep(fmt::format("-cl-std=CL{}.0", options.version / 100));
    if (options.even_groups && options.version >= 200) keep("-cl-uniform-work-group-size");
    return options;
}

} // namespace lazycl::clc
