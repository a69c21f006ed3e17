// Compares small random loops with `reference`, on every pair of edge values.
#pragma once

#include "support.hpp"

#include <fmt/core.h>

#include <random>

namespace random_loops {

using namespace compiler_test;

constexpr std::size_t pairs = 256, loops_in_a_kernel = 24;

// clang-format off
/// The narrower types get the low bits.
constexpr std::array<std::int64_t, 16> edges{
    0, 1, 2, 3, 7, 61, INT32_MIN, -1, -2, -33, 126, 32'765, INT32_MAX, INT32_MIN + 2, INT64_MAX - 1, INT64_MIN};
// clang-format on

class Chooser {
public:
    explicit Chooser(std::uint64_t seed) : random_(seed) {}

protected:
    template <std::size_t count>
    std::string_view one_of(const std::string_view (&list)[count]) {
        return list[random_() % count];
    }

    std::mt19937_64 random_;
};

/// When it is tried out, it gives for each loop and pair whether that takes too long. Otherwise it leaves
/// those out.
inline std::string kernel_of(const std::vector<std::string>& loops, std::span<const std::uint64_t> too_long,
                             bool tries_out) {
    std::string code =
        fmt::format("opencl1.2:\n#define tick {}\n", tries_out ? "if (++rounds > 300) break;" : "");
    code += "(global ulong* out, global const long* x, global const ulong* too_long, long scalar) {\n"
            "size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);\n";
    // A driver has ways of its own for what is the same for all work-items, and for code that they all reach.
    for (std::size_t k = 0; k < loops.size(); ++k) {
        const bool is_for_all = std::ranges::count(too_long.subspan(k * pairs, pairs), 1) == 0;
        code +=
            fmt::format("if ({5} || !too_long[{0} + i]) {{\nlong p = {4}, q = x[i / 16];\n"
                        "{1} s = 0, rounds = 0;\nsize_t at = {0} + i;\n{2}\nout[at] = {3};\n}}\n",
                        k * pairs, k % 2 == 0 ? "uint" : "ulong", loops[k], tries_out ? "rounds > 300" : "s",
                        k % 5 == 4 ? "scalar" : "x[i % 16]", is_for_all);
    }
    return code + "}";
}

/// `Loops::next` gives a loop. It has the variables `i`, `x`, `p` and `q`, may spoil `out[at]`, and leaves
/// its result in `s`. Each of its rounds starts with the macro `tick`, which counts them when it is tried
/// out.
template <class Loops>
void check(std::uint64_t seed, const Runtime& lz, const Runtime& reference) {
    std::vector<std::string> loops(loops_in_a_kernel);
    std::ranges::generate(loops, [from = Loops{seed}]() mutable { return from.next(); });
    // On a CPU, long rows run as vectors and short ones as scalars.
    const std::size_t row = seed % 2 == 0 ? pairs : 4;
    std::vector<std::uint64_t> too_long(pairs * loops.size());
    const auto results = [&](const Runtime& on, bool tries_out) {
        return on
            .call(kernel_of(loops, too_long, tries_out), {.global = {row, pairs / row}},
                  {out(too_long.size()), on.wrap(std::vector(edges.begin(), edges.end())), on.wrap(too_long),
                   edges[seed % edges.size()]})
            .template to_vector<std::uint64_t>();
    };
    too_long = results(reference, true);
    BOOST_TEST(std::ranges::count(too_long, 0) > std::ssize(too_long) / 4);
    const auto expected = results(reference, false), got = results(lz, false);
    for (std::size_t k = 0; k < loops.size(); ++k) {
        std::size_t at = k * pairs;
        while (at + 1 < (k + 1) * pairs && got[at] == expected[at]) ++at;
        BOOST_TEST(got[at] == expected[at],
                   fmt::format("{}\ngave {:#x}, not {:#x}, where i is {}, p is {} or the scalar, and q is {}",
                               loops[k], got[at], expected[at], at % pairs, edges[at % 16],
                               edges[at % pairs / 16]));
    }
}

} // namespace random_loops
