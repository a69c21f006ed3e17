#include "clc/tree/fold.hpp"

#include "base/half.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace lazycl::clc {
namespace {

std::uint64_t all_ones(Scalar scalar) { return ~std::uint64_t{0} >> (64 - 8 * size_of(scalar)); }

double as_real(Scalar scalar, std::uint64_t bits) {
    if (scalar == Scalar::f64) return std::bit_cast<double>(bits);
    if (scalar == Scalar::f16) return base::half_value(bits);
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

/// Rounds once. A double holds more than twice a float's digits, so + - * / of floats come out right too.
template <class Number>
std::uint64_t real_bits(Scalar scalar, Number number) {
    if (scalar == Scalar::f16) return base::half_bits(static_cast<double>(number));
    if (std::isnan(number)) return scalar == Scalar::f64 ? 0x7ff8000000000000 : 0x7fc00000;
    if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(static_cast<double>(number));
    return std::bit_cast<std::uint32_t>(static_cast<float>(number));
}

bool is_true(Scalar scalar, std::uint64_t bits) {
    return is_float(scalar) ? as_real(scalar, bits) != 0 : bits != 0;
}

template <class Number>
bool holds(Operator op, Number a, Number b) {
    switch (op) {
    case Operator::equal: return a == b;
    case Operator::not_equal: return a != b;
    case Operator::less: return a < b;
    case Operator::less_equal: return a <= b;
    case Operator::greater: return a > b;
    default: return a >= b;
    }
}

std::uint64_t integer_result(Operator op, Scalar scalar, std::uint64_t a, std::uint64_t b) {
    const std::int64_t x = extended(scalar, a);
    const std::int64_t y = extended(scalar, b);
    const bool with_sign = is_signed(scalar);
    const unsigned count = b & (8 * size_of(scalar) - 1);
    switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return b == 0 ? 0 : !with_sign ? a / b : y == -1 ? 0 - a : x / y;
    case Operator::remainder: return b == 0 ? a : !with_sign ? a % b : y == -1 ? 0 : x % y;
    case Operator::bit_and: return a & b;
    case Operator::bit_or: return a | b;
    case Operator::bit_xor: return a ^ b;
    case Operator::shift_left: return a << count;
    case Operator::shift_right: return with_sign ? x >> count : a >> count;
    default: return with_sign ? holds(op, x, y) : holds(op, a, b);
    }
}

std::uint64_t converted_lane(Scalar from, Scalar to, std::uint64_t bits) {
    if (to == Scalar::boolean) return is_true(from, bits);
    if (!is_float(from)) {
        if (!is_float(to)) return extended(from, bits) & all_ones(to);
        return is_signed(from) ? real_bits(to, extended(from, bits)) : real_bits(to, bits);
    }
    const double x = as_real(from, bits);
    if (is_float(to)) return real_bits(to, x);
    const std::uint64_t largest = all_ones(to) >> is_signed(to);
    const double bound = std::ldexp(1.0, std::popcount(largest));
    if (std::isnan(x)) return 0;
    if (x >= bound) return largest;
    if (!is_signed(to)) return x <= 0 ? 0 : static_cast<std::uint64_t>(x);
    return x <= -bound ? largest + 1 : static_cast<std::int64_t>(x) & all_ones(to);
}

/// Only what a cast does is folded: convert_* with a suffix is no constant expression.
bool is_plain_conversion(const Expr& expr) {
    const bool truncates = is_float(expr.operands[0]->type->scalar) && !is_float(expr.type->scalar);
    if (expr.type->scalar == Scalar::boolean) return true;
    return truncates ? expr.rounding == Rounding::toward_zero
                     : expr.rounding == Rounding::nearest_even && !expr.saturate;
}

void write_lanes(std::uint8_t* bytes, const CType& type, const Value& value) {
    const std::size_t size = type.is_vector() ? type.element->size : type.size;
    for (std::size_t i = 0; i < type.size; ++i) bytes[i] = value.lanes[i / size] >> 8 * (i % size);
}

Value read_lanes(const std::uint8_t* bytes, const CType& type) {
    const std::size_t size = type.is_vector() ? type.element->size : type.size;
    Value value;
    for (std::size_t i = 0; i < size * type.lanes; ++i)
        value.lanes[i / size] |= std::uint64_t{bytes[i]} << 8 * (i % size);
    return value;
}

bool is_readable(const std::optional<Value>& place, std::uint64_t size) {
    if (!place || !place->target) return false;
    const std::uint64_t known = place->target->bytes.size();
    return place->lanes[0] <= known && size <= known - place->lanes[0];
}

/// One lane of a node whose operands are all numbers.
std::uint64_t lane_result(const Expr& expr, unsigned lane, const Value* operands) {
    const Scalar from = expr.operands[0]->type->scalar;
    const Scalar to = expr.type->scalar;
    const std::uint64_t a = operands[0].lanes[lane];
    const std::uint64_t b = operands[1].lanes[lane];
    const std::uint64_t yes = expr.type->is_vector() ? all_ones(to) : 1;
    switch (expr.kind) {
    case ExprKind::convert: return converted_lane(from, to, a);
    case ExprKind::splat: return operands[0].lanes[0];
    case ExprKind::swizzle: return operands[0].lanes[expr.components[lane]];
    case ExprKind::binary: return apply(expr.op, from, a, b);
    case ExprKind::compare: return apply(expr.op, from, a, b) ? yes : 0;
    case ExprKind::conditional: return a >> (8 * size_of(from) - 1) ? b : operands[2].lanes[lane];
    case ExprKind::logical:
        if (expr.op == Operator::logical_and) return is_true(from, a) && is_true(from, b) ? yes : 0;
        return is_true(from, a) || is_true(from, b) ? yes : 0;
    default:
        if (expr.op == Operator::logical_not) return is_true(from, a) ? 0 : yes;
        if (expr.op == Operator::bit_not) return ~a & all_ones(to);
        return is_float(to) ? real_bits(to, -as_real(to, a)) : (0 - a) & all_ones(to);
    }
}

std::optional<Value> combined(const Expr& expr, const Value* operands) {
    Value result = operands[0];
    switch (expr.kind) {
    case ExprKind::pointer_cast:
    case ExprKind::integer_to_pointer: return result;
    case ExprKind::pointer_to_integer: return result.target ? std::nullopt : std::optional(result);
    case ExprKind::pointer_add:
        result.lanes[0] =
            apply(expr.op, Scalar::u64, result.lanes[0], operands[1].lanes[0] * expr.type->element->size);
        return result;
    case ExprKind::reinterpret: {
        std::uint8_t bytes[128] = {};
        write_lanes(bytes, *expr.operands[0]->type, result);
        return read_lanes(bytes, *expr.type);
    }
    default: break;
    }
    if (!expr.operands[0]->type->is_numeric()) return std::nullopt;
    if (expr.kind == ExprKind::convert && !is_plain_conversion(expr)) return std::nullopt;
    result = {};
    for (unsigned lane = 0; lane < expr.type->lanes; ++lane)
        result.lanes[lane] = lane_result(expr, lane, operands);
    return result;
}

} // namespace

