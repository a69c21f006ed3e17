// Finds out whether work-items of different rows load the same column of a buffer, round after round.
// `dispatch` then cuts the launch into narrow, tall runs, so that a run finds its columns in the cache.
//
//     for y, for x
//       for j in 0..k
//         s += a[y][j] * b[j][x]        b[j][x] follows x and j, but not y
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

class ColumnFinder {
public:
    explicit ColumnFinder(const Routine& entry)
        : values_(entry.instructions.size()), registers_(entry.registers.size()) {
        while (std::exchange(changed_, false)) {
            found = false;
            scan(entry.body, 0, false);
        }
    }

    bool found = false;

private:
    /// What a value follows: a bit for each of the three loops over work-items, outermost first, and one for
    /// all loops within them.
    static constexpr unsigned row = 2, column = 4, round = 8;

    void scan(const Region& region, unsigned item_loops, bool in_rounds) {
        for (const Instruction* it : region) {
            unsigned follows = it->is(Opcode::get) ? registers_[it->held->id] : 0;
            for (const Instruction* operand : it->operands) follows |= values_[operand->id];
            values_[it->id] = follows;
            if (it->is(Opcode::set)) raise(it->held, follows | (in_rounds ? round : 0));
            found |= it->is(Opcode::load) && it->access.space == AddressSpace::global &&
                     (follows & (row | column | round)) == (column | round);
            if (it->hints.over_items && it->regions[0].front()->held)
                raise(it->regions[0].front()->held, 1U << item_loops);
            for (const Region& inner : it->regions)
                scan(inner, item_loops + (it->hints.over_items ? 1 : 0),
                     in_rounds || (it->is(Opcode::loop) && !it->hints.over_items));
        }
    }

    void raise(const Register* held, unsigned follows) {
        changed_ |= (follows & ~registers_[held->id]) != 0;
        registers_[held->id] |= follows;
    }

    std::vector<unsigned> values_, registers_;
    bool changed_ = true;
};

} // namespace

void find_shared_columns(Unit& unit) { unit.shares_columns = ColumnFinder(unit.root()).found; }

} // namespace lazycl::compiler
