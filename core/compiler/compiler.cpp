#include "compiler/compiler.hpp"

#include "clc/large_stack.hpp"
#include "compiler/print/print.hpp"
#include "compiler/study.hpp"

#include <lazycl/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lazycl::compiler {
namespace {

template <class... Work>
Lowered lower_for(const DeviceInfo& device, const Views& views, const Work&... work) {
    return clc::with_large_stack([&] {
        Lowered lowered;
        print(Pipeline(device).compile(work..., lowered), lowered, views);
        lowered.options = "-cl-std=CL1.2 -w";
        if (device.exact_division) lowered.options += " -cl-fp32-correctly-rounded-divide-sqrt";
        if (lowered.has_alarm) lowered.options += alarm_option;
        return lowered;
    });
}

/// With no launch to go by.
Variant typical_variant(const clc::Kernel& kernel) {
    Variant variant{kernel.observes_group ? Form::exact : Form::padded,
                    kernel.required_local.value_or(std::array<std::size_t, 3>{256, 1, 1})};
    for (const clc::Parameter& parameter : kernel.parameters)
        if (parameter.kind == clc::Parameter::Kind::local) variant.local_bytes.push_back(4096);
    return variant;
}

} // namespace

Lowered lower(const Study& study, const Variant& variant, const Views& views) {
    return lower_for(study.device, views, study, variant);
}

Lowered lower(const Chain& chain, const DeviceInfo& device, const Views& views) {
    return lower_for(device, views, chain);
}

std::string show(std::span<const clc::Kernel* const> kernels, const DeviceInfo& device,
                 std::string_view after) {
    return clc::with_large_stack([&] {
        std::vector<std::string_view> passes;
        std::string latest;
        const auto observe = [&](std::string_view name, const Unit& unit) {
            if (std::ranges::find(passes, name) == passes.end()) passes.push_back(name);
            if (name == after) latest = dump(unit);
        };
        Unit all;
        Lowered lowered;
        std::string dumps;
        for (const clc::Kernel* kernel : kernels) {
            all.absorb(Pipeline(device, observe)
                           .compile(Study(*kernel, device, observe), typical_variant(*kernel), lowered));
            dumps += std::exchange(latest, {});
        }
        if (!after.empty() && dumps.empty())
            throw ArgumentError(
                fmt::format("no pass named '{}' runs on this code for this device. These do: {}.", after,
                            fmt::join(passes, ", ")));
        if (!after.empty()) return dumps;
        if (!kernels.empty()) print(all, lowered);
        return lowered.source;
    });
}

} // namespace lazycl::compiler
