// Turns atomic_add_exact into integer atomics on the accumulators, which the launch passes in the buffer's
// place. accumulators.hpp describes them. With words of 64 bits:
//
//     atomic add_exact p[i] x        if x is a zero, an infinity or a NaN
//                               ->     atomic or flags(i) ...
//                                    else
//                                      old = atomic add word(i, exponent / 32) x's shifted digits
//                                      while that overflowed, carry two words up
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/sums/accumulators.hpp"

#include <bit>
#include <cstddef>

namespace lazycl::compiler {
namespace {

class ExactAdder {
public:
    ExactAdder(Builder& b, const Instruction& add, const DeviceInfo& device)
        : b(b), add_(add), word_bytes_(Accumulators::word_bytes_on(device)),
          may_lie_close_(Accumulators::may_lie_close(add.access.bytes == 8 ? Type::f64 : Type::f32, device)),
          finds_races_(target_for(device).finds_races),
          word_step_(from_header(offsetof(Header, word_step), i64)) {
        const Value element =
            b.with(Opcode::shift_right, add.operands[0], std::countr_zero(add.access.bytes));
        const Value step = b.bits_as(from_header(offsetof(Header, element_step), i32), i64);
        flags_at_ = b.with(Opcode::add, b.multiply(element, step), Accumulators::header_bytes);
    }

    void run() {
        const Value x = add_.operands[2];
        const unsigned fraction_bits = x->type == i64 ? 52 : 23;
        const std::uint64_t one = std::uint64_t{1} << fraction_bits;
        const std::uint64_t largest = all_ones(bits_of(x->type) - 1), infinity = largest - (one - 1);
        const Value magnitude = b.with(Opcode::bit_and, x, largest);
        negative_ = b.compare(Opcode::signed_less, x, b.constant(x->type, 0));

        const auto add_number = [&] {
            const Value exponent = b.bits_as(b.with(Opcode::shift_right, magnitude, fraction_bits), i32);
            const Value shift =
                b.select(b.equals(exponent, 0), exponent, b.with(Opcode::subtract, exponent, 1));
            // Of the exponent's bits, that leaves the leading one of a normal number.
            const Value above = b.with(Opcode::shift_left, b.bits_as(shift, x->type), fraction_bits);
            const Value units = b.bits_as(b.apply(Opcode::subtract, magnitude, above), i64);
            if (!may_lie_close_) return add_with_carries(units, shift);
            const Value spacing = from_header(offsetof(Header, spacing), i32);
            b.if_(
                b.equals(spacing, Accumulators::carrying), [&] { add_with_carries(units, shift); },
                [&] { add_to_close_words(units, shift, spacing); });
        };
        const auto add_special = [&] {
            using enum Accumulators::Flag;
            const auto by_sign = [&](unsigned minus, unsigned plus) {
                return b.select(negative_, flags(minus), flags(plus));
            };
            const Value not_finite =
                b.select(b.equals(magnitude, infinity), by_sign(minus_infinity, plus_infinity),
                         flags(minus_infinity | plus_infinity));
            raise(b.select(b.equals(magnitude, 0), by_sign(minus_zero, not_minus_zero), not_finite));
        };
        b.if_(b.below(b.with(Opcode::subtract, magnitude, 1), b.constant(x->type, infinity - 1)), add_number,
              add_special);
    }

private:
    using Header = Accumulators::Header;

    /// An access like the user's, and so to the same buffer.
    Instruction access(Opcode opcode, Value offset, ValueType type) {
        Instruction it = add_;
        it.opcode = opcode;
        it.builtin = {};
        it.type = type;
        it.operands = {offset, add_.operands[1]};
        it.access = {AddressSpace::global};
        it.access.bytes = it.access.alignment = bits_of(type) / 8;
        return it;
    }
    Value from_header(std::size_t offset, ValueType type) {
        return b.emit(access(Opcode::load, b.constant(i64, offset), type));
    }
    /// Gives what the word held.
    Value update(Builtin how, Value offset, Value operand) {
        Instruction atomic = access(Opcode::atomic, offset, word_type_);
        atomic.builtin = how;
        atomic.operands.push_back(operand);
        return b.emit(std::move(atomic));
    }
    Value add_to_word(Value word, Value amount) {
        const Value distance = b.multiply(b.bits_as(b.with(Opcode::add, word, 1), i64), word_step_);
        return update(Builtin::atomic_add, b.add(flags_at_, distance), amount);
    }
    Value flags(unsigned set) { return b.constant(word_type_, set); }
    void raise(Value set) { update(Builtin::atomic_or, flags_at_, set); }
    Value with_sign(Value piece) {
        return b.select(negative_, b.apply(Opcode::subtract, b.constant(i64, 0), piece), piece);
    }

