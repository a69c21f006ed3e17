// Lets one of the device's work-items run a whole group, so that the driver sees no barrier. What lies
// between barriers becomes a loop over the group's work-items. The branches and loops around barriers stay as
// they are, since `gather_barriers` has made them uniform.
//
//     set r (load x[id])             for item
//     barrier                  ->      store r_all[item] (load x[id])
//     store y[id] (get r)            for item
//                                      store y[id] (load r_all[item])
//
// A register that varies gets an element for each work-item, as does a private object that lives across a
// barrier. `local` memory becomes private.
#include "compiler/analysis/uniformity.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/spread_objects.hpp"

#include <set>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace lazycl::compiler {
namespace {

class Cutter {
public:
    Cutter(Unit& unit, const std::array<std::size_t, 3>& local)
        : unit_(unit), entry_(unit.root()), local_(local), items_(local[0] * local[1] * local[2]) {}

    void run() {
        split(entry_.body);
        compute_indices_again(Uniformity(entry_));
        repair_scopes(entry_);
        const Uniformity uniformity(entry_);
        for (const Instruction* branch : shared_branches_)
            if (uniformity.varies(branch)) throw std::logic_error("a branch around a barrier is not uniform");
        std::set<const Object*> fresh;
        for (Instruction* stretch : stretches_) find_lasting_objects(stretch->regions[0], fresh);
        for (Instruction* stretch : stretches_) repeat(stretch->regions[0], uniformity);
        spread_lasting_objects();
    }

private:
    /// Wraps each stretch between barriers in an `if (true)`, which keeps its values in, and drops the
    /// barriers.
    void split(Region& region) {
        Builder b(entry_, region);
        Instruction* open = nullptr;
        for (Instruction* it : std::exchange(region, {})) {
            if (!contains(*it, Opcode::barrier) && !may_break(*it)) {
                if (!open) open = stretches_.emplace_back(b.if_(b.constant(boolean, 1), {}));
                open->regions[0].push_back(it);
                continue;
            }
            open = nullptr;
            for (Region& inner : it->regions) split(inner);
            if (it->is(Opcode::if_)) shared_branches_.push_back(it);
            if (!it->is(Opcode::barrier)) b.append(it);
        }
    }

    /// An integer that follows from the work-item's ids is computed in each stretch that uses it. Loaded from
    /// an array, it would no longer be seen to step from one work-item to the next.
    void compute_indices_again(const Uniformity& uniformity) {
        const std::size_t known = entry_.instructions.size();
        const std::function<bool(Value, int&)> follows = [&](Value value, int& budget) {
            if (!uniformity.varies(value)) return true;
            const bool is_cheap = value->nature() == Nature::cheap ||
                                  (value->is_pure() && value->operands.back()->is(Opcode::constant)) ||
                                  value->is(Opcode::at_most);
            return --budget > 0 && is_cheap && !is_float(value->type) &&
                   std::ranges::all_of(value->operands,
                                       [&](Value operand) { return follows(operand, budget); });
        };
        std::vector<std::pair<Value*, Value>> changes;
        for (Instruction* stretch : stretches_) {
            Region& work = stretch->regions[0];
            std::vector<Value> own(known);
            walk(work, [&](Instruction& it) { own[it.id] = &it; });
            Region start;
            Builder b(entry_, start);
            const std::function<Value(Value)> again = [&](Value value) {
                if (!uniformity.varies(value)) return value;
                if (own[value->id]) return own[value->id];
                Instruction copy = *value;
                for (Value& operand : copy.operands) operand = again(operand);
                return own[value->id] = b.emit(std::move(copy));
            };
            walk(work, [&](Instruction& it) {
                for (Value& operand : it.operands)
                    if (int budget = 64; is_integer(operand->type) && follows(operand, budget))
                        changes.emplace_back(&operand, again(operand));
            });
            work.insert(work.begin(), start.begin(), start.end());
        }
        for (const auto& [operand, value] : changes) *operand = value;
    }

    /// An object lasts unless it is only used where it has been cleared within the same stretch.
    void find_lasting_objects(const Region& region, std::set<const Object*>& fresh) {
        std::vector<const Object*> cleared;
        for (const Instruction* it : region) {
            if (it->is(Opcode::clear) && fresh.insert(it->object()).second) cleared.push_back(it->object());
            for (const Choice& choice : it->objects)
                if (choice.object->space == AddressSpace::private_ && !choice.object->read_only &&
                    !fresh.contains(choice.object) &&
                    std::ranges::find(lasting_, choice.object) == lasting_.end())
                    lasting_.push_back(choice.object);
            for (const Region& inner : it->regions) find_lasting_objects(inner, fresh);
        }
        for (const Object* object : cleared) fresh.erase(object);
    }

