// Making room on a device.
#pragma once

#include "graph/value.hpp"

namespace lazycl::runtime {

enum class Eviction : std::uint8_t { spare_copies, anything };

/// Frees at least `bytes` if it can: copies that the host has too, and then the others, least recently used
/// first. It leaves `needed` alone, and looks at no value beyond the last that it takes. Takes the lock.
/// Returns how many values it moved to the host.
std::size_t evict(const graph::Home& home, std::size_t bytes, Eviction what,
                  std::span<const graph::ValuePtr> needed);

/// Drops other devices' spare copies of `inputs` and of the values on `home`. Two Runtimes may have one
/// device's memory between them.
void evict_elsewhere(const graph::Home& home, std::span<const graph::ValuePtr> inputs);

} // namespace lazycl::runtime
