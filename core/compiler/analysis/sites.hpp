// The accesses that may be out of bounds, and what decides whether they are.
#pragma once

#include "compiler/ir/ir.hpp"

#include <boost/dynamic_bitset.hpp>

#include <unordered_map>

namespace lazycl::compiler {

/// The watched accesses, in order. A site's number is its position here.
std::vector<Instruction*> sites_of(const Unit& unit);

/// The kernel's parameter whose size the object has, unless the source gives it one.
std::optional<std::uint32_t> sizing_parameter(const Routine& kernel, const Object* object);

/// Whether a check must look at the pointer's tag.
inline bool has_tag(const Instruction& access) { return access.access.may_be_null || !access.object(); }

/// An offset as `index * stride + rest`, where the access stays within one stride.
struct Indexing {
    /// An i64, or an i32 that is extended.
    Value index = nullptr;
    bool is_signed = false;
    std::uint64_t stride = 1;
    std::uint64_t rest = 0;
};
std::optional<Indexing> indexing_of(const Instruction& access);

/// Whether a work-item leaves the loop once it has a fault. `for (uint i = n; i >= 0; --i) out[i] = 0` would
/// otherwise never end.
bool is_left_at_a_fault(const Instruction& loop);

/// Whether it makes an integer of a float that follows from the kernel's scalars alone, as
/// `(int)ceil(radius)` does.
bool converts_scalars(const Routine& routine, const Instruction& it);

/// The part of a routine that the sites' addresses depend on, and whether they are reached.
struct Slice {
    /// `slices` has those of the routines that it calls.
    Slice(const Routine& routine, const std::map<const Routine*, Slice>& slices);

    /// By their slots.
    using Registers = boost::dynamic_bitset<>;
    /// Of an `if` or a loop.
    struct Flow {
        /// Those whose value may be read later: after it, and at the start of a round.
        Registers live_after, live_inside;
        /// Those that a loop sets, and those of them that it multiplies or divides.
        Registers changed, scaled;
        bool left_at_a_fault = false;
    };

    /// By the ids of instructions.
    std::vector<bool> needed;
    bool has_sites = false;
    /// By the ids of registers. Only integers and booleans have a slot, other than 0.
    std::vector<std::uint32_t> slots;
    std::vector<ValueType> slot_types{nothing};
    std::unordered_map<const Instruction*, Flow> flows;

private:
    bool mark(const Region& region, Registers& live, const Registers* after_loop);
    bool mark_loop(const Instruction& loop, Registers& live);
    void need(const Instruction* value);
    void need_scalars(const Instruction& value);
    void describe(const Instruction& loop, Flow& flow) const;

    const Routine* routine_;
    const std::map<const Routine*, Slice>* slices_;
    bool again_ = true;
};

} // namespace lazycl::compiler
