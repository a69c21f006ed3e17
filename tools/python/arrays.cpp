#include "arrays.hpp"

#include "gil.hpp"

#include <lazycl/array_nn.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace lazycl::python {
namespace {

namespace nb = nanobind;
using array::DType;
using AxisList = std::optional<std::vector<int>>;

array::Scalar scalar_from(nb::handle number) {
    if (nb::isinstance<nb::bool_>(number)) return nb::cast<bool>(number);
    if (nb::isinstance<nb::float_>(number)) return nb::cast<double>(number);
    if (!PyLong_Check(number.ptr()) && nb::hasattr(number, "__lazycl_number__")) {
        array::Scalar scalar = 0;
        scalar.number = nb::cast<const VaryingNumber&>(number.attr("__lazycl_number__"));
        if (nb::isinstance(number, nb::float_{0}.type())) scalar.alone = DType::f64;
        return scalar;
    }
    if (std::int64_t value = 0; nb::try_cast(number, value)) return value;
    if (std::uint64_t value = 0; nb::try_cast(number, value)) return value;
    array::Scalar huge = nb::cast<double>(nb::float_(number)); // only a real type can take it
    huge.alone = DType::i64;
    return huge;
}

array::Operand operand_from(nb::handle value) {
    if (nb::isinstance<Array>(value)) return nb::cast<const Array&>(value);
    return scalar_from(value);
}

std::vector<array::Index> indices_from(nb::handle items) {
    using Bound = std::optional<std::int64_t>;
    std::vector<array::Index> indices;
    for (const auto item : items) {
        if (item.is_none())
            indices.emplace_back(array::NewAxis{});
        else if (nb::isinstance<nb::tuple>(item))
            indices.emplace_back(array::Slice{nb::cast<Bound>(item[0]), nb::cast<Bound>(item[1]),
                                              nb::cast<std::int64_t>(item[2])});
        else
            indices.emplace_back(nb::cast<std::int64_t>(item));
    }
    return indices;
}

array::Axes axes_from(const AxisList& axes) { return axes ? array::Axes{*axes} : array::Axes{}; }

void translate_array_error(const std::exception_ptr& thrown, void* /*unused*/) {
    const auto raise = [](const char* name, const Error& error) {
        PyErr_SetString(nb::module_::import_("lazycl.array._errors").attr(name).ptr(), error.what());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const array::IndexError& error) {
        raise("IndexingError", error);
    } catch (const array::DTypeError& error) {
        raise("DTypeError", error);
    }
}

void bind_array_class(nb::module_& module) {
    nb::enum_<DType> dtypes(module, "DType");
    for (int i = 0; i <= static_cast<int>(DType::f64); ++i)
        dtypes.value(array::name_of(static_cast<DType>(i)).data(), static_cast<DType>(i));
    nb::class_<Array>(module, "Array")
        .def("dtype", &Array::dtype)
        .def("shape", &Array::shape)
        .def("size", &Array::size)
        .def("blob", &Array::blob)
        .def("with_elements", &Array::with_elements)
        .def("on", &Array::on);
    module.def(
        "from_blob",
        [](const Runtime& lz, const Blob& blob, const array::Shape& shape) {
            return Array{lz, blob, shape};
        },
        Waits{});
    module.def("full", [](const Runtime& lz, const array::Shape& shape, nb::handle value, DType dtype) {
        return array::full(lz, shape, scalar_from(value), dtype);
    });
    module.def("elementwise", [](std::string_view name, const nb::list& values) {
        std::vector<array::Operand> operands;
        for (const auto value : values) operands.push_back(operand_from(value));
        return array::elementwise(name, operands);
    });
    module.def("slice",
               [](const Array& x, nb::handle items) { return array::slice(x, indices_from(items)); });
    module.def("assign", [](const Array& x, nb::handle items, nb::handle value) {
        return array::assign(x, indices_from(items), operand_from(value));
    });
}

void bind_array_functions(nb::module_& module) {
#define LAZYCL_BIND(name) module.def(#name, &array::name)
#define LAZYCL_BIND_WAITING(name) module.def(#name, &array::name, Waits{})
    // clang-format off
    LAZYCL_BIND(result_type); LAZYCL_BIND(astype); LAZYCL_BIND(arange); LAZYCL_BIND(uniform); LAZYCL_BIND(normal);
    LAZYCL_BIND(integers); LAZYCL_BIND(reshape); LAZYCL_BIND(reshape_copies); LAZYCL_BIND(permute_dims);
    LAZYCL_BIND(matrix_transpose); LAZYCL_BIND(broadcast_to); LAZYCL_BIND(broadcast_shapes); LAZYCL_BIND(concat);
    LAZYCL_BIND(stack); LAZYCL_BIND(matmul); LAZYCL_BIND(vecdot); LAZYCL_BIND(cumulative_sum);
    LAZYCL_BIND(cumulative_prod); LAZYCL_BIND(sort); LAZYCL_BIND(argsort); LAZYCL_BIND(searchsorted);
    LAZYCL_BIND_WAITING(gather); LAZYCL_BIND_WAITING(take); LAZYCL_BIND_WAITING(take_along_axis);
    LAZYCL_BIND_WAITING(flatnonzero); LAZYCL_BIND_WAITING(repeat);
    // clang-format on
#undef LAZYCL_BIND
#undef LAZYCL_BIND_WAITING
    for (const auto& [name, add] : {std::pair{"scatter_add", &array::scatter_add},
                                    std::pair{"scatter_add_along_axis", &array::scatter_add_along_axis}})
        module.def(name, [add = add](const Array& x, const Array& indices, nb::handle values, int axis) {
            const array::Operand operand = operand_from(values);
            return without_gil([&] { return add(x, indices, operand, axis); });
        });
    module.def("top_k", [](const Array& x, std::int64_t k, int axis, bool largest) {
        const auto [values, indices] = array::top_k(x, k, axis, largest);
        return std::vector{values, indices};
    });
    module.def("unique", [](const Array& x) {
        const auto [values, indices, inverse, counts] = without_gil([&] { return array::unique(x); });
        return std::vector{values, indices, inverse, counts};
    });
}

void bind_array_reductions(nb::module_& module) {
    using Reduce = Array (*)(const Array&, const array::Axes&, bool);
    for (const auto& [name, reduce] :
         std::initializer_list<std::pair<const char*, Reduce>>{{"min", array::min},
                                                               {"max", array::max},
                                                               {"argmin", array::argmin},
                                                               {"argmax", array::argmax},
                                                               {"all", array::all},
                                                               {"any", array::any},
                                                               {"mean", array::mean},
                                                               {"exact_sum", array::exact_sum}})
        module.def(name, [reduce = reduce](const Array& x, const AxisList& axes, bool keepdims) {
            return reduce(x, axes_from(axes), keepdims);
        });
    for (const auto& [name, total] : {std::pair{"sum", &array::sum}, std::pair{"prod", &array::prod}})
        module.def(name, [total = total](const Array& x, const AxisList& axes, bool keepdims,
                                         std::optional<DType> dtype) {
            return total(x, axes_from(axes), keepdims, dtype);
        });
    module.def("var", [](const Array& x, const AxisList& axes, bool keepdims, double correction) {
        return array::var(x, axes_from(axes), keepdims, correction);
    });
}

void bind_layers(nb::module_& module) {
    namespace nn = array::nn;
    module.def("softmax", &nn::softmax).def("log_softmax", &nn::log_softmax);
    module.def("layer_norm", &nn::layer_norm).def("rms_norm", &nn::rms_norm);
    module.def("gelu", &nn::gelu).def("gelu_tanh", &nn::gelu_tanh).def("silu", &nn::silu);
    module.def("attention",
               [](const Array& q, const Array& k, const Array& v, bool causal, std::optional<double> scale) {
                   return nn::attention(q, k, v, {causal, scale});
               });
    nb::class_<nn::AttentionCache>(module, "AttentionCache")
        .def(nb::init<>())
        .def("copy", [](const nn::AttentionCache& cache) { return cache; })
        .def("attend", &nn::AttentionCache::attend)
        .def("length", &nn::AttentionCache::length);
}

} // namespace

void bind_arrays() {
    auto module = nb::borrow<nb::module_>(PyImport_AddModule("lazycl._arrays"));
    nb::register_exception_translator(translate_array_error);
    bind_array_class(module);
    bind_array_functions(module);
    bind_array_reductions(module);
    bind_layers(module);
}

} // namespace lazycl::python
