// Runs the steps of a chain one after another on each element. What a step makes stays in private memory, and
// each gets the ids of the work-item that has the element in its own call.
//
//     y[row * w + column] = f(x[column])           own_y = f(x[id % w])
//     z[id] = g(y[id], b[id / n])            ->    z[id] = g(own_y, b[id / n])
//
// The result is an entry (`wide`), a kernel that has yet to be given one (`padded`), or a function that an
// op's kernel calls for a range of elements (`guest`).
#include "compiler/analysis/sites.hpp"
#include "compiler/passes/element_writer.hpp"
#include "compiler/passes/passes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::compiler {
namespace {

class ChainWriter {
public:
    ChainWriter(Unit& unit, const Chain& chain, std::span<Routine* const> routines)
        : unit_(unit), chain_(chain),
          writer_(unit, chain.form == Form::padded ? Routine::Role::kernel : Routine::Role::entry, "fused"),
          b(writer_.b), objects_(chain.buffers.size()) {
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            const Role role = chain.buffers[i].role;
            if (role == Role::temporary) continue;
            objects_[i] = unit.new_object(
                {.name = "buffer", .space = AddressSpace::global, .read_only = role == Role::input});
            relay(b, {.object = objects_[i]});
        }
        for (std::size_t i = 0; i < routines.size(); ++i) add_step(chain.steps[i], *routines[i]);
        add_checks();
    }

    void write_entry(const Tuning& tuning, Lowered& lowered) {
        lowered.width = SIZE_MAX;
        for (const Chain::Step& step : chain_.steps)
            lowered.width = std::min<std::size_t>(
                lowered.width, width_for(*step.kernel, step.ownership.element_bytes, tuning));
        writer_.launch(lowered.width, tuning.loops_over_items);
    }

    void write_kernel() {
        Value number = b.constant(i32, 0);
        writer_.size = b.constant(i64, 1);
        for (unsigned d = chain_.fork.dimensions; d-- > 0;) {
            const Value size = b.routine.ask({Builtin::get_global_size, d});
            const Value id = b.routine.ask({Builtin::get_global_id, d});
            number = chain_.fork.dimensions == 1
                         ? id
                         : b.add(b.multiply(number, b.bits_as(size, i32)), b.bits_as(id, i32));
            writer_.size = b.multiply(writer_.size, size);
        }
        writer_.loads_late =
            std::ranges::any_of(chain_.steps, [](const Chain::Step& step) { return step.kernel->loops; });
        writer_.run(number, 1);
    }

    /// It ends in the parameters `first`, `count` and the arrays that are handed over. On a GPU the count is
    /// 1, or 4 from a multiple of 4.
    void write_guest(const Tuning& tuning) {
        writer_.size = word({Kind::elements});
        const Value first = b.routine.add_parameter(i64);
        const Value count = b.routine.add_parameter(i64);
        const ValueType type = chain_.handover.type == Type::f64 ? f64 : f32;
        const unsigned bytes = bits_of(type) / 8;
        for (const std::uint32_t buffer : chain_.handover.buffers) {
            Object* array = unit_.new_object({.name = "handed", .is_shared = true});
            relay(b, {.object = array});
            auto& slot = writer_.slots[slot_of(buffer, {.bytes = bytes, .fragments = {{0, bytes, type}}})];
            slot.handed.push_back(array);
            slot.is_given = chain_.handover.is_given;
        }
        if (tuning.loops_over_items) return run_row_by_row(first, b.add(first, count));
        const Value start = b.constant(i64, 0);
        b.if_(
            b.equals(count, 4), [&] { writer_.run(b.with(Opcode::shift_right, first, 2), 4, start); },
            [&] { writer_.run(first, 1, start); });
    }

private:
    using Role = Chain::Buffer::Role;
    using Kind = ChainWord::Kind;

    /// Within a row, the ids of a step that has rows need no division.
    void run_row_by_row(Value first, Value end) {
        const auto run = [&](Value from, Value to) {
            b.count(from, to, nullptr, {.over_items = true},
                    [&](Value number) { writer_.run(number, 1, b.apply(Opcode::subtract, number, first)); });
        };
        const auto step = std::ranges::find_if(
            chain_.steps, [](const Chain::Step& each) { return each.ownership.grid.axes.size() > 1; });
        if (step == chain_.steps.end()) return run(first, end);
        const std::uint32_t like = chain_.first_like(*step);
        const Value width = word({Kind::extent, like, 0});
        const auto row_of = [&](Value number) { return b.apply(Opcode::unsigned_divide, number, width); };
        const Value rows_end = row_of(b.with(Opcode::subtract, b.add(end, width), 1));
        b.count(row_of(first), rows_end, nullptr, {.unroll = 1}, [&](Value row) {
            const Value start = b.multiply(row, width);
            const Value next = b.add(start, width);
            row_ = {like, b.at_most(row, INT32_MAX), start};
            run(b.select(b.below(start, first), first, start), b.select(b.below(next, end), next, end));
        });
    }

    /// An input has a slot for each size of element that it is read in.
    std::size_t slot_of(std::uint32_t buffer, ElementWriter::Slot slot) {
        if (const auto found = slots_.find({buffer, slot.bytes}); found != slots_.end()) return found->second;
        const Chain::Buffer& own = chain_.buffers[buffer];
        if (own.start == Chain::Buffer::Start::copy) slot.source = slot_of(own.source, slot);
        slot.far = objects_[buffer];
        slot.loaded = own.role == Role::input;
        slot.stored = own.role == Role::result;
        writer_.slots.push_back(slot);
        return slots_[{buffer, slot.bytes}] = writer_.slots.size() - 1;
    }

