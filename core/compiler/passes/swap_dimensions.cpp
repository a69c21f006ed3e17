// Exchanges dimensions 0 and 1, for a kernel whose neighbours in memory are its neighbours in dimension 1.
// Dimension 0 is the one that a GPU's warps and a CPU's vectors lie along.
//
//     out[get_global_id(0) * n + get_global_id(1)]   ->   out[get_global_id(1) * n + get_global_id(0)]
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void swap_dimensions(Unit& unit) {
    for (Parameter& parameter : unit.root().parameters)
        if (parameter.question && parameter.question->dimension < 2) parameter.question->dimension ^= 1;
    unit.notes.emplace_back("swap_dimensions: dimension 1 runs along memory, so it comes first.");
}

} // namespace lazycl::compiler
