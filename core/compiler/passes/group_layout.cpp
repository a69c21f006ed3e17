#include "compiler/passes/group_layout.hpp"

#include "clc/analysis/analysis.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// Buffers start at multiples of 128, as they would by themselves.
std::size_t aligned_size(std::size_t bytes) { return (std::max<std::size_t>(bytes, 1) + 127) / 128 * 128; }

} // namespace

GroupLayout::GroupLayout(const Chain& chain, std::size_t room)
    : placements(chain.buffers.size()), chain_(chain) {
    using Role = Chain::Buffer::Role;
    for (std::size_t step = 0; step < chain.steps.size(); ++step) note_uses(step);
    for (std::size_t i = 0; i < placements.size(); ++i) {
        const Role role = chain.buffers[i].role;
        if (role == Role::immediate) placements[i].first = 0;
        if (role != Role::temporary && role != Role::immediate) continue;
        if (!placements[i].movable || !settle(i, Placement::Kind::local, room, local_bytes))
            settle(i, Placement::Kind::scratch, SIZE_MAX, scratch_bytes);
    }
    // Neighbouring work-items that each walk their own row get little from a GPU's cache lines.
    for (std::size_t i = 0; i < placements.size(); ++i) {
        if (chain.buffers[i].role != Role::input || placements[i].readers < 2) continue;
        placements[i].first = 0;
        if (placements[i].movable) settle(i, Placement::Kind::local, room, local_bytes);
    }
}

void GroupLayout::note_uses(std::size_t step) {
    const clc::Kernel& kernel = *chain_.steps[step].kernel;
    const auto use = [&](std::size_t buffer) {
        placements[buffer].first = std::min(placements[buffer].first, step);
        placements[buffer].last = step;
    };
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        if (kernel.parameters[i].kind == clc::Parameter::Kind::value) continue;
        const std::size_t buffer = chain_.steps[step].buffers[i];
        if (placements[buffer].first == SIZE_MAX &&
            chain_.buffers[buffer].start == Chain::Buffer::Start::copy)
            use(chain_.buffers[buffer].source);
        use(buffer);
        placements[buffer].readers += kernel.analysis->parameters[i].loaded ? 1 : 0;
        placements[buffer].movable &= kernel.analysis->parameters[i].direct;
    }
}

bool GroupLayout::settle(std::size_t index, Placement::Kind kind, std::size_t room, std::size_t& used) {
    Placement& place = placements[index];
    std::vector<std::pair<std::size_t, std::size_t>> taken;
    for (std::size_t i = 0; i < placements.size(); ++i)
        if (placements[i].kind == kind && placements[i].first <= place.last &&
            place.first <= placements[i].last)
            taken.emplace_back(placements[i].offset,
                               placements[i].offset + aligned_size(chain_.buffers[i].bytes));
    std::sort(taken.begin(), taken.end());
    const std::size_t size = aligned_size(chain_.buffers[index].bytes);
    std::size_t offset = 0;
    for (const auto& [start, end] : taken)
        if (offset + size > start) offset = std::max(offset, end);
    if (offset + size > room) return false;
    place.kind = kind;
    place.offset = offset;
    used = std::max(used, offset + size);
    return true;
}

} // namespace lazycl::compiler
