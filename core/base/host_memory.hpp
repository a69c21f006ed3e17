#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace lazycl::base {

inline constexpr std::size_t buffer_alignment = 128;

struct FreeHost {
    void operator()(std::byte* memory) const { std::free(memory); }
};
using HostMemory = std::unique_ptr<std::byte, FreeHost>;

/// Aligned as a buffer must be. Throws OutOfMemory.
HostMemory allocate_host_memory(std::size_t size);

/// Throws ArgumentError unless a Mem of `size` bytes has `count` bytes at `offset`.
void check_read(std::size_t offset, std::size_t count, std::size_t size);

} // namespace lazycl::base
