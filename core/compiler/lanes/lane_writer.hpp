// Writes a loop over work-items again, with one item in each lane of a vector.
//
// A mask says which lanes take part, and nothing runs under an empty one. A lane that doesn't take part
// computes what it likes, even into registers: whoever narrows the mask keeps what the others will need.
#pragma once

#include "compiler/ir/builder.hpp"
#include "compiler/lanes/strides.hpp"

namespace lazycl::compiler {

class LaneWriter {
public:
    LaneWriter(Routine& routine, const ItemLoop& items, const Liveness& liveness, const Strides& strides,
               unsigned lanes, bool has_small_buffers)
        : b(routine), items_(items), liveness_(liveness), strides_(strides), lanes_(lanes),
          has_small_buffers_(has_small_buffers) {}

    void run();

private:
    /// A value in all lanes. The rest is of a stepping one, and of a uniform one as a step of 0.
    struct Spread {
        Value whole = nullptr;
        /// Lane l is likely to have `first + l * step`.
        Value first = nullptr;
        /// The lanes in which it has. Unless `unwrapped` is true as well, that goes only for the low 32 bits.
        Value holds = nullptr;
        Value unwrapped = nullptr;
    };
    struct Mask {
        Value lanes = nullptr;
        Value is_full = nullptr;
    };
    /// Of a loop that lanes leave at different times.
    struct Uneven {
        const Region* body = nullptr;
        Register* remaining = nullptr;
        /// Each register that is read after the loop, and what it held in each lane as that left.
        std::vector<std::pair<Register*, Register*>> results;
    };

    /// Makes an access, and gives the parts that it loads.
    using Way = std::function<std::vector<Value>()>;

    // control.cpp
    void write(const Region& region, std::size_t from = 0);
    void write_under(Value lanes, const Builder::Work& work);
    void branch(const Instruction& it);
    void loop(const Instruction& it);
    void leave();
    void lane_by_lane(const Instruction& it);
    Mask mask_of(Value lanes);
    Value any(Value lanes) { return b.make(Opcode::any_lane, boolean, {lanes}); }

    // spread.cpp
    Spread spread(Value value);
    Spread plain(Value value);
    Value steps_from(Value first, std::int64_t step);
    Value with_operands(const Instruction& it, Value Spread::*part);
    Spread compute(const Instruction& it);
    Spread follow(const Instruction& it, Spread result);
    Spread verify(const Instruction& it, Spread result);
    Value quotients(const Instruction& it);
    Value holds_under_mask(const Spread& value);
    Spread get(Register* held);
    void set(Register* held, const Spread& value);
    Register* vector_register(ValueType type, std::string name = {});
    const std::array<Register*, 4>& mirrors_of(const Register* held);

    // accesses.cpp
    void access(const Instruction& it);
    std::vector<Value> in_steps(const Instruction& it, Value start, std::int64_t step);
    std::vector<Value> either(const Instruction& it, Value condition, const Way& yes, const Way& no);
    std::vector<Value> move(const Instruction& it, Value offset, std::int64_t step, Value mask);
    void blend_into(const Instruction& store, Value offset, std::int64_t step);

    Builder b;
    const ItemLoop& items_;
    const Liveness& liveness_;
    const Strides& strides_;
    std::uint8_t lanes_;
    bool has_small_buffers_;
    Mask mask_;
    Uneven* uneven_ = nullptr;
    std::unordered_map<const Instruction*, Spread> spreads_;
    /// Of calls and wide loads.
    std::unordered_map<const Instruction*, std::vector<Value>> parts_;
    /// A register for each member of a `Spread`.
    std::unordered_map<const Register*, std::array<Register*, 4>> mirrors_;
};

} // namespace lazycl::compiler
