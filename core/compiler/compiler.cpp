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

/// With no call to go by: a million work-items, and 1,024 for each integer.
Call typical_call(const Study& study) {
    const clc::Kernel& kernel = study.kernel;
    ForkSize fork;
    for (const Parameter& parameter : study.prepared().root().parameters)
        if (parameter.question)
            fork.dimensions = std::max(fork.dimensions, parameter.question->dimension + 1);
    using Sizes = std::array<std::size_t, 3>;
    fork.global =
        std::array{Sizes{1 << 20, 1, 1}, Sizes{1024, 1024, 1}, Sizes{128, 128, 64}}[fork.dimensions - 1];
    if (kernel.observes_group)
        fork.local =
            kernel.required_local.value_or(fork.dimensions == 1 ? Sizes{256, 1, 1} : Sizes{16, 16, 1});
    std::vector<Call::Argument> arguments;
    arguments.reserve(kernel.parameters.size());
    for (const clc::Parameter& parameter : kernel.parameters) {
        const bool is_value = parameter.kind == clc::Parameter::Kind::value;
        const std::size_t elements = parameter.kind == clc::Parameter::Kind::local ? 1024 : 1 << 24;
        arguments.push_back(
            {parameter.bytes * (is_value ? 1 : elements), parameter.bytes > 1 ? 1024U : 100U});
    }
    return {fork, std::move(arguments)};
}

/// The variant that such a call would most likely end up with, and why no other.
Unit compile_typical(const Study& study, Lowered& lowered) {
    const Call call = typical_call(study);
    Fit plain = fit(study, call);
    if (plain.variant.form == Form::wide) plain.variant.form = Form::padded;
    const Schedules others = schedules(study, call, plain);
    const bool is_reordered = others.is_sure && !others.fits.empty();
    Unit unit = Pipeline(study.device, study.observer)
                    .compile(study, (is_reordered ? others.fits[0] : plain).variant, lowered);
    unit.notes.insert(unit.notes.end(), others.notes.begin(), others.notes.end());
    for (std::string& note : unit.notes) note = fmt::format("// {}: {}\n", unit.root().name, note);
    return unit;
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
            all.absorb(compile_typical(Study(*kernel, device, observe), lowered));
            dumps += std::exchange(latest, {});
        }
        if (!after.empty() && dumps.empty())
            throw ArgumentError(
                fmt::format("no pass named '{}' runs on this code for this device. These do: {}.", after,
                            fmt::join(passes, ", ")));
        if (!after.empty()) return dumps;
        if (!kernels.empty()) print(all, lowered);
        return fmt::format("{}{}", fmt::join(all.notes, ""), lowered.source);
    });
}

} // namespace lazycl::compiler
