"""Reductions, scans and products."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Sequence
from typing import Protocol

from numpy.typing import DTypeLike

from .. import _arrays
from .._errors import ArgumentError
from ._arguments import Ints, axes_in, axes_or_all, one_axis, only_axis, optional_code
from ._array import Array, ArrayLike, apply, array, arrays
from ._creation import full
from ._dtypes import astype
from ._manipulation import along, concat, permute_dims, reshape

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumulative_prod", "cumulative_sum", "diff",
    "exact_sum", "matmul", "max", "mean", "min", "prod", "std", "sum", "tensordot", "var", "vecdot",
]  # fmt: skip


class _Reduction(Protocol):
    def __call__(self, x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array: ...


def _reduction(reduce: Callable[[_arrays.Array, _arrays.Axes, bool], _arrays.Array]) -> _Reduction:
    def function(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
        x = array(x)
        return x._like(reduce(x._handle, axes_or_all(axis), bool(keepdims)))

    function.__name__ = function.__qualname__ = reduce.__name__
    return function


all, any = _reduction(_arrays.all), _reduction(_arrays.any)
min, max = _reduction(_arrays.min), _reduction(_arrays.max)
argmin, argmax = _reduction(_arrays.argmin), _reduction(_arrays.argmax)
mean, exact_sum = _reduction(_arrays.mean), _reduction(_arrays.exact_sum)


def sum(
    x: ArrayLike, /, *, axis: Ints | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    x = array(x)
    return x._like(_arrays.sum(x._handle, axes_or_all(axis), bool(keepdims), optional_code(dtype)))


def prod(
    x: ArrayLike, /, *, axis: Ints | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    x = array(x)
    return x._like(_arrays.prod(x._handle, axes_or_all(axis), bool(keepdims), optional_code(dtype)))


def _checked(operation: str, axis: Ints | None, x: Array) -> Ints | None:
    """So that an error names the operation that was called, and not one that it is made of."""
    return None if axis is None else tuple(axes_in(operation, axis, x.ndim))


def count_nonzero(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    x = array(x)
    return sum(astype(x, bool), axis=_checked("count_nonzero", axis, x), keepdims=keepdims)


def var(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    x = array(x)
    return x._like(_arrays.var(x._handle, axes_or_all(axis), bool(keepdims), float(correction)))


def std(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    x = array(x)
    return apply("sqrt", var(x, axis=_checked("std", axis, x), correction=correction, keepdims=keepdims))


def _after(initial: int, x: Array, axis: int) -> Array:
    shape = list(x.shape)
    shape[axis] = 1
    return concat([full(shape, initial, dtype=x.dtype, device=x.device), x], axis=axis)


def cumulative_sum(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    x = array(x)
    axis = only_axis("cumulative_sum", axis, x.shape)
    result = x._like(_arrays.cumulative_sum(x._handle, axis, optional_code(dtype)))
    return _after(0, result, axis) if include_initial else result


def cumulative_prod(
    x: ArrayLike, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    x = array(x)
    axis = only_axis("cumulative_prod", axis, x.shape)
    result = x._like(_arrays.cumulative_prod(x._handle, axis, optional_code(dtype)))
    return _after(1, result, axis) if include_initial else result


def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    x = array(x)
    (axis,) = axes_in("diff", axis, x.ndim)
    if n < 0:
        raise ArgumentError(f"diff: n can't be {n}.")
    if prepend is not None or append is not None:
        x = concat([part for part in (prepend, x, append) if part is not None], axis=axis)
    subtract = "not_equal" if x.dtype.kind == "b" else "subtract"
    for _ in range(builtins.min(n, x.shape[axis])):
        x = apply(subtract, along(x, axis, slice(1, None)), along(x, axis, slice(-1)))
    return x[...]


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    a, b = arrays(x1, x2)
    return a @ b


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    a, b = arrays(x1, x2)
    return a._like(_arrays.vecdot(a._handle, b._handle, one_axis(axis)))


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """One matrix product, which goes through the paired axes in C order."""
    a, b = arrays(x1, x2)
    pairs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    inner_a, inner_b = axes_in("tensordot", pairs[0], a.ndim), axes_in("tensordot", pairs[1], b.ndim)
    inner = [a.shape[i] for i in inner_a]
    if inner != [b.shape[i] for i in inner_b] or (isinstance(axes, int) and axes < 0):
        raise ArgumentError(f"tensordot: the shapes {a.shape} and {b.shape} differ along the axes {axes}.")
    a = permute_dims(a, [i for i in range(a.ndim) if i not in inner_a] + inner_a)
    b = permute_dims(b, inner_b + [i for i in range(b.ndim) if i not in inner_b])
    rows, k, columns = a.shape[: a.ndim - len(inner)], math.prod(inner), b.shape[len(inner) :]
    return reshape(reshape(a, (math.prod(rows), k)) @ reshape(b, (k, math.prod(columns))), rows + columns)
