// Small random expressions, on every pair of edge values. A driver's peephole rules match two or three
// operations, and go wrong at a zero or a limit. A large random kernel seldom brings those together.
#include "support.hpp"

#include <fmt/core.h>

#include <random>

namespace {

using namespace compiler_test;

struct Kind {
    Type type;
    std::string_view name;
};
/// The commonest come twice.
constexpr Kind kinds[] = {{Type::f32, "float"}, {Type::f64, "double"}, {Type::f16, "half"},
                          {Type::i32, "int"},   {Type::u32, "uint"},   {Type::i64, "long"},
                          {Type::u64, "ulong"}, {Type::i16, "short"},  {Type::u8, "uchar"},
                          {Type::f32, "float"}, {Type::i32, "int"}};
constexpr std::size_t distinct_kinds = 9, edges = 32, pairs = edges * edges, expressions_in_a_kernel = 48;

// clang-format off
constexpr std::array<std::string_view, edges> real_edges{
    "0.0", "-0.0", "1.0", "-1.0", "0.5", "-0.5", "2.0", "-2.5", "INFINITY", "-INFINITY", "NAN", "255.0",
    "0x1p-149", "-0x1p-126", "0x1p-1074", "-0x1p-24", "0x1.fffffep-2", "-0x1.fffffep-1",
    "as_float(0xffc12000)", "0.1", "-3.0", "0x1p23 - 0.5", "0x1p24", "0x1p31", "-0x1p31", "0x1p32",
    "0x1p52 + 1", "-0x1p63", "0x1p64", "65504.0", "FLT_MAX", "-DBL_MAX"};
// The narrower types get the low bits. Some have the bits of 1.0 or -1.0.
constexpr std::array<std::string_view, edges> integer_edges{
    "0", "1", "-1", "2", "7", "8", "31", "32", "255", "INT_MIN", "0x3f800000", "0xbf800000", "-2", "3", "-7",
    "16", "63", "64", "127", "128", "-256", "32767", "-32768", "65535", "0x1000001", "INT_MAX", "UINT_MAX",
    "0x100000000", "0x20000000000001", "0xbff0000000000000", "LONG_MAX", "LONG_MIN"};

// @ is an operand of the type T, # one of any type, and $ a comparison's sign. S, of any type, and X and Y, of
// the type T, are operands that come several times. B is the number of T's highest bit.
constexpr std::string_view any_forms[] = {
    "-@", "@ + @", "@ - @", "@ * @", "@ / @", "min(@, @)", "max(@, @)", "#", "#", "#", "#", "@ $ @", "!@",
    "@ $ @ ? @ : @", "# $ 0 ? @ : @", "@ $ @ && @ $ @", "S $ 0 ? @ : (T)S", "S $ 0 ? (T)S : 0",
    "S $ @ ? S : @", "S $ 0 ? -S : S", "(S + @) - S", "S * @ / S", "(T)S $ S", "S - S / @ * @", "S $ @ || S $ @",
    "X $ Y ? X : Y", "X $ Y ? Y : X", "!(X $ Y) ? Y : X", "X $ 0 ? 0 : X $ 1 ? 1 : X", "clamp(@, X, max(X, Y))",
    "X * X", "max(X, (T)-X)", "X $ Y ? Y - X : X - Y", "X - Y $ 0 ? Y - X : X - Y", "X * (X $ 0 ? -1 : 1)",
    "(X $ 0) - (X $ 0)", "X $ 0", "X $ Y == Y $ X"};
constexpr std::string_view real_forms[] = {
    "fabs(@)", "fabs(@)", "trunc(@)", "floor(@)", "ceil(@)", "rint(@)", "round(@)", "sqrt(@)", "sign(@)",
    "fmin(@, @)", "fmax(@, @)", "copysign(@, @)", "fma(@, @, @)", "isnan(@)", "signbit(@)", "convert_T_rtz(#)",
    "-fabs(@)", "exp(@)", "log1p(@)", "fdim(@, @)", "step(@, @)", "isinf(@)", "X - floor(X)", "fmin(fmax(@, (T)0), (T)1)"};
constexpr std::string_view integer_forms[] = {
    "~@", "@ & @", "@ | @", "@ ^ @", "@ % @", "@ << @", "@ >> @", "abs(@)", "clz(@)", "popcount(@)",
    "mul_hi(@, @)", "add_sat(@, @)", "sub_sat(@, @)", "hadd(@, @)", "rotate(@, @)", "abs_diff(@, @)",
    "convert_T_sat(#)", "convert_T_sat_rte(#)", "as_int((float)#)", "as_long((double)#)", "@ >> B",
    "(X ^ X >> B) - (X >> B)", "(X + (X >> B)) ^ X >> B", "X $ 0 ? ~X + 1 : X", "X * (X >> B | 1)",
    "(X ^ -(X < 0)) + (X < 0)", "X & -X", "X << Y >> Y", "X >> Y & @"};
// clang-format on
constexpr std::string_view signs[] = {"<", "<=", ">", ">=", "==", "!="};

class Idioms {
public:
    explicit Idioms(std::uint64_t seed) : random_(seed) {}

