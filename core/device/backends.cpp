#include "device/backends.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <mutex>

namespace lazycl::device {
namespace {

using base::Plugin;

struct GrowingListing : Listing {
    ListedDevice blank;
};

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

DeviceInfo describe_device(const lazycl_device_info& listed) {
    DeviceInfo info;
    info.name = text_or_empty(listed.name);
    info.vendor = text_or_empty(listed.vendor);
    info.driver = text_or_empty(listed.driver);
    if (listed.kind == LAZYCL_DEVICE_CPU) info.kind = DeviceInfo::Kind::cpu;
    if (listed.kind == LAZYCL_DEVICE_GPU) info.kind = DeviceInfo::Kind::gpu;

    const auto has = [&](std::uint32_t flag) { return (listed.flags & flag) != 0; };
    info.strict = has(LAZYCL_STRICT);
    info.shares_host_memory = has(LAZYCL_SHARES_HOST_MEMORY);
    info.little_endian = has(LAZYCL_LITTLE_ENDIAN);
    info.subnormals = has(LAZYCL_SUBNORMALS);
    info.exact_division = has(LAZYCL_EXACT_DIVISION);
    info.doubles = has(LAZYCL_DOUBLES);
    info.atomics64 = has(LAZYCL_ATOMICS64);
    info.exact_sums = has(LAZYCL_EXACT_SUMS);
    info.normal_floats = info.subnormals || has(LAZYCL_NORMAL_FLOATS);
    if (has(LAZYCL_NO_LONG)) info.unfit = "it has only the embedded profile, without 64-bit integers";
    info.images = has(LAZYCL_IMAGES);
    info.later_language = has(LAZYCL_LATER_LANGUAGE);
    info.null_buffers = has(LAZYCL_NULL_BUFFERS);

    const auto take = [](std::size_t& limit, std::size_t known) { limit = known != 0 ? known : limit; };
    take(info.compute_units, listed.compute_units);
    take(info.max_group_items, listed.max_group_items);
    for (std::size_t d = 0; d < 3; ++d) take(info.max_group_size[d], listed.max_group_size[d]);
    take(info.local_bytes, listed.local_bytes);
    take(info.constant_bytes, listed.constant_bytes);
    take(info.parameter_bytes, listed.parameter_bytes);
    take(info.private_bytes, listed.private_bytes);
    take(info.memory_bytes, listed.memory_bytes);
    take(info.max_allocation, listed.max_allocation);
    take(info.address_bits, listed.address_bits);
    take(info.constant_arguments, listed.constant_arguments);
    if (!info.little_endian && !info.strict) info.unfit = "it lacks little-endian memory";
    return info;
}

void add_to_listing(void* context, const lazycl_device_info* handed) noexcept {
    auto& listing = *static_cast<GrowingListing*>(context);
    const auto listed = base::at_our_size(handed);
    const auto& name = listing.blank.plugin->name;
    if (listed.problem != nullptr) {
        listing.problems.push_back({name, std::nullopt, listed.problem, text_or_empty(listed.mend)});
        return;
    }
    auto& added = listing.devices.emplace_back(listing.blank);
    added.index = listing.devices.size() - 1;
    added.info = describe_device(listed);
    // Which device `icd` means differs between machines, so its number is always shown.
    added.info.backend = added.index == 0 && name != "icd" ? name : fmt::format("{}:{}", name, added.index);
    added.version = text_or_empty(listed.version);
    added.slow_binaries = (listed.flags & LAZYCL_SLOW_BINARIES) != 0;
}

/// Why the table can't serve this device's kind of memory; empty if it can.
std::string memory_problem(const ListedDevice& listed) {
    const auto& table = listed.table;
    if (listed.info.shares_host_memory)
        return table.import_host != nullptr ? "" : "its plugin lacks the entry 'import_host'";
    const bool whole = table.allocate != nullptr && table.write != nullptr && table.read != nullptr;
    return whole ? "" : "its plugin lacks one of the entries 'allocate', 'write' and 'read'";
}

Listing list_plugin(const Plugin& plugin) {
    GrowingListing listing{{}, {.plugin = &plugin}};
    if (!plugin.problem.empty())
        listing.problems.push_back({plugin.name, std::nullopt, plugin.problem, plugin.mend});
    if (!plugin.backend) return listing;
    listing.blank.table = *plugin.backend;
    on_clean_thread([&] { listing.blank.table.list_devices(&add_to_listing, &listing); });
    for (const auto& listed : listing.devices)
        if (const auto problem = memory_problem(listed); !problem.empty())
            listing.problems.push_back({listed.info.backend, std::nullopt, problem, plugin.mend});
    std::erase_if(listing.devices, [](const auto& listed) { return !memory_problem(listed).empty(); });
    if (listing.devices.empty() && listing.problems.empty())
        listing.problems.push_back(
            {plugin.name, std::nullopt, "it lists no device", "Choose another backend."});
    return listing;
}

/// One plugin is asked at a time, since two may start the same driver.
const Listing& kept_listing(const Plugin& plugin) {
    const InDriver inside{InDriver::starting};
    static std::mutex mutex;
    static auto* const listings = new std::map<const Plugin*, Listing>;
    const std::lock_guard lock{mutex};
    const auto found = listings->find(&plugin);
    return (found != listings->end() ? found : listings->emplace(&plugin, list_plugin(plugin)).first)->second;
}

std::string backend_names() {
    std::string names;
    for (const auto& name : base::plugin_names())
        if (const Plugin* plugin = base::find_plugin(name); plugin != nullptr && plugin->backend)
            names += (names.empty() ? "" : ", ") + name;
    return names.empty() ? "none" : names;
}

} // namespace

const Listing& listing_of(const std::string& plugin) {
    static const auto* const none = new Listing;
    const Plugin* found = base::find_plugin(plugin);
    return found != nullptr ? kept_listing(*found) : *none;
}

const ListedDevice& device_named(const std::string& name) {
    const auto colon = name.find(':');
    const Plugin* plugin = base::find_plugin(name.substr(0, colon));
    if (plugin == nullptr || plugin->language)
        throw BackendUnavailable{fmt::format("there is no backend '{}'. Found beside the library and on "
                                             "LAZYCL_PLUGIN_PATH: {}.",
                                             name, backend_names())};
    std::size_t index = 0;
    if (colon != std::string::npos) {
        const char* last = name.data() + name.size();
        const auto [end, error] = std::from_chars(name.data() + colon + 1, last, index);
        if (error != std::errc{} || end != last)
            throw BackendUnavailable{
                fmt::format("backend '{}': a device's number must follow the colon", name)};
    }
    const auto& listing = kept_listing(*plugin);
    for (const auto& listed : listing.devices)
        if (listed.index == index) return listed;

    auto message =
        fmt::format("backend '{}' has no {} device.", name, listing.devices.empty() ? "usable" : "such");
    for (const auto& listed : listing.devices)
        message += fmt::format("\n{} is '{}'.", listed.info.backend, listed.info.name);
    for (const auto& entry : listing.problems)
        message += fmt::format("\n{}: {}. {}", entry.backend, entry.problem, entry.mend);
    throw BackendUnavailable{message};
}

} // namespace lazycl::device
