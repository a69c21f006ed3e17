// Calls of the user's functions and of built-ins.
#include "clc/parse/checker.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

/// What the name of a convert_*, as_*, vload* or vstore* spells out.
struct SpeltName {
    ExprKind kind = ExprKind::builtin;
    Builtin builtin{};
    const CType* type = nullptr;
    std::uint8_t width = 1;
    bool aligned = false;
    bool saturate = false;
    std::optional<Rounding> rounding;
};

bool drop_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    if (found) text.remove_prefix(prefix.size());
    return found;
}

bool drop_suffix(std::string_view& text, std::string_view suffix) {
    const bool found = text.ends_with(suffix);
    if (found) text.remove_suffix(suffix.size());
    return found;
}

std::optional<SpeltName> decode_name(std::string_view name) {
    SpeltName spelt;
    if (drop_prefix(name, "as_")) {
        spelt.kind = ExprKind::reinterpret;
        spelt.type = numeric_type_named(name);
        if (name == "size_t" || name == "uintptr_t") spelt.type = numeric_type(Scalar::u64);
        if (name == "ptrdiff_t" || name == "intptr_t") spelt.type = numeric_type(Scalar::i64);
        return spelt.type ? std::optional(spelt) : std::nullopt;
    }
    constexpr std::string_view roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    for (unsigned i = 0; i < 4 && !spelt.rounding; ++i)
        if (drop_suffix(name, roundings[i])) spelt.rounding = static_cast<Rounding>(i);
    if (drop_prefix(name, "convert_")) {
        spelt.kind = ExprKind::convert;
        spelt.saturate = drop_suffix(name, "_sat");
        spelt.type = numeric_type_named(name);
        if (!spelt.type || (spelt.saturate && is_float(spelt.type->scalar))) return std::nullopt;
        return spelt;
    }
    const bool stores = drop_prefix(name, "vstore");
    if (!stores && !drop_prefix(name, "vload")) return std::nullopt;
    spelt.aligned = drop_prefix(name, "a_half");
    const bool half = spelt.aligned || drop_prefix(name, "_half");
    const CType* shape = numeric_type_named(fmt::format("int{}", name));
    if (!shape || (!half && shape->is_scalar()) || (spelt.rounding && !(half && stores))) return std::nullopt;
    spelt.width = shape->lanes;
    spelt.builtin = half ? (stores ? Builtin::vstore_half : Builtin::vload_half)
                         : (stores ? Builtin::vstore : Builtin::vload);
    return spelt;
}

bool admits(BuiltinTypes types, Scalar scalar) {
    const bool integer = is_integer(scalar) && scalar != Scalar::boolean;
    const bool word = integer && size_of(scalar) >= 4;
    switch (types) {
    case BuiltinTypes::none: return false;
    case BuiltinTypes::floats: return is_float(scalar);
    case BuiltinTypes::float_: return scalar == Scalar::f32;
    case BuiltinTypes::double_: return scalar == Scalar::f64;
    case BuiltinTypes::integers: return integer;
    case BuiltinTypes::signed_: return is_signed(scalar);
    case BuiltinTypes::narrow: return integer && size_of(scalar) <= 4;
    case BuiltinTypes::int32: return integer && size_of(scalar) == 4;
    case BuiltinTypes::words: return word;
    case BuiltinTypes::exchangeable: return word || scalar == Scalar::f32;
    case BuiltinTypes::numbers: return integer || is_float(scalar);
    }
    return false;
}

/// 0 for the same type, more for a worse conversion, and nothing if there is none.
std::optional<int> conversion_cost(const Expr& argument, const CType& to) {
    const CType& from = *argument.type;
    if (&from == &to) return 0;
    if (from.is_image() || to.is_image()) return std::nullopt;
    if (from.is_scalar() && to.is_scalar()) {
        const Scalar next = from.scalar == Scalar::f16 ? Scalar::f32 : Scalar::f64;
        return to.scalar == (is_float(from.scalar) ? next : promoted(from.scalar)) ? 2 : 3;
    }
    if (from.is_scalar() && to.is_vector()) return from.scalar == to.scalar ? 4 : 5;
    if (to.is_pointer() && is_null_constant(argument)) return 3;
    if (!from.is_pointer() || !to.is_pointer() || !converts_space(from.pointee, to.pointee))
        return std::nullopt;
    if (from.pointee.is_const && !to.pointee.is_const) return 6;
    return (from.element == to.element ? 1
            : to.element->is_void()    ? 3
                                       : 6) +
           (from.pointee.space != to.pointee.space);
}

} // namespace

/// Resolves one call of a built-in.
class BuiltinCall {
public:
    BuiltinCall(Checker& checker, std::string_view name, Exprs arguments, Location at)
        : checker_(checker), name_(name), given_(std::move(arguments)), at_(at) {
        for (const Expr*& argument : given_) argument = checker_.value(argument);
        // Folding changes a constant in place, and a message should show the types that were written.
        for (const Expr* argument : given_) given_types_.push_back(argument->type);
    }

