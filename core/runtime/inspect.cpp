// Showing what would be run, without running it.
#include "plan/studies.hpp"
#include "runtime/capture.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/engine.hpp"
#include "runtime/stages.hpp"

#include <lazycl/error.hpp>

namespace lazycl {
namespace {

/// A strict backend fuses nothing, so for it the answer is what a GPU would do.
void add_fused_groups(std::span<graph::Node* const> stage, const DeviceInfo& current,
                      std::vector<std::vector<const void*>>& groups) {
    std::vector<graph::Node*> nodes;
    std::optional<runtime::Capture> capture;
    {
        const graph::ForestLock lock;
        for (graph::Node* node : stage) {
            const auto sized = [](const graph::Operand& operand) {
                return !operand.source || operand.source->sized;
            };
            if (node->wanted() && !node->opened &&
                std::all_of(node->operands().begin(), node->operands().end(), sized))
                nodes.push_back(node);
        }
        capture.emplace(nodes);
    }
    DeviceInfo device = current;
    if (device.strict) {
        device.strict = false;
        device.kind = DeviceInfo::Kind::gpu;
    }
    plan::Studies studies{device};
    for (const auto& task :
         plan::fuse(plan::expand(capture->outline, device), capture->scalars, studies).tasks)
        if (task.last_call > task.first_call)
            groups.emplace_back(nodes.begin() + task.first_call, nodes.begin() + task.last_call + 1);
}

} // namespace

std::vector<std::vector<const void*>> Runtime::fused_groups(const std::vector<Blob>& blobs) const {
    std::vector<std::vector<const void*>> groups;
    const runtime::Stages stages{blobs};
    for (std::size_t next = 0; next < stages.nodes().size();) {
        const auto stage = stages.stage_from(next);
        if (!stages.on_host(next)) add_fused_groups(stage, device(), groups);
        next += stage.size();
    }
    return groups;
}

std::vector<KernelParameter> kernel_parameters(std::string_view code, const Launch& launch) {
    const auto request = runtime::kernel_request(code, launch);
    if (!request) return {};
    const auto source = graph::kernel_source(*request);
    std::vector<KernelParameter> list;
    for (const auto& parameter : source->kernel->declared_parameters())
        list.push_back(
            {parameter.name, parameter.spelling, parameter.type, parameter.lanes, parameter.bytes});
    return list;
}

std::string strict_source(std::string_view code, const Launch& launch) {
    return strict_source(code, launch,
                         {.kind = DeviceInfo::Kind::gpu,
                          .max_group_items = 256,
                          .max_group_size = {256, 256, 64},
                          .subnormals = true,
                          .exact_division = true,
                          .doubles = true,
                          .atomics64 = true});
}

std::string strict_source(std::string_view code, const Launch& launch, const DeviceInfo& device,
                          std::string_view after) {
    auto request = runtime::kernel_request(code, launch);
    if (!request) throw CompileError{"only code that starts with 'opencl1.2:' has a strict source"};
    if (device.strict)
        throw ArgumentError{"'" + device.backend +
                            "' runs the source as it is, so nothing is lowered for it."};
    request->native = false;
    const auto sources = graph::kernel_sources(*request);
    std::vector<const clc::Kernel*> kernels;
    kernels.reserve(sources.size());
    for (const auto& source : sources) kernels.push_back(source->kernel);
    std::string text;
    if (request->name.empty())
        for (const auto& kernel : sources.front()->module->refused)
            text += "// The kernel " + kernel.name + " is refused, and left out. Name it to see why.\n";
    return text + compiler::show(kernels, device, after);
}

} // namespace lazycl
