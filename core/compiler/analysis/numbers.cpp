#include "compiler/analysis/numbers.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_terms = 16;
/// Past this much work, conditions teach nothing more. Some take time that is exponential in their depth.
constexpr std::size_t most_work_on_conditions = 1'000'000;

Whole modulus_of(ValueType type) { return Whole{1} << bits_of(type); }

Span span_of(ValueType type, bool is_signed) {
    const Whole low = is_signed ? -modulus_of(type) / 2 : 0;
    return {low, low + modulus_of(type) - 1};
}

} // namespace

Numbers::Numbers() : sums_(1), truths_{{Truth::Kind::no}, {Truth::Kind::yes}, {Truth::Kind::any}} {}

Numbers::Id Numbers::add(Linear x) {
    sums_.push_back(std::move(x));
    return sums_.size() - 1;
}

Numbers::Id Numbers::add(const Truth& truth) {
    truths_.push_back(truth);
    return truths_.size() - 1;
}

Numbers::Id Numbers::constant(ValueType type, std::uint64_t bits) {
    if (type == boolean) return bits != 0 ? always : never;
    return bits == 0 || is_float(type) ? 0 : add(Linear{as_signed(bits, bits_of(type))});
}

Numbers::Id Numbers::anything(ValueType type) {
    return type == boolean ? perhaps : is_integer(type) ? add(known.unknown(span_of(type, true))) : 0;
}

Linear Numbers::within(Span span, ValueType type) {
    const bool is_narrow =
        span.low <= span.high && (span_of(type, true).holds(span) || span_of(type, false).holds(span));
    return known.unknown(is_narrow ? span : span_of(type, true));
}

void Numbers::forget(const Mark& mark) {
    known.forget(mark.known);
    divisions_.resize(mark.divisions);
}

std::optional<Linear> Numbers::exact(const Linear& x, ValueType type, bool is_signed) {
    if (guessing && !x.terms.empty()) return x;
    const Span all = span_of(type, is_signed);
    const Span rough = known.rough(x);
    if (all.holds(rough)) return x;
    const std::int64_t turns = type != i32 ? 0 : rough.high < all.low ? 1 : rough.low > all.high ? -1 : 0;
    auto moved = exact_sum(1, x, turns, {std::int64_t{1} << 32});
    if (moved && known.is_within(*moved, all)) return moved;
    return std::nullopt;
}

Linear Numbers::number(const Linear& x, ValueType type, bool is_signed) {
    auto same = exact(x, type, is_signed);
    return same ? std::move(*same) : known.unknown(span_of(type, is_signed));
}

Linear Numbers::product(const Linear& x, const Linear& y, ValueType type) {
    for (const auto& [fixed, other] : {std::pair{&y, &x}, std::pair{&x, &y}}) {
        const auto factor = known.constant(*fixed);
        if (!factor) continue;
        Linear scaled = wrapped_sum(*factor, *other, 0, {}, bits_of(type));
        // A hash wraps anyway, and as one unknown it can still be bounded by a test.
        const Span rough = known.rough(scaled);
        if (guessing || rough.high - rough.low < modulus_of(type) || type == i64) return scaled;
        const Span tight = known.span(scaled);
        return tight.high - tight.low < modulus_of(type) ? scaled : within({}, type);
    }
    const Span a = known.span(x);
    const Span b = known.span(y);
    const Span small = span_of(i64, true);
    if (!small.holds(a) || !small.holds(b)) return within({}, type);
    const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return within({low, high}, type);
}

Numbers::Division Numbers::divide(Id dividend, std::int64_t divisor, ValueType type, bool is_signed) {
    for (const Division& made : divisions_)
        if (made.dividend == dividend && made.divisor == divisor && made.is_signed == is_signed) return made;
    const auto x = exact(sums_[dividend], type, is_signed);
    const Span span = x ? known.span(*x) : span_of(type, is_signed);
    const Linear quotient =
        within({floor_quotient(span.low, divisor), floor_quotient(span.high, divisor)}, type);
    std::optional<Linear> remainder;
    if (x && quotient.terms.empty()) remainder = exact_sum(1, *x, -divisor, quotient);
    if (!remainder) {
        remainder = known.unknown({0, divisor - 1});
        const auto whole = exact_sum(divisor, quotient, 1, *remainder);
        if (x && whole) known.assume_equal(*x, *whole);
    }
    return divisions_.emplace_back(Division{dividend, divisor, is_signed, add(quotient), add(*remainder)});
}

