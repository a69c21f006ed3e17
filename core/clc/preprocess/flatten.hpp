// A program as one text that needs no file: Module::source and Module::identity.
#pragma once

#include "clc/preprocess/includes.hpp"
#include "clc/preprocess/options.hpp"

namespace lazycl::clc {

/// What is put before the `(` of a nameless kernel.
constexpr std::string_view nameless_kernel_head[] = {"__kernel", "void", "lazycl_kernel"};

struct FlatSource {
    std::string with_places;
    std::string without_places;
};

/// The preprocessed tokens, each on its own line number.
FlatSource flatten_tokens(const SourceMap& sources, std::span<const Token> tokens);

/// The text as it is, with the -D options before it and the included files inside it. `nameless` is the
/// offset of a nameless kernel's `(` in the main file.
FlatSource flatten_files(const SourceMap& sources, NameTable& names, Includes& includes,
                         const Options& options, std::optional<std::size_t> nameless);

} // namespace lazycl::clc
