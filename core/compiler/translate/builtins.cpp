// Calls of built-in functions. Those that are formulas are in builtins.cl.
#include "clc/analysis/walk.hpp"
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {

using clc::BuiltinGroup;

Lanes FunctionTranslator::helper(std::string_view name, Scalar scalar, Lanes arguments) {
    if (scalar != Scalar::f16)
        return UnitTranslator::call(b, shared_.helper(name, scalar), std::move(arguments));
    if (name == "bitselect" || name == "isnormal")
        return helper(std::string("half_").append(name), Scalar::f32, std::move(arguments));
    Lanes results = helper(name, Scalar::f32, std::move(arguments));
    for (Value& result : results)
        if (result->type == f32) result = nearest_half(b, result);
    return results;
}

Lanes FunctionTranslator::builtin(const Expr& expr, const std::vector<Lanes>& values) {
    if (std::optional<Lanes> old = later_atomic(expr, values)) return *old;
    switch (clc::info(expr.builtin).group) {
    case BuiltinGroup::work_item: return {answer(expr, values)};
    case BuiltinGroup::math: return math(expr, values);
    case BuiltinGroup::geometric: return geometric(expr, values);
    case BuiltinGroup::vector_memory: return vector_memory(expr, values);
    case BuiltinGroup::atomic: return atomic(expr, values);
    case BuiltinGroup::image: return image(expr, values);
    case BuiltinGroup::output: return {b.constant(i32, 0)};
    case BuiltinGroup::synchronization:
        b.make(expr.builtin == Builtin::mem_fence ? Opcode::fence : Opcode::barrier, nothing, {},
               expr.builtin == Builtin::sub_group_barrier ? 1 : 0);
        return {};
    case BuiltinGroup::collective: return collective(expr, values);
    case BuiltinGroup::address_space: {
        const Value space = b.make(Opcode::space_of, i32, {values[0][0]});
        const Value is_there = b.equals(space, static_cast<unsigned>(expr.type->pointee.space));
        return {b.select(is_there, values[0][0], b.constant(i32, 0)),
                b.select(is_there, values[0][1], b.constant(i64, 0))};
    }
    case BuiltinGroup::async:
        // A copy is made at once, by all work-items together, so to wait for it is to wait for them.
        if (expr.builtin == Builtin::wait_group_events) b.act(Opcode::barrier);
        if (expr.type->is_void()) return {};
        async_copy(expr, values);
        return {b.constant(i64, 0)};
    case BuiltinGroup::shuffle: {
        Lanes choices = values[0];
        if (values.size() == 3) choices.insert(choices.end(), values[1].begin(), values[1].end());
        Lanes lanes;
        for (const Value mask : values.back())
            lanes.push_back(
                pick(b, choices, b.with(Opcode::bit_and, b.bits_as(mask, i32), choices.size() - 1)));
        return lanes;
    }
    default: break;
    }
    if (expr.builtin == Builtin::any || expr.builtin == Builtin::all) {
        Value joined = values[0][0];
        for (const Value lane : values[0])
            joined = b.apply(expr.builtin == Builtin::any ? Opcode::bit_or : Opcode::bit_and, joined, lane);
        return {truth_as(b, top_bit(b, joined, expr.operands[0]->type->scalar), *expr.type)};
    }
    Lanes lanes;
    for (unsigned i = 0; i < expr.type->lanes; ++i) lanes.push_back(builtin_lane(expr, across(values, i)));
    return lanes;
}

Value FunctionTranslator::builtin_lane(const Expr& expr, const Lanes& x) {
    const Scalar scalar = expr.operands[0]->type->scalar;
    const unsigned bits = 8 * size_of(scalar);
    const ValueType type = x[0]->type;
    const auto without_sign = [&] { return b.with(Opcode::bit_and, x[0], all_ones(bits)); };
    switch (expr.builtin) {
    case Builtin::clz:
        return b.with(Opcode::subtract, b.make(Opcode::leading_zeros, type, {without_sign()}),
                      bits_of(type) - bits);
    case Builtin::popcount: return b.make(Opcode::count_ones, type, {without_sign()});
    case Builtin::upsample: {
        const ValueType wide = type_for(expr.type->scalar);
        const Value high = b.with(Opcode::shift_left, b.bits_as(x[0], wide), bits);
        return b.apply(Opcode::bit_or, high, b.bits_as(x[1], wide));
    }
    case Builtin::select:
        if (expr.type->is_scalar()) return b.select(b.equals(x[2], 0), x[0], x[1]);
        return b.select(top_bit(b, x[2], expr.operands[2]->type->scalar), x[1], x[0]);
    case Builtin::mul_hi:
        if (scalar == Scalar::u32 || scalar == Scalar::u64) return b.apply(Opcode::multiply_high, x[0], x[1]);
        [[fallthrough]];
    default: break;
    }
    const Value result = helper(clc::info(expr.builtin).name, scalar, x)[0];
    return result->type == boolean ? truth_as(b, result, *expr.type) : result;
}

Value FunctionTranslator::answer(const Expr& expr, const std::vector<Lanes>& values) {
    if (expr.builtin == Builtin::get_work_dim) return b.bits_as(b.routine.ask({expr.builtin}), i32);
    const bool is_size = expr.builtin == Builtin::get_global_size ||
                         expr.builtin == Builtin::get_enqueued_local_size ||
                         expr.builtin == Builtin::get_local_size || expr.builtin == Builtin::get_num_groups;
    Value result = b.constant(i64, is_size ? 1 : 0);
    for (unsigned d = 0; d < 3; ++d) {
        const Value asked = b.equals(values[0][0], d);
        if (!asked->is_constant(0)) result = b.select(asked, b.routine.ask({expr.builtin, d}), result);
    }
    return result;
}

Lanes FunctionTranslator::math(const Expr& expr, std::vector<Lanes> values) {
    const ValueType type = type_for(expr.type->scalar);
    const Expr* pointer = clc::written_pointer(expr);
    const Lanes target = values.back();
    if (pointer) values.pop_back();
    const auto emit = [&](const Instruction& call) {
        return expr.operands[0]->type->scalar == Scalar::f16 ? math_of_halves(call) : b.emit(call);
    };
    Lanes results;
    Lanes stored;
    for (unsigned i = 0; i < expr.type->lanes; ++i) {
        Instruction call{expr.builtin == Builtin::fma ? Opcode::fma : Opcode::math, type, expr.builtin};
        call.operands = across(values, i);
        const Value any_nan = expr.builtin == Builtin::nan ? b.constant(type, ~std::uint64_t{0}) : nullptr;
        results.push_back(canonical(b, any_nan ? any_nan : emit(call)));
        if (!pointer) continue;
        call.type = type_for(pointer->type->element->scalar);
        call.bits = 1;
        stored.push_back(canonical(b, emit(call)));
    }
    if (pointer) store({pointer->type->element, nullptr, pointee(target, *pointer->type, expr)}, stored);
    return results;
}

/// The formulas take four lanes, of which the unused are zero, and then the number that are used.
Lanes FunctionTranslator::geometric(const Expr& expr, const std::vector<Lanes>& values) {
    const CType& type = *expr.operands[0]->type;
    Lanes arguments;
    for (const Lanes& operand : values)
        for (unsigned i = 0; i < 4; ++i)
            arguments.push_back(i < type.lanes ? operand[i] : b.constant(operand[0]->type, 0));
    arguments.push_back(b.constant(i32, type.lanes));
    Lanes result = helper(clc::info(expr.builtin).name, type.scalar, std::move(arguments));
    result.resize(expr.type->lanes);
    return result;
}

Lanes FunctionTranslator::vector_memory(const Expr& expr, const std::vector<Lanes>& values) {
    const bool half = expr.builtin == Builtin::vload_half || expr.builtin == Builtin::vstore_half;
    const CType& pointer = *expr.operands.back()->type;
    const CType* lane = half ? clc::numeric_type(Scalar::u16) : pointer.element;
    const unsigned step = expr.aligned && expr.width == 3 ? 4 : expr.width;
    const Address first =
        b.element(pointee(values.back(), pointer, expr), values[values.size() - 2][0], step * lane->size);
    Lanes loaded;
    for (unsigned i = 0; i < expr.width; ++i) {
        const Place at{lane, nullptr, b.moved(first, i * lane->size)};
        if (!expr.type->is_void()) {
            const Lanes bits = load(at);
            loaded.push_back(half ? helper("from_half", expr.type->scalar, bits)[0] : bits[0]);
            continue;
        }
        const Lanes given{values[0][i], b.constant(i32, static_cast<unsigned>(expr.rounding))};
        store(at, {half ? helper("to_half", expr.operands[0]->type->scalar, given)[0] : given[0]});
    }
    return loaded;
}

Lanes FunctionTranslator::atomic(const Expr& expr, const std::vector<Lanes>& values) {
    const unsigned bytes = expr.operands[0]->type->element->size;
    Instruction it = b.access(Opcode::atomic, pointee(values[0], *expr.operands[0]->type, expr), bytes);
    it.type = integer_of(bytes);
    it.builtin = expr.builtin;
    it.bits = is_signed(expr.type->scalar) ? 1 : 0;
    for (std::size_t i = 1; i < values.size(); ++i) it.operands.push_back(b.bits_as(values[i][0], it.type));
    if (values.size() == 1) it.operands.push_back(b.constant(it.type, 1));
    if (expr.builtin == Builtin::atomic_sub || expr.builtin == Builtin::atomic_dec)
        it.operands.back() = b.apply(Opcode::subtract, b.constant(it.type, 0), it.operands.back());
    if (expr.builtin == Builtin::atomic_sub || values.size() == 1) it.builtin = Builtin::atomic_add;
    const Value old = b.emit(std::move(it));
    return expr.type->is_void() ? Lanes{} : Lanes{b.bits_as(old, type_for(expr.type->scalar))};
}

void FunctionTranslator::async_copy(const Expr& expr, const std::vector<Lanes>& values) {
    const auto [index, items] = place_in_group();
    const CType& element = *expr.operands[0]->type->element;
    const Value stride = values.size() == 5 ? values[3][0] : b.constant(i64, 1);
    b.count(index, values[2][0], items, {}, [&](Value i) {
        const auto side = [&](unsigned operand) {
            const Address first = pointee(values[operand], *expr.operands[operand]->type, expr);
            return b.element(first, first.space == AddressSpace::local ? i : b.multiply(i, stride),
                             element.size);
        };
        const Address to = side(0);
        b.copy(to, side(1), element.size, fragments_of(element));
    });
}

} // namespace lazycl::compiler
