#include "compiler/analysis/affine.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

void add_multiple(Affine& sum, Value value, std::uint64_t factor, int& budget) {
    const bool by_constant = value->operands.size() == 2 && value->operands[1]->is(Opcode::constant);
    const bool deeper = --budget > 0;
    if (value->is(Opcode::constant)) {
        sum.constant += factor * value->bits;
    } else if (deeper && (value->is(Opcode::add) || value->is(Opcode::subtract))) {
        add_multiple(sum, value->operands[0], factor, budget);
        add_multiple(sum, value->operands[1], value->is(Opcode::add) ? factor : -factor, budget);
    } else if (deeper && by_constant && value->is(Opcode::multiply)) {
        add_multiple(sum, value->operands[0], factor * value->operands[1]->bits, budget);
    } else if (deeper && by_constant && value->is(Opcode::shift_left)) {
        add_multiple(sum, value->operands[0], factor << value->operands[1]->bits % bits_of(value->type),
                     budget);
    } else {
        const auto place =
            std::ranges::find_if(sum.terms, [&](const auto& term) { return term.first->id >= value->id; });
        if (place != sum.terms.end() && place->first == value)
            place->second += factor;
        else
            sum.terms.emplace(place, value, factor);
    }
}

} // namespace

Affine affine(Value value) {
    Affine sum;
    int budget = 64;
    add_multiple(sum, value, 1, budget);
    const std::uint64_t mask = all_ones(bits_of(value->type));
    sum.constant &= mask;
    for (auto& term : sum.terms) term.second &= mask;
    std::erase_if(sum.terms, [](const auto& term) { return term.second == 0; });
    return sum;
}

} // namespace lazycl::compiler
