// The IR as text, for people:
//
//     v4 f32 = load m1_x[v3] 4 bytes
//     set r1_sum v4
#include "compiler/ir/ir.hpp"
#include "compiler/ir/names.hpp"

#include <fmt/format.h>

#include <bit>

namespace lazycl::compiler {
namespace {

class Dumper {
public:
    std::string write(const Unit& unit) {
        for (const Routine& routine : unit.routines) {
            std::vector<std::string> parameters;
            parameters.reserve(routine.parameters.size());
            for (const Parameter& parameter : routine.parameters) parameters.push_back(declared(parameter));
            text_ += fmt::format("{} {}({})\n", routine.is_entry() ? "entry" : "routine", name(routine),
                                 fmt::join(parameters, ", "));
            write(routine.body, 1);
        }
        return std::move(text_);
    }

private:
    static std::string_view name(ValueType type) {
        constexpr std::string_view names[] = {"", "bool", "i32", "i64", "f32", "f64"};
        return names[static_cast<unsigned>(type)];
    }
    std::string name(const Routine& routine) { return routines_.of(&routine, routine.name); }
    std::string name(const Object* object) { return objects_.of(object, object->name); }

    std::string name(const Instruction* value) {
        if (value->is(Opcode::tag)) return "&" + name(value->object());
        if (!value->is(Opcode::constant)) return values_.of(value);
        if (value->type == f32) return fmt::format("{}f", std::bit_cast<float, std::uint32_t>(value->bits));
        if (value->type == f64) return fmt::format("{}d", std::bit_cast<double>(value->bits));
        if (value->type == boolean) return value->bits != 0 ? "true" : "false";
        return std::to_string(as_signed(value->bits, bits_of(value->type)));
    }

    std::string declared(const Parameter& parameter) {
        if (parameter.object)
            return fmt::format("{} {}", name_of(parameter.object->space), name(parameter.object));
        std::string text = fmt::format("{} {}", name(parameter.value), name(parameter.value->type));
        if (const auto& question = parameter.question)
            text += fmt::format(" = {}({})", clc::info(question->builtin).name, question->dimension);
        return text;
    }

    std::vector<std::string> words(const Instruction& it) {
        std::string_view opcode = info(it.opcode).name;
        if (opcode.ends_with('_')) opcode.remove_suffix(1);
        std::vector<std::string> result{std::string(opcode)};
        if (it.is(Opcode::math) || it.is(Opcode::query) || it.is(Opcode::atomic))
            result.emplace_back(clc::info(it.builtin).name);
        if (it.held) result.push_back(registers_.of(it.held, it.held->name));
        if (it.callee) result.push_back(name(*it.callee));
        for (const Choice& choice : it.objects) result.push_back(name(choice.object));
        if (it.is_access()) {
            if (!it.object()) result.push_back(fmt::format("({})", name(it.operands[1])));
            result.back() += fmt::format("[{}]", name(it.operands[0]));
        }
        for (std::size_t i = it.is_access() ? 2 : 0; i < it.operands.size(); ++i)
            result.push_back(name(it.operands[i]));
        if (it.bits != 0 || it.is(Opcode::part) || it.is(Opcode::query))
            result.push_back(fmt::format("#{}", it.bits));
        if (it.access.lanes > 1) result.push_back(fmt::format("{} x", it.access.lanes));
        if (it.is_access() && !it.is(Opcode::clear))
            result.push_back(fmt::format("{} bytes", it.access.bytes));
        if (it.hints.over_items) result.emplace_back("over items");
        if (it.hints.unroll) result.push_back(fmt::format("unroll {}", *it.hints.unroll));
        if (it.hints.vector_width != 0) result.push_back(fmt::format("vector {}", it.hints.vector_width));
        if (it.hints.is_pinned) result.emplace_back("pinned");
        return result;
    }

    void write(const Region& region, std::size_t depth) {
        const std::string indent(2 * std::min<std::size_t>(depth, 40), ' ');
        for (const Instruction* it : region) {
            const auto rest = words(*it);
            const std::string lanes = it->lanes > 1 ? fmt::format("x{}", it->lanes) : "";
            text_ += indent +
                     (it->type == nothing ? "" : fmt::format("{} {}{} = ", name(it), name(it->type), lanes));
            if (it->is(Opcode::call)) text_ += name(it) + " = ";
            text_ += fmt::format("{}\n", fmt::join(rest, " "));
            for (const Region& inner : it->regions) {
                if (&inner != it->regions.data() && !inner.empty()) text_ += indent + "else\n";
                write(inner, depth + 1);
            }
        }
    }

    Names routines_{"f"}, objects_{"m"}, registers_{"r"}, values_{"v"};
    std::string text_;
};

} // namespace

std::string dump(const Unit& unit) { return Dumper().write(unit); }

} // namespace lazycl::compiler
