// Gives each work-item several of the user's rows, which go through their loops together and share their
// loads. The guards around the loops are tested first, for all the rows. Where one fails, the rows take
// turns.
//
//     if y < m                       if 2y + 1 < m and 2y < m
//       for j in 0..k                  for j in 0..k
//         s += a[y][j] * b[j][x]  ->     v = b[j][x]; s0 += a[2y][j] * v; s1 += a[2y + 1][j] * v
//                                    else
//                                      for row in 2y..2y + 2: as before
#include "compiler/analysis/counted_loops.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/replicate.hpp"

#include <fmt/core.h>

namespace lazycl::compiler {

Differences differences_of_rows(const Routine& kernel, unsigned rows) {
    Assumptions assumed;
    for (const OuterLoop& outer : outer_loops(kernel))
        for (const auto& [branch, side] : outer.guards)
            if (const Value condition = branch->operands[0];
                outer.sources->only(condition, any_id) && (outer.sources->of(condition) & y_id) != 0)
                assumed.try_emplace(condition->id, side == 0);
    return {kernel, {1, rows}, std::move(assumed)};
}

void jam_rows(Unit& unit, unsigned rows) {
    Routine& kernel = unit.root();
    const Differences differences = differences_of_rows(kernel, rows);
    const Sources sources(kernel);
    wrap_kernel(unit, [&](Builder& b, Item& item, const std::vector<Actual>& actuals) {
        item.size[1] = b.routine.add_word();
        const Value first = b.with(Opcode::multiply, b.bits_as(item.id[1], i32), rows);
        const Value height = b.bits_as(item.size[1], i32);
        const auto argument = [&](const Parameter& parameter, unsigned /*x*/, unsigned y) {
            item.id[1] = b.bits_as(b.with(Opcode::add, first, y), i64);
            return parameter.question ? item.answer(*parameter.question)
                                      : actuals[parameter.value->bits].value;
        };
        const Value end = b.with(Opcode::add, first, rows);
        const Value is_cut_short = b.below(height, end);
        Value together = b.negation(is_cut_short);
        for (unsigned y = 0; y < rows; ++y) {
            Recomputer compute(b, sources,
                               [&](Value given) { return argument(kernel.parameters[given->bits], 0, y); });
            for (const auto& [condition, truth] : differences.assumed) {
                const Value holds = compute(&kernel.instructions[condition]);
                together = b.apply(Opcode::bit_and, together, truth ? holds : b.negation(holds));
            }
        }
        const auto in_turn = [&] {
            b.count(first, b.select(is_cut_short, height, end), nullptr, {.unroll = 1}, [&](Value y) {
                item.id[1] = b.bits_as(b.at_most(y, INT32_MAX), i64);
                call_routine(b, kernel, actuals, item);
            });
        };
        b.if_(
            together, [&] { replicate(b, kernel, differences, argument); }, in_turn);
    });
    unit.notes.push_back(
        fmt::format("jam_rows: {} rows of work-items go through their loops together.", rows));
}

} // namespace lazycl::compiler
