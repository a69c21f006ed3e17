// Prints cl/constants.cl. Given that file's path, it checks the file instead.
#include "base/files.hpp"
#include "math/tests/float_polynomials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

using namespace lazycl::oracle;

const Real pi = Real(-1).then(mpfr_acos);
const Real ln2 = Real(2).then(mpfr_log);
const Real ln10 = Real(10).then(mpfr_log);

std::string hex(double x) { return fmt::format("{:a}", x); }

/// NAME_HI + NAME_LO, and + NAME_TAIL if there are three parts.
std::string split(std::string_view name, Real value, int parts = 2) {
    const char* const suffixes[] = {"HI", "LO", "TAIL"};
    std::string text;
    for (int i = 0; i < parts; ++i) {
        text += fmt::format("#define LZM_{}_{} ({})\n", name, suffixes[i], hex(value.nearest()));
        value = value - value.nearest();
    }
    return text;
}

/// The whole part, then 32 bits at a time.
std::string limbs(std::string_view name, Real value, int count) {
    std::string text = fmt::format("\nconstant uint lzm_{}_limbs[{}] = {{", name, count);
    for (int i = 0; i < count; ++i) {
        const unsigned long limb = mpfr_get_ui(value.get(), MPFR_RNDZ);
        text += fmt::format("{}{:#010x},", i % 8 == 0 ? "\n    " : " ", limb);
        value = (value - static_cast<double>(limb)) * 0x1p32;
    }
    return text + "\n};\n";
}

/// The same in floats: NAME_1 + NAME_2, and so on.
std::string split_in_floats(std::string_view name, Real value, int parts = 2) {
    std::string text;
    for (int i = 1; i <= parts; ++i) {
        text += fmt::format("#define LZM_{}_{} ({:a}f)\n", name, i, value.nearest_float());
        value = value - value.nearest_float();
    }
    return text;
}

struct Approximation : Curve {
    /// What the polynomial in plain doubles, and the one in double-doubles, is fitted to; 0 for none.
    int plain_bits, dd_bits;
};

Real over_root(decltype(mpfr_sin) function, const Real& x) {
    const Real root = x.then(mpfr_sqrt);
    return root.then(function) / root;
}

Real coth_ratio(const Real& x) {
    const Real root = x.then(mpfr_sqrt);
    return root * (root / 2).then(mpfr_coth);
}

Real erfc_ratio(const Real& x) {
    const Real a = (x + 1) / (1 - x) * 4;
    return a * (a * a).then(mpfr_exp) * a.then(mpfr_erfc);
}

Real stirling_ratio(const Real& x) {
    const Real a = x.then(mpfr_rec_sqrt);
    return a * (a.then(mpfr_lngamma) - (a - 0.5) * a.then(mpfr_log) + a - (pi * 2).then(mpfr_log) / 2);
}

Real expm1_ratio(const Real& x) { return x.then(mpfr_expm1) / x; }
Real log1p_ratio(const Real& x) { return x.then(mpfr_log1p) / x; }
Real atanh_ratio(const Real& x) { return over_root(mpfr_atanh, x); }
Real sin_ratio(const Real& x) { return over_root(mpfr_sin, x); }
Real cos_of_root(const Real& x) { return x.then(mpfr_sqrt).then(mpfr_cos); }
Real sin_ratio_slope(const Real& x) { return (cos_of_root(x) - sin_ratio(x)) / (2 * x); }

