// Leaves only `if`, `loop` and `break`. A jump writes its label's number into the label's register, and all
// that stands between the two is skipped while that is not 0. So the register is 0 wherever real work is
// done.
//
//     if c: jump r 1           if c: set r 1
//     A                  ->    if r == 0: A
//     label r 1                set r 0
//
// A jump out of a loop breaks. A jump backward runs to the end of a loop around both, which is added if there
// is none, and goes on from its start. A branch or a loop that holds the label is entered.
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <set>
#include <unordered_map>
#include <utility>

namespace lazycl::compiler {
namespace {

/// The numbers of some labels, by the id of their register. No entry is empty.
class Labels {
public:
    void add(std::uint32_t held, std::uint64_t number) { numbers[held].insert(number); }
    void add(const Labels& other) {
        for (const auto& [held, some] : other.numbers) numbers[held].insert(some.begin(), some.end());
    }
    void remove(const Labels& other) {
        other.for_each([&](std::uint32_t held, std::uint64_t number) {
            const auto found = numbers.find(held);
            if (found != numbers.end() && found->second.erase(number) != 0 && found->second.empty())
                numbers.erase(found);
        });
    }
    /// Those of them that are among `other`, or with `among` false those that aren't.
    [[nodiscard]] Labels those(const Labels& other, bool among = true) const {
        Labels result;
        for_each([&](std::uint32_t held, std::uint64_t number) {
            const auto found = other.numbers.find(held);
            if ((found != other.numbers.end() && found->second.contains(number)) == among)
                result.add(held, number);
        });
        return result;
    }
    [[nodiscard]] bool empty() const { return numbers.empty(); }
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (const auto& [held, some] : numbers)
            for (const std::uint64_t number : some) visit(held, number);
    }

    std::map<std::uint32_t, std::set<std::uint64_t>> numbers;
};

/// Of an instruction, with all beneath it.
struct Jumps {
    Labels inside;
    /// Of an `if`: those that are inside its first branch.
    Labels in_first;
    /// The targets of the jumps that leave one of its regions.
    Labels leaving;
    /// Of a loop: the labels that a jump reaches in the next round.
    Labels again;
};

class JumpRemover {
public:
    explicit JumpRemover(Routine& routine) : routine_(routine) {}

    void run() {
        walk(routine_.body, [&](const Instruction& it) {
            if (it.is(Opcode::label)) all_.add(it.held->id, it.bits);
        });
        if (all_.empty()) return;
        survey(routine_.body, false);
        write(routine_.body, {}, nullptr);
        repair_scopes(routine_);
    }

private:
    const Jumps& jumps_of(const Instruction* it) const {
        const auto found = jumps_.find(it);
        return found == jumps_.end() ? none_ : found->second;
    }

    void survey(Region& region, bool is_loop_body) {
        for (Instruction* it : region) {
            for (Region& inner : it->regions) survey(inner, it->is(Opcode::loop));
            summarize(*it);
        }
        if (!is_loop_body) close_cycles(region);
    }

    void summarize(const Instruction& it) {
        Jumps own;
        if (it.is(Opcode::label)) own.inside.add(it.held->id, it.bits);
        if (it.is(Opcode::jump) && all_.numbers.contains(it.held->id))
            for (const std::uint64_t number : targets(it)) own.leaving.add(it.held->id, number);
        for (const Region& region : it.regions) {
            Labels inside;
            Labels leaving;
            for (const Instruction* inner : region) {
                inside.add(jumps_of(inner).inside);
                own.again.add(jumps_of(inner).leaving.those(inside));
                leaving.add(jumps_of(inner).leaving);
            }
            own.leaving.add(leaving.those(inside, false));
            own.inside.add(inside);
            if (&region == it.regions.data()) own.in_first = std::move(inside);
        }
        if (!own.inside.empty() || !own.leaving.empty()) jumps_[&it] = std::move(own);
    }

    [[nodiscard]] std::set<std::uint64_t> targets(const Instruction& jump) const {
        if (jump.operands[0]->is(Opcode::constant)) return {jump.operands[0]->bits};
        return all_.numbers.at(jump.held->id);
    }

    /// Puts a loop around each stretch that backward jumps span.
    void close_cycles(Region& region) {
        std::map<std::pair<std::uint32_t, std::uint64_t>, std::size_t> positions;
        // For the start of each stretch, one past its end.
        std::vector<std::size_t> ends(region.size());
        for (std::size_t i = 0; i < region.size(); ++i) {
            const Jumps& jumps = jumps_of(region[i]);
            jumps.inside.for_each([&](std::uint32_t held, std::uint64_t number) {
                positions[{held, number}] = i;
            });
            jumps.leaving.for_each([&](std::uint32_t held, std::uint64_t number) {
                if (const auto found = positions.find({held, number}); found != positions.end())
                    ends[found->second] = i + 1;
            });
        }
        const Region old = std::exchange(region, {});
        Builder b(routine_, region);
        for (std::size_t i = 0; i < old.size();) {
            if (ends[i] == 0) {
                b.append(old[i++]);
                continue;
            }
            Register* done = routine_.new_register(i32, "done");
            all_.add(done->id, 1);
            const Instruction* loop = b.loop([&] {
                for (std::size_t end = ends[i]; i < end; ++i) {
                    end = std::max(end, ends[i]);
                    b.append(old[i]);
                }
                b.jump(done, 1);
            });
            b.label(done, 1);
            summarize(*loop->regions[0].back());
            summarize(*loop);
            summarize(*region.back());
        }
    }

