#include "plan/special_args.hpp"

#include <algorithm>

namespace lazycl::plan {

std::vector<SpecialArg> special_args(const clc::Kernel& kernel) {
    std::vector<SpecialArg> special;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const clc::Parameter& parameter = kernel.parameters[i];
        if (parameter.is_null) special.push_back({SpecialArg::Kind::null, i});
        if (parameter.is_sampler) special.push_back({SpecialArg::Kind::sampler, i});
        if (parameter.format) special.push_back({SpecialArg::Kind::image, i, parameter.image});
    }
    return special;
}

std::string_view untaken_arguments(const clc::Kernel& kernel, const DeviceInfo& device) {
    if (kernel.uses_images && !device.images) return "images or samplers";
    const bool has_null =
        !device.null_buffers && std::ranges::any_of(kernel.parameters, &clc::Parameter::is_null);
    return has_null ? "null pointers" : "";
}

} // namespace lazycl::plan
