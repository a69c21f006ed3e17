// Keeps an element that a loop uses over and over in a register. It is loaded only if the loop runs, since
// the element may not exist otherwise.
//
//     loop                           if i < n
//       if not i < n: break            set r (load c[id])
//       store c[id] (load c[id] + x)   loop
//                              ->        if not i < n: break
//                                        set r (get r + x)
//                                      store c[id] (get r)
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/loop_values.hpp"
#include "compiler/passes/passes.hpp"

#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace lazycl::compiler {
namespace {

constexpr std::size_t most_held = 32;

ValueType accessed_type(const Instruction& access) {
    return access.is(Opcode::load) ? access.type : access.operands[2]->type;
}

class AccumulatorFinder : public LoopValues {
public:
    /// The accesses to one element. The first is made in each round that passes the loop's test.
    using Element = std::vector<Instruction*>;

    explicit AccumulatorFinder(const Instruction& loop)
        : LoopValues(loop.regions[0]), body_(loop.regions[0]) {
        bool alone = true;
        walk(body_, [&](Instruction& it) {
            if (it.is(Opcode::set)) changed_.insert(it.held);
            alone &= !it.is(Opcode::barrier) && !it.is(Opcode::fence) && !it.is(Opcode::atomic) &&
                     !it.is(Opcode::call);
            for (const Choice& choice : it.objects) accesses_[choice.object].push_back(&it);
        });
        auto at =
            std::ranges::find_if(body_, [](Value it) { return !it->is_pure() && !it->is(Opcode::get); });
        if (!alone || at == body_.end()) return;
        if (is_bare_exit(**at)) test = *at++;
        const auto end = std::find_if(at, body_.end(), [](Value it) { return may_break(*it); });
        certain_.insert(at, end);
        for (; at != end; ++at)
            if (Object* object = (*at)->object();
                object && object->space != AddressSpace::private_ && !object->read_only)
                add_elements(std::exchange(accesses_[object], {}));
    }

    /// The `if` that may end the loop before a round does anything, if there is one.
    const Instruction* test = nullptr;
    std::vector<Element> elements;

private:
    bool is_invariant(Value value, int& budget) const {
        if (!is_inside(value)) return true;
        if (value->is(Opcode::get)) return !changed_.contains(value->held);
        return --budget > 0 && value->is_pure() && std::ranges::all_of(value->operands, [&](Value operand) {
            return is_invariant(operand, budget);
        });
    }

    /// Adds none unless the accesses to the object are all at known distances, and the same or apart.
    void add_elements(const std::vector<Instruction*>& accesses) {
        std::map<std::uint64_t, Element> found;
        for (Instruction* it : accesses) {
            const Instruction& first = *accesses.front();
            if (it->is(Opcode::clear) || !it->object() || it->access.is_volatile || it->access.bytes < 4 ||
                accessed_type(*it) != accessed_type(first))
                return;
            const Affine offset = affine(it->operands[0]);
            if (int budget = 32;
                !is_invariant(it->operands[0], budget) || offset.terms != affine(first.operands[0]).terms)
                return;
            found[offset.constant].push_back(it);
        }
        for (auto& entry : found)
            if (certain_.contains(entry.second.front()) && elements.size() < most_held)
                elements.push_back(std::move(entry.second));
    }

    const Region& body_;
    std::unordered_set<const Instruction*> certain_;
    std::unordered_set<const Register*> changed_;
    std::unordered_map<const Object*, std::vector<Instruction*>> accesses_;
};

void hold(Builder& b, Instruction& loop, AccumulatorFinder& finder) {
    std::vector<std::pair<Instruction, Register*>> stores;
    for (const auto& element : finder.elements) {
        Instruction access = *element.front();
        access.type = accessed_type(access);
        access.opcode = Opcode::load;
        access.operands = {finder.at_start(b, access.operands[0]), access.operands[1]};
        Register* held = b.routine.new_register(access.type, access.object()->name);
        b.set(held, b.emit(access));
        if (std::ranges::any_of(element, [](Value it) { return it->is(Opcode::store); }))
            stores.emplace_back(access, held);
        for (Instruction* it : element) {
            if (it->is(Opcode::load))
                *it = {.opcode = Opcode::get, .type = it->type, .id = it->id, .held = held};
            else
                *it = {.opcode = Opcode::set, .id = it->id, .operands = {it->operands[2]}, .held = held};
        }
    }
    b.append(&loop);
    for (auto& [store, held] : stores) {
        store.opcode = Opcode::store;
        store.type = nothing;
        store.operands.push_back(b.get(held));
        b.emit(std::move(store));
    }
}

} // namespace

void hold_accumulators(Unit& unit) {
    for (Routine& routine : unit.routines) {
        rewrite(routine, [](Builder& b, Instruction& loop) {
            if (!loop.is(Opcode::loop) || loop.hints.over_items) return keep;
            AccumulatorFinder finder(loop);
            if (finder.elements.empty()) return keep;
            const Value runs = finder.test ? finder.gets_past(b, *finder.test) : b.constant(boolean, 1);
            b.if_(runs, [&] { hold(b, loop, finder); });
            return removed;
        });
    }
}

} // namespace lazycl::compiler
