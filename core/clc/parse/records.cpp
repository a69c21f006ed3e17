// Structs, unions and enums.
#include "clc/limits.hpp"
#include "clc/parse/parser.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

std::uint64_t round_up(std::uint64_t size, std::uint64_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

/// The first name that occurs twice, among the members of anonymous members too.
std::string_view repeated_member(const CType& record, std::unordered_set<std::string_view>& seen) {
    for (const Field& field : record.fields) {
        if (!field.name.empty() && !seen.insert(field.name).second) return field.name;
        if (field.name.empty())
            if (const std::string_view name = repeated_member(*field.type, seen); !name.empty()) return name;
    }
    return {};
}

} // namespace

Parser::Tag* Parser::find_tag(const Token& name, Word keyword, bool innermost_only) {
    Tag* tag = tags_.find(name.name, innermost_only);
    if (tag && tag->keyword != keyword)
        checker_.fail(name.location, "'{}' is the tag of another kind of type", name.text());
    return tag;
}

// record-specifier: (struct | union) attributes [tag] [{ member-declarations } attributes]
const CType* Parser::record_specifier(Specifiers& specifiers) {
    const Token& keyword = take();
    const Word word = keyword.name->word;
    Attributes found;
    attributes(found);
    CType* record = nullptr;
    if (peek().is("{")) {
        record = specifiers.untagged = program_.types.record("", word == Word::union_);
    } else {
        const Token& name = expect_name("a tag or '{'");
        const bool defines = peek().is("{");
        if (!defines) check_not_refused(name);
        if (!find_tag(name, word, defines || peek().is(";")))
            tags_.add(name.name, {word, program_.types.record(name.name->text, word == Word::union_)});
        Tag& tag = *tags_.find(name.name);
        record = tag.record;
        if (!defines) return record;
        if (tag.defined) checker_.fail(name.location, "'{}' is already defined", spelling(*record));
        tag.defined = true;
    }
    const std::vector<Declarator> members = member_declarations();
    attributes(found);
    lay_out(*record, members, found, keyword.location);
    return record;
}

// member-declarations: { (specifiers [declarator, ...] ;)* }
std::vector<Parser::Declarator> Parser::member_declarations() {
    std::vector<Declarator> members;
    expect("{");
    while (!accept("}")) {
        if (accept(";")) continue;
        const Location at = peek().location;
        const Specifiers shared = specifiers(false);
        if (peek().is(";") && shared.untagged)
            members.push_back({nullptr, at, shared.base, shared.attributes});
        for (bool more = !peek().is(";"); more; more = accept(",")) {
            if (!peek().is(":")) members.push_back(declarator(shared, true));
            if (peek().is(":")) checker_.fail(peek().location, "bit-fields are not part of OpenCL C");
        }
        if (members.size() > limits::members)
            checker_.fail(at, "more members than the limit of {}", limits::members);
        expect(";");
    }
    return members;
}

void Parser::lay_out(CType& record, const std::vector<Declarator>& members, const Attributes& attributes,
                     Location at) {
    CType laid = record;
    laid.size = 0;
    laid.alignment = std::max(attributes.aligned, 1u);
    laid.custom_layout = attributes.aligned != 0;
    for (const Declarator& member : members) {
        const CType* type = member.declared.type;
        const Qualifiers qualifiers = member.declared.qualifiers;
        if (member.is_function) checker_.fail(member.location, "a member can't be a function");
        if (qualifiers.space != AddressSpace::private_)
            checker_.fail(member.location, "a member can't have an address space");
        if (type->is_array() && !type->complete && &member == &members.back())
            type = array_of(type->element, 0, at);
        check_object_type(*type, member.location, "a member");

        std::uint32_t alignment = member.declared.alignment ? member.declared.alignment : type->alignment;
        if (attributes.packed || member.attributes.packed) alignment = 1;
        alignment = std::max(alignment, member.attributes.aligned);
        if (attributes.pack) alignment = std::min(alignment, attributes.pack);
        const std::uint64_t offset = laid.is_union ? 0 : round_up(laid.size, alignment);
        laid.fields.push_back({member.name ? member.name->text : "", type, offset, qualifiers.is_const,
                               qualifiers.is_volatile});
        laid.size = std::max(laid.size, offset + type->size);
        laid.alignment = std::max(laid.alignment, alignment);
        laid.custom_layout |= alignment != type->alignment;
        laid.holds_pointer |= type->holds_pointer;
        laid.depth = std::max(laid.depth, type->depth + 1);
    }
    laid.size = round_up(laid.size, laid.alignment);
    laid.complete = true;
    if (laid.size > limits::object_bytes)
        checker_.fail(at, "this type is larger than the limit of {} MiB", limits::object_bytes >> 20);
    if (laid.depth > limits::nesting)
        checker_.fail(at, "this type nests deeper than the limit of {}", limits::nesting);
    std::unordered_set<std::string_view> seen;
    if (const std::string_view name = repeated_member(laid, seen); !name.empty())
        checker_.fail(at, "there are two members named '{}'", name);
    if (seen.size() > limits::members)
        checker_.fail(at, "more members than the limit of {}", limits::members);
    record = std::move(laid);
    program_.records.push_back(&record);
}

// enumerators: (name attributes [= conditional]), ... [,] }
const CType* Parser::enumerators() {
    __int128_t next = 0, lowest = 0, highest = 0;
    std::vector<const Name*> past_int;
    do {
        const Token& name = expect_name("the name of an enumerator");
        Attributes ignored;
        attributes(ignored);
        if (accept("=")) {
            const Expr* given = conditional();
            next = checker_.integer_constant(given, "an enumerator");
            if (given->type->scalar == Scalar::u64) next = static_cast<std::uint64_t>(next);
        }
        lowest = std::min(lowest, next);
        highest = std::max(highest, next);
        if (highest > (lowest < 0 ? INT64_MAX : UINT64_MAX))
            checker_.fail(name.location, "the values of this enum don't fit in 64 bits");
        const bool wide = next < INT32_MIN || next > UINT32_MAX;
        const bool is_int = !wide && next <= INT32_MAX;
        declare(name.name, name.location,
                {.enumerator_type = numeric_type(integer_scalar(wide ? 8 : 4, is_int || next < 0)),
                 .enumerator = wide ? static_cast<std::uint64_t>(next) : static_cast<std::uint32_t>(next)});
        if (!is_int) past_int.push_back(name.name);
        ++next;
    } while (accept(",") && !peek().is("}"));
    expect("}");
    if (lowest >= INT32_MIN && highest <= UINT32_MAX) return numeric_type(integer_scalar(4, lowest < 0));
    has_later_language_ = true;
    const CType* type = numeric_type(integer_scalar(8, lowest < 0));
    for (const Name* name : past_int) symbols_.find(name)->enumerator_type = type;
    return type;
}

// enum-specifier: enum attributes [tag] [{ enumerators attributes]
const CType* Parser::enum_specifier() {
    take();
    Attributes ignored;
    attributes(ignored);
    const Token* tag = peek().is("{") ? nullptr : &expect_name("a tag or '{'");
    const Tag* known = tag ? find_tag(*tag, Word::enum_, peek().is("{")) : nullptr;
    if (!accept("{")) {
        if (!known) fail_unknown(*tag, "enum");
        return known->enumeration;
    }
    if (known) checker_.fail(tag->location, "'enum {}' is already defined", tag->text());
    const CType* type = enumerators();
    attributes(ignored);
    if (tag) tags_.add(tag->name, {.keyword = Word::enum_, .enumeration = type});
    return type;
}

} // namespace lazycl::clc
