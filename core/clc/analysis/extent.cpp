#include "clc/analysis/analysis.hpp"
#include "clc/analysis/walk.hpp"
#include "clc/kernel.hpp"

#include <algorithm>
#include <limits>

namespace lazycl::clc {
namespace {

constexpr std::int64_t int64_top = std::numeric_limits<std::int64_t>::max();

/// Both ends are included.
struct Interval {
    std::int64_t low;
    std::int64_t high;
};

/// The values that the axes take in one launch where an access happens.
class AccessBox {
public:
    AccessBox(const Analysis& analysis, const ForkSize& fork, std::span<const std::uint64_t> values)
        : analysis_(analysis), fork_(fork), values_(values) {}

    /// False if the access never happens, or if its arithmetic wraps.
    bool enter(const Access& access) {
        for (const Polynomial& guard : access.guards) narrow(guard);
        return hold(access.fits);
    }

    bool hold(const std::vector<Fit>& fits) {
        for (const Fit& fit : fits) {
            const Interval values = range(fit.value);
            const unsigned bits = 8 * size_of(fit.type) - (is_signed(fit.type) ? 1 : 0);
            const std::int64_t top = bits >= 63 ? int64_top : (std::int64_t{1} << bits) - 1;
            failed_ |= values.high > top || values.low < (is_signed(fit.type) ? -top - 1 : 0);
        }
        return !failed_;
    }

    [[nodiscard]] bool failed() const { return failed_; }

    Interval range(const Polynomial& polynomial) {
        Interval total{0, 0};
        for_each_slope(polynomial, [&](unsigned axis, std::int64_t slope) {
            const Interval values = interval(axis);
            total.low = add(total.low, multiply(slope, slope < 0 ? values.high : values.low));
            total.high = add(total.high, multiply(slope, slope < 0 ? values.low : values.high));
        });
        return total;
    }

    /// How many bytes from the lowest one are touched without a gap.
    std::int64_t contiguous_bytes(const Access& access) {
        auto covered = static_cast<std::int64_t>(access.bytes);
        for (unsigned used = 1U << no_axis, before = 0; std::exchange(before, used) != used;) {
            for_each_slope(access.offset, [&](unsigned axis, std::int64_t slope) {
                const std::int64_t stride = multiply(slope, slope < 0 ? -1 : 1);
                if ((used >> axis & 1) != 0 || stride > covered) return;
                const Interval values = interval(axis);
                covered = add(covered, multiply(stride, add(values.high, multiply(values.low, -1))));
                used |= 1U << axis;
            });
        }
        return failed_ ? 0 : covered;
    }

    std::int64_t add(std::int64_t a, std::int64_t b) {
        failed_ |= __builtin_add_overflow(a, b, &a);
        return a;
    }

private:
    std::int64_t multiply(std::int64_t a, std::int64_t b) {
        failed_ |= __builtin_mul_overflow(a, b, &a);
        return a;
    }

    std::int64_t factor(unsigned which) {
        if (which >= scalar_parameter) {
            const unsigned position = which - scalar_parameter;
            return integer_value(values_[position], analysis_.parameters[position].integer);
        }
        if (which >= global_offset) return fork_.offset[which - global_offset];
        if (which < local_size) return fork_.global[which - global_size];
        const unsigned d = (which - local_size) % 3;
        // Nothing is certain of groups that differ in size.
        failed_ = failed_ || fork_.local[d] == 0 || fork_.global[d] % fork_.local[d] != 0;
        return which < group_count || failed_ ? fork_.local[d] : fork_.global[d] / fork_.local[d];
    }

    std::int64_t product(const Term& term) {
        std::int64_t result = term.coefficient;
        for (const unsigned which : term.factors) {
            if (which == no_factor) break;
            result = multiply(result, factor(which));
        }
        return result;
    }

    template <class Visit>
    void for_each_slope(const Polynomial& polynomial, Visit visit) {
        for (auto term = polynomial.begin(); term != polynomial.end();) {
            const unsigned axis = term->axis;
            std::int64_t slope = 0;
            for (; term != polynomial.end() && term->axis == axis; ++term) slope = add(slope, product(*term));
            visit(axis, slope);
        }
    }

    Interval interval(unsigned axis) {
        if (axis == no_axis) return {1, 1};
        if ((narrowed_ >> axis & 1) != 0) return intervals_[axis];
        if (axis >= counter) return {-int64_top, int64_top};
        if (axis >= local_id) return {0, add(factor(local_size + axis - local_id), -1)};
        const std::int64_t first = factor(global_offset + axis - global_id);
        return {first, add(first, add(factor(global_size + axis - global_id), -1))};
    }

    void narrow(const Polynomial& guard) {
        std::int64_t rest = 0;
        for (const Term& term : guard)
            if (term.axis == no_axis) rest = add(rest, product(term));
        if (guard.empty() || guard.back().axis == no_axis) {
            failed_ |= rest < 0;
            return;
        }
        const unsigned axis = guard.back().axis;
        Interval values = interval(axis);
        if (guard.back().coefficient > 0)
            values.low = std::max(values.low, multiply(rest, -1));
        else
            values.high = std::min(values.high, rest);
        failed_ |= values.low > values.high;
        intervals_[axis] = values;
        narrowed_ |= 1U << axis;
    }

    const Analysis& analysis_;
    const ForkSize& fork_;
    std::span<const std::uint64_t> values_;
    /// Only those with a bit in `narrowed_` are set.
    std::array<Interval, axis_count> intervals_;
    unsigned narrowed_ = 0;
    bool failed_ = false;
};

} // namespace

Extent extent(const Kernel& kernel, std::size_t parameter, const ForkSize& fork,
              std::span<const std::uint64_t> values) {
    Extent result;
    if (!kernel.analysis || fork.items() == 0) return result;
    const ParameterUse& use = kernel.analysis->parameters[parameter];
    const bool reads_contents =
        use.reads_contents || !AccessBox(*kernel.analysis, fork, values).hold(use.reloads_if);
    for (const Access& access : use.certain) {
        AccessBox box(*kernel.analysis, fork, values);
        if (!box.enter(access)) continue;
        const Interval starts = box.range(access.offset);
        const std::int64_t end = box.add(starts.high, access.bytes);
        if (box.failed()) continue;
        result.low = std::min(result.low, starts.low);
        result.high = std::max(result.high, end);
        if (access.is_store) {
            result.low_store = std::min(result.low_store, starts.low);
            result.high_store = std::max(result.high_store, end);
        }
        if (access.is_store && !reads_contents && starts.low == 0)
            result.overwritten = std::max<std::uint64_t>(result.overwritten, box.contiguous_bytes(access));
    }
    return result;
}

bool extents_depend_on(const Kernel& kernel, std::size_t scalar) {
    using std::ranges::any_of;
    const auto in_term = [&](const Term& term) {
        return any_of(term.factors, [&](std::size_t factor) { return factor == scalar_parameter + scalar; });
    };
    const auto in_polynomial = [&](const Polynomial& polynomial) { return any_of(polynomial, in_term); };
    const auto in_access = [&](const Access& access) {
        return in_polynomial(access.offset) || any_of(access.guards, in_polynomial) ||
               any_of(access.fits, in_polynomial, &Fit::value);
    };
    return kernel.analysis && any_of(kernel.analysis->parameters, [&](const ParameterUse& use) {
               return any_of(use.certain, in_access) || any_of(use.reloads_if, in_polynomial, &Fit::value);
           });
}

} // namespace lazycl::clc
