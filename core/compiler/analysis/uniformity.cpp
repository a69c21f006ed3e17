#include "compiler/analysis/uniformity.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::compiler {
namespace {

bool is_own_id(Builtin builtin) {
    return builtin == Builtin::get_local_id || builtin == Builtin::get_global_id;
}

} // namespace

Uniformity::Uniformity(const Routine& routine, const Uniformity* loads_of)
    : varies_(routine.instructions.size()), registers_(routine.registers.size()), divergent_(varies_),
      uneven_(varies_), loads_of_(loads_of) {
    for (const Parameter& parameter : routine.parameters)
        if (parameter.question && !loads_of)
            varies_[parameter.value->id] = is_own_id(parameter.question->builtin);
    while (std::exchange(changed_, false)) scan(routine.body, false, nullptr, false);
}

void Uniformity::raise(std::vector<bool>& table, std::uint32_t id, bool flag) {
    if (!flag || table[id]) return;
    table[id] = true;
    changed_ = true;
}

bool Uniformity::is_source(const Instruction& it) const {
    if (it.is(Opcode::get)) return varies(it.held);
    if (loads_of_) return (it.is_access() || it.is(Opcode::call)) && loads_of_->varies(&it);
    if (it.is(Opcode::query)) return is_own_id(it.builtin);
    if (it.is(Opcode::call) || it.is(Opcode::atomic)) return true;
    // Work-items that load from one place in shared memory get one value, or else there is a race.
    const bool is_shared =
        it.access.space != AddressSpace::private_ || (it.object() && it.object()->word_bytes != 0);
    return it.is_access() && (it.access.is_volatile || !is_shared);
}

void Uniformity::scan(const Region& region, bool divergent, const Instruction* loop, bool apart_in_loop) {
    for (const Instruction* it : region) {
        const bool differs = is_source(*it) || std::ranges::any_of(it->operands, [&](Value operand) {
                                 return varies(operand);
                             });
        raise(varies_, it->id, differs && !it->is(Opcode::uniform));
        raise(divergent_, it->id, divergent);
        if (it->is(Opcode::set)) raise(registers_, it->held->id, differs || divergent);
        if (it->is(Opcode::break_)) raise(uneven_, loop->id, apart_in_loop);
        if (it->is(Opcode::loop)) scan(it->regions[0], divergent || is_uneven(it), it, false);
        if (!it->is(Opcode::if_)) continue;
        for (const Region& branch : it->regions)
            scan(branch, divergent || differs, loop, apart_in_loop || differs);
    }
}

} // namespace lazycl::compiler
