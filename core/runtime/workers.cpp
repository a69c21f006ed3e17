#include "runtime/workers.hpp"

#include "base/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <thread>
#include <vector>

namespace lazycl::runtime {
namespace {

struct Detached {
    std::mutex mutex;
    std::condition_variable ended;
    std::size_t running = 0;
    std::atomic<bool> exiting = false;
};

Detached& detached() {
    static auto* const state = new Detached;
    return *state;
}

thread_local bool is_detached = false;

void wait_for_detached() {
    if (base::in_forked_child()) return;
    auto& state = detached();
    state.exiting = true;
    std::unique_lock lock{state.mutex};
    const auto all_ended = [&] { return state.running <= (is_detached ? 1U : 0U); };
    if (gettid() == getpid()) return state.ended.wait(lock, all_ended);
    // This may be a driver's thread, which the work is waiting for: LLVM exits when it can't write a file.
    state.ended.wait_for(lock, std::chrono::seconds{2}, all_ended);
}

/// A driver's compiler makes statics as it goes, and their destructors run before any earlier `atexit`
/// handler. Only the main thread's own thread-locals are destroyed sooner still.
struct MainThreadEnd {
    ~MainThreadEnd() {
        if (gettid() == getpid()) wait_for_detached();
    }
};

} // namespace

bool exiting() { return detached().exiting.load(std::memory_order_relaxed); }

void run_detached(std::function<void()> work) {
    [[maybe_unused]] static const int registered = std::atexit(wait_for_detached);
    [[maybe_unused]] thread_local const MainThreadEnd main_thread_end;
    auto& state = detached();
    const std::lock_guard lock{state.mutex};
    std::thread{[&state, work = std::move(work)]() mutable {
        is_detached = true;
        work();
        work = nullptr; // it may hold the last handle to a device
        const std::lock_guard end{state.mutex};
        --state.running;
        state.ended.notify_all();
    }}.detach();
    ++state.running;
}

void run_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::exception_ptr> failures(count);
    const auto take_turns = [&] {
        for (std::size_t i = next++; i < count; i = next++) {
            try {
                work(i);
            } catch (...) {
                failures[i] = std::current_exception();
                next = count;
            }
        }
    };
    std::vector<std::jthread> threads(
        std::min<std::size_t>(count, std::max(1U, std::thread::hardware_concurrency())));
    for (auto& thread : threads) thread = std::jthread{take_turns};
    threads.clear();
    for (const auto& failure : failures)
        if (failure) std::rethrow_exception(failure);
}

} // namespace lazycl::runtime
