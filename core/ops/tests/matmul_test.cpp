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
    check_layouts<float>(lz, 1, 300, 128);
    check_layouts<float>(lz, 144, 256, 1);
    check_layouts<double>(lz, 75, 259, 9);
    BOOST_CHECK_EQUAL(port->last_kernel.entry, "matmul_cpu");
}

BOOST_AUTO_TEST_CASE(products_on_an_unknown_driver, *boost::unit_test::precondition(has_driver)) {
    const auto port = std::make_shared<Disguise>(backend()->info().kind);
    port->claimed.vendor = port->claimed.name = "unknown";
    check_product<float>(plain_runtime(port), {131, 19, 67});
    const bool on_cpu = port->claimed.kind == DeviceInfo::Kind::cpu;
    BOOST_CHECK_EQUAL(port->last_kernel.entry, on_cpu ? "strict1_matmul_cpu" : "strict1_matmul_gpu");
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
    check(float{}, 99, {1, 2001, 17}, 32, 32);
    check(double{}, 1, {124, 12, 123, true, true}, 128, 64);
    check(double{}, 99, {36, 48, 40, true, false}, 32, 32);
}

BOOST_AUTO_TEST_CASE(tuned_products_respect_the_device, *boost::unit_test::precondition(has_driver)) {
    const auto narrow = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
    narrow->claimed.max_group_items = 32;
    check_product<float>(plain_runtime(narrow), {37, 41, 35});
    BOOST_CHECK_NE(narrow->last_kernel.entry, "matmul_gpu");

    const auto flushing = std::make_shared<Disguise>(DeviceInfo::Kind::gpu);
    flushing->claimed.subnormals = false;
    flushing->claimed.doubles = false;
    check_product<float>(plain_runtime(flushing), {37, 41, 35});
    check_product<double>(plain_runtime(flushing), {37, 41, 35});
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
}

} // namespace ops_test
