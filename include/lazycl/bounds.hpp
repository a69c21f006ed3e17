#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lazycl {

/// What comes of a strict kernel's access out of bounds. Unless it is `off`, such a store or atomic is
/// dropped, and the evaluation throws KernelFault. They differ in what a load does.
enum class Bounds : std::uint8_t {
    /// On a driver it reads zero, and `Stats::stray_loads` and `Options::warn` tell of it. `reference`
    /// throws.
    unset,
    /// The evaluation throws KernelFault.
    fault,
    /// It reads zero on every backend, and nothing is said.
    zero,
    /// A driver checks nothing, so that anything may happen there. `reference` throws.
    off,
};

/// As job files and Python spell it. Empty for `unset`.
constexpr std::string_view name_of(Bounds bounds) {
    constexpr std::string_view names[] = {"", "fault", "zero", "off"};
    return names[static_cast<unsigned>(bounds)];
}

constexpr std::optional<Bounds> bounds_named(std::string_view name) {
    for (const Bounds bounds : {Bounds::fault, Bounds::zero, Bounds::off})
        if (name_of(bounds) == name) return bounds;
    return std::nullopt;
}

} // namespace lazycl
