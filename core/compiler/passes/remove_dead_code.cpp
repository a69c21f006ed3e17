// Removes what no store, call or branch needs: values, a `set` that no `get` can see, and stores to a private
// object that is never read. Loops stay. It works backward from what acts, until nothing more is found
// needed.
//
//     set r 0
//     v1 = add v0 1            ->    set r v0
//     set r v0
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <boost/dynamic_bitset.hpp>

#include <utility>

namespace lazycl::compiler {
namespace {

class Sweeper {
public:
    Sweeper(Routine& routine, const std::unordered_set<const Object*>& sole)
        : routine_(routine), sole_(sole), needed_(routine.instructions.size()),
          slots_(routine.registers.size()) {}

    void run() {
        std::size_t slots = 1;
        walk(routine_.body, [&](const Instruction& it) {
            if (it.is(Opcode::get) && slots_[it.held->id] == 0) slots_[it.held->id] = slots++;
        });
        while (std::exchange(again_, false)) {
            Live live(slots);
            mark(routine_.body, live, nullptr);
        }
        sweep(routine_.body);
    }

private:
    /// The registers whose present value a needed `get` may read.
    using Live = boost::dynamic_bitset<>;

    /// Turns `live` at the end of the region into that at its start, and says whether anything in it is
    /// needed.
    bool mark(const Region& region, Live& live, const Live* after_loop) {
        bool any = false;
        for (auto at = region.rbegin(); at != region.rend(); ++at) {
            const Instruction& it = **at;
            if (acts(it, live, after_loop)) needed_[it.id] = true;
            if (!needed_[it.id]) continue;
            any = true;
            for (const Instruction* operand : it.operands) needed_[operand->id] = true;
            if (it.is(Opcode::get)) live.set(slots_[it.held->id]);
            const bool reads = it.is(Opcode::load) || it.is(Opcode::gather) || it.is(Opcode::atomic);
            if (reads && sole_.contains(it.object())) again_ |= read_.insert(it.object()).second;
        }
        return any;
    }

    bool acts(const Instruction& it, Live& live, const Live* after_loop) {
        if (it.is_watched()) return true;
        switch (it.opcode) {
        case Opcode::set: return live.test_set(slots_[it.held->id], false);
        case Opcode::load: return it.access.is_volatile;
        case Opcode::store:
        case Opcode::scatter:
        case Opcode::clear: return !sole_.contains(it.object()) || read_.contains(it.object());
        case Opcode::call: return !it.callee->is_pure();
        case Opcode::break_: live = *after_loop; return true;
        case Opcode::if_: {
            Live other = live;
            const bool first = mark(it.regions[0], live, after_loop);
            const bool second = mark(it.regions[1], other, after_loop);
            live |= other;
            return first || second;
        }
        case Opcode::loop: {
            Live& at_start = loop_starts_.try_emplace(&it, live.size()).first->second;
            const Live after = std::exchange(live, at_start);
            mark(it.regions[0], live, &after);
            again_ |= !live.is_subset_of(at_start);
            at_start |= live;
            return true;
        }
        default: return it.nature() == Nature::acts;
        }
    }

    void sweep(Region& region) {
        std::erase_if(region, [&](const Instruction* it) { return !needed_[it->id]; });
        for (Instruction* it : region)
            for (Region& inner : it->regions) sweep(inner);
    }

    Routine& routine_;
    const std::unordered_set<const Object*>& sole_;
    std::vector<bool> needed_;
    /// Each register's place in a `Live`. Those that are never read share the first.
    std::vector<std::size_t> slots_;
    std::unordered_set<const Object*> read_;
    std::unordered_map<const Instruction*, Live> loop_starts_;
    bool again_ = true;
};

} // namespace

void remove_dead_code(Unit& unit) {
    const auto sole = sole_objects(unit);
    std::unordered_set<const Routine*> called{&unit.root()};
    for (auto routine = unit.routines.rbegin(); routine != unit.routines.rend(); ++routine) {
        if (!called.contains(&*routine)) continue;
        Sweeper(*routine, sole).run();
        walk(routine->body, [&](const Instruction& it) {
            if (it.callee) called.insert(it.callee);
        });
    }
    unit.routines.remove_if([&](const Routine& routine) { return !called.contains(&routine); });
}

} // namespace lazycl::compiler
