// Queueing commands, as plugin.h describes. All throw Failure.
#pragma once

#include "khronos/objects.hpp"

namespace lazycl::khronos {

void write(const lazycl_order* order, lazycl_buffer* to, std::size_t offset, const void* from,
           std::size_t size);
void read(const lazycl_order* order, void* to, lazycl_buffer* from, std::size_t offset, std::size_t size);
void copy(const lazycl_order* order, lazycl_buffer* to, std::size_t to_offset, lazycl_buffer* from,
          std::size_t from_offset, std::size_t size);
void zero(const lazycl_order* order, lazycl_buffer* to, std::size_t offset, std::size_t size);
void launch(const lazycl_order* order, const lazycl_launch* launch);

} // namespace lazycl::khronos
