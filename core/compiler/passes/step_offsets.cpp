// An `int` index may wrap, so a CPU widens it again for each load of each round. But if a load stays inside a
// small buffer in every round, its offset can only move by the same step each time.
//
//     loop                                     set offset (4 * extend (row + i))
//       v1 = load a[4 * extend (row + i)]  ->  loop
//       i = i + 1                                v1 = load a[offset]
//                                                offset = offset + 4
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/loop_values.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {
namespace {

/// In bytes. Together with a small buffer's size it is far below the distance of a wrap.
constexpr std::int64_t longest_step = 1 << 20;

/// How much the integers of a loop's body grow in each round, modulo their size.
class Growth : public LoopValues {
public:
    explicit Growth(const Region& body) : LoopValues(body) {
        std::unordered_map<const Register*, std::optional<std::uint64_t>> steps;
        walk(body, [&](const Instruction& it) {
            if (it.is(Opcode::set) && !steps.try_emplace(it.held, step_of(it, body)).second)
                steps[it.held].reset();
        });
        std::unordered_set<const Register*> set_already;
        for (const Instruction* it : body) {
            if (it->is(Opcode::set)) set_already.insert(it->held);
            if (it->is(Opcode::get) && !set_already.contains(it->held)) {
                if (const auto step = steps.try_emplace(it->held, 0).first->second) growth_[it] = *step;
            } else if (it->nature() == Nature::cheap) {
                add(*it);
            }
        }
    }

    /// Of an offset that stays small, and that follows from one index of 32 bits.
    [[nodiscard]] std::optional<std::int64_t> step_of_offset(Value offset) const {
        const Affine sum = affine(offset);
        if (sum.terms.size() != 1) return std::nullopt;
        const auto [wide, factor] = sum.terms[0];
        if (!wide->is(Opcode::sign_extend) && !wide->is(Opcode::zero_extend)) return std::nullopt;
        const auto growth = of(wide->operands[0]);
        if (!growth || factor > longest_step) return std::nullopt;
        const std::int64_t step = as_signed(*growth, 32) * static_cast<std::int64_t>(factor);
        return step != 0 && std::abs(step) <= longest_step ? std::optional{step} : std::nullopt;
    }

private:
    static std::optional<std::uint64_t> step_of(const Instruction& set, const Region& body) {
        const Instruction& next = *set.operands[0];
        const auto is_in_body = [&](const Instruction* it) {
            return std::ranges::find(body, it) != body.end();
        };
        if (!is_in_body(&set) || next.type != i32 || !next.is(Opcode::add) ||
            !next.operands[1]->is(Opcode::constant) || !next.operands[0]->is(Opcode::get) ||
            next.operands[0]->held != set.held || !is_in_body(next.operands[0]))
            return std::nullopt;
        return next.operands[1]->bits;
    }

    [[nodiscard]] std::optional<std::uint64_t> of(Value value) const {
        if (!is_inside(value)) return 0;
        const auto found = growth_.find(value);
        return found != growth_.end() ? std::optional{found->second} : std::nullopt;
    }

    void add(const Instruction& it) {
        std::vector<std::uint64_t> each;
        for (const Value operand : it.operands) {
            const auto growth = of(operand);
            if (!growth) return;
            each.push_back(*growth);
        }
        if (std::ranges::count(each, 0) == std::ssize(each))
            growth_[&it] = 0;
        else if (it.type == i32 && (it.is(Opcode::add) || it.is(Opcode::subtract)))
            growth_[&it] = it.is(Opcode::add) ? each[0] + each[1] : each[0] - each[1];
        else if (it.type == i32 && it.is(Opcode::multiply) && it.operands[1]->is(Opcode::constant))
            growth_[&it] = each[0] * it.operands[1]->bits;
    }

    std::unordered_map<const Instruction*, std::uint64_t> growth_;
};

void step_loads(Builder& b, Region& body) {
    Growth growth(body);
    std::vector<std::pair<Instruction*, std::int64_t>> loads;
    for (Instruction* it : body)
        if (it->is(Opcode::load) && it->object() && it->access.space == AddressSpace::global)
            if (const auto step = growth.step_of_offset(it->operands[0])) loads.emplace_back(it, *step);
    // One alone gains nothing, and a loop of one work-item is left for the driver to make vectors of.
    if (loads.size() < 2 || std::ranges::none_of(body, [](Value it) { return it->lanes > 1; })) return;

    Region head;
    Builder within(b.routine, head);
    for (const auto& [load, step] : loads) {
        Register* offset = b.routine.new_register(i64, "offset");
        b.set(offset, growth.at_start(b, load->operands[0]));
        load->operands[0] = within.get(offset);
        within.set(offset, within.with(Opcode::add, load->operands[0], step));
    }
    body.insert(body.begin(), head.begin(), head.end());
}

} // namespace

void step_offsets(Unit& unit) {
    rewrite(unit.root(), [](Builder& b, Instruction& it) {
        if (it.is(Opcode::loop) && !it.hints.over_items && !contains(it.regions[0], Opcode::loop))
            step_loads(b, it.regions[0]);
        return keep;
    });
}

} // namespace lazycl::compiler
