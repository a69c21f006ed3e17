// Halves a run with many labels, again and again, and puts each half in an `if` that is always taken. A jump
// then passes a whole half with one test, so a `switch` of n cases takes about log n tests and not n.
//
//     label 1 ... label 64    ->    if true: label 1 ... label 32
//                                   if true: label 33 ... label 64
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_labels_in_a_run = 8;

/// `cuts` has the position in `old` at which each piece starts, and that at which the last ends.
void append_pieces(Builder& b, const Region& old, std::span<const std::size_t> cuts) {
    const std::size_t pieces = cuts.size() - 1;
    if (pieces <= most_labels_in_a_run) {
        for (std::size_t i = cuts.front(); i < cuts.back(); ++i) b.append(old[i]);
        return;
    }
    for (const auto half : {cuts.first(pieces / 2 + 1), cuts.subspan(pieces / 2)})
        b.if_(b.constant(boolean, 1), [&] { append_pieces(b, old, half); });
}

void group_in(Routine& routine, Region& region) {
    std::map<const Register*, std::size_t> counts;
    for (Instruction* it : region) {
        for (Region& inner : it->regions) group_in(routine, inner);
        if (it->is(Opcode::label)) ++counts[it->held];
    }
    std::vector<std::size_t> cuts;
    for (std::size_t i = 0; i < region.size(); ++i)
        if (region[i]->is(Opcode::label) && counts[region[i]->held] > most_labels_in_a_run) cuts.push_back(i);
    if (cuts.empty()) return;
    const Region old = std::exchange(region, {region.begin(), region.begin() + cuts.front()});
    Builder b(routine, region);
    append_pieces(b, old, cuts);
    region.insert(region.end(), old.begin() + cuts.back(), old.end());
}

} // namespace

void group_labels(Unit& unit) {
    for (Routine& routine : unit.routines) {
        group_in(routine, routine.body);
        repair_scopes(routine);
    }
}

} // namespace lazycl::compiler
