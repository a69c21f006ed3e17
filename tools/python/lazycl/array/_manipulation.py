"""Views, and functions that only move elements."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from .. import _arrays
from .._errors import ArgumentError
from ._arguments import Ints, axes_in, ints, one_axis, only_axis, whole
from ._array import Array, ArrayLike, array, arrays

__all__ = [
    "broadcast_arrays", "broadcast_to", "concat", "expand_dims", "flip", "matrix_transpose", "moveaxis",
    "permute_dims", "repeat", "reshape", "roll", "squeeze", "stack", "take", "take_along_axis", "tile",
    "unstack",
]  # fmt: skip


def along(x: Array, axis: int, index: int | slice) -> Array:
    return x[(slice(None),) * axis + (index,)]


def reshape(x: ArrayLike, /, shape: Ints, *, copy: bool | None = None) -> Array:
    x = array(x)
    if copy is False and _arrays.reshape_copies(x._handle, ints(shape)):
        raise ArgumentError(f"reshape: this view of the shape {x.shape} can't become {shape} without a copy.")
    return x._like(_arrays.reshape(x._handle, ints(shape)))


def broadcast_to(x: ArrayLike, /, shape: Ints) -> Array:
    x = array(x)
    return x._like(_arrays.broadcast_to(x._handle, ints(shape)))


def broadcast_arrays(*parts: ArrayLike) -> list[Array]:
    found = arrays(*parts)
    shape = functools.reduce(_arrays.broadcast_shapes, (x.shape for x in found), list[int]())
    return [broadcast_to(x, shape) for x in found]


def permute_dims(x: ArrayLike, /, axes: Ints) -> Array:
    x = array(x)
    return x._like(_arrays.permute_dims(x._handle, ints(axes, 32)))


def matrix_transpose(x: ArrayLike, /) -> Array:
    return array(x).mT


def moveaxis(x: ArrayLike, source: Ints, destination: Ints, /) -> Array:
    x = array(x)
    sources, places = axes_in("moveaxis", source, x.ndim), axes_in("moveaxis", destination, x.ndim)
    if len(sources) != len(places):
        raise ArgumentError(f"moveaxis: {source} and {destination} must name as many axes.")
    axes = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(places, sources, strict=True)):
        axes.insert(place, axis)
    return permute_dims(x, axes)


def expand_dims(x: ArrayLike, /, axis: Ints = 0) -> Array:
    x = array(x)
    shape = list(x.shape)
    for place in sorted(axes_in("expand_dims", axis, x.ndim + len(ints(axis)))):
        shape.insert(place, 1)
    return reshape(x, shape)


def squeeze(x: ArrayLike, /, axis: Ints) -> Array:
    x = array(x)
    axes = axes_in("squeeze", axis, x.ndim)
    if any(x.shape[i] != 1 for i in axes):
        raise ArgumentError(f"squeeze: the shape {x.shape} doesn't have the size 1 at axis {axis}.")
    return reshape(x, [size for i, size in enumerate(x.shape) if i not in axes])


def flip(x: ArrayLike, /, *, axis: Ints | None = None) -> Array:
    x = array(x)
    axes = range(x.ndim) if axis is None else axes_in("flip", axis, x.ndim)
    return x[tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim))]


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    return tuple(moveaxis(x, axis, 0))


def concat(parts: Sequence[ArrayLike], /, *, axis: int | None = 0) -> Array:
    found = [reshape(x, -1) if axis is None else x for x in arrays(*parts)]
    joined = _arrays.concat([x._handle for x in found], one_axis(axis or 0))
    return found[0]._like(joined)


def stack(parts: Sequence[ArrayLike], /, *, axis: int = 0) -> Array:
    found = arrays(*parts)
    joined = _arrays.stack([x._handle for x in found], one_axis(axis))
    return found[0]._like(joined)


def roll(x: ArrayLike, /, shift: Ints, *, axis: Ints | None = None) -> Array:
    x = array(x)
    if axis is None:
        return reshape(roll(reshape(x, -1), shift, axis=0), x.shape)
    axes = axes_in("roll", axis, x.ndim, repeats=True)
    shifts = ints(shift) if isinstance(shift, Sequence) else ints(shift) * len(axes)
    if len(shifts) != len(axes):
        raise ArgumentError(f"roll: there are {len(shifts)} shifts for {len(axes)} axes.")
    for places, i in zip(shifts, axes, strict=True):
        cut = -places % max(x.shape[i], 1)
        x = concat([along(x, i, slice(cut, None)), along(x, i, slice(cut))], axis=i)
    return x[...]


def tile(x: ArrayLike, repetitions: Ints, /) -> Array:
    x, counts = array(x), ints(repetitions)
    sizes = (1,) * (len(counts) - x.ndim) + x.shape
    pairs = list(zip([1] * (x.ndim - len(counts)) + counts, sizes, strict=True))
    spread = reshape(x, [n for size in sizes for n in (1, size)])
    copies = broadcast_to(spread, [n for pair in pairs for n in pair])
    return reshape(copies, [count * size for count, size in pairs])


def repeat(x: ArrayLike, repeats: ArrayLike | int, /, *, axis: int | None = None) -> Array:
    x, counts = arrays(x, whole(repeats) if isinstance(repeats, int) else repeats)
    x = reshape(x, -1) if axis is None else x
    return x._like(_arrays.repeat(x._handle, counts._handle, one_axis(axis or 0)))


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Array:
    x, indices = arrays(x, indices)
    return x._like(_arrays.take(x._handle, indices._handle, only_axis("take", axis, x.shape)))


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Array:
    x, indices = arrays(x, indices)
    return x._like(_arrays.take_along_axis(x._handle, indices._handle, one_axis(axis)))
