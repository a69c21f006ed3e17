// Bounds checks, as a variant names them and as the host reads what they found.
#pragma once

#include <lazycl/bounds.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace lazycl::compiler {

/// How one access is checked. Each way is right for more sizes than the one before it, and slower.
enum class Check : std::uint8_t {
    none,
    /// The object is a whole number of the elements that the access indexes, and not empty.
    by_index,
    /// The object is a whole number of accesses, and not empty.
    by_offset,
    /// A load may lie partly inside.
    by_bytes,
};

struct Checks {
    /// By site; see analysis/sites.hpp. Empty if no access is checked.
    std::vector<Check> sites{};
    Bounds bounds = Bounds::off;
    /// Of a work-item's id in a `Stray`.
    std::uint32_t dimensions = 0;
    /// Whether the kernel writes to a `FaultRecord`. If so, it takes a buffer after its own parameters, and
    /// the record's offset there is its first word.
    bool records = false;
    /// The parameters whose sizes are its next words.
    std::vector<std::uint32_t> sized{};

    auto operator<=>(const Checks&) const = default;
};

/// The first access out of bounds of some work-item.
struct Stray {
    /// 0 if there was none. Else twice one more than the site's number, plus 1 if it is checked `by_index`.
    std::uint32_t code = 0;
    /// The pointer's, if it may be null or into several objects.
    std::uint32_t tag = 0;
    /// The index, or else the offset.
    std::uint64_t position = 0;
    std::array<std::uint64_t, 3> item{};
};

/// Each checked call has one in device memory, which starts as zeros.
struct FaultRecord {
    /// A load that read zero, for a warning.
    Stray forgiven;
    Stray fatal;
};

} // namespace lazycl::compiler
