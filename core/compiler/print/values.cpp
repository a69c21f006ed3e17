// The expression for each instruction that has a value.
#include "compiler/ir/builder.hpp"
#include "compiler/print/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace lazycl::compiler {

std::string literal(ValueType type, std::uint64_t bits) {
    if (type == boolean) return bits != 0 ? "true" : "false";
    if (is_integer(type))
        return fmt::format(fmt::runtime(bits > 0xffff ? "{:#x}{}" : "{}{}"), bits, type == i32 ? "u" : "UL");
    return fmt::format("as_{}({})", type_name(type), literal(integer_of(bits_of(type) / 8), bits));
}

std::string_view pattern_for(Opcode opcode) {
    switch (opcode) {
    case Opcode::add: return "{0} + {1}";
    case Opcode::subtract: return "{0} - {1}";
    case Opcode::multiply: return "{0} * {1}";
    case Opcode::divide:
    case Opcode::unsigned_divide: return "{0} / {1}";
    case Opcode::unsigned_remainder: return "{0} % {1}";
    case Opcode::signed_divide: return "({S}){0} / ({S}){1}";
    case Opcode::signed_remainder: return "({S}){0} % ({S}){1}";
    case Opcode::negate: return "-{0}";
    case Opcode::fma: return "fma({0}, {1}, {2})";
    case Opcode::bit_and: return "{0} & {1}";
    case Opcode::bit_or: return "{0} | {1}";
    case Opcode::bit_xor: return "{0} ^ {1}";
    case Opcode::shift_left: return "{0} << {1}";
    case Opcode::shift_right: return "{0} >> {1}";
    case Opcode::signed_shift_right: return "({S}){0} >> {1}";
    case Opcode::multiply_high: return "mul_hi({0}, {1})";
    case Opcode::leading_zeros: return "{0} == 0 ? 8 * ({T})sizeof({T}) : clz({0})";
    case Opcode::count_ones: return "popcount({0})";
    case Opcode::equal: return "{0} == {1}";
    case Opcode::less:
    case Opcode::unsigned_less: return "{0} < {1}";
    case Opcode::less_equal: return "{0} <= {1}";
    case Opcode::signed_less: return "({S}){0} < ({S}){1}";
    case Opcode::select: return "{0} ? {1} : {2}";
    case Opcode::sign_extend:
    case Opcode::from_signed: return "({T})({S}){0}";
    case Opcode::zero_extend:
    case Opcode::truncate:
    case Opcode::from_unsigned:
    case Opcode::resize_float: return "({T}){0}";
    case Opcode::bitcast: return "as_{T}({0})";
    case Opcode::pack_pointer: return "((ulong){0} << 48) + {1}";
    case Opcode::pointer_tag: return "({0} + (1UL << 47)) >> 48";
    case Opcode::pointer_offset: return "(long)({0} << 16) >> 16";
    case Opcode::at_most:
    case Opcode::uniform: return "{0}";
    default: throw std::logic_error(fmt::format("'{}' can't be printed", info(opcode).name));
    }
}

bool needs_division_helper(const Instruction& it) {
    if (it.opcode < Opcode::signed_divide || it.opcode > Opcode::unsigned_remainder) return false;
    return !it.operands[1]->is(Opcode::constant) || as_signed(it.operands[1]->bits, bits_of(it.type)) <= 0;
}

namespace {

std::string_view signed_name(ValueType type) { return type == i64 ? "long" : "int"; }

} // namespace

std::string_view type_name(ValueType type) {
    constexpr std::string_view names[] = {"void", "bool", "uint", "ulong", "float", "double"};
    return names[static_cast<unsigned>(type)];
}

std::string_view word_name(unsigned bytes) {
    return bytes == 1 ? "uchar" : bytes == 2 ? "ushort" : type_name(integer_of(bytes));
}

std::string Printer::name(const Instruction* value) {
    uses_doubles_ |= value->type == f64;
    return value->is(Opcode::constant) ? literal(value->type, value->bits) : values_.of(value);
}

