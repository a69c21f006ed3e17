#include "array/dtype.hpp"

#include "array/refuse.hpp"
#include "graph/binding.hpp"

namespace lazycl::array {
namespace {

struct DTypeRow {
    std::string_view name;
    Type storage;
};
// clang-format off
constexpr std::array<DTypeRow, 11> dtype_rows{{
    {"bool", Type::u8}, {"int8", Type::i8}, {"uint8", Type::u8}, {"int16", Type::i16}, {"uint16", Type::u16},
    {"int32", Type::i32}, {"uint32", Type::u32}, {"int64", Type::i64}, {"uint64", Type::u64},
    {"float32", Type::f32}, {"float64", Type::f64}}};
// clang-format on

std::size_t bytes_of(DType dtype) { return size_of(storage_of(dtype)); }
bool has_sign(DType dtype) { return is_signed_integer(storage_of(dtype)); }

} // namespace

std::string_view name_of(DType dtype) { return dtype_rows.at(static_cast<std::size_t>(dtype)).name; }
Type storage_of(DType dtype) { return dtype_rows.at(static_cast<std::size_t>(dtype)).storage; }

Kind kind_of(DType dtype) {
    return dtype == DType::boolean ? Kind::boolean : dtype < DType::f32 ? Kind::integer : Kind::real;
}

DType dtype_of(Type type) {
    for (std::size_t i = 1; i < dtype_rows.size(); ++i)
        if (dtype_rows[i].storage == type) return static_cast<DType>(i);
    refuse<DTypeError>("array", "it can't hold {}. Give the blob an integer type, float or double first.",
                       lazycl::name_of(type));
}

Type word_of(DType dtype) {
    constexpr std::array words{Type::u8, Type::u16, Type::u32, Type::u64};
    return words.at(std::countr_zero(bytes_of(dtype)));
}

DType result_type(DType a, DType b) {
    if (a > b) std::swap(a, b);
    if (a == DType::boolean || a == b) return b;
    if (is_real(b)) return is_real(a) || bytes_of(a) <= 2 ? b : DType::f64;
    if (has_sign(b) || !has_sign(a)) return b;
    if (b == DType::u64)
        throw DTypeError{
            fmt::format("no type holds both {} and uint64. Convert one of them with astype.", name_of(a))};
    return static_cast<DType>(static_cast<int>(b) + 1); // the signed type of twice the size
}

DType common_type(std::span<const Operand> operands) {
    DType arrays = DType::boolean, numbers = DType::boolean;
    for (const Operand& operand : operands) {
        if (const auto* array = std::get_if<Array>(&operand.value))
            arrays = result_type(arrays, array->dtype());
        else
            numbers = std::max(numbers, std::get<Scalar>(operand.value).alone);
    }
    return kind_of(numbers) > kind_of(arrays) ? numbers : arrays;
}

DType total_type(std::string_view operation, DType dtype, std::optional<DType> asked) {
    if (asked == DType::boolean) refuse<DTypeError>(operation, "the result's type can't be bool.");
    if (asked || is_real(dtype)) return asked.value_or(dtype);
    return dtype == DType::boolean || has_sign(dtype) ? DType::i64 : DType::u64;
}

std::uint64_t bits_of(std::string_view operation, const Scalar& scalar, DType dtype) {
    const Number& number = scalar.number.get();
    if (dtype == DType::boolean) return graph::convert(number, Type::f64).value_or(0) << 1 != 0;
    if (const auto bits = graph::convert(number, storage_of(dtype))) return *bits;
    refuse(operation, "{} can't hold {}.", name_of(dtype), graph::describe(number));
}

void require_real(std::string_view operation, DType dtype) {
    if (!is_real(dtype))
        refuse<DTypeError>(operation, "it takes float32 or float64, but got {}.", name_of(dtype));
}

} // namespace lazycl::array
