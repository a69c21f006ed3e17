// Unrolls the loops of a few known rounds whose counters are all that keeps a private array out of registers.
// There its zeroing is dead code, and each element's NaNs are followed by themselves.
//
//     loop                                  store a[0] v0
//       v1 = get i                          store a[4] v0
//       if (less v1 2) else break     ->    set i 2
//       store a[v1 * 4] v0
//       set i (add v1 1)
#include "compiler/analysis/aliases.hpp"
#include "compiler/analysis/fixed_loops.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_unrolled_rounds = 64, most_bytes_in_registers = 512;
/// For all of a routine's loops together.
constexpr std::size_t most_unrolled_instructions = 4000;

/// It has one plain exit, and ends with a step of its counter.
bool has_plain_shape(const Instruction& loop) {
    const Region& body = loop.regions[0];
    const auto leaves = [](const Instruction* it) { return may_break(*it); };
    if (std::ranges::count_if(body, leaves) != 1 || !body.back()->is(Opcode::set)) return false;
    return is_bare_exit(**std::ranges::find_if(body, leaves));
}

const Register* counter_of(const Instruction* loop) { return loop->regions[0].back()->held; }

class Unroller {
public:
    Unroller(Routine& routine, const std::unordered_set<const Object*>& sole)
        : routine_(routine), sole_(sole) {}

    bool run() {
        fixed_ = fixed_loops(routine_, [](const Instruction& loop) {
            return loop.hints.unroll != 1U && has_plain_shape(loop) ? most_unrolled_rounds : 0;
        });
        std::erase_if(fixed_, [](const auto& each) {
            return each.second.rounds > most_unrolled_rounds ||
                   !each.second.known.contains(counter_of(each.first));
        });
        if (fixed_.empty()) return false;
        find_needs(routine_.body);
        bool any = false;
        for (const Object* object : objects_of(routine_)) {
            if (!needs_.contains(object) || hopeless_.contains(object)) continue;
            auto more = chosen_;
            more.insert(needs_[object].begin(), needs_[object].end());
            if (unrolled_size(routine_.body, more) <=
                unrolled_size(routine_.body, {}) + most_unrolled_instructions)
                chosen_ = std::move(more);
        }
        rewrite(routine_, [&](Builder& b, const Instruction& it) {
            if (!chosen_.contains(&it)) return keep;
            any = true;
            unroll(b, it);
            return removed;
        });
        return any;
    }

private:
    using Loops = std::unordered_set<const Instruction*>;

    /// Adds the loops around that must go for the value to be a constant. False if that wouldn't do it.
    bool add_needs(Value value, Loops& needs, unsigned depth = 8) const {
        if (value->is(Opcode::constant)) return true;
        if (value->is(Opcode::get)) {
            const auto loop = std::ranges::find(around_, value->held, counter_of);
            if (loop != around_.end()) needs.insert(*loop);
            return loop != around_.end();
        }
        // An index may come from a small table, which goes the same way.
        const bool from_a_table = value->is(Opcode::load) && value->object() &&
                                  (sole_.contains(value->object()) || !value->object()->contents.empty());
        if (depth == 0 || value->operands.empty() || (!value->is_pure() && !from_a_table)) return false;
        return std::ranges::all_of(value->operands, [&](Value x) { return add_needs(x, needs, depth - 1); });
    }

    void find_needs(const Region& region) {
        for (const Instruction* it : region) {
            if (const Object* object = it->object(); it->is_access() && sole_.contains(object))
                if (object->bytes > most_bytes_in_registers || !add_needs(it->operands[0], needs_[object]))
                    hopeless_.insert(object);
            if (fixed_.contains(it)) around_.push_back(it);
            for (const Region& inner : it->regions) find_needs(inner);
            if (fixed_.contains(it)) around_.pop_back();
        }
    }

    [[nodiscard]] std::size_t unrolled_size(const Region& region, const Loops& loops) const {
        std::size_t size = region.size();
        for (const Instruction* it : region)
            for (const Region& inner : it->regions)
                size += std::min<std::size_t>(unrolled_size(inner, loops) *
                                                  (loops.contains(it) ? fixed_.at(it).rounds : 1),
                                              UINT32_MAX);
        return size;
    }

    void unroll(Builder& b, const Instruction& loop) {
        const FixedLoop& fixed = fixed_.at(&loop);
        const Region& body = loop.regions[0];
        for (std::size_t round = 0; round <= fixed.rounds; ++round) {
            std::unordered_map<const Instruction*, Value> copies;
            for (const Instruction* it : body) {
                if (!may_break(*it))
                    b.append(copy(*it, copies));
                else if (round == fixed.rounds)
                    break;
            }
        }
    }

    Instruction* copy(const Instruction& original, std::unordered_map<const Instruction*, Value>& copies) {
        Instruction* it = copies[&original] = routine_.create(original);
        for (Value& operand : it->operands)
            if (const auto found = copies.find(operand); found != copies.end()) operand = found->second;
        for (Region& inner : it->regions)
            for (Instruction*& each : inner) each = copy(*each, copies);
        return it;
    }

    Routine& routine_;
    const std::unordered_set<const Object*>& sole_;
    std::unordered_map<const Instruction*, FixedLoop> fixed_;
    std::vector<const Instruction*> around_;
    std::unordered_map<const Object*, Loops> needs_;
    std::unordered_set<const Object*> hopeless_;
    Loops chosen_;
};

} // namespace

bool unroll_for_registers(Unit& unit) {
    const auto sole = sole_objects(unit);
    bool any = false;
    for (Routine& routine : unit.routines) any |= !sole.empty() && Unroller(routine, sole).run();
    return any;
}

} // namespace lazycl::compiler
