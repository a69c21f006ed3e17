// Compilers limit how deep braces nest, Clang to 256. So a tall statement that stands deep becomes a flat run
// of labels and jumps, which `remove_jumps` then turns into one loop of guarded pieces.
//
//     if c                     if not c: jump 1
//       loop            ->     label 2
//         ...                  ...
//                              jump 2
//                              label 1
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>
#include <utility>

namespace lazycl::compiler {
namespace {

/// Removing jumps and gathering barriers each add levels, so the sum of these two is well under the limit.
constexpr unsigned deepest_kept = 20;
/// The loops that have a `break_` by now are lower than this.
constexpr unsigned tallest_kept = 8;

class Flattener {
public:
    explicit Flattener(Routine& routine) : routine_(routine), heights_(routine.instructions.size()) {}

    /// Whether there was anything to do.
    bool run() {
        if (measure(routine_.body) <= deepest_kept + tallest_kept) return false;
        search(routine_.body, 0);
        rename_jumps();
        return true;
    }

private:
    using Label = std::pair<Register*, std::uint64_t>;

    unsigned measure(const Region& region) {
        unsigned tallest = 0;
        for (const Instruction* it : region) {
            for (const Region& inner : it->regions)
                heights_[it->id] = std::max(heights_[it->id], measure(inner) + 1);
            tallest = std::max(tallest, heights_[it->id]);
        }
        return tallest;
    }

    void search(Region& region, unsigned depth) {
        Builder b(routine_, region);
        for (Instruction* it : std::exchange(region, {})) {
            if (depth == deepest_kept && heights_[it->id] > tallest_kept) {
                flat_ = routine_.new_register(i32, "flat");
                labels_ = 0;
                run_ = &region;
                flatten(b, it);
                continue;
            }
            b.append(it);
            if (depth < deepest_kept)
                for (Region& inner : it->regions) search(inner, depth + 1);
        }
    }

    /// All labels of the flat run share one register, or the guards would grow with the depth. Neighbours
    /// share a number too.
    void place(Builder& b, Label label) {
        if (run_->empty() || !run_->back()->is(Opcode::label) || run_->back()->held != flat_)
            b.label(flat_, ++labels_);
        renamed_[label.first][label.second] = {flat_, labels_};
    }

    void flatten(Builder& b, Instruction* it) {
        if (it->is(Opcode::label)) return place(b, {it->held, it->bits});
        if (heights_[it->id] <= tallest_kept) return b.append(it);
        Register* own = routine_.new_register(i32);
        if (it->is(Opcode::loop)) {
            place(b, {own, 1});
            for (Instruction* inner : it->regions[0]) flatten(b, inner);
            return b.jump(own, 1);
        }
        b.if_(it->operands[0], {}, [&] { b.jump(own, 1); });
        for (Instruction* inner : it->regions[0]) flatten(b, inner);
        if (!it->regions[1].empty()) b.jump(own, 2);
        place(b, {own, 1});
        for (Instruction* inner : it->regions[1]) flatten(b, inner);
        place(b, {own, 2});
    }

    void rename_jumps() {
        rewrite(routine_, [&](Builder& b, Instruction& it) -> Replacement {
            if (!it.is(Opcode::jump) || !renamed_.contains(it.held)) return keep;
            for (const auto& [number, label] : renamed_[it.held]) {
                const Value taken = b.equals(it.operands[0], number);
                const auto jump = [&, to = label] { b.jump(to.first, static_cast<int>(to.second)); };
                if (taken->is_constant(1)) {
                    jump();
                    return removed;
                }
                if (!taken->is_constant(0)) b.if_(taken, jump);
            }
            return keep;
        });
    }

    Routine& routine_;
    std::vector<unsigned> heights_;
    const Region* run_ = nullptr;
    Register* flat_ = nullptr;
    std::uint64_t labels_ = 0;
    std::unordered_map<const Register*, std::map<std::uint64_t, Label>> renamed_;
};

} // namespace

void flatten_nesting(Unit& unit) {
    for (Routine& routine : unit.routines) unit.irregular |= Flattener(routine).run();
}

} // namespace lazycl::compiler
