"""Adding into the places that index arrays name. Real numbers are added exactly, and rounded once."""

from __future__ import annotations

from .. import _arrays
from ._arguments import one_axis
from ._array import Array, ArrayLike, Operand, arrays, as_operand

__all__ = ["scatter_add", "scatter_add_along_axis"]


def scatter_add(x: ArrayLike, indices: ArrayLike, values: Operand, /, *, axis: int = 0) -> Array:
    """`x` after each of `values` is added to the element that `take` would have put in its place."""
    x, indices = arrays(x, indices)
    addends = as_operand(values, x.device)
    return x._like(_arrays.scatter_add(x._handle, indices._handle, addends, one_axis(axis)))


def scatter_add_along_axis(x: ArrayLike, indices: ArrayLike, values: Operand, /, *, axis: int = -1) -> Array:
    """The same for the places of `take_along_axis`."""
    x, indices = arrays(x, indices)
    addends = as_operand(values, x.device)
    return x._like(_arrays.scatter_add_along_axis(x._handle, indices._handle, addends, one_axis(axis)))
