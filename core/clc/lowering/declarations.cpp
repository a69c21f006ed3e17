#include "clc/lowering/declarations.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::clc {
namespace {

/// Compilers keep leading underscores for themselves, and differ over `$` and letters outside ASCII.
std::string plain_name(std::string_view name) {
    std::string plain(name.substr(0, 60));
    for (char& c : plain)
        if (c == '$' || (c & 0x80) != 0) c = 'x';
    return plain.empty() || plain[0] == '_' ? "v" + plain : plain;
}

std::string qualifier_text(Qualifiers qualifiers) {
    std::string text = qualifiers.is_const && qualifiers.space != AddressSpace::constant ? "const " : "";
    if (qualifiers.space == AddressSpace::private_) return text;
    return fmt::format("{} {}{}", name_of(qualifiers.space), text, qualifiers.is_volatile ? "volatile " : "");
}

} // namespace

const CType& storage_type(const CType& type) {
    if (type.scalar == Scalar::boolean) return *numeric_type(Scalar::u8);
    if (type.scalar == Scalar::f16) return *numeric_type(Scalar::u16, type.lanes);
    return type.lanes == 3 ? *numeric_type(type.scalar, 4) : type;
}

bool in_memory(const Variable& variable) {
    return variable.address_taken || variable.qualifiers.space != AddressSpace::private_ ||
           variable.type->is_array() || variable.type->is_record();
}

std::string Declarations::claim(std::string_view users_name) {
    const std::string stem = plain_name(users_name);
    std::string name = stem + "_";
    for (std::size_t n = 2; !names_.insert(name).second; n = n < 9 ? n + 1 : std::max(n + 1, names_.size()))
        name = fmt::format("{}{}_", stem, n);
    return name;
}

std::string Declarations::type(const CType& type) {
    if (type.is_void()) return "void";
    if (!type.is_numeric()) return object(type);
    scalars_.insert(type.scalar);
    return spelling(type);
}

std::string Declarations::value(const CType& type, const std::string& name) {
    return type.is_numeric() ? this->type(type) + " " + name : object(type, name);
}

std::string Declarations::object(const CType& type, std::string name, Qualifiers qualifiers) {
    if (type.is_array()) {
        if (name.starts_with('*')) name = "(" + name + ")";
        name += type.complete ? fmt::format("[{}]", type.count) : "[]";
        return object(*type.element, std::move(name), qualifiers);
    }
    if (type.is_pointer()) {
        const std::string own = qualifier_text(qualifiers) + name;
        return object(*type.element, own.empty() || own[0] == '*' ? "*" + own : "* " + own, type.pointee);
    }
    std::string base;
    if (type.is_record())
        base = record(type);
    else if (type.is_numeric())
        base = punning_ ? alias(storage_type(type)) : this->type(storage_type(type));
    else
        base = type.is_void() ? "uchar" : "ulong";
    return qualifier_text(qualifiers) + base + (name.empty() || name[0] == '*' ? "" : " ") + name;
}

std::string Declarations::variable(const Variable& variable, const std::string& name) {
    const CType& type = *variable.type;
    if (!in_memory(variable)) return value(type, name);
    Qualifiers qualifiers = variable.qualifiers;
    qualifiers.is_const = false;
    // Local memory is zeroed by words. Arrays that are cast to vectors work on drivers that align generously.
    std::uint32_t alignment = std::max(variable.alignment, qualifiers.space == AddressSpace::local ? 4U : 1U);
    if (punning_)
        alignment =
            std::max<std::uint64_t>(alignment, std::bit_floor(std::min<std::uint64_t>(type.size, 64)));
    const std::string text = object(type, name, qualifiers);
    return alignment > type.alignment ? fmt::format("{} __attribute__((aligned({})))", text, alignment)
                                      : text;
}

std::string Declarations::alias(const CType& type, unsigned alignment) {
    const std::string plain = this->type(type);
    std::string name = "lz_" + plain + (alignment != 0 ? fmt::format("_at{}", alignment) : "");
    const std::string aligned = alignment != 0 ? fmt::format(", aligned({})", alignment) : "";
    if (!aliases_.contains(name))
        aliases_[name] = fmt::format("typedef {} __attribute__((may_alias{})) {};", plain, aligned, name);
    return name;
}

std::string Declarations::member(const CType& record, const Field& field) {
    const std::string plain = plain_name(field.name);
    return plain == field.name ? plain + "_" : fmt::format("{}_{}", plain, &field - record.fields.data());
}

std::string Declarations::record(const CType& type) {
    std::string& name = record_names_[&type];
    if (name.empty()) {
        name = (type.is_union ? "union " : "struct ") + claim(type.name);
        records_.push_back(&type);
    }
    return name;
}

Code Declarations::zero(const CType& type) {
    if (type.is_scalar()) return literal(type.scalar, 0);
    if (type.is_vector()) return vector_of(this->type(type), std::array{literal(type.scalar, 0)});
    if (type.is_record()) return {fmt::format("({}){}", record(type), zero_initializer(type))};
    return cast(object(type), literal(Scalar::i32, 0));
}

std::string Declarations::zero_initializer(const CType& type) {
    if (type.size == 0) return "{}";
    if (type.is_array()) return "{" + zero_initializer(*type.element) + "}";
    if (type.is_union) return "{{0}}";
    if (type.is_record()) return "{" + zero_initializer(*type.fields.front().type) + "}";
    return zero(storage_type(type)).text;
}

void Declarations::define(const CType& type, std::set<const CType*>& defined, Lines& lines) {
    if (type.is_array()) return define(*type.element, defined, lines);
    if (!type.is_record() || !type.complete || !defined.insert(&type).second) return;
    for (const Field& field : type.fields) define(*field.type, defined, lines);

    lines.open(record(type));
    // Only the first member of a union is initialised.
    if (type.is_union) lines.add(fmt::format("uchar bytes[{}];", type.size));
    std::uint64_t end = 0;
    const auto pad_to = [&](std::uint64_t offset) {
        if (!type.is_union && offset > end) lines.add(fmt::format("uchar padding{}[{}];", end, offset - end));
    };
    for (const Field& field : type.fields) {
        pad_to(field.offset);
        lines.add(object(*field.type, member(type, field)) + ";");
        end = field.offset + field.type->size;
    }
    pad_to(type.size);
    std::vector<std::string> attributes;
    if (type.custom_layout) attributes.push_back(fmt::format("packed, aligned({})", type.alignment));
    if (punning_) attributes.emplace_back("may_alias");
    lines.close(attributes.empty() ? ";" : fmt::format(" __attribute__(({}));", join(attributes)));
}

std::string Declarations::text() {
    Lines definitions;
    std::set<const CType*> defined;
    // NOLINTNEXTLINE(modernize-loop-convert): a definition may name more records
    for (std::size_t i = 0; i < records_.size(); ++i) define(*records_[i], defined, definitions);
    Lines lines;
    for (const auto& entry : aliases_) lines.add(entry.second);
    for (const CType* type : records_) lines.add(record(*type) + ";");
    lines.append(definitions);
    lines.append(constant_lines_);
    return lines.text();
}

} // namespace lazycl::clc
