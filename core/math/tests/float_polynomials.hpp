// Polynomials in floats, whose last steps keep their rounding errors in a second float.
#pragma once

#include "math/tests/curve.hpp"

#include <optional>
#include <string>

namespace lazycl::oracle {

struct FloatPolynomial : Curve {
    /// What it is fitted to, before the roundings of its evaluation.
    int bits;
    /// How many of the last steps give a pair. With none, the result is one float.
    int pair_steps;
    /// The most that the argument's low part can be, relative to it. At 0 the argument is one float.
    double low_part;
    /// The plain steps give only the difference from their result at this argument. It is small enough to
    /// serve as a pair's low part, which saves a step on pairs.
    std::optional<double> centre{};
};

/// Its definition in OpenCL C, under a comment that gives its error.
std::string source_of(const FloatPolynomial& polynomial);

} // namespace lazycl::oracle
