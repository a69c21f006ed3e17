#include "compiler/analysis/spins.hpp"

#include "compiler/ir/rewrite.hpp"

#include <unordered_set>

namespace lazycl::compiler {
namespace {

class SpinFinder {
public:
    explicit SpinFinder(const Unit& unit) {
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
        return (it.is(Opcode::atomic) && it.builtin == Builtin::atomic_add_exact) ||
               spinning_.contains(it.callee);
    }

    [[nodiscard]] bool would_spin_as_a_loop(const Region& body) const {
        bool found = false;
        walk(body, [&](const Instruction& it) {
            found |= spins(it) ||
                     std::ranges::any_of(it.operands, [](Value from) { return from->is(Opcode::atomic); });
        });
        return found;
    }

    std::unordered_set<const Routine*> spinning_;
    bool has_spun_ = false;
};

} // namespace

bool spins_before_a_barrier(const Unit& unit) {
    return SpinFinder(unit).finds_barrier_after_spin(unit.root().body);
}

} // namespace lazycl::compiler
