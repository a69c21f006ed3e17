#include "compiler/translate/translator.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_specialized = 4096;

constexpr std::string_view builtins_text =
#include "builtins.cl.inc"
    ;

std::shared_ptr<const clc::Program> parse_builtins(Scalar scalar) {
    const unsigned size = size_of(scalar);
    const std::string options =
        fmt::format("-DT={} -DU={} -DS={} -DBITS={} -DREAL={:d} -DSIGNED={:d}", name_of(scalar),
                    name_of(clc::integer_scalar(size, false)), name_of(clc::integer_scalar(size, true)),
                    8 * size, is_float(scalar), is_signed(scalar));
    return clc::compile({"builtins.cl", std::string(builtins_text), options}).kernels.front().program;
}

const clc::Program& builtins_for(Scalar scalar) {
    struct Parsed {
        std::once_flag once;
        std::shared_ptr<const clc::Program> program;
    };
    // Never destroyed, since a compile in the background may outlive main().
    static auto* const all = new std::array<Parsed, static_cast<unsigned>(Scalar::f64) + 1>;
    Parsed& parsed = (*all)[static_cast<unsigned>(scalar)];
    std::call_once(parsed.once, [&] { parsed.program = parse_builtins(scalar); });
    return *parsed.program;
}

/// Declares one of the kernel's parameters in the root, and gives the argument for the kernel's function.
Lanes receive(Unit& unit, Builder& b, const clc::Variable& variable, const clc::Parameter& facts) {
    const CType& type = *variable.type;
    if (type.is_scalar()) {
        if (type.scalar == Scalar::f16) return {half_from_bits(b, b.routine.add_parameter(i32, 2))};
        const Value given = b.routine.add_parameter(type_for(type.scalar), type.size < 4 ? type.size : 0);
        return {is_float(type.scalar) ? given : normalized(b, given, type.scalar)};
    }
    Object* object = unit.new_object({.name = variable.name});
    b.routine.parameters.push_back({.object = object});
    if (type.is_pointer()) {
        object->space = type.pointee.space;
        object->read_only = !facts.written && facts.kind != clc::Parameter::Kind::local;
        return {facts.is_null ? b.constant(i32, 0) : b.routine.tag(object), b.constant(i64, 0)};
    }
    object->bytes = type.size;
    object->read_only = true;
    object->word_bytes = std::min(type.alignment, 8U);
    if (type.is_vector()) return load_lanes(b, b.start_of(object), type);
    Object* copy = unit.new_object({.name = variable.name, .bytes = type.size});
    b.copy(b.start_of(copy), b.start_of(object), type.size, fragments_of(type));
    return {b.routine.tag(copy), b.constant(i64, 0)};
}

} // namespace

Routine& UnitTranslator::routine(const clc::Function& function, const Knowledge& known) {
    if (const auto found = routines_.find({&function, known}); found != routines_.end())
        return *found->second;
    if (!known.empty() && ++specialized_ > most_specialized)
        throw Unsupported(
            fmt::format("lazycl: the kernel is too large. A function is copied for each set of images "
                        "and samplers that it is given, and that would take over {} copies.",
                        most_specialized));
    std::list<Routine> made(1);
    made.front().name = function.name;
    FunctionTranslator(*this, function, made.front(), known).run();
    unit.irregular |= function.has_goto;
    unit.routines.splice(unit.routines.end(), made);
    return *(routines_[{&function, known}] = &unit.routines.back());
}

Routine& UnitTranslator::own_routine(const clc::Function& function, const Knowledge& known) {
    const bool watched = std::exchange(watches, false);
    Routine& made = routine(function, known);
    watches = watched;
    return made;
}

Routine& UnitTranslator::helper(std::string_view name, Scalar scalar) {
    const std::string wanted = fmt::format("lz_{}", name);
    for (const clc::Function* function : builtins_for(scalar).functions)
        if (function->name == wanted) return own_routine(*function);
    throw std::logic_error(fmt::format("builtins.cl has no {} for {}", wanted, name_of(scalar)));
}

Object* UnitTranslator::object(const clc::Variable& variable) {
    if (const auto found = objects_.find(&variable); found != objects_.end()) return found->second;
    const AddressSpace space = variable.qualifiers.space;
    Object* made = objects_[&variable] = unit.new_object({.name = variable.name,
                                                          .space = space,
                                                          .bytes = variable.type->size,
                                                          .read_only = space == AddressSpace::constant,
                                                          .contents = variable.bytes,
                                                          .is_array = variable.type->is_array()});
    for (const clc::Relocation& pointer : variable.relocations) {
        Object* target = object(*pointer.target);
        if (target->tag == 0) target->tag = ++tags_;
        const std::uint64_t packed = (std::uint64_t{target->tag} << 48) + pointer.addend;
        std::memcpy(&made->contents[pointer.offset], &packed, sizeof packed);
    }
    return made;
}

Object* UnitTranslator::exchange() {
    if (!exchange_)
        exchange_ = unit.new_object(
            {.name = "exchange", .space = AddressSpace::local, .bytes = exchange_slots * exchange_bytes});
    return exchange_;
}

Object* UnitTranslator::temporary(const CType& type) { return unit.new_object({.bytes = type.size}); }

Lanes UnitTranslator::call(Builder& b, Routine& callee, Lanes arguments, std::vector<Choice> objects) {
    for (const Parameter& parameter : callee.parameters)
        if (parameter.question) arguments.push_back(b.routine.ask(*parameter.question));
    const Value made = b.emit({.opcode = Opcode::call,
                               .operands = std::move(arguments),
                               .callee = &callee,
                               .objects = std::move(objects)});
    Lanes results;
    for (const ValueType type : callee.results)
        results.push_back(b.make(Opcode::part, type, {made}, results.size()));
    return results;
}

Unit translate(const clc::Kernel& kernel, bool watches) {
    UnitTranslator shared;
    shared.exchange_slots = kernel.exchange_slots;
    shared.exchange_bytes = kernel.exchange_bytes;
    shared.watches = watches;
    Routine& body = shared.routine(*kernel.function, knowledge_of(kernel));
    Routine& root = shared.unit.routines.emplace_back();
    root.name = kernel.name;
    root.role = Routine::Role::kernel;
    Builder b(root, root.body);
    Lanes arguments;
    for (const clc::Variable* parameter : kernel.function->parameters)
        for (const Value lane : receive(shared.unit, b, *parameter, kernel.parameters[parameter->index]))
            arguments.push_back(lane);
    UnitTranslator::call(b, body, std::move(arguments));
    return std::move(shared.unit);
}

} // namespace lazycl::compiler
