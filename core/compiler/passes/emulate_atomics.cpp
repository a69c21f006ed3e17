// Makes 64-bit atomics of 32-bit ones. Where a buffer only ever gets `add`, or only one bitwise operator, and
// no old value is used, each half is updated by itself. The halves agree again when all have been.
//
//     atomic add x[v0] v1      ->    v2 = atomic add x[v0] (low v1)
//                                    atomic add x[v0 + 4] (high v1 + the carry of v2 + low v1)
//
// All others take a lock, from a table that becomes the entry's last parameter.
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <set>

namespace lazycl::compiler {
namespace {

constexpr std::uint64_t lock_count = 4096;

bool is_wide_atomic(const Instruction& it) { return it.is(Opcode::atomic) && it.type == i64; }

/// The atomics that need a lock.
std::set<const Instruction*> find_locked(const Unit& unit) {
    std::vector<const Instruction*> all;
    std::set<const Instruction*> used;
    std::set<const Routine*> homes;
    for (const Routine& routine : unit.routines) {
        walk(routine.body, [&](const Instruction& it) {
            for (const Instruction* operand : it.operands)
                if (is_wide_atomic(*operand)) used.insert(operand);
            if (!is_wide_atomic(it)) return;
            all.push_back(&it);
            homes.insert(&routine);
        });
    }
    // Routines may have different objects for one buffer.
    const bool apart = homes.size() == 1 && std::ranges::all_of(all, &Instruction::object);
    const auto buffer = [&](const Instruction* it) { return apart ? it->object() : nullptr; };
    std::map<const Object*, Builtin> kinds;
    std::set<const Object*> guarded;
    for (const Instruction* it : all) {
        const Builtin kind = it->builtin;
        const bool splits = kind == Builtin::atomic_add || kind == Builtin::atomic_and ||
                            kind == Builtin::atomic_or || kind == Builtin::atomic_xor;
        if (!splits || used.contains(it) || kinds.try_emplace(buffer(it), kind).first->second != kind)
            guarded.insert(buffer(it));
    }
    std::erase_if(all, [&](const Instruction* it) { return !guarded.contains(buffer(it)); });
    return {all.begin(), all.end()};
}

Value half_of(Builder& b, Value whole, unsigned half) {
    return b.bits_as(b.with(Opcode::shift_right, whole, 32 * half), i32);
}

/// `kind` on one half of what `wide` is on.
Value on_half(Builder& b, Instruction wide, Builtin kind, unsigned half, Value operand) {
    wide.type = i32;
    wide.builtin = kind;
    wide.bits = 0;
    wide.access.bytes = wide.access.alignment = 4;
    wide.operands = {b.with(Opcode::add, wide.operands[0], 4 * half), wide.operands[1], operand};
    return b.emit(std::move(wide));
}

void update_halves(Builder& b, const Instruction& it) {
    const Value low = half_of(b, it.operands[2], 0);
    const Value old = on_half(b, it, it.builtin, 0, low);
    const Value high = half_of(b, it.operands[2], 1);
    if (it.builtin != Builtin::atomic_add) {
        on_half(b, it, it.builtin, 1, high);
        return;
    }
    const Value more = b.select(b.below(b.add(old, low), low), b.with(Opcode::add, high, 1), high);
    b.if_(b.equals(more, 0), {}, [&] { on_half(b, it, it.builtin, 1, more); });
}

Value updated(Builder& b, const Instruction& it, Value old) {
    const Value x = it.operands[2];
    const Opcode less = it.bits == 1 ? Opcode::signed_less : Opcode::unsigned_less;
    switch (it.builtin) {
    case Builtin::atomic_add: return b.add(old, x);
    case Builtin::atomic_and: return b.apply(Opcode::bit_and, old, x);
    case Builtin::atomic_or: return b.apply(Opcode::bit_or, old, x);
    case Builtin::atomic_xor: return b.apply(Opcode::bit_xor, old, x);
    case Builtin::atomic_min: return b.select(b.compare(less, x, old), x, old);
    case Builtin::atomic_max: return b.select(b.compare(less, old, x), x, old);
    case Builtin::atomic_cmpxchg: return b.select(b.compare(Opcode::equal, old, x), it.operands[3], old);
    default: return x;
    }
}

/// Work-items that run in step wait for each other after a loop. So the lock is given up in the round that
/// took it, and no driver can tell from the way through the round whether it is the last.
Value update_under_lock(Builder& b, const Instruction& it, Object* locks) {
    // Routines may see one place at different offsets, but then there is only one lock.
    Value slot = locks->bytes == 4 ? b.constant(i64, 0) : b.with(Opcode::shift_right, it.operands[0], 3);
    if (it.access.space == AddressSpace::local && locks->bytes != 4)
        slot = b.add(
            slot, b.with(Opcode::multiply, b.with(Opcode::add, b.query(Builtin::get_group_id, 0), 1), 331));
    const auto on_lock = [&](Value value) {
        Instruction swap{.opcode = Opcode::atomic, .type = i32, .builtin = Builtin::atomic_xchg};
        swap.operands = {b.with(Opcode::multiply, b.with(Opcode::bit_and, slot, lock_count - 1), 4),
                         b.constant(i32, 0), value};
        swap.objects = {{locks}};
        swap.access = {AddressSpace::global, 4, 4};
        return b.emit(std::move(swap));
    };
    Register* old = b.routine.new_register(i64, "old");
    Register* state = b.routine.new_register(i32, "state");
    b.loop([&] {
        b.set(state, on_lock(b.constant(i32, 1)));
        b.if_(b.equals(b.get(state), 0), [&] {
            b.act(Opcode::fence);
            // Plain loads might be served from a cache that other groups don't write to.
            const Value low = b.bits_as(on_half(b, it, Builtin::atomic_or, 0, b.constant(i32, 0)), i64);
            const Value high = b.bits_as(on_half(b, it, Builtin::atomic_or, 1, b.constant(i32, 0)), i64);
            b.set(old, b.apply(Opcode::bit_or, low, b.with(Opcode::shift_left, high, 32)));
            const Value next = updated(b, it, b.get(old));
            // NVIDIA's fence holds only within a group, so the lock could be seen free before the halves have
            // arrived. It is given up with a zero that seems to need what both exchanges return.
            const Value first = on_half(b, it, Builtin::atomic_xchg, 0, half_of(b, next, 0));
            const Value second = on_half(b, it, Builtin::atomic_xchg, 1, half_of(b, next, 1));
            const Value zero = b.apply(Opcode::bit_and, b.apply(Opcode::bit_or, first, second),
                                       b.hidden(b.constant(i32, 0)));
            b.act(Opcode::fence);
            b.set(state, b.with(Opcode::add, on_lock(zero), 1));
        });
        b.if_(b.equals(b.get(state), 2), [&] { b.act(Opcode::break_); });
    });
    return b.get(old);
}

} // namespace

void emulate_atomics(Unit& unit, Lowered& lowered) {
    const std::set<const Instruction*> locked = find_locked(unit);
    std::size_t in_entry = 0;
    walk(unit.root().body, [&](const Instruction& it) { in_entry += locked.count(&it); });
    Object* locks = nullptr;
    if (!locked.empty()) {
        lowered.lock_bytes = in_entry == locked.size() ? 4 * lock_count : 4;
        locks =
            unit.new_object({.name = "locks", .space = AddressSpace::global, .bytes = lowered.lock_bytes});
    }
    for (Routine& routine : unit.routines) {
        bool needs_locks = false;
        rewrite(routine, [&](Builder& b, Instruction& it) -> Replacement {
            if (locks && it.callee && it.callee->takes(locks)) {
                it.operands.push_back(b.constant(i64, 0));
                it.objects.push_back({locks});
                needs_locks = true;
            }
            if (!is_wide_atomic(it)) return keep;
            needs_locks |= locked.contains(&it);
            if (locked.contains(&it)) return update_under_lock(b, it, locks);
            update_halves(b, it);
            return removed;
        });
        if (needs_locks) routine.parameters.push_back({.object = locks});
    }
}

} // namespace lazycl::compiler
