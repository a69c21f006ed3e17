"""Sorting, searching and sets. Sorts are always stable, with NaN above every number."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from .. import _arrays
from .._errors import ArgumentError
from ._arguments import one_axis, whole
from ._array import Array, ArrayLike, array, arrays
from ._manipulation import take

__all__ = [
    "argsort", "nonzero", "searchsorted", "sort", "top_k", "unique_all", "unique_counts", "unique_inverse",
    "unique_values",
]  # fmt: skip


class TopK(NamedTuple):
    values: Array
    indices: Array


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


def sort(x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    x = array(x)
    return x._like(_arrays.sort(x._handle, one_axis(axis), bool(descending)))


def argsort(x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    x = array(x)
    return x._like(_arrays.argsort(x._handle, one_axis(axis), bool(descending)))


def top_k(x: ArrayLike, k: int, /, *, axis: int = -1, largest: bool = True) -> TopK:
    """The first k of a sort, which by default is descending."""
    x = array(x)
    return TopK(*map(x._like, _arrays.top_k(x._handle, whole(k), one_axis(axis), bool(largest))))


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    if side not in ("left", "right"):
        raise ArgumentError(f"searchsorted: side must be 'left' or 'right', not {side!r}.")
    line, values = arrays(x1, x2)
    line = line if sorter is None else take(line, sorter)
    return line._like(_arrays.searchsorted(line._handle, values._handle, side == "right"))


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    x = array(x)
    if x.ndim == 0:
        raise ArgumentError("nonzero: it needs at least one axis.")
    flat = x._like(_arrays.flatnonzero(x._handle))
    if x.ndim == 1:
        return (flat,)
    return tuple(flat // math.prod(x.shape[axis + 1 :]) % size for axis, size in enumerate(x.shape))


def unique_all(x: ArrayLike, /) -> UniqueAll:
    x = array(x)
    return UniqueAll(*map(x._like, _arrays.unique(x._handle)))


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    found = unique_all(x)
    return UniqueCounts(found.values, found.counts)


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: ArrayLike, /) -> Array:
    return unique_all(x).values
