// Programs, routines and statements.
#include "compiler/ir/rewrite.hpp"
#include "compiler/print/printer.hpp"

#include <fmt/format.h>

#include <utility>

namespace lazycl::compiler {
namespace {

constexpr std::string_view helpers_text =
#include "helpers.cl.inc"
    ;
constexpr std::string_view vectors_text =
#include "vectors.cl.inc"
    ;
constexpr std::string_view both_spaces = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

std::uint64_t words_in(const Object& object) { return std::max<std::uint64_t>((object.bytes + 3) / 4, 1); }

std::size_t parameter_bytes(const Routine& entry) {
    std::size_t total = 0;
    for (const Parameter& parameter : entry.parameters) {
        const Object* by_value =
            parameter.object && parameter.object->word_bytes != 0 ? parameter.object : nullptr;
        std::size_t word = by_value ? by_value->word_bytes : 8;
        if (parameter.value)
            word = parameter.bytes != 0 ? parameter.bytes : (bits_of(parameter.value->type) + 7) / 8;
        total = (total + word - 1) / word * word + (by_value ? by_value->bytes : word);
    }
    return total;
}

std::string initializer(const Object& object) {
    std::vector<std::uint32_t> words(words_in(object));
    std::ranges::copy(object.contents, reinterpret_cast<std::uint8_t*>(words.data()));
    // C fills in the zeros at the end.
    while (words.size() > 1 && words.back() == 0) words.pop_back();
    std::string text;
    for (std::size_t i = 0; i < words.size(); ++i)
        text += fmt::format("{}{:#x},", i % 8 == 0 ? "\n    " : " ", words[i]);
    return text;
}

} // namespace

void Printer::line(std::string_view text) { text_.append(4 * depth_, ' ').append(text) += '\n'; }

std::string Printer::name(const Routine& routine) {
    return (routine.is_entry() ? entries_ : routines_).of(&routine, routine.name);
}

void Printer::program(const Unit& unit, Lowered& lowered) {
    is_guest_ = lowered.form == Form::guest;
    for (const Routine& each : unit.routines) routine(each);

    std::string& source = lowered.source = "#pragma OPENCL FP_CONTRACT OFF\n";
    if (uses_doubles_) source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (uses_atomics64_)
        source += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                  "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
    if (!helpers_.empty()) source += fmt::format("{}{}\n", helpers_text, fmt::join(helpers_, "\n"));
    if (!masks_.empty())
        source += fmt::format("{}{}\n{}\n", vectors_text, fmt::join(masks_, "\n"),
                              fmt::join(vector_helpers_, "\n"));
    source += declarations_ + text_;
    lowered.entry = name(unit.routines.back());
    lowered.shares_columns = unit.shares_columns;
    lowered.lanes = unit.root().lanes;
    lowered.notes = unit.notes;
    lowered.parameter_bytes =
        parameter_bytes(unit.routines.back()) + sizeof(std::uint64_t) * views_.positions.size();
    lowered.private_bytes = private_bytes_;
}

std::string Printer::parameter(const Routine& routine, const Parameter& parameter) {
    if (parameter.value) {
        const bool is_narrow = routine.is_entry() && parameter.bytes != 0;
        return fmt::format("{} {}", is_narrow ? word_name(parameter.bytes) : type_name(parameter.value->type),
                           name(parameter.value));
    }
    const Object& object = *parameter.object;
    const std::string& own = objects_.of(&object, object.name);
    if (routine.is_entry() && object.word_bytes != 0) {
        declarations_ += fmt::format("typedef struct {{ {} words[{}]; }} lz_{};\n",
                                     word_name(object.word_bytes), object.bytes / object.word_bytes, own);
        return fmt::format("lz_{0} {0}", own);
    }
    // A driver aligns `local` memory for the type that it sees here.
    if (routine.is_entry() && object.space == AddressSpace::local) return "local uint4* " + own;
    const bool is_const = object.read_only && object.space == AddressSpace::global;
    return fmt::format("{}{} uchar* {}{}", name_of(object.space), is_const ? " const" : "",
                       object.alone ? "restrict " : "", own);
}

/// Adds the offsets to the parameters, and gives the statements that apply them.
std::string Printer::shift_views(const Routine& entry, std::vector<std::string>& parameters) {
    std::string statements;
    auto place = static_cast<std::ptrdiff_t>(views_.own_parameters);
    for (const std::size_t position : views_.positions) {
        const Object& object = *entry.parameters.at(position).object;
        const std::string& own = objects_.of(&object, object.name);
        parameters.insert(parameters.begin() + place++, fmt::format("ulong lz_shift_{}", own));
        statements += fmt::format("    {0} += lz_shift_{0};\n", own);
    }
    return statements;
}

void Printer::declare(const Routine& routine, const Object& object) {
    if (routine.takes(&object)) return;
    const std::string& own = objects_.of(&object, object.name);
    const std::string array =
        fmt::format("{} uint {}[{}] __attribute__((aligned({})))", name_of(object.space), own,
                    words_in(object) + object.margin / 2, object.is_shared ? 64 : 16);
    if (object.space == AddressSpace::private_) private_bytes_ += object.bytes + 2 * object.margin;
    if (object.space != AddressSpace::constant)
        line(array + ";");
    else if (declared_.insert(own).second)
        declarations_ += fmt::format("{} = {{{}\n}};\n", array, initializer(object));
}

// Only the library's routines are static. LLVM would move the address of a `local` array into one that it is
// always passed to, and PoCL then misses it there when it gives each group its own.
void Printer::head(const Routine& routine, const std::vector<std::string>& parameters) {
    if (routine.required_local)
        line(fmt::format("__attribute__((reqd_work_group_size({})))",
                         fmt::join(*routine.required_local, ", ")));
    if (routine.keeps_items_scalar)
        line("#ifdef cl_intel_vec_len_hint\n__attribute__((intel_vec_len_hint(1)))\n#endif");
    if (routine.role == Routine::Role::step || routine.inlining == Routine::Inlining::never)
        line("__attribute__((noinline))");
    // So that a rare call doesn't make the driver load everything again.
    if (routine.is_pure() && routine.results.size() == 1) line("__attribute__((const))");
    line(fmt::format("{}{}{} {}({}) {{", routine.is_entry() ? "kernel " : "",
                     routine.is_library ? "static " : "",
                     type_name(routine.results.empty() ? nothing : routine.results[0]), name(routine),
                     parameters.empty() ? "void" : fmt::to_string(fmt::join(parameters, ", "))));
}

void Printer::routine(const Routine& routine) {
    routine_ = &routine;
    uses_doubles_ |= std::ranges::count(routine.results, f64) != 0;
    std::vector<std::string> parameters;
    parameters.reserve(routine.parameters.size());
    for (const Parameter& each : routine.parameters) parameters.push_back(parameter(routine, each));
    for (std::size_t i = 1; i < routine.results.size(); ++i)
        parameters.push_back(fmt::format("{}* result{}", type_name(routine.results[i]), i));
    const std::string shifts = routine.is_entry() ? shift_views(routine, parameters) : "";
    line("");
    if (is_guest_ && routine.is_entry())
        guest_head(routine, std::move(parameters));
    else
        head(routine, parameters);
    ++depth_;
    for (const Object* object : objects_of(routine)) declare(routine, *object);
    std::vector<bool> is_declared(routine.registers.size());
    walk(routine.body, [&](const Instruction& it) {
        if (!it.held || is_declared[it.held->id]) return;
        is_declared[it.held->id] = true;
        line(fmt::format("{} {} = 0;", vector_name(it.held->type, it.held->lanes),
                         registers_.of(it.held, it.held->name)));
    });
    --depth_;
    std::string before = std::exchange(text_, {});
    region(routine.body);
    text_ = std::move(before) + declared_variables() + shifts + text_;
    line("}");
}

// All are declared at the routine's start, since NVIDIA ignores `#pragma unroll` on a loop that declares any.
// None is const, or Clang would try to evaluate each use through all the definitions before it, which can
// take minutes.
std::string Printer::declared_variables() {
    constexpr std::size_t to_a_line = 16;
    std::string text;
    for (const auto& [type, names] : std::exchange(variables_, {}))
        for (std::size_t i = 0; i < names.size(); i += to_a_line)
            text += fmt::format(
                "    {} {};\n", type,
                fmt::join(std::span(names).subspan(i, std::min(to_a_line, names.size() - i)), ", "));
    return text;
}

void Printer::region(const Region& region) {
    ++depth_;
    for (const Instruction* it : region) statement(*it);
    --depth_;
}

void Printer::statement(const Instruction& it) {
    if (it.lanes > 1 || it.is(Opcode::lane) || it.is(Opcode::any_lane)) return vector_statement(it);
    switch (it.opcode) {
    case Opcode::set:
        return line(
            fmt::format("{} = {};", registers_.of(it.held), as_vector(it.operands[0], it.held->lanes)));
    case Opcode::store: {
        const std::string target = accessed(it, it.operands[2]->type);
        return line(fmt::format("{} = {};", target, stored(it)));
    }
    case Opcode::clear: return clear(it);
    case Opcode::call: return call(it);
    case Opcode::return_:
        for (std::size_t i = 1; i < it.operands.size(); ++i)
            line(fmt::format("*result{} = {};", i, name(it.operands[i])));
        return line(fmt::format("return {};", name(it.operands.at(0))));
    case Opcode::barrier: return line(fmt::format("barrier({});", both_spaces));
    case Opcode::fence: return line(fmt::format("mem_fence({});", both_spaces));
    case Opcode::if_: return branch(it);
    case Opcode::loop: return loop(it);
    case Opcode::break_: return line("break;");
    default: break;
    }
    const std::string value = expression(it);
    const bool is_wide = it.is(Opcode::load) && it.access.lanes > 1;
    const std::string_view lane =
        is_wide && !is_float(it.type) ? word_name(it.access.bytes) : type_name(it.type);
    line(fmt::format("{} = {};", name(&it), value));
    variables_[fmt::format("{}{}", lane, is_wide ? std::to_string(it.access.lanes) : "")].push_back(
        name(&it));
}

void Printer::branch(const Instruction& it) {
    const bool inverted = it.regions[0].empty();
    const std::string condition = (inverted ? "!" : "") + name(it.operands[0]);
    line(fmt::format(
        fmt::runtime(it.bits == 1 && !inverted ? "if (__builtin_expect({}, 1)) {{" : "if ({}) {{"),
        condition));
    region(it.regions[inverted ? 1 : 0]);
    if (!inverted && !it.regions[1].empty()) {
        line("} else {");
        region(it.regions[1]);
    }
    line("}");
}

void Printer::loop(const Instruction& it) {
    const LoopHints& hints = it.hints;
    if (hints.vector_width == 1) line("#pragma clang loop vectorize(disable) interleave(disable)");
    if (hints.vector_width > 1)
        line(fmt::format("#pragma clang loop vectorize_width({})", hints.vector_width));
    if (hints.unroll)
        line(*hints.unroll == 0 ? "#pragma unroll" : fmt::format("#pragma unroll {}", *hints.unroll));
    line("for (;;) {");
    // Intel's optimizer leaves a loop with a volatile store alone. Empty assembly would crash that of 2025.
    if (hints.is_pinned) text_ += "#ifdef cl_intel_vec_len_hint\n{ volatile int lz_pin = 0; }\n#endif\n";
    region(it.regions[0]);
    line("}");
}

void Printer::call(const Instruction& it) {
    std::vector<std::string> arguments;
    auto choice = it.objects.begin();
    for (std::size_t i = 0; i < it.operands.size(); ++i) {
        const std::string operand = name(it.operands[i]);
        const bool is_object = it.callee->parameters[i].object != nullptr;
        arguments.push_back(is_object ? fmt::format("{} + {}", start(*(choice++)->object), operand)
                                      : operand);
    }
    for (std::size_t i = 0; i < it.callee->results.size(); ++i) {
        const std::string result = fmt::format("{}_{}", name(&it), i);
        variables_[std::string(type_name(it.callee->results[i]))].push_back(result);
        if (i != 0) arguments.push_back("&" + result);
    }
    line(fmt::format("{}{}({});", it.callee->results.empty() ? "" : name(&it) + "_0 = ", name(*it.callee),
                     fmt::join(arguments, ", ")));
}

/// An object is declared in whole words, so the last may be zeroed whole.
void Printer::clear(const Instruction& it) {
    const std::uint64_t words = (it.bits + 3) / 4;
    // A GPU keeps an array in registers only if all loops over it are unrolled.
    if (words <= 64) line("#pragma unroll");
    const std::string word = aliasing("uint");
    line(fmt::format("for (ulong i = 0; i < {}; ++i) (({} {}*)({}))[i] = 0;", words, name_of(it.access.space),
                     word, address(it)));
}

void print(const Unit& unit, Lowered& lowered, const Views& views) { Printer(views).program(unit, lowered); }

} // namespace lazycl::compiler
