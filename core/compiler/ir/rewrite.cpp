#include "compiler/ir/rewrite.hpp"

#include <bit>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

using RewriteStep = std::function<Replacement(Builder&, Instruction&)>;

void rewrite_region(Routine& routine, Region& region, const RewriteStep& step, std::vector<Value>& replaced) {
    Builder b(routine, region);
    for (Instruction* instruction : std::exchange(region, {})) {
        for (Value& operand : instruction->operands)
            if (replaced[operand->id]) operand = replaced[operand->id];
        for (Region& inner : instruction->regions) rewrite_region(routine, inner, step, replaced);
        if (const Replacement replacement = step(b, *instruction))
            replaced[instruction->id] = *replacement;
        else
            b.append(instruction);
    }
}

class ScopeMender {
public:
    explicit ScopeMender(Routine& routine) : routine_(routine), visible_(routine.instructions.size()) {}

    void run() {
        mend(routine_.body);
        if (carriers_.empty()) return;
        rewrite(routine_, [&](Builder& b, Instruction& instruction) -> Replacement {
            const auto carrier = carriers_.find(&instruction);
            if (carrier == carriers_.end()) return keep;
            b.append(&instruction);
            b.set(carrier->second, &instruction);
            return &instruction;
        });
    }

private:
    /// It is made from parameters and queries alone, by at most `budget` instructions.
    static bool is_fixed(Value value, int& budget) {
        if (value->nature() == Nature::floating) return true;
        if (--budget < 0 || (value->nature() != Nature::cheap && !value->is(Opcode::at_most))) return false;
        return std::ranges::all_of(value->operands, [&](Value operand) { return is_fixed(operand, budget); });
    }

    Value fetch(Builder& b, Value value) {
        if (value->nature() == Nature::floating || visible_[value->id]) return value;
        if (int budget = 24; is_fixed(value, budget)) return copy(b, value);
        Register*& carrier = carriers_[value];
        if (!carrier) carrier = routine_.new_register(value->type);
        return b.get(carrier);
    }

    static Value copy(Builder& b, Value value) {
        if (value->nature() == Nature::floating) return value;
        Instruction again = *value;
        for (Value& operand : again.operands) operand = copy(b, operand);
        return b.emit(std::move(again));
    }

    void mend(Region& region) {
        Builder b(routine_, region);
        const Region old = std::exchange(region, {});
        for (Instruction* instruction : old) {
            for (Value& operand : instruction->operands) operand = fetch(b, operand);
            for (Region& inner : instruction->regions) mend(inner);
            b.append(instruction);
            visible_[instruction->id] = true;
        }
        for (const Instruction* instruction : old) visible_[instruction->id] = false;
    }

    Routine& routine_;
    std::vector<bool> visible_;
    std::unordered_map<const Instruction*, Register*> carriers_;
};

} // namespace

bool contains(const Instruction& instruction, Opcode opcode) {
    return instruction.is(opcode) || std::ranges::any_of(instruction.regions, [&](const Region& inner) {
               return contains(inner, opcode);
           });
}

bool contains(const Region& region, Opcode opcode) {
    return std::ranges::any_of(region, [&](const Instruction* inner) { return contains(*inner, opcode); });
}

ExitTest::ExitTest(const Instruction& branch)
    : value(branch.operands[0]), goes_on(!ends_in_break(branch.regions[0])) {
    for (; value->is_negation() || value->is(Opcode::uniform); value = value->operands[0])
        goes_on ^= value->is_negation();
}

bool has_bits_of_one(const Instruction& value) {
    const std::uint64_t one =
        bits_of(value.type) == 64 ? std::bit_cast<std::uint64_t>(1.0) : std::bit_cast<std::uint32_t>(1.0F);
    return value.is(Opcode::constant) && (value.bits & all_ones(bits_of(value.type) - 1)) == one;
}

bool may_break(const Instruction& instruction) {
    if (!instruction.is(Opcode::if_)) return instruction.is(Opcode::break_);
    return std::ranges::any_of(instruction.regions, [](const Region& region) {
        return std::ranges::any_of(region, [](const Instruction* inner) { return may_break(*inner); });
    });
}

void rewrite(Routine& routine, const RewriteStep& step) {
    std::vector<Value> replaced(routine.instructions.size());
    rewrite_region(routine, routine.body, step, replaced);
}

void prepend(Routine& routine, Region& region, const std::function<void(Builder&)>& build) {
    const Region rest = std::exchange(region, {});
    Builder b(routine, region);
    build(b);
    for (Instruction* instruction : rest) b.append(instruction);
}

void repair_scopes(Routine& routine) { ScopeMender(routine).run(); }

void redirect(Builder& b, Instruction& instruction, const Object* from, Object* to, Value distance) {
    if (instruction.is(Opcode::call)) {
        auto choice = instruction.objects.begin();
        for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
            if (!instruction.callee->parameters[i].object || (choice++)->object != from) continue;
            choice[-1].object = to;
            instruction.operands[i] = b.add(instruction.operands[i], distance);
        }
        return;
    }
    for (Choice& choice : instruction.objects) {
        if (choice.object != from) continue;
        choice.object = to;
        const Value chosen =
            instruction.object() ? b.constant(boolean, 1) : b.equals(instruction.operands[1], choice.tag);
        instruction.operands[0] =
            b.add(instruction.operands[0], b.select(chosen, distance, b.constant(i64, 0)));
        instruction.access.space = to->space;
    }
}

std::unordered_set<const Instruction*> tests_of_integer_choices(const Unit& unit) {
    std::unordered_set<const Instruction*> tests;
    walk(unit, [&](const Instruction& it) {
        if (!it.is(Opcode::select) || !is_integer(it.type)) return;
        const Instruction* test = it.operands[0];
        tests.insert(test->is(Opcode::bit_xor) ? test->operands[0] : test);
    });
    return tests;
}

std::vector<Object*> objects_of(const Routine& routine) {
    std::vector<Object*> objects;
    std::unordered_set<const Object*> seen;
    walk(routine.body, [&](const Instruction& instruction) {
        for (const Choice& choice : instruction.objects)
            if (seen.insert(choice.object).second) objects.push_back(choice.object);
    });
    return objects;
}

} // namespace lazycl::compiler
