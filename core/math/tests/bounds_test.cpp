// The rounding tests rest on error bounds, and random inputs hardly ever reach the wide paths. So these tests
// look inside: they measure the estimates, and put each wide path to work on ordinary inputs.
#include "math/on_host.hpp"
#include "math/tests/functions.hpp"
#include "math/tests/oracle.hpp"
#include "math/tests/real.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

using namespace lazycl::math::opencl_c;
using lazycl::oracle::Real;
namespace cases = lazycl::math::test;

namespace {

Real value_of(double v) { return v; }
Real value_of(lzm_dd v) { return Real(v.hi) + v.lo; }
Real value_of(lzm_scaled v) { return value_of(v.value) * Real(v.scale).then(mpfr_exp2); }

Real value_of(const lzm_wide& w) {
    Real sum = static_cast<int>(w.limb[0]);
    for (int i = 1; i < 9; ++i) sum = sum + std::ldexp(w.limb[i], -32 * i);
    return sum;
}

/// A function's random inputs, as far as they take its quick path.
std::vector<double> inputs(const char* name, double low, double high, int bits = 64) {
    const cases::Function& f = cases::function(name, bits);
    std::vector<double> kept;
    for (const cases::Operands& operands : cases::random_cases(f, 2000, 4)) {
        const double x = f.decode(operands[0]);
        if (x > low && x < high && std::abs(x) > 0x1p-54 && x != 1) kept.push_back(x);
    }
    BOOST_REQUIRE(kept.size() > 100);
    return kept;
}

void check_bound(const std::vector<double>& xs, double bound, auto estimate, Real (*truth)(const Real&)) {
    double worst = 0;
    for (double x : xs) worst = std::max(worst, std::abs((value_of(estimate(x)) / truth(x) - 1).nearest()));
    BOOST_TEST_MESSAGE(std::log2(worst) << " against " << std::log2(bound));
    BOOST_TEST(worst < bound);
}

template <decltype(mpfr_exp) function>
Real truly(const Real& x) {
    return x.then(function);
}

Real true_bell(const Real& x) { return ((x / 2).then(mpfr_sech) / 2).then(mpfr_sqr); }

/// The wide path must choose the right result over each of its neighbours. It takes them scaled to about 1
/// if `scaled`.
void check_choices(const char* name, const std::vector<double>& xs, bool scaled,
                   double (*choose)(double x, lzm_bracket b, int scale)) {
    const cases::Function& f = cases::function(name, 64);
    for (std::size_t i = 0; i < 100; ++i) {
        const cases::Operands operands{f.encode(xs[i]), f.encode(-2.3)};
        const double result = f.decode(lazycl::oracle::evaluate(f.symbol(), operands.data()));
        const int scale = scaled ? std::ilogb(result) : 0;
        const double right = std::ldexp(result, -scale);
        BOOST_TEST(choose(xs[i], {std::nextafter(right, -1e9), right}, scale) == right, f.describe(operands));
        BOOST_TEST(choose(xs[i], {right, std::nextafter(right, 1e9)}, scale) == right, f.describe(operands));
    }
}

} // namespace

