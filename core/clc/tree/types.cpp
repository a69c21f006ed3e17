#include "clc/tree/types.hpp"

#include "clc/tree/tree.hpp"

#include <fmt/core.h>

namespace lazycl::clc {
namespace {

constexpr unsigned scalar_count = static_cast<unsigned>(Scalar::f64) + 1;

struct SharedTypes {
    CType void_{.complete = false};
    CType event{.kind = CType::Kind::event, .size = 8, .alignment = 8};
    CType numeric[scalar_count][17];
    CType images[static_cast<unsigned>(ImageKind::image3d) + 1][3];

    SharedTypes() {
        for (unsigned kind = 1; kind < std::size(images); ++kind)
            for (unsigned access = 0; access < 3; ++access)
                images[kind][access] = {.kind = CType::Kind::pointer,
                                        .size = 8,
                                        .alignment = 8,
                                        .element = &void_,
                                        .pointee = {AddressSpace::global, access == 0},
                                        .holds_pointer = true,
                                        .depth = 1,
                                        .image = static_cast<ImageKind>(kind),
                                        .access = static_cast<ImageAccess>(access)};
        for (unsigned index = 1; index < scalar_count; ++index) {
            for (const unsigned lanes : {1, 2, 3, 4, 8, 16}) {
                CType& type = numeric[index][lanes];
                type.kind = lanes == 1 ? CType::Kind::scalar : CType::Kind::vector;
                type.scalar = static_cast<Scalar>(index);
                type.lanes = lanes;
                type.size = type.alignment = size_of(type.scalar) * (lanes == 3 ? 4 : lanes);
                if (lanes > 1) type.element = &numeric[index][1];
            }
        }
    }
};

const SharedTypes& shared_types() {
    // Never destroyed: work that is still queued at exit may use it.
    static const auto* const types = new SharedTypes;
    return *types;
}

std::string unqualified_name(const CType& type) {
    switch (type.kind) {
    case CType::Kind::scalar: return std::string(name_of(type.scalar));
    case CType::Kind::vector: return fmt::format("{}{}", name_of(type.scalar), type.lanes);
    case CType::Kind::event: return "event_t";
    case CType::Kind::record:
        return fmt::format("{} {}", type.is_union ? "union" : "struct",
                           type.name.empty() ? "<unnamed>" : type.name);
    default: return "void";
    }
}

} // namespace

std::string_view name_of(Scalar scalar) {
    constexpr std::string_view names[] = {"void", "bool", "char",  "uchar", "short", "ushort", "int",
                                          "uint", "long", "ulong", "half",  "float", "double"};
    return names[static_cast<unsigned>(scalar)];
}

std::string_view name_of(AddressSpace space) {
    constexpr std::string_view names[] = {"private", "global", "local", "constant", "generic"};
    return names[static_cast<unsigned>(space)];
}

std::string_view name_of(ImageKind kind) {
    constexpr std::string_view names[] = {
        "", "image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t"};
    return names[static_cast<unsigned>(kind)];
}

std::string_view name_of(ImageAccess access) {
    constexpr std::string_view names[] = {"read_only", "write_only", "read_write"};
    return names[static_cast<unsigned>(access)];
}

std::string_view spelling(Operator op) {
    constexpr std::string_view names[] = {"",  "-",  "~",  "!",  "+",  "-", "*",  "/", "%",  "&",  "|",
                                          "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||"};
    return names[static_cast<unsigned>(op)];
}

std::string spelling(const CType& type, Qualifiers qualifiers) {
    if (type.is_image()) return fmt::format("{} {}", name_of(type.access), name_of(type.image));
    std::string lengths;
    const CType* inner = &type;
    for (; inner->is_array(); inner = inner->element)
        lengths += inner->complete ? fmt::format("[{}]", inner->count) : "[]";
    if (inner->is_pointer())
        return spelling(*inner->element, inner->pointee) + (qualifiers.is_const ? "* const" : "*") + lengths;
    std::string text;
    if (qualifiers.space != AddressSpace::private_) text = fmt::format("{} ", name_of(qualifiers.space));
    if (qualifiers.is_const) text += "const ";
    if (qualifiers.is_volatile) text += "volatile ";
    return text + unqualified_name(*inner) + lengths;
}

const CType* void_type() { return &shared_types().void_; }
const CType* event_type() { return &shared_types().event; }
const CType* image_type(ImageKind kind, ImageAccess access) {
    return &shared_types().images[static_cast<unsigned>(kind)][static_cast<unsigned>(access)];
}
const CType* numeric_type(Scalar scalar, unsigned lanes) {
    return &shared_types().numeric[static_cast<unsigned>(scalar)][lanes];
}

const CType* TypeTable::pointer(const CType* pointee, Qualifiers qualifiers) {
    qualifiers.says_private = false;
    const unsigned key =
        static_cast<unsigned>(qualifiers.space) * 4 + qualifiers.is_const * 2 + qualifiers.is_volatile;
    const CType*& type = derived_[{pointee, CType::Kind::pointer, key}];
    if (!type)
        type = &types_.emplace_back(CType{.kind = CType::Kind::pointer,
                                          .size = 8,
                                          .alignment = 8,
                                          .element = pointee,
                                          .pointee = qualifiers,
                                          .holds_pointer = true,
                                          .depth = pointee->depth + 1});
    return type;
}

const CType* TypeTable::array(const CType* element, std::uint64_t count, bool complete) {
    const CType*& type = derived_[{element, CType::Kind::array, complete ? count : ~std::uint64_t{0}}];
    if (!type)
        type = &types_.emplace_back(CType{.kind = CType::Kind::array,
                                          .complete = complete,
                                          .size = element->size * count,
                                          .alignment = element->alignment,
                                          .element = element,
                                          .count = count,
                                          .holds_pointer = element->holds_pointer,
                                          .depth = element->depth + 1});
    return type;
}

CType* TypeTable::record(std::string name, bool is_union) {
    return &types_.emplace_back(
        CType{.kind = CType::Kind::record, .complete = false, .name = std::move(name), .is_union = is_union});
}

} // namespace lazycl::clc
