#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lazycl {

/// The work-items of one launch. Past `dimensions`, sizes are 1 and offsets 0.
struct ForkSize {
    std::uint32_t dimensions = 1;
    std::array<std::size_t, 3> global{1, 1, 1};
    /// All zero where the choice is left to the device.
    std::array<std::size_t, 3> local{};
    std::array<std::size_t, 3> offset{};

    [[nodiscard]] constexpr std::size_t items() const { return global[0] * global[1] * global[2]; }
    [[nodiscard]] constexpr std::size_t group_items() const { return local[0] * local[1] * local[2]; }
    /// Written out, since arrays are compared by calls to `memcmp`, and this runs twice for each kernel call.
    constexpr bool operator==(const ForkSize& other) const {
        std::size_t difference = dimensions ^ other.dimensions;
        for (std::size_t d = 0; d < 3; ++d)
            difference |=
                (global[d] ^ other.global[d]) | (local[d] ^ other.local[d]) | (offset[d] ^ other.offset[d]);
        return difference == 0;
    }
};

} // namespace lazycl
