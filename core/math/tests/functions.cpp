#include "math/tests/functions.hpp"

#include "math/bits.hpp"
#include "math/tests/oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <limits>
#include <random>
#include <sstream>

namespace lazycl::math::test {
namespace {

struct Group {
    const char* names;
    const char* parameters;
    double ulps;
    double range_32, range_64;
    bool core = false;
};

const Group groups[] = {
    {"exp expm1 sigmoid sigmoid_derivative", "r", 0, 105, 747, true},
    {"exp2", "r", 0, 152, 1077, true},
    {"tanh_derivative", "r", 0, 54, 375, true},
    {"log log2 log1p sin cos tanh", "r", 0, 20, 20, true},
    {"pow", "rr", 0, 20, 100, true},
    {"sincos", "rR", 0, 1e7, 1e7},
    {"ceil fabs floor ilogb logb rint round sqrt trunc", "r", 0, 20, 20},
    {"copysign fdim fmax fmin fmod maxmag minmag nextafter remainder", "rr", 0, 20, 20},
    {"fma", "rrr", 0, 20, 20},
    {"fract modf", "rR", 0, 20, 20},
    {"frexp", "rI", 0, 20, 20},
    {"ldexp", "ri", 0, 300, 2200},
    {"remquo", "rrI", 0, 300, 300},
    {"nan", "u", 0, 1, 1},
    {"acos acospi asin asinpi atanh", "r", 1, 1, 1},
    {"acosh asinh atan atanpi cbrt cospi erf log10 rsqrt sinpi tan tanpi", "r", 1, 7, 7},
    {"cosh sinh", "r", 1, 90, 712},
    {"erfc", "r", 1, 11, 28},
    {"exp10", "r", 1, 46, 325},
    {"tgamma lgamma", "r", 1, 45, 190},
    {"lgamma_r", "rI", 1, 10, 10},
    {"atan2 atan2pi hypot powr", "rr", 1, 20, 100},
    {"pown rootn", "ri", 1, 20, 100},
};

template <class T>
std::vector<double> edge_values() {
    using Limits = std::numeric_limits<T>;
    std::vector<double> values = {0, 0.25, 0.5, 1.5, 2, 2.5, 3, 8, 27, 100, 1000, INFINITY, NAN};
    for (T x : {Limits::denorm_min(), Limits::min(), T(0.5), T(1), 1 / Limits::epsilon(), Limits::max()})
        values.insert(values.end(), {std::nextafter(x, T(0)), x, std::nextafter(x, Limits::max())});
    for (std::size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
    return values;
}

double uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; }

std::uint64_t random_operand(const Function& f, char kind, std::mt19937_64& random) {
    const std::uint64_t choice = random() % 8;
    if (choice < 2) return random() >> (kind == 'i' ? 32 : 64 - f.bits);
    const double x = uniform(random);
    if (kind == 'i') return to_bits(static_cast<int>(x * f.range));
    if (choice < 5) return f.encode(x * f.range);
    // A second draw fills the low bits, which the first leaves empty near zero.
    const int exponent = -static_cast<int>(random() % (f.bits - 4));
    const double small = std::ldexp(x * (1 + uniform(random) / 8), exponent);
    if (choice == 5) return f.encode(small * f.range);
    return f.encode((choice == 6 ? 1 : std::round(uniform(random) * f.range)) + small);
}

/// Exponents that take the power all over its range, where independent ones mostly overflow.
void spread_exponent(const Function& f, Operands& arguments, std::mt19937_64& random) {
    const double x = std::abs(f.decode(arguments[0]));
    arguments[0] = f.encode(x);
    arguments[1] = f.encode(uniform(random) * (f.bits == 32 ? 105 : 747) / std::log(x));
}

void add_exact_powers(const Function& f, std::vector<Operands>& cases) {
    const int digits = f.bits == 32 ? 24 : 53;
    const int tiniest = f.bits == 32 ? -149 : -1074;
    for (int n = 2; n <= 11; ++n) {
        // Odd bases around those whose nth power has one bit too many.
        const double first = std::floor(std::exp2(static_cast<double>(digits) / n) / 2) * 2 - 5;
        for (int i = 0; i < 8; ++i) {
            const double base = std::max(first + 2 * i, 3.0);
            cases.push_back({f.encode(-base), f.encode(n)});
            cases.push_back({f.encode(base * base), f.encode(n / 2.0)});
            cases.push_back({f.encode(std::ldexp(2 * i + 1, (tiniest - 1) / n)), f.encode(n)});
        }
    }
    for (int y : {tiniest - 1, tiniest, 1 - tiniest}) {
        cases.push_back({f.encode(2), f.encode(y)});
        cases.push_back({f.encode(0.5), f.encode(y)});
    }
}

} // namespace

std::uint64_t Function::encode(double x) const {
    return bits == 32 ? to_bits(static_cast<float>(x)) : to_bits(x);
}

double Function::decode(std::uint64_t x) const {
    return bits == 32 ? from_bits<float>(x) : from_bits<double>(x);
}

std::string Function::describe(const Operands& arguments) const {
    std::string text;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        if (parameters[i] == 'r') text += fmt::format(", {:a}", decode(arguments[i]));
        if (parameters[i] == 'i' || parameters[i] == 'u')
            text += fmt::format(", {}", from_bits<int>(arguments[i]));
    }
    return fmt::format("{}({})", symbol(), text.substr(2));
}