    struct Use {
        Register* held = nullptr;
        bool is_set = false;
        /// Of a uniform register: what it holds when the stretch starts, which each work-item must find in
        /// it.
        Value before = nullptr;
    };

    void repeat(Region& region, const Uniformity& uniformity) {
        std::map<std::uint32_t, Use> uses;
        bool varies = false;
        walk(region, [&](const Instruction& it) {
            varies |= uniformity.varies(&it) || (it.held && uniformity.varies(it.held));
            if (!it.held) return;
            uses[it.held->id].held = it.held;
            uses[it.held->id].is_set |= it.is(Opcode::set);
        });
        // What is the same for all is done once.
        if (!varies) return;

        const Region work = std::exchange(region, {});
        Builder b(entry_, region);
        for (auto& [id, use] : uses)
            if (!uniformity.varies(use.held)) use.before = b.get(use.held);
        std::array<Value, 3> ids{};
        for_each_item(b, 2, b.constant(i64, 0), ids, [&](Value item) {
            for (const auto& [id, use] : uses)
                b.set(use.held, use.before ? use.before : restore(b, use.held, item));
            walk(work, [&](Instruction& it) {
                if (!it.objects.empty()) item_at_[&it] = item;
                if (!it.is(Opcode::query) || it.builtin != Builtin::get_local_id) return;
                it.opcode = Opcode::at_most;
                it.operands = {ids[it.bits]};
                it.bits = local_[it.bits] - 1;
            });
            for (Instruction* it : work) b.append(it);
            for (const auto& [id, use] : uses)
                if (use.is_set && !use.before) save(b, use.held, item);
        });
    }

    void for_each_item(Builder& b, unsigned d, Value outer, std::array<Value, 3>& ids,
                       const std::function<void(Value)>& body) {
        b.count(b.constant(i64, 0), b.constant(i64, local_[d]), nullptr, {.over_items = true}, [&](Value n) {
            ids[d] = n;
            const Value item = b.add(b.with(Opcode::multiply, outer, local_[d]), n);
            d == 0 ? body(item) : for_each_item(b, d - 1, item, ids, body);
        });
    }

    static unsigned size_of(const Register* held) { return bits_of(held->type) == 64 ? 8 : 4; }

    Address saved(Builder& b, const Register* held, Value item) {
        Object*& array = arrays_[held];
        if (!array)
            array =
                unit_.new_object({.name = held->name, .bytes = items_ * size_of(held), .is_shared = true});
        return b.element(b.start_of(array), item, size_of(held));
    }

    Value restore(Builder& b, const Register* held, Value item) {
        const Value value =
            b.load(saved(b, held, item), held->type == boolean ? i32 : held->type, size_of(held));
        return held->type == boolean ? b.negation(b.equals(value, 0)) : value;
    }

    void save(Builder& b, Register* held, Value item) {
        Value value = b.get(held);
        if (held->type == boolean) value = b.select(value, b.constant(i32, 1), b.constant(i32, 0));
        b.store(saved(b, held, item), value, size_of(held));
    }

    void spread_lasting_objects() {
        const ObjectSpreader spreader(unit_, entry_.body, lasting_, items_);
        rewrite(entry_, [&](Builder& b, Instruction& it) -> Replacement {
            if (!item_at_.contains(&it)) return keep;
            spreader.append(b, it, item_at_.at(&it));
            return &it;
        });
    }

    Unit& unit_;
    Routine& entry_;
    std::array<std::size_t, 3> local_;
    std::size_t items_;
    std::vector<Instruction*> stretches_, shared_branches_;
    std::vector<Object*> lasting_;
    std::unordered_map<const Register*, Object*> arrays_;
    std::unordered_map<const Instruction*, Value> item_at_;
};

void make_local_memory_private(Unit& unit) {
    for (Object& object : unit.objects) {
        if (object.space != AddressSpace::local || unit.root().takes(&object)) continue;
        object.space = AddressSpace::private_;
        object.is_shared = true;
    }
    walk(unit, [](Instruction& it) {
        if (!it.is_access() || it.access.space != AddressSpace::local) return;
        it.access.space = AddressSpace::private_;
        it.access.is_volatile = false;
    });
}

} // namespace

void cut_at_barriers(Unit& unit, const std::array<std::size_t, 3>& local) {
    Cutter(unit, local).run();
    make_local_memory_private(unit);
}

} // namespace lazycl::compiler
