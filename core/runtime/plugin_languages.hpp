#pragma once

#include <lazycl/language.hpp>

#include <optional>

namespace lazycl::runtime {

/// Loads that plugin alone. Empty if there is none, or if it is a backend.
std::optional<Language> plugin_language(const std::string& name);
std::vector<std::string> plugin_languages();

} // namespace lazycl::runtime
