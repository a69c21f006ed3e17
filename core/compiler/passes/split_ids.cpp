// A kernel that takes its flat id apart is launched in two or three dimensions instead, which shows the other
// passes which work-items share a row or a column.
//
//     i = get_global_id(0)           row = get_global_id(1)
//     row = i / n             ->     column = get_global_id(0)
//     column = i % n                 i = row * n + column
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// `id(d)` and `size(d)` are of the new launch.
template <class Id, class Size>
Value number_from(Builder& b, unsigned from, unsigned to, const Id& id, const Size& size) {
    Value number = b.constant(i32, 0);
    for (unsigned d = to; d-- > from;)
        number = b.add(b.multiply(number, b.bits_as(size(d), i32)), b.bits_as(id(d), i32));
    return number;
}

} // namespace

void split_ids(Unit& unit, const Reordering& order) {
    // The kernel has no use for its group, so that can stand for the new launch until it is wrapped.
    Routine& kernel = unit.root();
    const auto place = [&](unsigned d) { return kernel.ask({Builtin::get_local_id, d}); };
    const auto extent = [&](unsigned d) { return kernel.ask({Builtin::get_local_size, d}); };
    unsigned dimensions = 1;
    for (const Digits& digits : order.digits)
        dimensions = std::max({dimensions, digits.from % 3U + 1, digits.to % 3U + 1});
    rewrite(kernel, [&](Builder& b, const Instruction& it) -> Replacement {
        const auto digits = std::ranges::find(order.digits, it.id, &Digits::instruction);
        if (digits == order.digits.end()) return keep;
        const unsigned to = std::min<unsigned>(digits->to, dimensions);
        return b.bits_as(number_from(b, digits->from, to, place, extent), it.type);
    });
    wrap_kernel(unit, [&](Builder& b, const Item& split, const std::vector<Actual>& actuals) {
        Item flat(b);
        flat.local_id = split.id;
        flat.local_size = split.size;
        flat.size[0] = b.routine.add_word();
        const Value id = number_from(
            b, 0, dimensions, [&](unsigned d) { return split.id[d]; },
            [&](unsigned d) { return split.size[d]; });
        b.if_(order.is_ragged ? b.below(id, b.bits_as(flat.size[0], i32)) : b.constant(boolean, 1), [&] {
            flat.id[0] = b.bits_as(b.at_most(id, INT32_MAX), i64);
            call_routine(b, kernel, actuals, flat);
        });
    });
    unit.notes.emplace_back("split_ids: the flat id is taken apart by the launch, and not by division.");
}

} // namespace lazycl::compiler
