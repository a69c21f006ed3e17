// Integers, pointers and conditions, as far as they can be told before a launch.
#pragma once

#include "clc/analysis/analysis.hpp"
#include "clc/tree/tree.hpp"

namespace lazycl::clc {

using Guards = std::optional<std::vector<Polynomial>>;

/// The default knows nothing. Everything in it holds only if `fits` do.
struct Symbolic {
    /// An integer, or a pointer's offset in bytes.
    MaybePolynomial value;
    /// The parameter that a pointer points into.
    const Variable* buffer = nullptr;
    std::vector<Fit> fits;
    /// A condition is false, or true, where all these are at least 0.
    std::array<Guards, 2> when;
};

void add_fits(std::vector<Fit>& fits, const std::vector<Fit>& more);

Symbolic symbolic_convert(Symbolic a, Scalar from, Scalar to);
Symbolic symbolic_binary(Operator op, Symbolic a, const Symbolic& b, Scalar type);
Symbolic symbolic_compare(Operator op, Symbolic a, const Symbolic& b, Scalar type);
Symbolic symbolic_logical(Operator op, Symbolic a, const Symbolic& b);
/// The pointer, moved by `count` steps of `bytes`.
Symbolic symbolic_move(Symbolic pointer, const Symbolic& count, std::int64_t bytes);
/// get_global_id and the like.
Symbolic symbolic_query(Builtin query, const Symbolic& dimension);

} // namespace lazycl::clc
