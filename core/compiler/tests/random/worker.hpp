#pragma once

#include "program.hpp"

#include <chrono>
#include <optional>

#include <sys/types.h>

namespace random_kernels {

/// Judges programs in a child process, which is replaced when it crashes or hangs. The child is forked, so
/// the caller must have one thread and no open driver.
class Worker {
public:
    using Seconds = std::chrono::duration<double>;

    /// `open` is called in the child. `limit` is for the device, compiling included.
    Worker(std::function<Port()> open, Seconds limit) : open_(std::move(open)), limit_(limit) {}
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() { stop(); }

    struct Device {
        std::string name;
        Abilities abilities;
    };
    /// Throws BackendUnavailable if it doesn't open.
    Device device();

    void start(const Program& program);
    /// The verdict on what was started, if it comes within a few milliseconds.
    std::optional<Verdict> verdict();
    Verdict judge(const Program& program);

    /// A program that takes `reference` longer is invalid.
    Seconds reference_limit{120};
    /// What it took for the last valid one.
    Seconds reference_time{0};

private:
    void send(const std::string& request);
    /// Returns how the child ended.
    std::string stop();

    std::function<Port()> open_;
    Seconds limit_;
    pid_t child_ = 0;
    int socket_ = -1;
    std::string received_;
    bool on_device_ = false;
    std::chrono::steady_clock::time_point since_;
};

} // namespace random_kernels
