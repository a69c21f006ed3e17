// Which loads of a counted loop a group could make together, ahead of their use.
#pragma once

#include "compiler/analysis/counted_loops.hpp"

namespace lazycl::compiler {

struct Staging {
    explicit Staging(const OuterLoop& outer);

    /// The position in `loads` of that load or an equal one.
    [[nodiscard]] std::optional<std::size_t> find(const Instruction& load) const;

    /// Those that are formulas, and move with the round.
    std::vector<Value> loads;
    /// The loop does nothing else but compute, so it does no harm to run it for a work-item that doesn't
    /// reach it.
    bool only_computes = true;
    /// Of the registers that it sets, counters aside.
    std::vector<Register*> accumulators;
};

/// Where a tile's loads lie in `local` memory. Each has a row for each round, with a place for each work-item
/// that it tells apart.
struct TileLayout {
    struct Part {
        Block places;
        /// In bytes.
        unsigned element = 0, start = 0, row = 0;
    };
    TileLayout(const Staging& staging, const Sources& sources, const Tile& tile);

    std::vector<Part> parts;
    unsigned bytes = 0;
    /// The 32-bit words that each thread has in flight.
    unsigned words_in_flight = 0;
};

/// The parameters whose sizes `stage_loops` takes as words, before the rounds of each loop.
std::vector<std::size_t> input_buffers(const Routine& kernel);

} // namespace lazycl::compiler
