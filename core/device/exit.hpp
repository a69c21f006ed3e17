// Drivers crash if their static objects are destroyed while their threads still compile or run kernels. So
// when the main thread starts to exit, and before any static destructor runs, we let the drivers come to
// rest.
#pragma once

#include "math/fp_mode.hpp"

#include <memory>

namespace lazycl::device {

class Unfinished {
public:
    virtual ~Unfinished() = default;
    virtual void finish_before_exit() noexcept = 0;
};

/// Those that still exist then are finished, newest first.
void finish_at_exit(std::weak_ptr<Unfinished> work);

/// Exit waits while a thread has one of these. The thread is in the default floating-point mode meanwhile,
/// since a driver may compile or run kernels on it, or start threads from it. Throws in a forked child.
class InDriver {
public:
    /// Starting throws Cancelled once another thread is exiting.
    enum Purpose { starting, finishing };
    explicit InDriver(Purpose purpose);
    ~InDriver();
    InDriver(const InDriver&) = delete;
    InDriver& operator=(const InDriver&) = delete;

private:
    math::DefaultFpMode mode_;
};

/// Whether the driver's static objects are certain to be whole.
bool before_exit() noexcept;

/// False in a forked child and during exit. The handle is then kept, so that leak checkers stay quiet.
bool may_release(const void* handle) noexcept;

} // namespace lazycl::device