const Approximation approximations[] = {
    {{"expm1_ratio", "expm1(x) / x", expm1_ratio, -0.3467, 0.3467}, 54, 77},
    {{"coth_ratio", "r coth(r / 2), x = r^2", coth_ratio, 0, 0.1203}, 54, 0},
    {{"atanh_ratio", "atanh(s) / s, x = s^2", atanh_ratio, 0, 0.02945}, 54, 80},
    {{"sin_ratio", "sin(r) / r, x = r^2", sin_ratio, 0, 2.468}, 54, 76},
    {{"atan_ratio", "atan(t) / t, x = t^2", [](const Real& x) { return over_root(mpfr_atan, x); }, 0, 0.1717},
     34,
     59},
    {{"erf_ratio", "erf(a) / a, x = a^2", [](const Real& x) { return over_root(mpfr_erf, x); }, 0, 1},
     34,
     61},
    {{"erfc_ratio", "a exp(a^2) erfc(a), x = (a - 4) / (a + 4)", erfc_ratio, -0.6, 0.75}, 32, 59},
    {{"stirling_ratio", "a (lgamma(a) - (a - 1/2) log(a) + a - log(2 pi) / 2), x = 1 / a^2", stirling_ratio,
      0, 0.0157},
     0,
     62},
    // For the guesses from doubles.
    {{"exp2_raised", "2^x + 2^-24 + 2^-37",
      [](const Real& x) { return x.then(mpfr_exp2) + (0x1p-24 + 0x1p-37); }, 0, 1},
     39,
     0},
    {{"expm1_ratio_short", "expm1(x) / x", expm1_ratio, -0.3467, 0.3467}, 37, 0},
    {{"coth_ratio_short", "r coth(r / 2), x = r^2", coth_ratio, 0, 0.1203}, 38, 0},
    {{"log1p_ratio_short", "log1p(x) / x", log1p_ratio, -0.293, 0.4143}, 37, 0},
    {{"log1p_ratio_long", "log1p(x) / x", log1p_ratio, -0.293, 0.4143}, 44, 0},
    {{"sin_ratio_short", "sin(r) / r, x = r^2", sin_ratio, 0, 2.468}, 38, 0},
    {{"sin_ratio_octant", "sin(r) / r, x = r^2", sin_ratio, 0, 0.617}, 37, 77},
    {{"cos_octant", "cos(r), x = r^2", cos_of_root, 0, 0.617}, 37, 77},
};

const FloatPolynomial float_polynomials[] = {
    {{"expm1_ratio_ff", "expm1(x) / x", expm1_ratio, -0.3467, 0.3467}, 37, 4, 0},
    {{"mean_inverse", "2 / (2 + x)", [](const Real& x) { return 2 / (x + 2); }, -0.2501, 0.5001}, 19, 0, 0},
    {{"atanh_ratio_ff", "atanh(t / 2) / (t / 2), x = t^2", [](const Real& x) { return atanh_ratio(x / 4); },
      0, 0.1601},
     37,
     2,
     0x1p-18},
    {{"sin_ratio_ff", "sin(r) / r, x = r^2", sin_ratio, 0, 2.5}, 37, 3, 0, 2.1},
    {{"sin_ratio_slope", "Its derivative", sin_ratio_slope, 0, 2.5}, 14, 0, 0},
    {{"sin_ratio_octant_ff", "sin(r) / r, x = r^2", sin_ratio, 0, 0.63}, 37, 3, 0x1p-22},
    {{"cos_octant_ff", "cos(r), x = r^2", cos_of_root, 0, 0.63}, 37, 3, 0x1p-22},
};

/// Newton's divided differences, multiplied out.
Coefficients interpolate(std::vector<Sample> s) {
    const int n = static_cast<int>(s.size());
    for (int order = 1; order < n; ++order)
        for (int i = n - 1; i >= order; --i) s[i].y = (s[i].y - s[i - 1].y) / (s[i].x - s[i - order].x);
    Coefficients c(n);
    for (int i = n - 1; i >= 0; --i) {
        for (int k = n - 1; k > 0; --k) c[k] = c[k - 1] - c[k] * s[i].x;
        c[0] = s[i].y - c[0] * s[i].x;
    }
    return c;
}

/// The largest relative errors over a grid of 512 points, to some twenty extrema of the error curve.
struct Errors {
    double fit = 0;
    double rounding = 0;
    /// Whether each step's result stays within a factor of two of its coefficient.
    std::vector<bool> near_coefficient;
};

