#pragma once

#include "graph/node.hpp"

namespace lazycl::runtime {

/// The values that one device holds, and how they give way to others. The graph's lock guards it.
class Residency {
public:
    explicit Residency(bool lendable);

    [[nodiscard]] bool holds(const graph::Value& value) const { return value.device && value.home == id_; }
    /// Records the device's copy of a value, in place of any other device's.
    void admit(graph::ForestLock& lock, const graph::ValuePtr& value, MemPtr mem);
    void touch(graph::Value& value) { value.last_use = ++clock_; }

    enum class Eviction : std::uint8_t { spare_copies, anything };
    struct Evicted {
        std::size_t bytes = 0;
        std::size_t spills = 0;
    };
    /// Frees at least `bytes` if it can, least recently used first, but leaves `needed` alone. Takes the
    /// lock.
    Evicted evict(std::size_t bytes, Eviction what, std::span<const graph::ValuePtr> needed);

private:
    void forget_the_gone(graph::ForestLock& lock);

    const std::uint64_t id_;
    const bool lendable_;
    std::uint64_t clock_ = 0;
    std::vector<std::weak_ptr<graph::Value>> values_;
    std::size_t sweep_at_ = 0;
};

} // namespace lazycl::runtime
