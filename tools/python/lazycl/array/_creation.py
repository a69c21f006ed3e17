"""Making arrays."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from .. import _arrays
from .._blob import Blob
from .._errors import ArgumentError
from .._runtime import Runtime
from ._arguments import Ints, code_of, device_or_default, ints, whole
from ._array import Array, ArrayLike, apply, array, arrays, from_data
from ._dtypes import astype, iinfo
from ._manipulation import broadcast_arrays, reshape

__all__ = [
    "arange", "asarray", "empty", "empty_like", "eye", "from_dlpack", "full", "full_like", "linspace",
    "meshgrid", "ones", "ones_like", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def asarray(
    obj: Any, /, *, dtype: DTypeLike | None = None, device: Runtime | None = None, copy: bool | None = None
) -> Array:
    """Also takes a blob, as one axis. Data on the host is copied, unless nothing can change it."""
    if isinstance(obj, Array | Blob):
        x = obj if isinstance(obj, Array) else from_data(obj, device_or_default(device))
    else:
        # NumPy converts only Python's numbers and float16; the device's conversions are the same everywhere.
        is_typed = isinstance(obj, np.ndarray | np.generic) and obj.dtype != np.float16
        x = from_data(obj, device_or_default(device), None if is_typed else dtype)
        if copy is False and x.size > 0 and not np.may_share_memory(x.numpy(), obj):
            raise ArgumentError("asarray: data that may change needs a copy; see Runtime.borrow.")
    if copy is False and dtype is not None and code_of(dtype) is not code_of(x.dtype):
        raise ArgumentError(f"asarray: {x.dtype} can't become {np.dtype(dtype)} without a copy.")
    return astype(x, x.dtype if dtype is None else dtype, copy=bool(copy), device=device)


def from_dlpack(x: Any, /, *, device: Runtime | None = None, copy: bool | None = None) -> Array:
    if isinstance(x, Array):
        return asarray(x, device=device, copy=copy)
    if copy is False:
        raise BufferError("from_dlpack: data that may change needs a copy; see Runtime.borrow.")
    return asarray(np.from_dlpack(x), device=device)


def full(
    shape: Ints, fill_value: float, *, dtype: DTypeLike | None = None, device: Runtime | None = None
) -> Array:
    device = device_or_default(device)
    if not isinstance(fill_value, int | float):
        value = asarray(fill_value, dtype=dtype, device=device)
        return value._like(_arrays.broadcast_to(value._handle, ints(shape)))
    if dtype is None:
        dtype = (
            bool if isinstance(fill_value, bool) else np.int64 if isinstance(fill_value, int) else np.float64
        )
    return Array(_arrays.full(device._handle, ints(shape), fill_value, code_of(dtype)), device)


def zeros(shape: Ints, *, dtype: DTypeLike | None = None, device: Runtime | None = None) -> Array:
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Ints, *, dtype: DTypeLike | None = None, device: Runtime | None = None) -> Array:
    return full(shape, 1.0, dtype=dtype, device=device)


def full_like(
    x: ArrayLike, /, fill_value: float, *, dtype: DTypeLike | None = None, device: Runtime | None = None
) -> Array:
    x = array(x)
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype, device=device or x.device)


def zeros_like(x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Runtime | None = None) -> Array:
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Runtime | None = None) -> Array:
    return full_like(x, 1, dtype=dtype, device=device)


empty, empty_like = zeros, zeros_like


def _places(count: int, device: Runtime | None) -> Array:
    device = device_or_default(device)
    return Array(_arrays.arange(device._handle, whole(count)), device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Runtime | None = None,
) -> Array:
    """Element i is start + i * step: exact for integers, and otherwise in float64."""
    if stop is None:
        start, stop = 0, start
    if step == 0:
        raise ArgumentError("arange: the step can't be 0.")
    is_whole = all(isinstance(value, int | np.integer) for value in (start, stop, step))
    dtype = np.dtype((np.int64 if is_whole else np.float64) if dtype is None else dtype)
    count = -((int(start) - int(stop)) // int(step)) if is_whole else math.ceil((stop - start) / step)
    places = _places(max(count, 0), device)
    if not is_whole or dtype.kind not in "iu":
        return astype(places * float(step) + float(start), dtype)
    first, stride, limits = int(start), int(step), iinfo(dtype)
    if count > 0 and not all(
        limits.min <= end <= limits.max for end in (first, first + (count - 1) * stride)
    ):
        raise ArgumentError(f"arange: {dtype} can't hold the numbers from {start} to {stop}.")
    if (first, stride) != (0, 1):
        places = astype(places, np.uint64) * (stride % 2**64) + first % 2**64
    return astype(places, dtype)


def linspace(
    start: float,
    stop: float,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Runtime | None = None,
    endpoint: bool = True,
) -> Array:
    """Element i is start + i * ((stop - start) / steps), in float64. The ends are exact."""
    places, steps = _places(num, device), max(num - 1 if endpoint else num, 1)
    step = (full((), float(stop), device=device) - float(start)) / steps
    values = apply("where", places == steps, float(stop), places * step + float(start))
    return astype(apply("where", places == 0, float(start), values), np.float64 if dtype is None else dtype)


def _diagonals(rows: int, columns: int, k: int, device: Runtime | None) -> Array:
    """How far each place of a matrix is above diagonal k."""
    return _places(columns, device) - _places(rows, device)[:, None] - max(-rows, min(k, columns))


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Runtime | None = None,
) -> Array:
    on_diagonal = _diagonals(n_rows, n_rows if n_cols is None else n_cols, k, device) == 0
    return astype(on_diagonal, np.float64 if dtype is None else dtype)


def _triangle(name: str, x: Array, k: int, comparison: str) -> Array:
    if x.ndim < 2:
        raise ArgumentError(f"{name}: it needs two axes, but the shape is {x.shape}.")
    return apply("where", apply(comparison, _diagonals(x.shape[-2], x.shape[-1], k, x.device), 0), x, False)


def tril(x: ArrayLike, /, *, k: int = 0) -> Array:
    return _triangle("tril", array(x), k, "less_equal")


def triu(x: ArrayLike, /, *, k: int = 0) -> Array:
    return _triangle("triu", array(x), k, "greater_equal")


def meshgrid(*vectors: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    if indexing not in ("xy", "ij"):
        raise ArgumentError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}.")
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    lines = zip(arrays(*vectors), axes, strict=True)
    return broadcast_arrays(*(reshape(x, (x.size,) + (1,) * (len(axes) - 1 - axis)) for x, axis in lines))
