// Listing devices and opening one, as strict calls may use it.
#include "device/backends.hpp"

#include "runtime/double_rate.hpp"
#include "runtime/self_test.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl {
namespace {

using device::ListedDevice;

std::string setting(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

ListedDevice as_the_user_wants(ListedDevice listed) try {
    listed.info = without(listed.info, setting("LAZYCL_WITHOUT"));
    return listed;
} catch (const ArgumentError& error) {
    throw ArgumentError{fmt::format("LAZYCL_WITHOUT: {}", error.what())};
}

ListedDevice examined(const ListedDevice& original) {
    ListedDevice listed = as_the_user_wants(original);
    if (setting("LAZYCL_SELF_TEST") != "0") listed.info = runtime::after_self_test(listed);
    listed.info.slow_doubles = runtime::has_slow_doubles(listed);
    return listed;
}

/// Those of the loader's devices that are GPUs, or those that aren't, with those first that lack least.
std::vector<std::string> from_the_loader(bool gpus) {
    std::vector<DeviceInfo> found;
    for (const ListedDevice& listed : device::listing_of("icd").devices)
        if ((listed.info.kind == DeviceInfo::Kind::gpu) == gpus) found.push_back(listed.info);
    std::ranges::stable_sort(found, {}, [](const DeviceInfo& info) { return emulated(info).size(); });
    std::vector<std::string> names(found.size());
    std::ranges::transform(found, names.begin(), &DeviceInfo::backend);
    return names;
}

std::shared_ptr<OpenCL> open_best(const DeviceSettings& settings) {
    std::vector<std::string> names = from_the_loader(true);
    names.emplace_back("pocl");
    std::ranges::copy(from_the_loader(false), std::back_inserter(names));
    names.emplace_back("reference");
    std::string reasons;
    for (const DeviceEntry& entry : device::listing_of("icd").problems)
        reasons += fmt::format("\nicd: {}. {}", entry.problem, entry.mend);
    for (const std::string& name : names) {
        try {
            const ListedDevice listed = examined(device::device_named(name));
            if (listed.info.unfit.empty()) return device::open_port(listed, settings);
            reasons += fmt::format("\n{}: {}", name, listed.info.unfit);
        } catch (const BackendUnavailable& error) {
            reasons += fmt::format("\n{}", error.what());
        }
    }
    throw BackendUnavailable{"no backend can be used." + reasons};
}

} // namespace

std::vector<DeviceEntry> devices() {
    std::vector<DeviceEntry> entries;
    for (const auto& name : base::plugin_names()) {
        const device::Listing& listing = device::listing_of(name);
        for (const ListedDevice& listed : listing.devices)
            entries.push_back(
                {listed.info.backend, runtime::after_earlier_self_test(as_the_user_wants(listed))});
        entries.insert(entries.end(), listing.problems.begin(), listing.problems.end());
    }
    return entries;
}

std::shared_ptr<OpenCL> open_backend(const std::string& name, const DeviceSettings& settings) {
    const std::string chosen = name.empty() ? setting("LAZYCL_BACKEND") : name;
    return chosen.empty() ? open_best(settings)
                          : device::open_port(examined(device::device_named(chosen)), settings);
}

} // namespace lazycl
