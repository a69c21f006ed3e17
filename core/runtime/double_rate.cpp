#include "runtime/double_rate.hpp"

#include "runtime/double_timing.hpp"
#include "runtime/verdicts.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::runtime {
namespace {

constexpr std::string_view double_rate_source =
#include "double_rate.cl.inc"
    ;

DoubleRate time_device(const device::ListedDevice& listed) {
    const auto port = device::open_port(listed, {});
    const auto code = std::make_shared<const KernelCode>(
        KernelCode{std::string{double_rate_source}, "", "spin", "timing of double"});
    const std::size_t items =
        listed.info.compute_units * (listed.info.kind == DeviceInfo::Kind::cpu ? 64 : 2048);
    const auto seconds = [&](std::uint32_t float_rounds, std::uint32_t double_rounds) {
        const CallParam params[] = {{.kind = CallParam::Kind::output, .bytes = sizeof(float)},
                                    {.data = std::as_bytes(std::span{&float_rounds, 1})},
                                    {.data = std::as_bytes(std::span{&double_rounds, 1})}};
        const auto start = device::Clock::now();
        port->call(code, {1, {items, 1, 1}}, params);
        return std::chrono::duration<double>(device::Clock::now() - start).count();
    };
    seconds(0, 0); // which compiles it
    return time_doubles(seconds);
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
    if (const auto verdict = verdicts.find()) return verdict == "slow";
    try {
        const DoubleRate rate = time_device(listed);
        if (rate.is_sure) verdicts.keep(rate.is_slow ? "slow" : "quick");
        return rate.is_slow;
    } catch (const Error&) { // either way gives the same bits, and the device may do better next time
        return false;
    }
}

} // namespace lazycl::runtime
