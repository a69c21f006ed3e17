#include "compiler/pace.hpp"

#include "clc/large_stack.hpp"
#include "compiler/analysis/counted_loops.hpp"
#include "compiler/analysis/weight.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/study.hpp"

namespace lazycl::compiler {
namespace {

/// No loop this short is staged.
constexpr std::uint64_t most_brief_rounds = 15;

/// The most work-items that go through their loops together in any of the schedules. 0 if none is a tile or a
/// jam.
unsigned most_together(const Schedules& schedules) {
    unsigned most = 0;
    for (const Fit& each : schedules.fits) {
        const Variant& variant = each.variant;
        if (variant.form == Form::tiled) most = std::max(most, variant.tile.items.x * variant.tile.items.y);
        if (variant.shape.order && variant.shape.order->rows > 1)
            most = std::max(most, variant.shape.order->rows);
    }
    return most;
}

bool is_tiled(const Schedules& schedules) {
    return std::ranges::any_of(schedules.fits,
                               [](const Fit& each) { return each.variant.form == Form::tiled; });
}

std::size_t lanes_of(const Study& study, const Schedules& schedules, const Fit& plain) {
    const Variant& variant = (schedules.fits.empty() ? plain : schedules.fits[0]).variant;
    return study.lanes.find_or_make(variant, [&] { return lower(study, variant).lanes; });
}

} // namespace

bool is_brief(const Study& study, const Call& call) {
    const Unit& unit = study.prepared();
    return clc::with_large_stack([&] {
        std::size_t loops = 0;
        walk(unit, [&](const Instruction& it) { loops += it.is(Opcode::loop) ? 1 : 0; });
        const Fit bare{{}, call.fork};
        const Probe probe(unit.root(), call, bare);
        std::uint64_t rounds = 0;
        for (const OuterLoop& outer : outer_loops(unit.root())) {
            const std::uint32_t own = count_rounds(outer, probe);
            loops -= own != 0 ? 1 : 0;
            rounds += own;
        }
        return loops == 0 && rounds <= most_brief_rounds;
    });
}

std::size_t weight_of(const Study& study) {
    std::size_t weight = 0;
    const Unit& unit = study.prepared();
    clc::with_large_stack([&] {
        for (const Routine& routine : unit.routines) weight += weight_of(routine.body);
    });
    return weight;
}

bool keeps_pace(const Study& chain, const Call& call, const Fit& plain, const Study& step, const Call& own,
                bool updates) {
    const Fit own_plain = fit(step, own);
    const Schedules alone = schedules(step, own, own_plain), fused = schedules(chain, call, plain);
    if (most_together(fused) < most_together(alone) || (is_tiled(alone) && !is_tiled(fused))) return false;
    if (most_together(alone) != 0 &&
        ((alone.is_sure && !fused.is_sure) || (alone.may_be_timed && !fused.may_be_timed)))
        return false;
    if (updates && is_tiled(alone) && most_together(alone) > 1) return false;
    return chain.target.tuning.lanes == 0 ||
           lanes_of(chain, fused, plain) >= lanes_of(step, alone, own_plain);
}

} // namespace lazycl::compiler