Numbers::Id Numbers::quotient_or_remainder(const Instruction& it, Id x, Id y) {
    const bool is_signed = it.is(Opcode::signed_divide) || it.is(Opcode::signed_remainder);
    const bool divides = it.is(Opcode::signed_divide) || it.is(Opcode::unsigned_divide);
    const Span divisor = known.span(number(sums_[y], it.type, is_signed));
    const Linear dividend = number(sums_[x], it.type, is_signed);
    const bool is_natural = known.least(dividend, 0) >= 0;
    if (is_natural && divisor.is_point() && divisor.low > 0 && divisor.low <= INT64_MAX) {
        // For such a number, it is all one whether it has a sign.
        const Division made = divide(x, static_cast<std::int64_t>(divisor.low), it.type, is_signed);
        return divides ? made.quotient : made.remainder;
    }
    if (divisor.low < 0) return anything(it.type);
    // The result is no further from 0 than the dividend, and on its side. That holds for a divisor of 0 too.
    Span span = known.span(dividend).with({0, 0});
    if (divisor.low > 0 && divides) span = {span.low / divisor.low, span.high / divisor.low};
    if (divisor.low > 0 && !divides)
        span = {std::max(span.low, 1 - divisor.high), std::min(span.high, divisor.high - 1)};
    return add(within(span, it.type));
}

Numbers::Id Numbers::shifted(const Instruction& it, Id x, Id y) {
    const unsigned bits = bits_of(it.type);
    const bool is_signed = it.is(Opcode::signed_shift_right);
    if (const auto given = known.constant(sums_[y])) {
        const std::uint64_t power = std::uint64_t{1} << (static_cast<std::uint64_t>(*given) % bits);
        if (it.is(Opcode::shift_left)) return add(product(sums_[x], {as_signed(power, 64)}, it.type));
        if (power <= INT64_MAX) return divide(x, as_signed(power, 64), it.type, is_signed).quotient;
    }
    if (!it.is(Opcode::shift_left))
        return add(within(known.span(number(sums_[x], it.type, is_signed)).with({0, 0}), it.type));
    const Span count = known.span(sums_[y]);
    if (!Span{0, bits - 2}.holds(count)) return anything(it.type);
    const Span powers{Whole{1} << static_cast<unsigned>(count.low),
                      Whole{1} << static_cast<unsigned>(count.high)};
    return add(product(sums_[x], known.unknown(powers), it.type));
}

Numbers::Id Numbers::bitwise(const Instruction& it, Id x, Id y) {
    if (known.constant(sums_[x])) std::swap(x, y);
    const auto given = known.constant(sums_[y]);
    const auto mask = static_cast<std::uint64_t>(given ? as_signed(*given, bits_of(it.type)) : 0);
    if (const auto other = known.constant(sums_[x])) {
        const auto bits = static_cast<std::uint64_t>(*other);
        return constant(it.type, it.is(Opcode::bit_and)  ? bits & mask
                                 : it.is(Opcode::bit_or) ? bits | mask
                                                         : bits ^ mask);
    }
    if (given && it.is(Opcode::bit_xor) && ~mask == 0)
        return add(wrapped_sum(-1, sums_[x], 1, {-1}, bits_of(it.type)));
    if (given && it.is(Opcode::bit_and) && mask < INT64_MAX && std::has_single_bit(mask + 1))
        return divide(x, as_signed(mask + 1, 64), it.type, true).remainder;
    if (given && it.is(Opcode::bit_and) && -mask < INT64_MAX && std::has_single_bit(-mask)) {
        const std::int64_t unit = as_signed(-mask, 64);
        return add(
            wrapped_sum(unit, sums_[divide(x, unit, it.type, true).quotient], 0, {}, bits_of(it.type)));
    }
    const Whole a = known.most(number(sums_[x], it.type, false));
    const Whole b = known.most(number(sums_[y], it.type, false));
    if (it.is(Opcode::bit_and)) return add(within({0, std::min(a, b)}, it.type));
    Whole ones = 0;
    while (ones < std::max(a, b)) ones = 2 * ones + 1;
    return add(within({0, std::min(ones, a + b)}, it.type));
}

