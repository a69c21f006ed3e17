// What the passes that add an entry share.
#pragma once

#include "compiler/chain.hpp"
#include "compiler/ir/builder.hpp"

namespace lazycl::compiler {

/// A value; or an object, and the offset at which the callee's object starts in it.
struct Actual {
    Value value = nullptr;
    Object* object = nullptr;
};

/// The answers to a kernel's questions, as i64. Those about the group are needed only if it observes that.
struct Item {
    explicit Item(Builder& b);
    [[nodiscard]] Value answer(Question question) const;

    std::array<Value, 3> id, size, offset, local_id, local_size, enqueued_size, group_id, groups;
    Value dimensions;
};

Routine& add_routine(Unit& unit, Routine::Role role, std::string name);
/// Gives the routine that `b` builds a parameter like the callee's, to be handed on. An object is the same
/// one.
Actual relay(Builder& b, const Parameter& parameter);
/// The same with a new object, which may be in another space.
Actual relay_copy(Unit& unit, Builder& b, Parameter parameter, std::optional<AddressSpace> space = {});
/// `relay`, for all of a kernel's parameters but its questions.
std::vector<Actual> relay_all(Builder& b, const Routine& kernel);
void call_routine(Builder& b, Routine& callee, const std::vector<Actual>& actuals, const Item& item);

/// What a fused group's entry needs for the checks of its steps.
class StepChecks {
public:
    StepChecks(Unit& unit, Builder& b, const Chain& chain);
    /// What a step takes after its kernel's own parameters.
    [[nodiscard]] std::vector<Actual> actuals(const Chain::Step& step) const;
    /// These add the entry's parameters, if any step records.
    void take_buffer() const;
    void take_word() const;

private:
    Builder& b;
    const Chain& chain_;
    Object* records_ = nullptr;
    Value offset_ = nullptr;
};

/// Gives the unit a new kernel, whose body `work` builds, and inlines the old one where that calls it. The
/// item starts as the new kernel's own, in a launch with no offset.
void wrap_kernel(Unit& unit, const std::function<void(Builder&, Item&, const std::vector<Actual>&)>& work);

/// The share of `size` ids that falls to this one of the device's groups, in one dimension.
class OwnRun {
public:
    OwnRun() = default;
    OwnRun(Builder& b, Value size, unsigned dimension);
    void for_each(Builder& b, const std::function<void(Value)>& body) const {
        b.count(first_, end_, nullptr, {.over_items = true}, body);
    }

private:
    Value first_ = nullptr;
    Value end_ = nullptr;
};

/// The three coordinates of a flat index.
std::array<Value, 3> coordinates(Builder& b, Value index, const std::array<Value, 3>& sizes);

} // namespace lazycl::compiler
