#include "bench.hpp"

#include <lazycl/ops.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

std::vector<double> sample(const std::function<void()>& work, const std::function<void()>& prepare,
                           std::size_t at_least, double seconds) {
    using Clock = std::chrono::steady_clock;
    std::vector<double> times;
    const auto end = Clock::now() + std::chrono::duration<double>{seconds};
    while (times.size() < at_least || Clock::now() < end) {
        prepare();
        const auto start = Clock::now();
        work();
        times.push_back(std::chrono::duration<double>{Clock::now() - start}.count());
    }
    return times;
}

} // namespace

double median_seconds(const std::function<void()>& work, const std::function<void()>& prepare,
                      double seconds) {
    sample(work, prepare, 1, 0); // compiles
    sample(work, prepare, 0, seconds / 3);
    auto times = sample(work, prepare, 5, seconds);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

lazycl::Blob random_floats(const lazycl::Runtime& lz, std::uint64_t seed, std::size_t count) {
    auto floats = lazycl::uniform(lz, seed, count);
    lz.eval({floats});
    return floats;
}

void wrong_bits(std::size_t index, double got, double expected) {
    throw std::runtime_error(fmt::format("element {} is {:a}, but must be {:a}", index, got, expected));
}

} // namespace bench
