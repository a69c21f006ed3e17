"""Data types, which are NumPy's objects, and the functions that ask about them."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from .. import _arrays
from .._errors import ArgumentError
from .._runtime import Runtime, default_runtime
from ._arguments import DTYPES, DType, code_of
from ._array import Array, ArrayLike, array, is_number
from ._errors import DTypeError

__all__ = ["astype", "can_cast", "finfo", "iinfo", "isdtype", "result_type"]

Kind: TypeAlias = DType | str | tuple[DType | str, ...]

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(value: Any) -> DType:
    return DTYPES[code_of(value.dtype if isinstance(value, Array | np.ndarray | np.generic) else value)]


def astype(x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Runtime | None = None) -> Array:
    x = array(x)
    if not copy and x._handle.dtype() is code_of(dtype) and device in (None, x.device):
        return x
    x = x if device is None else x.to_device(device)
    return x._like(_arrays.astype(x._handle, code_of(dtype)))


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike | float) -> DType:
    codes = [code_of(_dtype_of(value)) for value in arrays_and_dtypes if not is_number(value)]
    if not codes:
        raise ArgumentError("result_type: it needs at least one array or dtype.")
    # Real types first, or int16 and uint16 would make float32 a float64 only in some orders.
    dtype = DTYPES[functools.reduce(_arrays.result_type, sorted(codes, key=lambda code: -code.value))]
    if dtype.kind != "f" and any(
        is_number(value) and isinstance(value, float) for value in arrays_and_dtypes
    ):
        return np.dtype(np.float64)
    if dtype.kind == "b" and any(
        is_number(value) and not isinstance(value, bool) for value in arrays_and_dtypes
    ):
        return np.dtype(np.int64)
    return dtype


def can_cast(from_: ArrayLike | DTypeLike, to: DTypeLike, /) -> bool:
    try:
        return result_type(from_, to) == _dtype_of(to)
    except DTypeError:
        return False


def finfo(type: ArrayLike | DTypeLike, /) -> FloatInfo:
    info = np.finfo(_dtype_of(type))
    limits = float(info.eps), float(info.max), float(info.min), float(info.smallest_normal)
    return FloatInfo(info.bits, *limits, info.dtype)


def iinfo(type: ArrayLike | DTypeLike, /) -> IntInfo:
    info = np.iinfo(_dtype_of(type))
    return IntInfo(info.bits, info.max, info.min, info.dtype)


def isdtype(dtype: DType, kind: Kind) -> bool:
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if not isinstance(kind, str):
        return _dtype_of(dtype) == _dtype_of(kind)
    if kind not in _KINDS:
        raise ArgumentError(f"isdtype: a kind is a dtype or one of {tuple(_KINDS)}, not {kind!r}.")
    return _dtype_of(dtype).kind in _KINDS[kind]


class Info:
    """What `__array_namespace_info__` gives."""

    def capabilities(self) -> dict[str, bool | int]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> Runtime:
        return default_runtime()

    def devices(self) -> list[Runtime]:
        """Any other Runtime is a device too."""
        return [default_runtime()]

    def default_dtypes(self, *, device: Runtime | None = None) -> dict[str, DType | None]:
        real, integer = np.dtype(np.float64), np.dtype(np.int64)
        return {"real floating": real, "complex floating": None, "integral": integer, "indexing": integer}

    def dtypes(self, *, device: Runtime | None = None, kind: Kind | None = None) -> dict[str, DType]:
        return {dtype.name: dtype for dtype in DTYPES.values() if kind is None or isdtype(dtype, kind)}
