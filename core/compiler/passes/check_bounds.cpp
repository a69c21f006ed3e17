// Keeps the accesses that could not be proven inside their objects. A work-item keeps its first stray access
// in registers and writes it out when it ends, so a check has no branch and leaves no barrier out.
//
//     v1 = load x[4 * i]             ok = i < size of x / 4
//                              ->    v1 = select ok (load x[4 * (select ok i 0)]) 0
//                                    if not ok and stray == 0: set stray SITE, set position i
//                                    ...
//                                    if stray != 0 and the record is still empty: fill it in
#include "compiler/analysis/sites.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <cstddef>
#include <utility>

namespace lazycl::compiler {
namespace {

class BoundsChecker {
public:
    BoundsChecker(Unit& unit, const Checks& checks, const Target& target)
        : unit_(unit), kernel_(unit.root()), checks_(checks), may_race_(!target.finds_races),
          sites_(sites_of(unit)), sized_(checks.sized),
          // An object, so that functions can share it. It mostly ends up in registers.
          state_(unit.new_object({.name = "stray", .bytes = sizeof(FaultRecord) + 8 * sized_.size()})) {
        for (const Instruction* site : sites_) {
            numbers_[site] = indexings_.size();
            indexings_.push_back(indexing_of(*site));
        }
    }

    void run() {
        for (Routine& routine : unit_.routines) {
            replaced_.assign(routine.instructions.size(), nullptr);
            if (check(routine, routine.body)) faulting_.push_back(&routine);
        }
        const Region work = std::exchange(kernel_.body, {});
        Builder b(kernel_);
        Address record;
        if (checks_.records) {
            record = b.start_of(unit_.new_object({.name = "faults", .space = AddressSpace::global}));
            kernel_.parameters.push_back({.object = record.tag->object()});
            record.offset = kernel_.add_word();
            record.alignment = alignof(FaultRecord);
        }
        b.clear(state_);
        for (std::size_t i = 0; i < sized_.size(); ++i)
            b.store(state(b, sizeof(FaultRecord) + 8 * i), kernel_.add_word(), 8);
        for (Instruction* it : work) b.append(it);
        if (uses_[0]) report(b, record, forgiven);
        if (uses_[1]) report(b, record, fatal);
        unit_.checked = true;
    }

private:
    static constexpr std::size_t forgiven = offsetof(FaultRecord, forgiven);
    static constexpr std::size_t fatal = offsetof(FaultRecord, fatal);

    /// One test serves the lanes of a vector, the members of a struct, and both halves of `x[i] += y`.
    struct Test {
        Check check;
        const Object* object;
        Value position;
        bool is_signed;
        /// The stride, or else the bytes of the access.
        std::uint64_t unit;
        Value inside = nullptr;
        std::array<bool, 2> noted{};
    };

    [[nodiscard]] Value current(Value value) const {
        return replaced_[value->id] ? replaced_[value->id] : value;
    }

    Address state(Builder& b, std::size_t offset) { return b.moved(b.start_of(state_), offset); }

    Value size_of(Builder& b, const Object* object) {
        const auto parameter = sizing_parameter(kernel_, object);
        if (!parameter) return b.constant(i64, object->bytes);
        return b.load(
            state(b, sizeof(FaultRecord) + 8 * (std::ranges::find(sized_, *parameter) - sized_.begin())), i64,
            8);
    }

    /// `limit` of the size of the object that the pointer is into, or 0 if there is none.
    Value limit_of(Builder& b, const Instruction& access, const std::function<Value(Value)>& limit) {
        Value result = access.access.may_be_null || access.objects.empty() ? b.constant(i64, 0) : nullptr;
        for (const Choice& choice : access.objects) {
            const Value own = limit(size_of(b, choice.object));
            result = result ? b.select(b.equals(access.operands[1], choice.tag), own, result) : own;
        }
        return result;
    }

