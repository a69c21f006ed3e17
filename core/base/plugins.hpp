// Finding and loading plugins.
#pragma once

#include <lazycl/plugin.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lazycl::base {

/// A plugin's tables at this version's size, or why it can't be used. It lasts as long as the process.
struct Plugin {
    std::string name;
    std::string problem;
    std::string mend;
    const char* (*error_text)() = nullptr;
    std::optional<lazycl_backend> backend;
    std::optional<lazycl_language> language;

    /// Why this thread's last call failed.
    [[nodiscard]] std::string last_error() const;
};

/// Loads it on first use. Null if no such file is found.
const Plugin* find_plugin(const std::string& name);

/// Sorted; loads nothing.
std::vector<std::string> plugin_names();

/// Throws the error that stands for a status other than LAZYCL_OK.
[[noreturn]] void throw_status(lazycl_status status, const std::string& message);

/// A plugin's struct of any minor version, cut or padded with zeros to ours.
template <class Sized>
Sized at_our_size(const Sized* theirs) {
    std::size_t size = 0;
    std::memcpy(&size, theirs, sizeof size);
    Sized ours{};
    std::memcpy(&ours, theirs, std::min(size, sizeof ours));
    return ours;
}

} // namespace lazycl::base
