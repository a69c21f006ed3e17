// The quicker ways to a float function's bits, on the host. `math_survey guesses` tries every input on a
// device.
#include "math/bits.hpp"
#include "math/on_host.hpp"
#include "math/tests/functions.hpp"
#include "math/tests/real.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numbers>
#include <random>

using namespace lazycl::math;
using namespace lazycl::math::opencl_c;
using lazycl::oracle::Real;

namespace {

/// Where a reduction changes its step, cancels or stops applying.
std::vector<test::Operands> seams() {
    std::vector<float> points = {10, 20, 36, 37, 43.5f, 72, 87, 88, 104, 125};
    for (int e = -149; e < 128; ++e)
        for (const float m : {1.f, 1.5f, std::numbers::sqrt2_v<float>}) points.push_back(std::ldexp(m, e));
    for (int n = 1; n < 42'000; n += n < 300 ? 1 : 41)
        points.insert(points.end(), {static_cast<float>(n * std::numbers::pi / 2),
                                     static_cast<float>(n * std::numbers::ln2 / 2)});
    std::vector<test::Operands> cases;
    for (const float x : points)
        for (const int step : {-1, 0, 1})
            for (const float signed_x : {x, -x})
                cases.push_back({(to_bits(signed_x) + step) & 0xffffffff, to_bits(3.f)});
    return cases;
}

std::vector<float> spread(float low, float high) {
    std::mt19937 random(5);
    std::vector<float> values(4000);
    for (float& x : values) x = low + (high - low) * (static_cast<float>(random()) * 0x1p-32f);
    return values;
}

Real sum_of(lzm_ff v) { return Real(v.hi) + v.lo; }

/// The worst relative error, as a power of two.
double worst_error(float low, float high, auto estimate, decltype(mpfr_exp) function) {
    double worst = 0;
    for (const float x : spread(low, high))
        worst = std::max(worst, std::abs((sum_of(estimate(x)) / Real(x, 96).then(function) - 1).nearest()));
    return std::log2(worst);
}

} // namespace

BOOST_AUTO_TEST_CASE(every_way_to_a_float_function_gives_the_same_bits) {
    int ways = 0;
    for (const test::Function& f : test::functions()) {
        for (const std::string way : {"_floats_f32", "_doubles_f32"}) {
            const HostFunction guessed = host_function("lzm_" + f.name + way),
                               plain = host_function(f.symbol());
            BOOST_TEST((guessed || !f.core || way != "_floats_f32"), f.name << " lacks a way in floats");
            if (!guessed || f.bits != 32) continue;
            ++ways;
            int failures = 0;
            for (const auto& cases : {test::edge_cases(f), test::constructed_cases(f), test::hard_cases(f),
                                      test::random_cases(f, 50'000, 6), seams()}) {
                for (const test::Operands& arguments : cases) {
                    std::uint64_t stored = 0, expected_stored = 0;
                    const bool same =
                        guessed(arguments.data(), &stored) == plain(arguments.data(), &expected_stored);
                    if ((!same || stored != expected_stored) && ++failures <= 3)
                        BOOST_ERROR(f.describe(arguments) << " differs from " << way);
                }
            }
        }
    }
    BOOST_TEST(ways > 40);
}

BOOST_AUTO_TEST_CASE(pairs_of_floats_stay_within_their_bounds) {
    BOOST_TEST(worst_error(-72, 72, lzm_exp_pair, mpfr_exp) < -37.2);
    BOOST_TEST(worst_error(-2, 2, lzm_expm1_pair, mpfr_expm1) < -35.5);
    BOOST_TEST(worst_error(
                   0, 0.785f, [](float x) { return lzm_octant_of_float(x).sine; }, mpfr_sin) < -36.6);
    BOOST_TEST(worst_error(
                   0, 0.785f, [](float x) { return lzm_octant_of_float(x).cosine; }, mpfr_cos) < -35.3);
    // `pow` has too many inputs to try, so it rests on this margin.
    for (const auto& values : {spread(0.7f, 1.6f), spread(0, 1e30f)}) {
        for (const float x : values) {
            const lzm_logarithm l = lzm_log_of_float(x);
            if (std::abs((sum_of(l.value) - Real(x, 96).then(mpfr_log)).nearest()) > 0.75 * l.margin)
                BOOST_ERROR("log " << x);
        }
    }
}

BOOST_AUTO_TEST_CASE(ordinary_inputs_are_seldom_in_doubt) {
    for (const auto guess :
         {lzm_exp_from_floats, lzm_exp_from_doubles, lzm_expm1_from_floats, lzm_expm1_from_doubles,
          lzm_sigmoid_from_floats, lzm_tanh_from_floats, lzm_tanh_from_doubles, lzm_log_from_floats,
          lzm_log_from_doubles, lzm_log1p_from_floats, lzm_sin_from_floats, lzm_sin_from_doubles,
          lzm_cos_from_floats, lzm_cos_from_doubles, lzm_rsqrt_from_floats}) {
        BOOST_TEST(std::ranges::count_if(spread(0, 12), [&](float x) { return !guess(x).is_sure; }) < 20);
        BOOST_TEST(guess(1).is_sure);
    }
}

// With 24-bit integers a and b, the quotient lies k / (2 b) ulp from the midpoint m / 2^s if a 2^s - b m = k.
// Here s is 24 or 25, and m is odd and has 25 bits. cl/quotient.cl leaves only |k| <= 7 to be tried.
BOOST_AUTO_TEST_CASE(a_shared_inverse_gives_every_quotient_that_is_near_a_midpoint) {
    std::uint64_t tried = 0, wrong = 0;
    for (std::int64_t b = 1 << 23; b < 1 << 24; ++b) {
        const int twos = std::countr_zero(static_cast<std::uint32_t>(b));
        const auto odd = static_cast<std::uint32_t>(b >> twos);
        std::uint32_t odds_inverse = odd; // modulo 2^32, by Newton's method
        for (int step = 0; step < 4; ++step) odds_inverse *= 2 - odd * odds_inverse;
        const auto divisor = static_cast<float>(b);
        const float inverse = lzm_divisor_inverse(divisor);
        for (int odd_k = -(7 >> twos); odd_k <= 7 >> twos && twos < 3; odd_k += 2) {
            for (const int s : {24, 25}) {
                const std::int64_t period = 1 << (s - twos);
                for (std::int64_t m = -odd_k * odds_inverse & (period - 1); m < 1 << 25; m += period) {
                    const std::int64_t a = (b * m + odd_k * (1 << twos)) >> s;
                    if (m < 1 << 24 || a >= 1 << 24) continue;
                    const auto dividend = static_cast<float>(a);
                    ++tried;
                    wrong += lzm_quotient(dividend, divisor, inverse) != dividend / divisor;
                }
            }
        }
    }
    BOOST_TEST(tried > 40'000'000);
    BOOST_TEST(wrong == 0);
}
