#include "compiler/analysis/reach.hpp"

#include "compiler/analysis/numbers.hpp"
#include "compiler/ir/rewrite.hpp"

#include <cstring>
#include <utility>

namespace lazycl::compiler {
namespace {

/// In instructions and combinations of inequalities: some tens of milliseconds. Past it, nothing is proven.
constexpr std::size_t most_proving_work = 400'000;
/// A number that is halved or doubled in each round is followed round by round, as far as its bits go.
constexpr unsigned most_followed_rounds = 65;
constexpr Whole most_counted_rounds = Whole{1} << 48;
/// A kernel with no more instructions than this is analysed on any stack.
constexpr std::size_t shallow_instructions = 200;

struct GivingUp {};

/// For a value that `converts_scalars`.
std::optional<std::uint64_t> bits_from_scalars(const Instruction& value, std::span<const std::uint64_t> words,
                                               const std::vector<bool>& told) {
    if (value.is(Opcode::constant)) return value.bits;
    if (value.is(Opcode::parameter) && !told[value.bits]) return std::nullopt;
    if (value.is(Opcode::parameter)) return words[value.bits] & all_ones(bits_of(value.type));
    Instruction folded = value;
    std::vector<Instruction> operands(value.operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const auto bits = bits_from_scalars(*value.operands[i], words, told);
        if (!bits) return std::nullopt;
        folded.operands[i] = &(operands[i] = {.type = value.operands[i]->type, .bits = *bits});
    }
    if (value.is(Opcode::select)) return operands[operands[0].bits != 0 ? 1 : 2].bits;
    const auto bits = fold(folded);
    return bits ? std::optional(*bits & all_ones(bits_of(value.type))) : std::nullopt;
}

/// What a load of so many bytes may find in a table: a constant, or an array that gets nothing but constants.
/// `writes` are all that change it.
std::optional<Span> table_span(const Object& table, unsigned bytes,
                               const std::vector<const Instruction*>& writes) {
    Span span{0, 0};
    const auto include = [&](std::uint64_t bits) {
        const Whole number = bytes < 4 ? Whole{bits & all_ones(8 * bytes)} : as_signed(bits, 8 * bytes);
        span = span.with({number, number});
    };
    for (std::size_t at = 0; at < table.contents.size(); at += bytes) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &table.contents[at], std::min<std::size_t>(bytes, table.contents.size() - at));
        include(bits);
    }
    for (const Instruction* it : writes) {
        if (!it->is(Opcode::store) || it->access.bytes != bytes || !it->operands[2]->is(Opcode::constant))
            return std::nullopt;
        include(it->operands[2]->bits);
    }
    return span;
}

} // namespace

class Reach::Run {
public:
    Run(const Reach& reach, const ForkSize& fork, std::span<const std::uint64_t> words,
        const std::vector<bool>& told, Watcher watch = {})
        : unproven(reach.sites_.size()), reach_(reach), fork_(fork), words_(words), told_(told),
          watch_(std::move(watch)) {
        for (unsigned d = 0; d < 3; ++d) {
            const std::size_t items = std::max<std::size_t>(fork.local[d], 1);
            local_ids_[d] = known_.unknown({0, items - 1});
            group_ids_[d] = known_.unknown({0, (fork.global[d] - 1) / items});
            global_ids_[d] = wrapped_sum(as_signed(items, 64), group_ids_[d], 1, local_ids_[d], 64);
            global_ids_[d].constant = as_signed(fork.offset[d], 64);
            local_sizes_[d] = {as_signed(items, 64)};
            if (fork.global[d] % items == 0) continue;
            // The last group is smaller.
            local_sizes_[d] = known_.unknown({fork.global[d] % items, items});
            known_.assume(local_ids_[d], local_sizes_[d], 1);
            known_.assume(wrapped_sum(as_signed(items, 64), group_ids_[d], 1, local_ids_[d], 64),
                          {as_signed(fork.global[d], 64)}, 1);
        }
    }

    void kernel() {
        const Routine& root = reach_.unit_.root();
        routine(root, [&](std::size_t i) {
            const Parameter& parameter = root.parameters[i];
            if (parameter.question) return answer(*parameter.question);
            if (i >= words_.size() || !told_[i] || !is_integer(parameter.value->type))
                return numbers_.anything(parameter.value->type);
            return numbers_.constant(parameter.value->type, words_[i]);
        });
    }

