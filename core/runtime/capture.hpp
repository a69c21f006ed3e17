#pragma once

#include "graph/node.hpp"
#include "plan/outline.hpp"

namespace lazycl::runtime {

/// Settled nodes of one stage, each after its inputs, as the planner sees them.
struct Capture {
    /// Under the lock.
    explicit Capture(std::span<graph::Node* const> nodes);

    plan::Outline outline;
    /// By the outline's buffer: what it stands for.
    std::vector<graph::Output*> outputs;
    /// The by-value arguments and the slices' offsets. Arguments that are blobs not yet on the host are
    /// zeros.
    std::vector<std::byte> scalars;

    /// An output that its native kernel leaves as it starts. The outline has only that start, as an input.
    struct Unchanged {
        graph::Output* output;
        /// The external buffer whose value it is to share, or `none` if nobody holds it.
        std::uint32_t buffer;
    };
    std::vector<Unchanged> unchanged;
};

} // namespace lazycl::runtime
