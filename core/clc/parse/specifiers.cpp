// What a declaration starts with: storage classes, qualifiers, attributes and a type.
#include "clc/parse/parser.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::clc {
namespace {

const CType* predefined_type(std::string_view name) {
    if (name == "size_t" || name == "uintptr_t") return numeric_type(Scalar::u64);
    if (name == "ptrdiff_t" || name == "intptr_t") return numeric_type(Scalar::i64);
    if (name == "cl_mem_fence_flags") return numeric_type(Scalar::u32);
    if (name == "event_t") return event_type();
    return name.size() >= 4 ? numeric_type_named(name) : nullptr;
}

/// An atomic type is the plain one. A plain access beside an atomic one is a race, as it is under 1.2.
const CType* later_type(std::string_view name) {
    if (name == "memory_order" || name == "memory_scope") return numeric_type(Scalar::u32);
    if (name == "atomic_flag") return numeric_type(Scalar::i32);
    const CType* plain = name.starts_with("atomic_") ? name == "atomic_int" ? numeric_type(Scalar::i32)
                                                                            : predefined_type(name.substr(7))
                                                     : nullptr;
    return plain && is_later_name(name) ? plain : nullptr;
}

/// Ignoring one of these would change what the program computes.
constexpr std::string_view refused_attributes[] = {"vector_size",       "mode", "address_space", "cleanup",
                                                   "transparent_union", "alias"};

} // namespace

std::optional<Parser::Qualified> Parser::typedef_name(const Token& token) {
    if (!token.is_identifier() || token.name->word != Word::none) return std::nullopt;
    const Symbol* symbol = symbols_.find(token.name);
    Qualified found = symbol ? symbol->alias : Qualified{predefined_type(token.text())};
    if (!symbol && !found.type && options_.version >= 200) found.type = later_type(token.text());
    if (!symbol && !found.type) {
        found = image_or_sampler(token.text());
        has_images_ |= found.type != nullptr;
    }
    return found.type ? std::optional(found) : std::nullopt;
}

bool Parser::starts_type(std::size_t ahead) {
    const Word word = peek(ahead).name->word;
    return word == Word::none ? typedef_name(peek(ahead)).has_value() : word <= Word::attribute;
}

bool Parser::starts_declaration() {
    const Word word = peek().name->word;
    return word == Word::none ? starts_type() : word <= Word::static_assert_;
}

void Parser::add_qualifiers(Qualifiers& qualifiers, Qualifiers added, Location at) const {
    if (added.space != AddressSpace::private_) {
        if (qualifiers.space != AddressSpace::private_ && qualifiers.space != added.space)
            checker_.fail(at, "a type can't be both {} and {}", name_of(qualifiers.space),
                          name_of(added.space));
        qualifiers.space = added.space;
    }
    qualifiers.says_private |= added.says_private;
    qualifiers.is_const |= added.is_const;
    qualifiers.is_volatile |= added.is_volatile;
}

// qualifier: const | volatile | restrict | private | global | local | constant | generic
bool Parser::qualifier(Qualifiers& qualifiers) {
    const Word word = peek().name->word;
    if (word < Word::const_ || word > Word::generic) return false;
    const int space = std::max(static_cast<int>(word) - static_cast<int>(Word::private_), 0);
    add_qualifiers(qualifiers,
                   {static_cast<AddressSpace>(space), word == Word::const_, word == Word::volatile_,
                    word == Word::private_ && options_.version >= 200},
                   take().location);
    return true;
}

const CType* Parser::basic_type(std::span<const Word> words, Location at) const {
    const auto count = [&](Word word) {
        return static_cast<std::size_t>(std::count(words.begin(), words.end(), word));
    };
    if (words.size() == 1) {
        if (words[0] == Word::void_) return void_type();
        if (words[0] == Word::bool_) return numeric_type(Scalar::boolean);
        if (words[0] == Word::float_) return numeric_type(Scalar::f32);
        if (words[0] == Word::double_) return numeric_type(Scalar::f64);
    }
    const std::size_t signs = count(Word::signed_) + count(Word::unsigned_);
    const std::size_t chars = count(Word::char_), shorts = count(Word::short_);
    const std::size_t ints = count(Word::int_), longs = count(Word::long_);
    if (longs > 0 && count(Word::double_) > 0) checker_.fail(at, "long double is not part of OpenCL C");
    if (signs + chars + shorts + ints + longs != words.size() || signs > 1 || longs > 2 || chars + ints > 1 ||
        chars + shorts + (longs > 0) > 1)
        checker_.fail(at, "these words don't make one type");
    return numeric_type(integer_scalar(chars ? 1 : shorts ? 2 : longs ? 8 : 4, count(Word::unsigned_) == 0));
}

