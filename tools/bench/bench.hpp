// What every benchmark is made of: a context, a way of timing, and the rows that it reports.
#pragma once

#include <lazycl/lazycl.hpp>

#include <functional>
#include <map>
#include <optional>

namespace bench {

struct Context {
    lazycl::DeviceInfo device;
    /// Tiny sizes, to see that everything runs and gives the right bits. The times then mean nothing.
    bool smoke = false;
    /// Of the published kernels, the ones to run. Empty for all.
    std::vector<std::string> kernels;
    /// Filled by `torch_seconds`, on first use.
    std::optional<std::map<std::string, double>> torch;

    [[nodiscard]] bool on_gpu() const { return device.kind == lazycl::DeviceInfo::Kind::gpu; }
    [[nodiscard]] std::size_t size(std::size_t full, std::size_t tiny) const { return smoke ? tiny : full; }
    [[nodiscard]] lazycl::Runtime runtime(lazycl::Fusion fusion = lazycl::Fusion::automatic) const {
        return lazycl::Runtime{{.backend = device.backend, .fusion = fusion}};
    }
};

/// How a cost is shown: as it is, or as the rate of `work` in `unit`.
struct Scale {
    /// "s" and "B" are costs.
    std::string unit = "s";
    double work = 0;
};

struct Target {
    enum class Kind : std::uint8_t {
        speed, // the peer's cost over ours, at least `bound`
        cost,  // our cost over the peer's, at most `bound`
    };
    Kind kind;
    /// Empty for a row that is there for comparison only.
    std::optional<double> bound;
};
inline Target speed_at_least(std::optional<double> bound) { return {Target::Kind::speed, bound}; }
inline Target cost_at_most(std::optional<double> bound) { return {Target::Kind::cost, bound}; }

struct Row {
    std::string work;
    /// In seconds or bytes, like `peer`.
    double ours = 0;
    std::string peer_name;
    /// Empty if the peer is not installed.
    std::optional<double> peer;
    Target target;
    Scale scale{};
};
using Rows = std::vector<Row>;

struct Benchmark {
    enum class Devices : std::uint8_t { gpu, cpu, any };
    std::string_view name;
    Devices devices;
    /// Throws if our bits are wrong.
    Rows (*run)(Context&);
};

std::vector<Benchmark> kernel_benchmarks();
std::vector<Benchmark> user_benchmarks();
std::vector<Benchmark> math_benchmarks();
std::vector<Benchmark> op_benchmarks();
std::vector<Benchmark> array_benchmarks();
std::vector<Benchmark> sum_benchmarks();
std::vector<Benchmark> emulation_benchmarks();
std::vector<Benchmark> frame_benchmarks();
std::vector<Benchmark> host_benchmarks();

/// The median wall-clock time of `work`, which waits for what it starts, after a warm-up. `prepare` runs
/// before each sample and is not timed. torch_peers.py times in the same way.
double median_seconds(
    const std::function<void()>& work, const std::function<void()>& prepare = [] {}, double seconds = 0.3);

struct Times {
    double ours, peer;
};
/// The same for two works that take turns, so that a slow spell of the host's meets both.
Times in_turns(const std::function<void()>& ours, const std::function<void()>& peer, double seconds = 0.3);

/// Floats in [0, 1), evaluated and so on the device.
lazycl::Blob random_floats(const lazycl::Runtime& lz, std::uint64_t seed, std::size_t count);

[[noreturn]] void wrong_bits(std::size_t index, double got, double expected);

/// Compares some 4,000 elements, spread over the blob and ending with its last, with `expected(index)`.
template <class T, class F>
void check_bits(const lazycl::Blob& blob, F expected) {
    using Bytes = std::array<std::byte, sizeof(T)>;
    const auto got = blob.view<T>();
    const std::size_t stride = got.size() / 4001 + 1;
    for (std::size_t i = (got.size() - 1) % stride; i < got.size(); i += stride) {
        const T want = expected(i);
        if (std::bit_cast<Bytes>(got[i]) != std::bit_cast<Bytes>(want)) wrong_bits(i, got[i], want);
    }
}

} // namespace bench
