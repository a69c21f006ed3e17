// Letting other Python threads run during a wait.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace lazycl::python {

class ReleasedGil {
public:
    ReleasedGil() = default;
    ReleasedGil(const ReleasedGil&) = delete;
    ReleasedGil& operator=(const ReleasedGil&) = delete;
    ~ReleasedGil() {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            // An exiting interpreter ends a daemon thread by unwinding it, which a destructor would turn into
            // an abort. The thread sleeps instead, as it does from Python 3.14 on.
            for (;;) pause();
        }
    }

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

using Waits = nanobind::call_guard<ReleasedGil>;

template <class Work>
auto without_gil(Work work) {
    const ReleasedGil released;
    return work();
}

} // namespace lazycl::python