// named-type: record-specifier | enum-specifier | typeof ( type-name | expression ) | typedef-name
bool Parser::named_type(Specifiers& specifiers, Qualified& named) {
    const Word word = peek().name->word;
    if (word == Word::struct_ || word == Word::union_) {
        named.type = record_specifier(specifiers);
    } else if (word == Word::enum_) {
        named.type = enum_specifier();
    } else if (accept(Word::typeof_)) {
        named.type = type_or_operand(true);
    } else if (const std::optional<Qualified> alias = typedef_name(peek())) {
        named = *alias;
        take();
        // Only `half*` has always been there.
        has_later_language_ |=
            named.type->scalar == Scalar::f16 && (named.type->is_vector() || !peek().is("*"));
    }
    return named.type != nullptr;
}

// specifiers: (storage-class | inline | kernel | qualifier | attributes | type-word | named-type)+
Parser::Specifiers Parser::specifiers(bool storage_allowed) {
    const Level level(*this);
    const Location at = peek().location;
    Specifiers result;
    Qualifiers qualifiers;
    std::vector<Word> words;
    std::optional<ImageAccess> access;
    for (;;) {
        const Token& token = peek();
        const Word word = token.name->word;
        if (word == Word::attribute) {
            attributes(result.attributes);
        } else if (word >= Word::void_ && word <= Word::unsigned_) {
            words.push_back(take().name->word);
        } else if (word >= Word::typedef_ && word <= Word::kernel) {
            const bool is_storage = word != Word::inline_ && word != Word::kernel;
            if ((!storage_allowed && word != Word::auto_) || (is_storage && result.storage != Word::none))
                checker_.fail(token.location, "'{}' is not allowed here", token.text());
            if (is_storage) result.storage = word;
            result.is_kernel |= word == Word::kernel;
            take();
        } else if (words.empty() && (!result.base.type || result.base.type->is_image()) &&
                   access_qualifier(access)) {
            continue;
        } else if (!qualifier(qualifiers) &&
                   (result.base.type || !words.empty() || !named_type(result, result.base))) {
            break;
        }
    }
    if (result.base.type && !words.empty())
        checker_.fail(at, "these words don't make one type. Is a ';' missing?");
    if (!words.empty()) result.base.type = basic_type(words, at);
    if (!result.base.type && at_name()) fail_unknown(peek(), "type");
    if (!result.base.type) fail_expected("a type");
    add_qualifiers(result.base.qualifiers, qualifiers, at);
    apply_access(result.base, access, at);
    return result;
}

std::int64_t Parser::bounded_constant(std::string_view what, std::int64_t low, std::int64_t high) {
    const Location at = peek().location;
    const std::int64_t number = checker_.integer_constant(conditional(), what);
    if (number < low || number > high)
        checker_.fail(at, "{} must be from {} to {}, not {}", what, low, high, number);
    return number;
}

// attributes: (__attribute__ (( [attribute], ... )))*
void Parser::attributes(Attributes& found) {
    while (accept(Word::attribute)) {
        expect("(");
        expect("(");
        do {
            if (peek().is_identifier()) attribute(found);
        } while (accept(","));
        expect(")");
        expect(")");
    }
}

// attribute: name [( arguments )]
void Parser::attribute(Attributes& found) {
    const Token& token = take();
    const std::string_view name = attribute_name(token.text());
    const bool has_arguments = peek().is("(") && !peek(1).is(")");
    const auto argument = [&](std::string_view before, std::int64_t low, std::int64_t high) {
        expect(before);
        return static_cast<std::uint32_t>(
            bounded_constant(fmt::format("the argument of '{}'", name), low, high));
    };
    const auto alignment = [&] {
        const std::uint32_t bytes = argument("(", 1, 1 << 16);
        if (!std::has_single_bit(bytes)) checker_.fail(token.location, "an alignment must be a power of two");
        return bytes;
    };
    if (name == "aligned" && has_arguments) {
        found.aligned = std::max(found.aligned, alignment());
    } else if (name == "lazycl_pack") {
        found.pack = alignment();
    } else if (name == "ext_vector_type") {
        found.vector_lanes = argument("(", 2, 16);
    } else if (name == "opencl_unroll_hint" && has_arguments) {
        found.unroll = std::max(argument("(", 0, INT32_MAX), 1u);
    } else if (name == "intel_reqd_sub_group_size" && options_.version >= 200 && !options_.native) {
        if (const std::uint32_t size = argument("(", 1, INT32_MAX); size != sub_group_items)
            checker_.refuse(token.location, "a sub-group has {} work-items, so '{}' can't ask for {}",
                            sub_group_items, name, size);
    } else if (name == "reqd_work_group_size") {
        found.required_local = {argument("(", 1, INT32_MAX), argument(",", 1, INT32_MAX),
                                argument(",", 1, INT32_MAX)};
    } else {
        if (std::find(std::begin(refused_attributes), std::end(refused_attributes), name) !=
            std::end(refused_attributes))
            checker_.refuse(token.location, "the attribute '{}' is not supported", name);
        if (name == "aligned") found.aligned = std::max(found.aligned, 16u);
        if (name == "opencl_unroll_hint") found.unroll = 0;
        found.packed |= name == "packed";
        found.always_inline |= name == "always_inline";
        found.noinline |= name == "noinline";
        found.overloadable |= name == "overloadable";
        if (peek().is("(")) skip_brackets();
        return;
    }
    expect(")");
}

} // namespace lazycl::clc
