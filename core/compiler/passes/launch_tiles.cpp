// The entry for a kernel that `stage_loops` has prepared. Each of the device's groups takes a tile, and each
// thread a block of its work-items, which share their loads and keep their sums in registers.
//
//     for t in rounds                for t in rounds
//       s += a[t][y] * b[t][x]  ->     a0 = a[t][y]; a1 = a[t][y + 1]; b0 = b[t][x]; b1 = b[t][x + 1]
//                                      s00 += a0 * b0; s01 += a0 * b1; s10 += a1 * b0; s11 += a1 * b1
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/replicate.hpp"

#include <fmt/core.h>

namespace lazycl::compiler {
namespace {

/// A thread has runs of four neighbours, which one wide load serves. The threads take turns with their runs,
/// so that their loads meet no bank of `local` memory twice.
Value place_in_tile(Builder& b, Value thread, unsigned threads, unsigned item, unsigned items) {
    const unsigned run = std::min(items, 4U);
    return b.with(Opcode::add, b.with(Opcode::multiply, b.bits_as(thread, i64), run),
                  item / run * run * threads + item % run);
}

} // namespace

void launch_tiles(Unit& unit, const Tile& tile) {
    Routine& kernel = unit.root();
    Routine& entry = add_routine(unit, Routine::Role::entry, kernel.name);
    entry.required_local = {tile.group, 1, 1};
    Builder b(entry);
    const std::vector<Actual> actuals = relay_all(b, kernel);
    Item item(b);
    for (Value& size : item.size) size = entry.add_parameter(i64);
    item.dimensions = entry.add_parameter(i64);

    const std::array<unsigned, 2> extent{tile.size().x, tile.size().y};
    std::array<Value, 3> tiles{};
    for (const unsigned d : {0, 1})
        tiles[d] = b.with(Opcode::unsigned_divide,
                          b.with(Opcode::add, b.bits_as(item.size[d], i32), extent[d] - 1), extent[d]);
    const std::array<Value, 3> own = coordinates(b, b.bits_as(b.query(Builtin::get_group_id, 0), i32), tiles);
    for (unsigned d = 0; d < 3; ++d) item.group_id[d] = item.id[d] = b.bits_as(own[d], i64);

    const Value thread = b.bits_as(b.query(Builtin::get_local_id, 0), i32);
    const Value column = b.with(Opcode::unsigned_remainder, thread, tile.threads.x);
    const Value row = b.with(Opcode::unsigned_divide, thread, tile.threads.x);
    const auto argument = [&](const Parameter& parameter, unsigned x, unsigned y) {
        if (!parameter.question) return actuals[parameter.value->bits].value;
        item.local_id[0] = place_in_tile(b, column, tile.threads.x, x, tile.items.x);
        item.local_id[1] = place_in_tile(b, row, tile.threads.y, y, tile.items.y);
        for (const unsigned d : {0, 1})
            item.id[d] = b.bits_as(
                b.add(b.with(Opcode::multiply, own[d], extent[d]), b.bits_as(item.local_id[d], i32)), i64);
        return item.answer(*parameter.question);
    };
    replicate(b, kernel, Differences(kernel, tile.items), argument);
    unit.routines.remove_if([&](const Routine& routine) { return &routine == &kernel; });
    if (tile.items != Block{})
        unit.notes.push_back(
            fmt::format("launch_tiles: a thread runs {} x {} work-items, which share their loads.",
                        tile.items.x, tile.items.y));
}

} // namespace lazycl::compiler
