#pragma once

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {

/// About how many instructions the driver would get for it.
inline std::size_t weight_of(const Region& region) {
    std::size_t weight = 0;
    walk(region, [&](const Instruction& it) {
        const bool is_long = it.is(Opcode::math) && it.builtin != Builtin::fmin &&
                             it.builtin != Builtin::fmax && it.builtin != Builtin::fabs &&
                             it.builtin != Builtin::sqrt;
        weight += is_long ? 60 : 1;
    });
    return weight;
}

} // namespace lazycl::compiler
