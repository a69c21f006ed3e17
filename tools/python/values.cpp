#include "values.hpp"

#include <lazycl/error.hpp>

#include <nanobind/stl/string.h>

#include <cstring>
#include <map>

namespace lazycl::python {
namespace {

std::string text_from(nb::handle text) { return nb::cast<std::string>(text); }

Sizes sizes_from(nb::handle values) {
    Sizes sizes;
    for (const auto value : values) sizes.values.at(sizes.dimensions++) = nb::cast<std::size_t>(value);
    return sizes;
}

template <class Real>
Number real_from(const nb::bytes& bits) {
    if (bits.size() != sizeof(Real)) throw ArgumentError{"a floating-point number has 4 or 8 bytes"};
    Real value{};
    std::memcpy(&value, bits.data(), sizeof value);
    return value;
}

Number number_from(nb::handle number) {
    if (nb::isinstance<nb::float_>(number)) return nb::cast<double>(number);
    if (nb::isinstance<nb::bytes>(number)) {
        const auto bits = nb::cast<nb::bytes>(number);
        return bits.size() == sizeof(float) ? real_from<float>(bits) : real_from<double>(bits);
    }
    if (std::int64_t value = 0; nb::try_cast(number, value)) return value;
    return nb::cast<std::uint64_t>(number);
}

nb::object sizes_to_python(const Sizes& sizes) {
    nb::list values;
    for (std::size_t i = 0; i < sizes.dimensions; ++i) values.append(sizes.values[i]);
    return values;
}

/// A floating-point number goes as its bytes. Widening it, or pickling it as text, could lose a subnormal or
/// a NaN's payload.
nb::object number_to_python(const Number& number) {
    const auto convert = [](auto value) -> nb::object {
        if constexpr (std::is_integral_v<decltype(value)>) return nb::cast(value);
        return nb::bytes(&value, sizeof value);
    };
    return std::visit(convert, number.value);
}

nb::object image_to_python(const Image& image) {
    const auto& [size, format] = image.layout;
    nb::dict fields;
    fields["size"] = nb::make_tuple(size[0], size[1], size[2]);
    fields["order"] = to_python(name_of(format.order));
    fields["type"] = to_python(name_of(format.type));
    if (image.pixels) fields["pixels"] = nb::none();
    return fields;
}

/// None stands for a blob.
nb::object constant_to_python(const Argument::Value& value) {
    if (std::holds_alternative<std::nullptr_t>(value)) return nb::str("null");
    if (const auto* image = std::get_if<Image>(&value)) return image_to_python(*image);
    if (const auto* number = std::get_if<Number>(&value)) return number_to_python(*number);
    if (const auto* space = std::get_if<Space>(&value)) return nb::make_tuple(space->amount, space->in_bytes);
    const auto* lanes = std::get_if<std::vector<Number>>(&value);
    if (lanes == nullptr) return nb::none();
    nb::list list;
    for (const auto& lane : *lanes) list.append(number_to_python(lane));
    return list;
}

/// Calls of the same code share one object, which a pickle then holds once.
using Codes = std::map<const Recipe::Code*, nb::object>;

nb::object recipe_to_python(const Recipe& recipe, Codes& codes) {
    nb::object& code = codes[recipe.code.get()];
    if (!code.is_valid())
        code = recipe.code ? nb::object{nb::bytes(recipe.code->text.data(), recipe.code->text.size())}
                           : nb::none();
    nb::list arguments;
    for (const auto& argument : recipe.arguments)
        arguments.append(nb::make_tuple(argument.name, constant_to_python(argument.value)));
    const Launch& launch = recipe.launch;
    const auto fields = nb::make_tuple(sizes_to_python(launch.global), sizes_to_python(launch.local),
                                       sizes_to_python(launch.offset), launch.kernel, launch.options,
                                       launch.math == Math::native, launch.file, launch.allow_network,
                                       std::string{name_of(launch.bounds)});
    return nb::make_tuple(reinterpret_cast<std::uintptr_t>(recipe.call), recipe.output, code, fields,
                          arguments);
}

template <class E>
bool is_a(const Error* error) {
    return dynamic_cast<const E*>(error) != nullptr;
}

} // namespace

std::string_view text_of(nb::handle text) {
    Py_ssize_t size = PyBytes_Check(text.ptr()) ? PyBytes_Size(text.ptr()) : 0;
    const char* data =
        PyBytes_Check(text.ptr()) ? PyBytes_AsString(text.ptr()) : PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (data == nullptr) throw nb::python_error{};
    return {data, static_cast<std::size_t>(size)};
}

std::string repr_of(nb::handle value) {
    return std::string{text_of(nb::module_::import_("reprlib").attr("repr")(value))};
}

Type type_from(nb::handle name) {
    if (const auto type = type_named(text_from(name))) return *type;
    throw ArgumentError{"'" + text_from(name) + "' is no element type"};
}

Launch launch_from(nb::handle fields) {
    return {.global = sizes_from(fields[0]),
            .local = sizes_from(fields[1]),
            .offset = sizes_from(fields[2]),
            .kernel = text_from(fields[3]),
            .options = text_from(fields[4]),
            .math = nb::cast<bool>(fields[5]) ? Math::native : Math::strict,
            .file = text_from(fields[6]),
            .allow_network = nb::cast<bool>(fields[7]),
            // A pickle of strict version 1 has no such field.
            .bounds = bounds_named(nb::len(fields) > 8 ? text_from(fields[8]) : "").value_or(Bounds::unset)};
}

Image image_from(nb::handle fields) {
    const Sizes size = sizes_from(fields["size"]);
    const ImageFormat format = image_format(text_from(fields["order"]), text_from(fields["type"]));
    if (!nb::borrow<nb::dict>(fields).contains("pixels")) return image(size, format);
    return image(nb::cast<Blob>(fields["pixels"]), size, format);
}

Argument::Value value_from(nb::handle value) {
    if (nb::isinstance<nb::str>(value)) return nullptr;
    if (nb::isinstance<nb::dict>(value)) return image_from(value);
    if (nb::isinstance<Blob>(value)) return nb::cast<Blob>(value);
    if (nb::isinstance<nb::tuple>(value))
        return Space{nb::cast<std::size_t>(value[0]), nb::cast<bool>(value[1])};
    if (!nb::isinstance<nb::list>(value)) return number_from(value);
    std::vector<Number> lanes;
    for (const auto lane : value) lanes.push_back(number_from(lane));
    return lanes;
}

std::vector<Argument> arguments_from(nb::handle pairs) {
    std::vector<Argument> arguments;
    for (const auto pair : pairs) arguments.emplace_back(text_from(pair[0]), value_from(pair[1]));
    return arguments;
}

nb::object to_python(std::string_view text) {
    return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

#define LAZYCL_FIELD(object, name) fields[#name] = (object).name

nb::object to_python(const DeviceInfo& info) {
    constexpr std::array kinds{"cpu", "gpu", "other"};
    const auto& group = info.max_group_size;
    nb::dict fields;
    fields["name"] = to_python(info.name);
    fields["vendor"] = to_python(info.vendor);
    fields["driver"] = to_python(info.driver);
    fields["unfit"] = to_python(info.unfit);
    fields["kind"] = kinds[static_cast<std::size_t>(info.kind)];
    fields["max_group_size"] = nb::make_tuple(group[0], group[1], group[2]);
    // clang-format off
    LAZYCL_FIELD(info, backend); LAZYCL_FIELD(info, compute_units); LAZYCL_FIELD(info, memory_bytes);
    LAZYCL_FIELD(info, doubles); LAZYCL_FIELD(info, strict); LAZYCL_FIELD(info, shares_host_memory);
    LAZYCL_FIELD(info, max_group_items); LAZYCL_FIELD(info, local_bytes); LAZYCL_FIELD(info, constant_bytes);
    LAZYCL_FIELD(info, parameter_bytes); LAZYCL_FIELD(info, private_bytes); LAZYCL_FIELD(info, max_allocation);
    LAZYCL_FIELD(info, address_bits); LAZYCL_FIELD(info, little_endian); LAZYCL_FIELD(info, subnormals);
    LAZYCL_FIELD(info, exact_division); LAZYCL_FIELD(info, atomics64);
    LAZYCL_FIELD(info, normal_floats); LAZYCL_FIELD(info, exact_fma); LAZYCL_FIELD(info, constant_arguments);
    LAZYCL_FIELD(info, images); LAZYCL_FIELD(info, null_buffers);
    LAZYCL_FIELD(info, slow_doubles); LAZYCL_FIELD(info, exact_sums); LAZYCL_FIELD(info, later_language);
    // clang-format on
    return fields;
}

nb::object to_python(const Stats& stats) {
    nb::dict fields;
    // clang-format off
    LAZYCL_FIELD(stats, launches); LAZYCL_FIELD(stats, compiles); LAZYCL_FIELD(stats, uploads);
    LAZYCL_FIELD(stats, downloads); LAZYCL_FIELD(stats, batches); LAZYCL_FIELD(stats, device_bytes);
    LAZYCL_FIELD(stats, peak_device_bytes); LAZYCL_FIELD(stats, idle_bytes); LAZYCL_FIELD(stats, plans);
    LAZYCL_FIELD(stats, spills); LAZYCL_FIELD(stats, pending_nodes); LAZYCL_FIELD(stats, pending_bytes);
    LAZYCL_FIELD(stats, stray_loads);
    // clang-format on
    return fields;
}

#undef LAZYCL_FIELD

nb::object to_python(const Forest& forest) {
    Codes codes;
    nb::list nodes;
    for (const auto& node : forest.nodes) {
        nb::list inputs;
        for (const auto input : node.inputs) inputs.append(input);
        const auto type = reinterpreted_as(node.blob);
        nodes.append(nb::make_tuple(node.id, inputs,
                                    node.recipe ? recipe_to_python(*node.recipe, codes)
                                    : type      ? to_python(name_of(*type))
                                                : nb::cast(node.blob)));
    }
    nb::list roots;
    for (const auto root : forest.roots) roots.append(root);
    return nb::make_tuple(nodes, roots);
}

void raise_in_python(const Error& error) {
    using Row = std::pair<const char*, bool (*)(const Error*)>;
    // Each before its base.
#define LAZYCL_ROW(name) Row(#name, is_a<name>)
    constexpr std::array rows{
        LAZYCL_ROW(CompileError), LAZYCL_ROW(ArgumentError),      LAZYCL_ROW(FileError),
        LAZYCL_ROW(Unsupported),  LAZYCL_ROW(BackendUnavailable), LAZYCL_ROW(InputError),
        LAZYCL_ROW(KernelFault),  LAZYCL_ROW(OutOfMemory),        LAZYCL_ROW(DeviceLost),
        LAZYCL_ROW(Cancelled),    LAZYCL_ROW(EvaluationError),    LAZYCL_ROW(Error)};
#undef LAZYCL_ROW
    const auto* row = std::find_if(rows.begin(), rows.end(), [&](const Row& r) { return r.second(&error); });
    const auto errors = nb::module_::import_("lazycl._errors");
    const nb::object type = errors.attr(row->first);
    PyErr_SetObject(type.ptr(), errors.attr("in_python_words")(type, to_python(error.what())).ptr());
}

} // namespace lazycl::python
