#include "base/host_memory.hpp"

#include <lazycl/error.hpp>
#include <lazycl/opencl.hpp>

#include <fmt/core.h>

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

namespace lazycl {
namespace {

class HostMem final : public Mem {
public:
    HostMem(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
        : bytes_{bytes}, owner_{std::move(owner)} {}

    [[nodiscard]] std::size_t size() const override { return bytes_.size(); }

    void read(std::size_t offset, std::span<std::byte> into) const override {
        base::check_read(offset, into.size(), size());
        if (!into.empty()) std::memcpy(into.data(), host() + offset, into.size());
    }

    // Null would say that the bytes are on a device.
    [[nodiscard]] const std::byte* host() const override {
        alignas(base::buffer_alignment) static constexpr std::byte nothing{};
        return bytes_.empty() ? &nothing : bytes_.data();
    }

private:
    std::span<const std::byte> bytes_;
    std::shared_ptr<const void> owner_;
};

} // namespace

void base::check_read(std::size_t offset, std::size_t count, std::size_t size) {
    if (offset > size || count > size - offset)
        throw ArgumentError{fmt::format("can't read {} bytes at offset {} of {}", count, offset, size)};
}

base::HostMemory base::allocate_host_memory(std::size_t size) {
    // Faulting in small pages takes longer than most kernels take to fill them.
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const bool huge = size >= 2 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, huge ? huge_page : buffer_alignment, std::max<std::size_t>(size, 1)) != 0)
        throw OutOfMemory{fmt::format("the host can't allocate {} bytes", size)};
    if (huge) madvise(memory, size, MADV_HUGEPAGE);
    return HostMemory{static_cast<std::byte*>(memory)};
}

MemPtr host_mem(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
    return std::make_shared<HostMem>(bytes, std::move(owner));
}

HostBuffer host_buffer(std::size_t size) {
    // `malloc` keeps small blocks at hand, but not aligned ones.
    if (constexpr std::size_t small = 768; size <= small) {
        std::size_t room = size + base::buffer_alignment;
        auto memory = std::make_shared_for_overwrite<std::byte[]>(room);
        void* start = memory.get();
        const std::span bytes{static_cast<std::byte*>(std::align(base::buffer_alignment, size, start, room)),
                              size};
        return {bytes, host_mem(bytes, std::move(memory))};
    }
    std::shared_ptr<std::byte> memory = base::allocate_host_memory(size);
    const std::span bytes{memory.get(), size};
    return {bytes, host_mem(bytes, std::move(memory))};
}

} // namespace lazycl
