"""What stands between the brackets of x[...], by NumPy's rules."""

from __future__ import annotations

import math
import operator
from types import EllipsisType
from typing import TypeAlias

from .. import _arrays, _core
from .._arrays import Array, DType
from ._arguments import whole
from ._errors import IndexingError

Item: TypeAlias = int | slice | EllipsisType | Array | None

_WHOLE_AXIS = slice(None)


def _is_mask(item: Item) -> bool:
    return isinstance(item, Array) and item.dtype() is DType.bool


def _axes_taken(item: Item) -> int:
    if isinstance(item, Array) and _is_mask(item):
        return len(item.shape())
    return 0 if item is None or item is ... else 1


def _without_ellipsis(x: Array, items: list[Item]) -> list[Item]:
    spare = len(x.shape()) - sum(map(_axes_taken, items))
    if spare < 0:
        raise IndexingError(f"indexing: there are too many indices for the shape {tuple(x.shape())}.")
    if ... not in items:
        return items
    if items.count(...) > 1:
        raise IndexingError("indexing: there may be only one '...'.")
    at = items.index(...)
    return [*items[:at], *[_WHOLE_AXIS] * spare, *items[at + 1 :]]


def _bound(value: int | None) -> int | None:
    return None if value is None else max(-(2**62), min(operator.index(value), 2**62))


def _basic(items: list[Item]) -> list[_arrays.Index]:
    indices: list[_arrays.Index] = []
    for item in items:
        if isinstance(item, slice):
            step = _bound(item.step)
            indices.append((_bound(item.start), _bound(item.stop), 1 if step is None else step))
        else:
            indices.append(whole(item) if isinstance(item, int) else None)
    while indices and indices[-1] == (None, None, 1):
        indices.pop()
    return indices


def _merge_masked_axes(x: Array, axis: int, mask: Array) -> Array:
    shape, end = x.shape(), axis + len(mask.shape())
    if any(size not in (0, own) for size, own in zip(mask.shape(), shape[axis:end], strict=True)):
        raise IndexingError(
            f"indexing: a mask of the shape {tuple(mask.shape())} doesn't fit {tuple(shape)} at axis {axis}."
        )
    return _arrays.reshape(x, [*shape[:axis], math.prod(shape[axis:end]), *shape[end:]])


def read(lz: _core.Runtime, x: Array, key: list[Item]) -> Array:
    items = _without_ellipsis(x, key)
    if not any(isinstance(item, Array) for item in items):
        return _arrays.slice(x, _basic(items))

    # Beside an array, an integer counts as one. The slices are taken first.
    indices: dict[int, Array] = {}
    for place, item in enumerate(items):
        if isinstance(item, int):
            indices[place] = _arrays.full(lz, [], whole(item), DType.int64)
        elif isinstance(item, Array):
            if _is_mask(item):
                x = _merge_masked_axes(x, place - items[:place].count(None), item)
            indices[place] = _arrays.flatnonzero(item) if _is_mask(item) else item
    x = _arrays.slice(x, _basic([_WHOLE_AXIS if i in indices else item for i, item in enumerate(items)]))
    others = [axis for axis in range(len(x.shape())) if axis not in indices]
    result = _arrays.gather(_arrays.permute_dims(x, [*indices, *others]), list(indices.values()))

    # The indices' axes come first, unless the arrays stood side by side: then they take their place.
    places = [place for place, item in enumerate(key) if isinstance(item, int | Array)]
    before = min(indices) if places[-1] - places[0] < len(places) else 0
    axes = list(range(len(result.shape())))
    count = len(axes) - len(others)
    return _arrays.permute_dims(result, axes[count : count + before] + axes[:count] + axes[count + before :])


def write(lz: _core.Runtime, x: Array, key: list[Item], value: _arrays.Operand) -> Array:
    """`x` as it is after x[key] = value."""
    if not any(isinstance(item, Array) for item in key):
        return _arrays.assign(x, _basic(_without_ellipsis(x, key)), value)

    def values(shape: list[int]) -> Array:
        return _arrays.assign(_arrays.full(lz, shape, 0, x.dtype()), [], value)

    mask, is_one_value = key[0], not isinstance(value, Array) or not value.shape()
    if (
        len(key) == 1
        and isinstance(mask, Array)
        and _is_mask(mask)
        and mask.shape() == x.shape()
        and is_one_value
    ):
        return _arrays.elementwise("where", [mask, values([]), x]).on(lz)

    # Each element looks for the last write to its place, so that no two work-items write to one.
    places = _arrays.arange(lz, x.size())
    targets = read(lz, _arrays.reshape(places, x.shape()), key)
    written = _arrays.reshape(values(targets.shape()), [-1])
    if targets.size() == 0:
        return x
    targets, order = _arrays.top_k(_arrays.reshape(targets, [-1]), targets.size(), 0, False)
    last = _arrays.searchsorted(targets, places, True)

    def at_last(sequence: Array) -> Array:
        padded = _arrays.concat([_arrays.slice(sequence, [(0, 1, 1)]), sequence], 0)
        return _arrays.take(padded, last, 0)

    is_hit = _arrays.elementwise("equal", [at_last(targets), places])
    choices = at_last(_arrays.take(written, order, 0)), _arrays.reshape(x, [-1])
    return _arrays.reshape(_arrays.elementwise("where", [is_hit, *choices]), x.shape())
