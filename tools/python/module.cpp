// lazycl._core, which the package's Python classes wrap.
#include "arrays.hpp"
#include "borrowed.hpp"
#include "calls.hpp"
#include "gil.hpp"
#include "jobs.hpp"
#include "recorder.hpp"
#include "values.hpp"

#include <lazycl/error.hpp>
#include <lazycl/language.hpp>
#include <lazycl/version.hpp>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cfenv>

namespace lazycl::python {
namespace {

/// What a blob's NumPy array is a view of.
struct Bytes {
    View<std::byte> view;
    std::string why_not_reproducible;
};

/// NumPy keeps the object as the array's base, and lets nobody make that array writable.
nb::dict array_interface(const Bytes& owner) {
    const auto& bytes = owner.view;
    static const std::byte somewhere{};
    nb::dict fields;
    fields["version"] = 3;
    fields["typestr"] = "|u1";
    fields["shape"] = nb::make_tuple(bytes.size());
    fields["data"] =
        nb::make_tuple(reinterpret_cast<std::uintptr_t>(bytes.size() != 0 ? bytes.data() : &somewhere), true);
    return fields;
}

nb::object make_call(const Runtime& runtime, nb::handle code, nb::handle fields, nb::handle pairs) {
    const auto launch = launch_from(fields);
    const auto arguments = arguments_from(pairs);
    Outputs outputs;
    if (nb::isinstance<Blob>(code)) {
        outputs.entries.push_back({"out", 0, runtime.call(nb::cast<Blob>(code), launch, arguments)});
    } else {
        const auto text = nb::cast<nb::bytes>(code);
        outputs = runtime.call_all({text.c_str(), text.size()}, launch, arguments);
    }
    nb::list entries;
    for (const auto& entry : outputs.entries) entries.append(nb::make_tuple(entry.name, entry.blob));
    return nb::make_tuple(entries, outputs.primary);
}

/// A pending blob whose evaluation is refused with this message.
Blob refusal(const Runtime& runtime, const std::string& message) {
    return runtime.apply([message](const std::vector<Blob>&) -> Blob { throw ArgumentError{message}; }, {});
}

nb::object in_default_fp_mode(const nb::callable& work) {
    std::fenv_t saved{};
    std::fegetenv(&saved);
    const std::unique_ptr<const std::fenv_t, int (*)(const std::fenv_t*)> restore{&saved, std::fesetenv};
    std::fesetenv(FE_DFL_ENV);
    return work();
}

void bind_blob(nb::module_& module) {
    nb::class_<Bytes>(module, "Bytes")
        .def_prop_ro("__array_interface__", array_interface)
        .def("why_not_reproducible",
             [](const Bytes& bytes) { return to_python(bytes.why_not_reproducible); });
    nb::class_<Blob>(module, "Blob")
        .def(nb::init<>())
        .def("__bool__", [](const Blob& blob) { return static_cast<bool>(blob); })
        .def("save", &Blob::save, Waits{})
        .def(
            "type", [](const Blob& blob) { return name_of(blob.type()); }, Waits{})
        .def("size_bytes", &Blob::size_bytes, Waits{})
        .def("reproducible", &Blob::reproducible, Waits{})
        .def("digest", &Blob::digest, Waits{})
        .def(
            "bytes",
            [](const Blob& blob) {
                return Bytes{blob.view<std::byte>(), blob.why_not_reproducible()};
            },
            Waits{})
        .def(
            "not_reproducible",
            [](const Blob& blob, const std::string& why) { return not_reproducible(blob, why); }, Waits{})
        .def("why_not_reproducible",
             [](const Blob& blob) {
                 return to_python(without_gil([&] { return blob.why_not_reproducible(); }));
             })
        .def("evaluated", &Blob::evaluated)
        .def("slice", &Blob::slice)
        .def("as_type", [](const Blob& blob, nb::handle type) { return blob.as(type_from(type)); });
}

void bind_runtime(nb::module_& module) {
    nb::class_<Evaluation>(module, "Evaluation")
        .def("ready", &Evaluation::ready)
        .def("progress",
             [](const Evaluation& evaluation) {
                 const auto progress = evaluation.progress();
                 return nb::make_tuple(progress.done, progress.total);
             })
        .def("wait", &Evaluation::wait, Waits{})
        .def("cancel", &Evaluation::cancel, Waits{});
    const auto construct = [](Runtime* self, const std::string& backend, int fusion, std::size_t memory_limit,
                              const std::optional<Trace>& trace) {
        const Options options{backend, static_cast<Fusion>(fusion), memory_limit,
                              trace ? trace->sink() : nullptr, queue_warning};
        new (self) Runtime{without_gil([&] { return Runtime{options}; })};
    };
    nb::class_<Runtime>(module, "Runtime")
        .def("__init__", construct, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
        .def("use", nb::overload_cast<const std::string&>(&Runtime::use, nb::const_), Waits{})
        .def("device", [](const Runtime& runtime) { return to_python(runtime.device()); })
        .def("stats", [](const Runtime& runtime) { return to_python(runtime.stats()); })
        .def("borrow", [](const Runtime& runtime, nb::handle type,
                          nb::handle object) { return borrow_buffer(runtime, type_from(type), object); })
        .def(
            "load",
            [](const Runtime& runtime, const std::filesystem::path& path) { return runtime.load(path); },
            Waits{})
        .def(
            "load_key",
            [](const Runtime& runtime, const std::filesystem::path& path, std::string_view key) {
                return runtime.load(path, key);
            },
            Waits{})
        .def("refusal", refusal)
        .def("call_all", make_call)
        .def("eval", &Runtime::eval, Waits{})
        .def("start", &Runtime::start, Waits{});
}

nb::list list_devices() {
    nb::list entries;
    for (const auto& device : without_gil(devices))
        entries.append(nb::make_tuple(device.backend, device.info ? to_python(*device.info) : nb::none(),
                                      to_python(device.problem), to_python(device.mend)));
    return entries;
}

void translate_error(const std::exception_ptr& thrown, void* /*unused*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        raise_in_python(error);
    }
}

} // namespace
} // namespace lazycl::python

NB_MODULE(_core, module) {
    using namespace lazycl;
    using namespace lazycl::python;
    nb::set_leak_warnings(false); // daemon threads may hold blobs to the end
    nb::register_exception_translator(translate_error);
    nb::module_::import_("atexit").attr("register")(nb::cpp_function(stop_releasing_buffers));
    bind_blob(module);
    bind_runtime(module);
    bind_caller(module);
    bind_recorder(module);
    bind_jobs(module);
    bind_arrays();
    module.def("devices", list_devices);
    module.def("languages", languages, Waits{});
    module.def("version", version);
    module.def("strict_version", strict_version);
    module.def("in_default_fp_mode", in_default_fp_mode);
    module.def("merkle_ids", merkle_ids, Waits{});
    module.def("forest_of", [](const std::vector<Blob>& blobs) {
        return to_python(without_gil([&] { return forest_of(blobs); }));
    });
}
