// Does the work of several work-items at once. They go through each branch and loop together unless they may
// part there, and a value that is the same for some of them is computed once for those.
#pragma once

#include "compiler/analysis/sources.hpp"
#include "compiler/schedule.hpp"

namespace lazycl::compiler {

/// Conditions that are known for all the work-items, by their ids.
using Assumptions = std::map<std::uint32_t, bool>;

/// In which dimensions of a block each instruction differs, as `x_id` and `y_id`. Global and local ids do.
class Differences {
public:
    Differences(const Routine& kernel, Block block, Assumptions assumed = {});

    /// For a branch or a loop: 0 if the work-items go through it together.
    [[nodiscard]] unsigned of(const Instruction* it) const { return values_[it->id]; }
    [[nodiscard]] unsigned of(const Register* held) const { return registers_[held->id]; }
    [[nodiscard]] unsigned copies(unsigned differences) const {
        return ((differences & x_id) != 0 ? block.x : 1) * ((differences & y_id) != 0 ? block.y : 1);
    }

    const Block block;
    const Assumptions assumed;

private:
    void scan(const Region& region, bool apart, const Instruction* loop);
    void raise(std::uint8_t& entry, unsigned differences);

    unsigned all_;
    std::vector<std::uint8_t> values_, registers_;
    bool changed_ = true;
};

/// In jam_rows.cpp: with the guards that it tests beforehand.
Differences differences_of_rows(const Routine& kernel, unsigned rows);

/// False if the kernel has an array of its own, which the work-items would share.
bool may_replicate(const Routine& kernel);

/// `argument(parameter, x, y)` is what that work-item of the block has for the parameter.
void replicate(Builder& b, const Routine& kernel, const Differences& differences,
               const std::function<Value(const Parameter&, unsigned, unsigned)>& argument);

} // namespace lazycl::compiler
