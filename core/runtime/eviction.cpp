#include "runtime/eviction.hpp"

#include "graph/node.hpp"

#include <unordered_set>

namespace lazycl::runtime {

std::size_t evict(const graph::Home& home, std::size_t bytes, Eviction what,
                  std::span<const graph::ValuePtr> needed) {
    std::unordered_set<const graph::Value*> spared;
    for (const auto& value : needed) spared.insert(value.get());
    std::vector<graph::ValuePtr> victims;
    std::size_t freed = 0;
    const auto choose_from = [&](const std::list<graph::Value*>& values) {
        for (graph::Value* value : values) {
            if (freed >= bytes) return;
            if (spared.contains(value) || value->freeable_bytes(home) == 0) continue;
            freed += value->freeable_bytes(home);
            victims.push_back(value->shared_from_this());
        }
    };
    {
        const graph::ForestLock lock;
        choose_from(home.spare);
        if (what == Eviction::anything) choose_from(home.sole);
    }
    std::size_t spills = 0;
    for (const auto& victim : victims) spills += victim->leave(home) ? 1 : 0;
    return spills;
}

void evict_elsewhere(const graph::Home& home, std::span<const graph::ValuePtr> inputs) {
    graph::ForestLock lock;
    for (graph::Value* value : home.spare) value->leave_others(lock, home);
    for (const auto& value : inputs)
        if (value) value->leave_others(lock, home);
}

} // namespace lazycl::runtime
