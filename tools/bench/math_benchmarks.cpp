// Float functions in a loop that is bound by arithmetic, as a device with slow `double` gets them.
#include "bench.hpp"
#include "tests/relay.hpp"

#include <fmt/core.h>

namespace bench {
namespace {

constexpr int calls_in_loop = 64;

double time_function(const lazycl::Runtime& lz, std::string_view name, float (*function)(float),
                     std::size_t items) {
    const std::string code = fmt::format(R"(opencl1.2:(global float* out, global const float* start) {{
        float x = start[get_global_id(0)], sum = 0;
        for (int i = 0; i < {}; ++i) sum += {}(x += 0x1p-10f);
        out[get_global_id(0)] = sum;
    }})",
                                         calls_in_loop, name);
    const lazycl::Blob start = random_floats(lz, 1, items);
    const auto call = [&] { return lz.call(code, {.global = items}, {lazycl::out(items), start}); };
    const double seconds = median_seconds([&] { lz.eval({call()}); });
    const auto starts = start.view<float>();
    check_bits<float>(call(), [&](std::size_t at) {
        float x = starts[at], sum = 0;
        for (int i = 0; i < calls_in_loop; ++i) sum += function(x += 0x1p-10f);
        return sum;
    });
    return seconds;
}

Rows float_only(Context& context) {
    const auto port = lazycl::open_backend(context.device.backend);
    const auto with_doubles = [&](bool slow) {
        const auto relay = std::make_shared<lazycl::test::Relay>(port);
        relay->claimed.slow_doubles = slow;
        return lazycl::Runtime{relay};
    };
    const lazycl::Runtime without = with_doubles(true), with = with_doubles(false);
    const std::size_t items = context.size(context.on_gpu() ? 1 << 24 : 1 << 16, 100);
    namespace strict = lazycl::strict;
    const std::pair<std::string_view, float (*)(float)> functions[] = {
        {"exp", strict::exp}, {"sigmoid", strict::sigmoid}, {"log", strict::log},
        {"sin", strict::sin}, {"cos", strict::cos},         {"tanh", strict::tanh}};
    Rows rows;
    for (const auto& [name, function] : functions)
        rows.push_back({fmt::format("float {} with no double", name),
                        time_function(without, name, function, items), "ours with double",
                        time_function(with, name, function, items),
                        cost_at_most(context.on_gpu() ? std::optional{1.5} : std::nullopt)});
    return rows;
}

} // namespace

std::vector<Benchmark> math_benchmarks() { return {{"float-only", Benchmark::Devices::any, float_only}}; }

} // namespace bench
