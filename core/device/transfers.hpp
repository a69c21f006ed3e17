// Moving bytes to and from a device that has its own memory.
#pragma once

#include "device/queues.hpp"

namespace lazycl::device {

class Transfers {
public:
    /// From this size on, pinned memory pays.
    static constexpr std::size_t large = std::size_t{4} << 20;
    /// The size of a queue's scratch memory.
    static constexpr std::size_t small = std::size_t{64} << 10;

    Transfers(Driver& driver, Pool& pinned, Queues& queues)
        : driver_{driver}, pinned_{pinned}, queues_{queues} {}

    /// Pinned memory for the user, or null if there is none to be had.
    Lease lend_pinned(std::size_t size);
    /// The same for our own use.
    Lease try_pinned(std::size_t size);
    [[nodiscard]] bool is_pinned(const std::byte* memory, std::size_t size) const;
    /// The queue's scratch memory, or null if there is none to be had.
    std::byte* scratch_of(Queue& queue);

    /// These two have finished when they return.
    void upload(lazycl_buffer* to, std::span<const std::byte> from);
    void download(std::span<std::byte> to, lazycl_buffer* from, std::size_t offset);

private:
    class Staging;
    using Mover = std::function<void(Staging&, std::size_t begin, std::size_t end)>;

    bool stage(const std::byte* memory, std::size_t size, const Mover& move);

    Driver& driver_;
    Pool& pinned_;
    Queues& queues_;
    mutable std::mutex mutex_;
    std::map<const std::byte*, std::weak_ptr<const Block>, std::greater<>> lent_;
};

} // namespace lazycl::device
