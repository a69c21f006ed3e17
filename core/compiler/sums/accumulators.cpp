#include "compiler/sums/accumulators.hpp"

namespace lazycl::compiler {

std::string_view exact_source() {
    return
#include "exact.cl.inc"
        ;
}

} // namespace lazycl::compiler
