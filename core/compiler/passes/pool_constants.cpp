// Reads constants that are used again and again from a table in `constant` memory. An NVIDIA instruction has
// room for 32 bits of constant. So the driver would build a `double` with two more instructions at each use,
// which doubles the cost of a polynomial, and with one more the second constant of an `fma` of floats. The
// loads are volatile, or it would put the constants back.
//
//     loop                             v2 = load pool 0
//       v1 = multiply v0 0.1     ->    loop
//                                        v1 = multiply v0 v2
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <cstring>

namespace lazycl::compiler {
namespace {

/// A use in a loop, or in a function, counts as this many.
constexpr unsigned uses_to_pool = 3;
/// The table shares 64 KiB with the kernel's own constants, which must not be crowded out.
constexpr std::size_t most_pooled = 256, most_other_constant_bytes = 32768;
/// Each keeps a register throughout its routine.
constexpr std::size_t most_floats = 8;

using Constant = std::pair<ValueType, std::uint64_t>;

bool lacks_room_for(const Instruction& it, Value operand) {
    const auto is_constant = [](Value value) { return value->is(Opcode::constant); };
    if (!is_constant(operand)) return false;
    if (operand->type == f32)
        return it.is(Opcode::fma) && std::ranges::count_if(it.operands, is_constant) == 2 &&
               operand == *std::ranges::find_if(it.operands, is_constant);
    return (it.is(Opcode::add) || it.is(Opcode::subtract) || it.is(Opcode::multiply) || it.is(Opcode::fma)) &&
           operand->type == f64 && (operand->bits & all_ones(32)) != 0;
}

void count_uses(const Region& region, bool repeats, std::map<Constant, unsigned>& uses) {
    for (const Instruction* it : region) {
        for (const Value operand : it->operands)
            if (lacks_room_for(*it, operand))
                uses[{operand->type, operand->bits}] += repeats ? uses_to_pool : 1;
        for (const Region& inner : it->regions) count_uses(inner, repeats || it->is(Opcode::loop), uses);
    }
}

} // namespace

void pool_constants(Unit& unit) {
    std::size_t other_bytes = 0;
    for (const Object& object : unit.objects) other_bytes += object.contents.size();
    if (other_bytes > most_other_constant_bytes) return;

    Object* pool = nullptr;
    std::map<std::uint64_t, std::size_t> offsets;
    for (Routine& routine : unit.routines) {
        if (routine.inlining == Routine::Inlining::never) continue;
        std::map<Constant, unsigned> uses;
        count_uses(routine.body, !routine.is_entry(), uses);
        Region loads;
        Builder b(routine, loads);
        std::map<Constant, Value> loaded;
        std::size_t floats = 0;
        for (const auto& [constant, count] : uses) {
            const auto [type, bits] = constant;
            if (count < uses_to_pool || offsets.size() == most_pooled) continue;
            if (type == f32 && ++floats > most_floats) continue;
            if (!pool)
                pool = unit.new_object({.name = "pool", .space = AddressSpace::constant, .read_only = true});
            Address place = b.moved(b.start_of(pool),
                                    offsets.try_emplace(bits, sizeof bits * offsets.size()).first->second);
            place.is_volatile = true;
            loaded[constant] = b.load(place, type, bits_of(type) / 8);
        }
        walk(routine.body, [&](Instruction& it) {
            for (Value& operand : it.operands)
                if (lacks_room_for(it, operand) && loaded.contains({operand->type, operand->bits}))
                    operand = loaded[{operand->type, operand->bits}];
        });
        routine.body.insert(routine.body.begin(), loads.begin(), loads.end());
    }
    if (!pool) return;
    pool->contents.resize(pool->bytes = sizeof(double) * offsets.size());
    for (const auto& [bits, offset] : offsets) std::memcpy(&pool->contents[offset], &bits, sizeof bits);
}

} // namespace lazycl::compiler
