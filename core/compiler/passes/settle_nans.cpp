// Makes NaNs canonical only where their bits can be seen, so that a chain of arithmetic pays once.
//
//     loop                                 loop
//       set s (canonical (add s x))   ->     set s (add s x)
//     store out s                          store out (canonical s)
//
// A register, or a private or `local` array, that only gets computed NaNs holds any NaN in their place. A
// register that also gets NaNs from elsewhere has a flag beside it, which says whether it now holds a
// computed one.
#include "compiler/analysis/aliases.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

/// Where a NaN may come from.
enum Origin : unsigned { computed = 1, moved = 2 };

/// Whether any NaN would do for that operand.
bool takes_any_nan(const Instruction& it, std::size_t operand) {
    if (it.is(Opcode::math)) return it.builtin != Builtin::copysign || operand == 0;
    return it.is_pure() && !it.is(Opcode::select) && !it.is(Opcode::bitcast) && !it.is(Opcode::uniform);
}

bool writes_zeros(const Instruction& it) {
    return it.is(Opcode::clear) || (it.is(Opcode::store) && it.bits == 1);
}

class NanSettler {
public:
    NanSettler(Routine& routine, std::unordered_set<const Object*> arrays)
        : routine_(routine), arrays_(std::move(arrays)) {}

    void run() {
        std::unordered_map<const Object*, ValueType> types;
        walk(routine_.body, [&](const Instruction& it) {
            if (!arrays_.contains(it.object()) || writes_zeros(it)) return;
            const ValueType type = it.is(Opcode::store) ? it.operands[2]->type : it.type;
            if (!is_float(type) || types.try_emplace(it.object(), type).first->second != type)
                arrays_.erase(it.object());
        });
        // An array has no flags, so one with mixed NaNs is given up, and what is loaded from it has moved.
        const auto is_mixed = [&](const Object* array) { return (origins_[array] & moved) != 0; };
        do find_origins();
        while (std::erase_if(arrays_, is_mixed) != 0);
        rewrite(routine_, [&](Builder& b, Instruction& it) { return settle(b, it); });
    }

private:
    /// A value is `raw` with its NaN made canonical where `flag` holds, and else `raw` itself.
    struct Loose {
        Value raw;
        Value flag;
    };

    /// The register or the array that a get, set, load or store is of, if it is followed.
    [[nodiscard]] const void* holder(const Instruction& it) const {
        if (it.held) return is_float(it.held->type) ? it.held : nullptr;
        return arrays_.contains(it.object()) && !writes_zeros(it) ? it.object() : nullptr;
    }

    unsigned origins(Value value) {
        if (value->is(Opcode::canonical)) return computed;
        if (value->is(Opcode::from_signed) || value->is(Opcode::from_unsigned)) return 0;
        if (value->is(Opcode::select)) return origins_[value];
        if (value->is(Opcode::constant))
            return fold({.opcode = Opcode::canonical, .type = value->type, .operands = {value}}) ==
                           value->bits
                       ? 0U
                       : moved;
        return holder(*value) ? origins_[holder(*value)] : moved;
    }

    void find_origins() {
        for (bool changed = true; std::exchange(changed, false);) {
            const auto flow = [&](const void* into, Value from) {
                const unsigned more = origins(from);
                changed |= (more & ~origins_[into]) != 0;
                origins_[into] |= more;
            };
            walk(routine_.body, [&](const Instruction& it) {
                if (it.type == nothing && holder(it)) flow(holder(it), it.operands.back());
                if (!it.is(Opcode::select) || !is_float(it.type)) return;
                flow(&it, it.operands[1]);
                flow(&it, it.operands[2]);
            });
        }
    }

    Loose loose(Builder& b, Value value) {
        if (value->is(Opcode::canonical)) return {value->operands[0], b.constant(boolean, 1)};
        const auto found = loose_.find(value);
        return found != loose_.end() ? found->second : Loose{value, b.constant(boolean, 0)};
    }

    Register* flag_of(const Register* held) {
        Register*& flag = flags_[held];
        if (!flag) flag = routine_.new_register(boolean, "computed");
        return flag;
    }

    Replacement settle(Builder& b, Instruction& it) {
        for (std::size_t i = 0; i < it.operands.size(); ++i)
            if (is_float(it.operands[i]->type) && takes_any_nan(it, i))
                it.operands[i] = loose(b, it.operands[i]).raw;
        if (it.is(Opcode::select) && is_float(it.type) && (origins_[&it] & computed) != 0) {
            const Loose yes = loose(b, it.operands[1]);
            const Loose no = loose(b, it.operands[2]);
            const Value raw = b.select(it.operands[0], yes.raw, no.raw);
            if (origins_[&it] == computed) return b.make(Opcode::canonical, it.type, {raw});
            loose_[&it] = {raw, b.select(it.operands[0], yes.flag, no.flag)};
        }
        if (!holder(it) || (origins_[holder(it)] & computed) == 0) return keep;
        const bool flagged = (origins_[holder(it)] & moved) != 0;
        if (it.type == nothing) {
            const Loose stored = loose(b, it.operands.back());
            it.operands.back() = stored.raw;
            if (flagged) b.set(flag_of(it.held), stored.flag);
            return keep;
        }
        b.append(&it);
        const Value settled = b.make(Opcode::canonical, it.type, {&it});
        if (!flagged) return settled;
        const Value flag = b.get(flag_of(it.held));
        const Value exact = b.select(flag, settled, &it);
        loose_[exact] = {&it, flag};
        return exact;
    }

    Routine& routine_;
    std::unordered_set<const Object*> arrays_;
    /// Of holders and selects.
    std::unordered_map<const void*, unsigned> origins_;
    std::unordered_map<const Instruction*, Loose> loose_;
    std::unordered_map<const Register*, Register*> flags_;
};

} // namespace

void settle_nans(Unit& unit) {
    auto sole = sole_objects(unit);
    sole.merge(sole_objects(unit, AddressSpace::local));
    for (Routine& routine : unit.routines) NanSettler(routine, sole).run();
}

} // namespace lazycl::compiler
