// Tells the driver how to unroll loops, where the target knows better than it does.
//
// Every count becomes a power of two. NVIDIA's compiler writes a minimum as `-1 * maximum`, takes so many
// rounds for a multiple of 2^32 - 1, and so of 3 and 5, and leaves out the tests between them. A factor of
// two is the only one that survives a wrap.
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

} // namespace

void hint_loops(Unit& unit, Form form, const Tuning& tuning) {
    const unsigned unroll = form == Form::padded  ? tuning.unroll
                            : form == Form::group ? tuning.fused_unroll
                                                  : 0;
    walk(unit, [&](Instruction& it) {
        if (auto& count = it.hints.unroll; count > 1U) count = std::bit_ceil(std::min(*count, 1U << 30));
        if (!it.is(Opcode::loop) || it.hints.over_items || it.hints.unroll || unroll == 0) return;
        if (is_short_and_loads(it.regions[0]))
            it.hints.unroll = unroll;
        else if (is_one_float_function(it.regions[0]))
            it.hints.unroll = 4;
    });
}

} // namespace lazycl::compiler