    void add_step(const Chain::Step& step, Routine& routine) {
        ElementWriter::Step own{&routine, {}, [this, &step](Value number) { return item_of(step, number); }};
        for (std::size_t i = 0; i < step.kernel->parameters.size(); ++i) {
            const clc::CType* element = element_type(*step.kernel, i);
            const std::uint32_t bytes = step.ownership.element_bytes[i];
            if (!element)
                own.arguments.emplace_back(relay_copy(unit_, b, routine.parameters[i]));
            else if (bytes == 0)
                own.arguments.emplace_back(Actual{b.constant(i64, 0), objects_[step.buffers[i]]});
            else
                own.arguments.emplace_back(
                    slot_of(step.buffers[i], ElementWriter::slot_for(*element, bytes)));
        }
        writer_.steps.push_back(std::move(own));
    }

    /// Adds the buffer of records and all the words, and gives the steps what their checks need of those.
    void add_checks() {
        const auto words = words_of(chain_);
        Object* records = nullptr;
        if (words.contains({Kind::records}))
            records =
                relay(b, {.object = unit_.new_object({.name = "faults", .space = AddressSpace::global})})
                    .object;
        for (const auto& each : words) words_[each.first] = b.routine.add_parameter(i64);
        for (std::size_t i = 0; i < chain_.steps.size(); ++i) {
            const Chain::Step& step = chain_.steps[i];
            auto& arguments = writer_.steps[i].arguments;
            if (step.checks.records) {
                arguments.emplace_back(Actual{b.constant(i64, sizeof(FaultRecord) * i), records});
                arguments.emplace_back(Actual{words_.at({Kind::records})});
            }
            for (const std::uint32_t parameter : step.checks.sized)
                arguments.emplace_back(Actual{words_.at({Kind::buffer_bytes, step.buffers[parameter]})});
        }
    }

    /// One that has 31 bits.
    Value word(const ChainWord& which) { return b.with(Opcode::bit_and, words_.at(which), INT32_MAX); }

    Item item_of(const Chain::Step& step, Value number) {
        Item item(b);
        const std::uint32_t like = chain_.first_like(step);
        item.dimensions = b.constant(i64, step.fork.dimensions);
        for (unsigned d = 0; d < step.fork.dimensions; ++d)
            item.size[d] =
                chain_.is_whole(step) ? b.bits_as(writer_.size, i64) : word({Kind::global_size, like, d});
        const std::vector<std::uint8_t>& axes = step.ownership.grid.axes;
        for (unsigned k = 0; k < axes.size(); ++k) {
            Value& id = item.id[axes[k]] = number;
            if (chain_.is_launched(step)) {
                id = b.routine.ask({Builtin::get_global_id, k});
            } else if (k == 0 && row_ && row_->step == like) {
                id = b.at_most(b.apply(Opcode::subtract, number, row_->start), INT32_MAX);
                number = row_->number;
            } else if (k + 1 < axes.size()) {
                const Value extent = b.bits_as(word({Kind::extent, like, k}), i32);
                const auto divided = [&](Opcode opcode) {
                    return b.bits_as(b.at_most(b.apply(opcode, b.bits_as(number, i32), extent), INT32_MAX),
                                     i64);
                };
                id = divided(Opcode::unsigned_remainder);
                number = divided(Opcode::unsigned_divide);
            }
        }
        return item;
    }

    Unit& unit_;
    const Chain& chain_;
    ElementWriter writer_;
    Builder& b;
    /// By buffer. Null for a temporary.
    std::vector<Object*> objects_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> slots_;
    std::map<ChainWord, Value> words_;
    /// The row that is being run, of the steps that are like this one.
    struct Row {
        std::uint32_t step;
        Value number, start;
    };
    std::optional<Row> row_;
};

} // namespace

void place_in_elements(Unit& unit, const Ownership& ownership) {
    const std::vector<Instruction*> sites = sites_of(unit);
    for (const auto& [site, place] : ownership.places)
        sites[site]->operands[0] = unit.root().constant(i64, place);
    confine_to_elements(unit.root(), ownership.element_bytes);
}

void fuse_elements(Unit& unit, const Chain& chain, std::span<Routine* const> routines, const Tuning& tuning,
                   Lowered& lowered) {
    ChainWriter writer(unit, chain, routines);
    if (chain.form == Form::wide) writer.write_entry(tuning, lowered);
    if (chain.form == Form::padded) writer.write_kernel();
    if (chain.form == Form::guest) writer.write_guest(tuning);

    // Each kind of step has a note of its own, for tests to count.
    const auto note = [&](std::string_view kind, std::string_view text, const auto& has) {
        if (const auto steps = std::ranges::count_if(chain.steps, has); steps != 0)
            unit.notes.push_back(fmt::format("fuse_elements, {}: {} step(s) {}.", kind, steps, text));
    };
    using Step = Chain::Step;
    note("any index", "read a buffer at any index", [](const Step& step) {
        for (std::size_t i = 0; i < step.buffers.size(); ++i)
            if (element_type(*step.kernel, i) && step.ownership.element_bytes[i] == 0) return true;
        return false;
    });
    note("rows", "have rows", [](const Step& step) { return step.ownership.grid.axes.size() > 1; });
    note("groups", "ask about their groups", [](const Step& step) { return step.kernel->observes_group; });
    note("checks", "have bounds checks", [](const Step& step) { return !step.checks.sites.empty(); });
    note("loops", "have loops", [&](const Step& step) { return step.kernel->loops; });
    const bool is_guest = chain.form == Form::guest;
    note("after an op", "get their elements from it",
         [&](const Step&) { return is_guest && chain.handover.is_given; });
    note("before an op", "hand it their elements",
         [&](const Step&) { return is_guest && !chain.handover.is_given; });
}

} // namespace lazycl::compiler
