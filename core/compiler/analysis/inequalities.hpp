// Unknown integers, inequalities that are known to hold between them, and the bounds that follow.
#pragma once

#include <boost/container/small_vector.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace lazycl::compiler {

using Whole = __int128_t;
/// Stands for "no bound".
inline constexpr Whole boundless = Whole{1} << 120;

/// Both ends are included.
struct Span {
    Whole low = -boundless;
    Whole high = boundless;

    [[nodiscard]] bool is_point() const { return low == high; }
    [[nodiscard]] bool holds(const Span& other) const { return low <= other.low && other.high <= high; }
    [[nodiscard]] Span with(const Span& other) const {
        return {std::min(low, other.low), std::max(high, other.high)};
    }
};

/// A constant plus multiples of unknowns.
struct Linear {
    struct Term {
        std::uint32_t unknown = 0;
        std::int64_t factor = 0;
    };
    std::int64_t constant = 0;
    /// In the order of their unknowns. No factor is 0.
    boost::container::small_vector<Term, 4> terms{};
};

/// a * x + b * y, modulo 2 to the `bits`.
Linear wrapped_sum(std::int64_t a, const Linear& x, std::int64_t b, const Linear& y, unsigned bits);
/// a * x + b * y + c exactly, unless that overflows.
std::optional<Linear> exact_sum(std::int64_t a, const Linear& x, std::int64_t b, const Linear& y,
                                std::int64_t c = 0);
Whole floor_quotient(Whole a, Whole b);

class Inequalities {
public:
    /// A new unknown, or a constant if the span has only one number.
    Linear unknown(Span span);

    /// From now on, `low + gap <= high`. False if that is plainly impossible.
    bool assume(const Linear& low, const Linear& high, std::int64_t gap = 0);
    bool assume_equal(const Linear& a, const Linear& b) { return assume(a, b) && assume(b, a); }

    /// What has been assumed can be taken back as far as a mark, and assumed again.
    struct Mark {
        std::size_t assumed, relations, narrowings;
    };
    [[nodiscard]] Mark mark() const { return {assumed_.size(), relations_.size(), narrowings_.size()}; }
    void forget(const Mark& mark);
    [[nodiscard]] std::vector<Linear> since(const Mark& mark) const;
    bool assume_again(const std::vector<Linear>& assumed);

    /// From the unknowns' own spans alone, which is quick.
    [[nodiscard]] Span rough(const Linear& x) const;
    [[nodiscard]] std::optional<std::int64_t> constant(const Linear& x) const;
    /// These also combine inequalities, until the bound is `enough`.
    Whole most(const Linear& x, Whole enough = -boundless);
    Whole least(const Linear& x, Whole enough = boundless);
    Span span(const Linear& x) { return {least(x), most(x)}; }
    bool is_within(const Linear& x, const Span& span) {
        return most(x, span.high) <= span.high && least(x, span.low) >= span.low;
    }

    /// The combinations tried so far.
    [[nodiscard]] std::size_t work() const { return work_; }

private:
    bool assume_not_negative(const Linear& x);
    Whole search(const Linear& x, Whole enough, unsigned depth, std::size_t last_work);

    std::vector<Span> spans_;
    /// Each is at least 0. The relations are those of them that have several unknowns.
    std::vector<Linear> assumed_;
    struct Relation {
        Linear x;
        bool in_use = false;
    };
    std::vector<Relation> relations_;
    /// An unknown, and the span that it had before.
    std::vector<std::pair<std::uint32_t, Span>> narrowings_;
    std::size_t work_ = 0;
};

} // namespace lazycl::compiler
