#include "conform.hpp"

#include "trial.hpp"

#include <lazycl/devices.hpp>
#include <lazycl/version.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace lazycl::cli {
namespace {

void print_device(const OpenCL& port) {
    const DeviceInfo& info = port.info();
    fmt::print("LazyCL {}, strict version {}\n", version(), strict_version());
    fmt::print("backend: {}\ndevice:  {} ({})\ndriver:  {}; {}\n", info.backend, info.name, info.vendor,
               info.driver, port.version());
    fmt::print("limits:  {} compute units, {} items and {} local bytes a group, {} address bits\n",
               info.compute_units, info.max_group_items, info.local_bytes, info.address_bits);
    const auto names = emulated(info);
    fmt::print("emulated: {}\n\n", names.empty() ? "nothing" : fmt::to_string(fmt::join(names, ", ")));
}

std::vector<Group> chosen_groups(const std::vector<std::string>& prefixes) {
    std::vector<Group> groups = all_groups();
    for (const std::string& prefix : prefixes)
        if (std::ranges::none_of(groups, [&](const Group& group) { return group.name.starts_with(prefix); }))
            throw ArgumentError{fmt::format("the name of no group starts with '{}'", prefix)};
    std::erase_if(groups, [&](const Group& group) {
        const auto names_it = [&](const std::string& prefix) { return group.name.starts_with(prefix); };
        return !prefixes.empty() && std::ranges::none_of(prefixes, names_it);
    });
    return groups;
}

} // namespace

int conform(const std::string& backend, const std::vector<std::string>& prefixes) {
    const std::vector<Group> groups = chosen_groups(prefixes);
    // Saved binaries would hide the driver's compiler, and saving them takes PoCL as long again.
    setenv("LAZYCL_CACHE_LIMIT", "0", 1);
    const std::shared_ptr<OpenCL> port = open_backend(backend);
    print_device(*port);
    constexpr const char* words[] = {"ok", "refused", "FAILED"};
    std::array<std::size_t, 3> counts{};
    for (const Group& group : groups) {
        // The name comes first, so that a driver that crashes or hangs leaves it behind.
        fmt::print("{:<32}", group.name);
        std::fflush(stdout);
        const auto start = std::chrono::steady_clock::now();
        const Verdict verdict = judge(group, port);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        const auto kind = static_cast<std::size_t>(verdict.kind);
        ++counts[kind];
        fmt::print("{:<8}{:5.1f} s  {}\n", words[kind], taken.count(), verdict.detail);
    }
    const auto [passed, refused, failed] = counts;
    fmt::print("\n{}: {} groups passed, {} rightly refused, {} failed\n",
               failed == 0 ? "conforms" : "DOES NOT CONFORM", passed, refused, failed);
    return failed == 0 ? 0 : 1;
}

} // namespace lazycl::cli