Numbers::Id Numbers::negation(Id a) {
    if (a <= perhaps) return a == perhaps ? a : a == never ? always : never;
    return truths_[a].kind == Truth::Kind::negation ? truths_[a].a
                                                    : add(Truth{Truth::Kind::negation, boolean, a});
}

Numbers::Id Numbers::both(Id a, Id b) {
    if (a == never || b == always || a == b) return a;
    if (b == never || a == always) return b;
    return add(Truth{Truth::Kind::both, boolean, a, b});
}

/// After `if (c) return`, what follows is under `(c ? 1 : 0) == 0`, which must come out as `!c`.
Numbers::Id Numbers::equality(ValueType type, Id a, Id b, unsigned depth) {
    const Linear& x = sums_[a];
    const Linear difference = wrapped_sum(1, x, -1, sums_[b], bits_of(type));
    if (difference.terms.empty()) return difference.constant == 0 ? always : never;
    const bool is_bare = x.constant == 0 && x.terms.size() == 1 && x.terms[0].factor == 1;
    const auto found = is_bare && sums_[b].terms.empty() ? choices_.find(x.terms[0].unknown) : choices_.end();
    if (found == choices_.end() || depth == 0) return add(Truth{Truth::Kind::equal, type, a, b});
    const Choice made = found->second;
    const Id yes = equality(type, made.yes, b, depth - 1);
    return select(boolean, made.condition, yes, equality(type, made.no, b, depth - 1));
}

Numbers::Id Numbers::choice(ValueType type, Id condition, Id yes, Id no, Span span) {
    if (type == boolean) return either(both(condition, yes), both(negation(condition), no));
    Linear x = within(span, type);
    if (!x.terms.empty() && (sums_[yes].terms.empty() || sums_[no].terms.empty()))
        choices_[x.terms[0].unknown] = {condition, yes, no};
    return add(std::move(x));
}

Numbers::Id Numbers::select(ValueType type, Id condition, Id yes, Id no) {
    if (type == boolean) return choice(type, condition, yes, no, {});
    const std::array<Id, 2> arms{no, yes};
    std::array<std::optional<Span>, 2> spans;
    // For each arm: whether it is the lesser, and whether the greater, wherever it is chosen.
    std::array<bool, 2> is_least{}, is_most{};
    for (const unsigned side : {0, 1}) {
        const Mark before = mark();
        if (assume(condition, side == 1)) spans[side] = known.span(sums_[arms[side]]);
        if (const auto lead = exact_sum(1, sums_[arms[side]], -1, sums_[arms[1 - side]]);
            lead && spans[side]) {
            is_least[side] = known.most(*lead, 0) <= 0;
            is_most[side] = known.least(*lead, 0) >= 0;
        }
        forget(before);
    }
    if (!spans[0] || !spans[1]) return spans[0] ? no : yes;
    const Span span = spans[0]->with(*spans[1]);
    const Id result = choice(type, condition, yes, no, span);
    // `max(-left, 0)` is at least `-left`, which its span alone doesn't say.
    for (unsigned side = 0; side < 2 && span_of(type, true).holds(span); ++side) {
        if (is_least[side]) known.assume(sums_[result], sums_[arms[1 - side]]);
        if (is_most[side]) known.assume(sums_[arms[1 - side]], sums_[result]);
    }
    return result;
}

Numbers::Id Numbers::on_booleans(const Instruction& it, const std::array<Id, 3>& x) {
    const ValueType given = it.operands[0]->type;
    if (is_float(given)) return perhaps;
    switch (it.opcode) {
    case Opcode::bit_and: return both(x[0], x[1]);
    case Opcode::bit_or: return either(x[0], x[1]);
    case Opcode::bit_xor: return select(boolean, x[1], negation(x[0]), x[0]);
    case Opcode::signed_less: return add(Truth{Truth::Kind::signed_less, given, x[0], x[1]});
    case Opcode::unsigned_less: return add(Truth{Truth::Kind::unsigned_less, given, x[0], x[1]});
    case Opcode::equal:
        return given == boolean ? select(boolean, x[1], x[0], negation(x[0]))
                                : equality(given, x[0], x[1], 64);
    default: return perhaps;
    }
}

