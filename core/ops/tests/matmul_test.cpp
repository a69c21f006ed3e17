#include "support.hpp"

namespace ops_test {
namespace {

template <class T>
std::vector<T> host_product(const std::vector<T>& a, const std::vector<T>& b, const MatmulShape& s) {
    std::vector<T> out;
    for (std::size_t row = 0; row < s.m; ++row)
        for (std::size_t column = 0; column < s.n; ++column) {
            T sum = 0;
            for (std::size_t i = 0; i < s.k; ++i)
                sum = std::fma(a[s.transpose_a ? i * s.m + row : row * s.k + i],
                               b[s.transpose_b ? column * s.k + i : i * s.n + column], sum);
            out.push_back(canonical(sum));
        }
    return out;
}

/// The first row and column make a sum of -0, which careless padding loses. Other results are subnormal,
/// infinite or NaN.
template <class T>
void check_product(const Runtime& lz, const MatmulShape& s) {
    auto a = scattered<T>(s.m * s.k, 1);
    auto b = scattered<T>(s.k * s.n, 2);
    const auto a_at = [&](std::size_t row, std::size_t i) -> T& {
        return a[s.transpose_a ? i * s.m + row : row * s.k + i];
    };
    if (s.m > 3 && s.k > 0 && s.n > 0) {
        for (std::size_t i = 0; i < s.k; ++i) {
            a_at(0, i) = -std::numeric_limits<T>::denorm_min();
            b[s.transpose_b ? i : i * s.n] = T{0.25};
        }
        a_at(1, s.k - 1) = odd_nan<T>;
        a_at(2, 0) = std::numeric_limits<T>::infinity();
    }
    BOOST_TEST_CONTEXT(name_of(type_of<T>())
                       << ' ' << s.m << 'x' << s.k << 'x' << s.n << ' ' << s.transpose_a << s.transpose_b) {
        check_bits(matmul(lz, lz.wrap(a), lz.wrap(b), s), host_product(a, b, s));
    }
}

template <class T>
void check_layouts(const Runtime& lz, std::size_t m, std::size_t k, std::size_t n) {
    for (const bool transpose_a : {false, true})
        for (const bool transpose_b : {false, true})
            check_product<T>(lz, {m, k, n, transpose_a, transpose_b});
}

/// Random bits of finite 16-bit numbers, subnormals among them, and the floats that they stand for.
std::pair<std::vector<std::uint16_t>, std::vector<float>> narrow_numbers(std::size_t count, bool bfloat16) {
    std::mt19937 generator{count};
    const int fraction_bits = bfloat16 ? 7 : 10, bias = bfloat16 ? 127 : 15;
    std::pair<std::vector<std::uint16_t>, std::vector<float>> numbers;
    for (std::size_t i = 0; i < count; ++i) {
        const int exponent = i % 16 == 0 ? 0 : bias - static_cast<int>(generator() % 8);
        const int fraction = static_cast<int>(generator() % (1U << fraction_bits)),
                  sign = static_cast<int>(generator() % 2);
        numbers.first.push_back(sign << 15 | exponent << fraction_bits | fraction);
        const int significand = fraction + (exponent != 0 ? 1 << fraction_bits : 0);
        numbers.second.push_back(
            std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - bias - fraction_bits) *
            (sign != 0 ? -1.0F : 1.0F));
    }
    return numbers;
}

/// `b` is of half, or of bfloat16 if the shape says so. It has a matrix for each product unless `one_b`.
template <class T = float>
void check_narrow_batch(const Runtime& lz, const MatmulShape& s, bool one_b = false) {
    const auto a = scattered<T>(s.batch * s.m * s.k, 3);
    const auto [bits, b] = narrow_numbers((one_b ? 1 : s.batch) * s.k * s.n, s.bfloat16);
    const auto matrix = [](const auto& all, std::size_t index, std::size_t size) {
        return std::vector<T>(all.data() + index * size, all.data() + (index + 1) * size);
    };
    std::vector<T> expected;
    for (std::size_t i = 0; i < s.batch; ++i)
        for (const T x : host_product(matrix(a, i, s.m * s.k), matrix(b, one_b ? 0 : i, s.k * s.n), s))
            expected.push_back(x);
    BOOST_TEST_CONTEXT(s.batch << " of " << s.m << 'x' << s.k << 'x' << s.n) {
        check_bits(matmul(lz, lz.wrap(a), lz.wrap(bits).as(s.bfloat16 ? Type::u16 : Type::f16), s), expected);
    }
}

} // namespace

BOOST_AUTO_TEST_CASE(small_and_empty_products) {
    const auto lz = plain_runtime();
    for (const auto& [m, k, n] :
         {std::array<std::size_t, 3>{5, 7, 3}, {5, 0, 3}, {0, 4, 3}, {3, 4, 0}, {1, 1, 1}})
        check_layouts<float>(lz, m, k, n);
    check_layouts<double>(lz, 5, 7, 3);
}

BOOST_AUTO_TEST_CASE(a_product_on_the_path_that_the_device_gets) {
    check_product<float>(plain_runtime(), {37, 41, 35});
}

