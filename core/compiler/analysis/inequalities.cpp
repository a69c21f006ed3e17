#include "compiler/analysis/inequalities.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace lazycl::compiler {
namespace {

// These keep all arithmetic on bounds within 128 bits.
constexpr std::int64_t largest_factor = std::int64_t{1} << 44;
constexpr std::int64_t largest_scale = std::int64_t{1} << 20;
constexpr Whole largest_unknown = Whole{1} << 64;
constexpr Whole largest_goal = Whole{1} << 96;

/// How many inequalities one bound may combine, and how many combinations it may try.
constexpr unsigned deepest_with_a_goal = 4;
constexpr unsigned deepest_without = 3;
constexpr std::size_t most_combinations = 300;

/// `fit` makes a factor of the exact number.
template <class Fit>
Linear merged_terms(Whole a, const Linear& x, Whole b, const Linear& y, Whole c, const Fit& fit) {
    Linear sum{fit(Whole{fit(a * x.constant)} + fit(b * y.constant) + c)};
    const auto* i = x.terms.data();
    const auto* j = y.terms.data();
    const auto* const x_end = i + x.terms.size();
    const auto* const y_end = j + y.terms.size();
    while (i != x_end || j != y_end) {
        const std::uint32_t unknown = i == x_end   ? j->unknown
                                      : j == y_end ? i->unknown
                                                   : std::min(i->unknown, j->unknown);
        Whole factor = 0;
        if (i != x_end && i->unknown == unknown) factor += fit(a * (i++)->factor);
        if (j != y_end && j->unknown == unknown) factor += fit(b * (j++)->factor);
        if (const std::int64_t fitted = fit(factor); fitted != 0) sum.terms.push_back({unknown, fitted});
    }
    return sum;
}

bool is_large(const Linear::Term& term) {
    return term.factor > largest_factor || term.factor < -largest_factor;
}

} // namespace

Linear wrapped_sum(std::int64_t a, const Linear& x, std::int64_t b, const Linear& y, unsigned bits) {
    return merged_terms(a, x, b, y, 0, [bits](Whole exact) -> std::int64_t {
        return bits == 32 ? static_cast<std::int32_t>(exact) : static_cast<std::int64_t>(exact);
    });
}

std::optional<Linear> exact_sum(std::int64_t a, const Linear& x, std::int64_t b, const Linear& y,
                                std::int64_t c) {
    bool fits = true;
    Linear sum = merged_terms(a, x, b, y, c, [&](Whole exact) {
        fits &= exact == static_cast<std::int64_t>(exact);
        return static_cast<std::int64_t>(exact);
    });
    if (!fits) return std::nullopt;
    return sum;
}

Whole floor_quotient(Whole a, Whole b) { return b == 1 ? a : a / b - (a % b < 0 ? 1 : 0); }

Linear Inequalities::unknown(Span span) {
    if (span.is_point() && span.low == static_cast<std::int64_t>(span.low))
        return {static_cast<std::int64_t>(span.low)};
    spans_.push_back({std::clamp(span.low, -largest_unknown, largest_unknown),
                      std::clamp(span.high, -largest_unknown, largest_unknown)});
    return {0, {{static_cast<std::uint32_t>(spans_.size() - 1), 1}}};
}

bool Inequalities::assume(const Linear& low, const Linear& high, std::int64_t gap) {
    auto x = exact_sum(1, high, -1, low, -gap);
    if (!x || std::ranges::any_of(x->terms, is_large)) return true;
    // Between integers, 4a + 4b >= 1 says that a + b >= 1.
    std::int64_t common = 0;
    for (const auto& term : x->terms) common = std::gcd(common, term.factor);
    if (common > 1) {
        for (auto& term : x->terms) term.factor /= common;
        x->constant = static_cast<std::int64_t>(floor_quotient(x->constant, common));
    }
    return assume_not_negative(*x);
}

