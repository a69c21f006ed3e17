#include "math/tests/float_polynomials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace lazycl::oracle {
namespace {

/// Least squares of the relative error, on a grid.
class Fitter {
public:
    explicit Fitter(const Curve& curve) : grid(sample(curve, 512)) {
        for (const Sample& s : grid) {
            Real term = 1 / (s.y * s.y);
            for (std::size_t k = 0; k < moments_.size(); ++k, term = term * s.x) {
                moments_[k] = moments_[k] + term;
                targets_[k] = targets_[k] + term * s.y;
            }
        }
    }

    /// Chooses the coefficients that are `free`, by elimination on the normal equations.
    [[nodiscard]] Coefficients refit(Coefficients c, const std::vector<std::size_t>& free) const {
        const std::size_t n = c.size();
        std::vector<Coefficients> rows(free.size());
        for (std::size_t i = 0; i < free.size(); ++i) {
            for (std::size_t k = 0; k < n; ++k) rows[i].push_back(moments_.at(free[i] + k));
            rows[i].push_back(targets_[free[i]]);
            for (std::size_t above = 0; above < i; ++above) {
                const Real factor = rows[i][free[above]] / rows[above][free[above]];
                for (std::size_t k = 0; k <= n; ++k) rows[i][k] = rows[i][k] - factor * rows[above][k];
            }
        }
        for (const std::size_t k : free) c[k] = Real{};
        for (std::size_t i = free.size(); i-- > 0;) {
            Real rest = rows[i][n];
            for (std::size_t k = 0; k < n; ++k) rest = rest - rows[i][k] * c[k];
            c[free[i]] = rest / rows[i][free[i]];
        }
        return c;
    }

    [[nodiscard]] double error(const Coefficients& c) const {
        double worst = 0;
        for (const Sample& s : grid) {
            Real value;
            for (std::size_t k = c.size(); k-- > 0;) value = value * s.x + c[k];
            worst = std::max(worst, std::abs((value / s.y - 1).nearest()));
        }
        return worst;
    }

    const std::vector<Sample> grid;

private:
    Coefficients moments_ = Coefficients(24), targets_ = Coefficients(24);
};

/// The coefficients are rounded one by one, and those that are still free make up for each. One gets a second
/// float, at the price of an addition, only where they can't. It then stays free.
Coefficients fit_in_floats(const FloatPolynomial& p, const Fitter& fitter) {
    const double target = std::ldexp(1, -p.bits);
    for (std::size_t count = 3;; ++count) {
        std::vector<std::size_t> free(count);
        std::iota(free.begin(), free.end(), 0);
        Coefficients c = fitter.refit(Coefficients(count), free);
        if (fitter.error(c) > target) continue;
        for (std::size_t k = 0; k < count; ++k) {
            std::vector<std::size_t> others = free;
            std::erase(others, k);
            Coefficients rounded = c;
            rounded[k] = c[k].nearest_float();
            rounded = fitter.refit(rounded, others);
            if (static_cast<int>(k) < p.pair_steps && fitter.error(rounded) > target) continue;
            c = rounded;
            free = others;
        }
        for (const std::size_t k : free) {
            const Real high = c[k].nearest_float();
            c[k] = high + (c[k] - high).nearest_float();
        }
        if (fitter.error(c) <= target) return c;
    }
}

/// The high part that goes with the plain steps' result, if that is a low one.
float central_value(const FloatPolynomial& p, const Coefficients& c) {
    double value = 0;
    for (int k = static_cast<int>(c.size()) - 1; p.centre && k >= p.pair_steps; --k)
        value = value * *p.centre + c[k].nearest();
    return static_cast<float>(value);
}

/// A plain step rounds by half an ulp, and ignores the argument's low part. A step on pairs rounds its low
/// part up to four times, and ignores the product of two low parts.
double rounding_error(const FloatPolynomial& p, const Coefficients& c, const std::vector<Sample>& grid) {
    const double central = central_value(p, c);
    double worst = 0;
    for (const Sample& s : grid) {
        const double x = s.x.nearest();
        double value = c.back().nearest(), bound = 0, low = 0, off_centre = 0;
        for (int k = static_cast<int>(c.size()) - 2; k >= 0; --k) {
            const double from_low_part = std::abs(value * x) * p.low_part;
            value = value * x + c[k].nearest();
            const double half_ulp = std::ldexp(1, std::ilogb(value * 1.001) - 24);
            bound *= std::abs(x);
            off_centre = k == p.pair_steps && p.centre ? std::abs(value - central) : off_centre * std::abs(x);
            // That rounds once in a step, and again if the coefficient has a low part.
            bound += off_centre * (c[k].nearest() == c[k].nearest_float() ? 0x1p-24 : 0x1p-23);
            if (k == p.pair_steps && p.centre) continue;
            if (k >= p.pair_steps) {
                bound += half_ulp + from_low_part;
                continue;
            }
            if (const double ratio = value / c[k].nearest(); ratio < 0.51 || ratio > 1.99)
                throw std::logic_error(fmt::format("{}: a step strays from its coefficient", p.name));
            bound += low * std::abs(x) * p.low_part;
            low = low * std::abs(x) + 2 * half_ulp + from_low_part;
            bound += 0x1p-22 * low;
        }
        worst = std::max(worst, bound / std::abs(value));
    }
    return worst;
}

} // namespace

std::string source_of(const FloatPolynomial& p) {
    const Fitter fitter(p);
    const Coefficients c = fit_in_floats(p, fitter);
    const double error = fitter.error(c) + rounding_error(p, c, fitter.grid);
    const float central = central_value(p, c);
    const bool takes_pair = p.low_part != 0;
    const char* const x = takes_pair ? "x.hi" : "x";

    std::string text = fmt::format("\n// {}, on [{}, {}].\n// Within 2^{:.1f}, roundings included", p.formula,
                                   p.low, p.high, std::log2(error) + 0.05);
    if (takes_pair) text += fmt::format(", if x.lo is under 2^{} of x", std::ilogb(p.low_part));
    text += fmt::format(".\nLZM_HOT {} lzm_{}({} x) {{\n    float p = {:a}f;\n",
                        p.pair_steps > 0 ? "lzm_ff" : "float", p.name, takes_pair ? "lzm_ff" : "float",
                        c.back().nearest_float());
    for (int k = static_cast<int>(c.size()) - 2; k >= 0; --k) {
        const Real coefficient = k == p.pair_steps ? c[k] - central : c[k];
        const float high = coefficient.nearest_float(), low = (coefficient - high).nearest_float();
        if (k >= p.pair_steps) {
            text += fmt::format("    p = fma(p, {}, {:a}f);\n", x, high);
        } else if (k + 1 < p.pair_steps) {
            text += fmt::format("    q = lzm_ff_{}(q, x, {:a}f);\n", takes_pair ? "pair_step" : "step", high);
        } else if (p.centre) {
            text +=
                fmt::format("    lzm_ff q = lzm_ff_step(lzm_ff_pair({:a}f, p), x, {:a}f);\n", central, high);
        } else {
            text += fmt::format("    lzm_ff q = lzm_ff_fma(p, {}, {:a}f);\n", x, high);
            if (takes_pair) text += "    q.lo = fma(p, x.lo, q.lo);\n";
        }
        if (low != 0) text += fmt::format("    q.lo += {:a}f;\n", low);
    }
    return text + (p.pair_steps > 0 ? "    return q;\n}\n" : "    return p;\n}\n");
}

} // namespace lazycl::oracle
