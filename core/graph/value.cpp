#include "graph/value.hpp"

#include "graph/node.hpp"

#include <lazycl/error.hpp>

#include <algorithm>

namespace lazycl::graph {
namespace {

/// A loop over a large blob's elements should not pay for a transfer each.
constexpr std::uint8_t most_peeks = 8;

} // namespace

MemPtr download(const Mem& mem) {
    auto copy = host_buffer(mem.size());
    mem.read(0, copy.bytes);
    return std::move(copy.mem);
}

MemPtr on_host(Value& value) {
    MemPtr device;
    bool lend = false;
    {
        const ForestLock lock;
        if (value.host) return value.host;
        if (!value.device)
            throw EvaluationError{
                "this value is gone: it was given to consume(), and that evaluation failed"};
        if (value.lent) return value.device;
        device = value.device;
        lend = value.lendable && device->host() != nullptr && device->size() > small_value_bytes;
    }
    if (lend) {
        device->read(0, {}); // lets a lost device say so
        const ForestLock lock;
        value.lent = value.device == device;
        return device;
    }
    const auto copy = download(*device);
    const ForestLock lock;
    if (!value.host) value.host = copy;
    return value.host;
}

void read(Value& value, std::size_t offset, std::span<std::byte> into) {
    MemPtr device;
    {
        const ForestLock lock;
        const bool large =
            !value.host && !value.lent && value.device && value.device->size() > small_value_bytes;
        if (large && value.peeks < most_peeks) {
            device = value.device;
            if (into.size() < device->size()) ++value.peeks;
        }
    }
    if (device) return device->read(offset, into);
    const auto host = on_host(value);
    std::copy_n(host->host() + offset, into.size(), into.begin());
}

} // namespace lazycl::graph
