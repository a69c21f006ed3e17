#include "graph/registry.hpp"

#include "base/process.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <map>
#include <mutex>

namespace lazycl::graph {
namespace {

struct Registry {
    std::mutex mutex;
    std::map<std::string, std::shared_ptr<const Language>, std::less<>> languages{
        {std::string{opencl_language}, nullptr},
        {"op", nullptr},
        {"slice", nullptr},
        {"concat", nullptr},
        {"try", nullptr}};
};

/// Never destroyed: a language's functions may belong to an interpreter that is gone by then.
Registry& registry() {
    base::refuse_forked_child();
    static auto* const instance = new Registry;
    return *instance;
}

/// The language that has the name afterwards, and whether it is the new one.
std::pair<std::shared_ptr<const Language>, bool> insert_language(Language language) {
    const auto added = std::make_shared<const Language>(std::move(language));
    const std::lock_guard lock{registry().mutex};
    const auto [entry, is_new] = registry().languages.emplace(added->name, added);
    return {entry->second, is_new};
}

} // namespace

std::shared_ptr<const Language> find_language(std::string_view name) {
    const std::lock_guard lock{registry().mutex};
    const auto found = registry().languages.find(name);
    return found == registry().languages.end() ? nullptr : found->second;
}

std::shared_ptr<const Language> register_language(Language language) {
    return insert_language(std::move(language)).first;
}

std::vector<std::string> registered_languages() {
    const std::lock_guard lock{registry().mutex};
    std::vector<std::string> names;
    for (const auto& entry : registry().languages) names.push_back(entry.first);
    return names;
}

bool is_language_name(std::string_view name) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos;
}

} // namespace lazycl::graph

void lazycl::add_language(Language language) {
    if (!graph::is_language_name(language.name))
        throw ArgumentError{
            fmt::format("'{}' can't name a language: use letters, digits, '_', '-' and '.'", language.name)};
    if (!language.run)
        throw ArgumentError{fmt::format("the language '{}' has no function to run", language.name)};
    const std::string name = language.name;
    if (!graph::insert_language(std::move(language)).second)
        throw ArgumentError{fmt::format("there is a language '{}' already", name)};
}
