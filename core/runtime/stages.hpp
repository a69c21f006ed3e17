// The order in which the calls beneath some blobs are evaluated.
#pragma once

#include "graph/node.hpp"

namespace lazycl::runtime {

/// The pending nodes beneath some blobs, each after its inputs, in stages. It keeps them alive, but not their
/// values.
///
/// A stage is one host call, or as many calls of one engine as can go to its device together: a host call, a
/// by-value argument or another engine's blob ends it. Within a stage the order is depth first, tallest input
/// first, so that a subtree finishes and frees its temporaries before the next begins.
class Stages {
public:
    /// Takes the lock. Unless `sorted`, the nodes are depth first throughout, and there are no stages.
    explicit Stages(std::span<const Blob> roots, bool sorted = true);
    ~Stages();
    Stages(const Stages&) = delete;
    Stages& operator=(const Stages&) = delete;

    [[nodiscard]] std::span<graph::Node* const> nodes() const { return nodes_; }
    [[nodiscard]] bool on_host(std::size_t index) const { return levels_[index] % 2 == 0; }
    /// The rest of the device stage that `index` is in.
    [[nodiscard]] std::span<graph::Node* const> stage_from(std::size_t index) const;

private:
    [[nodiscard]] bool is_listed(const graph::Node& node) const;
    void visit(graph::Node& root);
    [[nodiscard]] std::uint32_t level_of(graph::Node& node) const;
    void sort_by_level();

    std::vector<graph::Node*> nodes_;
    /// Even for the host, odd for a device.
    std::vector<std::uint32_t> levels_;
};

} // namespace lazycl::runtime
