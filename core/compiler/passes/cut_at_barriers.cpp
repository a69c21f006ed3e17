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

    /// An object lasts unless it is only used where it has been cleared within the same stretch.
    void find_lasting_objects(const Region& region, std::set<const Object*>& fresh) {
        std::vector<const Object*> cleared;
        for (const Instruction* it : region) {
            if (it->is(Opcode::clear) && fresh.insert(it->object()).second) cleared.push_back(it->object());
            for (const Choice& choice : it->objects)
                if (choice.object->space == AddressSpace::private_ && !choice.object->read_only &&
                    !fresh.contains(choice.object))
                    lasting_.try_emplace(choice.object, (choice.object->bytes + 15) / 16 * 16);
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
        if (!array) array = unit_.new_object({.name = held->name, .bytes = items_ * size_of(held)});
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
        rewrite(entry_, [&](Builder& b, Instruction& it) {
            std::set<const Object*> done;
            for (const Choice& choice : it.objects)
                if (const auto found = lasting_.find(choice.object);
                    found != lasting_.end() && done.insert(choice.object).second)
                    redirect(b, it, choice.object, choice.object,
                             b.with(Opcode::multiply, item_at_.at(&it), found->second));
            return keep;
        });
        for (const auto& [object, stride] : lasting_) object->bytes = items_ * stride;
    }

    Unit& unit_;
    Routine& entry_;
    std::array<std::size_t, 3> local_;
    std::size_t items_;
    std::vector<Instruction*> stretches_, shared_branches_;
    /// With the distance between two work-items' copies.
    std::unordered_map<Object*, std::uint64_t> lasting_;
    std::unordered_map<const Register*, Object*> arrays_;
    std::unordered_map<const Instruction*, Value> item_at_;
};

/// No other work-item runs meanwhile, so it is a load and a store.
Value without_atomic(Builder& b, const Instruction& atomic) {
    Instruction access = atomic;
    access.operands.resize(2);
    access.opcode = Opcode::load;
    const Value old = b.emit(access);
    const Value given = atomic.operands.back();
    const auto is_less = [&] {
        return b.compare(atomic.bits == 1 ? Opcode::signed_less : Opcode::unsigned_less, given, old);
    };
    Value stored = given;
    switch (atomic.builtin) {
    case Builtin::atomic_add: stored = b.add(old, given); break;
    case Builtin::atomic_and: stored = b.apply(Opcode::bit_and, old, given); break;
    case Builtin::atomic_or: stored = b.apply(Opcode::bit_or, old, given); break;
    case Builtin::atomic_xor: stored = b.apply(Opcode::bit_xor, old, given); break;
    case Builtin::atomic_min: stored = b.select(is_less(), given, old); break;
    case Builtin::atomic_max: stored = b.select(is_less(), old, given); break;
    case Builtin::atomic_cmpxchg:
        stored = b.select(b.compare(Opcode::equal, old, atomic.operands[2]), given, old);
        break;
    default: break;
    }
    access.opcode = Opcode::store;
    access.type = nothing;
    access.operands.push_back(stored);
    b.emit(std::move(access));
    return old;
}

void make_local_memory_private(Unit& unit) {
    for (Object& object : unit.objects)
        if (object.space == AddressSpace::local && !unit.root().takes(&object))
            object.space = AddressSpace::private_;
    for (Routine& routine : unit.routines)
        rewrite(routine, [](Builder& b, Instruction& it) -> Replacement {
            if (!it.is_access() || it.access.space != AddressSpace::local) return keep;
            it.access.space = AddressSpace::private_;
            it.access.is_volatile = false;
            return it.is(Opcode::atomic) ? without_atomic(b, it) : keep;
        });
}

} // namespace

void cut_at_barriers(Unit& unit, const std::array<std::size_t, 3>& local) {
    Cutter(unit, local).run();
    make_local_memory_private(unit);
}

} // namespace lazycl::compiler
