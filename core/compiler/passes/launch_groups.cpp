// The entry for a kernel that observes its group. It zeroes the `local` memory first. On a GPU the groups are
// the device's. On a CPU it loops over them, and `cut_at_barriers` then adds the loops over their work-items:
//
//     zero a share of the local memory         for group in this run
//     barrier                                    clear the local memory
//     call kernel                                barrier
//                                                call kernel
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/entries.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

/// The `local` objects that a kernel uses.
std::vector<Object*> local_objects(const Routine& kernel) {
    std::vector<Object*> objects = objects_of(kernel);
    std::erase_if(objects, [](const Object* object) { return object->space != AddressSpace::local; });
    return objects;
}

void store_zeros(Builder& b, const Address& at, unsigned bytes) {
    Instruction store = b.access(Opcode::store, at, bytes);
    store.operands.push_back(b.constant(i32, 0));
    store.bits = 1;
    b.emit(std::move(store));
}

/// `sizes` has those that only the launch knows. The others are declared in whole words, and share one loop.
void clear_together(Builder& b, const Item& item, const std::vector<Object*>& objects,
                    const std::map<const Object*, Value>& sizes) {
    Value index = b.constant(i32, 0);
    Value items = b.constant(i32, 1);
    for (unsigned d = 0; d < 3; ++d) {
        index = b.add(index, b.multiply(b.bits_as(item.local_id[d], i32), items));
        items = b.multiply(items, b.bits_as(item.enqueued_size[d], i32));
    }
    // These loops seldom have a second round, and to unroll one a driver would divide.
    const auto share_out = [&](Value first, Value end, const std::function<void(Value)>& body) {
        b.count(b.add(index, first), end, items, {.unroll = 1, .over_items = true}, body);
    };
    const auto zero = [&](Object* object, Value n, unsigned size) {
        const Address at = b.element(b.start_of(object), b.bits_as(n, i64), size);
        for (unsigned word = 0; word < size; word += 4) store_zeros(b, b.moved(at, word), std::min(size, 4U));
    };
    std::uint64_t most_bytes = 0;
    for (Object* object : objects) {
        if (sizes.contains(object)) {
            const Value bytes = sizes.at(object);
            share_out(b.constant(i32, 0), b.with(Opcode::shift_right, bytes, 2),
                      [&](Value n) { zero(object, n, 4); });
            share_out(b.with(Opcode::bit_and, bytes, ~3U), bytes, [&](Value n) { zero(object, n, 1); });
        } else {
            most_bytes = std::max(most_bytes, object->bytes);
        }
    }
    if (most_bytes == 0) return;
    share_out(b.constant(i32, 0), b.constant(i32, (most_bytes + 15) / 16), [&](Value n) {
        for (Object* object : objects) {
            if (sizes.contains(object)) continue;
            const std::uint64_t whole = object->bytes / 16;
            b.if_(b.below(n, b.constant(i32, whole)), [&] { zero(object, n, 16); });
            for (std::uint64_t word = 4 * whole; 4 * word < object->bytes; ++word)
                b.if_(b.equals(n, 0), [&] { zero(object, b.constant(i32, word), 4); });
        }
    });
}

/// The entry of an uneven launch takes its sizes, since the device's launch is of whole groups.
using UnevenSizes = std::optional<std::array<Value, 3>>;

void fit_group(Builder& b, Item& item, const UnevenSizes& sizes) {
    item.local_size = item.enqueued_size;
    for (unsigned d = 0; sizes && d < 3; ++d) {
        item.size[d] = (*sizes)[d];
        const Value left =
            b.apply(Opcode::subtract, item.size[d], b.multiply(item.group_id[d], item.enqueued_size[d]));
        item.local_size[d] = b.select(b.below(left, item.enqueued_size[d]), left, item.enqueued_size[d]);
    }
}