Numbers::Id Numbers::compute(const Instruction& it, const std::array<Id, 3>& x) {
    ++work_;
    if (it.is(Opcode::select)) return select(it.type, x[0], x[1], x[2]);
    if (it.is(Opcode::at_most) || it.is(Opcode::uniform)) return x[0];
    if (it.type == boolean) return on_booleans(it, x);
    const unsigned bits = bits_of(it.type);
    switch (it.opcode) {
    case Opcode::add:
    case Opcode::subtract: {
        Linear sum = wrapped_sum(1, sums_[x[0]], it.is(Opcode::add) ? 1 : -1, sums_[x[1]], bits);
        return add(sum.terms.size() <= most_terms ? std::move(sum) : within(known.rough(sum), it.type));
    }
    case Opcode::multiply: return add(product(sums_[x[0]], sums_[x[1]], it.type));
    case Opcode::signed_divide:
    case Opcode::unsigned_divide:
    case Opcode::signed_remainder:
    case Opcode::unsigned_remainder: return quotient_or_remainder(it, x[0], x[1]);
    case Opcode::bit_and:
    case Opcode::bit_or:
    case Opcode::bit_xor: return bitwise(it, x[0], x[1]);
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::signed_shift_right: return shifted(it, x[0], x[1]);
    case Opcode::leading_zeros:
    case Opcode::count_ones: return add(known.unknown({0, bits}));
    case Opcode::truncate: return add(wrapped_sum(1, sums_[x[0]], 0, {}, 32));
    case Opcode::zero_extend:
    case Opcode::sign_extend: return add(number(sums_[x[0]], i32, it.is(Opcode::sign_extend)));
    case Opcode::sign_extend_low: {
        const Span all{-(Whole{1} << (it.bits - 1)), (Whole{1} << (it.bits - 1)) - 1};
        return guessing || known.is_within(sums_[x[0]], all) ? x[0] : add(known.unknown(all));
    }
    default: return anything(it.type);
    }
}

bool Numbers::is_certain(Id condition) {
    const Mark before = mark();
    const bool may_fail = assume(condition, false);
    forget(before);
    return !may_fail;
}

bool Numbers::assume(Id condition, bool truth) {
    const Truth& it = truths_[condition];
    if (++work_ > most_work_on_conditions) return true;
    switch (it.kind) {
    case Truth::Kind::no: return !truth;
    case Truth::Kind::yes: return truth;
    case Truth::Kind::any: return true;
    case Truth::Kind::negation: return assume(it.a, !truth);
    case Truth::Kind::both:
        if (truth) return assume(it.a, true) && assume(it.b, true);
        if (is_certain(it.b)) return assume(it.a, false);
        return !is_certain(it.a) || assume(it.b, false);
    case Truth::Kind::equal: return assume_equality(it, truth);
    default: return assume_order(it, truth);
    }
}

bool Numbers::assume_order(const Truth& less, bool truth) {
    const bool is_signed = less.kind == Truth::Kind::signed_less;
    const Linear& given = sums_[truth ? less.a : less.b];
    const auto high = exact(sums_[truth ? less.b : less.a], less.compared, is_signed);
    if (!high) return true;
    auto low = exact(given, less.compared, is_signed);
    // `(uint)(i - 1) < n` also says that i - 1 is not negative, unless it can wrap as far as n.
    const Whole modulus = modulus_of(less.compared);
    if (!low && !is_signed && known.is_within(given, {known.rough(*high).high + 1 - modulus, modulus - 1}))
        low = given;
    return !low || ((is_signed || known.assume({}, *low)) && known.assume(*low, *high, truth ? 1 : 0));
}

bool Numbers::assume_equality(const Truth& equal, bool truth) {
    const Linear difference = wrapped_sum(1, sums_[equal.a], -1, sums_[equal.b], bits_of(equal.compared));
    if (truth) {
        const Whole furthest = modulus_of(equal.compared) - 1;
        return (!guessing && !known.is_within(difference, {-furthest, furthest})) ||
               known.assume_equal(difference, {});
    }
    if (guessing) unequal.push_back(difference);
    if (known.least(difference, 0) >= 0) return known.assume({}, difference, 1);
    return known.most(difference, 0) > 0 || known.assume(difference, {}, 1);
}

} // namespace lazycl::compiler
