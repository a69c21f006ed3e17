#include "compiler/ir/builder.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::compiler {
namespace {

std::uint64_t alignment_after(std::uint64_t alignment, std::uint64_t step) {
    return step == 0 ? alignment : std::min(alignment, step & -step);
}

bool is_hidden_zero(const Instruction* value) {
    if (value->is(Opcode::truncate)) value = value->operands[0];
    return value->is(Opcode::query) && value->builtin == clc::Builtin::get_global_offset;
}

} // namespace

Value Builder::emit(Instruction instruction) {
    if (instruction.is(Opcode::get)) instruction.lanes = instruction.held->lanes;
    if (instruction.is_pure())
        if (const Value simpler = simplified(*this, instruction)) return simpler;
    append(routine.create(std::move(instruction)));
    return region_->back();
}

Value Builder::bits_as(Value a, ValueType type) {
    if (a->type == type) return a;
    if (is_float(a->type)) return bits_as(make(Opcode::bitcast, integer_of(bits_of(a->type) / 8), {a}), type);
    if (is_float(type)) return make(Opcode::bitcast, type, {bits_as(a, integer_of(bits_of(type) / 8))});
    return make(type == i64 ? Opcode::zero_extend : Opcode::truncate, type, {a});
}

Value Builder::hidden(Value a) {
    const ValueType word = integer_of(bits_of(a->type) / 8);
    const Value bits = bits_as(a, word);
    // A second time would undo the first.
    if (is_hidden_zero(bits) ||
        (bits->is(Opcode::bit_xor) && std::ranges::any_of(bits->operands, is_hidden_zero)))
        return a;
    const Value zero = bits_as(query(Builtin::get_global_offset, 0), word);
    // A driver could follow a sum through a loop. A constant may be in an xor whose result is hidden too.
    return bits_as(apply(a->is(Opcode::constant) ? Opcode::add : Opcode::bit_xor, zero, bits), a->type);
}

Address Builder::start_of(Object* object) {
    return {routine.tag(object), constant(i64, 0), object->space,
            object->word_bytes ? object->word_bytes : 16U};
}

Address Builder::moved(Address address, std::uint64_t bytes) {
    address.offset = with(Opcode::add, address.offset, bytes);
    address.alignment = alignment_after(address.alignment, bytes);
    return address;
}

Address Builder::element(Address address, Value index, std::uint64_t stride) {
    address.offset = add(address.offset, with(Opcode::multiply, index, stride));
    address.alignment = alignment_after(address.alignment, stride);
    return address;
}

Instruction Builder::access(Opcode opcode, const Address& address, unsigned bytes) {
    Instruction result{.opcode = opcode, .operands = {address.offset, address.tag}};
    result.access = {.space = address.space,
                     .bytes = static_cast<std::uint8_t>(bytes),
                     .alignment = static_cast<std::uint8_t>(std::min<std::uint64_t>(address.alignment, 16)),
                     .is_volatile = address.is_volatile && address.space != AddressSpace::private_,
                     .location = address.location};
    if (address.tag->is(Opcode::tag) && address.tag->object()->space == address.space) {
        result.objects = address.tag->objects;
        result.operands[1] = constant(i32, 0);
    }
    return result;
}

Value Builder::load(const Address& address, ValueType type, unsigned bytes) {
    if (address.alignment < bytes) {
        const unsigned half = bytes / 2;
        const Value low = bits_as(load(address, i32, half), integer_of(bytes));
        const Value high = bits_as(load(moved(address, half), i32, half), integer_of(bytes));
        return bits_as(apply(Opcode::bit_or, low, with(Opcode::shift_left, high, 8 * half)), type);
    }
    Instruction instruction = access(Opcode::load, address, bytes);
    instruction.type = type;
    return emit(std::move(instruction));
}

void Builder::store(const Address& address, Value value, unsigned bytes) {
    if (address.alignment < bytes) {
        const unsigned half = bytes / 2;
        const Value whole = bits_as(value, integer_of(bytes));
        store(address, bits_as(whole, i32), half);
        const Value high = bits_as(with(Opcode::shift_right, whole, 8 * half), i32);
        return store(moved(address, half), high, half);
    }
    Instruction instruction = access(Opcode::store, address, bytes);
    instruction.operands.push_back(value);
    emit(std::move(instruction));
}

void Builder::clear(Object* object) {
    Instruction instruction = access(Opcode::clear, start_of(object), 1);
    instruction.bits = object->bytes;
    if (object->bytes != 0) emit(std::move(instruction));
}

void Builder::copy(const Address& to, const Address& from, std::uint64_t bytes,
                   const std::vector<Fragment>& fragments) {
    std::vector<Value> values;
    values.reserve(fragments.size());
    for (const Fragment& fragment : fragments)
        values.push_back(load(moved(from, fragment.offset), fragment.type, fragment.bytes));
    for (std::size_t i = 0; i < fragments.size(); ++i)
        store(moved(to, fragments[i].offset), values[i], fragments[i].bytes);
    if (!fragments.empty() || bytes == 0) return;

    const std::uint64_t word =
        alignment_after(std::min({to.alignment, from.alignment, std::uint64_t{8}}), bytes);
    const bool apart = to.space != from.space && std::max(to.space, from.space) != AddressSpace::generic;
    const Value backward =
        apart ? constant(boolean, 0) : compare(Opcode::signed_less, from.offset, to.offset);
    count(constant(i64, 0), constant(i64, bytes / word), nullptr, {}, [&](Value round) {
        const Value mirrored = apply(Opcode::subtract, constant(i64, bytes / word - 1), round);
        const Value index = select(backward, mirrored, round);
        const Value value = load(element(from, index, word), integer_of(word), word);
        store(element(to, index, word), value, word);
    });
}

void Builder::within(Region& region, const Work& work) {
    Region* const outer = std::exchange(region_, &region);
    if (work) work();
    region_ = outer;
}

Instruction* Builder::if_(Value condition, const Work& yes, const Work& no) {
    Instruction* branch = emit({.opcode = Opcode::if_, .operands = {condition}, .regions = {{}, {}}});
    within(branch->regions[0], yes);
    within(branch->regions[1], no);
    return branch;
}

Instruction* Builder::loop(const Work& body, const LoopHints& hints) {
    Instruction* result = emit({.opcode = Opcode::loop, .regions = {Region{}}, .hints = hints});
    within(result->regions[0], body);
    return result;
}

void Builder::count(Value first, Value end, Value step, const LoopHints& hints,
                    const std::function<void(Value)>& body) {
    if (!step && first->is_constant(0) && end->is_constant(1)) return body(first);
    Register* counter = routine.new_register(first->type, "n");
    set(counter, first);
    const auto round = [&] {
        const Value now = get(counter);
        if_(below(now, end), {}, [&] { act(Opcode::break_); });
        body(now);
        set(counter, add(now, step ? step : constant(now->type, 1)));
    };
    loop(round, hints);
}

} // namespace lazycl::compiler
