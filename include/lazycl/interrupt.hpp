#pragma once

#include <lazycl/export.hpp>

#include <functional>

namespace lazycl {

/// While it lives, this thread calls `check` about every 20 ms whenever it waits for an evaluation. What
/// `check` throws ends the wait at once, and leaves every blob valid. A read or an `eval` is then cancelled;
/// an evaluation from `start` goes on.
///
/// A driver's wait can't be left, so this thread's reads and `eval`s run on another.
class LAZYCL_API Interruptible {
public:
    explicit Interruptible(std::function<void()> check);
    Interruptible(const Interruptible&) = delete;
    Interruptible& operator=(const Interruptible&) = delete;
    ~Interruptible();

private:
    std::function<void()> check_;
    const std::function<void()>* outer_;
};

} // namespace lazycl
