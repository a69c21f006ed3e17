// Functions, calls and variables.
#include "instructions.hpp"
#include "translator.hpp"

#include "clc/large_stack.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <unordered_set>

namespace lazycl::reference {
namespace {

bool mentions(const clc::Expr& e, const clc::Variable& variable) {
    return e.variable == &variable ||
           std::any_of(e.operands.begin(), e.operands.end(),
                       [&](auto* part) { return mentions(*part, variable); }) ||
           std::any_of(e.initializers.begin(), e.initializers.end(),
                       [&](auto& part) { return mentions(*part.value, variable); });
}

std::string title_of(const clc::Variable& variable) {
    if (variable.is_string) return "a string literal";
    if (variable.name.empty()) return "a compound literal";
    return fmt::format("{} {} '{}'", clc::name_of(variable.qualifiers.space),
                       variable.type->is_array() ? "array" : "variable", variable.name);
}

} // namespace

Executable translate(const clc::Program& program, const clc::Function& kernel) {
    return clc::with_large_stack([&] { return Translator{}.run(program, kernel); });
}

Executable Translator::run(const clc::Program& program, const clc::Function& kernel) {
    add_object({.name = "null"});
    for (const clc::Variable* parameter : kernel.parameters) {
        const clc::AddressSpace space = parameter->type->pointee.space;
        const bool local = space == clc::AddressSpace::local;
        result_.observes_group |= local;
        const char* noun = parameter->type->is_image() ? "image" : local ? "local buffer" : "buffer";
        add_object({.name = fmt::format("{} '{}'", noun, parameter->name), .space = space});
    }

    std::unordered_set<const clc::Function*> needed{&kernel};
    std::for_each(program.functions.rbegin(), program.functions.rend(), [&](const clc::Function* caller) {
        if (needed.contains(caller)) needed.insert(caller->callees.begin(), caller->callees.end());
    });
    for (const clc::Function* each : program.functions)
        if (needed.contains(each)) function(*each);
    start(kernel);

    while (!unlinked_.empty()) {
        const clc::Variable& constant = *unlinked_.back();
        unlinked_.pop_back();
        for (const clc::Relocation& relocation : constant.relocations) {
            const Slot pointer = pointers::to(home(*relocation.target).object) + relocation.addend;
            std::memcpy(&result_.objects[home(constant).object].bytes[relocation.offset], &pointer,
                        sizeof pointer);
        }
    }
    code_.finish(result_);
    return std::move(result_);
}

void Translator::start(const clc::Function& kernel) {
    result_.entry = code_.position();
    result_.registers = routines_.at(&kernel).end;
    result_.synchronizes = routines_.at(&kernel).synchronizes;
    std::vector<Value> arguments;
    for (const clc::Variable* parameter : kernel.parameters) {
        result_.arguments.push_back(code_.reserve(registers_for(*parameter->type)));
        arguments.push_back(value_at(result_.arguments.back()));
    }
    trail_ = code_.constant(0);
    invoke(kernel, arguments);
    code_.emit({.run = ins::stop});
}

void Translator::function(const clc::Function& function) {
    // A function's registers lie above those of all that it calls, and share with the rest.
    Reg first = fixed::end;
    for (const clc::Function* callee : function.callees) first = std::max(first, routines_.at(callee).end);
    code_.begin_function(first);
    code_.location = function.location;

    Routine& routine = *(routine_ = &routines_[&function]);
    routine.entry = code_.label();
    routine.way_back = code_.allocate();
    routine.trail = trail_ = code_.allocate();
    routine.result = code_.allocate(registers_for(*function.result));
    for (const clc::Variable* variable : function.variables) home(*variable);
    for (const clc::Variable* parameter : function.parameters) {
        const Home at = home(*parameter);
        routine.parameters.push_back(at.object == 0 ? at.reg
                                                    : code_.allocate(registers_for(*parameter->type)));
    }
    code_.begin_temporaries();

    code_.bind(routine.entry);
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
        begin_life(*function.parameters[i]);
        store(place(*function.parameters[i]), value_at(routine.parameters[i]));
    }
    result_type_ = function.result;
    exit_ = code_.label();
    jumps_in_ = function.has_goto;
    meetings_ = 0;
    survey(*function.body, nullptr);
    statement(*function.body);
    if (!function.result->is_void())
        code_.emit({.run = ins::clear,
                    .out = routine.result,
                    .size = static_cast<std::uint32_t>(registers_for(*function.result))});
    code_.bind(exit_);
    for (const clc::Variable* parameter : function.parameters) end_life(*parameter);
    code_.emit({.run = ins::return_, .a = routine.way_back});
    routine.end = code_.high_water();
    routine.synchronizes = meetings_ != 0;
}

