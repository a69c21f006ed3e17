// Where every way out of a loop leads through one side of a branch, NVIDIA's assembler believes that a warp
// runs that side together, and keeps one copy of its counters. The work-items come to it in different rounds.
// Its compiler makes such loops too, by following flags and tests that a round leaves as they were. So a loop
// with a branch gets an exit that is never taken, unless some test of every round can end it alone.
//
//     loop                          loop
//       if v0                         set turn (add turn zero)
//         set j (add j 1)     ->      if turn == 1: break
//         if v1: break                if v0 ...
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>

namespace lazycl::compiler {
namespace {

/// Follows a loop from one result of one test, with nothing else known.
class Consequences {
public:
    Consequences(const Instruction& test, bool result) : known_{{&test, result}} {}

    /// In this round or at the start of the next.
    bool end(const Region& body) && {
        if (leave(body)) return true;
        for (const Instruction* it : body) known_.erase(it);
        return leave(body);
    }

private:
    using Bits = std::optional<std::uint64_t>;

    [[nodiscard]] Bits bits(const Instruction* value) const {
        if (value->is(Opcode::constant)) return value->bits;
        const auto found = known_.find(value);
        return found != known_.end() ? found->second : std::nullopt;
    }

    [[nodiscard]] Bits compute(const Instruction& it) {
        if (it.is(Opcode::get)) return known_[it.held];
        if (!it.is_pure() || it.operands.empty() || it.is(Opcode::math)) return std::nullopt;
        const Bits first = bits(it.operands[0]), last = bits(it.operands.back());
        if (it.is(Opcode::uniform)) return first;
        if (it.is(Opcode::select)) return first ? bits(it.operands[*first != 0 ? 1 : 2]) : std::nullopt;
        if (it.type == boolean && (it.is(Opcode::bit_and) || it.is(Opcode::bit_or)))
            if (const Bits decisive = it.is(Opcode::bit_or); first == decisive || last == decisive)
                return decisive;
        if (!first || !last || it.operands.size() > 2) return std::nullopt;
        return fold(it, {*first, *last});
    }

    bool leave(const Region& region) {
        for (const Instruction* it : region) {
            if (it->is(Opcode::break_) || it->is(Opcode::return_)) return true;
            const Bits first = it->operands.empty() ? std::nullopt : bits(it->operands[0]);
            if (it->is(Opcode::if_) && first) {
                if (leave(it->regions[*first != 0 ? 0 : 1])) return true;
            } else if (it->is(Opcode::set)) {
                known_[it->held] = first;
            } else if (!bits(it)) {
                known_[it] = compute(*it);
                for (const Region& inner : it->regions)
                    walk(inner, [&](const Instruction& each) {
                        if (each.is(Opcode::set)) known_.erase(each.held);
                    });
            }
        }
        return false;
    }

    /// Of values and registers.
    std::unordered_map<const void*, Bits> known_;
};

bool has_sure_exit(const Region& body) {
    // What each round computes anew, whichever way it goes.
    std::unordered_set<const void*> fresh;
    for (const Instruction* it : body)
        if (it->is(Opcode::set) && !it->operands[0]->operands.empty() && !it->operands[0]->is(Opcode::select))
            fresh.insert(it->held);
    for (const Instruction* it : body) {
        const auto is_fresh = [&](const void* each) { return fresh.contains(each); };
        if (it->is(Opcode::select) || it->type == nothing) continue;
        if (!it->is(Opcode::atomic) && !is_fresh(it->held) && std::ranges::none_of(it->operands, is_fresh))
            continue;
        fresh.insert(it);
        const bool is_test = it->type == boolean && !it->operands.empty() && it->operands[0]->type != boolean;
        if (is_test && (Consequences(*it, false).end(body) || Consequences(*it, true).end(body))) return true;
    }
    return false;
}

bool has_branch(const Region& body) {
    return std::ranges::any_of(body, [](Value it) { return it->is(Opcode::if_) && !is_bare_exit(*it); });
}

} // namespace

void add_sure_exits(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [&](Builder&, Instruction& it) {
            if (!it.is(Opcode::loop) || !has_branch(it.regions[0]) || has_sure_exit(it.regions[0]))
                return keep;
            prepend(routine, it.regions[0], [&](Builder& b) {
                // A test that stays the same would be taken out of the loop.
                Register* turn = routine.new_register(i32, "turn");
                const Value next = b.add(b.get(turn), b.hidden(b.constant(i32, 0)));
                b.set(turn, next);
                b.if_(b.equals(next, 1), [&] { b.act(Opcode::break_); });
            });
            return keep;
        });
    }
}

} // namespace lazycl::compiler