    std::vector<bool> unproven;

private:
    using Id = Numbers::Id;
    using Registers = std::vector<Id>;

    /// One way of getting to a place.
    struct Path {
        Registers registers;
        /// What it has learnt since the ways parted.
        std::vector<Linear> assumed;
    };
    struct Exits {
        Numbers::Mark start;
        std::vector<Path> paths{};
    };
    struct Frame {
        const Routine& routine;
        const Slice& slice;
        std::vector<Id> values;
        Registers registers;
        Exits* exits = nullptr;
    };
    /// A register that a loop changes and reads in a later round, with a guess at what it holds when a round
    /// starts: `first + step * round`, or else something in `span`.
    struct Carried {
        std::size_t slot = 0;
        Linear first;
        std::optional<std::int64_t> step{};
        Span span{};
        unsigned misses = 0;
    };

    Id answer(Question question) {
        const unsigned d = question.dimension;
        const std::size_t items = std::max<std::size_t>(fork_.local[d], 1);
        const auto fixed = [&](std::uint64_t number) { return numbers_.constant(i64, number); };
        switch (question.builtin) {
        case Builtin::get_global_id: return numbers_.add(global_ids_[d]);
        case Builtin::get_global_size: return fixed(fork_.global[d]);
        case Builtin::get_global_offset: return fixed(fork_.offset[d]);
        case Builtin::get_work_dim: return fixed(fork_.dimensions);
        default: break;
        }
        if (fork_.local[d] == 0) return numbers_.anything(i64);
        switch (question.builtin) {
        case Builtin::get_local_id: return numbers_.add(local_ids_[d]);
        case Builtin::get_group_id: return numbers_.add(group_ids_[d]);
        case Builtin::get_local_size: return numbers_.add(local_sizes_[d]);
        case Builtin::get_enqueued_local_size: return fixed(items);
        case Builtin::get_num_groups: return fixed((fork_.global[d] - 1) / items + 1);
        default: return numbers_.anything(i64);
        }
    }

    template <class Argument>
    void routine(const Routine& callee, const Argument& argument) {
        const Slice& slice = reach_.slices_.at(&callee);
        Frame frame{callee, slice, std::vector<Id>(callee.instructions.size()),
                    Registers(slice.slot_types.size())};
        for (std::size_t i = 0; i < callee.parameters.size(); ++i)
            if (const Value value = callee.parameters[i].value; value && slice.needed[value->id])
                frame.values[value->id] = argument(i);
        Frame* const caller = std::exchange(frame_, &frame);
        const Numbers::Mark before = numbers_.mark();
        region(callee.body);
        numbers_.forget(before);
        frame_ = caller;
    }

    Id value(const Instruction* it) {
        if (it->is(Opcode::constant)) return numbers_.constant(it->type, it->bits);
        return frame_->values[it->id];
    }

    /// False if its end is never reached.
    bool region(const Region& instructions) {
        for (const Instruction* it : instructions) {
            if (!frame_->slice.needed[it->id]) continue;
            if (++steps_ + numbers_.work() > most_proving_work) throw GivingUp{};
            if (!step(*it)) return false;
        }
        return true;
    }

    bool step(const Instruction& it) {
        Id& result = frame_->values[it.id];
        switch (it.opcode) {
        case Opcode::get: result = frame_->registers[frame_->slice.slots[it.held->id]]; return true;
        case Opcode::set:
            frame_->registers[frame_->slice.slots[it.held->id]] = value(it.operands[0]);
            return true;
        case Opcode::if_: return branch(it);
        case Opcode::loop: return loop(it);
        case Opcode::break_: leave_loop(); return false;
        case Opcode::call:
            if (!numbers_.guessing) routine(*it.callee, [&](std::size_t i) { return value(it.operands[i]); });
            return true;
        default: break;
        }
        if (it.is_watched() && !numbers_.guessing) examine(it);
        const auto table =
            it.is(Opcode::load) ? reach_.tables_.find({it.object(), it.access.bytes}) : reach_.tables_.end();
        if (const auto bits =
                converts_scalars(frame_->routine, it) ? bits_from_scalars(it, words_, told_) : std::nullopt) {
            result = numbers_.constant(it.type, *bits);
        } else if (table != reach_.tables_.end() && table->second) {
            result = numbers_.add(known_.unknown(*table->second));
        } else if (it.is_pure() && it.operands.size() <= 3) {
            std::array<Id, 3> operands{};
            for (std::size_t i = 0; i < it.operands.size(); ++i) operands[i] = value(it.operands[i]);
            result = numbers_.compute(it, operands);
        } else if (it.is(Opcode::load) && it.access.bytes < 4) {
            result = numbers_.add(known_.unknown({0, all_ones(8 * it.access.bytes)}));
        } else {
            result = numbers_.anything(it.type);
        }
        return true;
    }