/// The last `dd_steps` steps count as exact. Each other one rounds its coefficient and its fma, and if
/// there are double-double steps, it also ignores the low part of x, of up to four half-ulps.
Errors measure(const Coefficients& c, const std::vector<Sample>& grid, int dd_steps) {
    Errors errors{0, 0, std::vector<bool>(c.size(), true)};
    for (const Sample& s : grid) {
        Real value;
        double bound = 0;
        for (int k = static_cast<int>(c.size()) - 1; k >= 0; --k) {
            const double product = std::abs((value * s.x).nearest());
            value = value * s.x + c[k];
            bound *= std::abs(s.x.nearest());
            if (k >= dd_steps) {
                bound += std::abs((c[k] - c[k].nearest()).nearest());
                bound += 0x1p-53 * (std::abs(value.nearest()) + (dd_steps > 0 ? 4 * product : 0));
            }
            const double ratio = (value / c[k]).nearest();
            if (ratio < 0.51 || ratio > 1.99) errors.near_coefficient[k] = false;
        }
        errors.fit = std::max(errors.fit, std::abs((value / s.y - 1).nearest()));
        errors.rounding = std::max(errors.rounding, bound / std::abs(s.y.nearest()));
    }
    return errors;
}

/// The shortest polynomial that fits to `bits`, with as few double-double steps as round no worse.
std::string polynomial(const Approximation& a, const std::vector<Sample>& grid, int bits, bool dd) {
    const double target = std::ldexp(1, -bits);
    Coefficients c = interpolate(sample(a, 4));
    while (measure(c, grid, 0).fit > target) c = interpolate(sample(a, static_cast<int>(c.size()) + 1));
    int dd_steps = 0;
    while (dd && measure(c, grid, dd_steps).rounding > target) ++dd_steps;
    const Errors errors = measure(c, grid, dd_steps);

    std::string text = fmt::format("\n// {}, on [{}, {}].\n// Within 2^{:.1f}, roundings included.\n",
                                   a.formula, a.low, a.high, std::log2(errors.fit + errors.rounding) + 0.05);
    text += dd ? fmt::format("lzm_dd lzm_{}_dd(lzm_dd x) {{\n", a.name)
               : fmt::format("LZM_HOT double lzm_{}(double x) {{\n", a.name);
    text += fmt::format("    double p = {};\n", hex(c.back().nearest()));
    for (int k = static_cast<int>(c.size()) - 2; k >= dd_steps; --k)
        text += fmt::format("    p = fma(p, {}, {});\n", dd ? "x.hi" : "x", hex(c[k].nearest()));
    if (dd) text += "    lzm_dd q = lzm_exact(p);\n";
    for (int k = dd_steps - 1; k >= 0; --k) {
        text +=
            fmt::format("    q = lzm_{}(q, x, {}, {});\n", errors.near_coefficient[k] ? "step" : "any_step",
                        hex(c[k].nearest()), hex((c[k] - c[k].nearest()).nearest()));
    }
    return text + (dd ? "    return q;\n}\n" : "    return p;\n}\n");
}

std::string constants() {
    std::string text =
        "// Printed by tests/generate_constants.cpp. Errors are relative.\n// clang-format off\n\n";
    text += split("LN2", ln2) + split("LOG2_E", 1 / ln2) + split("LN10", ln10) + split("LOG10_E", 1 / ln10);
    text += split("PI", pi, 3) + split("INVERSE_PI", 1 / pi);
    text += split("LOG_ROOT_2PI", (pi * 2).then(mpfr_log) / 2);
    text += split_in_floats("LN2", ln2) + split_in_floats("LOG2_E", 1 / ln2) + split_in_floats("LN10", ln10);
    text += split_in_floats("LOG10_E", 1 / ln10) + split_in_floats("PI", pi, 3) +
            split_in_floats("INVERSE_PI", 1 / pi, 1);
    text += limbs("ln2", ln2, 9) + limbs("half_pi", pi / 2, 9);
    text += limbs("two_over_pi", Real(2, 1500) / Real(-1, 1500).then(mpfr_acos), 42);
    for (const Approximation& a : approximations) {
        const std::vector<Sample> grid = sample(a, 512);
        if (a.plain_bits > 0) text += polynomial(a, grid, a.plain_bits, false);
        if (a.dd_bits > 0) text += polynomial(a, grid, a.dd_bits, true);
    }
    for (const FloatPolynomial& each : float_polynomials) text += source_of(each);
    return text;
}

} // namespace

int main(int argc, char** argv) {
    const std::string text = constants();
    mpfr_free_cache();
    if (argc < 2) {
        fmt::print("{}", text);
    } else if (lazycl::base::read_file(argv[1]) != text) {
        fmt::print(stderr, "{} is not what {} prints\n", argv[1], argv[0]);
        return 1;
    }
}
