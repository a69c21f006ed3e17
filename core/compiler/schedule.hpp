// The ways to reorder a call's work-items. None changes a bit, so the choice is one of speed alone.
#pragma once

#include <lazycl/fork_size.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace lazycl::compiler {

/// So many work-items, or threads, in dimensions 0 and 1. A thread is one of the device's work-items.
struct Block {
    unsigned x = 1;
    unsigned y = 1;
    auto operator<=>(const Block&) const = default;
};

/// An instruction whose value is some digits of a flat id that is written as (z * height + y) * width + x:
/// those of the dimensions `from` to just before `to`. So `id % width` is 0 to 1, and `id / width` 1 to 3.
struct Digits {
    std::uint32_t instruction = 0;
    std::uint8_t from = 0;
    std::uint8_t to = 0;
    auto operator<=>(const Digits&) const = default;
};

/// Each member is for the pass that is named beside it. They run in this order, on launches with no offset.
struct Reordering {
    /// forget_groups: the user's `local` size, or zeros.
    std::array<std::size_t, 3> local{};
    /// split_ids, and whether the flat launch stops short of a whole row or plane.
    std::vector<Digits> digits{};
    bool is_ragged = false;
    /// swap_dimensions
    bool is_swapped = false;
    /// jam_rows
    unsigned rows = 1;
    auto operator<=>(const Reordering&) const = default;
};

/// How one of the device's groups runs a tile of work-items, whose loops load through `local` memory.
struct Tile {
    struct Loop {
        std::uint32_t instruction = 0;
        /// For each of its staged loads: whether its neighbours in memory are those of the next rounds, and
        /// not of the next work-items.
        std::vector<bool> runs_along_rounds;
        auto operator<=>(const Loop&) const = default;
    };

    /// The group's threads, all of which load. Of those, `threads` compute, each a block of `items`.
    unsigned group = 0;
    Block threads{};
    Block items{};
    /// The rounds that are loaded at a time, and unrolled. All these sizes are powers of two.
    unsigned depth = 0;
    unsigned unroll = 1;
    /// An input has 4 GiB or more.
    bool has_long_offsets = false;
    std::vector<Loop> loops{};

    [[nodiscard]] Block size() const { return {threads.x * items.x, threads.y * items.y}; }
    auto operator<=>(const Tile&) const = default;
};

/// The groups that a launch needs.
inline std::size_t tiles_in(const ForkSize& fork, const Tile& tile) {
    const Block size = tile.size();
    return (fork.global[0] + size.x - 1) / size.x * ((fork.global[1] + size.y - 1) / size.y) * fork.global[2];
}

} // namespace lazycl::compiler