bool Inequalities::assume_not_negative(const Linear& x) {
    const Span all = rough(x);
    if (all.high < 0) return false;
    if (all.low >= 0) return true;
    assumed_.push_back(x);
    if (x.terms.size() > 1) relations_.push_back({x});
    // No term can fall further below its own top than the whole can.
    for (const auto& [unknown, factor] : x.terms) {
        Span& own = spans_[unknown];
        const Whole room = floor_quotient(all.high, std::abs(factor));
        if (room >= own.high - own.low) continue;
        narrowings_.emplace_back(unknown, own);
        own = factor > 0 ? Span{own.high - room, own.high} : Span{own.low, own.low + room};
    }
    return true;
}

void Inequalities::forget(const Mark& mark) {
    assumed_.resize(mark.assumed);
    relations_.resize(mark.relations);
    for (; narrowings_.size() > mark.narrowings; narrowings_.pop_back())
        spans_[narrowings_.back().first] = narrowings_.back().second;
}

std::vector<Linear> Inequalities::since(const Mark& mark) const {
    return {assumed_.begin() + static_cast<std::ptrdiff_t>(mark.assumed), assumed_.end()};
}

bool Inequalities::assume_again(const std::vector<Linear>& assumed) {
    return std::ranges::all_of(assumed, [&](const Linear& x) { return assume_not_negative(x); });
}

Span Inequalities::rough(const Linear& x) const {
    Span sum{x.constant, x.constant};
    for (const auto& term : x.terms) {
        if (is_large(term)) return {};
        const Span& own = spans_[term.unknown];
        sum.low += term.factor * (term.factor > 0 ? own.low : own.high);
        sum.high += term.factor * (term.factor > 0 ? own.high : own.low);
    }
    return sum;
}

std::optional<std::int64_t> Inequalities::constant(const Linear& x) const {
    const Span all = rough(x);
    if (!all.is_point() || all.low != static_cast<std::int64_t>(all.low)) return std::nullopt;
    return static_cast<std::int64_t>(all.low);
}

Whole Inequalities::most(const Linear& x, Whole enough) {
    const Span all = rough(x);
    if (all.high <= enough || all.is_point() || all.high == boundless || relations_.empty()) return all.high;
    const std::size_t last_work = work_ + most_combinations;
    const unsigned deepest = enough == -boundless ? deepest_without : deepest_with_a_goal;
    Whole best = all.high;
    for (unsigned depth = 1; depth <= std::min<std::size_t>(deepest, relations_.size()) && best > enough;
         ++depth)
        best = std::min(best, search(x, enough, depth, last_work));
    return best;
}

Whole Inequalities::least(const Linear& x, Whole enough) {
    const Whole low = rough(x).low;
    if (low >= enough || relations_.empty()) return low;
    const auto negated = exact_sum(-1, x, 0, {});
    return negated ? -most(*negated, -enough) : low;
}

/// Adding what is not negative gives an upper bound. It adds such multiples as make an unknown vanish.
Whole Inequalities::search(const Linear& x, Whole enough, unsigned depth, std::size_t last_work) {
    Whole best = rough(x).high;
    if (depth == 0 || best == boundless) return best;
    for (auto relation = relations_.rbegin(); relation != relations_.rend(); ++relation) {
        if (relation->in_use) continue;
        std::pair<std::int64_t, std::int64_t> tried;
        for (const auto& theirs : relation->x.terms) {
            const auto ours = std::ranges::find(x.terms, theirs.unknown, &Linear::Term::unknown);
            if (ours == x.terms.end() || (ours->factor > 0) == (theirs.factor > 0)) continue;
            const std::int64_t common = std::gcd(ours->factor, theirs.factor);
            const std::pair scales{std::abs(theirs.factor) / common, std::abs(ours->factor) / common};
            if (std::exchange(tried, scales) == scales || scales.first > largest_scale) continue;
            if (best <= enough || ++work_ > last_work) return best;
            const auto sum = exact_sum(scales.first, x, scales.second, relation->x);
            if (!sum) continue;
            relation->in_use = true;
            const Whole goal = (std::clamp(enough, -largest_goal, largest_goal) + 1) * scales.first - 1;
            const Whole bound = search(*sum, goal, depth - 1, last_work);
            relation->in_use = false;
            if (bound != boundless) best = std::min(best, floor_quotient(bound, scales.first));
        }
    }
    return best;
}

} // namespace lazycl::compiler
