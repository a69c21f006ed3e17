// What the passes share that run element-wise kernels on a private copy of their elements.
#pragma once

#include "compiler/passes/entries.hpp"
#include "compiler/targets.hpp"

#include <variant>

namespace lazycl::compiler {

/// Null for a parameter that is no pointer.
const clc::CType* element_type(const clc::Kernel& kernel, std::size_t parameter);

/// Counts the offsets of the routine's accesses from the work-item's own element, in the buffers whose
/// `element_bytes` aren't 0.
void confine_to_elements(Routine& routine, std::span<const std::uint32_t> element_bytes);

/// How many elements one of the device's work-items should take.
unsigned width_for(const clc::Kernel& kernel, std::span<const std::uint32_t> element_bytes,
                   const Tuning& tuning);

class ElementWriter {
public:
    /// The private copy of one buffer's elements.
    struct Slot {
        /// Null for a temporary.
        Object* far = nullptr;
        bool loaded = false;
        bool stored = false;
        std::uint32_t bytes = 0;
        /// Of one element. Empty if it is large.
        std::vector<Fragment> fragments{};
        /// The slot whose elements its own start as. With none, those that aren't loaded start as zeros.
        std::optional<std::size_t> source{};
        /// The elements are also put into each of these, or if they are given, taken from the first.
        std::vector<Object*> handed{};
        bool is_given = false;
    };
    struct Step {
        Routine* routine = nullptr;
        /// For each parameter: a slot's index, or what is passed as it is.
        std::vector<std::variant<std::size_t, Actual>> arguments{};
        /// The work-item that has the element with this number, an i64.
        std::function<Item(Value)> item{};
    };

    ElementWriter(Unit& unit, Routine::Role role, std::string name)
        : b(add_routine(unit, role, std::move(name))), unit_(unit) {}

    /// An element is a whole number of `type`.
    static Slot slot_for(const clc::CType& type, std::uint32_t bytes);

    /// Runs the steps on the `count` elements of one chunk. `handed_at` is where those lie in `Slot::handed`.
    void run(Value chunk, unsigned count, Value handed_at = nullptr);
    /// Adds the last parameter of an entry, which sets `size`, and runs the steps on this work-item's share.
    void launch(unsigned width, bool in_runs);

    Builder b;
    std::vector<Slot> slots;
    std::vector<Step> steps;
    /// How many elements there are.
    Value size = nullptr;
    /// An input is loaded just before its first step, so that it takes no register in the loops before that.
    bool loads_late = false;

private:
    void move(const Address& to, const Address& from, const Slot& slot, unsigned count);

    Unit& unit_;
};

} // namespace lazycl::compiler