    const Expr* resolve() {
        const BuiltinInfo* row = find_builtin(name_);
        if (!row || row->group == BuiltinGroup::vector_memory) {
            const SpeltName spelt = decode_name(name_).value();
            return spelt.kind == ExprKind::builtin ? vector_memory(spelt) : conversion(spelt);
        }
        if (const Expr* later = checker_.call_later(*row, given_, at_)) return later;
        node_.builtin = row->id;
        if (row->group == BuiltinGroup::shuffle) return shuffle();
        if (row->group == BuiltinGroup::output) return print();
        if (row->group != BuiltinGroup::image) return shaped(*row);
        const Expr* result = checker_.image_call(row->id, given_, at_);
        require(result != nullptr);
        return result;
    }

private:
    void require(bool condition) const {
        if (condition) return;
        std::string types;
        for (const CType* type : given_types_) types += (types.empty() ? "" : ", ") + spelling(*type);
        checker_.fail(at_, "no form of '{}' takes ({})", name_, types);
    }

    void expect_count(std::size_t count) const {
        if (given_.size() != count)
            checker_.fail(at_, "'{}' takes {} argument(s), but {} came", name_, count, given_.size());
    }

    const Expr* finish(const CType* result) {
        node_.type = result;
        node_.location = at_;
        node_.operands = std::move(given_);
        return checker_.make(std::move(node_));
    }

    const Expr* number(const Expr* argument, const CType* type) {
        require(argument->type == type || argument->type->is_scalar());
        return checker_.convert(argument, type);
    }

    /// A pointer to integers of the other signedness will do, as it does in Clang.
    const Expr* pointer(const Expr* argument, const CType* element, bool written) {
        const CType& type = *argument->type;
        require(type.is_pointer());
        if (written && (type.pointee.is_const || type.pointee.space == AddressSpace::constant))
            checker_.fail(argument->location, "'{}' can't store through a '{}'", name_, spelling(type));
        node_.has_effects |= written;
        const CType& from = *type.element;
        const bool alike =
            is_integer(from.scalar) && (is_integer(element->scalar) || element->scalar == Scalar::f16);
        require(&from == element || from.is_void() ||
                (alike && from.lanes == element->lanes && from.size == element->size));
        return checker_.convert_pointer(argument, checker_.program_.types.pointer(element, type.pointee));
    }

    const Expr* conversion(const SpeltName& spelt) {
        expect_count(1);
        const CType* from = given_[0]->type;
        const CType* to = spelt.type;
        node_.kind = spelt.kind;
        if (spelt.kind == ExprKind::reinterpret) {
            require(from->is_numeric() && from->scalar != Scalar::boolean && from->size == to->size);
            return from == to ? given_[0] : finish(to);
        }
        require(from->is_numeric() && from->lanes == to->lanes);
        const bool rounds = is_float(from->scalar) || is_float(to->scalar);
        if (from == to || from->scalar == Scalar::boolean ||
            !(rounds ? spelt.rounding.has_value() : spelt.saturate))
            return checker_.convert(given_[0], to);
        node_.saturate = !is_float(to->scalar);
        if (rounds) node_.rounding = *spelt.rounding;
        return finish(to);
    }

    const Expr* vector_memory(const SpeltName& spelt) {
        const bool stores = spelt.builtin == Builtin::vstore || spelt.builtin == Builtin::vstore_half;
        const bool half = spelt.builtin == Builtin::vload_half || spelt.builtin == Builtin::vstore_half;
        expect_count(2 + stores);
        require(given_.back()->type->is_pointer());
        const CType* element = half ? numeric_type(Scalar::f16) : given_.back()->type->element;
        require(half || (element->is_scalar() && admits(BuiltinTypes::numbers, element->scalar)));
        const Scalar wide = stores && given_[0]->type->scalar == Scalar::f64 ? Scalar::f64 : Scalar::f32;
        const CType* moved = numeric_type(half ? wide : element->scalar, spelt.width);
        if (stores) given_[0] = number(given_[0], moved);
        given_[stores] = number(given_[stores], numeric_type(Scalar::u64));
        given_.back() = pointer(given_.back(), element, stores);
        node_.builtin = spelt.builtin;
        node_.width = spelt.width;
        node_.aligned = spelt.aligned;
        node_.rounding = spelt.rounding.value_or(Rounding::nearest_even);
        return finish(stores ? void_type() : moved);
    }

