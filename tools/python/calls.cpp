#include "calls.hpp"

#include "gil.hpp"
#include "keywords.hpp"
#include "values.hpp"

#include <cstring>

namespace lazycl::python {
namespace {

nb::object interned(const char* name) { return nb::steal(PyUnicode_InternFromString(name)); }

bool is_instance(nb::handle value, nb::handle type) {
    return PyObject_TypeCheck(value.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

std::string type_name_of(nb::handle value) { return std::string{text_of(value.type().attr("__name__"))}; }

/// Takes the bits of a `numpy.float32`. By way of a double, a NaN or a subnormal could change.
float float_in(nb::handle scalar) {
    Py_buffer buffer{};
    if (PyObject_GetBuffer(scalar.ptr(), &buffer, PyBUF_SIMPLE) != 0) throw nb::python_error{};
    float value = 0;
    std::memcpy(&value, buffer.buf, sizeof value);
    PyBuffer_Release(&buffer);
    return value;
}

/// An argument that came from a structured array.
struct Records {
    std::size_t argument;
    std::size_t bytes;
};

struct BoundCall {
    /// Empty where the code is `text`.
    Blob code;
    std::string_view text;
    Launch launch;
    std::vector<Argument> arguments;
    std::vector<Records> records;
    std::vector<nb::object> consumed;
};

void check_record_size(const KernelParameter& parameter, std::size_t size) {
    const std::size_t wanted = parameter.bytes;
    const bool is_struct = parameter.type == Type::bytes && wanted > 1;
    // A record may hold several vectors, or a vector several records.
    const bool misfits_vector = parameter.lanes > 1 && size % wanted != 0 && wanted % size != 0;
    if (size == wanted || !(is_struct || misfits_vector)) return;
    throw ArgumentError{
        "parameter '" + parameter.name + "' is '" + parameter.spelling + "', with " + std::to_string(wanted) +
        " bytes an element, but NumPy's records have " + std::to_string(size) +
        ".\nGive the dtype C's layout, as np.dtype(fields, align=True) does, or pass the bare "
        "bytes with .view(\"V1\")."};
}

void check_record_sizes(const BoundCall& call) {
    std::string text{call.text};
    if (call.code) {
        const auto bytes = without_gil([&] { return call.code.view<std::byte>(); });
        text.assign(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    const auto parameters = kernel_parameters(text, call.launch);
    for (const auto& records : call.records) {
        const std::string& name = call.arguments[records.argument].name;
        for (std::size_t i = 0; i < parameters.size(); ++i)
            if (name.empty() ? i == records.argument : parameters[i].name == name)
                check_record_size(parameters[i], records.bytes);
    }
}

/// It knows blobs, sizes and the commonest numbers, and gives other values to `convert`.
class Caller {
public:
    Caller(nb::object blob, nb::object consumed, nb::object space, nb::object convert)
        : blob_class_(std::move(blob)), consumed_class_(std::move(consumed)), space_class_(std::move(space)),
          convert_(std::move(convert)) {}

    [[nodiscard]] Blob call(const Runtime& runtime, nb::handle code, nb::handle arguments,
                            const nb::dict& keywords) const {
        const BoundCall call = bind(runtime, code, arguments, keywords);
        Blob result = call.code ? runtime.call(call.code, call.launch, call.arguments)
                                : runtime.call(call.text, call.launch, call.arguments);
        empty_consumed(call);
        return result;
    }

    [[nodiscard]] nb::dict call_all(const Runtime& runtime, nb::handle code, nb::handle arguments,
                                    const nb::dict& keywords) const {
        const BoundCall call = bind(runtime, code, arguments, keywords);
        nb::dict outputs;
        if (call.code)
            outputs["out"] = runtime.call(call.code, call.launch, call.arguments);
        else
            for (const auto all = runtime.call_all(call.text, call.launch, call.arguments);
                 const auto& entry : all.entries)
                outputs[to_python(entry.name)] = entry.blob;
        empty_consumed(call);
        return outputs;
    }

private:
    [[nodiscard]] BoundCall bind(const Runtime& runtime, nb::handle code, nb::handle arguments,
                                 const nb::dict& keywords) const {
        BoundCall call{.launch = launch_from_keywords(keywords)};
        if (PyUnicode_Check(code.ptr()) || PyBytes_Check(code.ptr()))
            call.text = text_of(code);
        else if (is_instance(code, blob_class_))
            call.code = whole_blob_in(code);
        else
            throw ArgumentError{"the code must be a str or a Blob, not a " + type_name_of(code) +
                                "; lazycl.load_code reads it from a file"};

        if (PyList_Check(arguments.ptr()) || PyTuple_Check(arguments.ptr())) {
            call.arguments.reserve(nb::len(arguments));
            for (const auto value : arguments) add(call, runtime, code, {}, value);
        } else {
            const nb::dict named = dict_from(arguments);
            call.arguments.reserve(named.size());
            for (const auto& [name, value] : named) add(call, runtime, code, name_from(name), value);
        }
        if (!call.records.empty()) check_record_sizes(call);
        return call;
    }

    static nb::dict dict_from(nb::handle arguments) {
        if (PyDict_CheckExact(arguments.ptr())) return nb::borrow<nb::dict>(arguments);
        if (nb::isinstance(arguments, nb::module_::import_("collections.abc").attr("Mapping")))
            return nb::borrow<nb::dict>(nb::handle{reinterpret_cast<PyObject*>(&PyDict_Type)}(arguments));
        throw ArgumentError{"the arguments must be a list or a dict, not a " + type_name_of(arguments)};
    }

    static std::string_view name_from(nb::handle name) {
        if (PyUnicode_Check(name.ptr())) return text_of(name);
        throw ArgumentError{"an argument's name must be a str, not " + repr_of(name)};
    }

    void add(BoundCall& call, const Runtime& runtime, nb::handle code, std::string_view name,
             nb::handle value) const {
        auto known = known_value(call, value);
        if (!known) {
            const nb::object place = name.empty() ? nb::int_(call.arguments.size()) : to_python(name);
            const nb::object plain = convert_(nb::find(runtime), code, place, value);
            known = is_instance(plain, blob_class_) ? blob_in(call, plain) : value_from(plain);
        }
        call.arguments.emplace_back(std::string{name}, std::move(*known));
    }

    std::optional<Argument::Value> known_value(BoundCall& call, nb::handle value) const {
        if (is_instance(value, blob_class_)) return blob_in(call, value);
        if (PyLong_Check(value.ptr()) || value.type().is(int32_class_)) {
            int overflow = 0;
            const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
            if (overflow != 0) return std::nullopt;
            return Number{number};
        }
        if (PyFloat_Check(value.ptr())) return Number{PyFloat_AsDouble(value.ptr())};
        if (value.type().is(float32_class_)) return Number{float_in(value)};
        if (is_instance(value, space_class_))
            return Space{size_from("the size of an output or a local buffer", nb::getattr(value, amount_)),
                         static_cast<bool>(nb::bool_(nb::getattr(value, in_bytes_)))};
        if (!is_instance(value, consumed_class_)) return std::nullopt;
        call.consumed.push_back(nb::borrow(value));
        return consume(blob_in(call, value));
    }

    Blob blob_in(BoundCall& call, nb::handle value) const {
        if (const auto bytes = nb::cast<std::size_t>(nb::getattr(value, record_bytes_)); bytes != 0)
            call.records.push_back({call.arguments.size(), bytes});
        return nb::cast<const Blob&>(nb::getattr(value, handle_));
    }

    [[nodiscard]] Blob whole_blob_in(nb::handle value) const {
        Blob blob = nb::cast<const Blob&>(nb::getattr(value, handle_));
        if (!blob) throw ArgumentError{"the code is an empty Blob handle"};
        return blob;
    }

    /// A list of arguments that outlives the call would otherwise force a copy.
    void empty_consumed(const BoundCall& call) const {
        for (const auto& consumed : call.consumed) nb::setattr(consumed, handle_, nb::cast(Blob{}));
    }

    nb::object blob_class_, consumed_class_, space_class_, convert_;
    nb::object int32_class_ = nb::module_::import_("numpy").attr("int32");
    nb::object float32_class_ = nb::module_::import_("numpy").attr("float32");
    nb::object handle_ = interned("_handle"), record_bytes_ = interned("_record_bytes");
    nb::object amount_ = interned("amount"), in_bytes_ = interned("in_bytes");
};

} // namespace

void bind_caller(nb::module_& module) {
    // The code and the arguments may be None, to be refused in our own words.
    const auto any = nb::arg().none();
    nb::class_<Caller>(module, "Caller")
        .def(nb::init<nb::object, nb::object, nb::object, nb::object>())
        .def("call", &Caller::call, nb::arg(), any, any, nb::arg())
        .def("call_all", &Caller::call_all, nb::arg(), any, any, nb::arg());
    module.def(
        "size_from", [](const nb::str& what, nb::handle value) { return size_from(text_of(what), value); },
        nb::arg(), any);
    module.def("image_element", [](const nb::dict& fields) {
        return to_python(name_of(image_from(fields).layout.format.element()));
    });
    module.def("image_channels",
               [](const nb::str& order) { return image_format(text_of(order), "float").channels(); });
    module.def("sampler", [](const nb::str& addressing, const nb::str& filter, bool normalized) {
        const auto coordinates = normalized ? Coordinates::normalized : Coordinates::pixels;
        return std::get<std::uint64_t>(sampler(text_of(addressing), text_of(filter), coordinates).value);
    });
    module.def("strict_source", [](const nb::str& code, const nb::dict& keywords) {
        return to_python(strict_source(text_of(code), launch_from_keywords(keywords)));
    });
}

} // namespace lazycl::python
