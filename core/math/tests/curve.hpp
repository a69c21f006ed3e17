// A function on an interval, for generate_constants to fit a polynomial to.
#pragma once

#include "math/tests/real.hpp"

#include <string_view>
#include <vector>

namespace lazycl::oracle {

struct Curve {
    std::string_view name;
    std::string_view formula;
    Real (*function)(const Real&);
    double low, high;
};

/// From the constant term up.
using Coefficients = std::vector<Real>;

struct Sample {
    Real x, y;
};

/// At Chebyshev nodes, where interpolation comes within a bit or two of the best polynomial.
inline std::vector<Sample> sample(const Curve& curve, int count) {
    const Real pi = Real(-1).then(mpfr_acos);
    std::vector<Sample> samples;
    for (int i = 0; i < count; ++i) {
        const Real x =
            ((pi * (i + 0.5) / count).then(mpfr_cos) + 1) / 2 * (Real(curve.high) - curve.low) + curve.low;
        const Real off_zero = x + 0x1p-200; // the ratios are 0/0 there
        samples.push_back({off_zero, curve.function(off_zero)});
    }
    return samples;
}

} // namespace lazycl::oracle
