// A kernel that only asks about its group, and shares nothing with it, can have any groups. Its questions are
// answered from the global id, and an id that it puts together from those answers is the global id again.
//
//     i = get_group_id(0) * get_local_size(0) + get_local_id(0)   ->   i = get_global_id(0)
#include "compiler/analysis/digits.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// An id, if the term is its quotient or remainder (as `opcode` says) by a constant.
Value id_divided(const Routine& kernel, Value term, Opcode opcode) {
    term = without_casts(term);
    if (!term->is(opcode) || !term->operands[1]->is(Opcode::constant)) return nullptr;
    const Value id = without_casts(term->operands[0]);
    return id_dimension(kernel, id) ? id : nullptr;
}

/// (id / size) * size + id % size is the id, and so for any multiple of that.
bool rejoin(Builder& b, Affine& sum, ValueType type) {
    for (auto& [quotient, factor] : sum.terms) {
        const Value id = id_divided(b.routine, quotient, Opcode::unsigned_divide);
        if (!id) continue;
        const std::uint64_t size = without_casts(quotient)->operands[1]->bits;
        for (auto& [remainder, times] : sum.terms) {
            if (id_divided(b.routine, remainder, Opcode::unsigned_remainder) != id ||
                without_casts(remainder)->operands[1]->bits != size ||
                ((times * size - factor) & all_ones(bits_of(type))) != 0)
                continue;
            remainder = b.bits_as(id, type);
            factor = 0;
            return true;
        }
    }
    return false;
}

} // namespace

bool shares_with_group(const Unit& unit) {
    bool shares = false;
    walk(unit, [&](const Instruction& it) {
        shares |= it.is(Opcode::barrier) || it.is(Opcode::fence) || it.is(Opcode::uniform) ||
                  (it.is_access() && it.access.space == AddressSpace::local);
    });
    return shares || std::ranges::any_of(unit.root().parameters, [](const Parameter& parameter) {
               return parameter.object && parameter.object->space == AddressSpace::local;
           });
}

void forget_groups(Unit& unit, const std::array<std::size_t, 3>& local) {
    Routine& kernel = unit.root();
    wrap_kernel(unit, [&](Builder& b, Item& item, const std::vector<Actual>& actuals) {
        for (unsigned d = 0; d < 3; ++d) {
            const auto divided = [&](Opcode opcode, Value number) {
                return b.bits_as(b.with(opcode, b.bits_as(number, i32), local[d]), i64);
            };
            item.local_size[d] = item.enqueued_size[d] = b.constant(i64, local[d]);
            item.groups[d] = divided(Opcode::unsigned_divide, item.size[d]);
            item.group_id[d] = divided(Opcode::unsigned_divide, item.id[d]);
            item.local_id[d] = divided(Opcode::unsigned_remainder, item.id[d]);
        }
        call_routine(b, kernel, actuals, item);
    });
    forward_values(unit);
    rewrite(unit.root(), [](Builder& b, Instruction& it) -> Replacement {
        if (!it.is(Opcode::add) || !is_integer(it.type)) return keep;
        Affine sum = affine(&it);
        if (!rejoin(b, sum, it.type)) return keep;
        Value made = b.constant(it.type, 0);
        for (const auto& [term, factor] : sum.terms)
            made = b.add(made, b.with(Opcode::multiply, term, factor));
        return b.with(Opcode::add, made, sum.constant);
    });
    unit.notes.emplace_back("forget_groups: the work-items share nothing, so they may have any groups.");
}

} // namespace lazycl::compiler
