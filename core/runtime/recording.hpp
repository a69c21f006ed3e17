#pragma once

#include "graph/tape.hpp"
#include "plan/outline.hpp"

namespace lazycl::runtime {

/// A script, with all that lets a frame stand for its calls: their outline, and what is left of their checks.
struct Recording : graph::Script {
    Recording(graph::EnginePtr its_engine, graph::Tape::Taken taken);

    /// Whether the calls would pass their checks with these numbers, and have the same outline.
    [[nodiscard]] bool suits(std::span<const Number> numbers) const;
    /// The calls' scalars, for numbers that suit.
    void write_scalars(std::span<const Number> numbers, std::span<std::byte> into) const;

    /// An external buffer of the frame.
    struct Input {
        From from;
        std::uint32_t index;
        /// An output starts as it.
        bool in_out;
    };
    /// One of the numbers, as some parameters get it.
    struct Conversion {
        std::uint32_t variable;
        Type type;
        /// For the start of a slice: the size of an element, and the last start that fits.
        std::size_t scale = 1;
        std::uint64_t most = ~std::uint64_t{0};
    };
    /// Where a conversion goes: at an offset in the scalars, or at a kernel's parameter.
    struct Place {
        std::size_t at;
        std::uint32_t conversion;
    };
    /// Calls whose ranges depend on the numbers, and do so alike.
    struct RangeCheck {
        struct Buffer {
            std::size_t position, bytes;
            bool overwritten;
        };
        graph::KernelSourcePtr kernel;
        ForkSize fork;
        /// By parameter.
        std::vector<std::uint64_t> integers;
        std::vector<Place> varying;
        std::vector<Buffer> buffers;
    };

    const graph::EnginePtr engine;
    /// Null if the calls can't go to one device together. They are then made one by one in each frame.
    plan::FramePtr frame;
    std::vector<Input> inputs;
    std::vector<graph::BlobShape> output_shapes;
    /// By argument: whether the function gave it to `consume`.
    std::vector<bool> consumes;
    std::vector<std::byte> scalars;
    std::vector<Conversion> conversions;
    std::vector<Place> scalar_places;
    std::vector<RangeCheck> range_checks;
};

} // namespace lazycl::runtime
