#pragma once

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {

constexpr std::size_t long_function_weight = 60;
/// What a driver compiles in a second or two, as a loop's unrolled rounds.
constexpr std::size_t most_unrolled_weight = 32'000;

/// About how many instructions the driver would get for it.
inline std::size_t weight_of(const Region& region) {
    std::size_t weight = 0;
    walk(region, [&](const Instruction& it) {
        const bool is_long = it.is(Opcode::math) && it.builtin != Builtin::fmin &&
                             it.builtin != Builtin::fmax && it.builtin != Builtin::fabs &&
                             it.builtin != Builtin::sqrt;
        weight += is_long ? long_function_weight : 1;
    });
    return weight;
}

/// It is little but one call of the math library.
inline bool is_one_long_function(const Region& region) {
    constexpr std::size_t most_others = 20;
    const std::size_t weight = weight_of(region);
    return weight <= long_function_weight + most_others && weight >= long_function_weight &&
           contains(region, Opcode::math) && !contains(region, Opcode::loop) &&
           !contains(region, Opcode::call);
}

} // namespace lazycl::compiler