BOOST_AUTO_TEST_CASE(quick_paths_stay_within_their_bounds) {
    check_bound(
        inputs("exp", -746, 746), 0x1p-77,
        [](double x) {
            return lzm_exp_dd({x, 0});
        },
        truly<mpfr_exp>);
    check_bound(inputs("exp2", -1075, 1075), 0x1p-77, lzm_exp2_dd, truly<mpfr_exp2>);
    check_bound(inputs("expm1", -38, 710), 0x1p-75, lzm_expm1_dd, truly<mpfr_expm1>);
    check_bound(inputs("tanh", 0, 20), 0x1p-75, lzm_tanh_dd, truly<mpfr_tanh>);
    check_bound(
        inputs("sigmoid", -748, 748), 0x1p-76, [](double x) { return lzm_bell_dd(x, 0); }, true_bell);
    check_bound(
        inputs("log", 0, INFINITY), 0x1p-80,
        [](double x) {
            return lzm_log_dd({x, 0});
        },
        truly<mpfr_log>);
    check_bound(
        inputs("log1p", -1, INFINITY), 0x1p-80, [](double x) { return lzm_log_dd(lzm_sum(1, x)); },
        truly<mpfr_log1p>);
    check_bound(
        inputs("sin", 0, INFINITY), 0x1p-75, [](double x) { return lzm_sin_dd(x, 0); }, truly<mpfr_sin>);
    check_bound(
        inputs("cos", 0, INFINITY), 0x1p-75, [](double x) { return lzm_sin_dd(x, 1); }, truly<mpfr_cos>);
    check_bound(
        inputs("sin", 0, 0.785), 0x1p-76, [](double x) { return lzm_cos_octant_dd(lzm_product(x, x)); },
        truly<mpfr_cos>);
    check_bound(
        inputs("sin", 0, 0.785), 0x1p-76,
        [](double x) {
            return lzm_mul(lzm_sin_ratio_octant_dd(lzm_product(x, x)), {x, 0});
        },
        truly<mpfr_sin>);
    check_bound(inputs("exp", -110, 110, 32), 0x1p-52, lzm_exp_plain, truly<mpfr_exp>);
    check_bound(inputs("log", 0, INFINITY, 32), 0x1p-50, lzm_log_plain, truly<mpfr_log>);
}

BOOST_AUTO_TEST_CASE(the_wide_exponential_has_its_241_bits) {
    const std::vector<double> xs = inputs("exp2", -1100, 1100);
    for (std::size_t i = 0; i < xs.size(); i += 8) {
        const int scale = static_cast<int>(std::floor(xs[i] / std::log(2)));
        const Real truth = Real(xs[i]).then(mpfr_exp) / Real(scale).then(mpfr_exp2);
        BOOST_TEST(std::abs((value_of(lzm_wide_exp(lzm_widen(xs[i]), scale)) - truth).nearest()) < 0x1p-241);
    }
}

BOOST_AUTO_TEST_CASE(wide_paths_choose_the_nearer_neighbour) {
    using B = lzm_bracket;
    check_choices("exp", inputs("exp", -700, 700), true, lzm_exp_wide);
    check_choices("exp2", inputs("exp2", -1000, 1000), true, lzm_exp2_wide);
    check_choices("expm1", inputs("expm1", 0.7, 709), true, lzm_expm1_wide);
    check_choices("expm1", inputs("expm1", -38, 0.6), false, lzm_expm1_wide);
    check_choices("sigmoid", inputs("sigmoid", -700, 700), true, lzm_sigmoid_wide);
    check_choices("sigmoid_derivative", inputs("sigmoid", -700, 700), true, lzm_bell_wide);
    check_choices("tanh", inputs("tanh", 0, 20), false,
                  [](double x, B b, int) { return lzm_tanh_wide(x, b); });
    check_choices("log", inputs("log", 0, INFINITY), false,
                  [](double x, B b, int) { return lzm_log_wide(x, 0, b, false); });
    check_choices("log2", inputs("log", 0, INFINITY), false,
                  [](double x, B b, int) { return lzm_log_wide(x, 0, b, true); });
    check_choices("log1p", inputs("log", -1, INFINITY), false,
                  [](double x, B b, int) { return lzm_log_wide(x, 1, b, false); });
    check_choices("sin", inputs("sin", 0, INFINITY), false,
                  [](double x, B b, int) { return lzm_sin_wide(x, 0, b); });
    check_choices("cos", inputs("cos", 0, INFINITY), false,
                  [](double x, B b, int) { return lzm_sin_wide(x, 1, b); });
    check_choices("pow", inputs("log", 0, 1e100), true,
                  [](double x, B b, int s) { return lzm_pow_wide(x, -2.3, b, s); });
}
