// Calls the math library in place of each `math` instruction, but for those that are a device's own.
//
//     v1 f32 = math exp v0     ->    v2 = call lzm_exp_f32 v0
//                                    v1 f32 = part v2 #0
#include "compiler/ir/rewrite.hpp"
#include "compiler/library/library.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// The one place that chooses which of the library's functions a target gets.
std::string function_for(const Instruction& it, const Target& /*target*/) { return math_name(it); }

} // namespace

void link_math(Unit& unit, const Target& target) {
    Library library(unit);
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder& b, const Instruction& it) -> Replacement {
            if (!it.is(Opcode::math) || is_devices_own(it.builtin)) return keep;
            return library.call(b, function_for(it, target), it.operands).at(it.bits);
        });
    }
}

} // namespace lazycl::compiler
