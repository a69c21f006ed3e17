#pragma once

#include <cstdint> // before mpfr.h, which then declares its intmax_t functions

#define MPFR_USE_NO_MACRO // its macros outlive the temporaries given to them
#include <mpfr.h>

namespace lazycl::oracle {

/// An MPFR number as a value. Arithmetic rounds to nearest, at the precision of its left operand.
class Real {
public:
    Real(double value = 0, mpfr_prec_t precision = 384) {
        mpfr_init2(value_, precision);
        mpfr_set_d(value_, value, MPFR_RNDN);
    }
    Real(const Real& other) : Real(0, mpfr_get_prec(other.value_)) {
        mpfr_set(value_, other.value_, MPFR_RNDN);
    }
    Real& operator=(Real other) {
        mpfr_swap(value_, other.value_);
        return *this;
    }
    ~Real() { mpfr_clear(value_); }

    mpfr_ptr get() { return value_; }
    [[nodiscard]] mpfr_srcptr get() const { return value_; }
    [[nodiscard]] double nearest() const { return mpfr_get_d(value_, MPFR_RNDN); }
    [[nodiscard]] float nearest_float() const { return mpfr_get_flt(value_, MPFR_RNDN); }

    /// x.then(mpfr_exp) is exp(x).
    [[nodiscard]] Real then(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) const {
        Real result = *this;
        function(result.value_, value_, MPFR_RNDN);
        return result;
    }

    friend Real operator+(const Real& a, const Real& b) { return a.with(mpfr_add, b); }
    friend Real operator-(const Real& a, const Real& b) { return a.with(mpfr_sub, b); }
    friend Real operator*(const Real& a, const Real& b) { return a.with(mpfr_mul, b); }
    friend Real operator/(const Real& a, const Real& b) { return a.with(mpfr_div, b); }

private:
    [[nodiscard]] Real with(decltype(mpfr_add) function, const Real& other) const {
        Real result = *this;
        function(result.value_, value_, other.value_, MPFR_RNDN);
        return result;
    }

    mpfr_t value_;
};

} // namespace lazycl::oracle