const std::vector<Function>& functions() {
    static const std::vector<Function> all = [] {
        std::vector<Function> list;
        for (const Group& group : groups) {
            std::istringstream names(group.names);
            for (std::string name; names >> name;) {
                list.push_back({name, 32, group.parameters, group.ulps, group.range_32, group.core});
                list.push_back({name, 64, group.parameters, group.ulps, group.range_64, group.core});
            }
        }
        list.push_back({"exp_fdlibm", 64, "r", 1, 747, false});
        return list;
    }();
    return all;
}

const Function& function(const std::string& name, int bits) {
    const auto matches = [&](const Function& f) { return f.name == name && f.bits == bits; };
    return functions().at(std::find_if(functions().begin(), functions().end(), matches) -
                          functions().begin());
}

bool keeps_promise(const Function& f, const Operands& arguments, std::uint64_t result, std::uint64_t stored,
                   double* worst) {
    if (f.ulps == 0 || f.parameters.back() < 'a') {
        std::uint64_t expected_stored = 0;
        const std::uint64_t expected = oracle::evaluate(f.symbol(), arguments.data(), &expected_stored);
        if (stored != expected_stored) return false;
        if (f.ulps == 0) return result == expected;
    }
    const auto is_edge = [&](int i) {
        return f.decode(arguments[i]) == 0 || std::isinf(f.decode(arguments[i]));
    };
    const bool fixed = is_edge(0) || (f.parameters == "rr" && is_edge(1));
    const std::string symbol = f.name == "exp_fdlibm" ? "lzm_exp_f64" : f.symbol();
    const double error =
        oracle::error_in_ulps(symbol, arguments.data(), result, f.name.starts_with("lgamma") ? 1 : 0);
    if (worst) *worst = std::max(*worst, error);
    return error <= (fixed ? 0 : f.ulps);
}

std::vector<Operands> edge_cases(const Function& f) {
    const std::vector<double> values = f.bits == 32 ? edge_values<float>() : edge_values<double>();
    std::vector<Operands> cases;
    for (double x : values) {
        if (f.parameters.starts_with("rr")) {
            for (double y : values) cases.push_back({f.encode(x), f.encode(y), f.encode(-x * y)});
        } else if (f.parameters == "ri") {
            for (int n : {0, 1, -1, 2, -2, 3, -3, 149, -150, 1074, -1075, INT_MAX, INT_MIN})
                cases.push_back({f.encode(x), to_bits(n)});
        } else {
            cases.push_back({f.encode(x)});
        }
    }
    return cases;
}

std::vector<Operands> random_cases(const Function& f, std::size_t count, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<Operands> cases(count);
    const bool is_power = f.name == "pow" || f.name == "powr";
    for (Operands& arguments : cases) {
        for (std::size_t i = 0; i < f.parameters.size() && f.parameters[i] >= 'a'; ++i)
            arguments[i] = random_operand(f, f.parameters[i], random);
        if (is_power && random() % 2 == 0) spread_exponent(f, arguments, random);
    }
    return cases;
}

std::vector<Operands> hard_cases(const Function& f, unsigned thinning) {
    const char* const folder = std::getenv("LAZYCL_HARD_CASES");
    if (!folder) return {};
    std::ifstream file(fmt::format("{}/{}.f{}.txt", folder, f.name, f.bits));
    std::mt19937_64 random(1);
    std::vector<Operands> cases;
    for (std::string line; std::getline(file, line);) {
        if (random() % thinning != 0) continue;
        char* rest = nullptr;
        const double x = std::strtod(line.c_str(), &rest);
        const double y = std::strtod(rest, nullptr);
        cases.push_back({f.encode(x), f.encode(y)});
        cases.push_back({f.encode(-x), f.encode(y)});
    }
    return cases;
}

std::vector<Operands> constructed_cases(const Function& f) {
    std::vector<Operands> cases;
    if (f.name == "pow") add_exact_powers(f, cases);
    if (!f.core || f.name == "pow") return cases;
    // Near zero, a series' first two terms land on a midpoint for some short significands.
    for (int exponent = 8; exponent <= f.bits - 4; ++exponent) {
        for (int odd : {1, -1, 3, -3, 5, -5, 7, -7, 9, -15})
            cases.push_back({f.encode(std::ldexp(odd, -exponent))});
    }
    cases.push_back({f.encode(-0x1.250c02p-10)}); // float sigmoid's closest call
    // The limits of the finite and of the normal results, and the double nearest to a multiple of pi/2.
    for (double x :
         {0x1.62e42fefa39efp9, -0x1.6232bdd7abcd2p9, -0x1.74910d52d3051p9, -738.483546534767, 1024.0, -1022.0,
          -1074.0, -1075.0, 0x1.62e42ep6, -0x1.9fe368p6, -150.0, 0x1.6ac5b262ca1ffp849}) {
        for (int step : {-1, 0, 1}) cases.push_back({f.encode(x) + step});
    }
    return cases;
}

} // namespace lazycl::math::test
