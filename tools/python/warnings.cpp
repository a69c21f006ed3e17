#include "warnings.hpp"

#include "values.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace lazycl::python {
namespace {

struct QueuedWarnings {
    std::mutex mutex;
    std::deque<std::string> messages;
    std::atomic<bool> any = false;
};

/// Never destroyed, since an evaluation may outlive the interpreter.
QueuedWarnings& queued_warnings() {
    static auto* const queued = new QueuedWarnings;
    return *queued;
}

} // namespace

void queue_warning(const std::string& message) {
    QueuedWarnings& queued = queued_warnings();
    const std::lock_guard lock{queued.mutex};
    queued.messages.push_back(message);
    queued.any = true;
}

void issue_warnings() {
    for (QueuedWarnings& queued = queued_warnings(); queued.any;) {
        std::unique_lock lock{queued.mutex};
        if (queued.messages.empty()) return;
        const std::string message = std::move(queued.messages.front());
        queued.messages.pop_front();
        queued.any = !queued.messages.empty();
        lock.unlock();
        nb::module_::import_("lazycl._errors").attr("warn_of_stray_load")(to_python(message));
    }
}

} // namespace lazycl::python