    void examine(const Instruction& access) {
        const std::size_t site = reach_.numbers_.at(&access);
        if (unproven[site] && !watch_) return;
        const bool is_proven = stays_inside(access);
        if (!is_proven) unproven[site] = true;
        if (watch_)
            watch_({site, access, is_proven, numbers_[value(access.operands[0])], global_ids_, known_});
    }

    bool stays_inside(const Instruction& access) {
        const Span tags = has_tag(access) ? known_.span(numbers_[value(access.operands[1])]) : Span{};
        Whole choices = 0;
        Whole size = boundless;
        for (const Choice& choice : access.objects) {
            if (!tags.holds({choice.tag, choice.tag})) continue;
            ++choices;
            const auto parameter = sizing_parameter(reach_.unit_.root(), choice.object);
            size = std::min<Whole>(size, parameter ? words_[*parameter] : choice.object->bytes);
        }
        if (choices == 0 || (access.access.may_be_null && choices != tags.high - tags.low + 1) ||
            !known_.is_within(numbers_[value(access.operands[0])], {0, size - access.access.bytes}))
            return false;
        // An index of 2^62 floats is no offset of 0.
        const auto indexing = indexing_of(access);
        return !indexing || indexing->index->type != i64 ||
               known_.is_within(numbers_[value(indexing->index)], {0, size});
    }

    void leave_loop() {
        frame_->exits->paths.push_back({frame_->registers, known_.since(frame_->exits->start.known)});
    }

    bool branch(const Instruction& it) {
        const Id condition = value(it.operands[0]);
        const Numbers::Mark before = numbers_.mark();
        const Registers registers = frame_->registers;
        std::vector<Path> paths;
        const unsigned first = ends_in_break(it.regions[1]) ? 1 : 0;
        for (const unsigned side : {first, 1 - first}) {
            const bool ends = numbers_.assume(condition, side == 0) && region(it.regions[side]);
            if (ends && side != first && paths.empty()) return true;
            if (ends) paths.push_back({frame_->registers, known_.since(before.known)});
            numbers_.forget(before);
            frame_->registers = registers;
        }
        return join(paths, frame_->slice.flows.at(&it), first == 0 ? std::optional(condition) : std::nullopt);
    }

    /// Goes on with what holds on all of the paths. If there is a `condition`, it holds on the first of two.
    bool join(std::vector<Path>& paths, const Slice::Flow& flow, std::optional<Id> condition) {
        if (paths.empty()) return false;
        Registers& registers = frame_->registers = paths[0].registers;
        if (paths.size() == 1) return known_.assume_again(paths[0].assumed);
        std::vector<std::pair<std::size_t, std::optional<Span>>> differing;
        for (std::size_t slot = 0; slot < registers.size(); ++slot)
            if (flow.live_after.test(slot) && std::ranges::any_of(paths, [&](const Path& path) {
                    return path.registers[slot] != registers[slot];
                }))
                differing.emplace_back(slot, std::nullopt);
        for (std::size_t i = 0; i < paths.size() && !differing.empty(); ++i) {
            const Numbers::Mark before = numbers_.mark();
            const bool possible = known_.assume_again(paths[i].assumed);
            for (auto& [slot, span] : differing) {
                if (!possible || type_of(slot) == boolean) continue;
                const Span own = known_.span(numbers_[paths[i].registers[slot]]);
                span = span ? span->with(own) : own;
            }
            numbers_.forget(before);
        }
        for (const auto& [slot, span] : differing) {
            const ValueType type = type_of(slot);
            if (condition)
                registers[slot] = numbers_.choice(type, *condition, paths[0].registers[slot],
                                                  paths[1].registers[slot], span.value_or(Span{}));
            else
                registers[slot] = span ? numbers_.add(numbers_.within(*span, type)) : numbers_.anything(type);
        }
        return true;
    }