std::pair<Operator, int> binary_operator(std::string_view text) {
    constexpr int precedences[] = {9, 9, 10, 10, 10, 5, 3, 4, 8, 8, 6, 6, 7, 7, 7, 7, 2, 1};
    if (text.empty() || text[0] == ',' || text[0] == ';' || text[0] == ')' || text[0] == ']') return {};
    for (unsigned i = 0; i < std::size(precedences); ++i)
        if (const auto op = static_cast<Operator>(static_cast<unsigned>(Operator::add) + i);
            spelling(op) == text)
            return {op, precedences[i]};
    return {};
}

std::int64_t extended(Scalar scalar, std::uint64_t bits) {
    const unsigned spare = is_signed(scalar) ? 64 - 8 * size_of(scalar) : 0;
    return static_cast<std::int64_t>(bits << spare) >> spare;
}

std::uint64_t apply(Operator op, Scalar scalar, std::uint64_t a, std::uint64_t b) {
    if (!is_float(scalar)) return integer_result(op, scalar, a, b) & all_ones(scalar);
    const double x = as_real(scalar, a);
    const double y = as_real(scalar, b);
    switch (op) {
    case Operator::add: return real_bits(scalar, x + y);
    case Operator::subtract: return real_bits(scalar, x - y);
    case Operator::multiply: return real_bits(scalar, x * y);
    case Operator::divide: return real_bits(scalar, x / y);
    default: return holds(op, x, y);
    }
}

std::optional<Value> Evaluator::address(const Expr& lvalue) const {
    if (lvalue.kind == ExprKind::deref) return value(*lvalue.operands[0]);
    if (lvalue.kind == ExprKind::variable && lvalue.qualifiers.space == AddressSpace::constant)
        return Value{.target = lvalue.variable};
    if (lvalue.kind != ExprKind::member) return std::nullopt;
    std::optional<Value> place = address(*lvalue.operands[0]);
    if (place) place->lanes[0] += lvalue.field->offset;
    return place;
}

