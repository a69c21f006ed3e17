// Small random loops, on every pair of edge values. A driver works out how many rounds a loop has, and then
// unrolls it or puts a formula in its place. That goes wrong where a bound is a minimum, or a counter wraps.
#include "random_loops.hpp"

namespace counting_test {

// clang-format off
constexpr std::string_view types[] = {
    "int", "int", "int", "uint", "uint", "long", "ulong", "short", "ushort", "char", "uchar"};

// T is the counter's type and U any. @ is an operand, C a constant, $ a comparison's sign, G a test of `j`, P a
// step of it and W some work.
constexpr std::string_view leaves[] = {"a", "a", "b", "b", "0", "C", "-C", "i % 16", "i / 16", "a & 31", "(U)b"};
constexpr std::string_view operands[] = {
    "min(@, @)", "min(@, (T)C)", "max(@, @)", "max(@, (T)-C)", "@ + 1", "@ + C", "@ - 1", "@ - @", "@ + @", "@ * C",
    "@ / C", "@ % C", "@ << 2", "@ >> 1", "-@", "~@", "C - @", "@ | 1", "@ & -4", "(U)@", "@ $ @ ? @ : @"};
constexpr std::string_view constants[] = {"2", "3", "4", "5", "6", "9", "15", "16", "33", "100", "259"};
constexpr std::string_view signs[] = {"<", "<", "<", "<=", ">", ">=", "!="};
constexpr std::string_view tests[] = {
    "j $ n", "j $ n", "j $ n", "j $ n", "j $ (U)n", "j + C $ n", "j * C $ n", "j $ @", "j $ (T)C", "(T)(n - j) $ 0",
    "(U)j $ n", "j $ (T)-C", "j $ (T)0x80000000", "j $ (T)(0x7fffffff + C)", "j $ (T)(0x7fffffff - C)", "(G && G)", "(G || G)"};
constexpr std::string_view steps[] = {
    "j++", "j++", "j++", "j++", "j--", "j--", "j += C", "j -= C", "j += b", "j *= 2", "j >>= 1", "j += C << 22",
    "j += a & 1 ? 1 : -1", "j = b & 1 ? j + C : j - 1"};
constexpr std::string_view works[] = {
    "s++;", "s += j;", "s += j * j;", "s += (U)j;", "s = j;", "s = s * 31 + j;", "s += x[j & 15];", "s += x[j & 15];",
    "s += a; W", "if (G) { W }", "if (G) s += x[j & 15];", "if (G) { W } else { W }", "if (j == @) { W }",
    "if (s == x[j & 15]) break; W", "if (G) break; W", "for (T k = 0; k < (j & 3); k++) s += k;",
    "s += j / C;", "s += j % C;", "s += min(j, @);", "s += (ulong)j * C;", "s += as_uint((float)j);",
    "s += as_ulong((double)j) >> 30;", "s += x[(uint)j % 13];", "s += G;", "", "s = j * j;",
    "out[at] = j;", "s += (j & 1) >> 1;"};
constexpr std::string_view shapes[] = {
    "for (j = 0; j < n; j++) { tick W }", "for (j = 0; j < n; j++) { tick W }", "for (; G; P) { tick W }",
    "for (; G; P) { tick W }", "for (; G; P) { tick W }", "for (; G; P) { tick W }", "for (; G; P, n--) { tick W }",
    "do { tick W P; } while (G);", "while (n--) { tick W P; }", "for (j = n; j > 0; j--) { tick W }",
    "for (bool more = true; more; more = G) { tick W P; }", "for (int more = G; more; P, more = G) { tick W }",
    "for (;;) { tick W if (G) break; P; }", "for (;;) { tick P; W if (G) { s++; break; } }",
    "while (G) { tick P; if (G) continue; W }", "while (G) { tick if (x[j & 15] & 1) P; else P; W }",
    "for (; G; P) { tick for (T k = j; k $ @; k++) { tick W s += k; } }",
    "for (int k = 0; k < (b & 3); k++) for (; G; P) { tick W }", "for (;; P) { tick W if (j $ n) break; }",
    "for (j = a & 31; j $ n; j += 1 << C % 3) { tick W } s += j;",
    "for (int d = 0; d < 2; d++) for (j = @; G; j += 2 * d - 1) { tick W }",
    "for (int d = 1; d < 4; d++) { j = @; do { tick W j -= d; } while (G); }",
    "for (int d = 1; d < 8; d *= 2) for (j = d - 1; j $ (T)C; j += d) { tick W }"};
constexpr std::string_view hints[] = {"", "", "", "", "unroll", "unroll", "unroll C", "unroll C"};
// clang-format on

class Loops : public random_loops::Chooser {
public:
    using Chooser::Chooser;

    std::string next() {
        type_ = one_of(types);
        const std::string hint = expand(one_of(hints), 0);
        std::string text = expand("T a = p, b = q, j = @, ", 1);
        text += expand("n = @;\n", random_() % 3 == 0 ? 2 : 1);
        if (!hint.empty()) text += "#pragma " + hint + "\n";
        text += expand(one_of(shapes), 0);
        return text + (random_() % 2 == 0 ? "\ns = s * 1009 + j;" : "");
    }

private:
    std::string expand(std::string_view form, int depth) {
        const auto operand = [&] {
            const bool is_leaf = depth == 0 || random_() % 4 == 0;
            const std::string inner =
                is_leaf ? expand(one_of(leaves), 0) : expand(one_of(operands), depth - 1);
            return fmt::format("(({})({}))", type_, inner);
        };
        std::string text;
        for (const char c : form)
            text += c == '@'   ? operand()
                    : c == 'T' ? std::string{type_}
                    : c == 'U' ? std::string{one_of(types)}
                    : c == 'C' ? std::string{one_of(constants)}
                    : c == '$' ? std::string{one_of(signs)}
                    : c == 'G' ? expand(one_of(tests), 0)
                    : c == 'P' ? expand(one_of(steps), 0)
                    : c == 'W' ? expand(one_of(works), 0)
                               : std::string{c};
        return text;
    }

    std::string_view type_;
};

} // namespace counting_test

// For a long run: compiler_test -t loops_have_their_rounds_at_the_edges -- KERNELS FIRST_SEED
BOOST_AUTO_TEST_CASE(loops_have_their_rounds_at_the_edges) {
    compiler_test::for_each_seed(random_loops::check<counting_test::Loops>);
}
