#include "compiler/analysis/sites.hpp"

#include "compiler/ir/rewrite.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

bool has_constant_second(const Instruction* value, Opcode opcode) {
    return value->is(opcode) && value->operands[1]->is(Opcode::constant);
}

/// The value beneath changes of width.
const Instruction* unconverted(const Instruction* value) {
    while (value->opcode >= Opcode::zero_extend && value->opcode <= Opcode::truncate)
        value = value->operands[0];
    return value;
}

/// Whether it starts with a test such as `i < n`, and adds to `i` in every round.
bool is_counted(const Region& body) {
    const auto test = std::ranges::find_if(body, [](Value it) { return may_break(*it); });
    if (test == body.end() || std::ranges::none_of((*test)->regions, ends_in_break)) return false;
    const ExitTest exit(**test);
    if (!exit.value->is_order()) return false;
    return std::ranges::any_of(body, [&](const Instruction* step) {
        if (!step->is(Opcode::set) || !unconverted(step->operands[0])->is(Opcode::add)) return false;
        const auto is_counter = [&](const Instruction* value) {
            return unconverted(value)->held == step->held;
        };
        // `i <= n` always holds if n is the largest number.
        return is_counter(unconverted(step->operands[0])->operands[0]) &&
               std::ranges::any_of(exit.value->operands, is_counter) &&
               (exit.goes_on || std::ranges::any_of(exit.value->operands,
                                                    [](Value side) { return side->is(Opcode::constant); }));
    });
}

bool follows_from_scalars(const Routine& kernel, const Instruction* value, int& budget) {
    if (value->is(Opcode::parameter)) return !kernel.parameters[value->bits].question;
    return --budget > 0 && value->is_pure() && std::ranges::all_of(value->operands, [&](Value operand) {
        return follows_from_scalars(kernel, operand, budget);
    });
}

} // namespace

bool converts_scalars(const Routine& routine, const Instruction& it) {
    int budget = 48;
    return (it.is(Opcode::to_signed) || it.is(Opcode::to_unsigned)) &&
           routine.role == Routine::Role::kernel && follows_from_scalars(routine, &it, budget);
}

std::vector<Instruction*> sites_of(const Unit& unit) {
    std::vector<Instruction*> sites;
    walk(unit, [&](Instruction& it) {
        if (it.is_watched()) sites.push_back(&it);
    });
    return sites;
}

std::optional<std::uint32_t> sizing_parameter(const Routine& kernel, const Object* object) {
    const auto found = std::ranges::find(kernel.parameters, object, &Parameter::object);
    if (found == kernel.parameters.end() || object->space == AddressSpace::private_) return std::nullopt;
    return found - kernel.parameters.begin();
}

std::optional<Indexing> indexing_of(const Instruction& access) {
    Indexing result{access.operands[0]};
    if (has_constant_second(result.index, Opcode::add) &&
        has_constant_second(result.index->operands[0], Opcode::multiply)) {
        result.rest = result.index->operands[1]->bits;
        result.index = result.index->operands[0];
    }
    if (has_constant_second(result.index, Opcode::multiply)) {
        result.stride = result.index->operands[1]->bits;
        result.index = result.index->operands[0];
    }
    if (result.stride > UINT16_MAX || result.rest > UINT16_MAX ||
        result.rest + access.access.bytes > result.stride)
        return std::nullopt;
    result.is_signed = result.index->is(Opcode::sign_extend);
    if (result.is_signed || result.index->is(Opcode::zero_extend)) result.index = result.index->operands[0];
    return result;
}

bool is_left_at_a_fault(const Instruction& loop) {
    bool may_fault = false;
    walk(loop.regions[0],
         [&](const Instruction& it) { may_fault |= it.is_watched() || it.is(Opcode::call); });
    return may_fault && !contains(loop, Opcode::barrier) && !is_counted(loop.regions[0]);
}

