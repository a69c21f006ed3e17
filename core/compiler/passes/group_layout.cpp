#include "compiler/passes/group_layout.hpp"

#include "clc/analysis/analysis.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// Buffers start at multiples of 128, as they would by themselves.
std::size_t aligned_size(std::size_t bytes) { return (std::max<std::size_t>(bytes, 1) + 127) / 128 * 128; }

} // namespace

GroupLayout::GroupLayout(const Chain& chain, std::size_t room) : homes(chain.buffers.size()), chain_(chain) {
    using Role = Chain::Buffer::Role;
    for (std::size_t step = 0; step < chain.steps.size(); ++step) note_uses(step);
    for (std::size_t i = 0; i < homes.size(); ++i) {
        const Role role = chain.buffers[i].role;
        if (role == Role::immediate) homes[i].first = 0;
        if (role != Role::temporary && role != Role::immediate) continue;
        if (!homes[i].movable || !settle(i, Home::Kind::local, room, local_bytes))
            settle(i, Home::Kind::scratch, SIZE_MAX, scratch_bytes);
    }
    // Neighbouring work-items that each walk their own row get little from a GPU's cache lines.
    for (std::size_t i = 0; i < homes.size(); ++i) {
        if (chain.buffers[i].role != Role::input || homes[i].readers < 2) continue;
        homes[i].first = 0;
        if (homes[i].movable) settle(i, Home::Kind::local, room, local_bytes);
    }
}

void GroupLayout::note_uses(std::size_t step) {
    const clc::Kernel& kernel = *chain_.steps[step].kernel;
    const auto use = [&](std::size_t buffer) {
        homes[buffer].first = std::min(homes[buffer].first, step);
        homes[buffer].last = step;
    };
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        if (kernel.parameters[i].kind == clc::Parameter::Kind::value) continue;
        const std::size_t buffer = chain_.steps[step].buffers[i];
        if (homes[buffer].first == SIZE_MAX && chain_.buffers[buffer].start == Chain::Buffer::Start::copy)
            use(chain_.buffers[buffer].source);
        use(buffer);
        homes[buffer].readers += kernel.analysis->parameters[i].loaded ? 1 : 0;
        homes[buffer].movable &= kernel.analysis->parameters[i].direct;
    }
}

bool GroupLayout::settle(std::size_t index, Home::Kind kind, std::size_t room, std::size_t& used) {
    Home& home = homes[index];
    std::vector<std::pair<std::size_t, std::size_t>> taken;
    for (std::size_t i = 0; i < homes.size(); ++i)
        if (homes[i].kind == kind && homes[i].first <= home.last && home.first <= homes[i].last)
            taken.emplace_back(homes[i].offset, homes[i].offset + aligned_size(chain_.buffers[i].bytes));
    std::sort(taken.begin(), taken.end());
    const std::size_t size = aligned_size(chain_.buffers[index].bytes);
    std::size_t offset = 0;
    for (const auto& [start, end] : taken)
        if (offset + size > start) offset = std::max(offset, end);
    if (offset + size > room) return false;
    home.kind = kind;
    home.offset = offset;
    used = std::max(used, offset + size);
    return true;
}

} // namespace lazycl::compiler
