// Waiting for queued commands, as plugin.h describes. All throw Failure.
#pragma once

#include "khronos/objects.hpp"

namespace lazycl::khronos {

/// Whether `finish` would now stay awake for a moment, for which it needs the queue's last event.
bool may_linger(const lazycl_queue& queue);

void flush(lazycl_queue* queue);
void finish(lazycl_queue* queue);
void wait(lazycl_device* device, lazycl_event* event);
int has_finished(lazycl_event* event);
void release_event(lazycl_event* event);
void event_times(lazycl_event* event, std::uint64_t* times);

} // namespace lazycl::khronos
