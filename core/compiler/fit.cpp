// Chooses the variant of a kernel that runs one call.
#include "compiler/study.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::compiler {

Fit fit(const Study& study, const Call& call) {
    Fit result{{form_for(study.kernel, call.fork, study.device)}, call.fork};
    Variant& variant = result.variant;
    for (std::size_t i = 0; i < study.kernel.parameters.size(); ++i)
        if (study.kernel.parameters[i].kind == clc::Parameter::Kind::local)
            result.local_bytes.push_back(call.bytes(i));
    for (unsigned d = 0; d < 3 && variant.form == Form::exact; ++d)
        variant.uneven |= call.fork.global[d] % call.fork.local[d] != 0;
    if (variant.form == Form::exact && study.target.tuning.loops_over_items) {
        variant.local = call.fork.local;
        for (const std::size_t bytes : result.local_bytes)
            variant.local_bytes.push_back(std::bit_ceil(std::max<std::size_t>(bytes, 256)));
    }
    return result;
}

} // namespace lazycl::compiler
