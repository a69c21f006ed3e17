// What real frame loops are made of: a transformer called from Python, and thin products.
#include "peers.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

using lazycl::Blob;
using Devices = Benchmark::Devices;

constexpr std::string_view gpt2_script =
#include "gpt2.py.inc"
    ;
constexpr std::string_view gpt2_kernels =
#include "gpt2.cl.inc"
    ;

Rows gpt2(Context& context) {
    if (!python_seconds({"import lazycl"})) {
        fmt::print(stderr, "lazycl-bench: gpt2 is skipped, since python3 can't import lazycl\n");
        return {};
    }
    const auto times = python_seconds({gpt2_script, context.device.backend, gpt2_kernels,
                                       context.smoke ? "smoke" : "full", context.device.name});
    if (!times) throw std::runtime_error{"its script ended with an error"};
    const auto row = [&](std::string work, const std::string& ours, std::string peer_name,
                         const std::string& peer, std::optional<double> target) {
        return Row{std::move(work), times->at(ours), std::move(peer_name),
                   times->contains(peer) ? std::optional{times->at(peer)} : std::nullopt,
                   cost_at_most(target)};
    };
    const std::string token = "GPT-2 small, one token after 256";
    return {row(token, "token", "PyTorch's CUDA graph", "torch_token_graph", 1.5),
            row(token, "token", "PyTorch", "torch_token", 0.6),
            row("its prefill of 512 tokens", "prefill", "PyTorch", "torch_prefill", 1.1),
            {"making a call from Python", times->at("call"), "budget", 2e-6, cost_at_most(1)}};
}

template <class T>
struct CheckedProduct {
    CheckedProduct(const Context& context, const lazycl::MatmulShape& shape) {
        const auto lz = context.runtime();
        a = lazycl::uniform(lz, 1, shape.m * shape.k, lazycl::type_of<T>());
        b = lazycl::uniform(lz, 2, shape.k * shape.n, lazycl::type_of<T>());
        lz.eval({a, b});
        work = [lz, a = a, b = b, shape] { lz.eval({lazycl::matmul(lz, a, b, shape)}); };
        const auto left = a.view<T>(), right = b.view<T>();
        check_bits<T>(lazycl::matmul(lz, a, b, shape), [&](std::size_t at) {
            T sum = 0;
            for (std::size_t i = 0; i < shape.k; ++i)
                sum = std::fma(left[at / shape.n * shape.k + i], right[i * shape.n + at % shape.n], sum);
            return sum;
        });
    }
    [[nodiscard]] double seconds() const { return median_seconds(work); }

    Blob a, b;
    std::function<void()> work;
};

Rows thin_on_gpu(Context& context) {
    const std::size_t side = context.size(16384, 200);
    return {{"matmul, 16384 x 16384 by a vector", CheckedProduct<float>{context, {side, side, 1}}.seconds(),
             "cuBLAS", torch_seconds(context, "matrix_vector"), cost_at_most(1.15)},
            {"matmul, a vector by 16384 x 16384", CheckedProduct<float>{context, {1, side, side}}.seconds(),
             "cuBLAS", torch_seconds(context, "vector_matrix"), cost_at_most(std::nullopt)}};
}

Rows thin_on_cpu(Context& context) {
    const CheckedProduct<float> ours{context, {1, 768, context.size(3072, 48)}};
    const CheckedProduct<float> least{context, {1, 1, 1}};
    const double launch =
        plain_product_seconds(context.device.name, {1, least.a.view<float>(), least.b.view<float>()});
    const auto [in_turn, reading] = beside_plain_reading(ours.work, context.device, ours.b.view<float>());
    const std::string work = "matmul, a vector by 768 x 3072";
    return {{work, ours.seconds(), "OpenBLAS",
             openblas_vector_seconds(ours.a.view<float>(), ours.b.view<float>()), cost_at_most(1.3)},
            {work, in_turn, "C API, only reading the matrix", reading, cost_at_most(std::nullopt)},
            {"matmul of one element", least.seconds(), "C API", launch, cost_at_most(std::nullopt)}};
}

Rows double_on_gpu(Context& context) {
    const std::size_t side = context.size(4096, 40);
    return {{"matmul, double, 4096", CheckedProduct<double>{context, {side, side, side}}.seconds(), "cuBLAS",
             torch_seconds(context, "matmul_double"), cost_at_most(2.2)}};
}

Rows random_on_gpu(Context& context) {
    const auto lz = context.runtime();
    const std::size_t count = context.size(1 << 28, 1 << 12);
    const double uniform = median_seconds([&] { lz.eval({lazycl::uniform(lz, 1, count)}); });
    const double normal = median_seconds([&] { lz.eval({lazycl::normal(lz, 1, count)}); });
    // A shorter result is the start of a longer one.
    const lazycl::Runtime reference{{.backend = "reference"}};
    constexpr std::size_t checked = 4000;
    const auto expected =
        lazycl::concat({lazycl::uniform(reference, 1, checked), lazycl::normal(reference, 1, checked)})
            .view<float>();
    check_bits<float>(lazycl::concat({lazycl::uniform(lz, 1, count).slice(0, checked),
                                      lazycl::normal(lz, 1, count).slice(0, checked)}),
                      [&](std::size_t i) { return expected[i]; });
    const Scale scale{"/s", static_cast<double>(count)};
    return {
        {"uniform, 2^28", uniform, "PyTorch", torch_seconds(context, "uniform"), speed_at_least({}), scale},
        {"normal, 2^28", normal, "PyTorch", torch_seconds(context, "normal"), speed_at_least({}), scale}};
}

} // namespace

std::vector<Benchmark> frame_benchmarks() {
    return {{"gpt2", Devices::gpu, gpt2},
            {"thin", Devices::gpu, thin_on_gpu},
            {"thin", Devices::cpu, thin_on_cpu},
            {"double", Devices::gpu, double_on_gpu},
            {"random", Devices::gpu, random_on_gpu}};
}

} // namespace bench
