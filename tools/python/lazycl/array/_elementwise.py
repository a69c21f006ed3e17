"""Element-wise functions. Every name here that has no underscore before it is public."""

from __future__ import annotations

import typing as _typing

from . import _array, _creation, _dtypes


def _unary(name: str) -> _typing.Callable[[_array.ArrayLike], _array.Array]:
    def function(x: _array.ArrayLike, /) -> _array.Array:
        return _array.apply(name, x)

    function.__name__ = function.__qualname__ = name
    return function


def _binary(name: str) -> _typing.Callable[[_array.Operand, _array.Operand], _array.Array]:
    def function(x1: _array.Operand, x2: _array.Operand, /) -> _array.Array:
        return _array.apply(name, x1, x2)

    function.__name__ = function.__qualname__ = name
    return function


abs, acos, acosh = _unary("abs"), _unary("acos"), _unary("acosh")
asin, asinh, atan = _unary("asin"), _unary("asinh"), _unary("atan")
atanh, bitwise_invert, ceil = _unary("atanh"), _unary("bitwise_invert"), _unary("ceil")
cos, cosh, exp = _unary("cos"), _unary("cosh"), _unary("exp")
expm1, floor, isfinite = _unary("expm1"), _unary("floor"), _unary("isfinite")
isinf, isnan, log = _unary("isinf"), _unary("isnan"), _unary("log")
log10, log1p, log2 = _unary("log10"), _unary("log1p"), _unary("log2")
logical_not, negative, positive = _unary("logical_not"), _unary("negative"), _unary("positive")
reciprocal, round, sign = _unary("reciprocal"), _unary("round"), _unary("sign")
signbit, sin, sinh = _unary("signbit"), _unary("sin"), _unary("sinh")
sqrt, square, tan = _unary("sqrt"), _unary("square"), _unary("tan")
tanh, trunc = _unary("tanh"), _unary("trunc")

add, atan2, bitwise_and = _binary("add"), _binary("atan2"), _binary("bitwise_and")
bitwise_left_shift = _binary("bitwise_left_shift")
bitwise_or = _binary("bitwise_or")
bitwise_right_shift = _binary("bitwise_right_shift")
bitwise_xor, copysign, divide = _binary("bitwise_xor"), _binary("copysign"), _binary("divide")
equal, floor_divide, greater = _binary("equal"), _binary("floor_divide"), _binary("greater")
greater_equal, hypot, less = _binary("greater_equal"), _binary("hypot"), _binary("less")
less_equal, logaddexp, logical_and = _binary("less_equal"), _binary("logaddexp"), _binary("logical_and")
logical_or, logical_xor, maximum = _binary("logical_or"), _binary("logical_xor"), _binary("maximum")
minimum, multiply, nextafter = _binary("minimum"), _binary("multiply"), _binary("nextafter")
not_equal, pow, remainder = _binary("not_equal"), _binary("pow"), _binary("remainder")
subtract = _binary("subtract")

# Beyond the standard.
acospi, asinpi, atanpi = _unary("acospi"), _unary("asinpi"), _unary("atanpi")
cbrt, cospi, erf = _unary("cbrt"), _unary("cospi"), _unary("erf")
erfc, exp10, exp2 = _unary("erfc"), _unary("exp10"), _unary("exp2")
exp_fdlibm, fract, ilogb = _unary("exp_fdlibm"), _unary("fract"), _unary("ilogb")
lgamma, logb, round_away = _unary("lgamma"), _unary("logb"), _unary("round_away")
rsqrt, sigmoid, sigmoid_derivative = _unary("rsqrt"), _unary("sigmoid"), _unary("sigmoid_derivative")
sinpi, tanh_derivative, tanpi = _unary("sinpi"), _unary("tanh_derivative"), _unary("tanpi")
tgamma = _unary("tgamma")

atan2pi, fdim, fmax = _binary("atan2pi"), _binary("fdim"), _binary("fmax")
fmin, fmod, ieee_remainder = _binary("fmin"), _binary("fmod"), _binary("ieee_remainder")
ldexp, maxmag, minmag = _binary("ldexp"), _binary("maxmag"), _binary("minmag")
mul_hi, pown, powr = _binary("mul_hi"), _binary("pown"), _binary("powr")
rootn = _binary("rootn")


def where(condition: _array.ArrayLike, x1: _array.Operand, x2: _array.Operand, /) -> _array.Array:
    return _array.apply("where", condition, x1, x2)


def fma(x1: _array.Operand, x2: _array.Operand, x3: _array.Operand, /) -> _array.Array:
    """x1 * x2 + x3, rounded once."""
    return _array.apply("fma", x1, x2, x3)


def clip(
    x: _array.ArrayLike, /, min: _array.Operand | None = None, max: _array.Operand | None = None
) -> _array.Array:
    result = x = _array.array(x)
    limits = _dtypes.iinfo(x) if x.dtype.kind in "iu" else None
    # A bound that no element can pass needn't fit the type.
    if min is not None and not (limits and isinstance(min, int) and min < limits.min):
        result = maximum(result, min)
    if max is not None and not (limits and isinstance(max, int) and max > limits.max):
        result = minimum(result, max)
    return _dtypes.astype(result, x.dtype)


def real(x: _array.ArrayLike, /) -> _array.Array:
    return _creation.asarray(x, copy=True)


def imag(x: _array.ArrayLike, /) -> _array.Array:
    return _creation.zeros_like(x)


conj = real


def frexp(x: _array.ArrayLike, /) -> tuple[_array.Array, _array.Array]:
    return _array.apply("frexp_fraction", x), _array.apply("frexp_exponent", x)


def modf(x: _array.ArrayLike, /) -> tuple[_array.Array, _array.Array]:
    fraction = _array.apply("modf_fraction", x)
    return fraction, trunc(_dtypes.astype(x, fraction.dtype))


def lgamma_r(x: _array.ArrayLike, /) -> tuple[_array.Array, _array.Array]:
    return lgamma(x), _array.apply("lgamma_sign", x)


def remquo(x1: _array.Operand, x2: _array.Operand, /) -> tuple[_array.Array, _array.Array]:
    return ieee_remainder(x1, x2), _array.apply("remquo_quotient", x1, x2)
