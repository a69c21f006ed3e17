// The entry for a kernel that doesn't observe its group, and so may have any. On a GPU and on a CPU:
//
//     x = get_global_id(0)           for x in this group's run of ids
//     if x < size                      call kernel x
//       call kernel x
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// Ids have 31 bits here, which suits a GPU's registers. Each hidden word has a size, above it an offset,
/// and in its top bit whether the launch has that dimension. A driver spends time on every argument.
void launch_padded(Builder& b, Item& item, const Tuning& tuning, const Builder::Work& call) {
    item.dimensions = b.constant(i64, 0);
    for (unsigned d = 0; d < 3; ++d) {
        const Value range = b.routine.add_parameter(i64);
        item.size[d] = b.with(Opcode::bit_and, range, INT32_MAX);
        item.offset[d] = b.with(Opcode::bit_and, b.with(Opcode::shift_right, range, 32), INT32_MAX);
        item.dimensions = b.add(item.dimensions, b.with(Opcode::shift_right, range, 63));
    }
    const auto place = [&](unsigned d, Value n) {
        item.id[d] = b.bits_as(b.at_most(b.add(n, b.bits_as(item.offset[d], n->type)), INT32_MAX), i64);
    };
    if (tuning.loops_over_items) {
        std::array<OwnRun, 3> runs;
        for (unsigned d = 0; d < 3; ++d) runs[d] = OwnRun(b, item.size[d], d);
        const std::function<void(unsigned)> nest = [&](unsigned d) {
            runs[d].for_each(b, [&](Value n) {
                place(d, n);
                d == 0 ? call() : nest(d - 1);
            });
        };
        return nest(2);
    }
    Value inside = b.constant(boolean, 1);
    std::array<Value, 3> ids{};
    for (unsigned d = 0; d < 3; ++d) {
        ids[d] = b.bits_as(b.query(Builtin::get_global_id, d), i32);
        inside = b.apply(Opcode::bit_and, inside, b.below(ids[d], b.bits_as(item.size[d], i32)));
    }
    b.if_(inside, [&] {
        for (unsigned d = 0; d < 3; ++d) place(d, ids[d]);
        call();
    });
}

void launch_flat(Builder& b, Item& item, const Tuning& tuning, const Builder::Work& call) {
    Value total = b.constant(i64, 1);
    for (unsigned d = 0; d < 3; ++d) {
        item.size[d] = b.routine.add_parameter(i64);
        item.offset[d] = b.routine.add_parameter(i64);
        total = b.multiply(total, item.size[d]);
    }
    item.dimensions = b.routine.add_parameter(i64);
    const auto run = [&](Value n) {
        item.id = coordinates(b, n, item.size);
        for (unsigned d = 0; d < 3; ++d) item.id[d] = b.add(item.id[d], item.offset[d]);
        call();
    };
    if (tuning.loops_over_items) return OwnRun(b, total, 0).for_each(b, run);
    const Value row = b.query(Builtin::get_global_id, 1);
    const Value before = b.multiply(row, b.query(Builtin::get_global_size, 0));
    const Value n = b.add(before, b.query(Builtin::get_global_id, 0));
    b.if_(b.below(n, total), [&] { run(n); });
}

} // namespace

void launch_items(Unit& unit, Form form, const Tuning& tuning) {
    Routine& kernel = unit.root();
    Routine& entry = add_routine(unit, Routine::Role::entry, kernel.name);
    Builder b(entry, entry.body);
    const std::vector<Actual> actuals = relay_all(b, kernel);
    Item item(b);
    (form == Form::flat ? launch_flat : launch_padded)(b, item, tuning,
                                                       [&] { call_routine(b, kernel, actuals, item); });
}

} // namespace lazycl::compiler
