// Operators and functions of halves against MPFR. It is slow, so `reference` is held to it, and any other
// backend to `reference`.
#include "math/tests/oracle.hpp"

#include <lazycl/devices.hpp>
#include <lazycl/runtime.hpp>

#include <boost/test/unit_test.hpp>

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

using namespace lazycl;

namespace {

constexpr std::size_t all_halves = 1 << 16;

double value_of_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const double fraction = (bits & 1023) / 1024.0;
    double size = exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return std::copysign(size, bits < 0x8000 ? 1 : -1);
}

struct HalfOperands {
    double x, y, z;
    int n;
};

struct HalfCase {
    /// Of the halves x, y and z and the int n. It may use the half h and the int i as it likes.
    std::string code;
    std::function<double(const HalfOperands&)> expected;
};

double by_mpfr(std::string_view name, double x, double y = 0, double z = 0) {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    const bool takes_int = name == "ldexp" || name == "pown" || name == "rootn";
    const std::uint64_t arguments[] = {
        bits(x), takes_int ? static_cast<std::uint32_t>(static_cast<int>(y)) : bits(y), bits(z)};
    return oracle::nearest_half(name, arguments);
}

/// `operands` has four words for each work-item, the last of which is n.
void check_halves(const std::vector<HalfCase>& cases, const std::vector<std::uint16_t>& operands) {
    const std::size_t count = operands.size() / 4;
    std::string code = "opencl1.2:(global half* out, global const half4* in) {\n"
                       "half4 v = in[get_global_id(0)]; half x = v.x, y = v.y, z = v.z, h;\n"
                       "int n = as_short(v.w), i;\n";
    for (std::size_t c = 0; c < cases.size(); ++c)
        code += fmt::format("out[{} + get_global_id(0)] = ({});\n", c * count, cases[c].code);
    const auto results_on = [&](const Runtime& lz) {
        return lz
            .call(code + "}", {.global = count}, {out(cases.size() * count), lz.wrap(operands).as(Type::f16)})
            .as<std::uint16_t>()
            .to_vector<std::uint16_t>();
    };
    const Runtime lz;
    const auto results = results_on(lz);
    const bool is_reference = lz.device().strict;
    const auto others = is_reference ? results : results_on(Runtime{open_backend("reference")});
    for (std::size_t c = 0; c < cases.size(); ++c) {
        int failures = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const std::uint16_t* given = &operands[4 * i];
            const std::uint16_t result = results[c * count + i];
            const double expected =
                is_reference
                    ? cases[c].expected({value_of_half(given[0]), value_of_half(given[1]),
                                         value_of_half(given[2]), static_cast<std::int16_t>(given[3])})
                    : value_of_half(others[c * count + i]);
            const bool right = std::isnan(expected) ? result == 0x7e00
                                                    : value_of_half(result) == expected &&
                                                          std::signbit(expected) == (result >= 0x8000);
            if (!right && ++failures <= 3)
                BOOST_ERROR(fmt::format("{} of {:#x}, {:#x}, {:#x}, {:#x} is {:#x}, not {:a}", cases[c].code,
                                        given[0], given[1], given[2], given[3], result, expected));
        }
        BOOST_TEST(failures == 0);
    }
}

} // namespace

BOOST_AUTO_TEST_CASE(every_function_of_one_half_is_correctly_rounded_on_all_operands) {
    std::vector<HalfCase> cases;
    const auto add = [&](const std::string& code, const char* name) {
        cases.push_back({code, [name](const HalfOperands& a) { return by_mpfr(name, a.x); }});
    };
    for (const char* name : {"acos",           "acosh", "acospi", "asin",  "asinh",   "asinpi",
                             "atan",           "atanh", "atanpi", "cbrt",  "ceil",    "cos",
                             "cosh",           "cospi", "erf",    "erfc",  "exp",     "exp2",
                             "exp10",          "expm1", "fabs",   "floor", "lgamma",  "log",
                             "log2",           "log10", "log1p",  "logb",  "rint",    "round",
                             "rsqrt",          "sin",   "sinh",   "sinpi", "sqrt",    "tan",
                             "tanh",           "tanpi", "tgamma", "trunc", "sigmoid", "sigmoid_derivative",
                             "tanh_derivative"})
        add(fmt::format("{}(x)", name), name);
    add("sincos(x, &h), h", "cos");
    add("modf(x, &h)", "modf");
    add("modf(x, &h), h", "trunc");
    add("frexp(x, &i)", "frexp");
    add("fract(x, &h), h", "floor");
    cases.push_back({"fract(x, &h)", [](auto a) { return std::min(by_mpfr("fract", a.x), 0x1.ffcp-1); }});
    cases.push_back({"degrees(x)", [](auto a) { return by_mpfr("*", a.x, 180 / std::numbers::pi); }});
    cases.push_back({"radians(x)", [](auto a) { return by_mpfr("*", a.x, std::numbers::pi / 180); }});
    cases.push_back({"-x", [](auto a) { return -a.x; }});
    cases.push_back({"isnormal(x)", [](auto a) { return std::isfinite(a.x) && std::fabs(a.x) >= 0x1p-14; }});
    std::vector<std::uint16_t> operands(4 * all_halves);
    for (std::size_t i = 0; i < all_halves; ++i) operands[4 * i] = i;
    check_halves(cases, operands);
}

BOOST_AUTO_TEST_CASE(operators_and_functions_of_several_halves_are_rounded_once) {
    std::vector<HalfCase> cases;
    for (const char* name : {"+", "-", "*", "/", "atan2", "atan2pi", "copysign", "fdim", "fmax", "fmin",
                             "fmod", "hypot", "maxmag", "minmag", "pow", "powr", "remainder"})
        cases.push_back({fmt::format(fmt::runtime(name[1] == 0 ? "x {} y" : "{}(x, y)"), name),
                         [name](auto a) { return by_mpfr(name, a.x, a.y); }});
    for (const char* name : {"ldexp", "pown", "rootn"})
        cases.push_back({fmt::format("{}(x, n)", name), [name](auto a) { return by_mpfr(name, a.x, a.n); }});
    cases.push_back({"fma(x, y, z)", [](auto a) { return by_mpfr("fma", a.x, a.y, a.z); }});
    cases.push_back({"x * y + z", [](auto a) { return by_mpfr("+", by_mpfr("*", a.x, a.y), a.z); }});
    cases.push_back({"(float)x * y", [](auto a) { return by_mpfr("*", a.x, a.y); }});
    cases.push_back({"(double)x * y * z", [](auto a) { return by_mpfr("*", a.x * a.y, a.z); }});

    std::mt19937 random(16);
    constexpr std::uint16_t edges[] = {0,      1,      0x3ff,  0x400,  0x3800, 0x3c00,
                                       0x3c01, 0x4000, 0x4200, 0x7bff, 0x7c00, 0x7d01};
    std::vector<std::uint16_t> operands;
    for (std::size_t i = 0; i < 12000; ++i) {
        for (int lane = 0; lane < 3; ++lane) {
            // Short numbers of middling size often give a result halfway between two halves.
            const std::uint16_t sign = random() & 0x8000;
            const unsigned kind = random() % 4;
            const unsigned middling = (0x3800 + random() % 0x2000) & (0xffffU << random() % 10);
            operands.push_back(sign | (kind == 0   ? edges[random() % std::size(edges)]
                                       : kind == 1 ? random()
                                                   : middling));
        }
        operands.push_back(i % 8 == 0 ? random() % 81 - 40 : random() % 9 - 4);
    }
    check_halves(cases, operands);
}