    const Expr* shuffle() {
        expect_count(node_.builtin == Builtin::shuffle ? 2 : 3);
        const CType* source = given_[0]->type;
        const CType* mask = given_.back()->type;
        require(source->is_vector() && source->lanes != 3 && mask->is_vector() && mask->lanes != 3 &&
                mask->scalar == integer_scalar(size_of(source->scalar), false));
        if (given_.size() == 3) given_[1] = number(given_[1], source);
        return finish(numeric_type(source->scalar, mask->lanes));
    }

    const Expr* print() {
        const Expr* format =
            given_.empty() || given_[0]->kind != ExprKind::decay ? nullptr : given_[0]->operands[0];
        if (!format || format->kind != ExprKind::variable || !format->variable->is_string)
            checker_.fail(at_, "the format of printf must be a string literal");
        for (const Expr*& argument : given_) {
            require(argument->type->is_numeric() || argument->type->is_pointer());
            if (argument->type->scalar == Scalar::f16)
                argument = checker_.convert(argument, numeric_type(Scalar::f32, argument->type->lanes));
            if (argument->type->is_scalar())
                argument = number(argument, numeric_type(promoted(argument->type->scalar)));
        }
        node_.has_effects = true;
        return finish(numeric_type(Scalar::i32));
    }

    /// The scalar for arguments that are all scalars. Where Clang finds one best overload this is the same
    /// one; where it finds the call ambiguous, the usual arithmetic conversions decide.
    [[nodiscard]] Scalar choose_scalar(BuiltinTypes types, std::vector<Scalar> scalars) const {
        // An integer function converts a floating argument to the type of the integers beside it.
        if (!admits(types, Scalar::f32) && !admits(types, Scalar::f64) &&
            std::any_of(scalars.begin(), scalars.end(), is_integer))
            std::erase_if(scalars, is_float);
        const auto [lowest, highest] = std::minmax_element(scalars.begin(), scalars.end());
        require(*lowest != Scalar::none);
        if (*lowest == *highest && admits(types, *lowest)) return *lowest;
        if (admits(types, promoted(*highest))) return promoted(*highest);
        for (const Scalar fallback : {Scalar::f32, Scalar::f64})
            if (admits(types, fallback)) return fallback;
        require(types == BuiltinTypes::int32 && is_integer(*highest));
        if (size_of(promoted(*lowest)) == 4) return promoted(*lowest);
        return integer_scalar(4, is_signed(*highest));
    }