    // These two add `units` << `shift`.
    void add_to_close_words(Value units, Value shift, Value spacing) {
        const Value reciprocal = from_header(offsetof(Header, reciprocal), i32);
        const Value watches = b.negation(b.equals(from_header(offsetof(Header, watches_zeros), i32), 0));
        const Value word = b.with(Opcode::shift_right, b.multiply(shift, reciprocal), 16);
        const Value within = b.apply(Opcode::subtract, shift, b.multiply(word, spacing));
        add_to_word(word, with_sign(b.apply(Opcode::shift_left, units, b.bits_as(within, i64))));
        b.if_(b.apply(Opcode::bit_and, watches, negative_),
              [&] { raise(flags(Accumulators::not_minus_zero)); });
        mark_as_used(word);
    }

    /// All that race here store the same, and atomics on one address would wait for each other.
    void mark_as_used(Value word) {
        const Value offset =
            b.with(Opcode::add, b.with(Opcode::shift_left, b.bits_as(word, i64), 2), offsetof(Header, used));
        Instruction mark = access(finds_races_ ? Opcode::atomic : Opcode::store, offset, i32);
        mark.operands.push_back(b.apply(Opcode::shift_left, b.constant(i32, 1), word));
        if (finds_races_) {
            mark.builtin = Builtin::atomic_or;
            b.emit(mark);
            return;
        }
        mark.type = nothing;
        b.if_(b.equals(b.emit(access(Opcode::load, offset, i32)), 0), [&] { b.emit(mark); });
    }

    void add_with_carries(Value units, Value shift) {
        const Value word = b.with(Opcode::shift_right, shift, 5);
        const Value within = b.bits_as(b.with(Opcode::bit_and, shift, 31), i64);
        const Value shifted = b.apply(Opcode::shift_left, units, within);
        if (add_.access.bytes == 4) return add_from(word, with_sign(shifted));
        // A double then has 84 bits.
        const Value low = b.with(Opcode::bit_and, shifted, UINT32_MAX);
        const Value high =
            b.apply(Opcode::shift_right, units, b.apply(Opcode::subtract, b.constant(i64, 32), within));
        b.if_(b.equals(low, 0), {}, [&] { add_from(word, with_sign(low)); });
        b.if_(b.equals(high, 0), {}, [&] { add_from(b.with(Opcode::add, word, 1), with_sign(high)); });
    }

    /// Adds the i64 `amount` at `first`. What a word can't hold goes on to the words above.
    void add_from(Value first, Value amount) {
        Register* word = b.routine.new_register(i32, "word");
        Register* rest = b.routine.new_register(i64, "rest");
        b.set(word, first);
        b.set(rest, amount);
        const auto round = [&] {
            const Value at = b.get(word), given = b.get(rest);
            const Value digit = b.bits_as(given, word_type_);
            const Value old = add_to_word(at, digit);
            const Value now = b.add(old, digit);
            b.if_(b.equals(now, 0), [&] { raise(flags(Accumulators::not_minus_zero)); });
            const Value carry = carry_of(given, old, now);
            b.if_(b.equals(carry, 0), [&] { b.act(Opcode::break_); });
            b.set(word, b.with(Opcode::add, at, word_bytes_ / 4));
            b.set(rest, carry);
        };
        b.loop(round, {.unroll = 1, .vector_width = 1});
    }

    /// (given + old - now) / 2^bits, where a signed word of so many bits went from `old` to `now`.
    Value carry_of(Value given, Value old, Value now) {
        if (word_type_ == i32) {
            const auto wide = [&](Value value) { return b.make(Opcode::sign_extend, i64, {value}); };
            const Value lost = b.add(given, b.apply(Opcode::subtract, wide(old), wide(now)));
            return b.with(Opcode::signed_shift_right, lost, 32);
        }
        const Value overflow = b.apply(Opcode::bit_and, b.apply(Opcode::bit_xor, old, now),
                                       b.apply(Opcode::bit_xor, given, now));
        const Value direction = b.with(Opcode::bit_or, b.with(Opcode::signed_shift_right, given, 63), 1);
        return b.apply(Opcode::bit_and, b.with(Opcode::signed_shift_right, overflow, 63), direction);
    }

    Builder& b;
    const Instruction& add_;
    const unsigned word_bytes_;
    const ValueType word_type_ = integer_of(word_bytes_);
    const bool may_lie_close_, finds_races_;
    Value word_step_, flags_at_ = nullptr, negative_ = nullptr;
};

} // namespace

void expand_exact_sums(Unit& unit, const DeviceInfo& device) {
    for (Routine& routine : unit.routines)
        rewrite(routine, [&](Builder& b, Instruction& it) -> Replacement {
            if (!it.is(Opcode::atomic) || it.builtin != Builtin::atomic_add_exact) return keep;
            ExactAdder(b, it, device).run();
            return removed;
        });
}

} // namespace lazycl::compiler
