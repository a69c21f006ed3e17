// A work-item loads a few elements of each buffer into a private object, runs the steps on each element
// there, and stores the results. Inlining and `promote_objects` then hand each step's result to the next, and
// `merge_accesses` makes the loads wide.
#include "compiler/passes/element_writer.hpp"

#include "clc/tree/tree.hpp"
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/translate/translate.hpp"

#include <bit>

namespace lazycl::compiler {

const clc::CType* element_type(const clc::Kernel& kernel, std::size_t parameter) {
    const clc::CType& type = *kernel.function->parameters[parameter]->type;
    return type.is_pointer() ? type.element : nullptr;
}

void confine_to_elements(Routine& routine, std::span<const std::uint32_t> element_bytes) {
    rewrite(routine, [&](Builder& b, Instruction& it) {
        if (!it.is_access() || !it.object()) return keep;
        const std::size_t parameter = std::ranges::find(routine.parameters, it.object(), &Parameter::object) -
                                      routine.parameters.begin();
        if (parameter >= element_bytes.size() || element_bytes[parameter] == 0) return keep;
        const std::int64_t size = element_bytes[parameter];
        const auto is_whole = [&](const auto& term) { return as_signed(term.second, 64) % size == 0; };
        const Affine offset = it.access.bytes == size ? Affine{} : affine(it.operands[0]);
        it.operands[0] = std::ranges::all_of(offset.terms, is_whole)
                             ? b.constant(i64, (as_signed(offset.constant, 64) % size + size) % size)
                             : b.with(Opcode::unsigned_remainder, it.operands[0], size);
        return keep;
    });
}

unsigned width_for(const clc::Kernel& kernel, std::span<const std::uint32_t> element_bytes,
                   const Tuning& tuning) {
    // With a loop, the time goes into arithmetic, and more work-items hide its latency better.
    if (kernel.loops || kernel.private_bytes > 64) return 1;
    std::uint32_t largest = 4;
    for (std::size_t i = 0; i < element_bytes.size(); ++i) {
        if (element_bytes[i] != 0 && !element_type(kernel, i)->is_numeric()) return 1;
        largest = std::max(largest, element_bytes[i]);
    }
    return std::bit_floor(std::max(tuning.wide_bytes / largest, 1U));
}

ElementWriter::Slot ElementWriter::slot_for(const clc::CType& type, std::uint32_t bytes) {
    Slot slot{.bytes = bytes};
    for (std::uint64_t start = 0; start < bytes; start += type.size)
        for (const Fragment& fragment : fragments_of(type))
            slot.fragments.push_back({start + fragment.offset, fragment.bytes, fragment.type});
    return slot;
}

void ElementWriter::move(const Address& to, const Address& from, const Slot& slot, unsigned count) {
    std::vector<Fragment> fragments;
    for (std::uint64_t k = 0; k < count; ++k)
        for (const Fragment& fragment : slot.fragments)
            fragments.push_back({fragment.offset + k * slot.bytes, fragment.bytes, fragment.type});
    b.copy(to, from, std::uint64_t{count} * slot.bytes, fragments);
}

void ElementWriter::run(Value chunk, unsigned count, Value handed_at) {
    chunk = b.bits_as(b.at_most(chunk, INT32_MAX / count), i64);
    std::vector<Object*> near(slots.size());
    const auto far = [&](const Slot& slot) {
        return b.element(b.start_of(slot.far), chunk, std::uint64_t{count} * slot.bytes);
    };
    const auto handed = [&](const Slot& slot, Object* array) {
        Address start = b.start_of(array);
        start.alignment = slot.bytes;
        return b.element(start, handed_at, slot.bytes);
    };
    const auto open = [&](std::size_t i) {
        if (near[i]) return;
        const Slot& slot = slots[i];
        near[i] = unit_.new_object({.name = "elements", .bytes = std::uint64_t{count} * slot.bytes});
        if (slot.loaded || slot.is_given)
            move(b.start_of(near[i]), slot.loaded ? far(slot) : handed(slot, slot.handed[0]), slot, count);
        else
            b.clear(near[i]);
    };
    for (std::size_t i = 0; i < slots.size() && !loads_late; ++i) open(i);

    for (std::uint64_t k = 0; k < count; ++k) {
        const Value number = b.with(Opcode::add, b.with(Opcode::multiply, chunk, count), k);
        const auto element = [&](std::size_t i) {
            open(i);
            return b.moved(b.start_of(near[i]), k * slots[i].bytes);
        };
        std::vector<bool> started(slots.size());
        for (const Step& step : steps) {
            std::vector<Actual> actuals;
            for (const auto& argument : step.arguments) {
                const std::size_t* i = std::get_if<std::size_t>(&argument);
                actuals.push_back(i ? Actual{element(*i).offset, near[*i]} : std::get<Actual>(argument));
                if (!i || started[*i] || !slots[*i].source) continue;
                started[*i] = true;
                move(element(*i), element(*slots[*i].source), slots[*i], 1);
            }
            call_routine(b, *step.routine, actuals, step.item(number));
        }
    }
    for (std::size_t i = 0; i < slots.size(); ++i) {
        const Slot& slot = slots[i];
        open(i);
        if (slot.stored) move(far(slot), b.start_of(near[i]), slot, count);
        for (Object* array : slot.handed)
            if (!slot.is_given) move(handed(slot, array), b.start_of(near[i]), slot, count);
    }
}

void ElementWriter::launch(unsigned width, bool in_runs) {
    size = b.bits_as(b.at_most(b.routine.add_parameter(i64), INT32_MAX), in_runs ? i64 : i32);
    if (in_runs) return OwnRun(b, size, 0).for_each(b, [&](Value id) { run(id, 1); });
    const Value chunk = b.bits_as(b.query(Builtin::get_global_id, 0), i32);
    const auto rest = [&] {
        if (width == 1) return;
        const Value first = b.with(Opcode::multiply, chunk, width);
        b.count(first, size, nullptr, {.unroll = 1, .over_items = true}, [&](Value id) { run(id, 1); });
    };
    b.if_(
        b.below(chunk, b.with(Opcode::unsigned_divide, size, width)), [&] { run(chunk, width); }, rest);
}

} // namespace lazycl::compiler