    /// No jump is under way, given that any that is goes to one of `sought`.
    Value is_running(Builder& b, const Labels& sought) {
        Value running = b.constant(boolean, 1);
        for (const auto& entry : sought.numbers)
            running = b.apply(Opcode::bit_and, running, b.equals(b.get(&routine_.registers[entry.first]), 0));
        return running;
    }

    /// A jump is under way to one of `some`, which are among `sought`.
    Value seeks(Builder& b, const Labels& some, const Labels& sought) {
        Value found = b.constant(boolean, 0);
        const auto either = [&](Value other) { found = b.apply(Opcode::bit_or, found, other); };
        for (const auto& [id, numbers] : some.numbers) {
            const Value now = b.get(&routine_.registers[id]);
            const auto& possible = sought.numbers.at(id);
            const std::uint64_t first = *numbers.begin();
            const std::uint64_t last = *numbers.rbegin();
            if (numbers.size() == possible.size())
                either(b.negation(b.equals(now, 0)));
            else if (first != last && std::equal(possible.find(first), possible.upper_bound(last),
                                                 numbers.begin(), numbers.end()))
                either(b.below(b.with(Opcode::subtract, now, first), b.constant(i32, last - first + 1)));
            else
                for (const std::uint64_t number : numbers) either(b.equals(now, number));
        }
        return found;
    }

    /// `sought` has the labels that a jump may be on its way to when the region starts. `in_loop` has those
    /// of the innermost loop around it, if there is one.
    void write(Region& region, Labels sought, const Labels* in_loop) {
        Builder b(routine_, region);
        // The open `if` of instructions that are skipped.
        Instruction* guard = nullptr;
        for (Instruction* it : std::exchange(region, {})) {
            const Jumps& jumps = jumps_of(it);
            const Labels entering = jumps.inside.those(sought);
            if (!entering.empty()) {
                guard = nullptr;
                enter(b, *it, sought, entering, in_loop);
                sought.remove(entering);
            } else if (!it->is(Opcode::label)) {
                if (!guard && !sought.empty()) guard = b.if_(is_running(b, sought), {});
                b.within(guard ? guard->regions[0] : region, [&] { write_running(b, *it, in_loop); });
            }
            const Labels staying = in_loop ? jumps.leaving.those(*in_loop) : jumps.leaving;
            if (!staying.empty()) guard = nullptr;
            sought.add(staying);
        }
    }

    /// For an instruction that is reached with no jump under way.
    void write_running(Builder& b, Instruction& it, const Labels* in_loop) {
        const Jumps& jumps = jumps_of(&it);
        if (it.is(Opcode::jump)) {
            if (jumps.leaving.empty()) return;
            b.set(it.held, it.operands[0]);
            return break_if_leaving(b, jumps, in_loop);
        }
        // They are 0 already, but only this shows it to the passes that follow.
        for (const Labels* labels : {&jumps.leaving, &jumps.again})
            for (const auto& entry : labels->numbers)
                b.set(&routine_.registers[entry.first], b.constant(i32, 0));
        if (it.is(Opcode::loop)) return write_loop(b, it, {}, in_loop);
        b.append(&it);
        if (&jumps == &none_) return;
        for (Region& branch : it.regions) write(branch, {}, in_loop);
    }

    void write_loop(Builder& b, Instruction& loop, Labels entering, const Labels* in_loop) {
        const Jumps& jumps = jumps_of(&loop);
        entering.add(jumps.again);
        write(loop.regions[0], std::move(entering), &jumps.inside);
        b.append(&loop);
        break_if_leaving(b, jumps, in_loop);
    }

    /// After a jump or a loop: leaves the loop around it if that is where the jump under way goes.
    void break_if_leaving(Builder& b, const Jumps& jumps, const Labels* in_loop) {
        const Labels further = in_loop ? jumps.leaving.those(*in_loop, false) : Labels{};
        if (!further.empty()) b.if_(seeks(b, further, jumps.leaving), [&] { b.act(Opcode::break_); });
    }

    /// For an instruction that holds `entering`, which are among the labels that may be sought.
    void enter(Builder& b, Instruction& it, const Labels& sought, const Labels& entering,
               const Labels* in_loop) {
        if (it.is(Opcode::label)) {
            const Value now = b.get(it.held);
            const Value arrived =
                sought.numbers.at(it.held->id).size() == 1 ? b.constant(boolean, 1) : b.equals(now, it.bits);
            return b.set(it.held, b.select(arrived, b.constant(i32, 0), now));
        }
        const Value running = is_running(b, sought);
        if (it.is(Opcode::loop)) {
            const Value enters = b.apply(Opcode::bit_or, running, seeks(b, entering, sought));
            b.if_(enters, [&] { write_loop(b, it, entering, in_loop); });
            return;
        }
        const Labels first = entering.those(jumps_of(&it).in_first);
        it.operands[0] = b.select(running, it.operands[0], seeks(b, first, sought));
        b.append(&it);
        write(it.regions[0], first, in_loop);
        write(it.regions[1], sought.those(first, false), in_loop);
    }

    Routine& routine_;
    Labels all_;
    std::unordered_map<const Instruction*, Jumps> jumps_;
    const Jumps none_;
};

} // namespace

void remove_jumps(Unit& unit) {
    for (Routine& routine : unit.routines) JumpRemover(routine).run();
}

} // namespace lazycl::compiler
