#include "compiler/analysis/loop_exits.hpp"

namespace lazycl::compiler {

LoopExits::LoopExits(const Routine& routine) {
    const auto findings = [this] { return traced_.size() + helping_[0].size() + helping_[1].size(); };
    for (std::size_t before = 1; before != findings();) {
        before = findings();
        trace(routine.body, nullptr);
    }
}

std::optional<bool> LoopExits::result_to_go_on(const Instruction& test) const {
    const bool if_true = helping_[1].contains(&test);
    return if_true != helping_[0].contains(&test) ? std::optional{if_true} : std::nullopt;
}

void LoopExits::note_result(const Instruction* value, bool goes_on) {
    if (!helping_[goes_on].insert(value).second) return;
    if (value->is(Opcode::get)) helping_[goes_on].insert(value->held);
    if (value->is_negation()) note_result(value->operands[0], !goes_on);
    if (value->is(Opcode::bit_and) || value->is(Opcode::bit_or) || value->is(Opcode::uniform))
        for (const Instruction* operand : value->operands) note_result(operand, goes_on);
    if (value->is(Opcode::select))
        for (const unsigned side : {1, 2}) note_result(value->operands[side], goes_on);
}

/// A side may leave the loop, or settle a flag.
void LoopExits::note_branch(const Instruction& branch) {
    for (const unsigned side : {0, 1}) {
        if (ends_in_break(branch.regions[side])) note_result(branch.operands[0], side == 1);
        for (const Instruction* it : branch.regions[side])
            for (const bool truth : {false, true})
                if (it->is(Opcode::set) && it->operands[0]->is(Opcode::constant) &&
                    helping_[truth].contains(it->held))
                    note_result(branch.operands[0], it->operands[0]->is_constant(truth) == (side == 0));
    }
}

bool LoopExits::trace(const Region& region, const Instruction* loop) {
    bool any = false;
    for (auto at = region.rbegin(); at != region.rend(); ++at) {
        const Instruction& it = **at;
        bool matters = depend_on(it) || it.is(Opcode::break_) || it.is(Opcode::return_) ||
                       (it.is(Opcode::call) && !it.callee->is_pure()) ||
                       (it.is(Opcode::set) && traced_.contains(it.held)) ||
                       (it.is(Opcode::store) && traced_.contains(it.object()));
        for (const Region& inner : it.regions) matters |= trace(inner, it.is(Opcode::loop) ? &it : loop);
        if (!matters) continue;
        any = true;
        for (const bool truth : {false, true})
            if (it.is(Opcode::set) && helping_[truth].contains(it.held)) note_result(it.operands[0], truth);
        if (it.is(Opcode::if_)) note_branch(it);
        const auto only_breaks = [&](unsigned side) {
            return ends_in_break(it.regions[side]) && it.regions[1 - side].empty();
        };
        if (it.is(Opcode::if_) && loop && &region == loop->regions.data() &&
            (only_breaks(0) || only_breaks(1))) {
            own_tests_.insert(ExitTest(it).value);
            continue;
        }
        traced_.insert(it.operands.begin(), it.operands.end());
        if (it.is(Opcode::get)) traced_.insert(it.held);
        if (it.is(Opcode::load) && it.object()) traced_.insert(it.object());
    }
    return any;
}

} // namespace lazycl::compiler
