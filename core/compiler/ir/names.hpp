#pragma once

#include <fmt/core.h>

#include <string>
#include <unordered_map>

namespace lazycl::compiler {

/// Gives things names that differ, numbered in the order in which they are first asked for: "r3_sum".
class Names {
public:
    explicit Names(std::string_view prefix) : prefix_(prefix) {}

    /// Of the user's own name, only a few plain letters are kept.
    const std::string& of(const void* thing, std::string_view users_name = {}) {
        const auto [entry, is_new] = names_.try_emplace(thing);
        if (!is_new) return entry->second;
        entry->second = fmt::format("{}{}{}", prefix_, names_.size(), users_name.empty() ? "" : "_");
        for (const char c : users_name.substr(0, 40)) {
            const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
            entry->second += plain ? c : '_';
        }
        return entry->second;
    }

private:
    std::string_view prefix_;
    std::unordered_map<const void*, std::string> names_;
};

} // namespace lazycl::compiler