std::optional<Value> Evaluator::load(const Expr& lvalue) const {
    if (lvalue.type->is_record()) return std::nullopt;
    if (lvalue.kind == ExprKind::swizzle) {
        std::optional<Value> operand = load(*lvalue.operands[0]);
        if (!operand) return std::nullopt;
        Value result;
        for (unsigned i = 0; i < lvalue.type->lanes; ++i)
            result.lanes[i] = operand->lanes[lvalue.components[i]];
        return result;
    }
    if (lvalue.kind == ExprKind::temporary) {
        const bool is_whole =
            lvalue.initializers.size() == 1 && lvalue.initializers[0].value->type == lvalue.type;
        return is_whole ? value(*lvalue.initializers[0].value) : std::nullopt;
    }
    if (const auto found = known_.find(lvalue.variable); found != known_.end()) return found->second;
    const std::optional<Value> place = address(lvalue);
    if (!is_readable(place, lvalue.type->size)) return std::nullopt;
    for (const Relocation& relocation : place->target->relocations)
        if (relocation.offset < place->lanes[0] + lvalue.type->size &&
            place->lanes[0] < relocation.offset + 8) {
            if (!lvalue.type->is_pointer() || relocation.offset != place->lanes[0]) return std::nullopt;
            return Value{{static_cast<std::uint64_t>(relocation.addend)}, relocation.target};
        }
    return read_lanes(&place->target->bytes[place->lanes[0]], *lvalue.type);
}

std::optional<Value> Evaluator::concatenation(const Expr& expr) const {
    Value result;
    auto* lane = result.lanes.data();
    for (const Expr* operand : expr.operands) {
        const std::optional<Value> part = value(*operand);
        if (!part) return std::nullopt;
        lane = std::copy_n(part->lanes.begin(), operand->type->lanes, lane);
    }
    return result;
}

std::optional<Value> Evaluator::value(const Expr& expr) const {
    using enum ExprKind;
    switch (expr.kind) {
    case constant: return Value{{expr.bits}};
    case ExprKind::load: return this->load(*expr.operands[0]);
    case ExprKind::address:
    case decay: return this->address(*expr.operands[0]);
    case vector: return concatenation(expr);
    case lane:
    case discard:
    case pointer_difference:
    case comma:
    case assign:
    case modify:
    case call:
    case builtin: return std::nullopt;
    default: break;
    }
    Value operands[3];
    for (std::size_t i = 0; i < expr.operands.size(); ++i) {
        const std::optional<Value> operand = value(*expr.operands[i]);
        if (!operand) return std::nullopt;
        operands[i] = *operand;
        if (i > 0 || expr.operands[0]->type->scalar != Scalar::boolean) continue;
        const bool first = operand->lanes[0] != 0;
        if (expr.kind == conditional) return value(*expr.operands[first ? 1 : 2]);
        if (expr.kind == logical && first == (expr.op == Operator::logical_or)) return operand;
    }
    return combined(expr, operands);
}

const Expr* Evaluator::store(Variable& constant, std::uint64_t offset, const Expr& expr) const {
    const std::uint64_t size = expr.type->size;
    std::vector<Relocation>& relocations = constant.relocations;
    // Stores in rising order, the usual case, overwrite nothing. The list stays sorted.
    const auto overlapped = std::partition_point(relocations.begin(), relocations.end(),
                                                 [&](const Relocation& r) { return r.offset + 8 <= offset; });
    auto next =
        relocations.erase(overlapped, std::partition_point(overlapped, relocations.end(), [&](const auto& r) {
                              return r.offset < offset + size;
                          }));
    if (!expr.type->is_record()) {
        std::optional<Value> known = value(expr);
        if (!known) return &expr;
        if (known->target)
            relocations.insert(next, {offset, known->target, static_cast<std::int64_t>(known->lanes[0])});
        write_lanes(&constant.bytes[offset], *expr.type, known->target ? Value{} : *known);
        return nullptr;
    }
    if (expr.kind != ExprKind::load) return &expr;
    const Expr& record = *expr.operands[0];
    std::fill_n(constant.bytes.begin() + offset, size, 0);
    if (record.kind == ExprKind::temporary) {
        for (const Initializer& part : record.initializers)
            if (const Expr* failed = store(constant, offset + part.offset, *part.value)) return failed;
        return nullptr;
    }
    const std::optional<Value> place = address(record);
    if (!is_readable(place, size) || place->target == &constant) return &expr;
    const std::uint64_t from = place->lanes[0];
    std::copy_n(place->target->bytes.begin() + from, size, constant.bytes.begin() + offset);
    for (const Relocation& r : place->target->relocations)
        if (r.offset >= from && r.offset + 8 <= from + size)
            next = relocations.insert(next, {r.offset - from + offset, r.target, r.addend}) + 1;
    return nullptr;
}

} // namespace lazycl::clc
