// Loads and stores. Each is one wide access if all lanes take part and the offsets step as expected. Else a
// slower path visits just the lanes that take part.
#include "compiler/lanes/lane_writer.hpp"

namespace lazycl::compiler {
namespace {

/// An object of ours gets room for a vector to overhang it, unless that takes more bytes than this.
constexpr std::uint64_t widest_margin = 1024;
constexpr std::uint64_t small_object = 1 << 30;

} // namespace

std::vector<Value> LaneWriter::move(const Instruction& it, Value offset, std::int64_t step, Value mask) {
    const unsigned parts = it.access.lanes;
    const unsigned together = mask->is_constant(1) && parts <= 4 ? parts : 1;
    // Made again on each slow path. A mask that lives through a call would be saved on the quick path too.
    if (mask->is(Opcode::signed_less) && mask->operands[1]->lanes == 1) mask = b.emit(*mask);
    std::vector<Value> loaded;
    for (unsigned first = 0; first < parts; first += together) {
        Instruction wide = it;
        wide.opcode = it.is(Opcode::load) ? Opcode::gather : Opcode::scatter;
        wide.lanes = lanes_;
        wide.bits = step;
        wide.access.lanes = together;
        wide.operands = {b.with(Opcode::add, offset, first * it.access.bytes), b.constant(i32, 0), mask};
        for (unsigned i = 0; i < together && it.is(Opcode::store); ++i)
            wide.operands.push_back(spread(it.operands[2 + first + i]).whole);
        const Value made = b.emit(std::move(wide));
        for (unsigned i = 0; i < together && it.is(Opcode::load); ++i)
            loaded.push_back(together == 1 ? made
                                           : b.emit({.opcode = Opcode::part,
                                                     .type = it.type,
                                                     .bits = i,
                                                     .operands = {made},
                                                     .lanes = lanes_}));
    }
    return loaded;
}

/// No other thread sees the object, so the lanes that take no part may store what is there.
void LaneWriter::blend_into(const Instruction& store, Value offset, std::int64_t step) {
    const Value always = b.constant(boolean, 1);
    Instruction load = store;
    load.opcode = Opcode::load;
    load.type = store.operands[2]->type;
    const Value old = move(load, offset, step, always)[0];
    Instruction blended = store;
    blended.operands[2] = b.select(mask_.lanes, spread(store.operands[2]).whole, old);
    move(blended, offset, step, always);
}

std::vector<Value> LaneWriter::either(const Instruction& it, Value condition, const Way& yes, const Way& no) {
    if (condition->is(Opcode::constant)) return condition->bits != 0 ? yes() : no();
    std::vector<Register*> results(it.is(Opcode::load) ? it.access.lanes : 0);
    for (Register*& held : results) held = vector_register(it.type);
    const auto keep_all = [&](const std::vector<Value>& values) {
        for (std::size_t i = 0; i < results.size(); ++i) b.set(results[i], values[i]);
    };
    b.if_(
         condition, [&] { keep_all(yes()); }, [&] { keep_all(no()); })
        ->bits = 1;
    std::vector<Value> values;
    values.reserve(results.size());
    for (Register* held : results) values.push_back(b.get(held));
    return values;
}

/// `start` is the first lane's offset, or a vector of all with a `step` of 0.
std::vector<Value> LaneWriter::in_steps(const Instruction& it, Value start, std::int64_t step) {
    const Value always = b.constant(boolean, 1);
    const Way all = [&] { return move(it, start, step, always); };
    // What one lane may load, all may.
    if (mask_.lanes == always || (step == 0 && start->lanes == 1 && it.is(Opcode::load))) return all();
    Object& object = *it.object();
    const auto reach = static_cast<std::uint64_t>(lanes_ * std::abs(step));
    // Only an object that we declare can be given a margin.
    if (!object.is_shared || object.bytes == 0 || it.access.lanes != 1 || step == 0 || reach > widest_margin)
        return either(it, mask_.is_full, all, [&] { return move(it, start, step, mask_.lanes); });
    object.margin = std::max(object.margin, (reach + 63) / 64 * 64);
    if (it.is(Opcode::load)) return all();
    blend_into(it, start, step);
    return {};
}

void LaneWriter::access(const Instruction& it) {
    const Spread offset = spread(it.operands[0]);
    const Stride stride = strides_.of(it.operands[0]);
    std::vector<Value>& parts = parts_[&it];
    if (stride.steps()) {
        Value fits = holds_under_mask(offset);
        Value start = offset.first;
        const std::uint64_t bytes = it.object()->bytes;
        if (bytes == 0 ? !has_small_buffers_ : bytes >= small_object)
            fits = b.apply(Opcode::bit_and, fits, offset.unwrapped);
        else if (!offset.unwrapped->is_constant(1))
            start = b.make(Opcode::sign_extend, i64, {b.bits_as(start, i32)});
        // Only a mask that is a vector marks the path as a slow one.
        const Value mask = mask_.lanes->lanes > 1
                               ? mask_.lanes
                               : b.below(steps_from(b.constant(i32, 0), 1), b.constant(i32, lanes_));
        parts = either(
            it, fits, [&] { return in_steps(it, start, stride.step); },
            [&] { return move(it, offset.whole, 0, mask); });
    } else {
        parts = in_steps(it, offset.whole, 0);
    }
    if (parts.size() == 1) spreads_[&it] = {parts[0]};
}

} // namespace lazycl::compiler