Slice::Slice(const Routine& routine, const std::map<const Routine*, Slice>& slices)
    : needed(routine.instructions.size()), slots(routine.registers.size()), routine_(&routine),
      slices_(&slices) {
    walk(routine.body, [&](const Instruction& it) {
        if (!it.is(Opcode::get) || is_float(it.type) || slots[it.held->id] != 0) return;
        slots[it.held->id] = slot_types.size();
        slot_types.push_back(it.type);
    });
    while (std::exchange(again_, false)) {
        Registers live(slot_types.size());
        has_sites = mark(routine.body, live, nullptr);
    }
    for (auto& [it, flow] : flows)
        if (it->is(Opcode::loop)) describe(*it, flow);
}

void Slice::need(const Instruction* value) {
    if (!is_float(value->type)) needed[value->id] = true;
}

void Slice::need_scalars(const Instruction& value) {
    if (value.is(Opcode::parameter)) needed[value.id] = true;
    for (const Instruction* operand : value.operands) need_scalars(*operand);
}

/// Turns `live` at the end of the region into that at its start, and says whether anything in it is needed.
bool Slice::mark(const Region& region, Registers& live, const Registers* after_loop) {
    bool any = false;
    for (auto at = region.rbegin(); at != region.rend(); ++at) {
        const Instruction& it = **at;
        bool acts = it.is_watched() || (it.callee && slices_->at(it.callee).has_sites);
        if (it.is(Opcode::set)) acts = live.test_set(slots[it.held->id], false);
        if (it.is(Opcode::loop)) acts = mark_loop(it, live);
        if (it.is(Opcode::break_)) {
            live = *after_loop;
            acts = true;
        }
        if (it.is(Opcode::if_)) {
            Registers other = flows[&it].live_after = live;
            acts = mark(it.regions[0], live, after_loop);
            acts |= mark(it.regions[1], other, after_loop);
            live |= other;
        }
        if (acts) needed[it.id] = true;
        if (!needed[it.id]) continue;
        any = true;
        if (converts_scalars(*routine_, it)) need_scalars(it);
        if (it.is(Opcode::get)) live.set(slots[it.held->id]);
        for (std::size_t i = 0; i < it.operands.size(); ++i) {
            const bool matters = it.callee ? slices_->at(it.callee).needed[it.callee->parameters[i].value->id]
                                           : !it.is(Opcode::part) && (!it.is_access() || (acts && i < 2));
            if (matters) need(it.operands[i]);
        }
    }
    return any;
}

bool Slice::mark_loop(const Instruction& loop, Registers& live) {
    bool matters = needed[loop.id];
    walk(loop.regions[0], [&](const Instruction& it) {
        matters |= it.is_watched() || (it.callee && slices_->at(it.callee).has_sites) ||
                   (it.is(Opcode::set) && live.test(slots[it.held->id]));
    });
    if (!matters) return false;
    Flow& flow = flows[&loop];
    if (!needed[loop.id]) flow.left_at_a_fault = is_left_at_a_fault(loop);
    flow.live_after = live;
    flow.live_inside.resize(live.size());
    live = flow.left_at_a_fault ? flow.live_inside | live : flow.live_inside;
    mark(loop.regions[0], live, &flow.live_after);
    again_ |= !live.is_subset_of(flow.live_inside);
    flow.live_inside |= live;
    return true;
}

void Slice::describe(const Instruction& loop, Flow& flow) const {
    flow.changed = flow.scaled = Registers(slot_types.size());
    walk(loop.regions[0], [&](const Instruction& it) {
        if (it.is(Opcode::set) && needed[it.id]) flow.changed.set(slots[it.held->id]);
    });
    for (const Instruction* it : loop.regions[0]) {
        if (!it->is(Opcode::set) || !needed[it->id] || !is_integer(it->held->type)) continue;
        const Instruction& next = *unconverted(it->operands[0]);
        const bool scales =
            next.is(Opcode::multiply) || next.is(Opcode::signed_divide) || next.is(Opcode::unsigned_divide) ||
            (next.opcode >= Opcode::shift_left && next.opcode <= Opcode::signed_shift_right) ||
            (next.is(Opcode::add) && next.operands[0] == next.operands[1]);
        if (scales && unconverted(next.operands[0])->held == it->held) flow.scaled.set(slots[it->held->id]);
    }
    flow.scaled &= flow.live_inside;
}

} // namespace lazycl::compiler
