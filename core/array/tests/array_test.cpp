// Each kernel of the arrays on each backend, through the C++ API. The Python tests go wider, against NumPy.
#include "tests/support.hpp"

#include <lazycl/array_nn.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

namespace lazycl::test {
namespace {

namespace xp = lazycl::array;
using Floats = std::vector<float>;
using Longs = std::vector<std::int64_t>;

Floats noise(std::size_t count, unsigned seed) {
    std::mt19937 engine{seed};
    Floats values(count);
    for (float& value : values)
        value = std::ldexp(static_cast<float>(engine() % 20001) - 10000, -(engine() % 20));
    return values;
}

void check_bits(const Array& got, const Floats& expected) {
    std::vector<std::uint32_t> words(expected.size());
    std::transform(expected.begin(), expected.end(), words.begin(),
                   [](float value) { return std::bit_cast<std::uint32_t>(value); });
    check_equal(got.blob().as<std::uint32_t>(), words);
}

float tree_sum(std::span<const float> terms) {
    if (terms.size() == 1) return terms[0];
    const std::size_t half = std::bit_ceil(terms.size()) / 2;
    return tree_sum(terms.first(half)) + tree_sum(terms.subspan(half));
}

BOOST_AUTO_TEST_CASE(the_manuals_example_runs) {
    const lazycl::Runtime lz;
    const lazycl::Array x{lz, lz.wrap(std::vector<float>{1, 2, 3, 4, 5, 6}), {2, 3}};
    const lazycl::Array centred = x - mean(x, 1, /*keepdims=*/true);
    const std::vector<float> squares = matmul(centred, matrix_transpose(centred)).to_vector<float>();
    BOOST_TEST(squares == Floats(4, 2), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(an_expression_is_one_kernel_for_every_size) {
    const Runtime lz;
    for (const std::int64_t n : {5, 301}) {
        const Floats a = noise(3 * n, 1), b = noise(3, 2);
        const Array x = matrix_transpose(Array{lz, lz.wrap(a), {3, n}}), row{lz, lz.wrap(b)};
        Floats expected;
        for (std::int64_t i = n - 1; i >= 0; --i)
            for (std::int64_t j = 0; j < 3; ++j) {
                const float v = a[j * n + i];
                expected.push_back(v > 0 ? std::sqrt(v) * b[j] : -v / 3 + 0.1F);
            }
        const Stats before = lz.stats();
        check_bits(slice(where(x > 0, sqrt(x) * row, -x / 3 + 0.1), {xp::Slice{.step = -1}}), expected);
        BOOST_TEST(lz.stats().launches == before.launches + 1);
        if (n != 5) BOOST_TEST(lz.stats().compiles == before.compiles);
    }
}

BOOST_AUTO_TEST_CASE(sums_and_scans_share_one_tree) {
    const Runtime lz;
    constexpr std::int64_t length = 4500;
    const Floats a = noise(2 * length, 3);
    const Array rows{lz, lz.wrap(a), {2, length}};
    const Array columns{lz, matrix_transpose(rows), {length, 2}};
    Floats prefixes;
    for (std::size_t i = 0; i < a.size(); ++i)
        prefixes.push_back(tree_sum(std::span{a}.subspan(i / length * length, i % length + 1)));
    check_bits(sum(rows, 1), {prefixes[length - 1], prefixes.back()});
    check_bits(sum(columns, 0), {prefixes[length - 1], prefixes.back()});
    check_bits(cumulative_sum(rows, 1), prefixes);
    check_bits(matrix_transpose(cumulative_sum(columns, 0)), prefixes);
}

BOOST_AUTO_TEST_CASE(sorts_are_stable_and_searches_agree) {
    const Runtime lz;
    Floats a = noise(4500, 4);
    for (float& value : a) value = std::trunc(std::fmod(value, 9.0F));
    Longs order(a.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](auto i, auto j) { return a[i] < a[j]; });
    const Array x{lz, lz.wrap(a)};
    check_equal(argsort(x), order);
    check_equal(argmin(x), Longs{order[0]});
    check_bits(max(x), {a[order.back()]});
    const auto negatives = std::count_if(a.begin(), a.end(), [](float value) { return value < 0; });
    check_equal(searchsorted(take(x, argsort(x), 0), xp::full(lz, {}, 0, xp::DType::f32)), Longs{negatives});
}

BOOST_AUTO_TEST_CASE(a_batch_of_products_is_chains) {
    const Runtime lz;
    const Floats a = noise(2 * 3 * 40, 5), b = noise(2 * 40 * 5, 6);
    Floats expected(2 * 3 * 5);
    for (std::size_t i = 0; i < expected.size(); ++i)
        for (std::size_t k = 0; k < 40; ++k)
            expected[i] = std::fma(a[i / 5 * 40 + k], b[(i / 15 * 40 + k) * 5 + i % 5], expected[i]);
    check_bits(matmul(Array{lz, lz.wrap(a), {2, 3, 40}}, Array{lz, lz.wrap(b), {2, 40, 5}}), expected);
}

BOOST_AUTO_TEST_CASE(a_row_norm_and_a_large_transpose_keep_their_bits) {
    const Runtime lz;
    constexpr std::int64_t rows = 130, length = 300;
    const Floats a = noise(rows * length, 7);
    Floats expected(a.size()), row(length), squares(length);
    for (std::int64_t r = 0; r < rows; ++r) {
        const float mean = tree_sum(std::span{a}.subspan(r * length, length)) / length;
        for (std::int64_t i = 0; i < length; ++i) {
            row[i] = a[r * length + i] - mean;
            squares[i] = row[i] * row[i];
        }
        const float spread = std::sqrt(tree_sum(squares) / length + 1e-5F);
        for (std::int64_t i = 0; i < length; ++i) expected[i * rows + r] = row[i] / spread;
    }
    check_bits(matrix_transpose(xp::nn::layer_norm({lz, lz.wrap(a), {rows, length}})), expected);
}

BOOST_AUTO_TEST_CASE(attention_with_a_cache_has_the_bits_of_one_call_on_reference) {
    const Runtime lz, reference{{.backend = "reference"}};
    const Array x = xp::normal(lz, 1, {2, 130, 4}), same = xp::normal(reference, 1, {2, 130, 4});
    xp::nn::AttentionCache cache;
    std::vector<Array> parts;
    for (const xp::Slice range : {xp::Slice{0, 127}, {127, 128}, {128, 130}}) {
        const Array part = slice(x, {xp::Slice{}, range});
        parts.push_back(cache.attend(part, part, part));
    }
    check_bits(concat(parts, 1), xp::nn::attention(same, same, same, {.causal = true}).to_vector<float>());
}

BOOST_AUTO_TEST_CASE(arrays_are_arguments_and_threads_share_them) {
    const Runtime lz;
    const Array x = astype(xp::arange(lz, 4), xp::DType::i32) * 2;
    std::vector<Blob> results(4);
    {
        std::vector<std::jthread> threads;
        threads.reserve(results.size());
        for (Blob& result : results) threads.emplace_back([&] { result = add(lz, x, 1); });
    }
    for (const Blob& result : results) check_equal(result, std::vector{1, 3, 5, 7});
    check_equal(lz.call("concat:", {x, assign(x, {-1}, 9)}), std::vector{0, 2, 4, 6, 0, 2, 4, 9});
}

BOOST_AUTO_TEST_CASE(scatter_adds_are_exact) {
    const Runtime lz;
    const Array places{lz, lz.wrap(Longs{1, -1, 0, 1})};
    const Array values{lz, lz.wrap(Floats{0x1p40F, 3, 5, -0x1p40F})};
    check_equal(scatter_add(xp::full(lz, {2}, 1, xp::DType::f32), places, values).blob(), Floats{6, 4});
    check_equal(exact_sum(values).blob(), Floats{8});
    check_equal(scatter_add(xp::full(lz, {2, 2}, 7, xp::DType::i32), places, 1, 1).blob(),
                std::vector{8, 10, 8, 10});
}

BOOST_AUTO_TEST_CASE(mistakes_are_refused_at_once) {
    const Runtime lz;
    const Array x = xp::full(lz, {2, 3}, 1, xp::DType::i8);
    check_throws<ArgumentError>([&] { return x + reshape(x, {-1}); }, {"add", "(2, 3)", "(6,)"});
    check_throws<ArgumentError>([&] { return x + 128; }, {"int8", "128"});
    check_throws<ArgumentError>([&] { return Array{lz, x, {4, -1}}; }, {"(6,)", "(4, -1)"});
    check_throws<xp::IndexError>([&] { return sum(x, 2); }, {"no axis 2"});
    check_throws<xp::DTypeError>([&] { return xp::nn::softmax(x); }, {"int8"});
    check_throws<xp::DTypeError>([&] { return Array{lz, x.blob().as(Type::bytes)}; }, {"bytes"});
}

} // namespace
} // namespace lazycl::test
