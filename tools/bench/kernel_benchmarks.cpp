// Users' own kernels: what fusion, queues, staging and strict lowering make of them.
#include "peers.hpp"
#include "plain_api.hpp"
#include "recurrent_net.hpp"

#include <lazycl/strict.hpp>

#include <algorithm>

namespace bench {
namespace {

using lazycl::Blob;
using lazycl::Fusion;
using lazycl::out;

/// One element of `recurrent_net::product_code`'s result.
float product_element(const float* row, const float* column, std::size_t k, std::size_t n) {
    float sum = 0;
    for (std::size_t i = 0; i < k; ++i) sum += row[i] * column[i * n];
    return sum;
}

/// Times the net's frame in turns with a peer.
Times time_frame(const lazycl::Runtime& lz, const std::function<void()>& peer, bool recorded = false) {
    using namespace recurrent_net;
    const auto host_weights = weights();
    const Blob kept = lz.wrap(host_weights);
    std::vector<float> state = first_state(), last(nodes);
    const auto calls = [&](Blob first) { return frame(lz, kept, std::move(first)); };
    const auto replay = lz.record(calls);
    const auto next = [&] {
        return recorded ? replay(lz.wrap(std::span{state})) : calls(lz.wrap(std::span{state}));
    };
    const Times times = in_turns([&] { next().read_into(std::span{last}); }, peer);

    const Blob result = next();
    for (int cycle = 0; cycle < cycles; ++cycle) {
        for (std::size_t i = 0; i < nodes; ++i)
            last[i] =
                lazycl::strict::sigmoid(product_element(&host_weights[i * nodes], state.data(), nodes, 1));
        state = last;
    }
    check_bits<float>(result, [&](std::size_t i) { return state[i]; });
    return times;
}

Rows net(Context& context) {
    using namespace recurrent_net;
    PlainApi api{context.device.name};
    cl_kernel product = api.kernel(product_code), sigmoid = api.kernel(sigmoid_code);
    std::vector<float> first = first_state(), last(nodes);
    cl_mem kept = api.buffer(weights()), state = api.buffer(first), sums = api.buffer(first);
    const auto plain_frame = [&] {
        api.write(state, first);
        for (int cycle = 0; cycle < cycles; ++cycle) {
            api.launch(product, nodes, sums, kept, state, cl_int{nodes}, cl_int{1});
            api.launch(sigmoid, nodes, state, sums);
        }
        api.read(state, last);
    };
    const auto plain_launch = [&] { // what no frame can do without
        api.launch(sigmoid, nodes, state, sums);
        api.read(state, last);
    };

    const Times fused = time_frame(context.runtime(Fusion::always), plain_frame);
    const Times unfused = time_frame(context.runtime(Fusion::never), plain_frame);
    Rows rows{{"net frame, unfused", unfused.ours, "20 plain launches", unfused.peer,
               cost_at_most(context.on_gpu() ? std::optional{1.25} : std::nullopt)},
              {"net frame", fused.ours, "20 plain launches", fused.peer, cost_at_most(std::nullopt)}};
    if (context.on_gpu()) {
        const Times recorded = time_frame(context.runtime(Fusion::always), plain_launch, true);
        const auto graph = torch_seconds(context, "net_graph");
        rows.push_back(
            {"net frame", fused.ours, "PyTorch", torch_seconds(context, "net"), cost_at_most(std::nullopt)});
        rows.push_back({"net frame", fused.ours, "PyTorch's CUDA graph", graph, cost_at_most(0.8)});
        rows.push_back({"net frame, recorded", recorded.ours, "a plain launch and its read", recorded.peer,
                        cost_at_most(std::nullopt)});
        rows.push_back(
            {"net frame, recorded", recorded.ours, "PyTorch's CUDA graph", graph, cost_at_most(0.7)});
    }
    return rows;
}

constexpr std::string_view affine_code =
    R"(opencl1.2:(global float* out, global const float* x, float a, float b) {
    size_t i = get_global_id(0);
    out[i] = x[i] * a + b;
})";

