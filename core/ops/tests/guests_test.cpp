// Element-wise calls join the tuned kernels of products and reductions, and change no bit.
#include "support.hpp"

#include <lazycl/error.hpp>

namespace ops_test {
namespace {

using DeviceKind = DeviceInfo::Kind;

/// The kinds of device whose kernels the suite's can run. `reference` looks for overruns and races in both.
std::vector<Runtime> hosting_runtimes() {
    const DeviceInfo& own = backend()->info();
    std::vector<Runtime> all;
    for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu}) {
        if (!own.strict && kind != own.kind) continue;
        const auto port = std::make_shared<Disguise>(kind);
        // Only PoCL is given Clang's vectors.
        if (kind == DeviceKind::cpu && (own.strict || own.vendor.starts_with("Intel"))) {
            port->claimed.name = "Xeon";
            port->claimed.vendor = "Intel(R) Corporation";
            port->claimed.driver = "2026.1";
        }
        port->claimed.strict = false;
        all.emplace_back(port, Options{.fusion = Fusion::always});
    }
    return all;
}

Blob biased(const Runtime& lz, const Blob& x, const Blob& bias) {
    return lz.call(
        "opencl1.2:(global float* out, global const float* x, global const float* bias, int w, int h) {"
        "    int column = get_global_id(0), row = get_global_id(1);"
        "    if (column < w && row < h) out[row * w + column] = x[row * w + column] + bias[column]; }",
        {.global = {bias.size() + 3, x.size() / bias.size()}},
        {out(x.size()), x, bias, bias.size(), x.size() / bias.size()});
}

/// It shows the bits of a NaN.
Blob negated_bits(const Runtime& lz, const Blob& x) {
    return lz
        .call("opencl1.2:(global uint* out, global const uint* x) { out[get_global_id(0)] = "
              "~x[get_global_id(0)]; }",
              {.global = x.size()}, {out(x.size()), x.as<std::uint32_t>()})
        .as<float>();
}

/// The launches that `make` saves by fusion.
std::uint64_t saved_by(const Runtime& lz, const std::function<std::vector<Blob>(const Runtime&)>& make,
                       std::uint64_t unfused) {
    const std::vector<Blob> expected = make(Runtime{{.backend = "reference"}});
    const std::vector<Blob> got = make(lz);
    const std::uint64_t before = lz.stats().launches;
    lz.eval(got);
    for (std::size_t i = 0; i < got.size(); ++i) BOOST_TEST(got[i].digest() == expected[i].digest());
    return unfused - (lz.stats().launches - before);
}

BOOST_AUTO_TEST_SUITE(guests)

BOOST_AUTO_TEST_CASE(bias_and_activation_join_a_product) {
    // Tiled, with rows that are whole quads and rows that aren't; and thin either way.
    const MatmulShape shapes[] = {{.m = 37, .k = 21, .n = 44},
                                  {.m = 19, .k = 17, .n = 35, .batch = 3},
                                  {.m = 3, .k = 75, .n = 77, .batch = 2},
                                  {.m = 150, .k = 75, .n = 3}};
    for (const Runtime& hosting : hosting_runtimes()) {
        for (const MatmulShape& shape : shapes) {
            BOOST_TEST_CONTEXT(shape.m << " x " << shape.n) {
                const bool packs = hosting.device().kind == DeviceKind::cpu && std::min(shape.m, shape.n) > 8;
                const auto make = [&](const Runtime& lz) {
                    auto a = scattered<float>(shape.batch * shape.m * shape.k, 1);
                    a[shape.k + 1] = odd_nan<float>;
                    const Blob b = lz.wrap(scattered<float>(shape.batch * shape.k * shape.n, 2));
                    const Blob product = matmul(lz, lz.wrap(a), b, shape);
                    const Blob y =
                        biased(lz, negated_bits(lz, product), lz.wrap(scattered<float>(shape.n, 3)));
                    // One of the products is wanted too.
                    return shape.batch == 3 ? std::vector{y, product} : std::vector{y};
                };
                BOOST_TEST(saved_by(hosting, make, packs ? 5 : 3) == 2U);
            }
        }
    }
}