    [[nodiscard]] ValueType type_of(std::size_t slot) const { return frame_->slice.slot_types[slot]; }
    [[nodiscard]] const Linear& held(std::size_t slot) const { return numbers_[frame_->registers[slot]]; }

    /// False if no work-item gets to the next round.
    bool round(const Instruction& loop, const Slice::Flow& flow) {
        if (!region(loop.regions[0])) return false;
        if (flow.left_at_a_fault) leave_loop();
        return true;
    }

    bool loop(const Instruction& it) {
        const Slice::Flow& flow = frame_->slice.flows.at(&it);
        // A guess about a loop around this one needs only what this one leaves behind.
        if (numbers_.guessing && !flow.changed.intersects(flow.live_after)) return true;
        Exits exits{numbers_.mark()};
        Exits* const outer = std::exchange(frame_->exits, &exits);
        const std::size_t scaled = flow.scaled.find_first();
        bool goes_on = true;
        for (unsigned n = 0; n < most_followed_rounds && goes_on; ++n) {
            if (scaled == Slice::Registers::npos || !known_.constant(held(scaled))) break;
            goes_on = round(it, flow);
        }
        if (goes_on) all_rounds(it, flow);
        frame_->exits = outer;
        numbers_.forget(exits.start);
        return join(exits.paths, flow, std::nullopt);
    }

    /// Guesses what holds at the start of every round, and then shows that a round keeps it so.
    void all_rounds(const Instruction& loop, const Slice::Flow& flow) {
        std::vector<Carried> carried;
        for (std::size_t slot = flow.changed.find_first(); slot != Slice::Registers::npos;
             slot = flow.changed.find_next(slot)) {
            if (type_of(slot) != boolean && flow.live_inside.test(slot))
                carried.push_back({slot, held(slot)});
            else
                frame_->registers[slot] = numbers_.anything(type_of(slot));
        }
        const Registers registers = frame_->registers;
        const Numbers::Mark before = numbers_.mark();
        const std::size_t exits = frame_->exits->paths.size();
        for (Carried& each : carried) each.span = known_.span(each.first);
        Whole last = carried.empty() ? 0 : guess(loop, carried);
        do {
            numbers_.forget(before);
            frame_->registers = registers;
            frame_->exits->paths.resize(exits);
        } while (!holds_again(loop, flow, carried, last));
    }

    /// Finds the registers' steps, and gives the number of the last round that starts.
    Whole guess(const Instruction& loop, std::vector<Carried>& carried) {
        const bool was_guessing = std::exchange(numbers_.guessing, true);
        const std::size_t earlier_unequal = numbers_.unequal.size();
        std::vector<Linear> starts;
        for (const Carried& each : carried)
            frame_->registers[each.slot] = numbers_.add(starts.emplace_back(numbers_.within({}, i64)));
        const bool repeats = region(loop.regions[0]);
        numbers_.guessing = was_guessing;

        const Linear round = known_.unknown({0, INT64_MAX});
        for (std::size_t i = 0; i < carried.size() && repeats; ++i) {
            Carried& each = carried[i];
            each.step =
                known_.constant(wrapped_sum(1, held(each.slot), -1, starts[i], bits_of(type_of(each.slot))));
            if (const auto now = each.step ? exact_sum(1, each.first, *each.step, round) : std::nullopt)
                known_.assume_equal(starts[i], *now);
        }
        Whole last = std::max<Whole>(known_.most(round), 0) + 1;
        // `i != n` ends the loop when the two meet.
        for (std::size_t i = earlier_unequal; i < numbers_.unequal.size() && last > most_counted_rounds;
             ++i) {
            const Numbers::Mark before = numbers_.mark();
            if (known_.assume_equal(numbers_.unequal[i], {})) last = std::max<Whole>(known_.most(round), 0);
            numbers_.forget(before);
        }
        numbers_.unequal.resize(earlier_unequal);
        if (last <= most_counted_rounds) return last;
        stop_counting(carried);
        return 0;
    }

    static void stop_counting(std::vector<Carried>& carried) {
        for (Carried& each : carried)
            if (each.step != 0) each.step.reset();
    }

