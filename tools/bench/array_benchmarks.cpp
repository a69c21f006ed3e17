// Arrays of 2^26 floats, beside one pass over the same bytes or beside PyTorch.
#include "peers.hpp"

#include <lazycl/array_nn.hpp>

namespace bench {
namespace {

namespace xp = lazycl::array;
using lazycl::Array;

constexpr std::int64_t row_length = 1024;

class ArrayTimer {
public:
    explicit ArrayTimer(const Context& context)
        : lz(context.runtime()),
          x(xp::normal(lz, 1, {static_cast<std::int64_t>(context.size(1 << 16, 128)), row_length})) {
        lz.eval({x});
    }

    /// Times `work`, and checks the start of its result against `reference`, which gets the part of x that
    /// decides it.
    double seconds(Array (*work)(const Array&), const std::vector<xp::Index>& part) const {
        const double time = median_seconds([&] { lz.eval({work(x)}); });
        const auto expected = work(slice(x, part).on(reference_)).to_vector<float>();
        check_bits<float>(work(x).blob().slice(0, expected.size()),
                          [&](std::size_t i) { return expected[i]; });
        return time;
    }

    const lazycl::Runtime lz;
    const Array x;

private:
    const lazycl::Runtime reference_{{.backend = "reference"}};
};

Array eight_operations(const Array& x) {
    const Array row = slice(x, {0});
    return (abs(x * row + 1) * x - row * 0.5) * x + 2;
}

/// Sorting them again on the host would take longer than all the timings.
void check_sorted(const lazycl::Blob& given, const lazycl::Blob& sorted) {
    const auto before = given.view<float>(), after = sorted.view<float>();
    const auto mixed = [](float value) {
        const std::uint64_t bits = std::bit_cast<std::uint32_t>(value) * 0x9e3779b97f4a7c15;
        return bits ^ bits >> 29;
    };
    std::uint64_t balance = 0;
    for (std::size_t i = 0; i < after.size(); ++i) {
        if (i > 0 && after[i] < after[i - 1]) throw std::runtime_error("the sort's result doesn't rise");
        balance += mixed(before[i]) - mixed(after[i]);
    }
    if (balance != 0) throw std::runtime_error("the sort's result has other elements");
}

Rows arrays(Context& context) {
    const ArrayTimer timer{context};
    const std::vector<xp::Index> rows{xp::Slice{0, 4}}, columns{xp::Slice{}, xp::Slice{0, 2}};
    const double copy = timer.seconds([](const Array& x) { return x + 1; }, rows);
    const double read = median_seconds([&] { timer.lz.eval({sum(timer.x)}); });
    const Array flat = reshape(timer.x, {-1});
    const double sorting = median_seconds([&] { timer.lz.eval({sort(flat)}); });
    check_sorted(flat, sort(flat));
    // The last of the sums takes in every level of the scan.
    const Array most = slice(flat, {xp::Slice{0, -1}});
    check_bits<float>(slice(cumulative_sum(flat, 0), {-2}),
                      [&](std::size_t) { return sum(most).blob().at<float>(0); });

    const auto beside_pass = [](std::string work, double ours, double pass) {
        return Row{std::move(work), ours, "one pass of the same bytes", pass, cost_at_most(1.25)};
    };
    const auto beside_torch = [&](const std::string& work, double ours, double target) {
        return Row{work + ", 2^26 floats", ours, "PyTorch", torch_seconds(context, work),
                   cost_at_most(target)};
    };
    const auto along = [&](Array (*work)(const Array&)) { return timer.seconds(work, rows); };
    const auto across = [&](Array (*work)(const Array&)) { return timer.seconds(work, columns); };
    return {
        beside_pass("eight operations with a broadcast", along(eight_operations), copy),
        beside_pass("transposed copy", across(xp::matrix_transpose), copy),
        beside_pass("sums of rows", along([](const Array& x) { return sum(x, 1); }), read),
        beside_pass("sums of columns", across([](const Array& x) { return sum(x, 0); }), read),
        beside_torch("softmax", along([](const Array& x) { return xp::nn::softmax(x); }), 1.25),
        beside_torch("layer_norm", along([](const Array& x) { return xp::nn::layer_norm(x); }), 1.25),
        beside_torch("cumulative_sum",
                     along([](const Array& x) { return cumulative_sum(reshape(x, {-1}), 0); }), 1.5),
        beside_torch("sort", sorting, 2),
    };
}

} // namespace

std::vector<Benchmark> array_benchmarks() { return {{"arrays", Benchmark::Devices::gpu, arrays}}; }

} // namespace bench
