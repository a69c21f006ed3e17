#include "array/functions.hpp"

#include "array/refuse.hpp"

#include <unordered_map>

namespace lazycl::array {
namespace {

constexpr std::string_view real_helpers =
#include "helpers_real.cl.inc"
    ;
constexpr std::string_view integer_helpers =
#include "helpers_integer.cl.inc"
    ;

// clang-format off
#define MATH_1(name) Function{#name, 1, Rule::real, #name "({0})"}
#define MATH_2(name) Function{#name, 2, Rule::real, #name "({0}, {1})"}
#define WITH_INT(name) Function{#name, 2, Rule::real_and_int, #name "({0}, convert_int_sat({1}))"}
#define ANY_TYPE(name, arity, rule, form) Function{name, arity, rule, form, form, form}
constexpr std::array functions{
    MATH_1(acos), MATH_1(acosh), MATH_1(acospi), MATH_1(asin), MATH_1(asinh), MATH_1(asinpi), MATH_1(atan),
    MATH_1(atanh), MATH_1(atanpi), MATH_1(cbrt), MATH_1(cos), MATH_1(cosh), MATH_1(cospi), MATH_1(erf),
    MATH_1(erfc), MATH_1(exp), MATH_1(exp10), MATH_1(exp2), MATH_1(expm1), MATH_1(lgamma), MATH_1(log),
    MATH_1(log10), MATH_1(log1p), MATH_1(log2), MATH_1(logb), MATH_1(rsqrt), MATH_1(sigmoid),
    MATH_1(sigmoid_derivative), MATH_1(sin), MATH_1(sinh), MATH_1(sinpi), MATH_1(sqrt), MATH_1(tan), MATH_1(tanh),
    MATH_1(tanh_derivative), MATH_1(tanpi), MATH_1(tgamma),
    MATH_2(atan2), MATH_2(atan2pi), MATH_2(fdim), MATH_2(hypot), MATH_2(maxmag), MATH_2(minmag), MATH_2(nextafter),
    MATH_2(powr),
    WITH_INT(ldexp), WITH_INT(pown), WITH_INT(rootn),
    Function{"exp_fdlibm", 1, Rule::real, "exp_fdlibm((double){0})"},
    Function{"fma", 3, Rule::real, "fma({0}, {1}, {2})"},
    Function{"ieee_remainder", 2, Rule::real, "remainder({0}, {1})"},
    Function{"ilogb", 1, Rule::real_to_int, "ilogb({0})"},
    Function{"logaddexp", 2, Rule::real, "logaddexp_{T}({0}, {1})"},
    Function{"fract", 1, Rule::real, "fract_{T}({0})"},
    Function{"modf_fraction", 1, Rule::real, "modf_fraction_{T}({0})"},
    Function{"frexp_fraction", 1, Rule::real, "frexp_fraction_{T}({0})"},
    Function{"frexp_exponent", 1, Rule::real_to_int, "frexp_exponent_{T}({0})"},
    Function{"lgamma_sign", 1, Rule::real_to_int, "lgamma_sign_{T}({0})"},
    Function{"remquo_quotient", 2, Rule::real_to_int, "remquo_quotient_{T}({0}, {1})"},

    Function{"add", 2, Rule::common, "{0} + {1}", "{0} + {1}", "{0} | {1}"},
    Function{"subtract", 2, Rule::common, "{0} - {1}", "{0} - {1}"},
    ANY_TYPE("multiply", 2, Rule::common, "{0} * {1}"),
    Function{"mul_hi", 2, Rule::common, "", "mul_hi({0}, {1})"},
    Function{"square", 1, Rule::common, "{0} * {0}", "{0} * {0}"},
    Function{"divide", 2, Rule::quotient, "{0} / {1}"},
    Function{"reciprocal", 1, Rule::quotient, "1 / {0}"},
    Function{"floor_divide", 2, Rule::common, "floor_divide_{T}({0}, {1})", "floor_divide_{T}({0}, {1})"},
    Function{"remainder", 2, Rule::common, "remainder_{T}({0}, {1})", "remainder_{T}({0}, {1})"},
    Function{"fmod", 2, Rule::common, "fmod({0}, {1})", "{1} == 0 ? 0 : {0} % {1}"},
    Function{"pow", 2, Rule::common, "pow({0}, {1})", "pow_{T}({0}, {1})"},

    // IEEE 754 makes these three change the sign bit alone, also in a NaN.
    Function{"negative", 1, Rule::common, "as_{T}(as_{U}({0}) ^ {S})", "-{0}"},
    Function{"abs", 1, Rule::common, "as_{T}(as_{U}({0}) & ~{S})", "abs({0})", "{0}"},
    Function{"copysign", 2, Rule::real, "as_{T}((as_{U}({0}) & ~{S}) | (as_{U}({1}) & {S}))"},
    Function{"positive", 1, Rule::common, "{0}", "{0}"},
    Function{"sign", 1, Rule::common, "{0} != {0} ? NAN : ({0} > 0) - ({0} < 0)", "({0} > 0) - ({0} < 0)"},

    Function{"ceil", 1, Rule::common, "ceil({0})", "{0}", "{0}"},
    Function{"floor", 1, Rule::common, "floor({0})", "{0}", "{0}"},
    Function{"trunc", 1, Rule::common, "trunc({0})", "{0}", "{0}"},
    Function{"round", 1, Rule::common, "rint({0})", "{0}", "{0}"},
    Function{"round_away", 1, Rule::common, "round({0})", "{0}", "{0}"},

    Function{"maximum", 2, Rule::common, "isunordered({0}, {1}) ? NAN : max({0}, {1})", "max({0}, {1})", "{0} | {1}"},
    Function{"minimum", 2, Rule::common, "isunordered({0}, {1}) ? NAN : min({0}, {1})", "min({0}, {1})", "{0} & {1}"},
    ANY_TYPE("fmax", 2, Rule::common, "max({0}, {1})"),
    ANY_TYPE("fmin", 2, Rule::common, "min({0}, {1})"),
    ANY_TYPE("where", 3, Rule::choice, "{0} ? {1} : {2}"),

    ANY_TYPE("equal", 2, Rule::test, "{0} == {1}"),
    ANY_TYPE("not_equal", 2, Rule::test, "{0} != {1}"),
    ANY_TYPE("less", 2, Rule::test, "{0} < {1}"),
    ANY_TYPE("less_equal", 2, Rule::test, "{0} <= {1}"),
    ANY_TYPE("greater", 2, Rule::test, "{0} > {1}"),
    ANY_TYPE("greater_equal", 2, Rule::test, "{0} >= {1}"),
    Function{"isfinite", 1, Rule::test, "isfinite({0})", "1", "1"},
    Function{"isinf", 1, Rule::test, "isinf({0})", "0", "0"},
    Function{"isnan", 1, Rule::test, "isnan({0})", "0", "0"},
    Function{"signbit", 1, Rule::test, "signbit({0})", "{0} < 0", "0"},

    ANY_TYPE("logical_and", 2, Rule::logical, "{0} & {1}"),
    ANY_TYPE("logical_or", 2, Rule::logical, "{0} | {1}"),
    ANY_TYPE("logical_xor", 2, Rule::logical, "{0} ^ {1}"),
    ANY_TYPE("logical_not", 1, Rule::logical, "!{0}"),
    Function{"bitwise_and", 2, Rule::common, "", "{0} & {1}", "{0} & {1}"},
    Function{"bitwise_or", 2, Rule::common, "", "{0} | {1}", "{0} | {1}"},
    Function{"bitwise_xor", 2, Rule::common, "", "{0} ^ {1}", "{0} ^ {1}"},
    Function{"bitwise_invert", 1, Rule::common, "", "~{0}", "!{0}"},
    Function{"bitwise_left_shift", 2, Rule::common, "", "({U}){1} < 8 * sizeof({T}) ? {0} << {1} : 0"},
    Function{"bitwise_right_shift", 2, Rule::common, "", "({U}){1} < 8 * sizeof({T}) ? {0} >> {1} : -({0} < 0)"},
};
#undef MATH_1
#undef MATH_2
#undef WITH_INT
#undef ANY_TYPE
// clang-format on

} // namespace

std::string_view Function::form(DType working) const {
    return is_real(working) ? for_real : working == DType::boolean ? for_boolean : for_integer;
}

std::string Function::text(DType working, const std::array<std::string, 3>& operands) const {
    return fmt::format(fmt::runtime(form(working)), operands[0], operands[1], operands[2],
                       fmt::arg("T", spelling_of(working)), fmt::arg("U", name_of(word_of(working))),
                       fmt::arg("S", working == DType::f64 ? "(1UL << 63)" : "(1U << 31)"));
}

bool Function::needs_helpers(DType working) const {
    return form(working).starts_with(name) && form(working).substr(name.size()).starts_with("_{T}");
}

bool Function::is_costly(DType working) const {
    return rule == Rule::quotient || form(working).starts_with(name);
}

const Function& function_named(std::string_view name) {
    static const auto* const by_name = [] {
        auto* table = new std::unordered_map<std::string_view, const Function*>;
        for (const Function& function : functions) table->emplace(function.name, &function);
        return table;
    }();
    const auto found = by_name->find(name);
    if (found == by_name->end()) refuse("elementwise", "there is no function '{}'.", name);
    return *found->second;
}

std::string helpers_for(DType dtype) {
    return fmt::format("\n#define T {0}\n#define HELPER(name) name##_{0}\n{1}#undef T\n#undef HELPER\n",
                       spelling_of(dtype), is_real(dtype) ? real_helpers : integer_helpers);
}

} // namespace lazycl::array
