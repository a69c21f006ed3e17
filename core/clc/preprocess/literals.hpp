// The values of number, character and string tokens. Each function throws CompileError for a malformed one.
#pragma once

#include "clc/preprocess/lexer.hpp"
#include "clc/tree/types.hpp"

namespace lazycl::clc {

struct Literal {
    Scalar scalar = Scalar::i32;
    std::uint64_t bits = 0;
    /// An integer with the suffix `u`, or too large for a `long`.
    bool unsigned_in_conditions = false;
};

/// The thread must be in the default floating-point mode.
Literal number_value(const SourceMap& sources, const Token& token, bool single_precision);
std::int32_t character_value(const SourceMap& sources, const Token& token);
/// Without a final zero.
std::string string_value(const SourceMap& sources, const Token& token);

} // namespace lazycl::clc