    /// The T of a shape. A pointer decides it, else a vector, else the scalars together.
    [[nodiscard]] const CType* generic_type(const BuiltinInfo& row, std::string_view parameters) const {
        if (const std::size_t i = parameters.find_first_of("PADG"); i != std::string_view::npos) {
            require(given_[i]->type->is_pointer());
            return given_[i]->type->element;
        }
        std::vector<Scalar> scalars;
        unsigned lanes = 1;
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const CType* type = given_[i]->type;
            if (parameters[i] == 'T' && type->is_vector()) return type;
            if (parameters[i] == 'T') scalars.push_back(type->scalar);
            lanes = std::max<unsigned>(lanes, type->lanes);
        }
        return numeric_type(choose_scalar(row.types, std::move(scalars)), lanes);
    }

    static const CType* letter_type(char letter, const CType* generic) {
        const unsigned size = size_of(generic->scalar);
        const auto with_lanes = [&](Scalar scalar) { return numeric_type(scalar, generic->lanes); };
        switch (letter) {
        case 's': return numeric_type(generic->scalar);
        case 'I':
        case 'Q': return with_lanes(Scalar::i32);
        case 'U': return with_lanes(integer_scalar(size, false));
        case 'F': return with_lanes(size == 8 ? Scalar::f64 : size == 4 ? Scalar::f32 : Scalar::f16);
        case 'W': return with_lanes(integer_scalar(2 * size, is_signed(generic->scalar)));
        case 'R': return with_lanes(integer_scalar(generic->is_vector() ? size : 4, true));
        case 'M': return with_lanes(integer_scalar(size, true));
        case 'e':
        case 'E': return event_type();
        case 'i': return numeric_type(Scalar::i32);
        case 'u': return numeric_type(Scalar::u32);
        case 'z': return numeric_type(Scalar::u64);
        case 'v': return void_type();
        default: return generic;
        }
    }

    const Expr* operand(char letter, const Expr* argument, const CType* generic) {
        const CType* type = letter_type(letter, generic);
        const CType& from = *argument->type;
        const AddressSpace space = from.pointee.space;
        switch (letter) {
        case 'A':
            require(generic->is_scalar());
            if (space == AddressSpace::generic) return pointer(argument, type, true);
            [[fallthrough]];
        case 'D': require(space == AddressSpace::global || space == AddressSpace::local); [[fallthrough]];
        case 'P':
        case 'Q': return pointer(argument, type, true);
        case 'C':
            require(space == (given_[0]->type->pointee.space == AddressSpace::local ? AddressSpace::global
                                                                                    : AddressSpace::local));
            return pointer(argument, type, false);
        case 'G': require(space == AddressSpace::global); [[fallthrough]];
        case 'E': return pointer(argument, type, false);
        case 'e': return checker_.implicit(argument, type, "in this call");
        case 'M':
            require(is_integer(from.scalar) && from.lanes == type->lanes &&
                    (from.is_scalar() || from.size == type->size));
            if (from.size == type->size && from.scalar != Scalar::boolean) return argument;
            return checker_.convert(checker_.condition(argument), type);
        default: return number(argument, type);
        }
    }

    const Expr* shaped(const BuiltinInfo& row) {
        const std::string_view parameters = row.shape.substr(2);
        expect_count(parameters.size());
        const CType* generic = void_type();
        // Under 1.2, nan() of one ushort has always been a float.
        if (row.id == Builtin::nan && given_[0]->type->scalar == Scalar::u16 &&
            (given_[0]->type->is_vector() || checker_.version >= 200)) {
            generic = given_[0]->type;
        } else if (row.types != BuiltinTypes::none) {
            generic = generic_type(row, parameters);
            require(admits(row.types, generic->scalar));
        }
        if (row.group == BuiltinGroup::geometric)
            require(generic->lanes <= 4 && (row.id != Builtin::cross || generic->lanes >= 3));
        for (std::size_t i = 0; i < parameters.size(); ++i)
            given_[i] = operand(parameters[i], given_[i], generic);
        if (row.id == Builtin::atomic_add_exact && given_[0]->type->pointee.space == AddressSpace::local)
            checker_.fail(at_, "'{}' adds only into 'global' memory, but this pointer is 'local'", name_);
        if (row.id == Builtin::atomic_add_exact && given_[0]->type->pointee.space == AddressSpace::generic)
            given_[0] = checker_.cast(given_[0],
                                      checker_.program_.types.pointer(generic, {AddressSpace::global}), at_);
        if (row.group == BuiltinGroup::division) {
            const Expr* dividend =
                given_.size() == 2 ? given_[0] : checker_.constant(numeric_type(Scalar::i32), 1, at_);
            return checker_.binary(Operator::divide, dividend, given_.back(), at_);
        }
        node_.has_effects |= row.group == BuiltinGroup::synchronization || row.group == BuiltinGroup::async;
        return finish(letter_type(row.shape[0], generic));
    }

    Checker& checker_;
    std::string_view name_;
    Exprs given_;
    std::vector<const CType*> given_types_;
    Location at_;
    Expr node_{.kind = ExprKind::builtin};
};

bool Checker::names_builtin(std::string_view name) const {
    const BuiltinInfo* row = find_builtin(name);
    if (row && version < 200 && is_later_name(name)) return false;
    return (row && row->group != BuiltinGroup::vector_memory) || decode_name(name);
}

const Expr* Checker::call_builtin(std::string_view name, Exprs arguments, Location at) {
    return BuiltinCall(*this, name, std::move(arguments), at).resolve();
}

const Expr* Checker::call(const Function& callee, Exprs arguments, Location at) {
    if (arguments.size() != declared_parameters(callee))
        fail(at, "'{}' takes {} argument(s), but {} came", callee.name, declared_parameters(callee),
             arguments.size());
    if (!callee.result->complete && !callee.result->is_void())
        fail(at, "'{}' returns the incomplete type '{}'", callee.name, spelling(*callee.result));
    const std::string purpose = fmt::format("in this call of '{}'", callee.name);
    for (std::size_t i = 0; i < arguments.size(); ++i)
        arguments[i] = implicit(arguments[i], callee.parameters[i]->type, purpose);
    complete_arguments(callee, arguments);
    return make({.kind = ExprKind::call,
                 .has_effects = true,
                 .location = at,
                 .type = callee.result,
                 .operands = std::move(arguments),
                 .function = &callee});
}

const Function* Checker::choose_overload(std::span<Function* const> overloads, const Exprs& arguments,
                                         bool exactly, Location at) const {
    const Function* best = nullptr;
    int lowest = 0;
    bool tied = false;
    for (const Function* candidate : overloads) {
        bool fits = declared_parameters(*candidate) == arguments.size();
        int total = 0;
        for (std::size_t i = 0; fits && i < arguments.size(); ++i) {
            const std::optional<int> cost = conversion_cost(*arguments[i], *candidate->parameters[i]->type);
            fits = cost && (!exactly || *cost <= 1);
            total += cost.value_or(0);
        }
        if (!fits || (best && total > lowest)) continue;
        tied = best && total == lowest;
        best = candidate;
        lowest = total;
    }
    if (tied) fail(at, "several forms of '{}' take ({}) equally well", best->name, type_list(arguments));
    return best;
}

} // namespace lazycl::clc
