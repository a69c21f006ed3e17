// The built-in functions of OpenCL C 2.0 that are spelt out in others, or whose forms no shape describes.
#include "clc/parse/checker.hpp"

namespace lazycl::clc {

class LaterCall {
public:
    LaterCall(Checker& checker, const BuiltinInfo& row, const Exprs& arguments, Location at)
        : checker_(checker), row_(row), given_(arguments), at_(at) {}

    const Expr* resolve() {
        using enum Builtin;
        switch (row_.id) {
        case to_global: return narrowed(row_.id, AddressSpace::global);
        case to_local: return narrowed(row_.id, AddressSpace::local);
        case to_private: return narrowed(row_.id, AddressSpace::private_);
        case get_fence:
            return checker_.conditional(narrowed(to_local, AddressSpace::local), number(1), number(2), at_);
        case work_group_barrier: return fence(barrier, 1, 2);
        case sub_group_barrier: return fence(row_.id, 1, 2);
        case atomic_work_item_fence: return fence(mem_fence, 3, 3);
        case work_group_all: return vote(work_group_reduce_min);
        case work_group_any: return vote(work_group_reduce_max);
        case sub_group_all: return vote(sub_group_reduce_min);
        case sub_group_any: return vote(sub_group_reduce_max);
        case work_group_broadcast: return broadcast();
        case sub_group_shuffle: return shuffled(Operator::none);
        case sub_group_shuffle_xor: return shuffled(Operator::bit_xor);
        case sub_group_shuffle_up: return shuffled(Operator::subtract);
        case sub_group_shuffle_down: return shuffled(Operator::add);
        default: break;
        }
        if (row_.group == BuiltinGroup::collective) {
            expect_count(1, 1);
            require(given_[0]->type->is_scalar());
            return collective(row_.id, {given_[0]});
        }
        if (row_.name.starts_with("atomic_")) return atomic();
        if (row_.group != BuiltinGroup::composed) return nullptr;
        expect_count(0, 0);
        if (row_.id == get_global_linear_id) return global_linear_id();
        if (row_.id == get_local_linear_id) return local_linear_id();
        return checker_.convert(sub_group_query(), numeric_type(Scalar::u32));
    }

private:
    void require(bool condition) const {
        if (!condition) checker_.fail(at_, "no form of '{}' takes ({})", row_.name, types_);
    }

    void expect_count(std::size_t least, std::size_t most) const {
        if (given_.size() >= least && given_.size() <= most) return;
        checker_.fail(at_, "'{}' takes {}{} argument(s), but {} came", row_.name, least,
                      least == most ? "" : fmt::format(" to {}", most), given_.size());
    }

    const Expr* number(std::uint32_t value) {
        return checker_.constant(numeric_type(Scalar::u32), value, at_);
    }
    const Expr* apply(Operator op, const Expr* a, const Expr* b) { return checker_.binary(op, a, b, at_); }
    const Expr* call(std::string_view name, Exprs operands) {
        return checker_.call_builtin(name, std::move(operands), at_);
    }
    const Expr* converted(const Expr* argument, Scalar scalar) {
        require(argument->type->is_scalar());
        return checker_.convert(argument, numeric_type(scalar));
    }

    Expr node(Builtin builtin, const CType* type, Exprs operands) const {
        return {.kind = ExprKind::builtin,
                .builtin = builtin,
                .has_effects = true,
                .location = at_,
                .type = type,
                .operands = std::move(operands)};
    }

    /// Evaluates it now, into a variable whose value may then be taken more than once.
    const Variable& saved(const Expr* value) {
        first_.push_back(checker_.temporary(value->type, {{0, value}}, at_));
        return *first_.back()->variable;
    }
    const Expr* value_of(const Variable& variable) {
        return checker_.value(checker_.variable(variable, at_));
    }

    /// After all that was saved.
    const Expr* finish(const Expr* result) {
        for (; !first_.empty(); first_.pop_back()) result = checker_.comma(first_.back(), result, at_);
        return result;
    }

    /// The arguments from `count` on are orders and scopes, which matter only for their side effects.
    void drop_options(std::size_t count) {
        bool have_effects = false;
        for (std::size_t i = count; i < given_.size(); ++i) {
            require(given_[i]->type->is_scalar() && is_integer(given_[i]->type->scalar));
            have_effects |= given_[i]->has_effects;
        }
        for (std::size_t i = 0; have_effects && i < given_.size(); ++i)
            given_[i] = value_of(saved(given_[i]));
        given_.resize(count);
    }