BOOST_AUTO_TEST_CASE(a_large_matrix_of_ones_squared, *boost::unit_test::precondition(has_driver)) {
    constexpr std::size_t side = 1024;
    const auto lz = plain_runtime();
    const Blob ones = lz.wrap(std::vector<float>(side * side, 1));
    BOOST_TEST((matmul(lz, ones, ones, {side, side, side}).to_vector<float>() ==
                std::vector<float>(side * side, side)));
}

BOOST_AUTO_TEST_CASE(products_on_the_cpu_path, *boost::unit_test::precondition(has_driver)) {
    const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::cpu);
    const auto lz = plain_runtime(port);
    check_layouts<float>(lz, 13, 515, 19);
    check_layouts<float>(lz, 150, 5, 263);
    check_layouts<double>(lz, 75, 259, 9);
    BOOST_CHECK_EQUAL(port->last_kernel.entry, "matmul_cpu");
}

BOOST_AUTO_TEST_CASE(products_on_an_unknown_driver, *boost::unit_test::precondition(has_driver)) {
    const auto port = std::make_shared<Disguise>(backend()->info().kind);
    port->claimed.vendor = port->claimed.name = "unknown";
    check_product<float>(plain_runtime(port), {131, 19, 67});
    const bool on_cpu = port->claimed.kind == DeviceInfo::Kind::cpu;
    BOOST_CHECK_EQUAL(port->last_kernel.entry, on_cpu ? "strict1_matmul_cpu" : "strict1_matmul_gpu");
    check_narrow_batch(plain_runtime(port), {1, 517, 67, false, true});
    BOOST_CHECK_EQUAL(port->last_kernel.entry,
                      on_cpu ? "strict1_matmul_thin_cpu" : "strict1_matmul_thin_gpu");
}

BOOST_AUTO_TEST_CASE(products_on_the_gpu_path, *boost::unit_test::precondition(has_driver)) {
    // Each tiling once, and each factor in both layouts, aligned and not.
    const auto check = []<class T>(T, std::size_t units, const MatmulShape& shape, std::size_t tile_m,
                                   std::size_t tile_n) {
        const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
        port->claimed.compute_units = units;
        check_product<T>(plain_runtime(port), shape);
        BOOST_CHECK_EQUAL(port->last_kernel.entry, "matmul_gpu");
        BOOST_CHECK_EQUAL(port->last_fork.items() / port->last_fork.group_items(),
                          (shape.m + tile_m - 1) / tile_m * ((shape.n + tile_n - 1) / tile_n));
    };
    check(float{}, 1, {252, 20, 124}, 128, 128);
    check(float{}, 1, {187, 13, 251, true, true}, 64, 128);
    check(float{}, 99, {290, 19, 67}, 32, 32);
    check(float{}, 99, {301, 1, 131}, 32, 32);
    check(float{}, 99, {17, 2001, 17}, 32, 32);
    check(double{}, 1, {124, 12, 123, true, true}, 128, 128);
    check(double{}, 99, {36, 48, 40, true, false}, 32, 32);
}

BOOST_AUTO_TEST_CASE(thin_products_on_the_cpu_path, *boost::unit_test::precondition(has_driver)) {
    const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::cpu);
    const auto lz = plain_runtime(port);
    for (const auto& [m, k, n] :
         {std::array<std::size_t, 3>{1, 300, 128}, {1, 43, 4099}, {147, 256, 1}, {8, 517, 11}, {1, 1801, 19}})
        check_layouts<float>(lz, m, k, n);
    check_product<double>(lz, {75, 259, 3});
    for (const bool bfloat16 : {false, true}) check_narrow_batch(lz, {1, 99, 131, false, false, 3, bfloat16});
    check_narrow_batch(lz, {1, 99, 131, false, true, 3});
    BOOST_CHECK_EQUAL(port->last_kernel.entry, "matmul_thin_cpu");
}

BOOST_AUTO_TEST_CASE(thin_products_on_the_gpu_path, *boost::unit_test::precondition(has_driver)) {
    const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
    port->claimed.compute_units = 8;
    const auto lz = plain_runtime(port);
    check_product<float>(lz, {1, 2001, 17});
    check_product<float>(lz, {531, 132, 1});
    check_product<double>(lz, {44, 301, 13, true, true});
    check_narrow_batch(lz, {3, 131, 68, true, false, 2, true});
    BOOST_CHECK_EQUAL(port->last_kernel.entry, "matmul_thin_gpu");
}

// `reference` runs these quickly, and would find an overrun or a race too.
BOOST_AUTO_TEST_CASE(every_slab_and_tiling_of_a_gpu_in_both_types) {
    const DeviceInfo& device = backend()->info();
    if (!device.strict && device.kind != DeviceInfo::Kind::gpu) return;
    const auto check = [](std::size_t units, const MatmulShape& shape) {
        const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
        port->claimed.strict = false;
        port->claimed.compute_units = units;
        check_product<float>(plain_runtime(port), shape);
        check_product<double>(plain_runtime(port), shape);
        BOOST_TEST(port->last_kernel.entry.find("gpu") != std::string::npos);
    };
    for (const std::size_t units : {1, 4, 16}) check(units, {1, 531, 70});
    for (const std::size_t rows : {3, 7}) check(1, {rows, 261, 70});
    check(16, {7, 531, 70});
    // A lone group of each size.
    for (const auto& [m, n] :
         {std::pair<std::size_t, std::size_t>{31, 30}, {31, 62}, {63, 62}, {63, 126}, {127, 126}})
        check(1, {m, 41, n});
}

