// Built-in functions of halves. A math function is that of doubles, and a formula that of floats, and the
// result is rounded once.
#include "instructions.hpp"
#include "lanes.hpp"
#include "translator.hpp"

#include <cmath>
#include <list>

namespace lazycl::reference {
namespace {

template <Slot function(Slot, Slot)>
const Instruction* on_half_bits(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    frame[self->out] = function(frame[self->a], frame[self->b]);
    return go_on(self + 1, frame, memory, fuel);
}

Slot next_half(Slot from, Slot toward) {
    const double x = float_of_half(from);
    const double y = float_of_half(toward);
    if (!std::islessgreater(x, y)) return half_of(std::isnan(x) ? x : y, clc::Rounding::nearest_even);
    return half_of(std::nextafter(x, y), x < y ? clc::Rounding::up : clc::Rounding::down);
}

Slot half_with_sign(Slot x, Slot sign) {
    return std::isnan(float_of_half(x)) ? canonical_nan(clc::Scalar::f16) : (x & 0x7fff) | (sign & 0x8000);
}

Slot half_sign(Slot x, Slot /*unused*/) { return x >> 15; }
Slot is_normal_half(Slot x, Slot /*unused*/) { return (x & 0x7c00) != 0 && (x & 0x7c00) != 0x7c00 ? 1 : 0; }
Slot half_below_one(Slot x, Slot /*unused*/) { return x == 0x3c00 ? 0x3bff : x; }

} // namespace

bool Translator::computes_with_halves(const Expr& call) {
    using enum clc::BuiltinGroup;
    if (call.operands.empty() || call.operands[0]->type->scalar != clc::Scalar::f16) return false;
    const clc::BuiltinGroup group = clc::info(call.builtin).group;
    const bool moves_bits = call.builtin == clc::Builtin::select || call.builtin == clc::Builtin::bitselect;
    return group == math || group == common || group == geometric || (group == relational && !moves_bits);
}

Value Translator::on_halves(const Expr& e, std::vector<Value> x) {
    const unsigned lanes = e.type->lanes;
    switch (e.builtin) {
    case clc::Builtin::nextafter: return lanewise({.run = on_half_bits<next_half>}, lanes, x);
    case clc::Builtin::copysign: return lanewise({.run = on_half_bits<half_with_sign>}, lanes, x);
    case clc::Builtin::signbit: return masked(lanewise({.run = on_half_bits<half_sign>}, lanes, x), *e.type);
    case clc::Builtin::isnormal:
        return masked(lanewise({.run = on_half_bits<is_normal_half>}, lanes, x), *e.type);
    default: break;
    }
    const bool is_math = clc::info(e.builtin).group == clc::BuiltinGroup::math;
    const auto widened = [&](const CType* type) {
        if (type->scalar != clc::Scalar::f16) return type;
        return clc::numeric_type(is_math ? clc::Scalar::f64 : clc::Scalar::f32, type->lanes);
    };
    Expr wide = e;
    wide.type = widened(e.type);
    std::list<Expr> wide_operands;
    for (std::size_t i = 0; i < x.size(); ++i) {
        wide.operands[i] = &wide_operands.emplace_back(Expr{.type = widened(e.operands[i]->type)});
        x[i] = converted(x[i], *e.operands[i]->type, *wide.operands[i]->type);
    }
    const Value result = converted(builtin(wide, x), *wide.type, *e.type);
    if (e.builtin != clc::Builtin::fract) return result;
    return lanewise({.run = on_half_bits<half_below_one>}, lanes, {&result, 1});
}

} // namespace lazycl::reference
