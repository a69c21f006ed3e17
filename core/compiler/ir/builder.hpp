// Appends instructions to a region. What can be worked out at once is never appended.
#pragma once

#include "compiler/ir/ir.hpp"

#include <functional>

namespace lazycl::compiler {

/// A place in memory.
struct Address {
    Value tag = nullptr;
    Value offset = nullptr;
    AddressSpace space = AddressSpace::private_;
    /// The offset is a multiple of this power of two.
    std::uint64_t alignment = 1;
    bool is_volatile = false;
    /// See `Access::location`.
    std::uint32_t location = 0;
};

/// So many bytes at an offset, to be moved as one value.
struct Fragment {
    std::uint64_t offset = 0;
    unsigned bytes = 0;
    ValueType type = nothing;
};

class Builder {
public:
    using Work = std::function<void()>;

    Builder(Routine& routine, Region& region) : routine(routine), region_(&region) {}
    explicit Builder(Routine& routine) : Builder(routine, routine.body) {}

    /// Its value, which for a pure instruction may be a simpler one that is equal.
    Value emit(Instruction instruction);
    void append(Instruction* instruction) { region_->push_back(instruction); }
    Value make(Opcode opcode, ValueType type, std::vector<Value> operands, std::uint64_t bits = 0) {
        return emit({.opcode = opcode, .type = type, .bits = bits, .operands = std::move(operands)});
    }
    void act(Opcode opcode) { make(opcode, nothing, {}); }

    Value constant(ValueType type, std::uint64_t bits) { return routine.constant(type, bits); }
    Value query(Builtin builtin, unsigned dimension) {
        return emit({.opcode = Opcode::query, .type = i64, .builtin = builtin, .bits = dimension});
    }
    /// For an opcode whose result has its operands' type.
    Value apply(Opcode opcode, Value a, Value b) { return make(opcode, a->type, {a, b}); }
    Value with(Opcode opcode, Value a, std::uint64_t b) { return apply(opcode, a, constant(a->type, b)); }
    Value add(Value a, Value b) { return apply(Opcode::add, a, b); }
    Value multiply(Value a, Value b) { return apply(Opcode::multiply, a, b); }
    Value compare(Opcode opcode, Value a, Value b) { return make(opcode, boolean, {a, b}); }
    Value equals(Value a, std::uint64_t b) { return compare(Opcode::equal, a, constant(a->type, b)); }
    Value below(Value a, Value b) { return compare(Opcode::unsigned_less, a, b); }
    Value negation(Value a) { return with(Opcode::bit_xor, a, ~std::uint64_t{0}); }
    Value select(Value condition, Value a, Value b) {
        return make(Opcode::select, a->type, {condition, a, b});
    }
    Value at_most(Value a, std::uint64_t bound) { return make(Opcode::at_most, a->type, {a}, bound); }
    /// The same number, by a way that no driver can see through: the device's launches have no offset.
    Value hidden(Value a);
    /// The bits of a number as another type: cut short, or extended with zeros.
    Value bits_as(Value a, ValueType type);

    Value get(Register* held) { return emit({.opcode = Opcode::get, .type = held->type, .held = held}); }
    void set(Register* held, Value value) {
        emit({.opcode = Opcode::set, .operands = {value}, .held = held});
    }

    Address start_of(Object* object);
    Address moved(Address address, std::uint64_t bytes);
    /// `index` is an i64.
    Address element(Address address, Value index, std::uint64_t stride);
    /// These two go byte by byte if the address isn't aligned.
    Value load(const Address& address, ValueType type, unsigned bytes);
    void store(const Address& address, Value value, unsigned bytes);
    /// An access that isn't emitted yet.
    Instruction access(Opcode opcode, const Address& address, unsigned bytes);
    void clear(Object* object);
    /// The two may overlap. If `fragments` is empty, it is a loop.
    void copy(const Address& to, const Address& from, std::uint64_t bytes,
              const std::vector<Fragment>& fragments);

    /// While `work` runs, instructions go to `region`.
    void within(Region& region, const Work& work);
    Instruction* if_(Value condition, const Work& yes, const Work& no = {});
    Instruction* loop(const Work& body, const LoopHints& hints = {});
    /// for (i = first; i < end; i += step), unsigned. A null `step` is 1.
    void count(Value first, Value end, Value step, const LoopHints& hints,
               const std::function<void(Value)>& body);
    void label(Register* held, std::uint64_t number) {
        emit({.opcode = Opcode::label, .bits = number, .held = held});
    }
    void jump(Register* held, Value number) {
        emit({.opcode = Opcode::jump, .operands = {number}, .held = held});
    }
    void jump(Register* held, int number) { jump(held, constant(i32, number)); }

    Routine& routine;

private:
    Region* region_;
};

/// The bits of a pure instruction whose operands are all constants, if they can be known.
std::optional<std::uint64_t> fold(const Instruction& instruction);
/// The same with these bits for its operands.
std::optional<std::uint64_t> fold(const Instruction& instruction, const std::array<std::uint64_t, 3>& bits);
/// A simpler value that a pure instruction equals, or null. It may put a constant operand second, and it
/// sets `lanes`.
Value simplified(Builder& b, Instruction& instruction);
/// The function of the math library that a `math` instruction calls: "lzm_exp_f32".
std::string math_name(const Instruction& instruction);
/// Whether the standard makes that math function exact, so that the library builds on the device's.
constexpr bool is_devices_own(Builtin function) {
    return function == Builtin::fabs || function == Builtin::copysign || function == Builtin::sqrt ||
           function == Builtin::ceil || function == Builtin::floor || function == Builtin::rint ||
           function == Builtin::trunc;
}

} // namespace lazycl::compiler
