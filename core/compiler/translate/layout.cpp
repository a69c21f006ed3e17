// How the user's types are held in values, and moved in memory.
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {
namespace {

/// A type with more bytes than this is copied by a loop.
constexpr std::uint64_t most_bytes_in_fragments = 512;

/// Covers [from, to) with the widest aligned integers that fit.
void add_words(std::vector<Fragment>& fragments, std::uint64_t from, std::uint64_t to) {
    while (from < to) {
        unsigned bytes = 4;
        while (from % bytes != 0 || from + bytes > to) bytes /= 2;
        fragments.push_back({from, bytes, i32});
        from += bytes;
    }
}

void add_fragments(std::vector<Fragment>& fragments, const CType& type, std::uint64_t offset) {
    if (type.size == 0) return;
    if (type.is_union || (type.is_array() && type.element->size < 4)) {
        add_words(fragments, offset, offset + type.size);
    } else if (type.is_record()) {
        std::uint64_t end = offset;
        for (const clc::Field& field : type.fields) {
            add_words(fragments, end, offset + field.offset);
            add_fragments(fragments, *field.type, offset + field.offset);
            end = offset + field.offset + field.type->size;
        }
        add_words(fragments, end, offset + type.size);
    } else if (type.is_array() || type.is_vector()) {
        for (std::uint64_t at = 0; at < type.size; at += type.element->size)
            add_fragments(fragments, *type.element, offset + at);
    } else {
        const bool real = type.scalar == Scalar::f32 || type.scalar == Scalar::f64;
        fragments.push_back(
            {offset, static_cast<unsigned>(type.size), real ? type_for(type.scalar) : integer_of(type.size)});
    }
}

} // namespace

ValueType type_for(Scalar scalar) {
    switch (scalar) {
    case Scalar::boolean: return boolean;
    case Scalar::f16:
    case Scalar::f32: return f32;
    case Scalar::f64: return f64;
    default: return integer_of(size_of(scalar));
    }
}

std::vector<ValueType> types_for(const CType& type) {
    if (type.is_void()) return {};
    if (type.is_pointer() || type.is_record()) return {i32, i64};
    std::vector<ValueType> types(type.lanes, type.is_numeric() ? type_for(type.scalar) : i64);
    return types;
}

Lanes across(const std::vector<Lanes>& operands, unsigned lane) {
    Lanes lanes;
    for (const Lanes& operand : operands) lanes.push_back(operand[lane]);
    return lanes;
}

std::vector<Fragment> fragments_of(const CType& type) {
    std::vector<Fragment> fragments;
    if (type.size <= most_bytes_in_fragments) add_fragments(fragments, type, 0);
    return fragments;
}

} // namespace lazycl::compiler
