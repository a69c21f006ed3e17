"""NumPy's structured arrays, which kernels read as structs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ArgumentError


def record_bytes(dtype: np.dtype[Any]) -> int:
    """0 unless the dtype is structured."""
    return dtype.itemsize if dtype.names else 0


# NumPy copies records field by field, which leaves whatever the heap held in their padding. These don't.


def copy_with_padding(records: NDArray[Any]) -> NDArray[Any]:
    return records.view(f"V{records.itemsize}").copy(order="C").view(records.dtype)


def copy_with_zero_padding(records: NDArray[Any]) -> NDArray[Any]:
    copy = np.zeros(records.shape, records.dtype)
    _copy_fields(copy, records)
    return copy


def _copy_fields(into: NDArray[Any], source: NDArray[Any]) -> None:
    if into.dtype.names is None:
        into[...] = source
    for name in into.dtype.names or ():
        _copy_fields(into[name], source[name])


def check_record_sizes(code: bytes, launch: _core.Launch, sizes: Sequence[tuple[str, int]]) -> None:
    """`sizes` has each argument's name, or "" for a positional one, and the size of its records, or 0."""
    given = {name or position: size for position, (name, size) in enumerate(sizes)}
    for position, (name, spelling, kind, lanes, wanted) in enumerate(_core.kernel_parameters(code, launch)):
        size = given.get(name) or given.get(position)
        if not size or size == wanted:
            continue
        # A record may hold several vectors, or a vector several records.
        if (kind == "bytes" and wanted > 1) or (lanes > 1 and size % wanted and wanted % size):
            raise ArgumentError(
                f"parameter '{name}' is '{spelling}', with {wanted} bytes an element, but NumPy's records "
                f"have {size}.\nGive the dtype C's layout, as np.dtype(fields, align=True) does, or pass the "
                'bare bytes with .view("V1").'
            )
