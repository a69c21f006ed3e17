// Puts a routine's body in place of its calls, unless it is large and called often. A routine with a barrier
// is always inlined, so that later passes see every barrier where it is reached.
//
//     v1 = call twice v0            v2 = add v0 v0
//     v2 = part v1 #0         ->
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <lazycl/error.hpp>

#include <unordered_map>
#include <unordered_set>

namespace lazycl::compiler {
namespace {

// In instructions.
constexpr std::size_t small_routine = 400;
constexpr std::size_t small_in_library = 100;
constexpr std::size_t most_for_all_copies = 4'000;
constexpr std::size_t most_for_barriers = 2'000'000;

class Inliner {
public:
    explicit Inliner(Unit& unit) : unit_(unit) {
        walk(unit, [&](const Instruction& it) {
            if (it.callee) ++facts_[it.callee].calls;
        });
        for (const Routine& routine : unit.routines) decide(routine);
    }

    void run() {
        for (Routine& routine : unit_.routines) {
            if (facts_[&routine].inlined) continue;
            Results results;
            rewrite(routine, [&](Builder& b, Instruction& it) -> Replacement {
                if (it.is(Opcode::part) && results.contains(it.operands[0]))
                    return results[it.operands[0]][it.bits];
                if (!is_inlined(it)) return keep;
                results[&it] = expand(b, it);
                return removed;
            });
        }
        unit_.routines.remove_if([&](const Routine& routine) { return facts_[&routine].inlined; });
    }

private:
    struct Facts {
        std::size_t calls = 0;
        /// With all that is inlined into it.
        std::size_t size = 0;
        bool waits = false;
        bool inlined = false;
        std::vector<const Register*> read;
    };
    using Results = std::unordered_map<const Instruction*, std::vector<Value>>;

    /// One copy of a routine in the making.
    struct Copy {
        const Instruction& call;
        std::vector<Value> values;
        std::vector<Register*> registers;
        Results results;
        std::vector<Value> returned;
    };

    void decide(const Routine& routine) {
        Facts& own = facts_[&routine];
        std::unordered_set<const Register*> seen;
        walk(routine.body, [&](const Instruction& it) {
            own.size += is_inlined(it) ? facts_[it.callee].size : 1;
            own.waits |= it.is(Opcode::barrier) || (it.callee && facts_[it.callee].waits);
            if (it.is(Opcode::get) && seen.insert(it.held).second) own.read.push_back(it.held);
        });
        if (own.waits && own.calls > 1 && own.size * own.calls > most_for_barriers)
            throw Unsupported(
                "lazycl: the kernel is too large. Functions with barriers are copied to each call, "
                "and that would take over two million operations.");
        const bool pays = routine.inlining != Routine::Inlining::where_it_pays
                              ? routine.inlining == Routine::Inlining::always
                              : own.calls == 1 || own.size * own.calls <= most_for_all_copies ||
                                    own.size <= (routine.is_library ? small_in_library : small_routine);
        own.inlined =
            &routine != &unit_.root() && (own.calls == 0 || routine.role == Routine::Role::kernel ||
                                          (routine.role == Routine::Role::function && (own.waits || pays)));
    }

    bool is_inlined(const Instruction& it) { return it.callee && facts_[it.callee].inlined; }

    std::vector<Value> expand(Builder& b, const Instruction& call) {
        const Routine& callee = *call.callee;
        Copy copy{call, std::vector<Value>(callee.instructions.size()),
                  std::vector<Register*>(callee.registers.size())};
        for (const Register* held : facts_[&callee].read)
            b.set(register_in(b, copy, held), b.constant(held->type, 0));
        clone(b, copy, callee.body);
        return std::move(copy.returned);
    }

    static Register* register_in(Builder& b, Copy& copy, const Register* held) {
        Register*& own = copy.registers[held->id];
        if (!own) own = b.routine.new_register(held->type, held->name);
        return own;
    }

    static Value value_in(Builder& b, const Copy& copy, Value value) {
        if (value->is(Opcode::constant)) return b.constant(value->type, value->bits);
        if (value->is(Opcode::tag)) return b.routine.tag(value->object());
        return value->is(Opcode::parameter) ? copy.call.operands[value->bits] : copy.values[value->id];
    }

    static void bind_objects(Builder& b, const Instruction& call, Instruction& it) {
        auto given = call.objects.begin();
        for (std::size_t i = 0; i < call.operands.size() && given != call.objects.end(); ++i)
            if (const Object* formal = call.callee->parameters[i].object)
                redirect(b, it, formal, (given++)->object, call.operands[i]);
    }

    void clone(Builder& b, Copy& copy, const Region& region) {
        for (const Instruction* source : region) {
            if (source->is(Opcode::part) && copy.results.contains(source->operands[0])) {
                copy.values[source->id] = copy.results[source->operands[0]][source->bits];
                continue;
            }
            Instruction it = *source;
            for (Value& operand : it.operands) operand = value_in(b, copy, operand);
            if (it.held) it.held = register_in(b, copy, it.held);
            if (!it.objects.empty()) bind_objects(b, copy.call, it);
            if (it.is(Opcode::return_)) {
                copy.returned = it.operands;
            } else if (is_inlined(it)) {
                copy.results[source] = expand(b, it);
            } else {
                for (Region& inner : it.regions) inner.clear();
                const Value made = copy.values[source->id] = b.emit(std::move(it));
                for (std::size_t i = 0; i < source->regions.size(); ++i)
                    b.within(made->regions[i], [&] { clone(b, copy, source->regions[i]); });
            }
        }
    }

    Unit& unit_;
    std::unordered_map<const Routine*, Facts> facts_;
};

} // namespace

void inline_calls(Unit& unit) { Inliner(unit).run(); }

} // namespace lazycl::compiler
