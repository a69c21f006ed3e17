// Moves the entry's work into a routine that the driver may not inline. PoCL compiles an entry three times
// over, and such a routine once.
//
//     entry                          routine work(x, group)
//       v1 = get_group_id(0)   ->      ...
//       ...                          entry
//                                      call work x get_group_id(0)
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"

#include <utility>

namespace lazycl::compiler {

void outline_entry(Unit& unit) {
    Routine& work = unit.root();
    work.role = Routine::Role::step;
    Routine& entry = add_routine(unit, Routine::Role::entry, work.name);
    entry.lanes = work.lanes;
    entry.required_local = std::exchange(work.required_local, {});
    entry.keeps_items_scalar = std::exchange(work.keeps_items_scalar, false);
    Builder b(entry);
    std::vector<Actual> actuals = relay_all(b, work);
    std::map<std::pair<Builtin, std::uint64_t>, Value> answers;
    rewrite(work, [&](Builder& /*inner*/, const Instruction& it) -> Replacement {
        if (!it.is(Opcode::query)) return keep;
        Value& answer = answers[{it.builtin, it.bits}];
        if (answer) return answer;
        actuals.push_back({b.query(it.builtin, it.bits)});
        return answer = work.add_parameter(i64);
    });
    call_routine(b, work, actuals, Item(b));
}

} // namespace lazycl::compiler
