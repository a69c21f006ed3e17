// Every math function. On the known answers it must keep its bound; on those and on seeded operands it must
// give the bits of the host's build.
#include "answers.hpp"
#include "trial.hpp"

#include <lazycl/strict.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace lazycl::cli {
namespace {

/// What is returned, and what is stored through a pointer.
using Returned = std::array<std::uint64_t, 2>;

struct MathFunction {
    std::string name;
    /// In the terms of math.cl.
    std::string call;
    std::function<Returned(const Operands&)> on_host;
};

template <class T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
template <class T>
std::uint64_t pattern_of(T x) {
    return std::bit_cast<Word<T>>(x);
}
template <class T>
T value_of(std::uint64_t bits) {
    return std::bit_cast<T>(static_cast<Word<T>>(bits));
}

/// `invoke` takes the operands as math.cl names them.
template <class T>
MathFunction describe(const std::string& name, const std::string& arguments,
                      std::uint64_t (*invoke)(T, T, T, int, Word<T>, T&, int&)) {
    const char* const cast = name == "ilogb" ? "(uint)" : "AS_WORD";
    return {name, fmt::format("{}({}{})", cast, name, arguments), [invoke](const Operands& a) {
                T real = 0;
                int integer = 0;
                const std::uint64_t result =
                    invoke(value_of<T>(a[0]), value_of<T>(a[1]), value_of<T>(a[2]), value_of<int>(a[1]),
                           value_of<Word<T>>(a[0]), real, integer);
                return Returned{result, pattern_of(real) | pattern_of(integer)};
            }};
}

// One text serves as the call on the device and on the host.
#define FUNCTION(name, arguments)                                                                            \
    describe<T>(#name, #arguments,                                                                           \
                []([[maybe_unused]] T x, [[maybe_unused]] T y, [[maybe_unused]] T z, [[maybe_unused]] int n, \
                   [[maybe_unused]] Word<T> code, [[maybe_unused]] T& stored_real,                           \
                   [[maybe_unused]] int& stored_int) { return pattern_of(strict::name arguments); })
#define OF_X(name) FUNCTION(name, (x))
#define OF_XY(name) FUNCTION(name, (x, y))

// clang-format off
template <class T>
std::vector<MathFunction> exact_functions() {
    return {OF_X(ceil), OF_X(fabs), OF_X(floor), OF_X(ilogb), OF_X(logb), OF_X(rint), OF_X(round), OF_X(sqrt),
            OF_X(trunc), OF_XY(copysign), OF_XY(fdim), OF_XY(fmax), OF_XY(fmin), OF_XY(fmod), OF_XY(maxmag),
            OF_XY(minmag), OF_XY(nextafter), OF_XY(remainder), FUNCTION(fma, (x, y, z)), FUNCTION(nan, (code)),
            FUNCTION(fract, (x, &stored_real)), FUNCTION(modf, (x, &stored_real)), FUNCTION(ldexp, (x, n)),
            FUNCTION(frexp, (x, &stored_int)), FUNCTION(remquo, (x, y, &stored_int))};
}

template <class T>
std::vector<MathFunction> transcendental_functions() {
    std::vector<MathFunction> functions{
        OF_X(exp), OF_X(exp2), OF_X(expm1), OF_X(log), OF_X(log2), OF_X(log1p), OF_X(sin), OF_X(cos), OF_X(tanh),
        OF_XY(pow), FUNCTION(sincos, (x, &stored_real)), OF_X(sigmoid), OF_X(sigmoid_derivative),
        OF_X(tanh_derivative), OF_X(acos), OF_X(acosh), OF_X(acospi), OF_X(asin), OF_X(asinh), OF_X(asinpi),
        OF_X(atan), OF_X(atanh), OF_X(atanpi), OF_X(cbrt), OF_X(cosh), OF_X(cospi), OF_X(erf), OF_X(erfc),
        OF_X(exp10), OF_X(log10), OF_X(rsqrt), OF_X(sinh), OF_X(sinpi), OF_X(tan), OF_X(tanpi), OF_X(tgamma),
        OF_X(lgamma), FUNCTION(lgamma_r, (x, &stored_int)), OF_XY(atan2), OF_XY(atan2pi), OF_XY(hypot),
        OF_XY(powr), FUNCTION(pown, (x, n)), FUNCTION(rootn, (x, n))};
    if constexpr (std::is_same_v<T, double>) functions.push_back(OF_X(exp_fdlibm));
    return functions;
}
// clang-format on

template <class T>
bool allows(const Answer& answer, const Returned& returned) {
    if (returned[1] != answer.stored) return false;
    if (answer.least == answer.greatest) return returned[0] == answer.least;
    const T result = value_of<T>(returned[0]);
    return value_of<T>(answer.least) <= result && result <= value_of<T>(answer.greatest);
}

/// Half are any bit patterns, and half are of the sizes that programs use.
template <class T>
std::vector<Operands> seeded_operands(const MathFunction& function, Noise& noise) {
    std::vector<Operands> cases(256);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        for (std::uint64_t& operand : cases[i])
            operand = i % 2 == 0 ? static_cast<Word<T>>(noise.word()) : pattern_of(noise.reals<T>(1)[0] * 32);
        if (function.call.ends_with(", n))"))
            cases[i][1] = pattern_of(static_cast<int>(noise.word() % 41) - 20);
    }
    return cases;
}

