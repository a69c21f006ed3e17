#include "clc/analysis/walk.hpp"
#include "clc/lowering/function_writer.hpp"

namespace lazycl::clc {
namespace {

std::vector<const CType*> signature_of(const Expr& call) {
    std::vector<const CType*> types{call.type};
    for (const Expr* operand : call.operands)
        types.push_back(operand->type->is_pointer() ? operand->type->element : operand->type);
    return types;
}

bool divides_floats(Builtin builtin) {
    return builtin == Builtin::smoothstep || builtin == Builtin::normalize;
}

} // namespace

bool acts(const Expr& builtin) {
    return written_pointer(builtin) || is_builtin_of(builtin, BuiltinGroup::synchronization) ||
           builtin.builtin == Builtin::wait_group_events;
}

Code FunctionWriter::builtin(const Expr& expr, Want want) {
    const BuiltinInfo& row = info(expr.builtin);
    switch (row.group) {
    case BuiltinGroup::work_item: return query(expr);
    case BuiltinGroup::math: return settle(math(expr), *expr.type, want);
    case BuiltinGroup::shuffle: return selection(expr, want);
    case BuiltinGroup::vector_memory: return vector_memory(expr, want);
    case BuiltinGroup::atomic: return keep(atomic(expr), *expr.type);
    case BuiltinGroup::async:
        if (written_pointer(expr)) return async(expr);
        [[fallthrough]];
    case BuiltinGroup::synchronization:
    case BuiltinGroup::output:
        for (const Expr* operand : expr.operands) drop(*operand);
        // A copy is made at once, by all work-items together, so to wait for it is to wait for them.
        if (expr.builtin == Builtin::mem_fence)
            effects_.emplace_back("mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)");
        else if (acts(expr))
            effects_.emplace_back(full_barrier);
        return literal(Scalar::i32, 0);
    default: break;
    }
    if (expr.builtin == Builtin::select) return selection(expr, want);
    const bool reads_bits = expr.builtin == Builtin::bitselect || expr.builtin == Builtin::signbit;
    const CType* type = expr.operands[0]->type;
    unit_.needs.exact_division |= divides_floats(expr.builtin) && type->scalar == Scalar::f32;
    const CType* second = expr.builtin == Builtin::upsample ? expr.type : nullptr;
    const std::string helper = unit_.helpers.get({row.name, type, second, {}, signature_of(expr)});
    const Code result = invoke(helper, operands(expr, {reads_bits ? Want::bits : Want::number}));
    if (row.group == BuiltinGroup::integer) return wrap(result, *expr.type);
    return reads_bits ? result : settle(result, *expr.type, want);
}

Code FunctionWriter::query(const Expr& expr) {
    if (expr.builtin == Builtin::get_work_dim) return {"item->dimensions", Binding::postfix, true};
    const auto along = [&](unsigned d) -> Code {
        switch (expr.builtin) {
        case Builtin::get_global_id: return {fmt::format("item->id[{}]", d), Binding::postfix, true};
        case Builtin::get_global_size: return {fmt::format("item->size[{}]", d), Binding::postfix, true};
        case Builtin::get_global_offset: return {fmt::format("item->offset[{}]", d), Binding::postfix, true};
        default: return {fmt::format("(ulong){}({})", info(expr.builtin).name, d), Binding::prefix, true};
        }
    };
    const bool is_size = expr.builtin == Builtin::get_global_size ||
                         expr.builtin == Builtin::get_local_size || expr.builtin == Builtin::get_num_groups;
    Code result = literal(Scalar::u64, is_size ? 1 : 0);
    const Expr& dimension = *expr.operands[0];
    if (dimension.kind == ExprKind::constant) return dimension.bits < 3 ? along(dimension.bits) : result;
    const Code d = keep(value(dimension), *dimension.type);
    for (unsigned i = 3; i-- > 0;)
        result = choice(infix(d, Operator::equal, literal(Scalar::u32, i)), along(i), result);
    return result;
}

Code FunctionWriter::math(const Expr& expr) {
    const Want second = expr.builtin == Builtin::copysign ? Want::bits : Want::number;
    std::vector<Code> codes = operands(expr, {Want::number, second});
    // The standard makes it exact, and a vector of them must stay one instruction.
    if (expr.builtin == Builtin::fma) return invoke("fma", codes);
    const Scalar precision = (expr.builtin == Builtin::nan ? expr.type : expr.operands[0]->type)->scalar;
    const Expr* pointer = written_pointer(expr);
    const std::string function =
        unit_.helpers.math(info(expr.builtin).name, precision, signature_of(expr), pointer != nullptr);
    if (!pointer) return invoke(function, codes);

    const CType& type = *pointer->type->element;
    const Code stored{temporary(type)};
    const Place target = pointee(std::exchange(codes.back(), prefix("&", stored)), *pointer->type);
    Code result = keep(invoke(function, codes), *expr.type);
    store(target, settle(stored, type, Want::bits));
    return result;
}

Code FunctionWriter::selection(const Expr& expr, Want want) {
    std::vector<Code> codes = operands(expr, {want});
    if (expr.builtin != Builtin::select) {
        const unsigned choices = expr.operands[0]->type->lanes * (codes.size() - 1);
        codes.back() =
            infix(codes.back(), Operator::bit_and, splat(*expr.operands.back()->type, choices - 1));
    }
    if (expr.type->is_vector()) return invoke(info(expr.builtin).name, codes);
    return cast(types_.type(*expr.type), choice(codes[2], codes[1], codes[0]));
}

Code FunctionWriter::vector_memory(const Expr& expr, Want want) {
    const bool half = expr.builtin == Builtin::vload_half || expr.builtin == Builtin::vstore_half;
    const std::vector<Code> codes = operands(expr, {half ? Want::number : Want::bits});
    const CType& pointer = *expr.operands.back()->type;
    const CType& lane = storage_type(*pointer.element);
    const CType& type = *numeric_type(lane.scalar, expr.width);

    const unsigned step = expr.aligned && expr.width == 3 ? 4 : expr.width;
    const Code& offset = codes[codes.size() - 2];
    Code at = infix(codes.back(), Operator::add,
                    step == 1 ? offset : infix(offset, Operator::multiply, literal(Scalar::u64, step)));
    std::vector<Code> parts;
    if (expr.width == 3) {
        at = keep(at, pointer);
        for (unsigned i = 0; i < 3; ++i) parts.push_back(suffix(at, fmt::format("[{}]", i)));
    } else {
        const std::string view = types_.alias(type, lane.size);
        parts.push_back(
            prefix("*", cast(fmt::format("{} {}*", clc::name_of(pointer.pointee.space), view), at)));
    }

    if (!written_pointer(expr)) {
        Code loaded = expr.width == 3 ? vector_of(types_.type(type), parts) : parts[0];
        if (!half) return loaded;
        const std::string widen =
            unit_.helpers.get({"from_half", expr.type, nullptr, {}, {expr.type, &type}});
        return settle(invoke(widen, {loaded}), *expr.type, want);
    }
    Code stored = codes[0];
    if (const CType* from = expr.operands[0]->type; half)
        stored =
            invoke(unit_.helpers.get({"to_half", from, nullptr, expr.rounding, {&type, from}}), {stored});
    if (expr.width == 3) stored = keep(stored, type);
    for (unsigned i = 0; i < parts.size(); ++i)
        effects_.push_back(parts[i].text + " = " + lane_of(stored, i, parts.size()).item());
    return {};
}

Code FunctionWriter::atomic(const Expr& expr) {
    std::vector<Code> codes = operands(expr, {Want::bits});
    const CType& type = *expr.type;
    const CType& word = is_float(type.scalar) ? *numeric_type(Scalar::u32) : type;
    const std::string_view space = clc::name_of(expr.operands[0]->type->pointee.space);
    codes[0] = cast(fmt::format("volatile {} {}*", space, types_.type(word)), codes[0]);
    if (codes.size() > 1) codes[1] = reinterpret(codes[1], type, word);
    std::string name(info(expr.builtin).name);
    if (word.size == 8) {
        unit_.needs.atomics64 = true;
        name.replace(0, name.find('_'), "atom");
    }
    return reinterpret(invoke(name, codes), word, type);
}

Code FunctionWriter::async(const Expr& expr) {
    std::vector<Code> codes = operands(expr);
    codes.pop_back();
    if (codes.size() == 3) codes.push_back(literal(Scalar::u64, 1));
    const CType& to = *expr.operands[0]->type;
    const std::string_view name =
        to.pointee.space == AddressSpace::local ? "copy_to_local" : "copy_to_global";
    const CType& element = storage_type(*to.element);
    effects_.push_back(invoke(unit_.helpers.get({name, &element, numeric_type(Scalar::u64)}), codes).text);
    return types_.zero(*expr.type);
}

} // namespace lazycl::clc
