"""Dtypes, shapes and axes as callers write them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _arrays
from .._errors import ArgumentError
from .._runtime import Runtime, default_runtime
from ._errors import DTypeError, IndexingError

DType: TypeAlias = np.dtype[Any]
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

DTYPES: dict[_arrays.DType, DType] = {code: np.dtype(code.name) for code in _arrays.DType}
_CODES = {dtype: code for code, dtype in DTYPES.items()}


def code_of(dtype: DTypeLike) -> _arrays.DType:
    try:
        return _CODES[np.dtype(dtype).newbyteorder("=")]
    except KeyError:
        raise DTypeError(
            f"an array can't hold {np.dtype(dtype)}; it holds bool, integers, float32 or float64"
        ) from None


def optional_code(dtype: DTypeLike | None) -> _arrays.DType | None:
    return None if dtype is None else code_of(dtype)


def device_or_default(device: Runtime | None) -> Runtime:
    if not isinstance(device, Runtime | None):
        raise ArgumentError(f"a device is a lazycl.Runtime, not {device!r}")
    return device or default_runtime()


def whole(value: SupportsIndex, bits: int = 64) -> int:
    number = operator.index(value)
    if number.bit_length() >= bits:
        raise IndexingError(f"{number} is too large for a size, an index or an axis")
    return number


def ints(values: Ints, bits: int = 64) -> list[int]:
    return [whole(value, bits) for value in (values if isinstance(values, Sequence) else [values])]


def one_axis(axis: SupportsIndex) -> int:
    return whole(axis, 32)


def axes_or_all(axis: Ints | None) -> list[int] | None:
    return None if axis is None else ints(axis, 32)


def axes_in(operation: str, axes: Ints, ndim: int, *, repeats: bool = False) -> list[int]:
    """Each from 0 to `ndim` - 1."""
    for axis in ints(axes):
        if not -ndim <= axis < ndim:
            raise IndexingError(f"{operation}: there is no axis {axis} among {ndim} axes.")
    found = [axis % ndim for axis in ints(axes)]
    if not repeats and len(set(found)) < len(found):
        raise ArgumentError(f"{operation}: {axes} names an axis twice.")
    return found


def only_axis(operation: str, axis: SupportsIndex | None, shape: tuple[int, ...]) -> int:
    if axis is None and len(shape) != 1:
        raise ArgumentError(f"{operation}: the shape {shape} needs an axis.")
    return 0 if axis is None else one_axis(axis)