BOOST_AUTO_TEST_CASE(a_call_joins_a_product_of_doubles) {
    constexpr std::size_t m = 37, k = 28;
    for (const Runtime& hosting : hosting_runtimes()) {
        for (const std::size_t n : {35, 36}) {
            const auto make = [&](const Runtime& lz) {
                const Blob all = lz.wrap(scattered<double>(1 + (m + n) * k, 1));
                const Blob product = matmul(lz, all.slice(1, m * k), all.slice(1 + m * k, k * n), {m, k, n});
                return std::vector{lz.call("opencl1.2:(global double* out, global const double* x) {"
                                           "    int i = get_global_id(0); out[i] = x[i] + i; }",
                                           {.global = m * n}, {out(m * n), product})};
            };
            BOOST_TEST(saved_by(hosting, make, hosting.device().kind == DeviceKind::cpu ? 4 : 2) == 1U);
        }
    }
}

BOOST_AUTO_TEST_CASE(views_reach_a_product_and_its_guests) {
    const auto make = [](const Runtime& lz) {
        const Blob all = negated_bits(lz, negated_bits(lz, lz.wrap(scattered<float>(40'000, 1))));
        const Blob bias = all.slice(5, 500), x = all.slice(600, 70), weights = all.slice(1001, 35'000);
        const Blob product = matmul(lz, x, weights, {.m = 1, .k = 70, .n = 500});
        // The bias comes first, so that its slice doesn't stand between the product and its guest.
        return std::vector{negated_bits(lz, bias), biased(lz, product, bias)};
    };
    for (const Runtime& hosting : hosting_runtimes()) BOOST_TEST(saved_by(hosting, make, 5) == 2U);
}

BOOST_AUTO_TEST_CASE(element_wise_calls_join_the_reduction_that_they_feed) {
    constexpr std::size_t width = 1367, height = 13;
    for (const Runtime& hosting : hosting_runtimes()) {
        const auto saved = [&](std::uint64_t passes, const auto& reduce) {
            const auto make = [&](const Runtime& lz) {
                const Blob x = lz.wrap(scattered<float>(width * height, 1));
                return reduce(lz, biased(lz, x, lz.wrap(scattered<float>(width, 2))), x);
            };
            return saved_by(hosting, make, passes + 1);
        };
        using Blobs = std::vector<Blob>;
        BOOST_TEST(saved(2, [](auto& lz, const Blob& y, const Blob&) { return Blobs{sum(lz, y)}; }) == 1U);
        BOOST_TEST(saved(1, [](auto& lz, const Blob& y, const Blob&) { return Blobs{sum(lz, y, width)}; }) ==
                   1U);
        BOOST_TEST(saved(1, [](auto& lz, const Blob& y, const Blob& x) {
                       return Blobs{dot(lz, x, y, height)};
                   }) == 1U);
        BOOST_TEST(saved(2, [](auto& lz, const Blob& y, const Blob&) {
                       return Blobs{argmax(lz, y), y};
                   }) == 1U);
    }
}

BOOST_AUTO_TEST_CASE(a_guests_overrun_is_put_down_to_it) {
    std::vector<int> index(5000);
    index[4321] = 8;
    for (const Runtime& lz : hosting_runtimes()) {
        const Blob x = lz.call(
            "opencl1.2:kernel void pick(global float* out, global const float* table,\n"
            "    global const int* index) { out[get_global_id(0)] = table[index[get_global_id(0)]]; }",
            {.global = index.size(), .bounds = Bounds::fault},
            {out(index.size()), lz.wrap(scattered<float>(8, 1)), lz.wrap(index)});
        const Blob total = max(lz, x, 5);
        BOOST_CHECK_EXCEPTION(lz.eval({total}), KernelFault, [](const KernelFault& fault) {
            const std::string_view text = fault.what();
            BOOST_TEST_INFO(text);
            return text.find("'pick'") != text.npos && text.find(":2, work-item 4321: ") != text.npos;
        });
    }
}

BOOST_AUTO_TEST_CASE(long_loops_are_no_guests) {
    for (const Runtime& lz : hosting_runtimes()) {
        const Blob x = lz.call("opencl1.2:(global float* out, int n) {"
                               "    for (int j = 0; j < n; j++) out[get_global_id(0)] += j; }",
                               {.global = 5000}, {out(5000), 1000});
        BOOST_TEST(lz.fused_groups({sum(lz, x)}).empty());
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace ops_test
