// The atomics of OpenCL C 2.0, in terms of those that every device has.
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {

std::optional<Lanes> FunctionTranslator::later_atomic(const Expr& expr, const std::vector<Lanes>& values) {
    if (!expr.fenced && (expr.builtin < Builtin::atomic_load || expr.builtin > Builtin::atomic_fetch_max))
        return std::nullopt;
    Expr plain = expr;
    plain.fenced = false;
    if (expr.fenced) {
        b.act(Opcode::fence);
        Lanes old = builtin(plain, values);
        b.act(Opcode::fence);
        return old;
    }
    if (is_float(expr.type->scalar)) return Lanes{float_atomic(expr, values)};
    const bool loads = expr.builtin == Builtin::atomic_load;
    plain.builtin = loads ? Builtin::atomic_add : Builtin::atomic_xchg;
    return builtin(plain, {values[0], loads ? Lanes{b.constant(integer_of(expr.type->size), 0)} : values[1]});
}

/// Tries to swap in the result until nobody has changed the number meanwhile.
Value FunctionTranslator::float_atomic(const Expr& expr, const std::vector<Lanes>& values) {
    using enum clc::Collective::Operation;
    const auto operation = expr.builtin == Builtin::atomic_fetch_add   ? add
                           : expr.builtin == Builtin::atomic_fetch_min ? min
                                                                       : max;
    const ValueType real = type_for(expr.type->scalar);
    const ValueType word = integer_of(expr.type->size);
    Expr swap = expr;
    swap.builtin = Builtin::atomic_cmpxchg;
    swap.type = clc::numeric_type(clc::integer_scalar(expr.type->size, false));
    Register* old = b.routine.new_register(word, "old");
    b.set(old, b.constant(word, 0));
    b.loop([&] {
        const Value guess = b.get(old);
        const Value result = combined(operation, expr.type->scalar, b.bits_as(guess, real), values[1][0]);
        const Value found = builtin(swap, {values[0], {guess}, {b.bits_as(result, word)}})[0];
        b.if_(b.compare(Opcode::equal, found, guess), [&] { b.act(Opcode::break_); });
        b.set(old, found);
    });
    return b.bits_as(b.get(old), real);
}

} // namespace lazycl::compiler
