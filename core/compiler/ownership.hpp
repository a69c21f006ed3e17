// Which element of each buffer a call's work-items have to themselves. Calls that agree on that can be fused.
#pragma once

#include "compiler/compiler.hpp"

#include <map>

namespace lazycl::compiler {

/// A box of work-items from id 0, numbered row by row. A work-item's number is that of its element.
struct Grid {
    /// The call's dimensions, from the one that runs fastest. The ids in any others are 0.
    std::vector<std::uint8_t> axes{0};
    /// By axis.
    std::array<std::size_t, 3> extents{1, 1, 1};

    [[nodiscard]] std::size_t elements() const { return extents[0] * extents[1] * extents[2]; }
    bool operator==(const Grid&) const = default;
};

struct Ownership {
    /// Work-items outside it store nothing, and can't go out of bounds.
    Grid grid{};
    /// By parameter: if not 0, each work-item stays within its own element of this size, and the buffer has
    /// one for all of the grid.
    std::vector<std::uint32_t> element_bytes{};
    /// By site, of accesses to a fixed part of an element: where that starts.
    std::map<std::uint32_t, std::uint32_t> places{};
    /// The kernel is `elementwise`, and each of its buffers has just one element for each work-item.
    bool is_plain = false;
    /// The scalars that this is known for, by parameter. It holds whatever the others are.
    std::vector<std::size_t> premises{};
};

/// Nothing unless all the `needed` buffers are owned, which must include every output. Others may be.
/// The result is kept for the next such call, and no scalar of `call` is consulted.
std::optional<Ownership> ownership(const Study& study, const Call& call, const std::vector<bool>& needed);

} // namespace lazycl::compiler
