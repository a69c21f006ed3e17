// The instructions that `form_lanes` leaves with a vector as an operand or as their value.
#include "compiler/ir/builder.hpp"
#include "compiler/print/printer.hpp"

#include <fmt/format.h>

namespace lazycl::compiler {
namespace {

/// {0}, {1} and {2} are the operands as vectors, and {T} is the result's type. {S} is the signed
/// integers of the first operand's size.
std::string_view vector_pattern(Opcode opcode) {
    switch (opcode) {
    case Opcode::signed_divide: return "as_{T}(as_{S}({0}) / as_{S}({1}))";
    case Opcode::signed_remainder: return "as_{T}(as_{S}({0}) % as_{S}({1}))";
    case Opcode::signed_shift_right: return "as_{T}(as_{S}({0}) >> as_{S}({1}))";
    case Opcode::leading_zeros: return "{0} == ({T})0 ? ({T})(8 * sizeof(({0}).s0)) : clz({0})";
    case Opcode::equal: return "LZ_CAST({0} == {1}, {T})";
    case Opcode::less:
    case Opcode::unsigned_less: return "LZ_CAST({0} < {1}, {T})";
    case Opcode::less_equal: return "LZ_CAST({0} <= {1}, {T})";
    case Opcode::signed_less: return "LZ_CAST(as_{S}({0}) < as_{S}({1}), {T})";
    case Opcode::sign_extend:
    case Opcode::from_signed: return "LZ_CAST(as_{S}({0}), {T})";
    case Opcode::zero_extend:
    case Opcode::truncate:
    case Opcode::from_unsigned:
    case Opcode::resize_float: return "LZ_CAST({0}, {T})";
    case Opcode::pack_pointer: return "(LZ_CAST({0}, {T}) << 48) + {1}";
    case Opcode::pointer_tag: return "LZ_CAST(({0} + (1UL << 47)) >> 48, {T})";
    case Opcode::pointer_offset: return "as_{T}(as_{S}({0} << 16) >> 16)";
    default: return pattern_for(opcode);
    }
}

std::string signed_vector(ValueType type, unsigned lanes) {
    return fmt::format("{}{}", bits_of(type) == 64 ? "long" : "int", lanes);
}

/// The type of one lane in memory.
std::string_view element_name(const Instruction& access) {
    const ValueType type = access.is(Opcode::gather) ? access.type : access.operands[3]->type;
    return is_float(type) ? type_name(type) : word_name(access.access.bytes);
}

/// Its lanes lie side by side in memory.
bool is_dense(const Instruction& it) {
    return it.operands[0]->lanes == 1 && it.bits == std::uint64_t{it.access.bytes} * it.access.lanes;
}

std::string swizzle(unsigned first, unsigned count) {
    return fmt::format(".s{}", std::string_view{"0123456789abcdef"}.substr(first, count));
}

/// The lanes of two vectors in turn, as two vectors.
std::array<std::string, 2> zipped(const std::string& a, const std::string& b, std::string_view type,
                                  unsigned lanes) {
    std::string order = ".s";
    for (unsigned i = 0; i < lanes / 2; ++i) order += fmt::format("{:x}{:x}", i, i + lanes / 2);
    const auto half = [&](std::string_view which) {
        return fmt::format("(({0})({1}.{3}, {2}.{3})){4}", type, a, b, which, order);
    };
    return {half("lo"), half("hi")};
}

} // namespace

std::string vector_name(ValueType type, unsigned lanes) {
    if (lanes == 1) return std::string{type_name(type)};
    return fmt::format("{}{}", type == boolean ? "int" : type_name(type), lanes);
}

std::string Printer::as_vector(const Instruction* value, unsigned lanes) {
    if (value->lanes == lanes) return name(value);
    return fmt::format("(({})({}{}))", vector_name(value->type, lanes), name(value),
                       value->type == boolean ? " ? -1 : 0" : "");
}

void Printer::define(const std::string& variable, const std::string& type, const std::string& value) {
    variables_[type].push_back(variable);
    line(fmt::format("{} = {};", variable, value));
}

void Printer::vector_statement(const Instruction& it) {
    const unsigned lanes = it.lanes > 1 ? it.lanes : it.operands[0]->lanes;
    masks_.insert(fmt::format("LZ_MASKS({})", lanes));
    if (it.is(Opcode::gather)) return gather(it);
    if (it.is(Opcode::scatter)) return scatter(it);
    const bool inserts = it.is(Opcode::with_lane);
    define(name(&it), vector_name(it.type, it.lanes),
           inserts ? as_vector(it.operands[0], lanes) : vector_expression(it, lanes));
    if (inserts)
        line(fmt::format("{}[{}] = {}{};", name(&it), name(it.operands[1]), name(it.operands[2]),
                         it.type == boolean ? " ? -1 : 0" : ""));
}

std::string Printer::vector_expression(const Instruction& it, unsigned lanes) {
    const std::string type = vector_name(it.type, lanes);
    if (it.is(Opcode::get)) return registers_.of(it.held);
    if (it.is(Opcode::lane_number)) return fmt::format("({})(LZ_NUMBERS{})", type, lanes);
    if (it.is(Opcode::part)) return part_of_gather(it);
    std::array<std::string, 3> x;
    for (std::size_t i = 0; i < it.operands.size(); ++i) x[i] = as_vector(it.operands[i], lanes);
    const ValueType given = it.operands[0]->type;
    const std::string signed_type = signed_vector(given, lanes);
    if (needs_division_helper(it)) {
        vector_helpers_.insert(fmt::format("LZ_VECTOR_DIVISION({}, {})", type, signed_type));
        return fmt::format("lz_{}_{}({}, {})", info(it.opcode).name, type, x[0], x[1]);
    }
    switch (it.opcode) {
    case Opcode::any_lane: return fmt::format("lz_any{}({})", lanes, x[0]);
    case Opcode::lane: return fmt::format("{}[{}]", x[0], name(it.operands[1]));
    case Opcode::select:
        x[0] = it.operands[0]->lanes == 1
                   ? name(it.operands[0])
                   : fmt::format("LZ_CAST({}, {})", x[0], signed_vector(it.type, lanes));
        break;
    case Opcode::math: return own_math(it, x[0], x[1]);
    case Opcode::canonical:
        return fmt::format("{0} == {0} ? {0} : ({1})({2})", x[0], type,
                           literal(it.type, it.type == f32 ? 0x7fc00000 : 0x7ff8000000000000));
    case Opcode::sign_extend_low:
        return fmt::format("as_{0}(as_{1}({2} << {3}) >> {3})", type, signed_type, x[0], 32 - it.bits);
    // A lane that takes no part may be out of range even where the others are known not to be.
    case Opcode::to_signed:
    case Opcode::to_unsigned:
        vector_helpers_.insert(fmt::format("LZ_VECTOR_CONVERSION({}, {}, {}, 0x1p{}f)",
                                           vector_name(given, lanes), type, signed_vector(it.type, lanes),
                                           bits_of(it.type) - 1));
        return fmt::format("lz_{}_{}_{}({})", info(it.opcode).name, vector_name(given, lanes), type, x[0]);
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::signed_shift_right:
        x[1] = fmt::format("({} & ({}){})", x[1], type, bits_of(it.type) - 1);
        break;
    default: break;
    }
    return fmt::format(fmt::runtime(vector_pattern(it.opcode)), x[0], x[1], x[2], fmt::arg("T", type),
                       fmt::arg("S", signed_type));
}

/// The lvalue of `count` elements, from where the lane's start.
std::string Printer::at_lane(const Instruction& access, unsigned lane, unsigned count) {
    const Instruction* offset = access.operands[0];
    std::uint64_t distance = lane * access.bits;
    // Accesses to the members of one struct then share the work of taking the vector apart.
    if (offset->lanes > 1 && offset->is(Opcode::add) && offset->operands[1]->is(Opcode::constant)) {
        distance += offset->operands[1]->bits;
        offset = offset->operands[0];
    }
    const std::string type =
        fmt::format("{}{}", element_name(access), count > 1 ? std::to_string(count) : "");
    if (declared_.insert("loose " + type).second)
        declarations_ += fmt::format("typedef {0} __attribute__((may_alias, aligned({1}))) lz_loose_{0};\n",
                                     type, access.access.bytes);
    return fmt::format("*({} lz_loose_{}*)({} + ({}{} + {}))", name_of(access.access.space), type,
                       start(*access.object()), name(offset), offset->lanes > 1 ? swizzle(lane, 1) : "",
                       literal(i64, distance));
}

std::string Printer::slow_access(const Instruction& it) {
    const std::string space = fmt::format("__{}", name_of(it.access.space));
    const bool loads = it.is(Opcode::gather);
    const std::string_view kind = is_dense(it) ? (loads ? "LOAD" : "STORE") : (loads ? "GATHER" : "SCATTER");
    vector_helpers_.insert(fmt::format("LZ_{}({}, {}, {})", kind, space, element_name(it), it.lanes));
    const std::string offsets =
        is_dense(it) ? name(it.operands[0])
                     : fmt::format("{} + (ulong{})(LZ_NUMBERS{}) * {}", as_vector(it.operands[0], it.lanes),
                                   it.lanes, it.lanes, literal(i64, it.bits));
    return fmt::format("lz_{}_{}_{}{}({}, {}, {}", kind, space, element_name(it), it.lanes,
                       start(*it.object()), offsets, as_vector(it.operands[2], it.lanes));
}

/// With several parts, it leaves as many vectors that hold the elements as they lie in memory.
void Printer::gather(const Instruction& it) {
    const unsigned parts = it.access.lanes, to_a_piece = it.lanes / parts;
    const std::string type = vector_name(it.type, it.lanes);
    for (unsigned piece = 0; piece < parts; ++piece) {
        std::vector<std::string> elements;
        if (!it.operands[2]->is_constant(1))
            elements = {slow_access(it) + ")"};
        else if (is_dense(it))
            elements = {at_lane(it, piece * to_a_piece, it.lanes)};
        else
            for (unsigned i = 0; i < to_a_piece; ++i)
                elements.push_back(at_lane(it, piece * to_a_piece + i, parts));
        define(parts == 1 ? name(&it) : fmt::format("{}_{}", name(&it), piece), type,
               fmt::format("LZ_CAST(({}{})({}), {})", element_name(it), it.lanes, fmt::join(elements, ", "),
                           type));
    }
}

std::string Printer::part_of_gather(const Instruction& it) {
    std::vector<std::string> pieces;
    for (unsigned i = 0; i < it.operands[0]->access.lanes; ++i)
        pieces.push_back(fmt::format("{}_{}", name(it.operands[0]), i));
    for (std::uint64_t part = it.bits; pieces.size() > 1; part /= 2) {
        for (std::size_t i = 0; i < pieces.size() / 2; ++i)
            pieces[i] = fmt::format("(({0})({1}.{3}, {2}.{3}))", vector_name(it.type, it.lanes),
                                    pieces[2 * i], pieces[2 * i + 1], part % 2 == 0 ? "even" : "odd");
        pieces.resize(pieces.size() / 2);
    }
    return pieces[0];
}

void Printer::scatter(const Instruction& it) {
    const unsigned parts = it.access.lanes, to_a_piece = it.lanes / parts;
    const std::string type = fmt::format("{}{}", element_name(it), it.lanes);
    std::vector<std::string> pieces;
    for (unsigned i = 0; i < parts; ++i)
        pieces.push_back(fmt::format("LZ_CAST({}, {})", as_vector(it.operands[3 + i], it.lanes), type));
    if (!it.operands[2]->is_constant(1)) return line(fmt::format("{}, {});", slow_access(it), pieces[0]));
    for (unsigned round = 1; round < parts; round *= 2) {
        std::vector<std::string> next;
        for (unsigned i = 0; i < parts / 2; ++i)
            for (std::string& half : zipped(pieces[i], pieces[i + parts / 2], type, it.lanes))
                next.push_back(std::move(half));
        pieces = std::move(next);
    }
    for (unsigned piece = 0; piece < parts; ++piece) {
        const std::string own = fmt::format("{}_{}", name(&it), piece);
        define(own, type, pieces[piece]);
        const unsigned count = is_dense(it) ? it.lanes : parts;
        for (unsigned at = 0; at < it.lanes; at += count)
            line(fmt::format("{} = {}{};", at_lane(it, piece * to_a_piece + at / parts, count), own,
                             swizzle(at, count)));
    }
}

} // namespace lazycl::compiler