    const Expr* narrowed(Builtin builtin, AddressSpace space) {
        expect_count(1, 1);
        const CType& from = *given_[0]->type;
        require(from.is_pointer());
        const auto pointer_into = [&](AddressSpace into) {
            return checker_.program_.types.pointer(from.element,
                                                   {into, from.pointee.is_const, from.pointee.is_volatile});
        };
        Expr made = node(builtin, pointer_into(space),
                         {checker_.convert_pointer(given_[0], pointer_into(AddressSpace::generic))});
        made.has_effects = false;
        return checker_.make(std::move(made));
    }

    const Expr* fence(Builtin builtin, std::size_t least, std::size_t most) {
        expect_count(least, most);
        drop_options(1);
        return finish(checker_.make(node(builtin, void_type(), {converted(given_[0], Scalar::u32)})));
    }

    // Ids.

    const Expr* ask(std::string_view query, unsigned dimension) { return call(query, {number(dimension)}); }

    /// `x + width * (y + height * z)`, where `id(d)` gives each of the first `dimensions`.
    template <class Id>
    const Expr* linear(std::string_view size, Id id, unsigned dimensions = 3) {
        const Expr* result = id(dimensions - 1);
        for (unsigned d = dimensions - 1; d-- > 0;)
            result = apply(Operator::add, id(d), apply(Operator::multiply, ask(size, d), result));
        return result;
    }

    const Expr* global_linear_id() {
        return linear("get_global_size", [&](unsigned d) {
            return apply(Operator::subtract, ask("get_global_id", d), ask("get_global_offset", d));
        });
    }

    const Expr* local_linear_id() {
        return linear("get_local_size", [&](unsigned d) { return ask("get_local_id", d); });
    }

    const Expr* sub_group_local_id() {
        return apply(Operator::remainder, converted(local_linear_id(), Scalar::u32), number(sub_group_items));
    }

    const Expr* sub_group_query() {
        using enum Operator;
        const auto items = [&](std::string_view size) {
            return converted(apply(multiply, apply(multiply, ask(size, 0), ask(size, 1)), ask(size, 2)),
                             Scalar::u32);
        };
        const auto count = [&](std::string_view size) {
            return apply(divide, apply(add, items(size), number(sub_group_items - 1)),
                         number(sub_group_items));
        };
        const auto id = [&] {
            return apply(divide, converted(local_linear_id(), Scalar::u32), number(sub_group_items));
        };
        switch (row_.id) {
        case Builtin::get_max_sub_group_size: return number(sub_group_items);
        case Builtin::get_num_sub_groups: return count("get_local_size");
        case Builtin::get_enqueued_num_sub_groups: return count("get_enqueued_local_size");
        case Builtin::get_sub_group_id: return id();
        case Builtin::get_sub_group_local_id: return sub_group_local_id();
        default:
            return call("min", {apply(subtract, items("get_local_size"),
                                      apply(multiply, id(), number(sub_group_items))),
                                number(sub_group_items)});
        }
    }

    // Work-groups and sub-groups.

    const Expr* collective(Builtin builtin, Exprs operands) {
        require(operands[0]->type->is_numeric());
        if (operands[0]->type->scalar == Scalar::boolean) operands[0] = converted(operands[0], Scalar::i32);
        const CType* type = operands[0]->type;
        return checker_.make(node(builtin, type, std::move(operands)));
    }

    const Expr* vote(Builtin reduction) {
        expect_count(1, 1);
        return collective(reduction, {checker_.condition(converted(given_[0], Scalar::i32))});
    }

    const Expr* broadcast() {
        expect_count(2, 4);
        const auto id = [&](unsigned d) { return converted(given_[1 + d], Scalar::u64); };
        return collective(row_.id, {given_[0], linear("get_local_size", id, given_.size() - 1)});
    }

    const Expr* shuffled(Operator op) {
        expect_count(2, 2);
        const Expr* index = converted(converted(given_[1], Scalar::u32), Scalar::u64);
        if (op != Operator::none) index = apply(op, sub_group_local_id(), index);
        return collective(Builtin::sub_group_shuffle, {given_[0], index});
    }

    // Atomics.

    const Expr* as(const Expr* value, const CType* type) {
        return call(fmt::format("as_{}", name_of(type->scalar)), {value});
    }

    /// The first argument as a pointer to `type`.
    const Expr* object(const CType* type) {
        return checker_.convert_pointer(given_[0],
                                        checker_.program_.types.pointer(type, given_[0]->type->pointee));
    }

