#include "compiler/analysis/sources.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// In instructions, with a shared part counted at each use.
constexpr unsigned longest_formula = 200;

unsigned sources_of_parameter(const Parameter& parameter) {
    if (!parameter.question) return 0;
    switch (parameter.question->builtin) {
    case Builtin::get_global_id: return x_id << parameter.question->dimension;
    case Builtin::get_global_size:
    case Builtin::get_global_offset:
    case Builtin::get_work_dim: return 0;
    default: return unknown;
    }
}

bool reads_input(const Instruction& it) {
    return it.is(Opcode::load) && it.object() && it.object()->read_only && !it.access.is_volatile;
}

} // namespace

Sources::Sources(const Routine& kernel, const Instruction* loop, Counters counters)
    : counters(std::move(counters)), sources_(kernel.instructions.size(), unknown),
      lengths_(sources_.size()) {
    for (const Instruction& it : kernel.instructions)
        if (it.is(Opcode::constant)) sources_[it.id] = 0;
    for (const Parameter& parameter : kernel.parameters)
        if (parameter.value) sources_[parameter.value->id] = sources_of_parameter(parameter);
    scan(kernel.body, loop, false);
    if (!loop) return;
    // A step may be computed after its counter is read, and is known only now.
    scan(kernel.body, loop, false);
}

unsigned Sources::of(const Affine& sum) const {
    unsigned all = 0;
    for (const auto& term : sum.terms) all |= of(term.first);
    return all;
}

const Counter* Sources::counter_of(const Instruction& get) const {
    const auto found = get.held ? counters.find(get.held->id) : counters.end();
    return found != counters.end() ? &found->second : nullptr;
}

void Sources::scan(const Region& region, const Instruction* loop, bool in_loop) {
    for (const Instruction* it : region) {
        for (const Region& inner : it->regions) scan(inner, loop, in_loop || it == loop);
        if (const Counter* counter = in_loop && it->is(Opcode::get) ? counter_of(*it) : nullptr)
            sources_[it->id] = round_number | (counter->start ? of(counter->start) : 0) | of(counter->step);
        if (!reads_input(*it) && (!it->is_pure() || it->is(Opcode::query) || it->is(Opcode::uniform)))
            continue;
        unsigned all = it->is_pure() ? 0U : unsigned{input_data};
        unsigned length = 1;
        for (const Instruction* operand : it->operands) {
            all |= of(operand);
            length += lengths_[operand->id];
        }
        sources_[it->id] = length > longest_formula ? all | unknown : all;
        lengths_[it->id] = std::min(length, longest_formula);
    }
}

Value Recomputer::operator()(Value formula) {
    if (formula->is(Opcode::constant)) return b_.constant(formula->type, formula->bits);
    if (const auto found = made_.find(formula); found != made_.end()) return found->second;
    if (formula->is(Opcode::parameter)) return made_[formula] = parameter_(formula);
    if (formula->is(Opcode::get)) return made_[formula] = at_round(*sources_.counter_of(*formula), round_);
    // What is known of a value may be so only where the kernel computes it.
    if (formula->is(Opcode::at_most)) return (*this)(formula->operands[0]);
    Instruction copy = *formula;
    for (Value& operand : copy.operands) operand = (*this)(operand);
    if (copy.is(Opcode::load)) {
        copy.operands[0] = clamp_(copy, copy.operands[0]);
        copy.access.alignment = copy.access.bytes;
    }
    return made_[formula] = b_.emit(std::move(copy));
}

Value Recomputer::at_round(const Counter& counter, Value round) {
    const ValueType type = counter.set->held->type;
    Value step = b_.constant(type, counter.step.constant);
    for (const auto& [term, factor] : counter.step.terms)
        step = b_.add(b_.with(Opcode::multiply, (*this)(term), factor), step);
    const Value way = b_.multiply(b_.bits_as(round, type), step);
    return counter.start ? b_.add(way, (*this)(counter.start)) : way;
}

std::optional<unsigned> id_dimension(const Routine& kernel, const Instruction* value) {
    if (!value->is(Opcode::parameter)) return std::nullopt;
    const auto& question = kernel.parameters[value->bits].question;
    if (!question || question->builtin != Builtin::get_global_id) return std::nullopt;
    return question->dimension;
}

} // namespace lazycl::compiler
