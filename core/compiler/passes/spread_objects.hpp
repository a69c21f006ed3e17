// Gives each of several work-items its own copy of a private object, within one larger object.
#pragma once

#include "compiler/ir/builder.hpp"

#include <unordered_map>

namespace lazycl::compiler {

class ObjectSpreader {
public:
    /// `region` has all the accesses that will be moved.
    ObjectSpreader(Unit& unit, const Region& region, const std::vector<Object*>& objects,
                   std::uint64_t copies);

    /// Appends the instruction, changed to use the copy of that number (an i64).
    void append(Builder& b, Instruction& it, Value copy) const;

private:
    struct Layout {
        Object* all = nullptr;
        /// The copies take turns, so many bytes each. Where that is one element, the work-items that use the
        /// same element are neighbours in memory.
        std::uint64_t piece = 0;
        bool is_whole = false;
    };

    std::unordered_map<const Object*, Layout> layouts_;
    std::uint64_t copies_;
};

} // namespace lazycl::compiler
