// Job files, `verify`, the store and traces.
#pragma once

#include <lazycl/job.hpp>

#include <nanobind/nanobind.h>

#include <mutex>

namespace lazycl::python {

/// Keeps a Runtime's events. They come on any thread and under locks, so no Python code can take them.
class Trace {
public:
    [[nodiscard]] TraceSink sink() const;
    [[nodiscard]] std::vector<TraceEvent> events() const;

private:
    struct Events {
        std::mutex mutex;
        std::vector<TraceEvent> list;
    };
    std::shared_ptr<Events> events_ = std::make_shared<Events>();
};

void bind_jobs(nanobind::module_& module);

} // namespace lazycl::python
