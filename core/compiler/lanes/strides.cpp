#include "compiler/lanes/strides.hpp"

#include "compiler/ir/rewrite.hpp"

#include <bit>
#include <span>
#include <utility>

namespace lazycl::compiler {
namespace {

constexpr Stride any_values{Stride::Kind::varying};

/// Steps stay so small that no number of lanes makes them wrap.
Stride by_steps(std::uint64_t step, ValueType type) {
    constexpr std::int64_t longest = 1 << 20;
    const std::int64_t exact = as_signed(step, bits_of(type));
    return exact < -longest || exact > longest ? any_values : Stride{Stride::Kind::stepping, exact};
}

} // namespace

bool is_linear(const Instruction& it) {
    if (it.is(Opcode::shift_left)) return it.operands[1]->is(Opcode::constant);
    return is_integer(it.type) &&
           (it.is(Opcode::add) || it.is(Opcode::subtract) || it.is(Opcode::multiply) ||
            it.is(Opcode::zero_extend) || it.is(Opcode::sign_extend) || it.is(Opcode::truncate) ||
            it.is(Opcode::at_most) || it.is(Opcode::uniform));
}

bool divides_by_variable(const Instruction& it) {
    return it.opcode >= Opcode::signed_divide && it.opcode <= Opcode::unsigned_remainder &&
           !it.operands[1]->is(Opcode::constant);
}

bool is_serial(const Instruction& it) {
    if (it.is(Opcode::load) || it.is(Opcode::store)) return !it.object() || it.access.is_volatile;
    return it.is_access() || it.is(Opcode::call);
}

Strides::Strides(const ItemLoop& items, const Liveness& liveness, unsigned lanes, bool divides_finely)
    : liveness_(liveness), lanes_(lanes), divides_finely_(divides_finely) {
    values_[items.now] = by_steps(1, i64);
    while (std::exchange(changed_, false)) scan(items.body, nullptr, false);
}

Stride Strides::of(const Instruction* value) const {
    const auto found = values_.find(value);
    return found == values_.end() ? Stride{} : found->second;
}

Stride Strides::of(const Register* held) const {
    const auto found = registers_.find(held);
    return found == registers_.end() ? Stride{} : found->second;
}

std::vector<Register*> Strides::joined(const Instruction& branch, unsigned side) const {
    if (std::ranges::any_of(branch.regions, ends_in_break)) return {};
    return liveness_.after(branch, branch.regions[side]);
}

void Strides::raise(const Register* held, Stride stride) {
    const auto [entry, is_new] = registers_.try_emplace(held, stride);
    const Stride old = entry->second;
    entry->second = old.step == stride.step ? Stride{std::max(old.kind, stride.kind), old.step} : any_values;
    changed_ |= is_new || entry->second != old;
}

void Strides::scan(const Region& region, const Instruction* loop, bool apart) {
    const auto mix = [&](const std::vector<Register*>& registers) {
        for (const Register* held : registers) raise(held, any_values);
    };
    for (const Instruction* it : region) {
        const Stride own = values_[it] = find(*it);
        if (it->is(Opcode::set)) raise(it->held, of(it->operands[0]));
        if (it->is(Opcode::break_) && apart) uneven_.insert(loop);
        if (it->is(Opcode::loop)) {
            scan(it->regions[0], it, false);
            if (is_uneven(*it)) mix(liveness_.after(*it, it->regions[0]));
        }
        for (unsigned side = 0; side < 2 && it->is(Opcode::if_); ++side) {
            scan(it->regions[side], loop, apart || !own.is_uniform());
            if (!own.is_uniform()) mix(joined(*it, side));
        }
    }
}

Stride Strides::find(const Instruction& it) const {
    if (it.is(Opcode::get)) return of(it.held);
    if (it.is(Opcode::lane_number)) return by_steps(1, it.type);
    const bool counts =
        it.is(Opcode::atomic) || it.access.is_volatile || (it.callee && !it.callee->is_library);
    if (counts ||
        std::ranges::any_of(it.objects, [](const Choice& each) { return is_items_own(*each.object); }))
        return any_values;
    Stride::Kind most = Stride::Kind::uniform;
    for (const Instruction* operand : std::span(it.operands).subspan(it.is(Opcode::select) ? 1 : 0))
        most = std::max(most, of(operand).kind);
    if (most == Stride::Kind::uniform)
        return it.operands.empty() || of(it.operands[0]).is_uniform() ? Stride{} : any_values;
    if (most == Stride::Kind::varying || !is_integer(it.type) || !it.is_pure()) return any_values;
    if (!is_linear(it)) return guess(it);
    const Value other = it.operands.back();
    const auto x = static_cast<std::uint64_t>(of(it.operands[0]).step);
    const auto y = static_cast<std::uint64_t>(of(other).step);
    switch (it.opcode) {
    case Opcode::add: return by_steps(x + y, it.type);
    case Opcode::subtract: return by_steps(x - y, it.type);
    case Opcode::shift_left: return by_steps(x << other->bits % bits_of(it.type), it.type);
    case Opcode::multiply:
        if (other->is(Opcode::constant)) return by_steps(x * other->bits, it.type);
        return x == 0 && y == 0 ? by_steps(0, it.type) : any_values;
    default: return by_steps(x, it.type);
    }
}

/// Most vectors lie between the places where `min(i, n)`, `i % n` or `i / n` change their course.
Stride Strides::guess(const Instruction& it) const {
    if (it.is(Opcode::select)) {
        const std::int64_t yes = of(it.operands[1]).step, no = of(it.operands[2]).step;
        return by_steps(yes != 0 ? yes : no, it.type);
    }
    if (std::ranges::all_of(it.operands, [&](Value x) { return of(x).step == 0; }))
        return by_steps(0, it.type);
    if (it.is(Opcode::sign_extend_low)) return of(it.operands[0]);
    if (it.operands.size() != 2) return any_values;
    const bool is_bitwise = it.opcode >= Opcode::bit_and && it.opcode <= Opcode::bit_xor;
    const bool swapped = is_bitwise && of(it.operands[0]).step == 0;
    const Value other = it.operands[swapped ? 0 : 1];
    if (of(other).step != 0 || (divides_finely_ && divides_by_variable(it))) return any_values;
    const Stride same = of(it.operands[swapped ? 1 : 0]), flat = by_steps(0, it.type);
    const bool is_known = other->is(Opcode::constant);
    const auto span = static_cast<std::uint64_t>(lanes_ * std::abs(same.step));
    const std::uint64_t within = std::bit_ceil(span) - 1;
    switch (it.opcode) {
    case Opcode::bit_and:
        if (!is_known || (other->bits & within) == within) return same;
        return (other->bits & within) == 0 ? flat : any_values;
    case Opcode::bit_or:
        return !is_known || (other->bits & within) == 0 || other->bits < span / lanes_ ? same : any_values;
    case Opcode::bit_xor: return is_known && (other->bits & within) == 0 ? same : any_values;
    case Opcode::signed_remainder:
    case Opcode::unsigned_remainder: return !is_known || other->bits >= span ? same : any_values;
    case Opcode::signed_divide:
    case Opcode::unsigned_divide: return !is_known || other->bits >= span ? flat : any_values;
    case Opcode::shift_right:
    case Opcode::signed_shift_right:
        return is_known && within >> other->bits % bits_of(it.type) == 0 ? flat : any_values;
    default: return any_values;
    }
}

} // namespace lazycl::compiler