BOOST_AUTO_TEST_CASE(a_gpus_tiles_take_every_layout_and_padding,
                     *boost::unit_test::precondition(has_no_driver)) {
    const auto port = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
    port->claimed.strict = false;
    const auto lz = plain_runtime(port);
    for (std::size_t k = 17; k <= 24; ++k) {
        const std::size_t m = 44 + k % 4, n = 52 + k % 3;
        check_layouts<float>(lz, m, k, n);
        check_layouts<double>(lz, m, k, n);
        check_narrow_batch<double>(lz, {m, k, n, false, k > 20, 1, k % 2 == 0});
        BOOST_TEST(port->last_kernel.entry.ends_with("matmul_gpu"));
    }
}

BOOST_AUTO_TEST_CASE(batches_and_narrow_factors) {
    check_narrow_batch(plain_runtime(), {5, 7, 3, true, false, 4});
    check_narrow_batch(plain_runtime(), {5, 7, 3, false, true, 4, true}, true);
    check_narrow_batch(plain_runtime(), {5, 7, 3, false, false, 0});
    if (backend()->info().strict) return;
    for (const auto kind : {DeviceInfo::Kind::cpu, DeviceInfo::Kind::gpu}) {
        const auto lz = plain_runtime(std::make_shared<Disguise>(kind));
        check_narrow_batch(lz, {21, 20, 36, true, false, 3});
        check_narrow_batch(lz, {21, 20, 36, true, false, 3}, true);
    }
}

BOOST_AUTO_TEST_CASE(tuned_products_respect_the_device, *boost::unit_test::precondition(has_driver)) {
    const auto narrow = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
    narrow->claimed.max_group_items = 32;
    check_product<float>(plain_runtime(narrow), {37, 41, 35});
    BOOST_CHECK_NE(narrow->last_kernel.entry, "matmul_gpu");
}

BOOST_AUTO_TEST_CASE(tuned_products_are_emulated) {
    // PoCL takes minutes to compile a GPU's tiles in emulation, so `reference` runs those.
    const DeviceInfo& device = backend()->info();
    const auto flushing = std::make_shared<Disguise>(device.strict ? DeviceInfo::Kind::gpu : device.kind);
    flushing->claimed.strict = flushing->claimed.subnormals = flushing->claimed.doubles = false;
    check_product<float>(plain_runtime(flushing), {37, 41, 35});
    check_product<double>(plain_runtime(flushing), {37, 41, 35});
    const bool on_cpu = flushing->claimed.kind == DeviceInfo::Kind::cpu;
    BOOST_CHECK_EQUAL(flushing->last_kernel.entry, on_cpu ? "strict1_matmul_cpu" : "strict1_matmul_gpu");
    BOOST_TEST(flushing->last_kernel.source.find("double") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(matmul_takes_names_and_refuses_what_does_not_fit) {
    const auto lz = plain_runtime();
    const auto six = lz.wrap(std::vector<float>{1, 2, 3, 4, 5, 6});
    check_bits<float>(
        lz.call("op:matmul", {{"a", six}, {"b", six.as(Type::bytes)}, {"m", 2}, {"k", 3}, {"n", 2}}),
        {22, 28, 49, 64});

    const auto none = six.slice(0, 0);
    constexpr std::size_t huge = std::size_t{1} << 32;
    check_refused(
        [&] {
            return matmul(lz, six, six, {2, 3, 3});
        },
        "'b' has 6 elements, but n is 3 and k is 3");
    check_refused([&] { return matmul(lz, none, none, {huge, huge, huge}); }, "'a' has 0 elements");
    check_refused([&] { return matmul(lz, none, none, {huge, 0, huge}); }, "more bytes than");
    check_refused([&] { return matmul(lz, six, six.as<double>(), {2, 3, 1}); }, "'b' holds double");
    check_refused([&] { return matmul(lz, six.as<int>(), six, {2, 3, 2}); }, "'a' takes float or double");
    check_refused([&] { return lz.call("op:matmul", {six, six, 2, 3, 2, 2}); }, "'transpose_a' is 0 or 1");
    check_refused([&] { return matmul(lz, six, six, {.m = 1, .k = 3, .n = 2, .batch = 3}); },
                  "for one matrix or 3");
    check_refused([&] { return matmul(lz, six, six.as<std::uint16_t>(), {2, 3, 4}); }, "set 'bfloat16'");
    check_refused([&] { return matmul(lz, six, six, {2, 3, 2, false, false, 1, true}); }, "neither factor");
    // The release's ids were made without the parameters that came later.
    BOOST_CHECK_EQUAL(recipe_of(matmul(lz, six, six, {2, 3, 2}))->arguments.size(), 7U);
}

} // namespace ops_test
