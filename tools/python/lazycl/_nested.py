"""One blob, or lists, tuples and dicts of them, nested at will."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from . import _core
from ._blob import BlobLike
from ._errors import ArgumentError

Blobs: TypeAlias = BlobLike | Iterable["Blobs"] | Mapping[Any, "Blobs"]
# The keys and indices that lead to a blob.
Place: TypeAlias = tuple[object, ...]

MAX_DEPTH = 100


def map_handles(change: Callable[[Place, _core.Blob], object], blobs: Any, place: Place = ()) -> Any:
    """The same nesting, with what `change` makes of each blob. Other iterables become lists."""
    if hasattr(blobs, "__lazycl_blob__"):
        return change(place, blobs.__lazycl_blob__()._handle)
    if len(place) == MAX_DEPTH:
        raise ArgumentError(f"blobs may be nested {MAX_DEPTH} deep; does a list or a dict hold itself?")
    if isinstance(blobs, Mapping):
        return {key: map_handles(change, value, (*place, key)) for key, value in blobs.items()}
    if not isinstance(blobs, Iterable) or isinstance(blobs, str | bytes) or hasattr(blobs, "__array__"):
        where = " at " + "".join(f"[{key!r}]" for key in place) if place else ""
        raise ArgumentError(
            f"expected a blob, or a list or a dict of blobs, but got {type(blobs).__name__}{where}"
        )
    items = [map_handles(change, value, (*place, index)) for index, value in enumerate(blobs)]
    return getattr(blobs, "_make", tuple)(items) if isinstance(blobs, tuple) else items


def handles(blobs: Blobs) -> list[_core.Blob]:
    found: list[_core.Blob] = []
    map_handles(lambda _, handle: found.append(handle), blobs)
    return found


def named_handles(blobs: Blobs) -> list[tuple[str, _core.Blob]]:
    """{"a": [x]} names x "a_0". A lone blob is "out", and those of a list are "out_0" and so on."""
    found: list[tuple[str, _core.Blob]] = []
    start = () if isinstance(blobs, Mapping) else ("out",)
    map_handles(lambda place, handle: found.append(("_".join(map(str, start + place)), handle)), blobs)
    return found
