// Inverts a float divisor once, if it is a constant, the same throughout a loop, or used three times in a
// region. Each division is then a product and a correction. math/cl/quotient.cl shows that the bits are the
// same.
//
//     loop                         v3 = call lzm_divisor_inverse v0
//       v2 = divide v1 v0    ->    loop
//                                    v2 = call lzm_quotient v1 v0 v3
#include "compiler/ir/rewrite.hpp"
#include "compiler/library/library.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

/// With two divisions it is a tie.
constexpr long least_sharers = 3;

bool is_float_division(const Instruction& it) { return it.is(Opcode::divide) && it.type == f32; }

/// What may differ between the rounds of a loop.
class LoopChanges {
public:
    explicit LoopChanges(const Region& body) {
        walk(body, [&](const Instruction& it) {
            inside_.insert(&it);
            if (it.is(Opcode::set)) set_.insert(it.held);
        });
    }

    /// It can be computed before the loop, by a few instructions at most.
    [[nodiscard]] bool is_steady(Value value, unsigned depth = 4) const {
        if (!inside_.contains(value)) return true;
        if (value->is(Opcode::get)) return !set_.contains(value->held);
        // What `at_most` and `uniform` say may hold only where they stand.
        if (depth == 0 || !value->is_pure() || value->is(Opcode::at_most) || value->is(Opcode::uniform))
            return false;
        return std::ranges::all_of(value->operands, [&](Value x) { return is_steady(x, depth - 1); });
    }

    Value before_the_loop(Builder& b, Value value) const {
        if (!inside_.contains(value)) return value;
        Instruction copy = *value;
        for (Value& operand : copy.operands) operand = before_the_loop(b, operand);
        return b.emit(std::move(copy));
    }

private:
    std::unordered_set<const Instruction*> inside_;
    std::unordered_set<const Register*> set_;
};

class DivisorSharer {
public:
    DivisorSharer(Routine& routine, Library& library) : routine_(routine), library_(library) {}

    void run() {
        add_inverses(routine_.body);
        rewrite(routine_, [&](Builder& b, const Instruction& it) -> Replacement {
            const auto inverse = inverses_.find(&it);
            if (inverse == inverses_.end()) return keep;
            return library_.call(b, "lzm_quotient", {it.operands[0], it.operands[1], inverse->second})[0];
        });
    }

private:
    [[nodiscard]] bool lacks_inverse(const Instruction& it) const {
        return is_float_division(it) && !inverses_.contains(&it);
    }
    Value invert(Builder& b, Value divisor) { return library_.call(b, "lzm_divisor_inverse", {divisor})[0]; }

    /// A driver would move a division of two steady values out of the loop itself.
    void invert_before(Builder& b, const Region& body) {
        if (!contains(body, Opcode::divide)) return;
        const LoopChanges changes(body);
        std::unordered_map<Value, Value> made;
        walk(body, [&](const Instruction& it) {
            if (!lacks_inverse(it) || !changes.is_steady(it.operands[1])) return;
            Value& inverse = made[it.operands[1]];
            if (changes.is_steady(it.operands[0])) return;
            if (!inverse) inverse = invert(b, changes.before_the_loop(b, it.operands[1]));
            inverses_[&it] = inverse;
        });
    }

    void add_inverses(Region& region) {
        const Region old = std::exchange(region, {});
        std::unordered_map<Value, long> sharers;
        for (const Instruction* it : old)
            if (lacks_inverse(*it)) ++sharers[it->operands[1]];
        std::unordered_map<Value, Value> made;
        Builder b(routine_, region);
        for (Instruction* it : old) {
            if (it->is(Opcode::loop)) invert_before(b, it->regions[0]);
            for (Region& inner : it->regions) add_inverses(inner);
            if (lacks_inverse(*it) &&
                (it->operands[1]->is(Opcode::constant) || sharers[it->operands[1]] >= least_sharers)) {
                Value& inverse = made[it->operands[1]];
                inverses_[it] = inverse = inverse ? inverse : invert(b, it->operands[1]);
            }
            b.append(it);
        }
    }

    Routine& routine_;
    Library& library_;
    /// By division.
    std::unordered_map<const Instruction*, Value> inverses_;
};

} // namespace

void share_divisors(Unit& unit) {
    Library library(unit);
    for (Routine& routine : unit.routines) DivisorSharer(routine, library).run();
}

} // namespace lazycl::compiler
