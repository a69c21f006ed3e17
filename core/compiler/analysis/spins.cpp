#include "compiler/analysis/spins.hpp"

#include "compiler/ir/rewrite.hpp"

#include <unordered_set>

namespace lazycl::compiler {
namespace {

class SpinFinder {
public:
    SpinFinder(const Unit& unit, const Target& target) : locks_(target.locks_wide_atomics) {
        // A function may be called in a loop.
        for (const Routine& routine : unit.routines)
            if (would_spin_as_a_loop(routine.body)) spinning_.insert(&routine);
    }

    bool finds_barrier_after_spin(const Region& region) {
        for (const Instruction* it : region) {
            has_spun_ |= spins(*it) || (it->is(Opcode::loop) && would_spin_as_a_loop(it->regions[0]));
            if (has_spun_ && it->is(Opcode::barrier)) return true;
            for (const Region& inner : it->regions)
                if (finds_barrier_after_spin(inner)) return true;
        }
        return false;
    }

private:
    [[nodiscard]] bool spins(const Instruction& it) const {
        if (!it.is(Opcode::atomic)) return spinning_.contains(it.callee);
        return it.builtin == Builtin::atomic_add_exact || (locks_ && it.type == i64);
    }

    [[nodiscard]] bool would_spin_as_a_loop(const Region& body) const {
        bool found = false;
        walk(body, [&](const Instruction& it) {
            found |= spins(it) ||
                     std::ranges::any_of(it.operands, [](Value from) { return from->is(Opcode::atomic); });
        });
        return found;
    }

    const bool locks_;
    std::unordered_set<const Routine*> spinning_;
    bool has_spun_ = false;
};

} // namespace

bool spins_before_a_barrier(const Unit& unit, const Target& target) {
    return !target.tuning.loops_over_items &&
           SpinFinder(unit, target).finds_barrier_after_spin(unit.root().body);
}

} // namespace lazycl::compiler
