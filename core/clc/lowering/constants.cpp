// Objects in the constant space.
#include "clc/lowering/declarations.hpp"

#include <algorithm>
#include <cstring>

namespace lazycl::clc {
namespace {

std::string braced_list(const std::vector<std::string>& items) {
    std::string text = "{";
    std::size_t column = 0;
    for (const std::string& item : items) {
        if (&item != items.data()) text += column > 80 ? ",\n    " : ", ";
        column = (column > 80 ? 0 : column) + item.size() + 2;
        text += item;
    }
    return text + "}";
}

std::string byte_list(std::span<const std::uint8_t> bytes) {
    std::vector<std::string> items;
    for (const unsigned byte : bytes) items.push_back(std::to_string(byte));
    return braced_list(items);
}

} // namespace

/// Empty where C has no portable constant for some part, as for a NaN, or where bytes are simpler.
std::optional<std::string> Declarations::typed_initializer(const CType& type, const std::uint8_t* bytes) {
    if (type.is_scalar()) {
        const Scalar scalar = storage_type(type).scalar;
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes, type.size);
        if (!is_finite(scalar, bits)) return {};
        return size_of(scalar) < 4 && !is_signed(scalar) ? std::to_string(bits) : literal(scalar, bits).text;
    }
    if ((!type.is_array() && !type.is_vector()) || type.size == 0) return {};
    std::uint64_t count = type.size / type.element->size;
    // C fills in the zeros at the end of an array.
    const auto is_zero = [&](std::uint64_t index) {
        const std::uint8_t* element = bytes + index * type.element->size;
        return std::all_of(element, element + type.element->size,
                           [](std::uint8_t byte) { return byte == 0; });
    };
    while (type.is_array() && count > 1 && is_zero(count - 1)) --count;
    std::vector<std::string> items;
    for (std::uint64_t i = 0; i < count; ++i) {
        auto item = typed_initializer(*type.element, bytes + i * type.element->size);
        if (!item) return {};
        items.push_back(std::move(*item));
    }
    if (type.is_array()) return braced_list(items);
    return fmt::format("({})({})", this->type(storage_type(type)), join(items));
}

void Declarations::define_as_bytes(const Variable& variable, const std::string& name) {
    std::vector<Relocation> pointers = variable.relocations;
    std::sort(pointers.begin(), pointers.end(), [](auto& a, auto& b) { return a.offset < b.offset; });
    std::string members;
    std::vector<std::string> items;
    std::uint64_t end = 0;
    const auto bytes_to = [&](std::uint64_t offset) {
        if (offset == end) return;
        members += fmt::format("uchar at{}[{}]; ", end, offset - end);
        items.push_back(byte_list(std::span{variable.bytes}.subspan(end, offset - end)));
    };
    for (const Relocation& pointer : pointers) {
        bytes_to(pointer.offset);
        members += fmt::format("constant uchar* at{}; ", pointer.offset);
        items.emplace_back();
        end = pointer.offset + 8;
    }
    bytes_to(variable.type->size);
    constant_lines_.add(fmt::format("struct __attribute__((packed, aligned({}))) lz_{} {{ {}}};",
                                    std::max(variable.alignment, 16U), name, members));
    // What it points at may point back at it.
    if (!pointers.empty()) constant_lines_.add(fmt::format("extern constant struct lz_{0} {0};", name));
    auto item = items.begin();
    for (const Relocation& pointer : pointers) {
        item = std::find(item, items.end(), std::string{});
        *item = fmt::format("(constant uchar*){} + {}", prefix("&", constant(*pointer.target)).text,
                            pointer.addend);
    }
    constant_lines_.add(fmt::format("constant struct lz_{0} {0} = {1};", name, braced_list(items)));
}

Code Declarations::constant(const Variable& variable) {
    if (const auto found = constants_.find(&variable); found != constants_.end()) return found->second;
    const std::string name = claim(variable.is_string ? "string" : variable.name);
    if (const auto initializer = typed_initializer(*variable.type, variable.bytes.data())) {
        constant_lines_.add(fmt::format("{} = {};", this->variable(variable, name), *initializer));
        return constants_[&variable] = {name};
    }
    constants_[&variable] =
        prefix("*", cast(pointer_to(*variable.type, {AddressSpace::constant}), prefix("&", {name})));
    define_as_bytes(variable, name);
    return constants_[&variable];
}

} // namespace lazycl::clc
