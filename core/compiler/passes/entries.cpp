#include "compiler/passes/entries.hpp"

#include "compiler/passes/passes.hpp"

#include <algorithm>

namespace lazycl::compiler {

Item::Item(Builder& b) : dimensions(b.constant(i64, 1)) {
    for (auto* ids : {&id, &offset, &local_id, &group_id}) ids->fill(b.constant(i64, 0));
    for (auto* sizes : {&size, &local_size, &enqueued_size, &groups}) sizes->fill(b.constant(i64, 1));
}

Value Item::answer(Question question) const {
    const unsigned d = question.dimension;
    switch (question.builtin) {
    case Builtin::get_global_id: return id[d];
    case Builtin::get_global_size: return size[d];
    case Builtin::get_global_offset: return offset[d];
    case Builtin::get_local_id: return local_id[d];
    case Builtin::get_local_size: return local_size[d];
    case Builtin::get_enqueued_local_size: return enqueued_size[d];
    case Builtin::get_group_id: return group_id[d];
    case Builtin::get_num_groups: return groups[d];
    default: return dimensions;
    }
}

Routine& add_routine(Unit& unit, Routine::Role role, std::string name) {
    Routine& routine = unit.routines.emplace_back();
    routine.role = role;
    routine.name = std::move(name);
    return routine;
}

Actual relay(Builder& b, const Parameter& parameter) {
    if (parameter.value) return {b.routine.add_parameter(parameter.value->type, parameter.bytes)};
    b.routine.parameters.push_back({.object = parameter.object});
    return {b.constant(i64, 0), parameter.object};
}

Actual relay_copy(Unit& unit, Builder& b, Parameter parameter, std::optional<AddressSpace> space) {
    if (parameter.object) parameter.object = unit.new_object(*parameter.object);
    if (parameter.object && space) parameter.object->space = *space;
    return relay(b, parameter);
}

std::vector<Actual> relay_all(Builder& b, const Routine& kernel) {
    std::vector<Actual> actuals;
    for (const Parameter& parameter : kernel.parameters)
        if (!parameter.question) actuals.push_back(relay(b, parameter));
    return actuals;
}

void call_routine(Builder& b, Routine& callee, const std::vector<Actual>& actuals, const Item& item) {
    Instruction call{.opcode = Opcode::call, .callee = &callee};
    for (const Actual& actual : actuals) {
        call.operands.push_back(actual.value);
        if (actual.object) call.objects.push_back({actual.object});
    }
    for (const Parameter& parameter : callee.parameters)
        if (parameter.question) call.operands.push_back(item.answer(*parameter.question));
    b.emit(std::move(call));
}

StepChecks::StepChecks(Unit& unit, Builder& b, const Chain& chain) : b(b), chain_(chain) {
    if (std::ranges::none_of(chain.steps, [](const Chain::Step& step) { return step.checks.records; }))
        return;
    records_ = unit.new_object({.name = "faults", .space = AddressSpace::global});
    offset_ = b.routine.create({.opcode = Opcode::parameter, .type = i64});
}

std::vector<Actual> StepChecks::actuals(const Chain::Step& step) const {
    std::vector<Actual> actuals;
    if (step.checks.records)
        actuals = {{b.constant(i64, sizeof(FaultRecord) * (&step - chain_.steps.data())), records_},
                   {offset_}};
    for (const std::uint32_t parameter : step.checks.sized)
        actuals.push_back({b.constant(i64, chain_.buffers[step.buffers[parameter]].bytes)});
    return actuals;
}

void StepChecks::take_buffer() const {
    if (records_) relay(b, {.object = records_});
}

void StepChecks::take_word() const {
    if (!offset_) return;
    offset_->bits = b.routine.parameters.size();
    b.routine.parameters.push_back({.value = offset_});
}

void wrap_kernel(Unit& unit, const std::function<void(Builder&, Item&, const std::vector<Actual>&)>& work) {
    const Routine& inner = unit.root();
    Routine& outer = add_routine(unit, Routine::Role::kernel, inner.name);
    Builder b(outer);
    const std::vector<Actual> actuals = relay_all(b, inner);
    Item item(b);
    for (unsigned d = 0; d < 3; ++d) {
        item.id[d] = outer.ask({Builtin::get_global_id, d});
        item.size[d] = outer.ask({Builtin::get_global_size, d});
    }
    item.dimensions = outer.ask({Builtin::get_work_dim});
    work(b, item, actuals);
    inline_calls(unit);
}

OwnRun::OwnRun(Builder& b, Value size, unsigned dimension) {
    const Value runs = b.query(Builtin::get_num_groups, dimension);
    const Value last = b.with(Opcode::subtract, size, 1);
    const Value share = b.with(Opcode::add, b.apply(Opcode::unsigned_divide, last, runs), 1);
    // Runs are whole numbers of vectors, unless they are very short.
    const Value rounded = b.with(Opcode::bit_and, b.with(Opcode::add, share, 15), ~std::uint64_t{15});
    const Value length =
        dimension == 0 ? b.select(b.below(b.constant(i64, 8), share), rounded, share) : share;
    first_ = b.multiply(b.query(Builtin::get_group_id, dimension), length);
    const Value next = b.add(first_, length);
    end_ = b.select(b.below(next, size), next, size);
}

std::array<Value, 3> coordinates(Builder& b, Value index, const std::array<Value, 3>& sizes) {
    const Value row = b.apply(Opcode::unsigned_divide, index, sizes[0]);
    const Value x = b.apply(Opcode::unsigned_remainder, index, sizes[0]);
    const Value y = b.apply(Opcode::unsigned_remainder, row, sizes[1]);
    return {x, y, b.apply(Opcode::unsigned_divide, row, sizes[1])};
}

} // namespace lazycl::compiler
