// What the library itself costs, in time and memory, and how that grows.
#include "bench.hpp"
#include "plain_api.hpp"

#include <lazycl/ops.hpp>

#include <malloc.h>

namespace bench {
namespace {

using lazycl::Blob;

constexpr std::string_view increment_code =
    R"(opencl1.2:(global float* out, global const float* x, float step) {
    out[get_global_id(0)] = x[get_global_id(0)] + step;
})";
constexpr float increment = 0.3F;
constexpr std::size_t tiny = 64;

double heap_bytes() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Unfused chains of calls on `count` floats, in a runtime whose statistics tell of nothing else.
class Chains {
public:
    Chains(const Context& context, std::size_t count)
        : lz_(context.runtime(lazycl::Fusion::never)), count_(count), first_(random_floats(lz_, 1, count)) {}

    [[nodiscard]] Blob make(std::size_t calls) const {
        Blob x = first_;
        for (std::size_t i = 0; i < calls; ++i)
            x = lz_.call(increment_code, {.global = count_}, {lazycl::out(count_), x, increment});
        return x;
    }
    /// Making a chain and evaluating it, whose result has been checked once.
    [[nodiscard]] std::function<void()> work(std::size_t calls) const {
        check(calls);
        return [this, calls] { lz_.eval({make(calls)}); };
    }
    void check(std::size_t calls) const {
        const Blob last = make(calls);
        lz_.eval({last});
        const auto host = first_.view<float>();
        check_bits<float>(last, [&](std::size_t at) {
            float x = host[at];
            for (std::size_t i = 0; i < calls; ++i) x += increment;
            return x;
        });
    }
    [[nodiscard]] double pending_bytes(std::size_t calls) const {
        const Blob seen = make(1);
        const double before = heap_bytes();
        const Blob last = make(calls);
        return heap_bytes() - before;
    }
    [[nodiscard]] double peak_bytes() const { return static_cast<double>(lz_.stats().peak_device_bytes); }
    [[nodiscard]] const Blob& first() const { return first_; }

private:
    lazycl::Runtime lz_;
    std::size_t count_;
    Blob first_;
};

Rows long_chain(Context& context) {
    const std::size_t calls = context.size(10000, 100);
    const Chains chains{context, tiny};
    PlainApi api{context.device.name};
    cl_kernel kernel = api.kernel(increment_code);
    cl_mem first = api.buffer(chains.first().view<float>());
    const std::array<cl_mem, 2> turns{api.buffer(tiny), api.buffer(tiny)};
    const auto [ours, peer] = in_turns(chains.work(calls), [&] {
        for (std::size_t i = 0; i < calls; ++i)
            api.launch(kernel, tiny, turns[i % 2], i == 0 ? first : turns[1 - i % 2], increment);
        api.finish();
    });
    return {{"unfused chain of 10,000 tiny calls", ours, "C API", peer, cost_at_most(1.25)}};
}

Rows one_call(Context& context) {
    const std::size_t calls = context.size(10000, 100);
    const auto each = static_cast<double>(calls);
    const Chains chains{context, tiny};
    const double bytes = chains.pending_bytes(calls);
    Blob last;
    const double seconds = median_seconds([&] { last = chains.make(calls); }, [&] { last = {}; });
    return {{"making a call: time", seconds / each, "budget", 1e-6, cost_at_most(1)},
            {"making a call: heap", bytes / each, "budget", 400, cost_at_most(1), {"B"}}};
}

Rows chain_memory(Context& context) {
    const std::size_t count = context.size(1 << 18, 1 << 12);
    const Chains chains{context, count};
    chains.check(context.size(1000, 20));
    const double blob_bytes = 4 * static_cast<double>(count);
    return {{"chain of 1,000 calls: device memory beside the input",
             chains.peak_bytes() - blob_bytes,
             "one blob",
             blob_bytes,
             cost_at_most(3),
             {"B"}}};
}

Rows growth(Context& context) {
    const std::size_t calls = context.size(5000, 50), count = context.size(1 << 24, 1 << 12);
    const Chains chains{context, tiny}, small{context, count}, large{context, 10 * count};
    const Target linear = cost_at_most(12);
    const Times longer = in_turns(chains.work(10 * calls), chains.work(calls));
    const Times larger = in_turns(large.work(4), small.work(4));
    return {{"50,000 calls: heap",
             chains.pending_bytes(10 * calls),
             "5,000",
             chains.pending_bytes(calls),
             linear,
             {"B"}},
            {"50,000 calls: time", longer.ours, "5,000", longer.peer, linear},
            {"4 calls on 640 MiB: time", larger.ours, "64 MiB", larger.peer, linear},
            {"4 calls on 640 MiB: device memory",
             large.peak_bytes(),
             "64 MiB",
             small.peak_bytes(),
             linear,
             {"B"}}};
}

constexpr int series_length = 16;

/// Goertzel's recurrence, at frequencies whose cosines are evenly spaced.
constexpr std::string_view periodogram_code =
    R"(opencl1.2:(global float* out, global const float* samples, int first, int length, float spacing) {
    float c = 2 - spacing * get_global_id(0), s1 = 0, s2 = 0;
    for (int i = 0; i < length; i++) {
        float s0 = samples[first + i] + c * s1 - s2;
        s2 = s1;
        s1 = s0;
    }
    out[get_global_id(0)] = s1 * s1 + s2 * s2 - c * s1 * s2;
})";

std::int64_t best_frequency(const float* series, std::size_t frequencies, float spacing) {
    std::int64_t best = 0;
    float greatest = -1;
    for (std::size_t f = 0; f < frequencies; ++f) {
        const float c = 2 - spacing * static_cast<float>(f);
        float s1 = 0, s2 = 0;
        for (int i = 0; i < series_length; ++i) s2 = std::exchange(s1, series[i] + c * s1 - s2);
        const float power = s1 * s1 + s2 * s2 - c * s1 * s2;
        if (power > greatest) {
            greatest = power;
            best = static_cast<std::int64_t>(f);
        }
    }
    return best;
}

Rows periodograms(Context& context) {
    const std::size_t count = context.size(1000, 20), frequencies = context.size(1 << 17, 1 << 13);
    const float spacing = 4 / static_cast<float>(frequencies);
    const auto lz = context.runtime();
    const Blob samples = lazycl::normal(lz, 1, count * series_length);
    std::vector<Blob> best(count);
    for (std::size_t i = 0; i < count; ++i)
        best[i] = lazycl::argmax(
            lz, lz.call(periodogram_code, {.global = frequencies},
                        {lazycl::out(frequencies), samples, i * series_length, series_length, spacing}));
    lz.eval(best);
    const auto peak = static_cast<double>(lz.stats().peak_device_bytes);
    const auto host = samples.view<float>();
    for (std::size_t i = 0; i < count; i += count / 10)
        check_bits<std::int64_t>(best[i], [&](std::size_t) {
            return best_frequency(&host[i * series_length], frequencies, spacing);
        });
    return {{"1,000 periodograms: device memory",
             peak,
             "one periodogram",
             4 * static_cast<double>(frequencies),
             cost_at_most(10),
             {"B"}}};
}

} // namespace

std::vector<Benchmark> host_benchmarks() {
    using enum Benchmark::Devices;
    return {{"call", any, one_call},
            {"long-chain", any, long_chain},
            {"chain-memory", any, chain_memory},
            {"growth", any, growth},
            {"periodograms", any, periodograms}};
}

} // namespace bench
