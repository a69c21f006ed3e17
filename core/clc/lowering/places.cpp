// Lvalues: finding, loading and storing them.
#include "clc/analysis/walk.hpp"
#include "clc/lowering/function_writer.hpp"

#include <algorithm>
#include <stdexcept>

namespace lazycl::clc {
namespace {

bool names_padding(const Expr& swizzle) {
    const auto* end = swizzle.components.begin() + swizzle.type->lanes;
    return swizzle.operands[0]->type->lanes == 3 && std::find(swizzle.components.begin(), end, 3) != end;
}

/// The subscripts and members that lead from an object to its part of type `part` at `offset`.
std::optional<std::string> path_to(const CType& type, std::uint64_t offset, const CType& part) {
    if (&type == &part && offset == 0) return "";
    if (type.is_vector() && type.element == &part) return fmt::format(".s{:x}", offset / part.size);
    if (type.is_array() && type.element->size != 0) {
        const auto rest = path_to(*type.element, offset % type.element->size, part);
        if (rest) return fmt::format("[{}]{}", offset / type.element->size, *rest);
    }
    for (const Field& field : type.fields) {
        if (offset < field.offset || offset + part.size > field.offset + field.type->size) continue;
        const auto rest = path_to(*field.type, offset - field.offset, part);
        if (rest) return "." + Declarations::member(type, field) + *rest;
    }
    return {};
}

/// A store of several lanes is made one lane at a time, and the first must not move the others.
bool stores_in_steps(const Expr& lvalue) {
    return lvalue.kind == ExprKind::swizzle && lvalue.type->is_vector();
}

} // namespace

FunctionWriter::Place FunctionWriter::place(const Variable& variable) {
    Code object;
    if (variable.qualifiers.space == AddressSpace::constant) {
        object = types_.constant(variable);
    } else if (unit_.in_entry(variable)) {
        object = {unit_.entry_name(variable)};
        if (!variable.type->is_array()) object = prefix("*", object);
    } else {
        object = {name_of(variable), Binding::postfix, !variable.assigned && !in_memory(variable)};
    }
    return {.object = object,
            .type = variable.type,
            .qualifiers = variable.qualifiers,
            .in_memory = in_memory(variable),
            .holding = unit_.nans.holding(variable)};
}

FunctionWriter::Place FunctionWriter::pointee(const Code& pointer, const CType& type) {
    return {prefix("*", pointer), type.element, type.pointee};
}

FunctionWriter::Place FunctionWriter::element(const Expr& deref, bool pin) {
    const Expr& pointer = *deref.operands[0];
    const Expr& base = base_pointer(pointer);
    Place result = pointee({}, *pointer.type);
    result.holding = unit_.nans.holding(deref);
    const Variable* variable = loaded_variable(base);
    const bool respaced = variable && variable->is_parameter && !variant_.spaces.empty();
    if (respaced) result.qualifiers.space = variant_.spaces[variable->index];
    if (respaced && variant_.one_element) {
        drop(pointer);
        result.object = prefix("*", value(base));
        return result;
    }

    std::vector<const Expr*> moves;
    for (const Expr* move = &pointer; move != &base; move = move->operands[0]) moves.push_back(move);
    pin |= has_effects(pointer);
    Code at;
    if (base.kind == ExprKind::decay) {
        const Place array = place(*base.operands[0], pin);
        at = array.object;
        result.packed = array.packed;
    } else {
        at = pin ? keep(value(base), *base.type) : value(base);
    }
    result.object = prefix("*", at);
    for (auto move = moves.rbegin(); move != moves.rend(); ++move) {
        const Expr& count = *(*move)->operands[1];
        const Code steps = pin ? keep(index(count), *count.type) : index(count);
        const Code moved = infix(at, (*move)->op, steps);
        result.object =
            (*move)->op == Operator::add ? suffix(at, "[" + steps.text + "]") : prefix("*", moved);
        at = moved;
    }
    return result;
}

FunctionWriter::Place FunctionWriter::place(const Expr& lvalue, bool pin) {
    switch (lvalue.kind) {
    case ExprKind::variable: return place(*lvalue.variable);
    case ExprKind::deref: return element(lvalue, pin);
    case ExprKind::temporary: {
        hoist(*lvalue.variable);
        clear(*lvalue.variable);
        initialize(*lvalue.variable, lvalue.initializers);
        return place(*lvalue.variable);
    }
    case ExprKind::member: {
        Place result = place(*lvalue.operands[0], pin);
        result.object = suffix(result.object, "." + Declarations::member(*result.type, *lvalue.field));
        result.packed |= result.type->custom_layout;
        result.type = lvalue.type;
        return result;
    }
    default: {
        const Expr* lane = lvalue.kind == ExprKind::lane ? lvalue.operands[1] : nullptr;
        Place result = place(*lvalue.operands[0], pin || (lane && has_effects(*lane)));
        result.lanes = &lvalue;
        if (lane) result.index = lane_index(value(*lane), *result.type);
        return result;
    }
    }
}

Code FunctionWriter::lane_index(const Code& index, const CType& vector) {
    const Code mask = literal(Scalar::u32, storage_type(vector).lanes - 1);
    return keep(infix(index, Operator::bit_and, mask), *numeric_type(Scalar::u32));
}

Code FunctionWriter::lane_in_memory(const Place& place, const Code& index) {
    const std::string lane = types_.alias(*place.type->element, place.packed ? 1 : 0);
    const std::string pointer = fmt::format("{} {}*", clc::name_of(place.qualifiers.space), lane);
    return suffix(cast(pointer, prefix("&", place.object)), "[" + index.text + "]");
}

Code FunctionWriter::swizzle(const Code& vector, const Expr& swizzle) {
    std::string lanes = ".s";
    for (unsigned i = 0; i < swizzle.type->lanes; ++i) lanes += fmt::format("{:x}", swizzle.components[i]);
    return suffix(names_padding(swizzle) ? pad(vector, *swizzle.operands[0]->type) : vector, lanes);
}

Code FunctionWriter::lane_of_value(const Expr& expr, Want want) {
    const CType& type = *expr.operands[0]->type;
    const auto codes = operands(expr, {want});
    const Code vector = keep({codes[0].text, codes[0].binding}, type);
    return load({.object = vector,
                 .type = &type,
                 .in_memory = false,
                 .lanes = &expr,
                 .index = lane_index(codes[1], type)},
                want);
}

Code FunctionWriter::load(const Place& place, Want want) {
    const CType& type = place.lanes ? *place.lanes->type : *place.type;
    Code code = place.object;
    if (place.lanes && place.lanes->kind == ExprKind::lane) {
        code = lane_in_memory(place, place.index);
        if (place.type->lanes == 3)
            code = cast(types_.type(type),
                        choice(infix(place.index, Operator::equal, {"3"}), types_.zero(type), code));
    } else {
        if (place.in_memory && place.type->lanes == 3) code = suffix(code, ".xyz");
        if (place.in_memory && type.scalar == Scalar::boolean) code = infix(code, Operator::not_equal, {"0"});
        if (place.lanes) code = swizzle(code, *place.lanes);
    }
    if (place.holding == Holding::exact || want == Want::number) return code;
    const Code settled = settle(code, type, want);
    return place.holding == Holding::loose ? settled : choice({place.object.text + "loose"}, settled, code);
}

Code FunctionWriter::address(const Expr& expr) {
    const Expr& lvalue = *expr.operands[0];
    const Place object = place(lvalue, false);
    Code code = lvalue.type->is_array() ? object.object : prefix("&", object.object);
    code.stable = lvalue.kind == ExprKind::variable;
    // An array may be declared as a pointer to its first element, and a member without its qualifiers.
    const bool has_its_type =
        lvalue.kind != ExprKind::member && (expr.kind == ExprKind::decay || !lvalue.type->is_array());
    return has_its_type ? code : cast(types_.type(*expr.type), code);
}

void FunctionWriter::store(const Place& place, const Code& value, bool loose) {
    if (place.lanes) return store_lanes(place, value);
    const Code stored = place.in_memory && place.type->lanes == 3 ? pad(value, *place.type) : value;
    effects_.push_back(place.object.text + " = " + stored.item());
    if (place.holding == Holding::flagged)
        effects_.push_back(fmt::format("{}loose = {:d}", place.object.text, loose));
}

void FunctionWriter::store_lanes(const Place& place, const Code& value) {
    const Expr& lanes = *place.lanes;
    if (lanes.kind == ExprKind::lane) {
        const Code stored{lane_in_memory(place, place.index).text + " = " + value.item(),
                          Binding::assignment};
        const Code is_padding = infix(place.index, Operator::equal, {"3"});
        effects_.push_back(place.type->lanes == 3 ? choice(is_padding, {"(void)0"}, cast("void", stored)).text
                                                  : stored.text);
        return;
    }
    // A compiler stores a lane by rewriting the vector, which would undo another work-item's store beside it.
    const bool shared = place.qualifiers.space != AddressSpace::private_;
    if (!shared && !names_padding(lanes)) {
        effects_.push_back(swizzle(place.object, lanes).text + " = " + value.item());
        return;
    }
    const unsigned count = lanes.type->lanes;
    const Code whole = count == 1 ? value : keep(value, *lanes.type);
    for (unsigned i = 0; i < count; ++i) {
        const unsigned lane = lanes.components[i];
        if (lane >= place.type->lanes) continue;
        const Code target = shared ? lane_in_memory(place, literal(Scalar::i32, lane))
                                   : lane_of(place.object, lane, place.type->lanes);
        effects_.push_back(target.text + " = " + lane_of(whole, i, count).item());
    }
}

bool FunctionWriter::stores_loosely(Holding holding, const Expr& value) const {
    return holding == Holding::loose || (holding == Holding::flagged && unit_.nans.only_computed(value));
}

Code FunctionWriter::assign(const Expr& expr, std::optional<Want> result) {
    const Expr& source = *expr.operands[1];
    const Place target = place(*expr.operands[0], has_effects(source) || stores_in_steps(*expr.operands[0]));
    const bool loose = stores_loosely(target.holding, source);
    Code stored = value(source, loose ? Want::number : Want::bits);
    // C leaves a copy between structs undefined if they overlap in part, as members of a union can.
    if (result || (expr.type->is_record() && types_.punning())) stored = keep(stored, *expr.type);
    store(target, stored, loose);
    return result && loose ? settle(stored, *expr.type, *result) : stored;
}

Code FunctionWriter::modify(const Expr& expr, std::optional<Want> result) {
    const Expr& lvalue = *expr.operands[0];
    const Expr& right = *expr.operands[1];
    const CType& type = *lvalue.type;
    const CType& computation = *expr.computation;
    const Place target = place(lvalue, lvalue.has_effects || has_effects(right) || stores_in_steps(lvalue));
    const bool gives_old = result && expr.postfix;
    Code old = load(target, gives_old ? *result : Want::number);
    if (gives_old || has_effects(right)) old = keep(old, type);

    const Code operand = type.is_pointer() ? index(right) : value(right);
    const Code widened = convert(old, type, computation, Rounding::nearest_even, false);
    const Rounding back = is_integer(type.scalar) ? Rounding::toward_zero : Rounding::nearest_even;
    Code stored =
        convert(binary(expr.op, widened, operand, right, computation), computation, type, back, false);
    const bool loose = target.holding != Holding::exact;
    if (!loose) stored = settle(stored, type, Want::bits);
    if (result && !gives_old) stored = keep(stored, type);
    store(target, stored, loose);
    if (gives_old) return old;
    return result && loose ? settle(stored, type, *result) : stored;
}

void FunctionWriter::clear(const Variable& variable) {
    const CType& type = *variable.type;
    if (!type.is_array()) return store(place(variable), types_.zero(type));
    const CType& word = *numeric_type(integer_scalar(std::min(type.alignment, 4U), false));
    effects_.push_back(fmt::format("{}(({}*){}, {})", unit_.helpers.get({"clear", &word}), types_.alias(word),
                                   place(variable).object.text, type.size / word.size));
}

void FunctionWriter::initialize(const Variable& variable, const std::vector<Initializer>& stores) {
    for (const Initializer& part : stores) {
        const CType& type = *part.value->type;
        const auto path = path_to(*variable.type, part.offset, type);
        if (!path) throw std::logic_error("an initialiser of '" + variable.name + "' matches no part of it");
        Place target = place(variable);
        target.object = suffix(target.object, *path);
        target.type = &type;
        const bool loose = stores_loosely(target.holding, *part.value);
        store(target, value(*part.value, loose ? Want::number : Want::bits), loose);
    }
}

} // namespace lazycl::clc
