// Every op, against plain loops in the order that docs/ops.md gives. Most sizes are large enough for the
// kernels that are tuned to the device, and are no multiple of any tile.
#include "answers.hpp"
#include "trial.hpp"

#include <lazycl/ops.hpp>
#include <lazycl/strict.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lazycl::cli {
namespace {

template <class T>
void check_matmul(Trial& trial, const MatmulShape& shape) {
    const std::size_t m = shape.m, k = shape.k, n = shape.n;
    Noise noise;
    const auto a = noise.reals<T>(m * k);
    const auto b = noise.reals<T>(k * n);
    std::vector<T> expected(m * n);
    for (std::size_t at = 0; at < m * n; ++at) {
        for (std::size_t i = 0; i < k; ++i)
            expected[at] = std::fma(a[shape.transpose_a ? i * m + at / n : at / n * k + i],
                                    b[shape.transpose_b ? at % n * k + i : i * n + at % n], expected[at]);
    }
    trial.expect_equal(fmt::format("matmul {}x{}x{}", m, k, n), expected,
                       matmul(trial.lz, trial.lz.wrap(a), trial.lz.wrap(b), shape));
}

template <class T>
std::vector<T> row_sums(const std::vector<T>& terms, std::size_t rows) {
    std::vector<T> sums;
    const std::size_t length = terms.size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
        std::vector<T> tree(&terms[row * length], &terms[row * length] + length);
        for (std::size_t gap = 1; gap < length; gap *= 2)
            for (std::size_t i = 0; i + gap < length; i += 2 * gap) tree[i] += tree[i + gap];
        sums.push_back(tree[0]);
    }
    return sums;
}

template <class T>
void check_sum(Trial& trial, std::size_t rows, std::size_t length) {
    const auto x = Noise().reals<T>(rows * length);
    trial.expect_equal(fmt::format("sum of {} rows of {}", rows, length), row_sums(x, rows),
                       sum(trial.lz, trial.lz.wrap(x), rows));
}

constexpr std::size_t long_row = 5003;

void check_dot(Trial& trial) {
    Noise noise;
    const auto x = noise.reals<float>(3 * long_row);
    const auto y = noise.reals<float>(x.size());
    std::vector<float> products(x.size());
    std::transform(x.begin(), x.end(), y.begin(), products.begin(), std::multiplies{});
    trial.expect_equal("dot", row_sums(products, 3), dot(trial.lz, trial.lz.wrap(x), trial.lz.wrap(y), 3));
}

/// The first row has a tie and NaNs among numbers in (-1, 1), the second has zeros, and the third only NaNs.
void check_extremes(Trial& trial) {
    const auto nan = std::bit_cast<float>(0x7fc00000);
    auto x = Noise().reals<float>(long_row);
    x[0] = x[2500] = -nan;
    x[1234] = x[4999] = 2;
    x[long_row - 1] = -3;
    x.resize(2 * long_row, -0.0F);
    x[long_row + 77] = 0.0F;
    x.resize(3 * long_row, -nan);
    const Blob rows = trial.lz.wrap(x);
    trial.expect_equal<float>("min", {-3, -0.0F, nan}, min(trial.lz, rows, 3));
    trial.expect_equal<float>("max", {2, 0.0F, nan}, max(trial.lz, rows, 3));
    trial.expect_equal<std::int64_t>("argmax", {1234, 0, -1}, argmax(trial.lz, rows, 3));
}

template <class T>
void check_elementwise(Trial& trial, const std::string& name) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    std::vector<Bits> x;
    std::vector<Bits> expected;
    for (const Answer& answer : answers_for(name, 8 * sizeof(T))) {
        x.push_back(answer.operands[0]);
        expected.push_back(answer.least);
    }
    const Blob result = trial.lz.call("op:" + name, {trial.lz.wrap(x).template as<T>()});
    trial.expect_equal(name, expected, result.as<Bits>());
}

std::vector<std::uint32_t> philox_words(std::uint64_t seed, std::size_t count) {
    std::vector<std::uint32_t> words;
    for (std::uint32_t block = 0; words.size() < count; ++block) {
        std::array<std::uint32_t, 4> c{block};
        for (std::uint32_t round = 0; round < 10; ++round) {
            const std::uint64_t first = c[0] * 0xD2511F53ULL;
            const std::uint64_t second = c[2] * 0xCD9E8D57ULL;
            c = {std::uint32_t(second >> 32) ^ c[1] ^ std::uint32_t(seed + round * 0x9E3779B9ULL),
                 std::uint32_t(second),
                 std::uint32_t(first >> 32) ^ c[3] ^ std::uint32_t((seed >> 32) + round * 0xBB67AE85ULL),
                 std::uint32_t(first)};
        }
        words.insert(words.end(), c.begin(), c.end());
    }
    words.resize(count);
    return words;
}

constexpr std::uint64_t random_seed = 0xfedcba9876543210;
constexpr std::size_t random_count = 1002;

void check_uniform(Trial& trial) {
    auto words = philox_words(0, random_count);
    // The first block as Philox's authors publish it.
    trial.expect_equal<std::uint32_t>("Philox on the host", {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                                      {&words[0], &words[4]});
    words = philox_words(random_seed, random_count);
    trial.expect_equal("random", words, random(trial.lz, random_seed, random_count));
    std::vector<float> fractions(random_count);
    std::transform(words.begin(), words.end(), fractions.begin(),
                   [](std::uint32_t word) { return static_cast<float>(word >> 8) * 0x1p-24F; });
    trial.expect_equal("uniform", fractions, uniform(trial.lz, random_seed, random_count));
}

/// The math groups hold the host's functions to the oracle.
void check_normal(Trial& trial) {
    const auto words = philox_words(random_seed, 2 * random_count);
    const auto fraction = [&](std::size_t i) {
        return static_cast<double>((std::uint64_t{words[2 * i + 1]} << 32 | words[2 * i]) >> 11) * 0x1p-53;
    };
    std::vector<double> expected;
    for (std::size_t i = 0; i < random_count; i += 2) {
        const double radius = std::sqrt(-2 * strict::log(1 - fraction(i)));
        const double angle = 2 * std::numbers::pi * fraction(i + 1);
        expected.insert(expected.end(), {radius * strict::cos(angle), radius * strict::sin(angle)});
    }
    trial.expect_equal("normal", expected, normal(trial.lz, random_seed, random_count, Type::f64));
}

} // namespace

std::vector<Group> op_groups() {
    return {
        {"ops: matmul",
         [](Trial& trial) {
             check_matmul<float>(trial, {3, 5, 7});
             check_matmul<float>(trial, {67, 45, 71});
             check_matmul<float>(trial, {67, 45, 71, true, true});
             check_matmul<float>(trial, {1, 531, 71});
             check_matmul<float>(trial, {71, 532, 3});
         }},
        {"ops: reductions",
         [](Trial& trial) {
             check_sum<float>(trial, 2, 7);
             check_sum<float>(trial, 1, 82369);
             check_sum<float>(trial, 401, 37);
             check_dot(trial);
             check_extremes(trial);
         }},
        {"ops: random", check_uniform},
        {"ops: element-wise",
         [](Trial& trial) {
             for (const char* name : {"exp", "sigmoid", "tanh", "sigmoid_derivative", "tanh_derivative"})
                 check_elementwise<float>(trial, name);
         }},
        {"ops: double",
         [](Trial& trial) {
             check_matmul<double>(trial, {67, 45, 71});
             check_sum<double>(trial, 3, long_row);
             check_normal(trial);
         }},
    };
}

} // namespace lazycl::cli
