#include "recorder.hpp"

#include "gil.hpp"
#include "values.hpp"

#include <lazycl/record.hpp>

#include <nanobind/stl/vector.h>

namespace lazycl::python {
namespace {

std::vector<VaryingNumber> varying_numbers_from(const nb::list& values) {
    std::vector<VaryingNumber> numbers;
    numbers.reserve(values.size());
    for (const auto value : values)
        numbers.push_back(nb::isinstance<VaryingNumber>(value) ? nb::cast<const VaryingNumber&>(value)
                                                               : std::get<Number>(value_from(value)));
    return numbers;
}

/// A Recorder lets go of `rest` only here and when it is destroyed, so always with the GIL.
nb::tuple call_recorded(const Recorder& recorder, std::vector<Blob> blobs, std::vector<std::size_t> consumed,
                        const nb::list& numbers, nb::handle run) {
    // What a host language returns has to be evaluated for these.
    without_gil([&] {
        for (const Blob& blob : blobs) std::ignore = std::pair{blob.size_bytes(), blob.reproducible()};
    });
    const auto run_in_python = [&](const auto& stand_ins, const auto& varying) {
        const nb::object made =
            run(nb::cast(stand_ins, nb::rv_policy::copy), nb::cast(varying, nb::rv_policy::copy));
        return Recorder::Results{nb::cast<std::vector<Blob>>(made[0]), std::make_shared<nb::object>(made[1])};
    };
    const auto results = recorder.call(
        {"", std::move(blobs), std::move(consumed), varying_numbers_from(numbers)}, run_in_python);
    return nb::make_tuple(nb::cast(results.blobs, nb::rv_policy::copy),
                          *static_cast<const nb::object*>(results.rest.get()));
}

} // namespace

void bind_recorder(nb::module_& module) {
    nb::class_<VaryingNumber>(module, "VaryingNumber")
        .def("tie", [](const VaryingNumber& number) { std::ignore = number.get(); })
        .def("varies", &VaryingNumber::varies)
        .def("token", [](const VaryingNumber& number) { return std::get<Blob>(number.passed()); });
    module.def("slice_from", slice_from);
    module.def("token_for_lanes", [](const nb::list& lanes) {
        return std::get<Blob>(passed_lanes(varying_numbers_from(lanes)));
    });
    nb::class_<Recorder>(module, "Recorder").def(nb::init<const Runtime&>()).def("call", call_recorded);
}

} // namespace lazycl::python
