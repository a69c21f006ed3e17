// The buffer pool, written once for device memory, host memory that a device shares, and pinned memory.
#pragma once

#include "base/host_memory.hpp"
#include "device/driver.hpp"

#include <deque>
#include <map>
#include <mutex>

namespace lazycl::device {

struct Block {
    base::HostMemory memory;
    MemPtr borrowed; // host bytes used in place, which nothing may write to
    Handle<lazycl_buffer> buffer;
    std::byte* host = nullptr;
    std::size_t capacity = 0;
};

/// Goes back to its pool, which must outlive it, when the last copy is dropped.
using Lease = std::shared_ptr<const Block>;

class Pool {
public:
    enum class Kind { device, shared, pinned };

    /// `limit` caps bytes in use and idle together; 0 for none.
    Pool(Driver& driver, Kind kind, std::size_t limit, std::size_t idle_limit)
        : driver_{driver}, kind_{kind}, limit_{limit}, idle_limit_{idle_limit} {}

    /// Throws OutOfMemory, after freeing all that is idle.
    Lease take(std::size_t size);
    /// Lets kernels read the first `size` bytes of an aligned host Mem where they are.
    Lease borrow(const MemPtr& mem, std::size_t size);

    /// Frees all that is idle, and says whether anything was.
    bool trim();
    void report(DeviceStats& stats) const;

private:
    struct Idle {
        Block block;
        std::uint64_t since = 0;
    };
    struct Loan;

    Block create(std::size_t capacity, const MemPtr& borrowed = nullptr);
    Lease lend(Block block);
    void give_back(Block block);
    void reserve(std::size_t size);
    std::size_t unreserve(std::size_t size);
    std::vector<Block> evict_down_to(std::size_t idle_bytes);

    Driver& driver_;
    const Kind kind_;
    const std::size_t limit_, idle_limit_;

    mutable std::mutex mutex_;
    std::map<std::size_t, std::deque<Idle>> idle_; // by capacity, oldest first
    std::size_t used_bytes_ = 0, idle_bytes_ = 0, idle_blocks_ = 0, peak_bytes_ = 0;
    std::uint64_t returns_ = 0;
};

} // namespace lazycl::device
