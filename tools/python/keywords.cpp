#include "keywords.hpp"

#include "values.hpp"

namespace lazycl::python {
namespace {

bool is_list_or_tuple(nb::handle value) { return PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()); }

bool holds_several_sizes(nb::handle value) {
    if (PyLong_Check(value.ptr()) || PyUnicode_Check(value.ptr())) return false;
    if (PySequence_Size(value.ptr()) >= 0) return true;
    PyErr_Clear();
    return false;
}

Sizes launch_sizes(std::string_view name, nb::handle value) {
    if (value.is_none()) return {};
    if (!holds_several_sizes(value)) return size_from(name, value);
    Sizes sizes;
    if (const std::size_t count = nb::len(value); count > sizes.values.size())
        throw ArgumentError{std::string{name} + " has " + std::to_string(count) +
                            " dimensions, and may have 3"};
    for (const auto size : value) sizes.values.at(sizes.dimensions++) = size_from(name, size);
    return sizes;
}

/// A path counts as text, and None as none.
std::string launch_text(nb::handle value) {
    if (value.is_none()) return {};
    return std::string{PyBytes_Check(value.ptr()) ? text_of(value) : text_of(nb::str(value))};
}

/// A list is joined with blanks, as in PyOpenCL. The item after a lone -I or -D stays one word.
std::string launch_options(nb::handle value) {
    if (!is_list_or_tuple(value)) return launch_text(value);
    std::string options;
    bool is_operand = false;
    for (const auto item : value) {
        const std::string word = launch_text(item);
        const bool needs_quotes =
            is_operand && word.find(' ') != std::string::npos && word.find('"') == std::string::npos;
        options.append(options.empty() ? "" : " ").append(needs_quotes ? '"' + word + '"' : word);
        is_operand = word == "-I" || word == "-D";
    }
    return options;
}

Math launch_math(nb::handle value) {
    const auto name = PyUnicode_Check(value.ptr()) ? text_of(value) : "";
    if (name != "strict" && name != "native")
        throw ArgumentError{"math must be one of ('strict', 'native'), not " + repr_of(value)};
    return name == "native" ? Math::native : Math::strict;
}

Bounds launch_bounds(nb::handle value) {
    if (value.is_none()) return Bounds::unset;
    if (const auto bounds = bounds_named(PyUnicode_Check(value.ptr()) ? text_of(value) : "")) return *bounds;
    throw ArgumentError{"bounds must be one of ('fault', 'zero', 'off') or None, not " + repr_of(value)};
}

} // namespace

std::size_t size_from(std::string_view what, nb::handle value) {
    const auto whole = nb::steal(PyNumber_Index(value.ptr()));
    const std::size_t size = whole.is_valid() ? PyLong_AsSize_t(whole.ptr()) : 0;
    if (PyErr_Occurred() == nullptr) return size;
    if (PyErr_ExceptionMatches(PyExc_TypeError) == 0 && PyErr_ExceptionMatches(PyExc_OverflowError) == 0)
        throw nb::python_error{};
    PyErr_Clear();
    throw ArgumentError{std::string{what} + " must be a whole number from 0 to 2^64 - 1, not " +
                        repr_of(value)};
}

Launch launch_from_keywords(const nb::dict& keywords) {
    Launch launch;
    for (const auto& [key, value] : keywords) {
        const auto name = text_of(key);
        if (name == "global_size")
            launch.global = launch_sizes(name, value);
        else if (name == "local_size")
            launch.local = launch_sizes(name, value);
        else if (name == "offset")
            launch.offset = launch_sizes(name, value);
        else if (name == "kernel")
            launch.kernel = launch_text(value);
        else if (name == "options")
            launch.options = launch_options(value);
        else if (name == "math")
            launch.math = launch_math(value);
        else if (name == "bounds")
            launch.bounds = launch_bounds(value);
        else if (name == "file")
            launch.file = launch_text(value);
        else if (name == "allow_network")
            launch.allow_network = static_cast<bool>(nb::bool_(value));
        else
            nb::raise_type_error("a call has no keyword %s. It has global_size, local_size, offset, kernel, "
                                 "options, math, bounds, file and allow_network.",
                                 repr_of(key).c_str());
    }
    return launch;
}

} // namespace lazycl::python