void use_the_devices_groups(Builder& b, Routine& kernel, const std::vector<Actual>& actuals, Item& item,
                            const UnevenSizes& uneven) {
    for (unsigned d = 0; d < 3; ++d) {
        item.id[d] = b.add(b.query(Builtin::get_global_id, d), item.offset[d]);
        item.size[d] = b.query(Builtin::get_global_size, d);
        item.local_id[d] = b.query(Builtin::get_local_id, d);
        item.enqueued_size[d] = b.query(Builtin::get_local_size, d);
        item.group_id[d] = b.query(Builtin::get_group_id, d);
        item.groups[d] = b.query(Builtin::get_num_groups, d);
    }
    fit_group(b, item, uneven);
    item.dimensions = b.query(Builtin::get_work_dim, 0);
    std::map<const Object*, Value> sizes;
    for (const Actual& actual : actuals)
        if (actual.object && actual.object->space == AddressSpace::local)
            sizes[actual.object] = b.bits_as(b.routine.add_parameter(i64), i32);
    const std::vector<Object*> locals = local_objects(kernel);
    clear_together(b, item, locals, sizes);
    if (!locals.empty()) b.act(Opcode::barrier);
    call_routine(b, kernel, actuals, item);
}

void loop_over_groups(Builder& b, Routine& kernel, const std::vector<Actual>& actuals, Item& item,
                      const std::array<std::size_t, 3>& local, const UnevenSizes& uneven) {
    Value total = b.constant(i64, 1);
    for (unsigned d = 0; d < 3; ++d) {
        item.groups[d] = b.routine.add_parameter(i64);
        item.enqueued_size[d] = b.constant(i64, local[d]);
        item.size[d] = b.multiply(item.groups[d], item.enqueued_size[d]);
        total = b.multiply(total, item.groups[d]);
    }
    item.dimensions = b.routine.add_parameter(i64);
    OwnRun(b, total, 0).for_each(b, [&](Value n) {
        item.group_id = coordinates(b, n, item.groups);
        fit_group(b, item, uneven);
        std::array<Value, 3> first{};
        for (unsigned d = 0; d < 3; ++d)
            first[d] = b.add(b.multiply(item.group_id[d], item.enqueued_size[d]), item.offset[d]);
        for (Object* object : local_objects(kernel)) b.clear(object);
        // This barrier and the next keep what the group does once apart from what each of its work-items
        // does.
        b.act(Opcode::barrier);
        for (unsigned d = 0; d < 3; ++d) {
            if (local[d] > 1) item.local_id[d] = b.at_most(b.query(Builtin::get_local_id, d), local[d] - 1);
            item.id[d] = b.add(first[d], item.local_id[d]);
        }
        call_routine(b, kernel, actuals, item);
        b.act(Opcode::barrier);
    });
}

} // namespace

void launch_groups(Unit& unit, const clc::Kernel& kernel, const Variant& variant, const Tuning& tuning) {
    Routine& root = unit.root();
    Routine& entry = add_routine(unit, Routine::Role::entry, root.name);
    Builder b(entry, entry.body);
    const std::vector<Actual> actuals = relay_all(b, root);
    Item item(b);
    for (Value& offset : item.offset) offset = entry.add_parameter(i64);
    UnevenSizes uneven;
    if (variant.uneven)
        uneven = {entry.add_parameter(i64), entry.add_parameter(i64), entry.add_parameter(i64)};
    if (!tuning.loops_over_items) {
        entry.required_local = kernel.required_local;
        return use_the_devices_groups(b, root, actuals, item, uneven);
    }
    // A `local` argument becomes an array of ours, and the device's stays unused.
    auto bytes = variant.local_bytes.begin();
    for (Parameter& parameter : entry.parameters) {
        if (!parameter.object || parameter.object->space != AddressSpace::local) continue;
        parameter.object->bytes = *bytes++;
        parameter.object = unit.new_object({.name = "unused", .space = AddressSpace::local});
    }
    loop_over_groups(b, root, actuals, item, variant.local, uneven);
}

} // namespace lazycl::compiler
