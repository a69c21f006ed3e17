#include "runtime/waiting.hpp"

#include "base/process.hpp"
#include "graph/tape.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/workers.hpp"

#include <lazycl/interrupt.hpp>

#include <condition_variable>

namespace lazycl::runtime {
namespace {

constexpr std::chrono::milliseconds check_period{20};
/// Longer than a frame at 60 Hz, and short because the process waits for it at exit.
constexpr std::chrono::milliseconds stand_in_idle_time{25};

thread_local const std::function<void()>* wait_check = nullptr;

/// Evaluates for one other thread. Its own thread ends when it has been idle for a while.
/// Both sides sleep rather than spin: on a busy machine, spinning costs whole time slices.
class StandIn : public std::enable_shared_from_this<StandIn> {
public:
    /// The previous task has ended.
    void give(std::packaged_task<void()> task) {
        std::unique_lock lock{mutex_};
        if (!has_thread_) run_detached([self = shared_from_this()] { self->serve(); });
        has_thread_ = true;
        task_ = std::move(task);
        lock.unlock();
        given_.notify_one();
    }

private:
    void serve() {
        for (;;) {
            std::unique_lock lock{mutex_};
            has_thread_ = given_.wait_for(lock, stand_in_idle_time, [this] { return task_.valid(); });
            if (!has_thread_) return;
            auto task = std::exchange(task_, {});
            lock.unlock();
            task();
        }
    }

    std::mutex mutex_;
    std::condition_variable given_;
    std::packaged_task<void()> task_;
    bool has_thread_ = false;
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
    stand_in->give(std::move(task));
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
