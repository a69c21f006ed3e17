// PoCL's CPU driver ends the process where another would return an error: when a work-group overflows a
// thread's stack or its local memory, at 2^32 work-groups, and when its compiler can't write a file. This
// finds those limits out, and throws Failure before they are met.
#pragma once

#include "khronos/objects.hpp"

#include <pthread.h>

namespace lazycl::khronos {

/// While it lives, new threads get a large stack. PoCL starts its own when it is first asked for devices.
class LargeThreadStacks {
public:
    LargeThreadStacks();
    ~LargeThreadStacks();
    LargeThreadStacks(const LargeThreadStacks&) = delete;
    LargeThreadStacks& operator=(const LargeThreadStacks&) = delete;

private:
    void set_default(std::size_t bytes);

    pthread_attr_t defaults_{};
    std::size_t before_ = 0;
};

/// Sets `private_bytes`, `runs_on_caller` and `cache_folder`. The stack is measured on the driver's thread,
/// since the program may have started PoCL before we came.
void find_pocl_limits(FoundDevice& device);

/// Before PoCL writes up to `bytes` into its cache. Does nothing for another driver.
void require_disk_room(const FoundDevice& device, std::size_t bytes);

void check_pocl_launch(const FoundDevice& device, const lazycl_launch& launch,
                       lazycl_kernel::Instance& instance);

} // namespace lazycl::khronos
