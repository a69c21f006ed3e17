#include "compiler/analysis/digits.hpp"

#include "compiler/ir/rewrite.hpp"

#include <set>

namespace lazycl::compiler {
namespace {

class DigitFinder {
public:
    DigitFinder(const Routine& kernel, const Probe& probe, std::uint64_t items, std::uint64_t narrowest)
        : kernel_(kernel), probe_(probe), sources_(kernel), items_(items), narrowest_(narrowest) {
        walk(kernel.body, [&](Instruction& it) {
            if (is_integer(it.type) && it.operands.size() == 2 && it.is_pure()) visit(it);
        });
    }

    [[nodiscard]] Split split() const {
        const std::vector<std::uint64_t> cuts(std::next(cuts_.begin()), cuts_.end());
        Split found{cuts.empty() ? 0 : cuts[0], cuts.size() < 2 ? 0 : cuts[1] / cuts[0], {}};
        const auto dimension = [&](std::uint64_t cut) {
            return static_cast<std::uint8_t>(cut == 0 ? 3 : std::distance(cuts_.begin(), cuts_.find(cut)));
        };
        for (const auto& [id, span] : spans_)
            found.digits.push_back({id, dimension(span.low), dimension(span.high)});
        return found;
    }

private:
    /// The value is id % high / low. A `high` of 0 takes no remainder.
    struct Span {
        std::uint64_t low, high;
    };

    [[nodiscard]] std::optional<Span> span_of(Value value) const {
        value = without_casts(value);
        if (id_dimension(kernel_, value) == 0U) return Span{1, 0};
        const auto found = spans_.find(value->id);
        return found != spans_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// The `d` of x - x / d * d.
    [[nodiscard]] Value divisor_taken_away(const Instruction& difference) const {
        const Value product = without_casts(difference.operands[1]);
        for (unsigned i = 0; i < 2 && product->is(Opcode::multiply); ++i) {
            const Value quotient = without_casts(product->operands[i]);
            if ((quotient->is(Opcode::signed_divide) || quotient->is(Opcode::unsigned_divide)) &&
                span_of(quotient) &&
                without_casts(quotient->operands[0]) == without_casts(difference.operands[0]) &&
                sources_.of(product->operands[1 - i]) == 0 &&
                probe_.at(product->operands[1 - i], sources_) == probe_.at(quotient->operands[1], sources_))
                return quotient->operands[1];
        }
        return nullptr;
    }

    void visit(const Instruction& it) {
        const bool shifts = it.is(Opcode::shift_right) || it.is(Opcode::signed_shift_right);
        const bool divides = shifts || it.is(Opcode::signed_divide) || it.is(Opcode::unsigned_divide);
        const bool masks = it.is(Opcode::bit_and);
        const auto whole = span_of(it.operands[0]);
        if (!whole || !(divides || masks || it.is(Opcode::signed_remainder) ||
                        it.is(Opcode::unsigned_remainder) || it.is(Opcode::subtract)))
            return;
        const Value by = it.is(Opcode::subtract) ? divisor_taken_away(it) : it.operands[1];
        if (!by || sources_.of(by) != 0) return;
        std::uint64_t divisor = probe_.at(by, sources_);
        if (divisor > items_ || (masks && (divisor & (divisor + 1)) != 0) || (shifts && divisor > 30)) return;
        divisor = shifts ? std::uint64_t{1} << divisor : masks ? divisor + 1 : divisor;
        const std::uint64_t cut = whole->low * divisor;
        if (cut == 0 || cut > items_ || whole->high % cut != 0 || !add_cut(cut)) return;
        spans_[it.id] = divides ? Span{cut, whole->high} : Span{whole->low, cut};
    }

    /// There are three dimensions, and each is a whole number of the one before.
    bool add_cut(std::uint64_t cut) {
        if (cuts_.contains(cut)) return true;
        const bool fits = cuts_.size() < 3 && std::ranges::all_of(cuts_, [&](std::uint64_t other) {
                              const auto [low, high] = std::minmax(cut, other);
                              return high % low == 0 && high / low >= narrowest_;
                          });
        if (fits) cuts_.insert(cut);
        return fits;
    }

    const Routine& kernel_;
    const Probe& probe_;
    const Sources sources_;
    std::uint64_t items_, narrowest_;
    std::set<std::uint64_t> cuts_{1};
    /// By the instruction's id.
    std::map<std::uint32_t, Span> spans_;
};

} // namespace

Value without_casts(Value value) {
    while (value->is(Opcode::truncate) || value->is(Opcode::zero_extend) || value->is(Opcode::sign_extend) ||
           value->is(Opcode::at_most))
        value = value->operands[0];
    return value;
}

Split find_digits(const Routine& kernel, const Probe& probe, std::uint64_t items, std::uint64_t narrowest) {
    return DigitFinder(kernel, probe, items, narrowest).split();
}

} // namespace lazycl::compiler
