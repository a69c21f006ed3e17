#include "clc/analysis/symbolic.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

constexpr std::size_t most_fits = 16;

/// From here on the number itself matters, and not just its low bits.
void require_fit(Symbolic& into, const MaybePolynomial& value, Scalar type) {
    const auto constant = constant_of(value);
    if (!value || type == Scalar::i64 || (constant && *constant >= 0 && *constant < 128)) return;
    add_fits(into.fits, {{*value, type}});
}

Symbolic unless_unwieldy(Symbolic result) {
    if (result.fits.size() > most_fits) return {};
    return result;
}

/// The guards for `difference >= least`, if they bound one axis or none.
Guards at_least(const MaybePolynomial& difference, std::int64_t least) {
    const auto guard = minus(difference, constant_polynomial(least));
    if (!guard) return {};
    const auto axes = std::count_if(guard->begin(), guard->end(), [](auto& t) { return t.axis != no_axis; });
    if (axes > 1) return {};
    if (axes == 1) {
        const Term& term = guard->back();
        if (term.factors[0] != no_factor || (term.coefficient != 1 && term.coefficient != -1)) return {};
    }
    return std::vector<Polynomial>{*guard};
}

Guards both_guards(Guards a, const Guards& b) {
    if (!a || !b || a->size() + b->size() > most_fits) return {};
    a->insert(a->end(), b->begin(), b->end());
    return a;
}

} // namespace

void add_fits(std::vector<Fit>& fits, const std::vector<Fit>& more) {
    for (const Fit& fit : more)
        if (std::find(fits.begin(), fits.end(), fit) == fits.end()) fits.push_back(fit);
}

Symbolic symbolic_convert(Symbolic a, Scalar from, Scalar to) {
    if (!is_integer(from) || !is_integer(to)) return {};
    // 0 and 1 are themselves in every type.
    if (a.when[0] || a.when[1]) return a;
    if (to == Scalar::boolean)
        return symbolic_compare(Operator::not_equal, std::move(a), {Polynomial{}}, from);
    if (size_of(to) > size_of(from)) require_fit(a, a.value, from);
    return unless_unwieldy(std::move(a));
}

Symbolic symbolic_binary(Operator op, Symbolic a, const Symbolic& b, Scalar type) {
    Symbolic result{.fits = std::move(a.fits)};
    add_fits(result.fits, b.fits);
    if (op == Operator::add) result.value = plus(a.value, b.value);
    if (op == Operator::subtract) result.value = minus(a.value, b.value);
    if (op == Operator::multiply) result.value = times(a.value, b.value);
    if (const auto count = constant_of(b.value); op == Operator::shift_left && count) {
        const auto bits = *count & (8 * size_of(type) - 1);
        if (bits < 63) result.value = times(a.value, constant_polynomial(std::int64_t{1} << bits));
    }
    return result.value ? unless_unwieldy(std::move(result)) : Symbolic{};
}

Symbolic symbolic_compare(Operator op, Symbolic a, const Symbolic& b, Scalar type) {
    if (!is_integer(type) || !a.value || !b.value) return {};
    Symbolic result{.fits = std::move(a.fits)};
    add_fits(result.fits, b.fits);
    require_fit(result, a.value, type);
    require_fit(result, b.value, type);
    const auto above = minus(a.value, b.value);
    const auto below = minus(b.value, a.value);
    switch (op) {
    case Operator::less: result.when = {at_least(above, 0), at_least(below, 1)}; break;
    case Operator::less_equal: result.when = {at_least(above, 1), at_least(below, 0)}; break;
    case Operator::greater: result.when = {at_least(below, 0), at_least(above, 1)}; break;
    case Operator::greater_equal: result.when = {at_least(below, 1), at_least(above, 0)}; break;
    default: result.when[op == Operator::equal] = both_guards(at_least(above, 0), at_least(below, 0));
    }
    return unless_unwieldy(std::move(result));
}

Symbolic symbolic_logical(Operator op, Symbolic a, const Symbolic& b) {
    Symbolic result{.fits = std::move(a.fits)};
    add_fits(result.fits, b.fits);
    const bool needs_both = op == Operator::logical_and;
    result.when[needs_both] = both_guards(std::move(a.when[needs_both]), b.when[needs_both]);
    return unless_unwieldy(std::move(result));
}

Symbolic symbolic_move(Symbolic pointer, const Symbolic& count, std::int64_t bytes) {
    pointer.value = plus(pointer.value, times(count.value, constant_polynomial(bytes)));
    add_fits(pointer.fits, count.fits);
    return unless_unwieldy(std::move(pointer));
}

Symbolic symbolic_query(Builtin query, const Symbolic& dimension) {
    const auto d = constant_of(dimension.value);
    if (!d || *d < 0 || *d > 2 || !dimension.fits.empty()) return {};
    switch (query) {
    case Builtin::get_global_id: return {axis_polynomial(global_id + *d)};
    case Builtin::get_local_id: return {axis_polynomial(local_id + *d)};
    case Builtin::get_group_id: return {axis_polynomial(group_id + *d)};
    case Builtin::get_global_size: return {factor_polynomial(global_size + *d)};
    case Builtin::get_enqueued_local_size:
    case Builtin::get_local_size: return {factor_polynomial(local_size + *d)};
    case Builtin::get_num_groups: return {factor_polynomial(group_count + *d)};
    default: return {factor_polynomial(global_offset + *d)};
    }
}

} // namespace lazycl::clc
