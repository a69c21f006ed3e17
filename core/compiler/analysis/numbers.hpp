// The integers and booleans of one launch, for all of its work-items at once. An integer is a sum of
// multiples of unknowns, such as the ids. It equals the kernel's only modulo the size of its type, so an
// operation that sees more than that first makes sure that the sum has not wrapped.
#pragma once

#include "compiler/analysis/inequalities.hpp"
#include "compiler/ir/ir.hpp"

namespace lazycl::compiler {

class Numbers {
public:
    /// An integer or a boolean.
    using Id = std::uint32_t;

    Numbers();

    Id add(Linear x);
    [[nodiscard]] const Linear& operator[](Id id) const { return sums_[id]; }
    Id constant(ValueType type, std::uint64_t bits);
    Id anything(ValueType type);
    /// A new unknown, for an integer that is congruent to one in `span`.
    Linear within(Span span, ValueType type);

    /// The value of a pure instruction.
    Id compute(const Instruction& it, const std::array<Id, 3>& operands);
    /// `condition ? yes : no`, where an integer's `span` has been worked out.
    Id choice(ValueType type, Id condition, Id yes, Id no, Span span);

    /// False if it is found to be impossible.
    bool assume(Id condition, bool truth);

    /// Divisions made since a mark are forgotten along with what was assumed about them.
    struct Mark {
        Inequalities::Mark known;
        std::size_t divisions;
    };
    [[nodiscard]] Mark mark() const { return {known.mark(), divisions_.size()}; }
    void forget(const Mark& mark);

    [[nodiscard]] std::size_t work() const { return work_ + known.work(); }

    Inequalities known;
    /// While set, nothing is taken to wrap. The results are then only guesses.
    bool guessing = false;
    /// While guessing: differences that were assumed not to be 0.
    std::vector<Linear> unequal;

private:
    struct Truth {
        enum class Kind : std::uint8_t { no, yes, any, negation, both, signed_less, unsigned_less, equal };
        Kind kind = Kind::any;
        ValueType compared = nothing;
        Id a = 0;
        Id b = 0;
    };
    static constexpr Id never = 0, always = 1, perhaps = 2;
    struct Choice {
        Id condition, yes, no;
    };
    struct Division {
        Id dividend;
        std::int64_t divisor;
        bool is_signed;
        Id quotient, remainder;
    };

    Id add(const Truth& truth);
    Id negation(Id a);
    Id both(Id a, Id b);
    Id either(Id a, Id b) { return negation(both(negation(a), negation(b))); }
    Id equality(ValueType type, Id a, Id b, unsigned depth);
    Id on_booleans(const Instruction& it, const std::array<Id, 3>& x);
    Id select(ValueType type, Id condition, Id yes, Id no);

    /// The same sum, if it is the number itself, read with or without a sign.
    std::optional<Linear> exact(const Linear& x, ValueType type, bool is_signed);
    /// The same, or else an unknown.
    Linear number(const Linear& x, ValueType type, bool is_signed);
    Linear product(const Linear& x, const Linear& y, ValueType type);
    /// It rounds down.
    Division divide(Id dividend, std::int64_t divisor, ValueType type, bool is_signed);
    Id quotient_or_remainder(const Instruction& it, Id x, Id y);
    Id shifted(const Instruction& it, Id x, Id y);
    Id bitwise(const Instruction& it, Id x, Id y);

    bool is_certain(Id condition);
    bool assume_order(const Truth& less, bool truth);
    bool assume_equality(const Truth& equal, bool truth);

    std::deque<Linear> sums_;
    std::vector<Truth> truths_;
    /// By the unknown that stands for it.
    std::map<std::uint32_t, Choice> choices_;
    std::vector<Division> divisions_;
    std::size_t work_ = 0;
};

} // namespace lazycl::compiler
