// Does in integers the arithmetic that a device lacks or gets wrong: all of `double`, and of `float` its
// subnormals, division, square root or fma. library/soft_float.cl and library/flushing.cl have the routines.
//
//     v2 f64 = add v0 v1       ->    v3 = call lzs_add_f64 v0 v1
//                                    v2 i64 = part v3 #0
//
// A type that the device lacks or flushes is held in integers throughout, since even a move might flush it.
#include "compiler/ir/rewrite.hpp"
#include "compiler/library/library.hpp"
#include "compiler/passes/passes.hpp"

#include <fmt/core.h>

namespace lazycl::compiler {
namespace {

bool is_math(const Instruction& it, Builtin function) {
    return it.is(Opcode::math) && it.builtin == function;
}
bool is_to_integer(const Instruction& it) { return it.is(Opcode::to_signed) || it.is(Opcode::to_unsigned); }
bool is_from_integer(const Instruction& it) {
    return it.is(Opcode::from_signed) || it.is(Opcode::from_unsigned);
}

/// The float type that it computes in, or `nothing` if it only moves bits.
ValueType computes_in(const Instruction& it) {
    if (!it.is_pure() || it.operands.empty() || it.is(Opcode::select) || it.is(Opcode::uniform) ||
        it.is(Opcode::bitcast))
        return nothing;
    return is_float(it.type) ? it.type : is_float(it.operands[0]->type) ? it.operands[0]->type : nothing;
}

class FloatEmulator {
public:
    FloatEmulator(Unit& unit, const DeviceInfo& device) : library_(unit), device_(device) {}

    void run(Routine& routine) {
        std::vector<ValueType> computed(routine.instructions.size());
        walk(routine.body, [&](const Instruction& it) { computed[it.id] = computes_in(it); });
        for (const Parameter& parameter : routine.parameters)
            if (parameter.value) parameter.value->type = held_as(parameter.value->type);
        for (ValueType& type : routine.results) type = held_as(type);
        for (Register& held : routine.registers) held.type = held_as(held.type);
        rewrite(routine, [&](Builder& b, Instruction& it) -> Replacement {
            for (Value& x : it.operands)
                if (x->is(Opcode::constant)) x = b.constant(held_as(x->type), x->bits);
            if (computed[it.id] != nothing) return compute(b, it, computed[it.id]);
            it.type = held_as(it.type);
            return it.is(Opcode::bitcast) && it.type == it.operands[0]->type ? it.operands[0] : keep;
        });
    }

private:
    [[nodiscard]] bool is_in_integers(ValueType type) const {
        return (type == f32 && !device_.subnormals) || (type == f64 && !device_.doubles);
    }
    [[nodiscard]] ValueType held_as(ValueType type) const {
        return is_in_integers(type) ? integer_of(bits_of(type) / 8) : type;
    }

    enum class Way : std::uint8_t { by_the_device, checked, in_integers };

    [[nodiscard]] Way way_for(const Instruction& it, ValueType type) const {
        if (it.is(Opcode::resize_float))
            return is_in_integers(f32) || is_in_integers(f64) ? Way::in_integers : Way::by_the_device;
        const bool divides = it.is(Opcode::divide) || is_math(it, Builtin::sqrt);
        if (type == f32 && (divides ? !device_.exact_division : it.is(Opcode::fma) && !device_.exact_fma))
            return Way::in_integers;
        if (!is_in_integers(type)) return Way::by_the_device;
        if (type == f64 || !device_.normal_floats) return Way::in_integers;
        if (is_to_integer(it) || is_from_integer(it)) return Way::by_the_device;
        const bool rounds = divides || it.is(Opcode::add) || it.is(Opcode::subtract) ||
                            it.is(Opcode::multiply) || it.is(Opcode::fma);
        return rounds ? Way::checked : Way::in_integers;
    }

    Replacement compute(Builder& b, const Instruction& it, ValueType type) {
        const Way way = way_for(it, type);
        if (way == Way::by_the_device) {
            if (!is_in_integers(type)) return keep;
            Instruction own = it;
            if (is_to_integer(it)) own.operands[0] = b.bits_as(it.operands[0], type);
            return b.bits_as(b.emit(std::move(own)), held_as(it.type));
        }
        std::vector<Value> arguments;
        for (const Value x : it.operands) {
            const bool extends = it.is(Opcode::from_signed) && x->type == i32;
            arguments.push_back(
                extends ? b.make(Opcode::sign_extend, i64, {x})
                        : b.bits_as(x, is_from_integer(it) ? i64 : integer_of(bits_of(x->type) / 8)));
        }
        if (is_to_integer(it)) arguments.push_back(b.constant(i32, bits_of(it.type)));
        const std::string function = fmt::format(
            "lzs_{}{}_f{}", way == Way::checked ? "flushing_" : "",
            it.is(Opcode::math) ? clc::info(it.builtin).name : info(it.opcode).name, bits_of(type));
        return b.bits_as(library_.call(b, function, std::move(arguments))[0], held_as(it.type));
    }

    Library library_;
    const DeviceInfo& device_;
};

} // namespace

void emulate_floats(Unit& unit, const DeviceInfo& device) {
    FloatEmulator emulator(unit, device);
    for (Routine& routine : unit.routines) emulator.run(routine);
}

} // namespace lazycl::compiler
