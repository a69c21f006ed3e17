#pragma once

#include "compiler/analysis/liveness.hpp"

namespace lazycl::compiler {

/// A loop over work-items in the form that `Builder::count` gives it, with a step of 1.
struct ItemLoop {
    /// Empty if it has another form.
    static std::optional<ItemLoop> of(Instruction& loop);

    Instruction* loop = nullptr;
    /// The `get` of the counter, and the bound that it stays below.
    Value now = nullptr;
    Value end = nullptr;
    /// What one work-item does.
    Region body;
};

bool has_loop_over_items(const Region& region);

/// A private object of which each work-item needs a copy of its own.
inline bool is_items_own(const Object& object) {
    return object.space == AddressSpace::private_ && !object.is_shared && !object.read_only &&
           object.word_bytes == 0;
}

/// Why its work-items can't run in step. Empty if they can.
std::string_view obstacle_to_lanes(const Routine& entry, const ItemLoop& items, const Liveness& liveness);

} // namespace lazycl::compiler
