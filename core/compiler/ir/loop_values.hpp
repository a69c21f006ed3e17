#pragma once

#include "compiler/ir/rewrite.hpp"

#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {

/// The values that a loop's body computes.
class LoopValues {
public:
    explicit LoopValues(const Region& body) {
        walk(body, [this](const Instruction& it) { inside_.insert(&it); });
    }

    [[nodiscard]] bool is_inside(const Instruction* value) const { return inside_.contains(value); }

    /// The value as the first round will have it, computed before the loop.
    Value at_start(Builder& b, Value value) {
        if (!is_inside(value)) return value;
        if (const auto found = copies_.find(value); found != copies_.end()) return found->second;
        Instruction copy = *value;
        for (Value& operand : copy.operands) operand = at_start(b, operand);
        return copies_[value] = b.emit(std::move(copy));
    }

    /// Whether the first round gets past a bare exit, before which it changes nothing.
    Value gets_past(Builder& b, const Instruction& exit) {
        const Value condition = at_start(b, exit.operands[0]);
        return exit.regions[0].empty() ? condition : b.negation(condition);
    }

private:
    std::unordered_set<const Instruction*> inside_;
    std::unordered_map<const Instruction*, Value> copies_;
};

} // namespace lazycl::compiler
