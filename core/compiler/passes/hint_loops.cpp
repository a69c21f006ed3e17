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

/// Of a loop that stays one. More gain nothing, and NVIDIA's compiler may take minutes for 128.
constexpr std::size_t most_counted_copies = 32;

void limit_unrolling(const Routine& routine) {
    std::vector<Instruction*> wishes;
    walk(routine.body, [&](Instruction& it) {
        if (it.hints.unroll.value_or(1) != 1) wishes.push_back(&it);
    });
    if (wishes.empty()) return;
    const auto fixed = fixed_loops(routine, most_copies);
    const auto small_tests = tests_of_small_constants(routine);
    const auto comes_soon = [&](Value it) {
        return is_bare_exit(*it) && small_tests.contains(ExitTest(*it).value);
    };
    for (Instruction* loop : wishes) {
        const auto own = fixed.find(loop);
        std::size_t most = most_copies(*loop);
        // That compiler's time may double with each copy of an inner loop whose rounds it doesn't know.
        walk(loop->regions[0], [&](const Instruction& it) {
            if (it.is(Opcode::loop) && !fixed.contains(&it))
                most = std::min<std::size_t>(most, own != fixed.end() ? 16 : 4);
        });
        auto& count = loop->hints.unroll;
        const bool can_go = own != fixed.end() && own->second.rounds <= most;
        if (can_go && count > most_counted_copies && *count >= own->second.rounds)
            count = 0;
        else if (count > 1U)
            count = std::min({std::bit_ceil(std::size_t{*count}), std::bit_floor(most), most_counted_copies});
        else if (!can_go && (own != fixed.end() || std::ranges::none_of(loop->regions[0], comes_soon)))
            count.reset(); // where we see no number of rounds, the driver may see millions
    }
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
