// Small random loops whose counters start alike in all work-items, and whose branches differ. A driver keeps
// one copy of a counter for a whole warp if it believes that the work-items take its steps together.
#include "random_loops.hpp"

namespace divergence_test {

// clang-format off
// S is a statement, K a counter, C a constant, D a test that differs between work-items and G a test of a
// counter. M makes the next D another. E is an exit, and L the label of the innermost form.
constexpr std::string_view counters[] = {"j", "j", "j", "k", "k", "kept[0]"};
constexpr std::string_view constants[] = {"1", "2", "3", "5", "9"};
constexpr std::string_view own_tests[] = {"s >> C & 1", "s >> C & 1", "(s >> 9 & 3) < 3", "s % 5 < 2", "flag", "!flag"};
constexpr std::string_view counter_tests[] = {"K >= C", "K++ >= C", "++K > C", "K > (scalar & 3)", "K == C", "K & 1"};
constexpr std::string_view mixes[] = {"s = s * 1103515245 + 12345;", "s = s * 31 + x[s >> 4 & 15] + 77;"};
constexpr std::string_view exits[] = {"if (G) break;", "if (j++ >= C) break;", "if (++k > C) { s += K; break; }"};
constexpr std::string_view simple[] = {
    "K++;", "K++;", "K += C;", "K = C;", "K = K + 1;", "s += K;", "s = s * 31 + K;", "s += x[K & 15];", "M", "M", "flag = D;",
    "flag = G;", "out[at] = s + K;", "E", "E", "if (D) break;", "if (D) continue;"};
constexpr std::string_view compound[] = {
    "if (D) { S S }", "if (D) { S E }", "if (D) { S } else { S }", "if (G) { S S }", "if (D && G) { S }",
    "switch (s >> 5 & 3) { case 0: S break; case 1: S default: S }", "L: tick M S if (D) goto L;",
    "if (D) goto L; S S L:;", "do { tick M S } while (D);", "for (int m = 0; m < C; m++) { tick S S }",
    "for (;;) { tick M if (D) { S E } S }"};
constexpr std::string_view shapes[] = {
    "for (;;) { tick M S if (D) { S E } S }", "for (;;) { tick if (D) { E } S M flag = D; }",
    "for (;;) { tick M if (D) { S } else { E S } S }", "for (;;) { tick E L: tick S M if (D) goto L; }",
    "for (;;) { tick M S S E S }", "while (j < C) { tick M S if (D) { S j++; } }",
    "while (j < C) { tick M if (D) continue; S j++; }", "do { tick M S if (D) j++; S } while (j < C);",
    "for (int m = 0; m < (scalar & 7); m++) { tick M S S S }", "while (D) { tick M S S }"};
// clang-format on

class Loops : public random_loops::Chooser {
public:
    using Chooser::Chooser;

    std::string next() {
        return "int j = 0, k = 0, kept[1] = {0}; bool flag = false; s = i * 2654435761u + p;\n" +
               expand(one_of(shapes), 2) + (random_() % 2 == 0 ? "\ns += 1009 * j + 31 * k + kept[0];" : "");
    }

private:
    std::string expand(std::string_view form, int depth) {
        const std::string label = fmt::format("label{}", labels_++);
        const auto statement = [&] {
            return depth > 0 && random_() % 3 == 0 ? expand(one_of(compound), depth - 1)
                                                   : expand(one_of(simple), 0);
        };
        std::string text;
        for (const char c : form)
            text += c == 'S'   ? statement()
                    : c == 'K' ? std::string{one_of(counters)}
                    : c == 'C' ? std::string{one_of(constants)}
                    : c == 'D' ? expand(one_of(own_tests), 0)
                    : c == 'G' ? expand(one_of(counter_tests), 0)
                    : c == 'M' ? std::string{one_of(mixes)}
                    : c == 'E' ? expand(one_of(exits), 0)
                    : c == 'L' ? label
                               : std::string{c};
        return text;
    }

    std::size_t labels_ = 0;
};

} // namespace divergence_test

// For a long run: compiler_test -t counters_are_each_work_items_own -- KERNELS FIRST_SEED
BOOST_AUTO_TEST_CASE(counters_are_each_work_items_own) {
    compiler_test::for_each_seed(random_loops::check<divergence_test::Loops>);
}
