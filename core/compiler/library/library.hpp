// The routines that we write in OpenCL C and add to users' kernels: the math functions, named lzm_..., and
// the arithmetic that a device may lack, named lzs_....
//
// Our own front end and translator make each, once in a process. Unlike a user's code, one may give any NaN,
// and it must cast only numbers that are in range. A function that is `noinline` stays a routine, and all
// others are inlined into their callers.
#pragma once

#include "compiler/ir/builder.hpp"

#include <unordered_map>

namespace lazycl::compiler {

/// Gives one unit the routines that it calls. They go before all that it has, so a loop over those may use
/// it. Use it inside with_large_stack().
class Library {
public:
    explicit Library(Unit& unit) : unit_(unit), first_(unit.routines.begin()) {}

    /// The function's result, and then what it stored through its pointer, if it has one.
    std::vector<Value> call(Builder& b, const std::string& function, std::vector<Value> arguments);

private:
    Routine& routine(const std::string& function);
    Object* object(const Object& original, std::unordered_map<const Object*, Object*>& privates);

    Unit& unit_;
    std::list<Routine>::iterator first_;
    std::unordered_map<std::string, Routine*> routines_;
    std::map<std::pair<std::string, std::vector<std::uint8_t>>, Object*> constants_;
};

} // namespace lazycl::compiler
