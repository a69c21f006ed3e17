#include "runtime/residency.hpp"

#include <algorithm>
#include <thread>
#include <unordered_set>

namespace lazycl::runtime {
namespace {
std::atomic<std::uint64_t> next_home{1};
constexpr int most_waits = 1000;
} // namespace

Residency::Residency(bool lendable) : id_(next_home++), lendable_(lendable) {}

void Residency::forget_the_gone(graph::ForestLock& lock) {
    std::unordered_set<const graph::Value*> seen;
    std::erase_if(values_, [&](const auto& weak) {
        auto value = weak.lock();
        if (!value) return true;
        const bool listed = holds(*value) && seen.insert(value.get()).second;
        lock.discard(std::move(value));
        return !listed;
    });
    sweep_at_ = 2 * values_.size() + 64;
}

void Residency::admit(graph::ForestLock& lock, const graph::ValuePtr& value, MemPtr mem) {
    if (values_.size() >= sweep_at_) forget_the_gone(lock);
    values_.push_back(value);
    // A lent copy is the value's only one on the host, too.
    if (value->lent && !value->host) value->host = value->device;
    if (value->device) lock.discard(std::move(value->device));
    value->device = std::move(mem);
    value->home = id_;
    value->uploaded = value->host != nullptr;
    value->lendable = lendable_;
    value->lent = false;
    touch(*value);
}

Residency::Evicted Residency::evict(std::size_t bytes, Eviction what,
                                    std::span<const graph::ValuePtr> needed) {
    struct Victim {
        graph::ValuePtr value;
        MemPtr mem;
        bool has_host;
    };
    std::vector<Victim> victims;
    Evicted evicted;
    std::unordered_set<const graph::Value*> spared;
    for (const auto& value : needed) spared.insert(value.get());
    std::vector<graph::ValuePtr> candidates;
    {
        graph::ForestLock lock;
        forget_the_gone(lock);
        for (const auto& weak : values_)
            if (auto value = weak.lock()) candidates.push_back(std::move(value));
        std::sort(candidates.begin(), candidates.end(), [](const auto& a, const auto& b) {
            return std::pair{!a->host, a->last_use} < std::pair{!b->host, b->last_use};
        });
        for (const auto& value : candidates) {
            if (evicted.bytes >= bytes || (!value->host && what == Eviction::spare_copies)) break;
            if (spared.contains(value.get())) continue;
            victims.push_back({value, value->device, value->host != nullptr});
            evicted.bytes += value->device->size();
        }
    }
    for (auto& [value, mem, has_host] : victims) {
        const MemPtr copy = has_host ? nullptr : graph::download(*mem);
        evicted.spills += has_host ? 0 : 1;
        {
            const graph::ForestLock lock;
            if (!value->host) value->host = copy;
            if (value->device == mem) value->device = nullptr;
        }
        // The memory is free only once a reader that is copying from it has finished. The wait has an end,
        // since a port may hold a reference of its own.
        for (int waits = 0; !has_host && !lendable_ && mem.use_count() > 1 && waits < most_waits; ++waits)
            std::this_thread::sleep_for(std::chrono::microseconds{100});
        mem = nullptr;
    }
    return evicted;
}

} // namespace lazycl::runtime
