// Gives a `get` the value that its register is known to hold, works out what then follows, and computes
// nothing twice. A branch on a constant is replaced by the side that is taken.
//
//     set r 2
//     v1 = get r                     set r 2
//     v2 = add v0 v1           ->    v2 = add v0 2
//     v3 = add v0 2
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <boost/container_hash/hash.hpp>

#include <cstring>
#include <unordered_map>
#include <utility>

namespace lazycl::compiler {
namespace {

class Forwarder {
public:
    explicit Forwarder(Routine& routine) : routine_(routine), replaced_(routine.instructions.size()) {
        for (const Register& held : routine.registers) known_.push_back(routine.constant(held.type, 0));
    }

    /// `condition`, if there is one, is known to be `truth` in the region.
    void scope(Region& region, Value condition = nullptr, bool truth = false) {
        const std::size_t changes = changes_.size();
        const std::size_t keys = keys_.size();
        if (condition) assume(condition, truth);
        Builder b(routine_, region);
        append_all(b, std::exchange(region, {}));
        for (; changes_.size() > changes; changes_.pop_back())
            *changes_.back().first = changes_.back().second;
        for (; keys_.size() > keys; keys_.pop_back()) computed_.erase(keys_.back());
    }

private:
    using Key = std::array<std::uint64_t, 5>;

    /// Until the end of the current region.
    void change(Value& slot, Value value) { changes_.emplace_back(&slot, std::exchange(slot, value)); }

    void assume(Value condition, bool truth) {
        if (condition->id < replaced_.size())
            change(replaced_[condition->id], routine_.constant(boolean, truth));
        if (condition->is_negation()) assume(condition->operands[0], !truth);
    }

    void forget_what_is_set(const Region& region) {
        walk(region, [&](const Instruction& it) {
            if (it.is(Opcode::set) && known_[it.held->id]) change(known_[it.held->id], nullptr);
        });
    }

    /// False if the end is never reached.
    bool append_all(Builder& b, const Region& instructions) {
        for (Instruction* it : instructions) {
            for (Value& operand : it->operands)
                while (operand->id < replaced_.size() && replaced_[operand->id])
                    operand = replaced_[operand->id];
            if (it->is(Opcode::if_) && it->operands[0]->is(Opcode::constant)) {
                if (!append_all(b, it->regions[1 - it->operands[0]->bits])) return false;
                continue;
            }
            if (const Replacement other = visit(b, *it))
                replaced_[it->id] = *other;
            else
                b.append(it);
            if (it->is(Opcode::break_)) return false;
        }
        return true;
    }

    Replacement visit(Builder& b, Instruction& it) {
        if (it.is_pure()) return pure(b, it);
        switch (it.opcode) {
        case Opcode::get:
            if (known_[it.held->id]) return known_[it.held->id];
            change(known_[it.held->id], &it);
            break;
        case Opcode::set:
            if (known_[it.held->id] == it.operands[0]) return removed;
            change(known_[it.held->id], it.operands[0]);
            break;
        case Opcode::load: return constant_load(b, it);
        case Opcode::if_:
            scope(it.regions[0], it.operands[0], true);
            scope(it.regions[1], it.operands[0], false);
            for (const Region& branch : it.regions)
                if (!ends_in_break(branch)) forget_what_is_set(branch);
            break;
        case Opcode::loop:
            forget_what_is_set(it.regions[0]);
            scope(it.regions[0]);
            break;
        default: break;
        }
        return keep;
    }

    Replacement pure(Builder& b, Instruction& it) {
        if (const Value simpler = simplified(b, it)) return simpler;
        Key key{static_cast<unsigned>(it.opcode) << 16 | static_cast<unsigned>(it.builtin) << 8 |
                    static_cast<unsigned>(it.type),
                it.bits};
        for (std::size_t i = 0; i < it.operands.size(); ++i) key[2 + i] = it.operands[i]->id;
        const auto [entry, is_new] = computed_.try_emplace(key, &it);
        if (!is_new) return entry->second;
        keys_.push_back(key);
        return keep;
    }

    static Replacement constant_load(Builder& b, const Instruction& load) {
        if (!load.object() || !load.operands[0]->is(Opcode::constant) || load.access.lanes != 1 ||
            load.access.is_volatile)
            return keep;
        const auto& contents = load.object()->contents;
        const std::uint64_t offset = load.operands[0]->bits;
        if (offset >= contents.size() || load.access.bytes > contents.size() - offset) return keep;
        std::uint64_t bits = 0;
        std::memcpy(&bits, &contents[offset], load.access.bytes);
        return b.constant(load.type, bits);
    }

    Routine& routine_;
    /// By the ids of instructions, and of registers.
    std::vector<Value> replaced_, known_;
    std::vector<std::pair<Value*, Value>> changes_;
    std::unordered_map<Key, Value, boost::hash<Key>> computed_;
    std::vector<Key> keys_;
};

} // namespace

void forward_values(Unit& unit) {
    for (Routine& routine : unit.routines) Forwarder(routine).scope(routine.body);
}

} // namespace lazycl::compiler
