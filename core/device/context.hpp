#pragma once

#include "device/kernel_cache.hpp"
#include "device/transfers.hpp"

namespace lazycl::device {

/// All the state of an open device. The port shares it with every Mem and completion that it made.
struct Context final : Unfinished {
    Context(const ListedDevice& listed, const DeviceSettings& settings);
    ~Context() override { kernels.save_binaries(); }
    void finish_before_exit() noexcept override { kernels.save_binaries(); }

    Driver driver;
    Pool pool;
    Pool pinned;
    Queues queues{driver};
    Transfers transfers{driver, pinned, queues};
    KernelCache kernels{driver};
    /// LAZYCL_GARBAGE, which shows up a read of memory that nothing has set.
    const bool fills_with_garbage;
};

} // namespace lazycl::device
