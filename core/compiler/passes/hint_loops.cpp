// Tells the driver how to unroll loops, where the target knows better than it does. A wish for more copies of
// a loop than it would compile in seconds is cut down.
//
// Every count becomes a power of two. NVIDIA's compiler writes a minimum as `-1 * maximum`, takes so many
// rounds for a multiple of 2^32 - 1, and so of 3 and 5, and leaves out the tests between them. A factor of
// two is the only one that survives a wrap.
#include "compiler/analysis/fixed_loops.hpp"
#include "compiler/analysis/weight.hpp"
#include "compiler/passes/passes.hpp"

#include <bit>

namespace lazycl::compiler {
namespace {

/// A GPU hides the latency of such a loop only if many of its loads are in flight at once.
bool is_short_and_loads(const Region& body) {
    constexpr unsigned most_instructions = 40;
    // A driver unrolls a loop of so few rounds wholly.
    constexpr std::uint64_t few_rounds = 128;
    unsigned size = 0;
    bool loads = false;
    bool suits = true;
    walk(body, [&](const Instruction& it) {
        size += it.is(Opcode::math) && !is_devices_own(it.builtin) ? 12 : 1;
        loads |= it.is(Opcode::load) && it.access.space != AddressSpace::private_;
        suits &= !it.is(Opcode::loop) && !it.is(Opcode::call);
        if (!may_break(it) || !it.is(Opcode::if_)) return;
        if (const Instruction* test = ExitTest(it).value; test->is_order())
            suits &= !test->operands[1]->is(Opcode::constant) || test->operands[1]->bits > few_rounds;
    });
    return suits && loads && size <= most_instructions;
}

/// The driver would stop at two rounds of a float function, where the counting is still felt.
bool is_one_float_function(const Region& body) {
    return is_one_long_function(body) && std::ranges::none_of(body, [](Value it) { return it->type == f64; });
}

std::size_t most_copies(const Instruction& loop) {
    return std::max<std::size_t>(most_unrolled_weight / (weight_of(loop.regions[0]) + 1), 1);
}

/// With a count the copies keep their branches, and NVIDIA's compiler takes minutes for a thousand of those.
std::size_t most_counted_copies(const Instruction& loop) {
    constexpr std::size_t most_branches = 256, always_granted = 32;
    std::size_t branches = 0;
    walk(loop.regions[0], [&](const Instruction& it) { branches += it.regions.empty() ? 0 : 1; });
    return std::min(most_copies(loop),
                    std::max(most_branches / std::max<std::size_t>(branches, 1), always_granted));
}

void limit_unrolling(const Routine& routine) {
    const auto fixed = fixed_loops(
        routine, [](const Instruction& loop) { return loop.hints.unroll == 0U ? most_copies(loop) : 0; });
    walk(routine.body, [&](Instruction& it) {
        auto& count = it.hints.unroll;
        if (count > 1U)
            count = std::min(std::bit_ceil(std::size_t{*count}), std::bit_floor(most_counted_copies(it)));
        if (fixed.contains(&it) && fixed.at(&it).rounds > most_copies(it)) count.reset();
    });
}

} // namespace

void hint_loops(Unit& unit, Form form, const Tuning& tuning) {
    const unsigned unroll = form == Form::padded  ? tuning.unroll
                            : form == Form::group ? tuning.fused_unroll
                                                  : 0;
    for (const Routine& routine : unit.routines) limit_unrolling(routine);
    walk(unit, [&](Instruction& it) {
        if (!it.is(Opcode::loop) || it.hints.over_items || it.hints.unroll || unroll == 0) return;
        if (is_short_and_loads(it.regions[0]))
            it.hints.unroll = unroll;
        else if (is_one_float_function(it.regions[0]))
            it.hints.unroll = 4;
    });
}

} // namespace lazycl::compiler