    template <class List>
    const auto& one_of(const List& list) {
        return list[random_() % std::size(list)];
    }

    /// In terms of the variables `a_T` and `b_T`.
    std::string expression(const Kind& kind, int depth) {
        const bool is_real = is_floating(kind.type);
        if (depth == 0 && random_() % 3 != 0) return fmt::format("{}_{}", "ab"[random_() % 2], kind.name);
        // The first dozen are the constants that rules look for.
        if (depth == 0)
            return fmt::format("(({})({}))", kind.name,
                               (is_real ? real_edges : integer_edges)[random_() % 12]);
        const auto operand = [&](const Kind& of) {
            return expression(of, depth - (depth > 1 && random_() % 3 == 0 ? depth : 1));
        };
        const std::string shared = operand(random_() % 2 == 0 ? kind : one_of(kinds));
        const std::string twins[] = {operand(kind), operand(kind)};
        std::string text;
        for (const char c : random_() % 2 == 0 ? one_of(any_forms)
                            : is_real          ? one_of(real_forms)
                                               : one_of(integer_forms))
            text += c == '@'   ? operand(kind)
                    : c == '#' ? operand(one_of(kinds))
                    : c == 'S' ? shared
                    : c == 'X' ? twins[0]
                    : c == 'Y' ? twins[1]
                    : c == 'B' ? std::to_string(8 * size_of(kind.type) - 1)
                    : c == '$' ? std::string{one_of(signs)}
                    : c == 'T' ? std::string{kind.name}
                               : std::string{c};
        return fmt::format("(({})({}))", kind.name, text);
    }

private:
    std::mt19937_64 random_;
};

/// The edges of one type, once for each expression, so that no two expressions share a value.
Blob edge_table(const Runtime& lz, const Kind& kind) {
    std::string list;
    for (const std::string_view edge : is_floating(kind.type) ? real_edges : integer_edges)
        list += fmt::format("({})({}), ", kind.name, edge);
    return lz.call(
        fmt::format(
            "opencl1.2:constant {0} edges[] = {{{1}}};\n"
            "kernel void table(global {0}* out) {{ out[get_global_id(0)] = edges[get_global_id(0) % {2}]; }}",
            kind.name, list, edges),
        {.global = edges * expressions_in_a_kernel}, {out(edges * expressions_in_a_kernel)});
}

struct Program {
    explicit Program(std::uint64_t seed) {
        Idioms idioms{seed};
        code = "opencl1.2:(global ulong* out";
        for (const Kind& kind : std::span{kinds}.first(distinct_kinds))
            code += fmt::format(", global const {0}* {0}s", kind.name);
        code += ") {\nsize_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n";
        for (std::size_t k = 0; k < expressions_in_a_kernel; ++k) {
            const Kind& result = idioms.one_of(kinds);
            const std::string& text = expressions.emplace_back(idioms.expression(result, k % 3 == 0 ? 3 : 2));
            code += "{\n";
            for (const Kind& kind : std::span{kinds}.first(distinct_kinds))
                code += fmt::format("{0} a_{0} = {0}s[{1} + i % {2}], b_{0} = {0}s[{1} + i / {2}];\n",
                                    kind.name, k * edges, edges);
            code += fmt::format("*(global {}*)(out + {} + i) = {};\n}}\n", result.name, k * pairs, text);
        }
        code += "}";
    }

    std::string code;
    std::vector<std::string> expressions;
};

void check_program(std::uint64_t seed, const Runtime& lz, const Runtime& reference) {
    const Program program{seed};
    // On a CPU, long rows run as vectors and short ones as scalars.
    const std::size_t row = seed % 2 == 0 ? pairs : 4;
    std::vector<Argument> arguments{out(pairs * expressions_in_a_kernel)};
    for (const Kind& kind : std::span{kinds}.first(distinct_kinds))
        arguments.emplace_back(edge_table(reference, kind));
    const auto results = [&](const Runtime& on) {
        return on.call(program.code, {.global = {row, pairs / row}}, arguments).to_vector<std::uint64_t>();
    };
    const auto expected = results(reference), got = results(lz);
    for (std::size_t k = 0; k < program.expressions.size(); ++k) {
        std::size_t at = k * pairs;
        while (at + 1 < (k + 1) * pairs && got[at] == expected[at]) ++at;
        const std::size_t a = at % edges, b = at % pairs / edges;
        BOOST_TEST(got[at] == expected[at],
                   fmt::format("{} gave {:#x}, not {:#x}, where a is {} or {} and b is {} or {}",
                               program.expressions[k], got[at], expected[at], real_edges[a], integer_edges[a],
                               real_edges[b], integer_edges[b]));
    }
}

} // namespace

// For a long run: compiler_test -t idioms_hold_at_the_edges -- KERNELS FIRST_SEED
BOOST_AUTO_TEST_CASE(idioms_hold_at_the_edges) { compiler_test::for_each_seed(check_program); }
