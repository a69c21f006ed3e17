#include "compiler/lanes/gain.hpp"

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {
namespace {

/// In simple instructions, for one work-item.
struct Cost {
    double scalar = 0;
    double in_lanes = 0;

    void add(Cost other, double scalar_times, double lanes_times) {
        scalar += other.scalar * scalar_times;
        in_lanes += other.in_lanes * lanes_times;
    }
};

class Estimator {
public:
    Estimator(const Strides& strides, unsigned lanes) : strides_(strides), lanes_(lanes) {}

    [[nodiscard]] Cost of(const Region& region) const {
        Cost cost;
        for (const Instruction* it : region) {
            cost.add(of(*it), 1, 1);
            if (it->is(Opcode::loop)) {
                constexpr double rounds = 12;
                cost.add(of(it->regions[0]), suits_the_driver(*it) ? rounds / 6 : rounds,
                         strides_.is_uneven(*it) ? 1.5 * rounds : rounds);
            }
            for (unsigned side = 0; side < 2 && it->is(Opcode::if_); ++side)
                cost.add(of(it->regions[side]), 0.5, strides_.of(it).is_uniform() ? 0.5 : 0.9);
        }
        return cost;
    }

private:
    [[nodiscard]] Cost of(const Instruction& it) const {
        if (it.held || it.is(Opcode::part) || it.is(Opcode::at_most)) return {};
        const Stride stride = strides_.of(&it);
        // A call into the library is on a path that is rarely taken, or it would have been inlined.
        const double own = it.callee                       ? (it.callee->is_library ? 4 : 200)
                           : it.nature() == Nature::costly ? 4
                                                           : 1;
        // The driver takes what is uniform out of the loop.
        if (stride.is_uniform()) return {own / 2, own / lanes_};
        if (is_serial(it)) return {own, own + 6};
        if (divides_by_variable(it)) return {12, stride.steps() ? 2.0 : 13.0};
        if (it.is_access()) return {1, cost_of_access(it)};
        if (stride.steps() && is_linear(it)) return {0.5, 1.0 / lanes_};
        if (it.is(Opcode::if_)) return {2, 6.0 / lanes_};
        return {own, own * (bits_of(it.type) == 64 && it.type != nothing ? 0.25 : 0.125)};
    }

    [[nodiscard]] double cost_of_access(const Instruction& it) const {
        const Stride stride = strides_.of(it.operands[0]);
        const int parts = it.access.lanes;
        const double turning = parts == 1 ? 0 : 0.5 * parts;
        if (stride.varies()) return 2.5 + turning;
        if (stride.step == 0 && !is_items_own(*it.object())) return it.is(Opcode::load) ? 0.25 : 4;
        return turning + (stride.is_uniform() || stride.step == parts * it.access.bytes ? 0.25 * parts : 1);
    }

    /// Each work-item walks a stretch of its own, and the driver can make vectors of that instead.
    [[nodiscard]] bool suits_the_driver(const Instruction& loop) const {
        bool suits = true, walks = false;
        unsigned branches = 0;
        walk(loop.regions[0], [&](const Instruction& it) {
            branches += it.is(Opcode::if_) ? 1 : 0;
            suits &=
                !it.is(Opcode::loop) && !is_serial(it) && !(it.is(Opcode::set) && is_float(it.held->type));
            if (!it.is_access()) return;
            const Stride stride = strides_.of(it.operands[0]);
            const bool is_far = stride.varies() || std::abs(stride.step) >= 64;
            walks |= is_far;
            suits &= (is_far || stride.is_uniform()) && !comes_from_memory(it.operands[0], 8);
        });
        return suits && walks && branches == 1;
    }

    static bool comes_from_memory(const Instruction* value, unsigned depth) {
        return value->is(Opcode::load) ||
               (depth != 0 && std::ranges::any_of(value->operands, [&](Value operand) {
                    return comes_from_memory(operand, depth - 1);
                }));
    }

    const Strides& strides_;
    double lanes_;
};

} // namespace

double gain_from_lanes(const ItemLoop& items, const Strides& strides, unsigned lanes) {
    const Cost cost = Estimator(strides, lanes).of(items.body);
    return (cost.scalar + 1) / (cost.in_lanes + 4.0 / lanes);
}

} // namespace lazycl::compiler
