#include "device/pool.hpp"

#include "base/process.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace lazycl::device {
namespace {

/// Four classes to each doubling, so less than a fifth of a block is wasted.
std::size_t size_class(std::size_t size) {
    const std::size_t step = std::max<std::size_t>(std::bit_floor(size) / 4, 1);
    return std::max(size, (size + step - 1) / step * step);
}

/// A driver spends at least this on a buffer, so a pool of tiny ones must not count as nearly empty.
constexpr std::size_t block_overhead = 4096;

} // namespace

struct Pool::Loan {
    Pool& pool;
    Block block;

    Loan(Pool& lender, Block lent) : pool{lender}, block{std::move(lent)} {}
    ~Loan() {
        if (!base::in_forked_child()) pool.give_back(std::move(block));
    }
};

Lease Pool::take(std::size_t size) {
    const std::size_t largest = driver_.info.max_allocation;
    if (largest != 0 && size > largest)
        throw OutOfMemory{fmt::format("{}: a buffer of {} bytes is needed, and the device's largest is {}",
                                      driver_.info.backend, size, largest)};
    // Under a limit sizes are exact: a buffer rounded up now could keep out one that should fit later.
    std::size_t capacity = limit_ == 0 ? size_class(size) : size;
    if (largest != 0) capacity = std::min(capacity, largest);

    std::unique_lock lock{mutex_};
    for (auto fit = idle_.lower_bound(size); fit != idle_.end() && fit->first <= capacity; ++fit) {
        if (fit->second.empty()) continue;
        Block block = std::move(fit->second.back().block);
        fit->second.pop_back();
        --idle_blocks_;
        idle_bytes_ -= block.capacity;
        used_bytes_ += block.capacity;
        peak_bytes_ = std::max(peak_bytes_, used_bytes_);
        lock.unlock();
        return lend(std::move(block));
    }
    lock.unlock();

    try {
        return lend(create(capacity));
    } catch (const OutOfMemory&) {
        if (!trim() && capacity == size) throw;
    }
    return lend(create(size));
}

Lease Pool::borrow(const MemPtr& mem, std::size_t size) { return lend(create(size, mem)); }

Block Pool::create(std::size_t capacity, const MemPtr& borrowed) {
    reserve(capacity);
    try {
        Block block{.borrowed = borrowed, .capacity = capacity};
        const auto& table = driver_.table;
        lazycl_buffer* buffer = nullptr;
        if (kind_ == Kind::device) {
            driver_.check(table.allocate(driver_.handle(), capacity, &buffer));
        } else if (kind_ == Kind::pinned) {
            void* memory = nullptr;
            driver_.check(table.allocate_pinned(driver_.handle(), capacity, &buffer, &memory));
            block.host = static_cast<std::byte*>(memory);
        } else {
            if (!borrowed) block.memory = base::allocate_host_memory(capacity);
            block.host = borrowed ? const_cast<std::byte*>(borrowed->host()) : block.memory.get();
            driver_.check(table.import_host(driver_.handle(), block.host, capacity, &buffer));
        }
        block.buffer = {buffer, {table.release_buffer}};
        return block;
    } catch (const OutOfMemory& error) {
        throw OutOfMemory{fmt::format("{} ({} bytes were asked for, with {} in use)", error.what(), capacity,
                                      unreserve(capacity))};
    } catch (...) {
        unreserve(capacity);
        throw;
    }
}

Lease Pool::lend(Block block) {
    const auto loan = std::make_shared<Loan>(*this, std::move(block));
    return {loan, &loan->block};
}

// Here and below, evicted blocks are declared before the lock so that the driver frees them after it is gone.
void Pool::give_back(Block block) {
    std::vector<Block> evicted;
    const std::lock_guard lock{mutex_};
    used_bytes_ -= block.capacity;
    if (block.borrowed || block.capacity > idle_limit_) return;
    ++idle_blocks_;
    idle_bytes_ += block.capacity;
    auto& peers = idle_[block.capacity];
    peers.push_back({std::move(block), ++returns_});
    evicted = evict_down_to(idle_limit_);
}

void Pool::reserve(std::size_t size) {
    std::vector<Block> evicted;
    const std::lock_guard lock{mutex_};
    if (limit_ != 0 && size > limit_ - used_bytes_)
        throw OutOfMemory{
            fmt::format("{}: {} more bytes are needed with {} in use, and the memory limit is {}",
                        driver_.info.backend, size, used_bytes_, limit_)};
    used_bytes_ += size;
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    if (limit_ != 0) evicted = evict_down_to(limit_ - used_bytes_);
}

std::size_t Pool::unreserve(std::size_t size) {
    const std::lock_guard lock{mutex_};
    return used_bytes_ -= size;
}

std::vector<Block> Pool::evict_down_to(std::size_t idle_bytes) {
    std::vector<Block> evicted;
    const std::size_t block_limit = idle_limit_ / block_overhead + 1;
    // An empty class is kept for the block that will come back to it, until there are many.
    constexpr std::size_t many_classes = 256;
    if (idle_.size() > many_classes + 2 * idle_blocks_)
        std::erase_if(idle_, [](const auto& each) { return each.second.empty(); });
    while (idle_bytes_ > idle_bytes || idle_blocks_ > block_limit) {
        const auto age = [](const auto& each) {
            return each.second.empty() ? UINT64_MAX : each.second.front().since;
        };
        auto& oldest = std::min_element(idle_.begin(), idle_.end(), [&](const auto& a, const auto& b) {
                           return age(a) < age(b);
                       })->second;
        --idle_blocks_;
        idle_bytes_ -= evicted.emplace_back(std::move(oldest.front().block)).capacity;
        oldest.pop_front();
    }
    return evicted;
}

bool Pool::trim() {
    decltype(idle_) evicted;
    const std::lock_guard lock{mutex_};
    evicted.swap(idle_);
    idle_blocks_ = 0;
    return std::exchange(idle_bytes_, 0) != 0;
}

void Pool::report(DeviceStats& stats) const {
    const std::lock_guard lock{mutex_};
    stats.device_bytes = used_bytes_;
    stats.idle_bytes = idle_bytes_;
    stats.peak_device_bytes = peak_bytes_;
}

} // namespace lazycl::device