Rows fused_chain(Context& context) {
    const std::size_t count = context.size(1 << 28, 1 << 16);
    const auto lz = context.runtime(Fusion::always);
    const Blob x = random_floats(lz, 1, count);
    const auto chain = [&] {
        Blob y = x;
        for (int i = 0; i < 8; ++i) y = lz.call(affine_code, {.global = count}, {out(count), y, 0.9F, i});
        return y;
    };
    const double ours = median_seconds([&] { lz.eval({chain()}); });
    const auto host = x.view<float>();
    check_bits<float>(chain(), [&](std::size_t at) {
        float y = host[at];
        for (int i = 0; i < 8; ++i) y = y * 0.9F + static_cast<float>(i);
        return y;
    });

    PlainApi api{context.device.name};
    cl_kernel kernel = api.kernel(R"(opencl1.2:(global float4* out, global const float4* x, float a) {
        float4 y = x[get_global_id(0)];
        for (int i = 0; i < 8; i++) y = y * a + i;
        out[get_global_id(0)] = y;
    })");
    cl_mem from = api.buffer(host), to = api.buffer(count);
    const double peer = median_seconds([&] {
        api.launch(kernel, count / 4, to, from, 0.9F);
        api.finish();
    });
    return {{"8 chained calls, 2^28 floats",
             ours,
             "one float4 pass",
             peer,
             speed_at_least(0.85),
             {"B/s", 8 * static_cast<double>(count)}}};
}

Rows prime_launch(Context& context) {
    const std::size_t round = context.size(1 << 24, 1 << 12), prime = round - 3;
    const auto lz = context.runtime();
    const Blob x = random_floats(lz, 1, round);
    const auto call = [&](std::size_t count) {
        return lz.call(affine_code, {.global = count}, {out(count), x, 3, 1});
    };
    const auto [ours, neighbour] = in_turns([&] { lz.eval({call(prime)}); }, [&] { lz.eval({call(round)}); });
    const auto host = x.view<float>();
    check_bits<float>(call(prime), [&](std::size_t i) { return host[i] * 3 + 1; });

    PlainApi api{context.device.name};
    cl_kernel kernel = api.kernel(affine_code);
    cl_mem from = api.buffer(host), to = api.buffer(round);
    const double plain = median_seconds([&] {
        api.launch(kernel, prime, to, from, 3.F, 1.F);
        api.finish();
    });
    return {{"launch of 16,777,213 items", ours, "ours of 16,777,216", neighbour, cost_at_most(1.1)},
            {"launch of 16,777,213 items", ours, "C API", plain, cost_at_most(std::nullopt)}};
}

/// The net's product kernel on square matrices.
struct NaiveProduct {
    NaiveProduct(lazycl::Runtime runtime, std::size_t side)
        : lz(std::move(runtime)), n(side), a(random_floats(lz, 1, n * n)), b(random_floats(lz, 2, n * n)) {}

    [[nodiscard]] Blob call(lazycl::Math math) const {
        return lz.call(recurrent_net::product_code, {.global = n * n, .math = math},
                       {out(n * n), a, b, n, n});
    }
    [[nodiscard]] double seconds(lazycl::Math math) const {
        return median_seconds([&] { lz.eval({call(math)}); });
    }
    [[nodiscard]] Factors on_host() const { return {n, a.view<float>(), b.view<float>()}; }
    [[nodiscard]] double checked_seconds() const {
        const double strict = seconds(lazycl::Math::strict);
        const Factors host = on_host();
        check_bits<float>(call(lazycl::Math::strict), [&](std::size_t at) {
            return product_element(&host.a[at / n * n], &host.b[at % n], n, n);
        });
        return strict;
    }

    lazycl::Runtime lz;
    std::size_t n;
    Blob a, b;
};

Rows naive_product(Context& context) {
    const NaiveProduct product{context.runtime(Fusion::never), context.size(1000, 24)};
    const double strict = product.checked_seconds();
    return {{"naive product, 1000, strict", strict, "ours, native", product.seconds(lazycl::Math::native),
             cost_at_most(context.on_gpu() ? std::optional{1.1} : std::nullopt)},
            {"naive product, 1000, strict", strict, "C API",
             plain_product_seconds(context.device.name, product.on_host()), cost_at_most(std::nullopt)}};
}

Rows interpreter(Context& context) {
    const NaiveProduct product{lazycl::Runtime{{.backend = "reference"}}, context.size(48, 8)};
    const double ours = product.checked_seconds();
    const Scale scale{"FMA/s", static_cast<double>(product.n * product.n * product.n)};
    // The reference backend always checks for races, so the first is its like.
    return {{"naive product, 48, on reference", ours, "Oclgrind, checking races",
             oclgrind_seconds(product.n, true), speed_at_least(20), scale},
            {"naive product, 48, on reference", ours, "Oclgrind", oclgrind_seconds(product.n, false),
             speed_at_least(std::nullopt), scale}};
}

