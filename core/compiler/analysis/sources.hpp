// What a value of a kernel is made from. One that is made from nothing `unknown` is a formula: it can be
// computed anywhere, for any work-item and any round of its loop.
#pragma once

#include "compiler/analysis/affine.hpp"
#include "compiler/ir/builder.hpp"

#include <unordered_map>

namespace lazycl::compiler {

/// With none of these, a value follows from the call's scalars and sizes.
enum Source : unsigned {
    x_id = 1,
    y_id = 2,
    z_id = 4,
    any_id = 7,
    round_number = 8,
    /// A load from an object that nobody writes.
    input_data = 16,
    unknown = 32,
};

/// A register that starts a loop as `start` and grows by `step` in each round. Both are formulas.
struct Counter {
    const Instruction* set = nullptr;
    /// Null for zero.
    Value start = nullptr;
    Affine step;
};
using Counters = std::map<std::uint32_t, Counter>;

class Sources {
public:
    /// `counters` are those of `loop`, by their registers' ids.
    explicit Sources(const Routine& kernel, const Instruction* loop = nullptr, Counters counters = {});

    /// An instruction that was made after this is `unknown`, and so is a very long formula.
    [[nodiscard]] unsigned of(const Instruction* value) const {
        return value->id < sources_.size() ? sources_[value->id] : unsigned{unknown};
    }
    [[nodiscard]] unsigned of(const Affine& sum) const;
    [[nodiscard]] bool only(const Instruction* value, unsigned allowed) const {
        return (of(value) & ~allowed) == 0;
    }
    /// What a `get` in the loop reads, or null if that is no counter.
    [[nodiscard]] const Counter* counter_of(const Instruction& get) const;

    const Counters counters;

private:
    void scan(const Region& region, const Instruction* loop, bool in_loop);

    std::vector<std::uint8_t> sources_, lengths_;
};

/// Computes formulas again, each part of them once.
class Recomputer {
public:
    /// Gives the offset to load from in place of one that may lie outside the object.
    using Clamp = std::function<Value(const Instruction& load, Value offset)>;

    /// `parameter` gives what stands for each of the kernel's. `round` is an i32.
    Recomputer(Builder& b, const Sources& sources, std::function<Value(Value)> parameter,
               Value round = nullptr, Clamp clamp = {})
        : b_(b), sources_(sources), parameter_(std::move(parameter)), round_(round),
          clamp_(std::move(clamp)) {}

    Value operator()(Value formula);
    /// The counter's value when that round starts.
    Value at_round(const Counter& counter, Value round);

private:
    Builder& b_;
    const Sources& sources_;
    std::function<Value(Value)> parameter_;
    Value round_;
    Clamp clamp_;
    std::unordered_map<Value, Value> made_;
};

/// The dimension whose global id the parameter is, if it is one.
std::optional<unsigned> id_dimension(const Routine& kernel, const Instruction* value);

} // namespace lazycl::compiler
