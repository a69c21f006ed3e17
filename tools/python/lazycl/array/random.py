"""Random arrays, which are the same everywhere. Independent arrays need different seeds."""

from __future__ import annotations

import math
import operator

import numpy as np
from numpy.typing import DTypeLike

from .. import _arrays
from .._blob import Blob
from .._errors import ArgumentError
from .._runtime import Runtime
from .._varying import varies
from ._arguments import Ints, code_of, device_or_default, ints
from ._array import Array

__all__ = ["integers", "normal", "uniform"]


def _within(name: str, value: int, lowest: int, highest: int) -> int:
    if not lowest <= operator.index(value) <= highest:
        raise ArgumentError(f"{name} must be from {lowest} to {highest}, not {value}")
    return operator.index(value)


def _seed(seed: int) -> int:
    return _within("a seed", seed, 0, 2**64 - 1)


def _shaped(blob: Blob, shape: Ints, device: Runtime) -> Array:
    return Array(_arrays.from_blob(device._handle, blob._handle, ints(shape)), device)


def uniform(seed: int, shape: Ints, *, dtype: DTypeLike = np.float32, device: Runtime | None = None) -> Array:
    """In [0, 1)."""
    device = device_or_default(device)
    if varies(seed):
        return _shaped(device.uniform(seed, math.prod(ints(shape)), dtype), shape, device)
    return Array(_arrays.uniform(device._handle, _seed(seed), ints(shape), code_of(dtype)), device)


def normal(seed: int, shape: Ints, *, dtype: DTypeLike = np.float32, device: Runtime | None = None) -> Array:
    """With mean 0 and variance 1."""
    device = device_or_default(device)
    if varies(seed):
        return _shaped(device.normal(seed, math.prod(ints(shape)), dtype), shape, device)
    return Array(_arrays.normal(device._handle, _seed(seed), ints(shape), code_of(dtype)), device)


def integers(seed: int, shape: Ints, low: int, high: int, *, device: Runtime | None = None) -> Array:
    """int64 from `low` up to, but without, `high`."""
    device = device_or_default(device)
    low, high = (_within("a bound", bound, -(2**63), 2**63 - 1) for bound in (low, high))
    return Array(_arrays.integers(device._handle, _seed(seed), ints(shape), low, high), device)
