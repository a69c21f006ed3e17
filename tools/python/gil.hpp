// Letting other Python threads, and the handlers of signals, run during a wait.
#pragma once

#include "warnings.hpp"

#include <lazycl/interrupt.hpp>

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace lazycl::python {

class ReleasedGil {
public:
    ReleasedGil() = default;
    ReleasedGil(const ReleasedGil&) = delete;
    ReleasedGil& operator=(const ReleasedGil&) = delete;
    /// Throws if Python makes a warning an error.
    ~ReleasedGil() noexcept(false) {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            // An exiting interpreter ends a daemon thread by unwinding it, which a destructor would turn into
            // an abort. The thread sleeps instead, as it does from Python 3.14 on.
            for (;;) pause();
        }
        if (std::uncaught_exceptions() == 0) issue_warnings();
    }

private:
    static void run_signal_handlers() {
        const nanobind::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw nanobind::python_error{};
    }

    /// Python handles signals on no other.
    static bool on_main_thread() {
        thread_local const bool is_main = gettid() == getpid();
        return is_main;
    }

    Interruptible interruptible_{on_main_thread() ? &run_signal_handlers : nullptr};
    PyThreadState* state_ = PyEval_SaveThread();
};

using Waits = nanobind::call_guard<ReleasedGil>;

template <class Work>
auto without_gil(Work work) {
    const ReleasedGil released;
    return work();
}

} // namespace lazycl::python
