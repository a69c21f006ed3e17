// Forbids a driver to make vectors of the loops that it would get wrong.
//
// Intel's CPU runtime adds a sum of floats in another order, and crashes on some kernels when it makes
// vectors. It also miscounts loops that it splits or unrolls, so those that stay scalar are pinned. LLVM's
// test of whether a narrow counter wraps is wrong if the counter starts at 0 and steps by more than 1, so
// that `x[3 * i % 64]` reads past element 63.
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <set>
#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {
namespace {

/// A loop over items that has no loop inside, and loads and stores each object at one place at most.
bool is_plain(const Instruction& loop) {
    std::set<std::pair<const Object*, Opcode>> seen;
    bool plain = loop.hints.over_items;
    walk(loop.regions[0], [&](const Instruction& it) {
        plain &= !it.is(Opcode::loop) && !it.is(Opcode::call);
        if (it.is_access()) plain &= it.object() && seen.emplace(it.object(), it.opcode).second;
    });
    return plain;
}

/// LLVM may see it as cutting its first operand to a few bits, by itself or with its neighbours.
bool may_cut(const Instruction& it) {
    return (it.opcode >= Opcode::signed_divide && it.opcode <= Opcode::bit_and) ||
           it.is(Opcode::shift_right) || it.is(Opcode::signed_shift_right) || it.is(Opcode::sign_extend_low);
}

/// How an integer changes from one round to the next.
enum class Motion : std::uint8_t { fixed, by_one, by_steps, erratic };

bool cuts_a_stepping_number(const Instruction& loop) {
    const Region& body = loop.regions[0];
    std::unordered_set<const Register*> changed;
    walk(body, [&](const Instruction& it) {
        if (it.is(Opcode::set)) changed.insert(it.held);
    });
    std::unordered_map<const Instruction*, Motion> motions;
    bool found = false;
    walk(body, [&](const Instruction& it) {
        Motion most = Motion::fixed;
        for (const Instruction* operand : it.operands) most = std::max(most, motions[operand]);
        Motion& own = motions[&it] = most;
        if (it.is(Opcode::get) && changed.contains(it.held))
            own = loop.hints.over_items && &it == body.front() ? Motion::by_one : Motion::by_steps;
        if (most == Motion::fixed || most == Motion::erratic) return;
        found |= is_integer(it.type) && may_cut(it) && most == Motion::by_steps;
        const bool is_cast =
            it.is(Opcode::at_most) || (it.opcode >= Opcode::zero_extend && it.opcode <= Opcode::truncate);
        const bool is_offset =
            it.is(Opcode::add) && std::min(motions[it.operands[0]], motions[it.operands[1]]) == Motion::fixed;
        if (!is_cast && !is_offset)
            own = it.is_pure() && !is_float(it.type) ? Motion::by_steps : Motion::erratic;
    });
    return found;
}

} // namespace

void keep_loops_scalar(Unit& unit, Form form, const Workarounds& workarounds) {
    unit.root().keeps_items_scalar = workarounds.vectorize_only_plain_loops;
    walk(unit, [&](Instruction& loop) {
        if (!loop.is(Opcode::loop)) return;
        // In the other forms, a loop over items starts where the driver can't see.
        const bool may_start_at_zero = !loop.hints.over_items || form == Form::exact || form == Form::group;
        loop.hints.is_pinned = workarounds.vectorize_only_plain_loops && !is_plain(loop);
        if (loop.hints.is_pinned ||
            (workarounds.keep_wrapping_loops_scalar && may_start_at_zero && cuts_a_stepping_number(loop)))
            loop.hints.vector_width = 1;
    });
}

} // namespace lazycl::compiler
