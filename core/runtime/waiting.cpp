#include "runtime/waiting.hpp"

#include "base/process.hpp"
#include "graph/tape.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/workers.hpp"

#include <lazycl/interrupt.hpp>

#include <condition_variable>
#include <thread>

namespace lazycl::runtime {
namespace {

constexpr std::chrono::milliseconds check_period{20};
/// Longer than a frame at 60 Hz, and short because the process waits for it at exit.
constexpr std::chrono::milliseconds stand_in_idle_time{25};
/// Longer than a program takes to make its next frame's calls.
constexpr std::chrono::milliseconds stand_in_spin_time{1};

thread_local const std::function<void()>* wait_check = nullptr;

/// Waking a thread can take a tenth of a GPU's frame. But where cores are few, or are the device, spinning
/// costs whole time slices.
bool may_spin(const Evaluator& evaluator) {
    static const bool has_spare_cores = std::thread::hardware_concurrency() >= 4;
    return has_spare_cores && evaluator.is_on_gpus();
}

void spin_until(const std::function<bool()>& is_done, std::chrono::milliseconds at_most) {
    const auto end = std::chrono::steady_clock::now() + at_most;
    while (!is_done() && std::chrono::steady_clock::now() < end) std::this_thread::yield();
}

/// Evaluates for one other thread. Its own thread ends when it has been idle for a while.
class StandIn : public std::enable_shared_from_this<StandIn> {
public:
    /// The previous task has ended. With `spins`, it stays awake for a while after this one.
    void give(std::packaged_task<void()> task, bool spins) {
        std::unique_lock lock{mutex_};
        if (!has_thread_) run_detached([self = shared_from_this()] { self->serve(); });
        has_thread_ = true;
        task_ = std::move(task);
        spins_ = spins;
        lock.unlock();
        ++given_count_;
        given_.notify_one();
    }

private:
    void serve() {
        for (;;) {
            std::unique_lock lock{mutex_};
            has_thread_ = given_.wait_for(lock, stand_in_idle_time, [this] { return task_.valid(); });
            if (!has_thread_) return;
            auto task = std::exchange(task_, {});
            const bool spins = spins_;
            lock.unlock();
            ++taken_count_;
            task();
            task = {};
            if (spins) spin_until([this] { return given_count_ > taken_count_; }, stand_in_spin_time);
        }
    }

    std::mutex mutex_;
    std::condition_variable given_;
    std::packaged_task<void()> task_;
    bool has_thread_ = false;
    bool spins_ = false;
    std::atomic<std::uint64_t> given_count_ = 0, taken_count_ = 0;
};

/// Empty while it is in use, so that a `check` that evaluates, or the wait after an interrupted one, gets
/// another.
thread_local std::shared_ptr<StandIn> idle_stand_in;

} // namespace

void wait_for_outcome(const std::shared_future<void>& outcome) {
    while (wait_check != nullptr && outcome.wait_for(check_period) != std::future_status::ready)
        (*wait_check)();
    outcome.get();
}

void evaluate_and_wait(std::vector<Blob> roots, bool reading) {
    graph::Tape::refuse_reading();
    if (wait_check == nullptr) return Evaluator{std::move(roots)}.run(reading);
    base::refuse_forked_child();
    const auto evaluator = std::make_shared<Evaluator>(std::move(roots));
    // Not left in the future, where the stand-in might be the last to hold it. ThreadSanitizer can't see an
    // exception's count of owners, and would take that for a race.
    const auto error = std::make_shared<std::exception_ptr>();
    std::packaged_task<void()> task{[evaluator, reading, error] {
        try {
            evaluator->run(reading);
        } catch (...) {
            *error = std::current_exception();
        }
    }};
    const auto outcome = task.get_future().share();
    auto stand_in = idle_stand_in ? std::move(idle_stand_in) : std::make_shared<StandIn>();
    const bool spins = may_spin(*evaluator);
    stand_in->give(std::move(task), spins);
    const auto has_ended = [&] {
        return outcome.wait_for(std::chrono::seconds{0}) == std::future_status::ready;
    };
    if (spins) spin_until(has_ended, check_period / 2);
    try {
        wait_for_outcome(outcome);
    } catch (...) {
        evaluator->cancel();
        throw;
    }
    idle_stand_in = std::move(stand_in);
    if (*error) std::rethrow_exception(std::exchange(*error, nullptr));
}

} // namespace lazycl::runtime

namespace lazycl {

Interruptible::Interruptible(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(runtime::wait_check, check_ ? &check_ : nullptr)) {}

Interruptible::~Interruptible() { runtime::wait_check = outer_; }

} // namespace lazycl
