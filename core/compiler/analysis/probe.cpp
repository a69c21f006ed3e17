#include "compiler/analysis/probe.hpp"

#include "compiler/ir/rewrite.hpp"

#include <bit>

namespace lazycl::compiler {

class Probe::Evaluation {
public:
    Evaluation(const Probe& probe, const Sources& sources, const Ids& ids, std::uint64_t round)
        : probe_(probe), sources_(sources), ids_(ids), round_(round) {}

    std::uint64_t of(Value value) {
        // No formula is this deep, and a small stack has room for it.
        constexpr unsigned deepest = 220;
        if (value->is(Opcode::constant)) return value->bits;
        // A register that is made from itself finds this 0, which is what it starts as.
        if (const auto [entry, is_new] = known_.try_emplace(value, 0); !is_new) return entry->second;
        const std::uint64_t bits = ++depth_ < deepest ? compute(*value) : 0;
        --depth_;
        return known_[value] = bits & all_ones(bits_of(value->type));
    }

private:
    std::uint64_t compute(Instruction& it) {
        if (it.is(Opcode::parameter)) return probe_.parameter(it.bits, ids_);
        if (it.is(Opcode::get)) return of_register(it);
        if (!it.is_pure()) return 0;
        std::array<std::uint64_t, 3> bits{};
        for (std::size_t i = 0; i < it.operands.size(); ++i) bits[i] = of(it.operands[i]);
        if (it.is(Opcode::select)) return bits[bits[0] != 0 ? 1 : 2];
        return it.operands.empty() ? 0 : fold(it, bits).value_or(0);
    }

    std::uint64_t of_register(Instruction& get) {
        const Counter* counter = sources_.of(&get) != unknown ? sources_.counter_of(get) : nullptr;
        if (!counter) return probe_.first_values_[get.held->id] ? of(probe_.first_values_[get.held->id]) : 0;
        std::uint64_t step = counter->step.constant;
        for (const auto& [term, factor] : counter->step.terms) step += factor * of(term);
        return (counter->start ? of(counter->start) : 0) + round_ * step;
    }

    const Probe& probe_;
    const Sources& sources_;
    const Ids& ids_;
    std::uint64_t round_;
    unsigned depth_ = 0;
    std::unordered_map<const Instruction*, std::uint64_t> known_;
};

Probe::Probe(const Routine& kernel, const Call& call, const Fit& fit)
    : kernel_(kernel), call_(call), fit_(fit), first_values_(kernel.registers.size()) {
    walk(kernel.body, [&](const Instruction& it) {
        if (it.is(Opcode::set) && !first_values_[it.held->id]) first_values_[it.held->id] = it.operands[0];
    });
}

std::uint64_t Probe::parameter(std::size_t index, const Ids& ids) const {
    const auto& question = kernel_.parameters[index].question;
    if (!question) {
        const auto is_number = [](const Parameter& each) { return each.value && !each.question; };
        const std::size_t from_end =
            std::ranges::count_if(std::span(kernel_.parameters).subspan(index), is_number);
        return from_end <= fit_.words.size() ? fit_.words[fit_.words.size() - from_end] : call_.bits(index);
    }
    switch (question->builtin) {
    case Builtin::get_global_id: return ids[question->dimension];
    case Builtin::get_global_size: return fit_.fork.global[question->dimension];
    case Builtin::get_global_offset: return fit_.fork.offset[question->dimension];
    case Builtin::get_work_dim: return fit_.fork.dimensions;
    default: return 0;
    }
}

std::uint64_t Probe::at(Value value, const Sources& sources, const Ids& ids, std::uint64_t round) const {
    return Evaluation(*this, sources, ids, round).of(value);
}

std::uint64_t Probe::stride(Value offset, const Sources& sources, Source along) const {
    // In the middle, an index that is clamped at the edges moves freely.
    Ids ids{fit_.fork.global[0] / 2, fit_.fork.global[1] / 2, fit_.fork.global[2] / 2};
    const std::uint64_t here = at(offset, sources, ids);
    if (along != round_number) ++ids[std::countr_zero(static_cast<unsigned>(along))];
    const std::uint64_t step = at(offset, sources, ids, along == round_number ? 1 : 0) - here;
    return std::min(step, -step);
}

} // namespace lazycl::compiler
