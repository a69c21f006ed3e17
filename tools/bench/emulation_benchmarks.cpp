// What each emulation costs, beside the device's own ability.
#include "bench.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace bench {
namespace {

struct Emulated {
    const char* without;
    const char* type;
    /// It is repeated 64 times, on `x` and `y`.
    const char* step;
};

constexpr Emulated emulations[] = {
    {"doubles", "double", "x = x * y + y"},
    {"subnormals", "float", "x = x * y + y"},
    {"floats", "float", "x = x * y + y"},
    {"fma", "float", "x = fma(x, y, y)"},
    {"division", "float", "x = y / sqrt(x)"},
    {"division,doubles", "float", "x = y / sqrt(x)"},
    {"atomics64", "ulong", "atom_add(&bins[(x += 977) % 4096], x << 28)"},
    {"atomics64", "ulong", "atom_max(&bins[(x += 977) % 4096], x << 28)"},
};

/// The time, and the digest of the results.
std::pair<double, std::string> run_without(const Context& context, const Emulated& work, const char* hidden) {
    setenv("LAZYCL_WITHOUT", hidden, 1);
    const lazycl::Runtime lz = context.runtime();
    unsetenv("LAZYCL_WITHOUT");
    const std::size_t items = context.size(context.on_gpu() ? 1 << 20 : 1 << 14, 64);
    const std::string code =
        fmt::format("opencl1.2:(global {0}* out, global ulong* bins, {0} y) {{ {0} x = get_global_id(0) + 1;"
                    "for (int i = 0; i < 64; ++i) {1}; out[get_global_id(0)] = x; }}",
                    work.type, work.step);
    const auto evaluated = [&] {
        auto all = lz.call_all(code, {.global = items}, {lazycl::out(items), lazycl::out(4096), 3});
        lz.eval({all["out"], all["bins"]});
        return all;
    };
    const double seconds = median_seconds([&] { evaluated(); }, [] {}, 0.1);
    const lazycl::Outputs all = evaluated();
    return {seconds, all["out"].digest() + all["bins"].digest()};
}

Rows emulation(Context& context) {
    Rows rows;
    for (const Emulated& work : emulations) {
        const auto [own, expected] = run_without(context, work, "");
        const auto [ours, got] = run_without(context, work, work.without);
        const std::string_view step = work.step;
        const std::string name = fmt::format("no {}: {}", work.without, step.substr(0, step.find("(&")));
        if (got != expected) throw std::runtime_error(name + " gave other bits");
        rows.push_back({name, ours, "the device's own", own, cost_at_most({})});
    }
    return rows;
}

} // namespace

std::vector<Benchmark> emulation_benchmarks() { return {{"emulation", Benchmark::Devices::any, emulation}}; }

} // namespace bench
