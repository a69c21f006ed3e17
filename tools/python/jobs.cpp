#include "jobs.hpp"

#include "gil.hpp"
#include "values.hpp"

#include <lazycl/store.hpp>
#include <lazycl/verify.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace lazycl::python {
namespace {

using Path = std::filesystem::path;
using NamedBlobs = std::vector<std::pair<std::string, Blob>>;

/// What a job calls the blobs beneath its outputs.
struct Names {
    decltype(Job::names) by_key;
};

Job job_from(const NamedBlobs& outputs, const Names& names) {
    Job job{{}, names.by_key};
    for (const auto& [name, blob] : outputs) job.outputs.push_back({name, blob});
    return job;
}

std::pair<NamedBlobs, Names> load_named(const Runtime& runtime, const Path& path, bool allow_download) {
    Job job = load_job(runtime, path, {allow_download});
    NamedBlobs outputs;
    for (const auto& output : job.outputs) outputs.emplace_back(output.name, output.blob);
    return {outputs, {std::move(job.names)}};
}

nb::object verify_named(const NamedBlobs& blobs, const Names& names,
                        const std::vector<std::string>& backends) {
    const auto result = without_gil([&] { return verify(job_from(blobs, names), backends); });
    nb::list outputs;
    for (const auto& output : result.outputs)
        outputs.append(nb::make_tuple(output.name, output.reproducible, output.digests));
    nb::object difference = nb::none();
    if (const auto& first = result.first_difference)
        difference = nb::make_tuple(to_python(first->blob), to_python(first->code), first->reproducible,
                                    first->element, nb::make_tuple(first->backends[0], first->backends[1]),
                                    nb::make_tuple(first->values[0], first->values[1]));
    return nb::make_tuple(result.backends, outputs, difference, result.agree(), to_python(result.report()));
}

void bind_store(nb::module_& module) {
    nb::class_<ResultStore>(module, "ResultStore")
        .def(nb::init<const Path&>())
        .def("eval",
             [](const ResultStore& store, const Runtime& runtime, const std::vector<Blob>& blobs,
                int trusted) {
                 const auto report = without_gil([&] { return store.eval(runtime, blobs, {}, {trusted}); });
                 return nb::make_tuple(report.found, report.stored, report.older, report.taken_over);
             })
        .def(
            "find",
            [](const ResultStore& store, const Runtime& runtime, const std::string& id) {
                return store.find(runtime, id);
            },
            Waits{});
}

nb::list list_events(const Trace& trace) {
    const auto seconds = [](auto time) {
        return std::chrono::duration<double>{time.time_since_epoch()}.count();
    };
    nb::list events;
    for (const auto& event : trace.events())
        events.append(nb::make_tuple(to_python(event.category), to_python(event.name), to_python(event.track),
                                     seconds(event.begin), seconds(event.end)));
    return events;
}

void save_events(const Trace& trace, const Path& path) {
    const ChromeTrace file;
    const auto add = file.sink();
    for (const auto& event : trace.events()) add(event);
    file.save(path);
}

} // namespace

TraceSink Trace::sink() const {
    return [events = events_](const TraceEvent& event) {
        const std::lock_guard lock{events->mutex};
        events->list.push_back(event);
    };
}

std::vector<TraceEvent> Trace::events() const {
    const std::lock_guard lock{events_->mutex};
    return events_->list;
}

void bind_jobs(nb::module_& module) {
    nb::class_<Names>(module, "Names").def(nb::init<>());
    nb::class_<Trace>(module, "Trace")
        .def(nb::init<>())
        .def("events", list_events)
        .def("save", save_events, Waits{});
    bind_store(module);
    module.def("load_job", load_named, Waits{});
    module.def("load_code", [](const Path& path) { return to_python(load_code(path)); });
    module.def(
        "save_job",
        [](const Path& path, const NamedBlobs& blobs, const Names& names) {
            save_job(path, job_from(blobs, names));
        },
        Waits{});
    module.def("to_dot", [](const Runtime& runtime, const NamedBlobs& blobs, const Names& names) {
        return to_python(without_gil([&] { return to_dot(runtime, job_from(blobs, names)); }));
    });
    module.def("verify", verify_named);
    module.def("remake", remake, Waits{});
}

} // namespace lazycl::python
