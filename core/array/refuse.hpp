#pragma once

#include <lazycl/array.hpp>

#include <fmt/core.h>

namespace lazycl::array {

/// Throws "OPERATION: MESSAGE".
template <class E = ArgumentError, class... Parts>
[[noreturn]] void refuse(std::string_view operation, fmt::format_string<Parts...> format, Parts&&... parts) {
    throw E{fmt::format("{}: {}", operation, fmt::format(format, std::forward<Parts>(parts)...))};
}

} // namespace lazycl::array
