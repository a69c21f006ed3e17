// An open device of a plugin: its table, its errors and its counters.
#pragma once

#include "base/plugins.hpp"
#include "device/exit.hpp"

#include <lazycl/devices.hpp>

#include <atomic>

namespace lazycl::device {

using Clock = std::chrono::steady_clock;

template <class T>
struct Release {
    void (*release)(T*) = nullptr;
    void operator()(T* handle) const {
        if (may_release(handle)) release(handle);
    }
};
template <class T>
using Handle = std::unique_ptr<T, Release<T>>;

/// What a plugin listed.
struct ListedDevice {
    const base::Plugin* plugin = nullptr;
    lazycl_backend table{};
    std::size_t index = 0;
    DeviceInfo info;
    std::string version;
    bool slow_binaries = false;
};

/// Runs `work` on a new thread and waits. Drivers' compilers need more stack than the caller may have, and
/// both they and the threads that a driver starts take on the floating-point flags that they find.
void on_clean_thread(const std::function<void()>& work);

/// Runs `work(0)` to `work(count - 1)` on a clean thread each, waits for all, and throws the first failure.
void on_clean_threads(std::size_t count, const std::function<void(std::size_t)>& work);

class Driver : public ListedDevice {
public:
    Driver(const ListedDevice& listed, TraceSink sink);

    [[nodiscard]] lazycl_device* handle() const { return handle_.get(); }
    [[nodiscard]] bool has_queues() const { return table.create_queue != nullptr; }

    /// Throws the typed error for a failure. `subject` names the kernel, if one is concerned.
    void check(lazycl_status status, std::string_view subject = {}) {
        if (status != LAZYCL_OK) fail(status, subject);
    }
    void refuse_if_lost() const;

    /// Sends the sink, if there is one, an event that ends now.
    void trace_since(Clock::time_point begin, const char* category, std::string_view name,
                     std::string_view track) const;

    const TraceSink trace;
    std::atomic<std::uint64_t> launches = 0, compiles = 0, uploads = 0, downloads = 0;

private:
    [[noreturn]] void fail(lazycl_status status, std::string_view subject);

    Handle<lazycl_device> handle_;
    std::atomic<bool> lost_ = false;
};

} // namespace lazycl::device