std::string Printer::expression(const Instruction& it) {
    std::array<std::string, 3> x;
    for (std::size_t i = 0; i < it.operands.size() && it.is_pure(); ++i) x[i] = name(it.operands[i]);
    if (needs_division_helper(it)) {
        helpers_.insert(fmt::format("LZ_DIVISION({}, {})", type_name(it.type), signed_name(it.type)));
        return fmt::format("lz_{}_{}({}, {})", info(it.opcode).name, type_name(it.type), x[0], x[1]);
    }
    switch (it.opcode) {
    case Opcode::get: return registers_.of(it.held);
    case Opcode::load: return accessed(it, it.type);
    case Opcode::atomic: return atomic(it);
    case Opcode::math: return own_math(it, x[0], x[1]);
    case Opcode::part:
        return fmt::format(fmt::runtime(it.operands[0]->callee ? "{}_{}" : "{}.s{:x}"), name(it.operands[0]),
                           it.bits);
    case Opcode::query:
        if (it.builtin == Builtin::get_work_dim) return "get_work_dim()";
        return fmt::format("{}({})", clc::info(it.builtin).name, it.bits);
    case Opcode::canonical:
        return fmt::format("{0} == {0} ? {0} : {1}", x[0],
                           literal(it.type, it.type == f32 ? 0x7fc00000 : 0x7ff8000000000000));
    case Opcode::sign_extend_low: return fmt::format("(int)({0} << {1}) >> {1}", x[0], 32 - it.bits);
    case Opcode::to_signed:
    case Opcode::to_unsigned:
        if (it.bits == 1)
            return fmt::format("({}){}", it.is(Opcode::to_signed) ? signed_name(it.type) : type_name(it.type),
                               x[0]);
        helpers_.insert(fmt::format("LZ_CONVERSION({}, {}, {}, 0x1p{}f)", type_name(it.operands[0]->type),
                                    type_name(it.type), signed_name(it.type), bits_of(it.type) - 1));
        return fmt::format("lz_{}_{}_{}({})", info(it.opcode).name, type_name(it.operands[0]->type),
                           type_name(it.type), x[0]);
    case Opcode::shift_left:
    case Opcode::shift_right:
    case Opcode::signed_shift_right:
        if (!it.operands[1]->is(Opcode::constant) || it.operands[1]->bits >= bits_of(it.type))
            x[1] = fmt::format("({} & {})", x[1], bits_of(it.type) - 1);
        break;
    default: break;
    }
    return fmt::format(fmt::runtime(pattern_for(it.opcode)), x[0], x[1], x[2],
                       fmt::arg("T", type_name(it.type)), fmt::arg("S", signed_name(it.operands[0]->type)));
}

std::string Printer::own_math(const Instruction& it, const std::string& x, const std::string& y) {
    if (!is_devices_own(it.builtin)) throw std::logic_error(math_name(it) + " can't be printed");
    const std::string_view function = clc::info(it.builtin).name;
    if (it.builtin == Builtin::copysign) return fmt::format("copysign({}, {})", x, y);
    if (it.builtin == Builtin::fabs || it.builtin == Builtin::sqrt) return fmt::format("{}({})", function, x);
    // PoCL's four that round cast to an integer, which it folds to an undefined value for a constant NaN or
    // infinity. From this limit on, every number is whole.
    return fmt::format("fabs({1}) < {2} ? {0}({1}) : {1}", function, x,
                       it.type == f32 ? "0x1p23f" : "0x1p52");
}

std::string Printer::atomic(const Instruction& it) {
    uses_atomics64_ |= it.type == i64;
    const std::string_view type = it.bits == 1 ? signed_name(it.type) : type_name(it.type);
    std::string_view kind = clc::info(it.builtin).name;
    kind.remove_prefix(kind.find('_'));
    std::string text = fmt::format("{}{}((volatile {} {}*)({})", it.type == i64 ? "atom" : "atomic", kind,
                                   name_of(it.access.space), type, address(it));
    for (std::size_t i = 2; i < it.operands.size(); ++i)
        text += fmt::format(", ({}){}", type, name(it.operands[i]));
    return text + ")";
}

std::string Printer::start(const Object& object) {
    const bool by_value = routine_->is_entry() && object.word_bytes != 0;
    if (object.margin != 0)
        return fmt::format("((private uchar*){} + {})", objects_.of(&object), object.margin);
    return fmt::format("({} uchar*){}{}", name_of(object.space), by_value ? "&" : "", objects_.of(&object));
}

std::string Printer::address(const Instruction& access) {
    std::string base;
    for (std::size_t i = 0; i + 1 < access.objects.size(); ++i)
        base += fmt::format("{} == {} ? {} : ", name(access.operands[1]), access.objects[i].tag,
                            start(*access.objects[i].object));
    base += start(*access.objects.back().object);
    return fmt::format("{} + {}", access.object() ? base : "(" + base + ")", name(access.operands[0]));
}

std::string Printer::aliasing(const std::string& type) {
    if (declared_.insert(type).second)
        declarations_ += fmt::format("typedef {0} __attribute__((may_alias)) lz_{0};\n", type);
    return "lz_" + type;
}

std::string Printer::accessed(const Instruction& it, ValueType type) {
    const Access& access = it.access;
    std::string whole(is_float(type) ? type_name(type) : word_name(access.bytes));
    // Any input may be the view, in a routine that is passed it. No store can reach those, so types may
    // alias.
    if (access.lanes > 1 && views_.loose && it.is(Opcode::load) && access.space == AddressSpace::global &&
        std::ranges::all_of(it.objects,
                            [](const auto& choice) { return choice.object && choice.object->read_only; }))
        return fmt::format("vload{}(0, (global const {}*)({}))", access.lanes, whole, address(it));
    if (access.lanes > 1) whole += std::to_string(access.lanes);
    whole = aliasing(whole);
    return fmt::format("*({}{} {}*)({})", access.is_volatile ? "volatile " : "", name_of(access.space), whole,
                       address(it));
}

std::string Printer::stored(const Instruction& store) {
    const ValueType type = store.operands[2]->type;
    const std::string_view lane = is_float(type) ? type_name(type) : word_name(store.access.bytes);
    std::vector<std::string> lanes;
    for (std::size_t i = 2; i < store.operands.size(); ++i)
        lanes.push_back((store.access.bytes < 4 ? fmt::format("({})", lane) : "") + name(store.operands[i]));
    return lanes.size() == 1 ? lanes[0]
                             : fmt::format("({}{})({})", lane, lanes.size(), fmt::join(lanes, ", "));
}

} // namespace lazycl::compiler