template <class T>
std::string math_code(const std::vector<MathFunction>& functions, std::size_t first, std::size_t last) {
    std::string cases;
    for (std::size_t i = first; i <= last; ++i) cases += fmt::format(" CASE({}, {})", i, functions[i].call);
    constexpr const char* kernel =
#include "math.cl.inc"
        ;
    return fmt::format("opencl1.2:#define real {0}\n#define word {1}\n#define AS_REAL as_{0}\n#define "
                       "AS_WORD as_{1}\n#define CASES{2}\n{3}",
                       name_of(type_of<T>()), name_of(type_of<Word<T>>()), cases, kernel);
}

template <class T, std::vector<MathFunction> (*list)()>
void check_functions(Trial& trial) {
    const std::vector<MathFunction> functions = list();
    std::vector<std::array<std::uint64_t, 4>> rows;
    std::vector<std::optional<Answer>> answers;
    // Emulated, all the functions together make more code than a driver compiles in good time.
    const bool apart = !trial.port->info().doubles || !trial.port->info().subnormals;
    std::vector<Blob> blobs;
    Noise noise;
    for (std::size_t i = 0; i < functions.size(); ++i) {
        const std::size_t first_row = apart ? rows.size() : 0;
        const auto add = [&](const Operands& a, std::optional<Answer> answer) {
            rows.push_back({a[0], a[1], a[2], i});
            answers.push_back(answer);
        };
        const auto known = answers_for(functions[i].name, 8 * sizeof(T));
        trial.expect(!known.empty(), functions[i].name + " has known answers");
        for (const Answer& answer : known) add(answer.operands, answer);
        for (const Operands& operands : seeded_operands<T>(functions[i], noise)) add(operands, std::nullopt);
        if (!apart && i + 1 < functions.size()) continue;
        const std::vector own(rows.begin() + static_cast<std::ptrdiff_t>(first_row), rows.end());
        blobs.push_back(trial.lz.call(math_code<T>(functions, apart ? i : 0, i), {.global = own.size()},
                                      {out(own.size()), trial.lz.wrap(own)}));
    }

    trial.lz.eval(blobs);
    std::vector<Returned> results;
    for (const Blob& blob : blobs) std::ranges::copy(blob.to_vector<Returned>(), std::back_inserter(results));
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const MathFunction& function = functions[rows[i][3]];
        const Returned host = function.on_host({rows[i][0], rows[i][1], rows[i][2]});
        const std::optional<Answer>& answer = answers[i];
        trial.expect(results[i] == host && (!answer || allows<T>(*answer, results[i])), [&] {
            return fmt::format("{} of the bits {:#x}, {:#x}, {:#x} gave {:#x} and stored {:#x}; the host "
                               "gives {:#x} and {:#x}{}",
                               function.name, rows[i][0], rows[i][1], rows[i][2], results[i][0],
                               results[i][1], host[0], host[1],
                               answer ? fmt::format(", the oracle {:#x} to {:#x} and {:#x}", answer->least,
                                                    answer->greatest, answer->stored)
                                      : "");
        });
    }
}

} // namespace

std::vector<Group> math_groups() {
    return {
        {"math: float, exact", check_functions<float, exact_functions<float>>},
        {"math: float, transcendental", check_functions<float, transcendental_functions<float>>},
        {"math: double, exact", check_functions<double, exact_functions<double>>},
        {"math: double, transcendental", check_functions<double, transcendental_functions<double>>},
    };
}

} // namespace lazycl::cli
