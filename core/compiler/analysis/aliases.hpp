// Which objects a pointer may point into, and which objects no pointer reaches.
#pragma once

#include "compiler/ir/ir.hpp"

#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {

/// The private objects that one routine has to itself: every access to them is in it, and names them.
/// With `local` for the space, those that the work-items of a group share in that one routine.
std::unordered_set<const Object*> sole_objects(const Unit& unit, AddressSpace space = AddressSpace::private_);

class PointerTargets {
public:
    explicit PointerTargets(const Unit& unit);

    /// What an access may touch, short of a fault. Empty if it is through a null pointer.
    [[nodiscard]] std::vector<Object*> of(const Instruction& access) const;
    /// Whether that was found by following the pointer, and not by taking all that any pointer can reach.
    [[nodiscard]] bool is_followed(const Instruction& access) const;
    /// Whether its pointer may be null, or into something that the access can't touch.
    [[nodiscard]] bool may_miss(const Instruction& access) const;
    /// All objects that some pointer may point into.
    [[nodiscard]] const std::vector<Object*>& reachable() const { return reachable_; }

private:
    struct Targets {
        std::vector<Object*> objects;
        bool unknown = false;
        bool null = false;
    };
    [[nodiscard]] Targets targets_of(const Instruction* value) const;
    void flow(const void* into, const Targets& from);
    void scan(const Routine& routine, const Instruction& it);

    /// Of values, registers, and the results of routines.
    std::unordered_map<const void*, Targets> targets_;
    std::vector<Object*> reachable_;
    bool changed_ = true;
};

} // namespace lazycl::compiler
