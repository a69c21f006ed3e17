#include "runtime/double_rate.hpp"

#include "runtime/verdicts.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::runtime {
namespace {

constexpr std::string_view double_rate_source =
#include "double_rate.cl.inc"
    ;
/// From this cost of an fma in double over one in float, the guesses from floats are the quicker.
constexpr double slow_ratio = 3;
/// The work grows until it takes so long beyond an empty launch.
constexpr double long_enough_seconds = 2e-3;

double cost_of_double(const device::ListedDevice& listed) {
    const auto port = device::open_port(listed, {});
    const auto code = std::make_shared<const KernelCode>(
        KernelCode{std::string{double_rate_source}, "", "spin", "timing of double"});
    const std::size_t items =
        listed.info.compute_units * (listed.info.kind == DeviceInfo::Kind::cpu ? 64 : 2048);
    // The least of a few, since the device may be waking up, or serving another process.
    const auto seconds = [&](std::uint32_t float_rounds, std::uint32_t double_rounds) {
        const CallParam params[] = {{.kind = CallParam::Kind::output, .bytes = sizeof(float)},
                                    {.data = std::as_bytes(std::span{&float_rounds, 1})},
                                    {.data = std::as_bytes(std::span{&double_rounds, 1})}};
        auto least = device::Clock::duration::max();
        for (int run = 0; run < 4; ++run) {
            const auto start = device::Clock::now();
            port->call(code, {1, {items, 1, 1}}, params);
            least = std::min(least, device::Clock::now() - start);
        }
        return std::chrono::duration<double>(least).count();
    };
    const double empty = seconds(0, 0);
    for (std::uint32_t rounds = 4;; rounds *= 4) {
        const double in_double = seconds(0, rounds) - empty;
        if (in_double > long_enough_seconds || rounds > 1 << 16)
            return in_double / std::max(seconds(rounds, 0) - empty, 1e-9);
    }
}

} // namespace

bool has_slow_doubles(const device::ListedDevice& listed) {
    const char* const set = std::getenv("LAZYCL_DOUBLES");
    const std::string_view setting = set != nullptr ? set : "";
    if (setting == "slow" || setting == "quick") return setting == "slow";
    if (!setting.empty() && setting != "timed")
        throw ArgumentError{
            fmt::format("LAZYCL_DOUBLES is '{}', but can be only slow, quick or timed", setting)};
    const DeviceInfo& info = listed.info;
    if (!info.doubles || info.strict || !info.unfit.empty()) return false;
    if (setting.empty() && (listed.plugin->name != "icd" || info.kind == DeviceInfo::Kind::cpu)) return false;

    Verdicts verdicts(listed, double_rate_source, "the rate of double");
    std::optional<std::string> verdict = verdicts.find();
    try {
        if (!verdict) verdicts.keep(verdict.emplace(cost_of_double(listed) > slow_ratio ? "slow" : "quick"));
    } catch (const Error&) { // either way gives the same bits, and the device may do better next time
    }
    return verdict == "slow";
}

} // namespace lazycl::runtime
