// Mesa's llvmpipe counts the rounds of all of a work-item's loops together. Once they reach 65,535, it ends
// every loop after one round, and says nothing. So the entry ends with a loop of its own, and gets a last
// parameter in which it raises an alarm if that was cut short.
//
//     ...                            ...
//                              ->    loop: set r (r + 1); if r >= 16: break
//                                    if r != 16: store alarm[0] 1
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {

void watch_loops(Unit& unit, Lowered& lowered) {
    const auto loops = [](const Routine& routine) {
        return contains(routine.body, Opcode::loop) || contains(routine.body, Opcode::clear);
    };
    lowered.has_alarm = std::ranges::any_of(unit.routines, loops);
    if (!lowered.has_alarm) return;
    Builder b(unit.root());
    Object* alarm = unit.new_object({.name = "alarm", .space = AddressSpace::global, .bytes = 4});
    b.routine.parameters.push_back({.object = alarm});
    Register* probe = b.routine.new_register(i32, "probe");
    // More than the driver takes out of the loop to run before it.
    constexpr unsigned rounds = 16;
    const Value end = b.hidden(b.constant(i32, rounds));
    b.loop([&] {
        const Value next = b.with(Opcode::add, b.get(probe), 1);
        b.set(probe, next);
        b.if_(b.below(next, end), {}, [&] { b.act(Opcode::break_); });
    });
    b.if_(b.equals(b.get(probe), rounds), {}, [&] { b.store(b.start_of(alarm), b.constant(i32, 1), 4); });
}

} // namespace lazycl::compiler
