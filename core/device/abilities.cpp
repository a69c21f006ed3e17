// What strict calls need of a device, under the names that users know.
#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lazycl {
namespace {

struct Ability {
    std::string_view name;
    bool DeviceInfo::*flag;
};
constexpr Ability abilities[] = {
    {"doubles", &DeviceInfo::doubles},         {"subnormals", &DeviceInfo::subnormals},
    {"division", &DeviceInfo::exact_division}, {"fma", &DeviceInfo::exact_fma},
    {"floats", &DeviceInfo::normal_floats},    {"atomics64", &DeviceInfo::atomics64},
};

} // namespace

DeviceInfo without(DeviceInfo device, std::string_view names) {
    device.normal_floats |= device.subnormals;
    for (std::string_view rest = names; !rest.empty();) {
        std::string_view name = rest.substr(0, rest.find_first_of(", "));
        rest.remove_prefix(std::min(rest.size(), name.size() + 1));
        if (name.empty()) continue;
        const Ability* ability = std::ranges::find(abilities, name, &Ability::name);
        if (ability == std::end(abilities)) {
            std::vector<std::string_view> known;
            for (const Ability& each : abilities) known.push_back(each.name);
            throw ArgumentError{fmt::format("can't hide '{}' from a device. These can be hidden: {}.", name,
                                            fmt::join(known, ", "))};
        }
        if (!device.strict) device.*ability->flag = false;
    }
    if (!device.normal_floats) device.subnormals = device.exact_division = device.exact_fma = false;
    return device;
}

std::vector<std::string> emulated(const DeviceInfo& device) {
    const DeviceInfo whole = without(device, "");
    std::vector<std::string> names;
    for (const Ability& ability : abilities)
        if (!device.strict && !(whole.*ability.flag)) names.emplace_back(ability.name);
    return names;
}

} // namespace lazycl
