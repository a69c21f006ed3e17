// The strict math functions as the compiler and the interpreter see them.
//
// There is one scalar function for each math built-in and precision, named lzm_NAME_f32 and lzm_NAME_f64,
// with the built-in's own parameters; a pointer parameter is private. Vectors are the caller's job, lane by
// lane. On a device a NaN result may be any NaN, and no result but copysign's depends on a NaN operand's
// bits.
//
// Many float functions also come as lzm_NAME_floats_f32, whose usual path has no `double`, and as
// lzm_NAME_doubles_f32, which is quicker where `double` is. All three give the same bits.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lazycl::math {

struct Library {
    /// OpenCL C that defines the functions asked for and what they need, and nothing else. Every name that it
    /// declares starts with `lzm_` or `LZM_`. It is for our own front end: no driver sees it.
    std::string source;
    bool needs_double = false;
};

Library library(std::span<const std::string> names);
bool has_function(std::string_view name);

/// The host build of a function, on bit patterns zero-extended to 64 bits. `arguments` has the by-value
/// operands in order, and `stored` receives what a pointer parameter would. A NaN result is canonical. The
/// calling thread must be in the default floating-point mode (see fp_mode.hpp).
using HostFunction = std::uint64_t (*)(const std::uint64_t* arguments, std::uint64_t* stored);

/// Takes a name such as "lzm_exp_f32". Null if there is none.
HostFunction host_function(std::string_view name);

} // namespace lazycl::math