    /// Runs a round from the guess. If that doesn't hold for the next round, it is weakened.
    bool holds_again(const Instruction& loop, const Slice::Flow& flow, std::vector<Carried>& carried,
                     Whole last) {
        const Linear number = known_.unknown({0, last});
        std::vector<Linear> starts;
        for (const Carried& each : carried) {
            const ValueType type = type_of(each.slot);
            starts.push_back(each.step ? wrapped_sum(1, each.first, *each.step, number, bits_of(type))
                                       : numbers_.within(each.span, type));
            frame_->registers[each.slot] = numbers_.add(starts.back());
        }
        const bool counts =
            std::ranges::any_of(carried, [](const Carried& each) { return each.step.value_or(0) != 0; });
        if (!round(loop, flow)) return true;
        if (counts && known_.most(number, last - 1) >= last) {
            stop_counting(carried);
            return false;
        }
        bool holds = true;
        for (std::size_t i = 0; i < carried.size(); ++i) holds &= is_kept(carried[i], starts[i]);
        return holds;
    }

    bool is_kept(Carried& each, const Linear& start) {
        const Linear& end = held(each.slot);
        const unsigned bits = bits_of(type_of(each.slot));
        if (each.step) {
            const auto step = known_.constant(wrapped_sum(1, end, -1, start, bits));
            if (step == each.step) return true;
            each.step.reset();
            return false;
        }
        if (each.span.high - each.span.low >= all_ones(bits) || known_.is_within(end, each.span)) return true;
        // A bound that goes on moving is given up, and then the other.
        const Span wider = each.span.with(known_.span(end));
        const Whole half = Whole{1} << (bits - 1);
        if (++each.misses <= 1)
            each.span = wider;
        else if (each.misses == 2)
            each.span = wider.with({wider.low < each.span.low ? -half : wider.low,
                                    wider.high > each.span.high ? half - 1 : wider.high});
        else
            each.span = {};
        return false;
    }

    const Reach& reach_;
    const ForkSize& fork_;
    std::span<const std::uint64_t> words_;
    const std::vector<bool>& told_;
    const Watcher watch_;
    Numbers numbers_;
    Inequalities& known_ = numbers_.known;
    std::array<Linear, 3> local_ids_, local_sizes_, group_ids_, global_ids_;
    Frame* frame_ = nullptr;
    std::size_t steps_ = 0;
};

Reach::Reach(Unit unit) : unit_(std::move(unit)), sites_(sites_of(unit_)) {
    for (std::size_t i = 0; i < sites_.size(); ++i) numbers_[sites_[i]] = i;
    find_tables();
    std::size_t instructions = 0;
    for (const Routine& routine : unit_.routines) {
        const Slice& slice = slices_.try_emplace(&routine, routine, slices_).first->second;
        instructions += std::ranges::count(slice.needed, true);
    }
    is_deep_ = instructions > shallow_instructions;
}

void Reach::find_tables() {
    std::unordered_map<const Object*, std::vector<const Instruction*>> writes;
    walk(unit_, [&](const Instruction& it) {
        if (!it.is(Opcode::store) && !it.is(Opcode::atomic)) return;
        for (const Choice& choice : it.objects) writes[choice.object].push_back(&it);
    });
    walk(unit_, [&](const Instruction& it) {
        const Object* table = it.object();
        if (!it.is(Opcode::load) || !is_integer(it.type) || !table || unit_.root().takes(table)) return;
        if (const auto [entry, is_new] = tables_.try_emplace({table, it.access.bytes}); is_new)
            entry->second = table_span(*table, it.access.bytes, writes[table]);
    });
}

std::vector<bool> Reach::unproven(const ForkSize& fork, std::span<const std::uint64_t> words,
                                  bool with_scalars) const {
    const std::vector<bool> told(words.size(), with_scalars);
    Run run(*this, fork, words, told);
    try {
        run.kernel();
    } catch (const GivingUp&) {
        run.unproven.assign(sites_.size(), true);
    }
    return std::move(run.unproven);
}

bool Reach::follow(const ForkSize& fork, std::span<const std::uint64_t> words, const std::vector<bool>& told,
                   const Watcher& watch) const try {
    Run(*this, fork, words, told, watch).kernel();
    return true;
} catch (const GivingUp&) {
    return false;
}

bool Reach::depends_on(std::size_t parameter) const {
    const Parameter& own = unit_.root().parameters[parameter];
    return own.value ? slices_.at(&unit_.root()).needed[own.value->id]
                     : own.object->space != AddressSpace::private_;
}

} // namespace lazycl::compiler
