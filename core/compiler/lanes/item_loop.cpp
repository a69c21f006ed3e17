#include "compiler/lanes/item_loop.hpp"

#include "compiler/ir/rewrite.hpp"

#include <unordered_set>

namespace lazycl::compiler {
namespace {

/// Finds a loop in which a work-item looks at what others are doing. Work-items that run one after another
/// can take a lock and give it back, but in step one would wait for ever.
class WaitFinder {
public:
    /// Whether the region looks.
    bool search(const Region& region) {
        bool looks = false;
        for (const Instruction* it : region) {
            bool own = it->is(Opcode::fence) || (it->access.is_volatile && it->is(Opcode::load)) ||
                       std::ranges::any_of(it->operands, [](Value x) { return x->is(Opcode::atomic); });
            for (const Region& inner : it->regions) own |= search(inner);
            if (it->callee && !callees_.contains(it->callee)) callees_[it->callee] = search(it->callee->body);
            found |= own && it->is(Opcode::loop);
            looks |= own || (it->callee && callees_[it->callee]);
        }
        return looks;
    }

    bool found = false;

private:
    std::unordered_map<const Routine*, bool> callees_;
};

/// Whether something outside all loops over work-items uses one of the objects.
bool is_used_outside(const Region& region, const std::unordered_set<const Object*>& objects) {
    return std::ranges::any_of(region, [&](const Instruction* it) {
        if (it->hints.over_items && !has_loop_over_items(it->regions[0])) return false;
        return std::ranges::any_of(it->objects,
                                   [&](const Choice& each) { return objects.contains(each.object); }) ||
               std::ranges::any_of(it->regions,
                                   [&](const Region& inner) { return is_used_outside(inner, objects); });
    });
}

} // namespace

bool has_loop_over_items(const Region& region) {
    bool found = false;
    walk(region, [&](const Instruction& it) { found |= it.hints.over_items; });
    return found;
}

std::optional<ItemLoop> ItemLoop::of(Instruction& loop) {
    const Region& all = loop.regions[0];
    if (all.size() < 4) return std::nullopt;
    const Value now = all[0], test = all[1], leave = all[2], advance = all.back();
    const bool is_counted =
        now->is(Opcode::get) && now->type == i64 && test->is(Opcode::unsigned_less) &&
        test->operands[0] == now && leave->is(Opcode::if_) && leave->operands[0] == test &&
        leave->regions[0].empty() && leave->regions[1].size() == 1 && ends_in_break(leave->regions[1]) &&
        advance->is(Opcode::set) && advance->held == now->held && advance->operands[0]->is(Opcode::add) &&
        advance->operands[0]->operands[0] == now && advance->operands[0]->operands[1]->is_constant(1);
    if (!is_counted) return std::nullopt;
    ItemLoop items{&loop, now, test->operands[1], Region(all.begin() + 3, all.end() - 1)};
    bool is_plain = std::ranges::none_of(items.body, [](Value it) { return may_break(*it); });
    walk(items.body, [&](const Instruction& it) { is_plain &= it.held != now->held; });
    return is_plain ? std::optional{items} : std::nullopt;
}

std::string_view obstacle_to_lanes(const Routine& entry, const ItemLoop& items, const Liveness& liveness) {
    WaitFinder waits;
    waits.search(items.body);
    if (waits.found) return "they may wait for each other";
    std::unordered_set<const Object*> own;
    walk(items.body, [&](const Instruction& it) {
        for (const Choice& choice : it.objects)
            if (is_items_own(*choice.object)) own.insert(choice.object);
    });
    // The test that ends the loop is left out: what is read after the loop needn't be read by the next round.
    const Region& round = items.loop->regions[0][2]->regions[0];
    if (!liveness.at_start(round, items.body).empty() || is_used_outside(entry.body, own))
        return "one hands a value to the next";
    return {};
}

} // namespace lazycl::compiler