Rows queues(Context& context) {
    constexpr std::string_view code =
        R"(opencl1.2:(global float* out, global const float* x, float r, int steps) {
        float y = x[get_global_id(0)];
        for (int i = 0; i < steps; i++) y = r * y * (1 - y);
        out[get_global_id(0)] = y;
    })";
    constexpr std::size_t count = 256, kernels = 8;
    const auto steps = static_cast<cl_int>(context.size(80000, 10));
    const auto rate = [](std::size_t kernel) { return 3.7F + static_cast<float>(kernel) / 32; };
    const auto lz = context.runtime();
    const Blob x = random_floats(lz, 1, count);
    std::vector<Blob> results(kernels);
    const double ours = median_seconds([&] {
        for (std::size_t i = 0; i < kernels; ++i)
            results[i] = lz.call(code, {.global = count}, {out(count), x, rate(i), steps});
        lz.eval(results);
    });
    const auto host = x.view<float>();
    check_bits<float>(lazycl::concat(results), [&](std::size_t at) {
        float y = host[at % count];
        for (int i = 0; i < steps; ++i) y = rate(at / count) * y * (1 - y);
        return y;
    });

    PlainApi api{context.device.name};
    cl_kernel kernel = api.kernel(code);
    cl_mem from = api.buffer(host);
    std::array<cl_mem, kernels> to{};
    for (cl_mem& buffer : to) buffer = api.buffer(count);
    const double peer = median_seconds([&] {
        for (std::size_t i = 0; i < kernels; ++i) api.launch(kernel, count, to[i], from, rate(i), steps);
        api.finish();
    });
    return {{"8 small, long kernels", ours, "one queue", peer, speed_at_least(5)}};
}

/// Nothing is uploaded until a kernel needs it, so both sides run one that picks a few elements.
Rows upload(Context& context) {
    constexpr std::string_view code = R"(opencl1.2:(global float* out, global const float* x, ulong stride) {
        out[get_global_id(0)] = x[(get_global_id(0) + 1) * stride - 1];
    })";
    constexpr std::size_t picks = 1024;
    const std::size_t count = context.size(1 << 28, 1 << 16);
    const cl_ulong stride = count / picks;
    const auto lz = context.runtime();
    const auto host =
        std::make_shared<const std::vector<float>>(random_floats(lz, 1, count).to_vector<float>());
    const auto copy_to = [&](std::span<float> into) { std::copy(host->begin(), host->end(), into.begin()); };

    const auto ours = [&](const std::function<Blob()>& make) {
        Blob x, picked;
        const double seconds = median_seconds(
            [&] {
                const auto uploads = lz.stats().uploads;
                lz.eval({picked = lz.call(code, {.global = picks}, {out(picks), x, stride})});
                if (lz.stats().uploads == uploads && !context.device.shares_host_memory)
                    throw std::runtime_error("the upload took place before the clock started");
            },
            [&] {
                x = {};
                lz.eval({x = make()});
            });
        check_bits<float>(picked, [&](std::size_t i) { return (*host)[(i + 1) * stride - 1]; });
        return seconds;
    };
    PlainApi api{context.device.name};
    cl_kernel kernel = api.kernel(code);
    cl_mem x = api.buffer(count), picked = api.buffer(picks);
    const auto plain = [&](std::span<const float> from) {
        return median_seconds([&] {
            api.write(x, from);
            api.launch(kernel, picks, picked, x, stride);
            api.finish();
        });
    };
    const auto pinned = api.pinned(count);
    copy_to(pinned);
    const Scale scale{"B/s", 4 * static_cast<double>(count)};
    return {{"upload of 1 GiB", ours([&] { return lz.borrow(std::span{*host}, host); }), "a plain write",
             plain(*host), speed_at_least(2), scale},
            {"upload of 1 GiB, filled in place", ours([&] { return lz.fill<float>(count, copy_to); }),
             "a write from pinned memory", plain(pinned), speed_at_least(0.9), scale}};
}

} // namespace

std::vector<Benchmark> kernel_benchmarks() {
    using enum Benchmark::Devices;
    return {{"net", any, net},
            {"fused-chain", gpu, fused_chain},
            {"queues", gpu, queues},
            {"upload", gpu, upload},
            {"naive-product", any, naive_product},
            {"prime", any, prime_launch},
            {"reference", cpu, interpreter}};
}

} // namespace bench
