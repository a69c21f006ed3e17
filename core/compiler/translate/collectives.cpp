// Work-group and sub-group functions. Each work-item puts its value into `local` memory, and every reduction
// and scan is then the same inclusive scan: for each bit of the ids, from the lowest, a work-item that has
// the bit combines its value with the last one of the block before it.
#include "compiler/translate/translator.hpp"

namespace lazycl::compiler {
namespace {

using clc::Collective;

/// What an exclusive scan gives its first work-item.
Value scan_identity(Builder& b, Collective::Operation operation, Scalar scalar) {
    const ValueType type = type_for(scalar);
    if (operation == Collective::Operation::add) return b.constant(type, 0);
    const bool greatest = operation == Collective::Operation::min;
    if (type == f32) return b.constant(f32, greatest ? 0x7f800000 : 0xff800000);
    if (type == f64) return b.constant(f64, std::uint64_t{greatest ? 0x7ffU : 0xfffU} << 52);
    const std::uint64_t most = all_ones(8 * size_of(scalar) - (is_signed(scalar) ? 1 : 0));
    return b.constant(type, greatest ? most : is_signed(scalar) ? ~most : 0);
}

} // namespace

std::pair<Value, Value> FunctionTranslator::place_in_group() {
    Value index = b.constant(i64, 0);
    Value items = b.constant(i64, 1);
    for (unsigned d = 0; d < 3; ++d) {
        index = b.add(index, b.multiply(b.routine.ask({Builtin::get_local_id, d}), items));
        items = b.multiply(items, b.routine.ask({Builtin::get_local_size, d}));
    }
    return {index, items};
}

Value FunctionTranslator::combined(Collective::Operation operation, Scalar scalar, Value x, Value y) {
    if (operation == Collective::Operation::add) return arithmetic(b, Operator::add, scalar, x, y);
    return helper(operation == Collective::Operation::min ? "min" : "max", scalar, {x, y})[0];
}

Lanes FunctionTranslator::collective(const Expr& expr, const std::vector<Lanes>& values) {
    const Collective what = clc::collective_of(expr.builtin);
    const Scalar scalar = expr.type->scalar;
    const ValueType type = type_for(scalar);
    const auto [wide_id, wide_items] = place_in_group();
    const Value id = b.bits_as(wide_id, i32);
    const Value items = b.bits_as(wide_items, i32);
    const Value full = b.constant(i32, clc::sub_group_items);
    const Value first =
        what.of_sub_group ? b.with(Opcode::bit_and, id, -clc::sub_group_items) : b.constant(i32, 0);
    const Value own = b.apply(Opcode::subtract, id, first);
    Value count = b.apply(Opcode::subtract, items, first);
    if (what.of_sub_group) count = b.select(b.below(count, full), count, full);

    // A slot is as wide in every call, or one sub-group's would lie on another's.
    const auto slot = [&](Value index) {
        const Value at = b.at_most(b.add(first, index), shared_.exchange_slots - 1);
        return b.element(b.start_of(shared_.exchange()), b.bits_as(at, i64), shared_.exchange_bytes);
    };
    const auto get = [&](Value index) { return b.load(slot(index), type, bits_of(type) / 8); };
    const auto put = [&](Value value) { b.store(slot(own), value, bits_of(type) / 8); };
    const auto wait = [&] { b.make(Opcode::barrier, nothing, {}, what.of_sub_group ? 1 : 0); };

    if (what.kind == Collective::Kind::pick) {
        const Value named = values[1][0];
        const Value index = b.select(b.below(named, b.bits_as(count, i64)), b.bits_as(named, i32), own);
        Lanes lanes;
        for (const Value lane : values[0]) {
            put(lane);
            wait();
            lanes.push_back(get(index));
            wait();
        }
        return lanes;
    }

    put(values[0][0]);
    wait();
    Register* bit = b.routine.new_register(i32, "bit");
    b.set(bit, b.constant(i32, 1));
    b.loop([&] {
        const Value now = b.get(bit);
        // All sub-groups go round equally often, so that they can stay in step.
        b.if_(b.below(now, what.of_sub_group ? full : count), {}, [&] { b.act(Opcode::break_); });
        b.if_(b.equals(b.apply(Opcode::bit_and, own, now), 0), {}, [&] {
            const Value block =
                b.apply(Opcode::bit_and, own, b.apply(Opcode::subtract, b.constant(i32, 0), now));
            const Value before = get(b.with(Opcode::subtract, block, 1));
            put(combined(what.operation, scalar, before, get(own)));
        });
        wait();
        b.set(bit, b.add(now, now));
    });
    const Value is_first = b.equals(own, 0);
    Value index = own;
    if (what.kind == Collective::Kind::reduce) index = b.with(Opcode::subtract, count, 1);
    if (what.kind == Collective::Kind::exclusive_scan)
        index = b.select(is_first, own, b.with(Opcode::subtract, own, 1));
    Value result = canonical(b, get(index));
    wait();
    if (what.kind == Collective::Kind::exclusive_scan)
        result = b.select(is_first, scan_identity(b, what.operation, scalar), result);
    return {result};
}

} // namespace lazycl::compiler
