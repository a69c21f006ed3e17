#include "bench.hpp"

#include <lazycl/ops.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace bench {
namespace {

class Sampler {
public:
    /// Compiles, and warms up for a third of the time that it will sample for.
    Sampler(
        std::function<void()> work, double seconds, std::function<void()> prepare = [] {})
        : work_(std::move(work)), prepare_(std::move(prepare)) {
        sample(1, 0);
        sample(0, seconds / 3);
        times_.clear();
    }

    void sample(std::size_t at_least, double seconds) {
        using Clock = std::chrono::steady_clock;
        const auto end = Clock::now() + std::chrono::duration<double>{seconds};
        for (std::size_t taken = 0; taken < at_least || Clock::now() < end; ++taken) {
            prepare_();
            const auto start = Clock::now();
            work_();
            times_.push_back(std::chrono::duration<double>{Clock::now() - start}.count());
        }
    }

    double median() {
        std::ranges::sort(times_);
        return times_[times_.size() / 2];
    }

private:
    std::function<void()> work_, prepare_;
    std::vector<double> times_;
};

} // namespace

double median_seconds(const std::function<void()>& work, const std::function<void()>& prepare,
                      double seconds) {
    Sampler sampler{work, seconds, prepare};
    sampler.sample(5, seconds);
    return sampler.median();
}

Times in_turns(const std::function<void()>& ours, const std::function<void()>& peer, double seconds) {
    constexpr int turns = 9;
    std::array sides{Sampler{ours, seconds}, Sampler{peer, seconds}};
    for (int turn = 0; turn < turns; ++turn)
        for (Sampler& side : sides) side.sample(1, seconds / turns);
    return {sides[0].median(), sides[1].median()};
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