    Test& test_of(Builder& b, const Instruction& access, Check check) {
        Test test{check, has_tag(access) ? nullptr : access.object(), access.operands[0], false,
                  access.access.bytes};
        if (const auto& indexing = indexings_[numbers_.at(&access)]; indexing && check == Check::by_index)
            test = {check, test.object, current(indexing->index), indexing->is_signed, indexing->stride};
        constexpr std::size_t remembered = 32;
        for (Test& made : std::span(tests_).last(std::min(tests_.size(), remembered)))
            if (test.object &&
                std::tie(made.check, made.object, made.position, made.is_signed, made.unit) ==
                    std::tie(test.check, test.object, test.position, test.is_signed, test.unit))
                return made;
        const Value limit = limit_of(b, access, [&](Value size) {
            if (check == Check::by_index) return b.with(Opcode::unsigned_divide, size, test.unit);
            const Value starts = b.with(Opcode::subtract, size, test.unit - 1);
            if (check == Check::by_offset) return starts;
            return b.select(b.below(size, b.constant(i64, test.unit)), b.constant(i64, 0), starts);
        });
        test.inside = b.below(test.position, b.bits_as(limit, test.position->type));
        return tests_.emplace_back(test);
    }

    void note(Builder& b, const Instruction& access, const Test& test, std::size_t stray) {
        const Value is_first =
            b.apply(Opcode::bit_and, b.negation(test.inside), b.equals(b.load(state(b, stray), i32, 4), 0));
        const auto keep_first = [&](std::size_t field, Value value) {
            const Address place = state(b, stray + field);
            const unsigned bytes = bits_of(value->type) / 8;
            b.store(place, b.select(is_first, value, b.load(place, value->type, bytes)), bytes);
        };
        const std::size_t code = 2 * (numbers_.at(&access) + 1) + (test.check == Check::by_index ? 1 : 0);
        keep_first(offsetof(Stray, code), b.constant(i32, code));
        keep_first(offsetof(Stray, position), test.position);
        if (has_tag(access)) keep_first(offsetof(Stray, tag), access.operands[1]);
    }

    /// The same access, unwatched, at another offset.
    static Value access_at(Builder& b, Instruction access, Value offset) {
        if (access.objects.empty()) return access.type == nothing ? nullptr : b.constant(access.type, 0);
        access.operands[0] = offset;
        if (access.object()) access.operands[1] = b.constant(i32, 0);
        access.access.location = 0;
        return b.emit(std::move(access));
    }

    /// The bytes of a load that lie inside, with zeros for the others.
    Value load_part(Builder& b, const Instruction& load) {
        const ValueType word = integer_of(load.access.bytes);
        Register* bits = b.routine.new_register(word, "part");
        b.set(bits, b.constant(word, 0));
        const Value size = limit_of(b, load, std::identity());
        b.count(b.constant(i64, 0), b.constant(i64, load.access.bytes), nullptr, {.unroll = 1}, [&](Value n) {
            const Value offset = b.add(load.operands[0], n);
            b.if_(b.below(offset, size), [&] {
                Instruction byte = load;
                byte.type = i32;
                byte.access.bytes = byte.access.alignment = 1;
                const Value shift = b.bits_as(b.with(Opcode::multiply, n, 8), word);
                const Value placed =
                    b.apply(Opcode::shift_left, b.bits_as(access_at(b, byte, offset), word), shift);
                b.set(bits, b.apply(Opcode::bit_or, b.get(bits), placed));
            });
        });
        return b.bits_as(b.get(bits), load.type);
    }

    Value guarded(Builder& b, const Instruction& access, const Test& test) {
        const auto offset_of = [&](Value position) {
            const auto& indexing = indexings_[numbers_.at(&access)];
            if (!indexing || test.check != Check::by_index) return position;
            const Value start = b.with(Opcode::multiply, b.bits_as(position, i64), test.unit);
            return b.with(Opcode::add, start, indexing->rest);
        };
        if (access.is(Opcode::load) && test.check != Check::by_bytes) {
            const Value safe = b.select(test.inside, test.position, b.constant(test.position->type, 0));
            return b.select(test.inside, access_at(b, access, offset_of(safe)), b.constant(access.type, 0));
        }
        Register* result = access.type == nothing ? nullptr : b.routine.new_register(access.type);
        const auto inside = [&] {
            const Value value = access_at(b, access, offset_of(test.position));
            if (result) b.set(result, value);
        };
        b.if_(test.inside, inside, [&] {
            if (result)
                b.set(result, access.is(Opcode::load) ? load_part(b, access) : b.constant(access.type, 0));
        });
        return result ? b.get(result) : nullptr;
    }

