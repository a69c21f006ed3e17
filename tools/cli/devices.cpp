#include "commands.hpp"
#include "console.hpp"

#include <lazycl/devices.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lazycl::cli {
namespace {

std::string_view device_kind(const DeviceInfo& info) {
    return info.kind == DeviceInfo::Kind::gpu ? "gpu" : info.kind == DeviceInfo::Kind::cpu ? "cpu" : "other";
}

/// What strict calls may need and the device lacks.
std::vector<std::string_view> lacks_of(const DeviceInfo& info) {
    std::vector<std::string_view> lacks;
    if (!info.little_endian) lacks.emplace_back("little-endian memory");
    if (!info.subnormals) lacks.emplace_back("subnormals");
    if (!info.exact_division && !info.doubles) lacks.emplace_back("exact division");
    if (!info.doubles) lacks.emplace_back("double");
    if (!info.atomics64) lacks.emplace_back("64-bit atomics");
    return lacks;
}

std::string device_text(const DeviceEntry& entry) {
    const auto first_line = [&](const std::string& text) {
        return fmt::format("{:<10} {}\n", entry.backend, text);
    };
    const auto next_line = [](const std::string& text) { return fmt::format("{:<10} {}\n", "", text); };
    if (!entry.info)
        return first_line("unusable: " + entry.problem) + (entry.mend.empty() ? "" : next_line(entry.mend));
    const DeviceInfo& info = *entry.info;
    const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
    auto text = first_line(known(info.name)) +
                next_line(fmt::format(
                    "{}; vendor {}; driver {}; {} compute units; memory {}", device_kind(info),
                    known(info.vendor), known(info.driver), info.compute_units,
                    known(info.memory_bytes == 0 ? "" : fmt::format("{} MiB", info.memory_bytes >> 20))));
    if (!info.unfit.empty()) return text + next_line("strict calls are refused, as " + info.unfit);
    if (const auto names = emulated(info); !names.empty())
        text += next_line(fmt::format("emulated, with the same bits: {}", fmt::join(names, ", ")));
    return text;
}

nlohmann::json device_json(const DeviceEntry& entry) {
    if (!entry.info)
        return {
            {"backend", entry.backend}, {"usable", false}, {"problem", entry.problem}, {"mend", entry.mend}};
    const DeviceInfo& info = *entry.info;
    const auto known = [](std::size_t value) {
        return value == 0 ? nlohmann::json{} : nlohmann::json(value);
    };
    return {{"backend", entry.backend},
            {"usable", true},
            {"name", info.name},
            {"vendor", info.vendor},
            {"driver", info.driver},
            {"kind", device_kind(info)},
            {"compute_units", info.compute_units},
            {"max_group_items", info.max_group_items},
            {"local_bytes", info.local_bytes},
            {"memory_bytes", known(info.memory_bytes)},
            {"max_allocation", known(info.max_allocation)},
            {"address_bits", known(info.address_bits)},
            {"lacks", lacks_of(info)},
            {"emulated", emulated(info)},
            {"unfit", info.unfit.empty() ? nlohmann::json{} : nlohmann::json(info.unfit)}};
}

} // namespace

int devices_command(bool json) {
    auto list = nlohmann::json::array();
    std::string text;
    for (const auto& entry : devices()) {
        list.push_back(device_json(entry));
        text += device_text(entry);
    }
    const nlohmann::json report{{"devices", list}};
    print(json ? report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n" : text);
    return 0;
}

} // namespace lazycl::cli
