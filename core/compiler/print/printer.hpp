#pragma once

#include "compiler/ir/names.hpp"
#include "compiler/print/print.hpp"

#include <set>

namespace lazycl::compiler {

std::string_view type_name(ValueType type);
/// The unsigned integer of so many bytes.
std::string_view word_name(unsigned bytes);
/// A mask is a vector of ints.
std::string vector_name(ValueType type, unsigned lanes);
std::string literal(ValueType type, std::uint64_t bits);
/// {0}, {1} and {2} are the operands, {T} is the result's type, and {S} the signed integer of the first
/// operand.
std::string_view pattern_for(Opcode opcode);
/// A division or a remainder whose divisor may be one that C leaves undefined.
bool needs_division_helper(const Instruction& it);

class Printer {
public:
    explicit Printer(const Views& views) : views_(views) {}

    // print.cpp
    void program(const Unit& unit, Lowered& lowered);

private:
    void head(const Routine& routine, const std::vector<std::string>& parameters);
    void routine(const Routine& routine);
    std::string parameter(const Routine& routine, const Parameter& parameter);
    std::string shift_views(const Routine& entry, std::vector<std::string>& parameters);
    void declare(const Routine& routine, const Object& object);
    std::string declared_variables();
    void line(std::string_view text);
    void region(const Region& region);
    void statement(const Instruction& it);
    void branch(const Instruction& it);
    void loop(const Instruction& it);
    void call(const Instruction& it);
    void clear(const Instruction& it);
    std::string name(const Routine& routine);

    // guest.cpp
    void guest_head(const Routine& routine, std::vector<std::string> parameters);

    // values.cpp
    std::string name(const Instruction* value);
    std::string expression(const Instruction& it);
    std::string own_math(const Instruction& it, const std::string& x, const std::string& y);
    std::string atomic(const Instruction& it);
    /// A pointer to bytes.
    std::string start(const Object& object);
    std::string address(const Instruction& access);
    /// The lvalue that a load or a store of that type goes through.
    std::string accessed(const Instruction& access, ValueType type);
    std::string stored(const Instruction& store);
    /// Declares a type that may alias any other.
    std::string aliasing(const std::string& type);

    // vectors.cpp
    void vector_statement(const Instruction& it);
    std::string vector_expression(const Instruction& it, unsigned lanes);
    std::string as_vector(const Instruction* value, unsigned lanes);
    void define(const std::string& variable, const std::string& type, const std::string& value);
    void gather(const Instruction& it);
    std::string part_of_gather(const Instruction& it);
    void scatter(const Instruction& it);
    std::string at_lane(const Instruction& access, unsigned lane, unsigned count);
    /// A call without its closing bracket.
    std::string slow_access(const Instruction& it);

    Names routines_{"f"}, entries_{"strict"}, objects_{"m"}, registers_{"r"}, values_{"v"};
    const Views& views_;
    const Routine* routine_ = nullptr;
    bool is_guest_ = false;
    std::string declarations_, text_;
    std::size_t depth_ = 0;
    /// The variables of the current routine that hold values, by their types.
    std::map<std::string, std::vector<std::string>> variables_;
    std::set<std::string> declared_;
    /// The uses of the macros of helpers.cl, for instructions that C leaves partly undefined.
    std::set<std::string> helpers_;
    /// And of those of vectors.cl.
    std::set<std::string> masks_, vector_helpers_;
    bool uses_doubles_ = false, uses_atomics64_ = false;
    std::size_t private_bytes_ = 0;
};

} // namespace lazycl::compiler