    /// Whether the region may have a fatal fault.
    bool check(Routine& routine, Region& region) {
        const std::size_t outer_tests = tests_.size();
        // What a branch has noted, the code after it has not.
        std::vector<std::array<bool, 2>> noted_outside;
        for (const Test& test : tests_) noted_outside.push_back(test.noted);
        bool may_fault = false;
        Builder b(routine, region);
        for (Instruction* it : std::exchange(region, {})) {
            for (Value& operand : it->operands) operand = current(operand);
            if (it->is_watched()) {
                may_fault |= check(b, *it, replaced_[it->id]);
                continue;
            }
            const bool leaves = it->is(Opcode::loop) && is_left_at_a_fault(*it);
            bool faults = std::ranges::find(faulting_, it->callee) != faulting_.end();
            for (Region& inner : it->regions) faults |= check(routine, inner);
            if (leaves && faults)
                b.within(it->regions[0], [&] {
                    b.if_(b.equals(b.load(state(b, fatal), i32, 4), 0), {}, [&] { b.act(Opcode::break_); });
                });
            may_fault |= faults;
            b.append(it);
        }
        tests_.erase(tests_.begin() + static_cast<std::ptrdiff_t>(outer_tests), tests_.end());
        for (std::size_t i = 0; i < outer_tests; ++i) tests_[i].noted = noted_outside[i];
        return may_fault;
    }

    bool check(Builder& b, const Instruction& access, Value& result) {
        const Check check = checks_.sites[numbers_.at(&access)];
        if (check == Check::none) {
            result = access_at(b, access, access.operands[0]);
            return false;
        }
        Test& test = test_of(b, access, check);
        const bool is_fatal = !access.is(Opcode::load) || checks_.bounds == Bounds::fault;
        if ((is_fatal || checks_.bounds != Bounds::zero) &&
            !std::exchange(test.noted[is_fatal ? 1 : 0], true)) {
            note(b, access, test, is_fatal ? fatal : forgiven);
            uses_[is_fatal ? 1 : 0] = true;
        }
        result = guarded(b, access, test);
        return is_fatal;
    }

    void report(Builder& b, const Address& record, std::size_t stray) {
        const Value code = b.load(state(b, stray), i32, 4);
        const auto fill_in = [&] {
            for (const std::size_t field :
                 {offsetof(Stray, tag), offsetof(Stray, position), offsetof(Stray, position) + 4})
                b.store(b.moved(record, stray + field), b.load(state(b, stray + field), i32, 4), 4);
            for (unsigned d = 0; d < checks_.dimensions; ++d)
                b.store(b.moved(record, stray + offsetof(Stray, item) + 8 * d),
                        kernel_.ask({Builtin::get_global_id, d}), 8);
        };
        const auto claim = [&] {
            Instruction exchange = b.access(Opcode::atomic, b.moved(record, stray), 4);
            exchange.type = i32;
            exchange.builtin = Builtin::atomic_cmpxchg;
            exchange.operands.insert(exchange.operands.end(), {b.constant(i32, 0), code});
            b.if_(b.equals(b.emit(std::move(exchange)), 0), fill_in);
        };
        // Looking first spares a million work-items from queueing for the atomic. The look races with it, and
        // whichever value it sees will do.
        b.if_(b.equals(code, 0), {}, [&] {
            if (may_race_)
                b.if_(b.equals(b.load(b.moved(record, stray), i32, 4), 0), claim);
            else
                claim();
        });
    }

    Unit& unit_;
    Routine& kernel_;
    const Checks& checks_;
    const bool may_race_;
    const std::vector<Instruction*> sites_;
    const std::vector<std::uint32_t>& sized_;
    /// By site, as they were before any load that they depend on was replaced.
    std::vector<std::optional<Indexing>> indexings_;
    /// A `FaultRecord` of the work-item's own, and then the sizes of the buffers.
    Object* const state_;
    std::unordered_map<const Instruction*, std::size_t> numbers_;
    /// By the ids of the current routine's instructions.
    std::vector<Value> replaced_;
    /// Those that the current instruction can see.
    std::vector<Test> tests_;
    std::vector<const Routine*> faulting_;
    /// Whether anything is noted as forgiven, and as fatal.
    std::array<bool, 2> uses_{};
};

} // namespace

void check_bounds(Unit& unit, const Checks& checks, const Target& target) {
    BoundsChecker(unit, checks, target).run();
}

} // namespace lazycl::compiler
