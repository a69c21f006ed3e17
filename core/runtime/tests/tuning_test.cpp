// A call's schedule is chosen by its scalars and by timing, and never changes its bits.
#include <lazycl/lazycl.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>

namespace lazycl::tuning_test {

constexpr std::string_view product_code = R"(opencl1.2:
(global uint* out, global const uint* a, global const uint* b, int k, int n) {
    int id = get_global_id(0);
    for (int j = 0; j < k; j++) out[id] += a[id / n * k + j] * b[j * n + id % n];
})";

constexpr std::size_t items = 360 * 400;

std::uint32_t element(std::size_t i) { return i * 2654435761U; }

void check_product(const Runtime& lz, std::size_t k, std::size_t n) {
    const Blob x = lz.generate<std::uint32_t>(items, element);
    const Blob product = lz.call(product_code, {.global = items}, {out(items), x, x, k, n});
    std::vector<std::uint32_t> expected(items);
    for (std::size_t id = 0; id < items; ++id)
        for (std::size_t j = 0; j < k; ++j) expected[id] += element(id / n * k + j) * element(j * n + id % n);
    BOOST_TEST((product.to_vector<std::uint32_t>() == expected), "k " << k << ", n " << n);
}

BOOST_AUTO_TEST_CASE(one_plan_serves_scalars_that_need_other_launches) {
    std::atomic<int> timed = 0;
    const auto count = [&](const TraceEvent& event) { timed += event.name.ends_with(" us") ? 1 : 0; };
    const Runtime lz{{.fusion = Fusion::always, .trace = count}};
    if (lz.device().strict) return check_product(lz, 2, 400);
    check_product(lz, 20, 400);
    const int timed_at_first = timed;
    BOOST_TEST(timed_at_first > 1);
    check_product(lz, 21, 360);
    check_product(lz, 20, 400);
    BOOST_TEST(timed == timed_at_first);
    check_product(lz, 0, 397);
    BOOST_TEST(lz.stats().plans == 1U);
    BOOST_TEST(lz.stats().launches == 4U);
}

} // namespace lazycl::tuning_test
