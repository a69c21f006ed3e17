// Puts a cheaper operation with the same bits in place of one that has a constant operand, and drops the test
// for NaN from what can't be one.
//
//     v1 = divide v0 8             v1 = multiply v0 0.125
//     v2 = math fmax v1 0    ->    v2 = select (less 0 v1) v1 0
//     v3 = canonical v2
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <bit>
#include <cmath>

namespace lazycl::compiler {
namespace {

/// NaN unless it is a constant.
double number_in(Value value) {
    if (!value->is(Opcode::constant)) return NAN;
    return value->type == f64 ? std::bit_cast<double>(value->bits)
                              : std::bit_cast<float>(static_cast<std::uint32_t>(value->bits));
}

Value number_like(Builder& b, Value value, double x) {
    return b.constant(value->type, value->type == f64 ? std::bit_cast<std::uint64_t>(x)
                                                      : std::bit_cast<std::uint32_t>(static_cast<float>(x)));
}

bool is_never_nan(Value value, unsigned depth = 4) {
    if (value->is(Opcode::constant)) return !std::isnan(number_in(value));
    if (value->is(Opcode::from_signed) || value->is(Opcode::from_unsigned)) return true;
    if (depth == 0) return false;
    const auto operand = [&](unsigned i) { return is_never_nan(value->operands[i], depth - 1); };
    const auto is_ordinary = [](Value x) { return std::isnormal(number_in(x)); };
    switch (value->opcode) {
    case Opcode::negate:
    case Opcode::resize_float: return operand(0);
    case Opcode::add:
    case Opcode::subtract:
    case Opcode::multiply:
    case Opcode::divide: return std::ranges::any_of(value->operands, is_ordinary) && operand(0) && operand(1);
    case Opcode::select: {
        const Instruction& test = *value->operands[0];
        const bool was_compared = (test.is(Opcode::less) || test.is(Opcode::less_equal)) &&
                                  std::ranges::count(test.operands, value->operands[1]) != 0;
        return (was_compared || operand(1)) && operand(2);
    }
    default: return false;
    }
}

Replacement quotient_as_product(Builder& b, Value x, Value divisor) {
    int exponent = 0;
    const double fraction = std::frexp(number_in(divisor), &exponent);
    if (std::abs(fraction) != 0.5 || std::abs(exponent - 1) > (x->type == f32 ? 126 : 1022)) return keep;
    return b.multiply(x, number_like(b, x, 1 / number_in(divisor)));
}

/// A NaN gives the bound. So does an equal number, unless the bound is the zero that should lose.
Replacement bounded(Builder& b, const Instruction& it) {
    const unsigned side = it.operands[0]->is(Opcode::constant) ? 0 : 1;
    const Value x = it.operands[1 - side], bound = it.operands[side];
    if (std::isnan(number_in(bound))) return keep;
    const bool is_max = it.builtin == Builtin::fmax;
    const Opcode order =
        number_in(bound) == 0 && std::signbit(number_in(bound)) == is_max ? Opcode::less_equal : Opcode::less;
    return b.select(is_max ? b.compare(order, bound, x) : b.compare(order, x, bound), x, bound);
}

/// `pow` is correctly rounded, as these are. Unlike sqrt, it takes -0 to +0 and -infinity to infinity.
Replacement simple_power(Builder& b, Value x, double y) {
    if (y == 1) return x;
    if (y == 2) return b.multiply(x, x);
    if (y == -1) return b.apply(Opcode::divide, number_like(b, x, 1), x);
    if (y != 0.5) return keep;
    const Value root =
        b.emit({.opcode = Opcode::math, .type = x->type, .builtin = Builtin::sqrt, .operands = {x}});
    return b.select(b.compare(Opcode::equal, x, number_like(b, x, -INFINITY)), number_like(b, x, INFINITY),
                    b.select(b.compare(Opcode::equal, x, number_like(b, x, 0)), number_like(b, x, 0), root));
}

} // namespace

void use_float_constants(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, const Instruction& it) -> Replacement {
            if (it.is(Opcode::canonical) && is_never_nan(it.operands[0])) return it.operands[0];
            if (it.is(Opcode::divide)) return quotient_as_product(b, it.operands[0], it.operands[1]);
            if (!it.is(Opcode::math)) return keep;
            if (it.builtin == Builtin::fmin || it.builtin == Builtin::fmax) return bounded(b, it);
            return it.builtin == Builtin::pow ? simple_power(b, it.operands[0], number_in(it.operands[1]))
                                              : keep;
        });
    }
}

} // namespace lazycl::compiler
