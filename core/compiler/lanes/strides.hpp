// How each value of a loop over work-items differs from one item to the next, among those that compute it
// together.
#pragma once

#include "compiler/lanes/item_loop.hpp"

#include <unordered_set>

namespace lazycl::compiler {

struct Stride {
    enum class Kind : std::uint8_t {
        /// Certainly the same for all.
        uniform,
        /// An integer that is likely to rise by `step`. The code that relies on it tests that first.
        stepping,
        varying,
    };
    Kind kind = Kind::uniform;
    std::int64_t step = 0;

    [[nodiscard]] bool is_uniform() const { return kind == Kind::uniform; }
    [[nodiscard]] bool steps() const { return kind == Kind::stepping; }
    [[nodiscard]] bool varies() const { return kind == Kind::varying; }
    bool operator==(const Stride&) const = default;
};

/// Whether the low bits of its result follow from the low bits of its operands, linearly.
bool is_linear(const Instruction& it);
bool divides_by_variable(const Instruction& it);
/// Whether it has to be run for one work-item after another.
bool is_serial(const Instruction& it);

class Strides {
public:
    /// See `Variant::divides_finely`.
    Strides(const ItemLoop& items, const Liveness& liveness, unsigned lanes, bool divides_finely);

    [[nodiscard]] Stride of(const Instruction* value) const;
    [[nodiscard]] Stride of(const Register* held) const;
    /// Work-items that enter it together may leave it in different rounds.
    [[nodiscard]] bool is_uneven(const Instruction& loop) const { return uneven_.contains(&loop); }
    /// The registers that one side of a branch sets, and in which work-items from both sides meet again.
    [[nodiscard]] std::vector<Register*> joined(const Instruction& branch, unsigned side) const;

private:
    void scan(const Region& region, const Instruction* loop, bool apart);
    void raise(const Register* held, Stride stride);
    [[nodiscard]] Stride find(const Instruction& it) const;
    [[nodiscard]] Stride guess(const Instruction& it) const;

    const Liveness& liveness_;
    std::int64_t lanes_;
    bool divides_finely_;
    std::unordered_map<const Instruction*, Stride> values_;
    std::unordered_map<const Register*, Stride> registers_;
    std::unordered_set<const Instruction*> uneven_;
    bool changed_ = true;
};

} // namespace lazycl::compiler
