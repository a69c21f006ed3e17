// What the ends of a routine's loops depend on.
#pragma once

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {

class LoopExits {
public:
    explicit LoopExits(const Routine& routine);

    /// Through values, registers, objects and branches.
    [[nodiscard]] bool depend_on(const Instruction& it) const {
        return traced_.contains(&it) || own_tests_.contains(&it);
    }
    /// It stands in a loop's body, which is left at once on one result. No exit depends on it in another way.
    [[nodiscard]] bool is_only_a_loops_own_test(const Instruction& test) const {
        return own_tests_.contains(&test) && !traced_.contains(&test);
    }
    /// The one result that helps a loop to go on, if `&&`, `||`, negations and flags show it.
    [[nodiscard]] std::optional<bool> result_to_go_on(const Instruction& test) const;

private:
    /// Whether anything in the region matters.
    bool trace(const Region& region, const Instruction* loop);
    void note_result(const Instruction* value, bool goes_on);
    void note_branch(const Instruction& branch);

    std::unordered_set<const void*> traced_, own_tests_;
    /// The values and flags that help a loop to go on when they are false, and when they are true.
    std::array<std::unordered_set<const void*>, 2> helping_;
};

} // namespace lazycl::compiler
