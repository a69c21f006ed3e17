// Unrolls the loops of a few known rounds whose counters are all that keeps a private array out of registers.
// There its zeroing is dead code, and each element's NaNs are followed by themselves.
//
//     loop                                  store a[0] v0
//       v1 = get i                          store a[4] v0
//       if (less v1 2) else break     ->    set i 2
//       store a[v1 * 4] v0
//       set i (add v1 1)
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_unrolled_rounds = 64, most_bytes_in_registers = 512;
/// For all of a routine's loops together.
constexpr std::size_t most_unrolled_instructions = 4000;

struct FixedLoop {
    const Register* counter = nullptr;
    std::size_t rounds = 0;
};

/// Its bits while `counter` holds `count`, if nothing else has a part in them.
std::optional<std::uint64_t> bits_at(Routine& routine, Value value, const Register* counter,
                                     std::uint64_t count, unsigned depth = 4) {
    if (value->is(Opcode::constant)) return value->bits;
    if (value->is(Opcode::get) && value->held == counter) return count;
    if (depth == 0 || !value->is_pure() || value->is(Opcode::select)) return std::nullopt;
    Instruction known = *value;
    for (Value& operand : known.operands) {
        const auto bits = bits_at(routine, operand, counter, count, depth - 1);
        if (!bits) return std::nullopt;
        operand = routine.constant(operand->type, *bits);
    }
    const auto bits = fold(known);
    return bits ? std::optional{*bits & all_ones(bits_of(value->type))} : bits;
}

class Unroller {
public:
    Unroller(Routine& routine, const std::unordered_set<const Object*>& sole)
        : routine_(routine), sole_(sole) {}

    bool run() {
        Known known;
        for (const Register& held : routine_.registers) known[&held] = 0;
        find_fixed_loops(routine_.body, known);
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
    using Known = std::unordered_map<const Register*, std::uint64_t>;
    using Loops = std::unordered_set<const Instruction*>;

    void find_fixed_loops(const Region& region, Known known) {
        for (const Instruction* it : region) {
            if (it->is(Opcode::loop) && it->hints.unroll != 1U) count_rounds(*it, known);
            const auto forget = [&](const Instruction& inner) {
                if (inner.is(Opcode::set)) known.erase(inner.held);
            };
            if (it->is(Opcode::loop)) walk(it->regions[0], forget);
            for (const Region& inner : it->regions)
                if (contains(inner, Opcode::loop)) find_fixed_loops(inner, known);
            for (const Region& inner : it->regions) walk(inner, forget);
            forget(*it);
            if (it->is(Opcode::set) && it->operands[0]->is(Opcode::constant))
                known[it->held] = it->operands[0]->bits;
        }
    }

    /// The loop has one plain exit, and ends with the only step of its counter.
    void count_rounds(const Instruction& loop, const Known& known) {
        const Region& body = loop.regions[0];
        const auto leaves = [](const Instruction* it) { return may_break(*it); };
        if (std::ranges::count_if(body, leaves) != 1) return;
        const Instruction &branch = **std::ranges::find_if(body, leaves), &step = *body.back();
        if (!branch.is(Opcode::if_) || branch.regions[0].size() + branch.regions[1].size() != 1 ||
            !step.is(Opcode::set) || !known.contains(step.held))
            return;
        const bool leaves_if = ends_in_break(branch.regions[0]);
        if (!leaves_if && !ends_in_break(branch.regions[1])) return;
        Loops inside;
        bool is_plain = true;
        walk(body, [&](const Instruction& it) {
            inside.insert(&it);
            is_plain &= !it.is(Opcode::set) || it.held != step.held || &it == &step;
        });
        // A `get` from before the loop would pass for the counter's present value.
        const std::function<bool(Value, unsigned)> is_fresh = [&](Value x, unsigned depth) {
            if (x->is(Opcode::get)) return inside.contains(x);
            return depth == 0 || std::ranges::all_of(x->operands, [&](Value operand) {
                       return is_fresh(operand, depth - 1);
                   });
        };
        if (!is_plain || !is_fresh(branch.operands[0], 4) || !is_fresh(step.operands[0], 4)) return;

        std::optional<std::uint64_t> count = known.at(step.held);
        for (std::size_t rounds = 0; count && rounds <= most_unrolled_rounds; ++rounds) {
            const auto test = bits_at(routine_, branch.operands[0], step.held, *count);
            if (!test) return;
            if ((*test != 0) == leaves_if) {
                fixed_[&loop] = {step.held, rounds};
                return;
            }
            count = bits_at(routine_, step.operands[0], step.held, *count);
        }
    }

    /// Adds the loops around that must go for the value to be a constant. False if that wouldn't do it.
    bool add_needs(Value value, Loops& needs, unsigned depth = 8) const {
        if (value->is(Opcode::constant)) return true;
        if (value->is(Opcode::get)) {
            const auto loop = std::ranges::find(around_, value->held,
                                                [&](const Instruction* it) { return fixed_.at(it).counter; });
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
