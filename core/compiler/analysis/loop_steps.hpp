// How a loop moves the registers that it adds constants to.
#pragma once

#include "compiler/ir/loop_values.hpp"

#include <unordered_map>

namespace lazycl::compiler {

class LoopSteps : public LoopValues {
public:
    LoopSteps(const Routine& routine, const Instruction& loop);

    [[nodiscard]] const Instruction& loop() const { return loop_; }

    /// 1 or -1 if the loop only ever adds positive or negative constants to the value's register, and else 0.
    [[nodiscard]] int heading(Value value) const;

    /// What the value's counters may add to it in a round.
    [[nodiscard]] std::vector<std::int64_t> steps_of(Value value) const;

    /// Whether it changes in a way that a driver may find to be a constant step, though we don't: `j += d`
    /// once it has unrolled the loop over `d`, or a counter that is kept in memory.
    [[nodiscard]] bool may_step_unseen(Value value) const;

    /// The bare exit that `test` decides, if a round changes nothing before that. Otherwise null.
    [[nodiscard]] const Instruction* first_exit_by(const Instruction& test) const;

    /// These two are for a `test` that lets the loop go on while `low` is under `high`, or equal to it if
    /// they `may_meet`. They don't come closer if a counter moves away, or leaps over its bound and wraps.
    [[nodiscard]] bool come_closer(const Instruction& test, Value low, Value high) const;
    /// Where a counter would have to start for the signed distance to overflow.
    enum class Overflow : std::uint8_t { never, beyond_the_bound, on_either_side };
    [[nodiscard]] Overflow overflow_of_distance(const Instruction& test, Value low, Value high,
                                                bool may_meet) const;

private:
    struct Changes {
        std::vector<std::int64_t> steps;
        /// The loop also sets it in another way.
        bool jumps = false;
        /// Some such way is no scaling and no constant.
        bool may_step = false;
    };

    void find_what_varies();
    /// Each is by how much the two come closer.
    [[nodiscard]] std::vector<std::int64_t> closing_steps(Value low, Value high) const;
    [[nodiscard]] bool may_leap_and_wrap(const Instruction& test, Value low, Value high) const;

    /// As an unsigned number.
    [[nodiscard]] std::uint64_t most_at_start(const Register* held) const;
    [[nodiscard]] bool may_start_over(Value value, std::uint64_t largest) const;

    const Routine& routine_;
    const Instruction& loop_;
    std::unordered_map<const Register*, Changes> counters_;
    /// The values that are computed from what the loop sets or stores.
    std::unordered_set<const Instruction*> varying_;
};

} // namespace lazycl::compiler
