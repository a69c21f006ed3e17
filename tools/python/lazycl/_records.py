"""NumPy's structured arrays, which kernels read as structs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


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
