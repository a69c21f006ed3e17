#include "math/tests/oracle.hpp"

#include <cmath>
#include <gmpxx.h>
#include <limits>
#include <mpfr.h>

namespace lazycl::oracle {
namespace {

template <class T>
T rounded_sum(std::span<const T> terms, T (*narrow)(mpfr_srcptr, mpfr_rnd_t)) {
    // The host's own sum is right where all terms are zeros, and among those that aren't finite.
    T zeros = terms.empty() ? 0 : -T{0}, not_finite = 0;
    mpq_class sum;
    for (const T term : terms) {
        zeros += term == 0 ? term : 0;
        if (std::isfinite(term))
            sum += mpq_class{term};
        else
            not_finite += term;
    }
    if (std::isnan(not_finite)) return std::numeric_limits<T>::quiet_NaN();
    if (not_finite != 0) return not_finite;
    if (sum == 0) return zeros;
    MPFR_DECL_INIT(exact, 2304);
    mpfr_set_q(exact, sum.get_mpq_t(), MPFR_RNDN);
    return narrow(exact, MPFR_RNDN);
}

} // namespace

float exact_sum(std::span<const float> terms) { return rounded_sum(terms, mpfr_get_flt); }
double exact_sum(std::span<const double> terms) { return rounded_sum(terms, mpfr_get_d); }

} // namespace lazycl::oracle