    const Expr* update(Builtin builtin, const CType* type, Exprs operands) {
        operands.insert(operands.begin(), object(type));
        Expr made = node(builtin, type, std::move(operands));
        made.fenced = fenced_;
        return checker_.make(std::move(made));
    }

    /// It compares bits, and never fails without cause.
    const Expr* compare_exchange(const CType* type, const CType* word) {
        const CType& expected_type = *given_[1]->type;
        require(expected_type.is_pointer() && expected_type.element->is_scalar() &&
                expected_type.element->size == type->size &&
                is_float(expected_type.element->scalar) == is_float(type->scalar));
        given_[0] = value_of(saved(given_[0]));
        const Variable& expected = saved(given_[1]);
        const Variable& desired = saved(as(converted(given_[2], type->scalar), word));
        const Variable& hoped = saved(as(checker_.deref(value_of(expected), at_), word));
        const Variable& found =
            saved(update(Builtin::atomic_cmpxchg, word, {value_of(hoped), value_of(desired)}));
        const Expr* told = checker_.assign(checker_.deref(value_of(expected), at_),
                                           as(value_of(found), expected_type.element), at_);
        return checker_.condition(
            checker_.conditional(apply(Operator::equal, value_of(found), value_of(hoped)), number(1),
                                 checker_.comma(told, number(0), at_), at_));
    }

    const Expr* fetch(const CType* type, const Expr* operand) {
        using enum Builtin;
        if (is_float(type->scalar)) {
            require(row_.id != atomic_fetch_and && row_.id != atomic_fetch_or && row_.id != atomic_fetch_xor);
            if (row_.id != atomic_fetch_sub) return update(row_.id, type, {operand});
            return update(atomic_fetch_add, type, {checker_.unary(Operator::negate, operand, at_)});
        }
        const std::string_view operation =
            info(row_.id).name.substr(std::string_view("atomic_fetch_").size());
        return update(find_builtin(fmt::format("atomic_{}", operation))->id, type, {operand});
    }

    const Expr* atomic() {
        using enum Builtin;
        const bool compares = row_.id == atomic_compare_exchange_strong;
        const bool on_flag = row_.id == atomic_flag_test_and_set || row_.id == atomic_flag_clear;
        const std::size_t count = compares ? 3 : on_flag || row_.id == atomic_load ? 1 : 2;
        const std::size_t orders = !row_.name.ends_with("_explicit") ? 0 : compares ? 2 : 1;
        expect_count(count + orders, count + orders + (orders != 0));
        fenced_ = orders == 0 || given_[count]->kind != ExprKind::constant || given_[count]->bits != 0;
        drop_options(count);

        const CType& pointer = *given_[0]->type;
        require(pointer.is_pointer() && pointer.element->is_scalar() && pointer.element->size >= 4);
        if (row_.id == atomic_init)
            return finish(checker_.cast(checker_.assign(checker_.deref(given_[0], at_), given_[1], at_),
                                        void_type(), at_));
        require(pointer.pointee.space != AddressSpace::private_ &&
                pointer.pointee.space != AddressSpace::constant && !pointer.pointee.is_const);
        const CType* type = pointer.element;
        const CType* word = is_float(type->scalar) ? numeric_type(integer_scalar(type->size, false)) : type;
        if (compares) return finish(compare_exchange(type, word));
        if (row_.id == atomic_load) return finish(as(update(row_.id, word, {}), type));

        const Expr* operand =
            converted(on_flag ? number(row_.id == atomic_flag_test_and_set) : given_[1], type->scalar);
        if (row_.id == atomic_store || row_.id == atomic_flag_clear)
            return finish(checker_.cast(update(atomic_store, word, {as(operand, word)}), void_type(), at_));
        if (on_flag) return finish(checker_.condition(update(atomic_xchg, type, {operand})));
        if (row_.id == atomic_exchange)
            return finish(as(update(atomic_xchg, word, {as(operand, word)}), type));
        return finish(fetch(type, operand));
    }

    Checker& checker_;
    const BuiltinInfo& row_;
    Exprs given_;
    Location at_;
    /// Folding changes a constant in place, and a message should show the types that were written.
    const std::string types_ = type_list(given_);
    Exprs first_;
    bool fenced_ = false;
};

const Expr* Checker::call_later(const BuiltinInfo& row, const Exprs& arguments, Location at) {
    if (version < 200 || !is_later_name(row.name)) return nullptr;
    if (!function) fail(at, "'{}' can be called only in a function", row.name);
    return LaterCall(*this, row, arguments, at).resolve();
}

} // namespace lazycl::clc