Value Translator::call(const Expr& e) {
    invoke(*e.function, operands(e));
    if (e.type->is_void()) return {};
    const Reg result = code_.allocate(registers_for(*e.type));
    copy(result, value_at(routines_.at(e.function).result), *e.type);
    return value_at(result);
}

void Translator::invoke(const clc::Function& function, const std::vector<Value>& arguments) {
    const Routine& callee = routines_.at(&function);
    for (std::size_t i = 0; i < arguments.size(); ++i)
        copy(callee.parameters[i], arguments[i], *function.parameters[i]->type);
    if (callee.synchronizes) {
        code_.emit({.run = ins::trail, .out = callee.trail, .a = trail_, .immediate = code_.position()});
        ++meetings_;
    }
    code_.jump({.run = ins::call, .a = callee.way_back}, callee.entry);
}

std::size_t Translator::add_object(Object object) {
    if (result_.objects.size() == pointers::max_objects)
        throw Unsupported(
            fmt::format("a kernel has over {} arrays, structs and variables whose address is taken, "
                        "which is the reference backend's limit",
                        pointers::max_objects - 1));
    result_.objects.push_back(std::move(object));
    return result_.objects.size() - 1;
}

Translator::Home Translator::home(const clc::Variable& variable) {
    if (const auto known = homes_.find(&variable); known != homes_.end()) return known->second;
    const CType& type = *variable.type;
    const clc::AddressSpace space = variable.qualifiers.space;
    if (space == clc::AddressSpace::private_ && !variable.address_taken && !type.is_record() &&
        !type.is_array())
        return homes_[&variable] = {.reg = code_.allocate(registers_for(type))};

    Object object{.name = title_of(variable), .space = space, .size = type.size, .bytes = variable.bytes};
    if (space == clc::AddressSpace::private_) {
        object.first = code_.allocate(slots_for(type.size));
        object.address = code_.reserve(1);
    } else {
        object.address = code_.constant(pointers::to(result_.objects.size()));
    }
    if (space == clc::AddressSpace::constant) unlinked_.push_back(&variable);
    result_.observes_group |= space == clc::AddressSpace::local;
    const Reg address = object.address;
    return homes_[&variable] = {.reg = address, .object = add_object(std::move(object))};
}

void Translator::begin_life(const clc::Variable& variable) {
    const Home at = home(variable);
    if (at.object != 0) code_.emit({.run = ins::birth, .out = at.reg, .immediate = at.object});
}

void Translator::end_life(const clc::Variable& variable) {
    const Home at = home(variable);
    if (at.object != 0) code_.move(at.reg, code_.constant(0));
}

void Translator::zero(const clc::Variable& variable) {
    const Home at = home(variable);
    const Reg first = at.object != 0 ? result_.objects[at.object].first : at.reg;
    const auto count =
        static_cast<std::uint32_t>(at.object != 0 ? slots_for(variable.type->size) : variable.type->lanes);
    if (count == 1) return code_.move(first, code_.constant(0));
    code_.emit({.run = ins::clear, .out = first, .size = count});
}

void Translator::initialize(const clc::Variable& variable,
                            const std::vector<clc::Initializer>& initializers) {
    const bool overwritten = initializers.size() == 1 && initializers[0].value->type == variable.type &&
                             !mentions(*initializers[0].value, variable);
    if (!overwritten) zero(variable);
    for (const clc::Initializer& initializer : initializers) {
        const Reg top = code_.top;
        Place part = place(variable);
        part.type = initializer.value->type;
        if (part.in_memory)
            part.offset = initializer.offset;
        else if (initializer.offset != 0)
            part.base += static_cast<Reg>(initializer.offset / clc::size_of(variable.type->scalar));
        store(part, value(*initializer.value));
        code_.top = top;
    }
}

} // namespace lazycl::reference
